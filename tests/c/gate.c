// The host's answers about a call, from its gate and to sig_round_decide.

#include <pthread.h>

#include "support.h"

static host h;

static void give(void *answer, const sig_planned_call *call, const sig_gate *gate) {
    (void)call;
    OK(sig_gate_decide(gate, answer, NULL));
}

// Dispatches one call in a new context, and checks its status and a part of its text.
static void expect(void (*gate)(void *, const sig_planned_call *, const sig_gate *), void *user, sig_call call,
    sig_result_status status, const char *part) {
    host own = {.view = h.view};
    OK(sig_context_new(NULL, &own.context, NULL));
    sig_round *round = dispatch_with(&own, NEW(sig_round_options, .gate = gate, .user = user), &call, 1);
    CHECK_EQ(result_at(round, 0).status, status);
    CHECK(contains(result_at(round, 0).text, part));
    sig_round_free(round);
    sig_context_free(own.context);
}

#define ANSWER(...) give, NEW(sig_gate_answer, __VA_ARGS__)

static void each_action_has_its_effect(void) {
    sig_call call = CALL("write", "[1]");
    expect(ANSWER(.action = LIBSIG_GATE_REFUSE, .reason = S("not today")), call, LIBSIG_RESULT_REFUSED, "not today");
    expect(ANSWER(.action = LIBSIG_GATE_REFUSE, .reason = S("a\xff")), call, LIBSIG_RESULT_REFUSED, "a\xef\xbf\xbd");
    expect(ANSWER(.action = LIBSIG_GATE_HOLD), call, LIBSIG_RESULT_CANCELLED, "not approved");
    CHECK_EQ(h.tools.calls, 0);
    expect(ANSWER(.action = LIBSIG_GATE_ALLOW), call, LIBSIG_RESULT_OK, "[1]");
    expect(ANSWER(.action = LIBSIG_GATE_OVERRIDE), call, LIBSIG_RESULT_OK, "[1]");
}

static void arguments_are_changed_by_their_text_or_their_flag(void) {
    sig_call call = CALL("write", "[1]");
    expect(ANSWER(.args = S("[2]")), call, LIBSIG_RESULT_OK, "[2]");
    expect(ANSWER(.has_args = true), call, LIBSIG_RESULT_OK, "{}");
    expect(ANSWER(.args = S("{")), call, LIBSIG_RESULT_REFUSED, "did not run");
}

static void stay_silent(void *asked, const sig_planned_call *call, const sig_gate *gate) {
    (void)gate;
    CHECK_STR(call->id, "id");
    CHECK_STR(call->invocation->tool, "pay");
    CHECK(call->effect == LIBSIG_EFFECT_EXTERNAL && call->decision == LIBSIG_DECISION_RUN && !call->held);
    bump(asked);
}

static void give_badly(void *answer, const sig_planned_call *call, const sig_gate *gate) {
    give(NEW(sig_gate_answer, .action = LIBSIG_GATE_ALLOW), call, gate);
    FAILS(INVALID_ARGUMENT, sig_gate_decide(gate, answer, NULL));
}

static void silence_allows_and_a_bad_answer_refuses(void) {
    int asked = 0;
    sig_call call = sig_call_of("id", "pay", "[1]");
    expect(stay_silent, &asked, call, LIBSIG_RESULT_OK, "[1]");
    expect(stay_silent, &asked, CALL("pay", "{"), LIBSIG_RESULT_REFUSED, "JSON");
    CHECK_EQ(asked, 1);
    expect(give_badly, NULL, call, LIBSIG_RESULT_REFUSED, "the host failed");
    expect(give_badly, NEW(sig_gate_answer, .action = 99), call, LIBSIG_RESULT_REFUSED, "the host failed");
}

static void *change_and_forget(void *gate) {
    char *args = strdup("[3]");
    OK(sig_gate_decide(gate, NEW(sig_gate_answer, .args = S(args)), NULL));
    free(args);
    return NULL;
}

static void delegate(void *user, const sig_planned_call *call, const sig_gate *gate) {
    (void)user, (void)call;
    pthread_t thread;
    OK(pthread_create(&thread, NULL, change_and_forget, (void *)gate));
    OK(pthread_join(thread, NULL));
}

static void an_answer_is_copied_and_may_come_from_another_thread(void) {
    expect(delegate, NULL, CALL("write", "[1]"), LIBSIG_RESULT_OK, "[3]");
}

static sig_refusal refusal_after(sig_gate_action action) {
    sig_round_options *options = NEW(sig_round_options, .gate = give, .user = NEW(sig_gate_answer, .action = action));
    sig_round *round = dispatch_with(&h, options, CALLS(CALL("read", "\"again\"")));
    sig_refusal refusal = planned_at(round, 0).refusal;
    CHECK_EQ(result_at(round, 0).status, refusal ? LIBSIG_RESULT_REFUSED : LIBSIG_RESULT_OK);
    sig_round_free(round);
    return refusal;
}

static void only_an_override_lifts_a_block(void) {
    for (int i = 0; i < 3; i++) CHECK_EQ(refusal_after(LIBSIG_GATE_ALLOW), LIBSIG_REFUSAL_NONE);
    CHECK_EQ(refusal_after(LIBSIG_GATE_ALLOW), LIBSIG_REFUSAL_LOOP);
    CHECK_EQ(refusal_after(LIBSIG_GATE_OVERRIDE), LIBSIG_REFUSAL_NONE);
}

static void held_calls_wait_for_their_decisions(void) {
    h.tools.calls = 0;
    sig_round *round = plan_with(&h, NEW(sig_round_options, .gate = hold_barriers),
        CALLS(CALL("read", "0"), CALL("write", "1"), CALL("pay", "2"), CALL("read", "3")));
    CHECK_EQ(run_round(round), 2);
    CHECK(h.tools.calls == 1 && planned_at(round, 1).held);
    FAILS(BUSY, sig_round_start(round, 1, NULL));
    FAILS(ANSWERED, decide(round, 3, LIBSIG_GATE_ALLOW));
    FAILS(INVALID_ARGUMENT, sig_round_decide(round, 1, NEW(sig_gate_answer, .args = S("{")), NULL));
    FAILS(INVALID_ARGUMENT, sig_round_decide(round, 1, NULL, NULL));
    OK(decide(round, 1, LIBSIG_GATE_HOLD));
    CHECK_EQ(run_round(round), 2);

    OK(sig_round_decide(round, 1, NEW(sig_gate_answer, .args = S("11")), NULL));
    FAILS(ANSWERED, decide(round, 1, LIBSIG_GATE_REFUSE));
    CHECK_EQ(run_round(round), 1);
    OK(sig_round_decide(round, 2, NEW(sig_gate_answer, .action = LIBSIG_GATE_REFUSE, .reason = S("too dear")), NULL));
    OK(sig_round_run(round, NULL, NULL));
    OK(sig_round_finish(round, NULL));

    CHECK_EQ(h.tools.calls, 3);
    CHECK_STR(result_at(round, 1).text, "11");
    CHECK_EQ(planned_at(round, 2).refusal, LIBSIG_REFUSAL_HOST);
    CHECK(contains(result_at(round, 2).text, "too dear"));
    sig_round_free(round);
}

int main(void) {
    host_open(&h, NULL);
    each_action_has_its_effect();
    arguments_are_changed_by_their_text_or_their_flag();
    silence_allows_and_a_bad_answer_refuses();
    an_answer_is_copied_and_may_come_from_another_thread();
    only_an_override_lifts_a_block();
    held_calls_wait_for_their_decisions();
    host_close(&h);
}
