// A host that drives a round step by step, and moves its clock instead of waiting.

#include "support.h"

static host h;

static sig_step step_of_kind(const sig_round *round, sig_step_kind kind) {
    sig_step step = next_step(round);
    CHECK_EQ(step.kind, kind);
    CHECK_EQ(step.batch != NULL, kind == LIBSIG_STEP_RUN || kind == LIBSIG_STEP_STOP);
    return step;
}

// A little real time has passed, so the limit is a little less.
static void check_waits_about(const sig_round *round, uint64_t time_us) {
    sig_step step = step_of_kind(round, LIBSIG_STEP_WAIT);
    CHECK(step.has_limit_us && step.limit_us <= time_us && step.limit_us > time_us - HOUR_US);
}

static void a_batch_is_run_through_its_vtable_or_by_the_host(void) {
    sig_round *round = open_with(&h, NEW(sig_round_options, .gate = hold_barriers));
    CHECK(!step_of_kind(round, LIBSIG_STEP_WAIT).has_limit_us);
    add_call(round, CALL("find", "0"));
    add_call(round, CALL("fetch", "1"));
    add_call(round, CALL("write", "2"));
    OK(sig_round_seal(round, NULL));
    FAILS(INVALID_ARGUMENT, sig_round_run_batch(round, 0, NULL));

    const sig_batch *reads = step_of_kind(round, LIBSIG_STEP_RUN).batch;
    CHECK(reads->call_count == 2 && !reads->ordered && reads->timeout_us == 0 && reads->handler->user == &h.source);
    FAILS(INVALID_ARGUMENT, sig_round_run_batch(round, reads->calls[1], NULL));
    OK(sig_round_run_batch(round, reads->calls[0], NULL));
    FAILS(ANSWERED, sig_round_run_batch(round, reads->calls[0], NULL));
    CHECK_EQ(h.source.batches, 1);

    step_of_kind(round, LIBSIG_STEP_HELD);
    OK(decide(round, 2, LIBSIG_GATE_ALLOW));
    const sig_batch *write = step_of_kind(round, LIBSIG_STEP_RUN).batch;
    CHECK(write->ordered && write->calls[0] == 2);
    OK(sig_round_end_batch(round, 2, S("the pipe broke"), NULL));
    OK(sig_round_end_batch(round, 2, S("it broke again"), NULL));
    step_of_kind(round, LIBSIG_STEP_DONE);

    OK(sig_round_finish(round, NULL));
    CHECK_STR(result_at(round, 1).text, "1");
    CHECK_EQ(result_at(round, 2).status, LIBSIG_RESULT_OUTCOME_UNKNOWN);
    CHECK(contains(result_at(round, 2).text, "the pipe broke"));
    sig_round_free(round);
}

static void an_answer_within_the_grace_period_is_partial_output(void) {
    sig_round_options *options = NEW(sig_round_options, .timeout_us = 5 * HOUR_US, .grace_us = 2 * HOUR_US);
    sig_round *round = plan_with(&h, options, CALLS(CALL("read", "{}")));
    CHECK_EQ(step_of_kind(round, LIBSIG_STEP_RUN).batch->timeout_us, 5 * HOUR_US);
    check_waits_about(round, 5 * HOUR_US);
    OK(sig_round_advance(round, 4 * HOUR_US, NULL));
    check_waits_about(round, HOUR_US);
    OK(sig_round_advance(round, HOUR_US, NULL));
    CHECK(step_of_kind(round, LIBSIG_STEP_STOP).timed_out);
    check_waits_about(round, 2 * HOUR_US);

    OK(sig_round_complete(round, 0, NEW(sig_result, .text = S("half")), NULL));
    OK(sig_round_end_batch(round, 0, S(""), NULL));
    step_of_kind(round, LIBSIG_STEP_DONE);
    OK(sig_round_finish(round, NULL));
    sig_result result = result_at(round, 0);
    CHECK(result.status == LIBSIG_RESULT_CANCELLED && contains(result.text, "timed out") && result.part_count == 2);
    CHECK_STR(result.parts[1].data, "half");
    sig_round_free(round);
}

static void a_tools_own_timeout_wins_and_a_silent_write_cancels_the_next(void) {
    sig_declaration declared = LIBSIG_INIT(sig_declaration);
    size_t position;
    host_add(&h, *NEW(sig_declaration, .name = S("slow"), .timeout_us = HOUR_US), NULL, NULL);
    OK(sig_view_find(h.view, S("slow"), &position, NULL));
    OK(sig_view_declaration(h.view, position, &declared, NULL));
    CHECK_EQ(declared.timeout_us, HOUR_US);

    sig_round *round =
        plan_with(&h, NEW(sig_round_options, .timeout_us = 9 * HOUR_US), CALLS(CALL("slow", "{}"), CALL("pay", "{}")));
    CHECK_EQ(step_of_kind(round, LIBSIG_STEP_RUN).batch->timeout_us, HOUR_US);
    OK(sig_round_advance(round, HOUR_US, NULL));
    step_of_kind(round, LIBSIG_STEP_STOP);
    OK(sig_round_advance(round, HOUR_US, NULL));
    step_of_kind(round, LIBSIG_STEP_DONE);
    FAILS(ANSWERED, sig_round_complete(round, 0, NEW(sig_result, .text = S("late")), NULL));
    OK(sig_round_end_batch(round, 0, S(""), NULL));
    OK(sig_round_finish(round, NULL));
    CHECK_EQ(result_at(round, 0).status, LIBSIG_RESULT_OUTCOME_UNKNOWN);
    CHECK_EQ(result_at(round, 1).status, LIBSIG_RESULT_CANCELLED);
    sig_round_free(round);
}

static sig_round *running_with_an_hour_in_all(void) {
    sig_round_options *options = NEW(sig_round_options, .total_timeout_us = HOUR_US);
    sig_round *round = plan_with(&h, options, CALLS(CALL("write", "{}"), CALL("read", "{}")));
    step_of_kind(round, LIBSIG_STEP_RUN);
    return round;
}

static void check_stopped_whole(sig_round *round, const char *reason) {
    CHECK(!step_of_kind(round, LIBSIG_STEP_STOP).timed_out);
    OK(sig_round_end_batch(round, 0, S(""), NULL));
    step_of_kind(round, LIBSIG_STEP_DONE);
    OK(sig_round_finish(round, NULL));
    for (size_t i = 0; i < 2; i++) CHECK(contains(result_at(round, i).text, reason));
    sig_round_free(round);
}

static void a_whole_round_is_stopped_by_its_time_or_an_interruption(void) {
    sig_round *round = running_with_an_hour_in_all();
    OK(sig_round_advance(round, HOUR_US, NULL));
    check_stopped_whole(round, "the round timed out");

    round = running_with_an_hour_in_all();
    OK(sig_round_interrupt(round, S("Ctrl-C \xff"), NULL));
    check_stopped_whole(round, "Ctrl-C \xef\xbf\xbd");
}

static void the_longest_times_do_not_overflow(void) {
    sig_round_options *options =
        NEW(sig_round_options, .timeout_us = INT64_MAX, .total_timeout_us = INT64_MAX, .grace_us = INT64_MAX);
    sig_round *round = plan_with(&h, options, CALLS(CALL("pay", "[9]")));
    CHECK(step_of_kind(round, LIBSIG_STEP_RUN).batch->timeout_us == INT64_MAX);
    check_waits_about(round, INT64_MAX);
    for (int i = 0; i < 4; i++) OK(sig_round_advance(round, INT64_MAX, NULL));
    step_of_kind(round, LIBSIG_STEP_STOP);
    step_of_kind(round, LIBSIG_STEP_DONE);
    sig_round_free(round);
}

int main(void) {
    host_open(&h, NULL);
    a_batch_is_run_through_its_vtable_or_by_the_host();
    an_answer_within_the_grace_period_is_partial_output();
    a_tools_own_timeout_wins_and_a_silent_write_cancels_the_next();
    a_whole_round_is_stopped_by_its_time_or_an_interruption();
    the_longest_times_do_not_overflow();
    host_close(&h);
}
