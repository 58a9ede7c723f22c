// The plan of an open round changes. What was read of it stays valid and unchanged until the round is freed.

#include "support.h"

// Enough for every list in the round to move several times.
enum { MORE_CALLS = 70 };

static host h;

// Each call joins the first batch, and is read, so that the round has more to keep.
static void grow(const sig_round *round) {
    for (int i = 0; i < MORE_CALLS; i++) {
        char args[16];
        snprintf(args, sizeof args, "[%d]", i);
        CHECK_STR(planned_at(round, add_call(round, CALL("fetch", args))).invocation->args, args);
        CHECK_EQ(batch_at(round, 0).calls[0], 0);
    }
}

static void calls_and_batches_outlast_later_calls(void) {
    sig_round *round = open_with(&h, NULL);
    add_call(round, sig_call_of("first", "find", "\"a\""));
    add_call(round, CALL("missing", "{}"));
    sig_planned_call first = planned_at(round, 0), refused = planned_at(round, 1);
    sig_batch planned = batch_at(round, 0);
    grow(round);
    CHECK_EQ(batch_at(round, 0).call_count, 1 + MORE_CALLS);
    const sig_batch *stepped = next_step(round).batch;
    add_call(round, CALL("find", "\"b\""));
    CHECK_EQ(batch_at(round, 0).call_count, 2 + MORE_CALLS);
    OK(sig_round_run_batch(round, 0, NULL));
    OK(sig_round_finish(round, NULL));

    CHECK_STR(first.id, "first");
    CHECK_STR(first.invocation->tool, "find");
    CHECK_STR(first.invocation->args, "\"a\"");
    CHECK(sig_str_equals(refused.message, result_at(round, 1).text));
    CHECK(planned.call_count == 1 && planned.calls[0] == 0 && planned.handler->user == &h.source);
    CHECK(stepped->call_count == 1 + MORE_CALLS && stepped->calls[MORE_CALLS] == 1 + MORE_CALLS);
    sig_round_free(round);
}

static void each_version_of_a_held_call_outlasts_the_next_decision(void) {
    sig_round *round = plan_with(&h, NEW(sig_round_options, .gate = hold_barriers),
        CALLS(CALL("pay", "[1]"), CALL("pay", "[1]"), CALL("write", "[1]")));
    sig_planned_call asked = planned_at(round, 0), repeat = planned_at(round, 1);
    OK(sig_round_decide(round, 0, NEW(sig_gate_answer, .action = LIBSIG_GATE_HOLD, .args = S("[2]")), NULL));
    sig_planned_call changed = planned_at(round, 0);
    OK(sig_round_decide(round, 0, NEW(sig_gate_answer, .args = S("[3]")), NULL));
    sig_planned_call allowed = planned_at(round, 0);
    OK(decide(round, 1, LIBSIG_GATE_REFUSE));
    CHECK(planned_at(round, 2).held);
    OK(sig_round_finish(round, NULL));

    CHECK(asked.held && changed.held && !allowed.held && !planned_at(round, 2).held);
    CHECK_STR(asked.invocation->args, "[1]");
    CHECK_STR(changed.invocation->args, "[2]");
    CHECK_STR(allowed.invocation->args, "[3]");
    CHECK(same_id(asked.invocation->id, allowed.invocation->id));
    CHECK(repeat.decision == LIBSIG_DECISION_RUN && contains(repeat.warning, "repeats"));
    CHECK_EQ(planned_at(round, 1).decision, LIBSIG_DECISION_REFUSE);
    sig_round_free(round);
}

static void a_retry_outlasts_later_calls_and_retries(void) {
    sig_invocation second = LIBSIG_INIT(sig_invocation), third = LIBSIG_INIT(sig_invocation);
    sig_result *failure = NEW(sig_result, .status = LIBSIG_RESULT_TRANSIENT_ERROR);
    sig_round *round = open_with(&h, NULL);
    add_call(round, CALL("find", "\"c\""));
    OK(sig_round_retry(round, 0, failure, &second, NULL));
    grow(round);
    OK(sig_round_retry(round, 0, failure, &third, NULL));
    OK(sig_round_finish(round, NULL));
    CHECK_STR(second.tool, "find");
    CHECK_STR(second.args, "\"c\"");
    CHECK(same_id(third.retry_of, second.id));
    sig_round_free(round);
}

static void reading_again_keeps_no_further_copy(void) {
    sig_round *round = open_with(&h, NULL);
    add_call(round, CALL("read", "{}"));
    sig_planned_call call = planned_at(round, 0);
    sig_batch batch = batch_at(round, 0);
    add_call(round, CALL("write", "{}"));
    CHECK(planned_at(round, 0).invocation == call.invocation && batch_at(round, 0).calls == batch.calls);
    sig_round_free(round);
}

int main(void) {
    host_open(&h, NULL);
    calls_and_batches_outlast_later_calls();
    each_version_of_a_held_call_outlasts_the_next_decision();
    a_retry_outlasts_later_calls_and_retries();
    reading_again_keeps_no_further_copy();
    host_close(&h);
}
