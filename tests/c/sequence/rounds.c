#include "rounds.h"

#include "choices.h"

// The round whose tools are being invoked.
static ledger *invoking;

static void act_on(ledger *book, surroundings with);

// ---- Hooks ----------------------------------------------------------------------------------------------------------

// Sometimes calls back into the library: into the callback's own round, or anywhere.
static void meddle(ledger *book) {
    unsigned act = choose(16);
    nesting++, book->users++, book->top->callbacks_running++;
    if (act > 12 && book->round && nesting < MAX_NESTING) act_on(book, (surroundings){0});
    if (act == 12) step();
    nesting--, book->users--, book->top->callbacks_running--;
}

static void gate(void *user, const sig_planned_call *call, const sig_gate *sink) {
    sig_gate_answer answer = any_answer();
    unsigned act = choose(16);
    if (act > 7 && act < 15) OK(sig_gate_decide(sink, &answer, NULL));
    if (act == 15) FAILS(INVALID_ARGUMENT, sig_gate_decide(sink, NULL, NULL));
    meddle(ledger_of(user, call));
}

static void rewrite(void *user, const sig_planned_call *call, const sig_result *result, const sig_rewrite *sink) {
    ledger *book = ledger_of(user, call);
    sig_result edited = *result;
    unsigned act = choose(8);
    edited.text = S("rewritten");
    if (act == 6) OK(sig_rewrite_replace(sink, &edited, NULL));
    if (act == 7) FAILS(INVALID_ARGUMENT, sig_rewrite_replace(sink, NULL, NULL));
    // A rewriter is not told the call's index.
    for (size_t i = 0; act > 5 && i < MAX_CALLS; i++) book->calls[i].is_rewritten = true;
    meddle(book);
}

static void observe(void *user, const sig_event *event) {
    ledger *book = ledger_of(user, event->call);
    CHECK(!book->is_listening);
    note_event(book, event);
    book->is_listening = true;
    meddle(book);
    book->is_listening = false;
}

static void deinit(void *user) {
    ledger *book = user;
    CHECK(book->is_made && book->round == NULL && book->deinits++ == 0);
    if (choose(4) == 3) step();
}

// ---- Making and freeing ---------------------------------------------------------------------------------------------

static sig_round_options any_options(ledger *book, surroundings with, bool may_time_out) {
    unsigned bits = choose(256);
    sig_round_options options = {.struct_size = sizeof options, .cancel = with.cancel, .user = book, .deinit = deinit};
    options.time_ms = 1 + 60000 * choose(256);
    options.grace_us = HOUR_US;
    if (bits & 1) options.gate = gate;
    if (bits & 2) options.rewriter = rewrite;
    if (bits & 12) options.observer = observe;
    if (bits & 16) options.max_result_bytes = CUT_AT;
    if (may_time_out && bits >> 5 > 4) options.timeout_us = HOUR_US;
    if (may_time_out && bits >> 5 > 5) options.max_parallel = 2;
    if (may_time_out && bits >> 5 > 6) options.total_timeout_us = 3 * HOUR_US;
    book->has_view = with.view != NULL;
    book->has_observer = options.observer != NULL;
    book->has_timeouts = options.timeout_us > 0;
    book->is_cut |= options.max_result_bytes > 0;
    return options;
}

static size_t any_calls(ledger *book, sig_call *calls) {
    book->count = book->room_taken = choose(MAX_CALLS + 1);
    book->is_sealed = true;
    for (size_t i = 0; i < book->count; i++) calls[i] = any_call(S(book->id));
    return book->count;
}

static void adopt(ledger *book, sig_round *round) {
    book->round = round;
    book->is_made = book->top == book;
    keep_round(book);
}

// Dispatches the children of `job`, or without one a round of its own.
static void dispatch_under(const sig_job *job, surroundings with) {
    ledger *outer = invoking, *book = new_ledger(job ? outer : NULL);
    if (!book) return;
    sig_call calls[MAX_CALLS];
    sig_round *round;
    size_t count = any_calls(book, calls);
    sig_round_options options = any_options(book, with, false);
    invoking = book;
    sig_status status = job ? sig_job_dispatch_children(job, calls, count, &round, NULL)
                            : sig_context_dispatch(with.context, with.view, calls, count, &options, &round, NULL);
    invoking = outer;
    if (!succeeds(status)) return;
    check_results(book, round);
    adopt(book, round);
}

void dispatch_any(surroundings with) { dispatch_under(NULL, with); }

void plan_or_open_any(surroundings with) {
    ledger *book = new_ledger(NULL);
    if (!book) return;
    sig_call calls[MAX_CALLS];
    sig_round *round;
    sig_round_options options = any_options(book, with, true);
    sig_status status = choose(2)
        ? sig_context_open(with.context, with.view, &options, &round, NULL)
        : sig_context_plan(with.context, with.view, calls, any_calls(book, calls), &options, &round, NULL);
    if (!succeeds(status)) return;
    book->round = round;
    book->is_made = true;
    round_step(book, with);
    // A round that stays open keeps its context busy.
    if (choose(2)) keep_round(book);
    else release_round(book);
}

static void plan_children(ledger *parent, size_t index) {
    ledger *book = new_ledger(parent);
    if (!book) return;
    sig_call calls[MAX_CALLS];
    sig_round *round;
    size_t count = any_calls(book, calls);
    if (succeeds(sig_round_plan_children(parent->round, index, calls, count, &round, NULL))) adopt(book, round);
}

static void save_and_restore(ledger *saved, surroundings with, bool suspends) {
    ledger *book = continue_ledger(saved);
    if (!book) return;
    sig_text *snapshot;
    sig_context *context;
    sig_round *round;
    if (suspends && saved->top == saved) saved->may_be_stopped = true;
    if (!succeeds((suspends ? sig_round_suspend : sig_round_snapshot)(saved->round, &snapshot, NULL))) return;
    if (suspends) saved->hears_all = false;

    sig_round_options options = any_options(book, with, true);
    OK(sig_round_restore(sig_text_str(snapshot), with.view, &options, &context, &round, NULL));
    sig_text_free(snapshot);
    book->count = sig_round_count(round);
    book->is_sealed = true;
    adopt(book, round);
    keep_context(context);
}

void release_round(ledger *book) {
    sig_round *round = book->round;
    book->round = NULL;
    if (choose(2) == 0) {
        OK(sig_round_finish(round, NULL));
        check_results(book, round);
    }
    sig_round_free(round);
    check_events(book);
}

// ---- Using ----------------------------------------------------------------------------------------------------------

void work_on(const sig_job *job) {
    ledger *book = invoking;
    size_t index = sig_job_index(job);
    sig_invocation next = LIBSIG_INIT(sig_invocation);
    CHECK(sig_job_user(job) == book->top && book->top->deinits == 0);
    note_invocation(book, index);
    nesting++, book->top->callbacks_running++;
    for (unsigned acts = choose(3); acts > 0; acts--) {
        sig_result result = any_result();
        unsigned act = choose(9);
        if (act < 4) note_answer(book, index, sig_job_complete(job, &result, NULL), &result);
        if (act == 4) note_retry(book, index, sig_job_retry(job, &result, &next, NULL));
        if (act == 5) OK(sig_job_fail_batch(job, result.text, NULL));
        if (act == 6 && nesting < MAX_NESTING && !book->top->has_timeouts) dispatch_under(job, (surroundings){0});
        if (act == 7) step();
        if (act == 8 && book->round && nesting < MAX_NESTING) act_on(book, (surroundings){0});
    }
    nesting--, book->top->callbacks_running--;
}

static void add_any(ledger *book) {
    if (book->room_taken == MAX_CALLS) return;
    sig_call call = any_call(S(book->id));
    size_t index;
    book->room_taken++;
    if (!succeeds(sig_round_add(book->round, &call, &index, NULL))) return;
    CHECK(index < book->room_taken && !book->calls[index].is_added);
    book->calls[index].is_added = true;
    book->count++;
}

// Without a view there is no code, and the library refuses each call that it is asked to invoke.
static ledger *begin_invoking(ledger *book) {
    ledger *outer = invoking;
    for (size_t i = 0; !book->top->has_view && i < MAX_CALLS; i++) book->calls[i].may_end_anyhow = true;
    invoking = book;
    return outer;
}

// A run would wait for ever for a seal, a batch or a callback that only this thread can bring to its end.
static bool can_run(const ledger *book) {
    for (size_t i = 0; i < MAX_CALLS; i++)
        if (book->calls[i].leads_open_batch) return false;
    return book->is_sealed && !book->top->has_timeouts && book->top->callbacks_running == 0;
}

static void run(ledger *book) {
    if (book->is_being_run) FAILS(BUSY, sig_round_run(book->round, NULL, NULL));
    if (!can_run(book)) return;
    ledger *outer = begin_invoking(book);
    book->is_being_run = true;
    size_t held = run_round(book->round);
    book->is_being_run = false;
    invoking = outer;
    for (size_t i = 0; i < sig_round_count(book->round); i++) held -= planned_at(book->round, i).held;
    CHECK_EQ(held, 0);
}

static void run_batch(ledger *book, size_t first_call) {
    if (!book->calls[first_call].leads_open_batch) return;
    ledger *outer = begin_invoking(book);
    if (succeeds(sig_round_run_batch(book->round, first_call, NULL))) book->calls[first_call].leads_open_batch = false;
    invoking = outer;
}

static void take_step(ledger *book) {
    if (book->is_being_run) return;
    sig_step next = next_step(book->round);
    if (next.kind != LIBSIG_STEP_RUN) return;
    for (size_t i = 0; i < next.batch->call_count; i++) {
        entry *call = &book->calls[next.batch->calls[i]];
        CHECK(!call->was_handed_out && !call->is_invoked && !call->is_answered);
        call->was_handed_out = true;
    }
    book->calls[next.batch->calls[0]].leads_open_batch = true;
    if (choose(2)) run_batch(book, next.batch->calls[0]);
}

static void stop_or_advance(ledger *book) {
    book->top->may_be_stopped = true;
    if (choose(4)) OK(sig_round_advance(book->round, HOUR_US, NULL));
    else OK(sig_round_interrupt(book->round, any_text(), NULL));
}

// What a host does that runs the calls itself.
static void act_on_call(ledger *book, size_t index) {
    const sig_round *round = book->round;
    sig_result result = any_result();
    sig_invocation next = LIBSIG_INIT(sig_invocation);
    unsigned act = choose(6);
    if (act < 2) note_answer(book, index, sig_round_complete(round, index, &result, NULL), &result);
    if (act == 2) note_answer(book, index, sig_round_abandon(round, index, result.text, NULL), NULL);
    if (act == 3) succeeds(sig_round_start(round, index, NULL));
    if (act == 4) note_retry(book, index, sig_round_retry(round, index, &result, &next, NULL));
    if (act == 5) plan_children(book, index);
}

static void decide_any(ledger *book, size_t index) {
    sig_gate_answer answer = any_answer();
    succeeds(sig_round_decide(book->round, index, &answer, NULL));
}

static void end_batch(ledger *book, size_t index) {
    // A hook that runs meanwhile may get a new batch, which stays open.
    bool was_open = book->calls[index].leads_open_batch;
    if (succeeds(sig_round_end_batch(book->round, index, any_text(), NULL)) && was_open)
        book->calls[index].leads_open_batch = false;
}

static void seal_or_finish(ledger *book) {
    OK((choose(3) < 2 ? sig_round_seal : sig_round_finish)(book->round, NULL));
    book->is_sealed = true;
}

// Few random acts get as far as a running batch, so this takes a round there in the usual order.
static void drive(ledger *book) {
    for (unsigned turns = choose(5); turns > 0; turns--) {
        add_any(book);
        take_step(book);
        size_t index = choose(MAX_CALLS);
        if (choose(2)) decide_any(book, index);
        if (book->top->has_timeouts && choose(2)) stop_or_advance(book);
        if (choose(2)) end_batch(book, index);
    }
}

static void act_on(ledger *book, surroundings with) {
    unsigned choice = choose(256), act = choose(24);
    size_t index = choice % (book->count && choice < 224 ? book->count : MAX_CALLS);
    if (act < 2) add_any(book);
    else if (act < 6) drive(book);
    else if (act < 8) take_step(book);
    else if (act < 10) run(book);
    else if (act < 12) decide_any(book, index);
    else if (act < 14) stop_or_advance(book);
    else if (act < 16) seal_or_finish(book);
    else if (act < 21) act_on_call(book, index);
    else if (act == 21) run_batch(book, index);
    else if (act == 22) end_batch(book, index);
    else save_and_restore(book, with, choose(4) == 3);
}

void round_step(ledger *book, surroundings with) {
    if (!book) return;
    // The further level keeps an act from replacing the handles in `with`, which later acts still use.
    nesting++, book->users++;
    for (unsigned acts = 1 + choose(12); acts > 0; acts--) act_on(book, with);
    nesting--, book->users--;
}
