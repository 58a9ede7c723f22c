#include "sequence.h"

#include "support.h"

enum { SLOTS = 2, MAX_CALLS = 6, MAX_OWNERS = 256, MAX_NESTING = 4 };

// What the host did with each call of a round.
typedef struct {
    size_t count;
    bool invoked[MAX_CALLS], answered[MAX_CALLS];
    sig_result given[MAX_CALLS];  // Its size is 0 unless the call was completed.
} ledger;

typedef struct {
    sig_round *round;
    ledger calls;
} open_round;

// A handle is not freed while a call further up the stack is using it.
typedef struct {
    void *handle;
    int users;
} slot;

enum { REGISTRY, VIEW, CONTEXT, ROUND, CANCEL, GUARD, KINDS };

static const uint8_t *input;
static size_t input_left, owner_count;
static slot slots[KINDS][SLOTS];
static struct owner {
    bool registered;
    int deinits;
} owners[MAX_OWNERS];
static ledger *dispatching;
static int nesting;

static void step(void);

// ---- Choices --------------------------------------------------------------------------------------------------------

static unsigned choose(unsigned options) { return input_left ? (input_left--, *input++ % options) : 0; }

// Mostly one of a few texts, so that calls meet again; sometimes the input's own bytes.
static sig_str any_text(void) {
    static const char *const TEXTS[] = {"{}", "{\"a\":1}", "{ \"a\": 1.0 }", "[2]", "null", "", "{", "\xff"};
    unsigned choice = choose(COUNT(TEXTS) + 1);
    if (choice < COUNT(TEXTS)) return S(TEXTS[choice]);
    size_t length = choose(64);
    sig_str own = sig_bytes(input, length < input_left ? length : input_left);
    input += own.len;
    input_left -= own.len;
    return own;
}

static sig_str any_name(void) { return sig_bytes(&"abcd*"[choose(5)], 1); }

static size_t any_calls(sig_call *calls) {
    size_t count = choose(MAX_CALLS + 1);
    for (size_t i = 0; i < count; i++) {
        calls[i] = (sig_call){.tool = any_name()};
        calls[i].args = any_text();
        calls[i].effect = choose(4) ? 0 : (sig_effect)choose(5);
    }
    return count;
}

static sig_result any_result(void) {
    sig_result_status status = (sig_result_status)choose(LIBSIG_RESULT_REFUSED + 1);
    return sig_result_of(status, any_text());
}

// Few names, so that a call comes again and a result comes late. One in four is left out.
static sig_str any_name_or_none(void) { return choose(4) ? any_name() : S(""); }

static sig_guard_call any_guard_call(void) {
    static const sig_str IGNORED[] = {LIBSIG_STR("/a"), LIBSIG_STR("no pointer")};
    sig_guard_call call = {.struct_size = sizeof call, .tool = any_name(), .ignored_arguments = IGNORED};
    call.args = any_text();
    call.id = any_name_or_none();
    call.response = any_name_or_none();
    call.effect = (sig_effect)choose(5);
    call.time_ms = 1 + 60000 * choose(256);
    call.ignored_argument_count = choose(4) ? 0 : choose(COUNT(IGNORED) + 1);
    return call;
}

static sig_declaration any_declaration(void) {
    unsigned bits = choose(256);
    return *NEW(sig_declaration, .name = any_name(), .effect = bits % 5, .idempotent = bits & 8, .freeform = bits & 16,
        .access = bits >> 5 == 7 ? LIBSIG_ACCESS_ADMIN : LIBSIG_ACCESS_OPEN);
}

// ---- The rules ------------------------------------------------------------------------------------------------------

static bool succeeds(sig_status status) {
    CHECK(status != LIBSIG_ERROR_INTERNAL);
    return status == LIBSIG_OK;
}

static void note_answer(ledger *calls, size_t index, sig_status status, const sig_result *given) {
    if (!succeeds(status)) return;
    CHECK(index < calls->count && !calls->answered[index]);
    calls->answered[index] = true;
    if (given) calls->given[index] = *given;
}

static void check_results(const sig_round *round, const ledger *calls) {
    CHECK_EQ(sig_round_count(round), calls->count);
    for (size_t i = 0; i < calls->count; i++) {
        sig_planned_call call = planned_at(round, i);
        sig_result result = result_at(round, i), expected = calls->given[i];
        if (call.decision != LIBSIG_DECISION_RUN) CHECK(!calls->invoked[i] && !calls->answered[i]);
        if (call.decision == LIBSIG_DECISION_REFUSE) expected = sig_result_of(LIBSIG_RESULT_REFUSED, call.message);
        if (call.decision == LIBSIG_DECISION_SHARE) expected = result_at(round, call.shared_with);
        if (expected.struct_size) CHECK(result.status == expected.status && sig_str_equals(result.text, expected.text));
        else CHECK(result.status == LIBSIG_RESULT_CANCELLED || result.status == LIBSIG_RESULT_OUTCOME_UNKNOWN);
    }
    sig_text *json;
    OK(sig_format_render_results(LIBSIG_FORMAT_OPENAI_CHAT + (sig_format)choose(5), round, &json, NULL));
    sig_text_free(json);
}

// Checks a call. If it has an id, a second check must give the same answer.
static void check_guard_call(const sig_guard *guard, const sig_guard_call *call) {
    sig_text *refusal, *again;
    sig_ruling ruling = LIBSIG_INIT(sig_ruling);
    if (!succeeds(sig_guard_check(guard, call, &refusal, &ruling, NULL))) return;
    CHECK_EQ(refusal != NULL, ruling.verdict == LIBSIG_VERDICT_BLOCK || ruling.verdict == LIBSIG_VERDICT_STOP);
    CHECK_EQ(ruling.message_for_user.len > 0, ruling.verdict == LIBSIG_VERDICT_STOP);
    if (call->id.len) {
        OK(sig_guard_check(guard, call, &again, NULL, NULL));
        CHECK(sig_str_equals(sig_text_str(again), ruling.message));
        sig_text_free(again);
    }
    sig_text_free(refusal);
}

// ---- Handles --------------------------------------------------------------------------------------------------------

static void release(int kind, void *handle) {
    if (kind == REGISTRY) sig_registry_free(handle);
    if (kind == VIEW) sig_view_free(handle);
    if (kind == CONTEXT) sig_context_free(handle);
    if (kind == CANCEL) sig_cancel_free(handle);
    if (kind == GUARD) sig_guard_free(handle);
    if (kind == ROUND && handle) {
        open_round *open = handle;
        if (choose(2) == 0) {
            OK(sig_round_finish(open->round, NULL));
            check_results(open->round, &open->calls);
        }
        sig_round_free(open->round);
        free(open);
    }
}

// Puts a handle, or NULL, into a slot that only this step uses.
static void keep(int kind, void *handle) {
    slot *place = &slots[kind][choose(SLOTS)];
    void *dropped = handle;
    if (place->users <= (nesting == 1)) {
        dropped = place->handle;
        place->handle = handle;
    }
    release(kind, dropped);
}

static void keep_round(sig_round *round, ledger calls) {
    open_round *open = malloc(sizeof *open);
    *open = (open_round){round, calls};
    keep(ROUND, open);
}

// ---- Callbacks ------------------------------------------------------------------------------------------------------

// Dispatches the children of `job`, or without one a round of `context`.
static void dispatch_any(
    const sig_job *job, const sig_context *context, const sig_view *view, const sig_cancel *cancel) {
    sig_call calls[MAX_CALLS];
    ledger own = {.count = any_calls(calls)}, *outer = dispatching;
    sig_round *round;
    sig_round_options *options = NEW(sig_round_options, .cancel = cancel, .time_ms = 1 + 60000 * choose(256));
    dispatching = &own;
    sig_status status = job ? sig_job_dispatch_children(job, calls, own.count, &round, NULL)
                            : sig_context_dispatch(context, view, calls, own.count, options, &round, NULL);
    dispatching = outer;
    if (!succeeds(status)) return;
    check_results(round, &own);
    keep_round(round, own);
}

static void invoke(void *user, const sig_job *job) {
    const struct owner *owner = user;
    size_t index = sig_job_index(job);
    sig_invocation next = LIBSIG_INIT(sig_invocation);
    CHECK(owner->registered && owner->deinits == 0 && !dispatching->invoked[index]);
    dispatching->invoked[index] = true;
    nesting++;
    for (unsigned acts = choose(3); acts > 0; acts--) {
        sig_result result = any_result();
        unsigned act = choose(8);
        if (act < 4) note_answer(dispatching, index, sig_job_complete(job, &result, NULL), &result);
        if (act == 4) succeeds(sig_job_retry(job, &result, &next, NULL));
        if (act == 5) OK(sig_job_fail_batch(job, result.text, NULL));
        if (act == 6 && nesting < MAX_NESTING) dispatch_any(job, NULL, NULL, NULL);
        if (act == 7) step();
    }
    nesting--;
}

static void invoke_batch(void *user, const sig_job *const *jobs, size_t count) {
    for (size_t i = 0; i < count; i++) invoke(user, jobs[i]);
}

static void deinit(void *user) {
    struct owner *owner = user;
    CHECK(owner->registered && owner->deinits++ == 0);
    if (choose(2)) step();
}

// ---- Steps ----------------------------------------------------------------------------------------------------------

static void register_any(const sig_registry *registry) {
    if (owner_count == MAX_OWNERS) return;
    struct owner *owner = &owners[owner_count++];
    sig_declaration tools[2];
    for (size_t i = 0; i < COUNT(tools); i++) tools[i] = any_declaration();
    sig_tool *tool = NEW(sig_tool, .declaration = tools, .user = owner,
        .vtable = NEW(sig_tool_vtable, .invoke = invoke, .deinit = deinit));
    sig_source *source = NEW(sig_source, .name = any_name(), .declarations = tools, .user = owner,
        .vtable = NEW(sig_source_vtable, .invoke_batch = invoke_batch, .deinit = deinit));
    source->declaration_count = choose(3);

    // The deinit of a replaced source may use the new one before the call returns.
    *owner = (struct owner){.registered = true};
    unsigned how = choose(3);
    owner->registered = succeeds(how == 0   ? sig_registry_register(registry, tool, NULL)
                                 : how == 1 ? sig_registry_register_source(registry, source, NULL)
                                            : sig_registry_replace_source(registry, source, NULL));
}

static void registry_step(const sig_registry *registry) {
    sig_str name = any_name();
    sig_view *view;
    sig_filter *filter = NEW(sig_filter, .agent_id = name, .deny = &name, .deny_count = choose(4) == 0);
    unsigned act = choose(8);
    if (act < 3) register_any(registry);
    if (act == 3) succeeds(sig_registry_unregister(registry, name, NULL));
    if (act == 4) succeeds(sig_registry_unregister_source(registry, name, NULL));
    if (act == 5) succeeds(sig_registry_clear_agent_views(registry, name, NULL));
    if (act > 5 && succeeds(sig_registry_view(registry, filter, &view, NULL))) keep(VIEW, view);
}

static void context_step(const sig_context *context, const sig_view *view) {
    sig_call calls[MAX_CALLS];
    ledger planned = {.count = any_calls(calls)};
    sig_round *round;
    sig_text *snapshot;
    sig_context *restored;
    unsigned act = choose(6);
    if (act < 3 && succeeds(sig_context_plan(context, view, calls, planned.count, NULL, &round, NULL)))
        keep_round(round, planned);
    if (act == 3) succeeds(sig_context_note_user_message(context, NULL));
    if (act == 4) succeeds(sig_context_note_compaction(context, NULL));
    if (act == 5 && succeeds(sig_context_snapshot(context, &snapshot, NULL))) {
        OK(sig_context_restore(sig_text_str(snapshot), &restored, NULL));
        sig_text_free(snapshot);
        keep(CONTEXT, restored);
    }
}

// Makes one call a few times, since only repetition climbs the ladder. Its check or its result may be left out.
static void repeat_guard_call(const sig_guard *guard) {
    sig_guard_call call = any_guard_call();
    sig_result result = any_result();
    for (unsigned times = 1 + choose(8); times > 0; times--) {
        sig_text *notice;
        if (choose(8)) check_guard_call(guard, &call);
        if (choose(8) && succeeds(sig_guard_observe(guard, &call, &result, &notice, NULL))) sig_text_free(notice);
        call.response = any_name_or_none();
    }
}

static void guard_step(const sig_guard *guard) {
    sig_text *snapshot;
    sig_guard *restored;
    unsigned act = choose(8);
    if (act < 5) repeat_guard_call(guard);
    if (act == 5) succeeds(sig_guard_note_user_message(guard, NULL));
    if (act == 6) succeeds(sig_guard_note_compaction(guard, NULL));
    if (act == 7 && succeeds(sig_guard_snapshot(guard, &snapshot, NULL))) {
        OK(sig_guard_restore(sig_text_str(snapshot), &restored, NULL));
        sig_text_free(snapshot);
        keep(GUARD, restored);
    }
}

static void round_step(open_round *open) {
    if (!open) return;
    sig_round *round = open->round, *children;
    sig_result result = any_result();
    sig_invocation next = LIBSIG_INIT(sig_invocation);
    size_t index = choose(MAX_CALLS);
    unsigned act = choose(7);
    if (act < 2) note_answer(&open->calls, index, sig_round_complete(round, index, &result, NULL), &result);
    if (act == 2) note_answer(&open->calls, index, sig_round_abandon(round, index, result.text, NULL), NULL);
    if (act == 3) succeeds(sig_round_start(round, index, NULL));
    if (act == 4) succeeds(sig_round_retry(round, index, &result, &next, NULL));
    if (act == 5) OK(sig_round_finish(round, NULL));
    if (act == 6) {
        sig_call calls[MAX_CALLS];
        ledger planned = {.count = any_calls(calls)};
        if (succeeds(sig_round_plan_children(round, index, calls, planned.count, &children, NULL)))
            keep_round(children, planned);
    }
}

// A registry comes with tools, and a view has those of a registry, so that most calls get as far as a callback.
static void *new_handle(int kind) {
    if (kind == REGISTRY) {
        sig_registry *registry;
        OK(sig_registry_new(NEW(sig_registry_options, .view_cache_size = 2), &registry, NULL));
        for (int i = 0; i < 4; i++) register_any(registry);
        return registry;
    }
    if (kind == VIEW) {
        sig_view *view;
        return succeeds(sig_registry_all(slots[REGISTRY][choose(SLOTS)].handle, &view, NULL)) ? view : NULL;
    }
    if (kind == CONTEXT) {
        sig_context *context;
        sig_tuning *tuning = NEW(sig_tuning, .history_size = 12);
        OK(sig_context_new(NEW(sig_context_options, .unknown_as_read = choose(2), .tuning = tuning), &context, NULL));
        return context;
    }
    if (kind == GUARD) {
        sig_guard *guard;
        OK(sig_guard_new(NEW(sig_guard_options, .stop_after = choose(3)), &guard, NULL));
        return guard;
    }
    sig_cancel *cancel = NULL;
    if (kind == CANCEL) OK(sig_cancel_new(&cancel, NULL));
    return cancel;
}

static void step(void) {
    if (nesting >= MAX_NESTING) return;
    nesting++;
    slot *used[KINDS];
    unsigned picks = choose(256), act = choose(19);
    for (int kind = 0; kind < KINDS; kind++) (used[kind] = &slots[kind][(picks >> kind) % SLOTS])->users++;

    int kind = (int)choose(KINDS);
    if (act < 4) registry_step(used[REGISTRY]->handle);
    else if (act < 8) dispatch_any(NULL, used[CONTEXT]->handle, used[VIEW]->handle, used[CANCEL]->handle);
    else if (act < 10) context_step(used[CONTEXT]->handle, used[VIEW]->handle);
    else if (act < 13) round_step(used[ROUND]->handle);
    else if (act < 15) keep(kind, new_handle(kind));
    else if (act < 18) guard_step(used[GUARD]->handle);
    else if (kind == CANCEL) succeeds(sig_cancel_trip(used[CANCEL]->handle, NULL));
    else keep(kind, NULL);

    for (kind = 0; kind < KINDS; kind++) used[kind]->users--;
    nesting--;
}

void play_sequence(const uint8_t *bytes, size_t count) {
    input = bytes;
    input_left = count;
    owner_count = 0;
    memset(slots, 0, sizeof slots);
    nesting = MAX_NESTING;  // No deinit takes a step before the slots are filled.
    for (int kind = 0; kind < KINDS; kind++)
        for (int i = 0; i < SLOTS; i++) slots[kind][i].handle = new_handle(kind);

    nesting = 0;
    while (input_left) step();

    for (int kind = 0; kind < KINDS; kind++)
        for (int i = 0; i < SLOTS; i++) release(kind, slots[kind][i].handle);
    for (size_t i = 0; i < owner_count; i++) CHECK_EQ(owners[i].deinits, owners[i].registered);
}
