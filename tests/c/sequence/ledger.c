#include "ledger.h"

#include "choices.h"

static ledger ledgers[256];
static size_t ledger_count;

ledger *new_ledger(ledger *parent) {
    if (ledger_count == COUNT(ledgers)) return NULL;
    ledger *book = &ledgers[ledger_count];
    *book = (ledger){.top = parent ? parent->top : book, .hears_all = true};
    snprintf(book->id, sizeof book->id, "%03u", (unsigned)ledger_count++ % 1000);
    return book;
}

ledger *continue_ledger(const ledger *saved) {
    ledger *book = new_ledger(NULL);
    if (!book) return NULL;
    // Within a callback, results and events may be on their way, and the ledger does not have them yet.
    bool is_settled = saved->top->callbacks_running == 0;
    book->hears_all = is_settled && saved->hears_all && saved->top->has_observer;
    book->is_cut = saved->top->is_cut;
    book->may_be_stopped = saved->top->may_be_stopped;
    book->room_taken = MAX_CALLS;
    for (size_t i = 0; i < MAX_CALLS; i++) {
        entry *call = memcpy(&book->calls[i], &saved->calls[i], sizeof *call);
        call->leads_open_batch = false;
        call->may_end_anyhow |= !is_settled && !call->is_answered;
    }
    return book;
}

ledger *ledger_of(void *user, const sig_planned_call *call) {
    ledger *top = user, *book = top;
    if (!same_id(call->invocation->parent, (sig_invocation_id){{0}})) {
        char id[sizeof top->id] = "";
        CHECK_EQ(call->id.len, 3);
        book = &ledgers[atoi(memcpy(id, call->id.ptr, call->id.len))];
    }
    CHECK(book->top == top && top->deinits == 0);
    return book;
}

static entry *entry_at(ledger *book, size_t index) {
    CHECK(index < book->room_taken);
    return &book->calls[index];
}

void note_answer(ledger *book, size_t index, sig_status status, const sig_result *given) {
    if (!succeeds(status)) return;
    entry *call = entry_at(book, index);
    CHECK(!call->is_answered);
    call->is_answered = true;
    if (given) call->given = *given;
}

// A cancelled call keeps the failure as its result, and one that had a result keeps that. The status is the same.
void note_retry(ledger *book, size_t index, sig_status status) {
    if (!succeeds(status) && status == LIBSIG_ERROR_ANSWERED && !entry_at(book, index)->is_answered)
        book->calls[index].may_end_anyhow = true;
}

void note_invocation(ledger *book, size_t index) {
    entry *call = entry_at(book, index);
    CHECK(!call->is_invoked);
    if (book->hears_all && book->top->has_observer) CHECK_EQ(call->events[LIBSIG_EVENT_STARTED], 1);
    call->is_invoked = true;
}

static uint64_t hash_of(const sig_result *result) {
    uint64_t hash = (uint64_t)result->status + 1;
    for (size_t i = 0; i < result->text.len; i++) hash = hash * 257 + (unsigned char)result->text.ptr[i];
    return hash;
}

void note_event(ledger *book, const sig_event *event) {
    entry *call = entry_at(book, event->index);
    if (book->hears_all) CHECK_EQ(call->events[LIBSIG_EVENT_PLANNED], event->kind != LIBSIG_EVENT_PLANNED);
    if (event->kind != LIBSIG_EVENT_RULING) CHECK(!call->events[event->kind] && !call->events[LIBSIG_EVENT_ENDED]);
    if (event->kind == LIBSIG_EVENT_ENDED) call->ended_with = hash_of(event->result);
    call->events[event->kind]++;
}

static void check_result_of_a_run(const ledger *top, const entry *call, sig_effect effect, sig_result result) {
    bool is_given_up = result.status == LIBSIG_RESULT_CANCELLED || result.status == LIBSIG_RESULT_OUTCOME_UNKNOWN;
    if (!call->given.struct_size) {
        if (call->may_end_anyhow) return;
        CHECK(is_given_up);
        if (call->is_invoked && (effect == LIBSIG_EFFECT_WRITE || effect == LIBSIG_EFFECT_EXTERNAL))
            CHECK_EQ(result.status, LIBSIG_RESULT_OUTCOME_UNKNOWN);
    } else if (!(top->may_be_stopped && is_given_up)) {
        CHECK_EQ(result.status, call->given.status);
        bool may_be_cut = top->is_cut && call->given.text.len > CUT_AT && result.text.len <= CUT_AT;
        CHECK(call->is_rewritten || may_be_cut || sig_str_equals(result.text, call->given.text));
    }
}

void check_results(const ledger *book, const sig_round *round) {
    CHECK_EQ(sig_round_count(round), book->count);
    for (size_t i = 0; i < book->count; i++) {
        const entry *call = &book->calls[i];
        sig_planned_call plan = planned_at(round, i);
        sig_result result = result_at(round, i), expected = sig_result_of(LIBSIG_RESULT_REFUSED, plan.message);
        CHECK(!plan.held);
        if (call->events[LIBSIG_EVENT_ENDED]) CHECK(call->ended_with == hash_of(&result));
        if (plan.decision == LIBSIG_DECISION_RUN) {
            check_result_of_a_run(book->top, call, plan.effect, result);
        } else {
            if (plan.decision == LIBSIG_DECISION_SHARE) expected = result_at(round, plan.shared_with);
            CHECK(!call->is_invoked && !call->is_answered);
            CHECK(result.status == expected.status && sig_str_equals(result.text, expected.text));
        }
    }
    sig_text *json;
    OK(sig_format_render_results(LIBSIG_FORMAT_OPENAI_CHAT + (sig_format)choose(6), round, &json, NULL));
    sig_text_free(json);
}

void check_events(const ledger *book) {
    if (!book->hears_all || !book->top->has_observer) return;
    for (size_t i = 0; i < MAX_CALLS; i++) {
        CHECK_EQ(book->calls[i].events[LIBSIG_EVENT_PLANNED], i < book->count);
        CHECK_EQ(book->calls[i].events[LIBSIG_EVENT_ENDED], i < book->count);
    }
}

void close_ledgers(void) {
    for (size_t i = 0; i < ledger_count; i++) CHECK_EQ(ledgers[i].deinits, ledgers[i].is_made);
    ledger_count = 0;
}
