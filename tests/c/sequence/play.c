#include "play.h"

#include "choices.h"
#include "rounds.h"

enum { SLOTS = 2, MAX_OWNERS = 256 };

// A handle is not freed while a call further up the stack is using it.
typedef struct {
    void *handle;
    int users;
} slot;

enum { REGISTRY, VIEW, CONTEXT, ROUND, CANCEL, GUARD, KINDS };

static size_t owner_count;
static slot slots[KINDS][SLOTS];
static struct owner {
    bool registered;
    int deinits;
} owners[MAX_OWNERS];
int nesting;

// ---- Handles --------------------------------------------------------------------------------------------------------

static void release(int kind, void *handle) {
    if (kind == REGISTRY) sig_registry_free(handle);
    if (kind == VIEW) sig_view_free(handle);
    if (kind == CONTEXT) sig_context_free(handle);
    if (kind == CANCEL) sig_cancel_free(handle);
    if (kind == GUARD) sig_guard_free(handle);
    if (kind == ROUND && handle) release_round(handle);
}

// Puts a handle, or NULL, into a slot that only this step uses.
static void keep(int kind, void *handle) {
    slot *place = &slots[kind][choose(SLOTS)];
    void *dropped = handle;
    bool is_busy_round = kind == ROUND && place->handle && ((ledger *)place->handle)->users > 0;
    if (place->users <= (nesting == 1) && !is_busy_round) {
        dropped = place->handle;
        place->handle = handle;
    }
    release(kind, dropped);
}

void keep_round(ledger *book) { keep(ROUND, book); }

void keep_context(sig_context *context) { keep(CONTEXT, context); }

// ---- Callbacks ------------------------------------------------------------------------------------------------------

static void invoke(void *user, const sig_job *job) {
    const struct owner *owner = user;
    CHECK(owner->registered && owner->deinits == 0);
    work_on(job);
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

static void change_guard_options(const sig_context *context) {
    sig_guard_options options = any_guard_options(), now = LIBSIG_INIT(sig_guard_options);
    sig_list *list;
    if (!succeeds(sig_context_set_guard_options(context, &options, NULL))) return;
    OK(sig_context_guard_options(context, &list, NULL));
    OK(sig_list_guard_options(list, 0, &now, NULL));
    CHECK(now.warn_only == options.warn_only && now.exempt_count == options.exempt_count);
    sig_list_free(list);
}

static void context_step(const sig_context *context) {
    sig_text *snapshot;
    sig_context *restored;
    unsigned act = choose(6);
    if (act < 3) change_guard_options(context);
    if (act == 3) succeeds(sig_context_note_user_message(context, NULL));
    if (act == 4) succeeds(sig_context_note_compaction(context, NULL));
    if (act == 5 && succeeds(sig_context_snapshot(context, &snapshot, NULL))) {
        OK(sig_context_restore(sig_text_str(snapshot), &restored, NULL));
        sig_text_free(snapshot);
        keep(CONTEXT, restored);
    }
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

void step(void) {
    if (nesting >= MAX_NESTING) return;
    nesting++;
    slot *used[KINDS];
    unsigned picks = choose(256), act = choose(24);
    for (int kind = 0; kind < KINDS; kind++) (used[kind] = &slots[kind][(picks >> kind) % SLOTS])->users++;

    int kind = (int)choose(KINDS);
    surroundings with = {used[CONTEXT]->handle, used[VIEW]->handle, used[CANCEL]->handle};
    if (act < 4) registry_step(used[REGISTRY]->handle);
    else if (act < 8) dispatch_any(with);
    else if (act < 10) context_step(with.context);
    else if (act < 14) plan_or_open_any(with);
    else if (act < 18) round_step(used[ROUND]->handle, with);
    else if (act < 20) keep(kind, new_handle(kind));
    else if (act < 23) guard_step(used[GUARD]->handle);
    else if (kind == CANCEL) succeeds(sig_cancel_trip(used[CANCEL]->handle, NULL));
    else keep(kind, NULL);

    for (kind = 0; kind < KINDS; kind++) used[kind]->users--;
    nesting--;
}

void play_sequence(const uint8_t *bytes, size_t count) {
    choose_from(bytes, count);
    owner_count = 0;
    memset(slots, 0, sizeof slots);
    nesting = MAX_NESTING;  // No deinit takes a step before the slots are filled.
    for (int kind = 0; kind < KINDS; kind++)
        for (int i = 0; i < SLOTS; i++) slots[kind][i].handle = new_handle(kind);

    nesting = 0;
    while (has_choices()) step();

    for (int kind = 0; kind < KINDS; kind++)
        for (int i = 0; i < SLOTS; i++) release(kind, slots[kind][i].handle);
    for (size_t i = 0; i < owner_count; i++) CHECK_EQ(owners[i].deinits, owners[i].registered);
    close_ledgers();
}
