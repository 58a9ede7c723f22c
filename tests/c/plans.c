#include "support.h"

static void a_plan_has_decisions_waves_and_batches(host *h) {
    sig_round *round = plan(h, CALLS(sig_call_of("id", "find", "1"), CALL("read", "1"), CALL("fetch", "1"),
        CALL("find", "1"), CALL("pay", "1"), CALL("pay", "1"), CALL("read", "{")));
    CHECK_STR(planned_at(round, 0).id, "id");
    CHECK(planned_at(round, 3).decision == LIBSIG_DECISION_SHARE && planned_at(round, 3).shared_with == 0);
    CHECK(planned_at(round, 4).wave == 1 && planned_at(round, 4).warning.len == 0);
    CHECK(planned_at(round, 5).wave == 2 && planned_at(round, 5).warning.len > 0);
    CHECK(planned_at(round, 6).decision == LIBSIG_DECISION_REFUSE && planned_at(round, 6).message.len > 0);

    CHECK_EQ(sig_round_batch_count(round), 4);
    sig_batch remote = batch_at(round, 0), payment = batch_at(round, 2);
    CHECK(remote.call_count == 2 && remote.calls[0] == 0 && remote.calls[1] == 2 && !remote.ordered);
    CHECK(remote.handler->user == &h->source && payment.handler->user == &h->tools);
    CHECK(payment.wave == 1 && payment.ordered && payment.handler->source.len == 0);
    sig_round_free(round);
    CHECK_EQ(h->tools.calls + h->source.calls, 0);
}

static void calls_complete_once_and_the_rest_are_answered_by_finish(host *h) {
    sig_round *round = plan(h, CALLS(CALL("read", "1"), CALL("read", "2"), CALL("pay", "3"), CALL("pay", "4")));
    sig_result early = LIBSIG_INIT(sig_result);
    for (size_t i = 0; i < 3; i++) OK(sig_round_start(round, i, NULL));
    OK(sig_round_complete(round, 1, NEW(sig_result, .text = S("first")), NULL));
    FAILS(ANSWERED, sig_round_complete(round, 1, NEW(sig_result, .text = S("second")), NULL));
    OK(sig_round_abandon(round, 0, S("it timed out"), NULL));
    FAILS(BUSY, sig_round_result(round, 1, &early, NULL));
    OK(sig_round_finish(round, NULL));
    OK(sig_round_finish(round, NULL));
    FAILS(ANSWERED, sig_round_start(round, 3, NULL));

    CHECK(result_at(round, 0).status == LIBSIG_RESULT_CANCELLED && contains(result_at(round, 0).text, "it timed out"));
    CHECK_STR(result_at(round, 1).text, "first");
    CHECK_EQ(result_at(round, 2).status, LIBSIG_RESULT_OUTCOME_UNKNOWN);
    CHECK_EQ(result_at(round, 3).status, LIBSIG_RESULT_CANCELLED);
    sig_round_free(round);
}

static void a_bad_detail_is_an_error_and_the_call_keeps_its_result(host *h) {
    sig_part mislabelled = {S("paid"), S("text/\xff")};
    const sig_result *flawed[] = {
        NEW(sig_result, .text = S("paid"), .metadata = NEW(sig_metadata, .finding = S("\xff"))),
        NEW(sig_result, .text = S("paid"), .metadata = NEW(sig_metadata, .completeness = 99)),
        NEW(sig_result, .text = S("paid"), .duration_us = (uint64_t)-5, .metadata = NEW(sig_metadata, .relevance = 2)),
        NEW(sig_result, .parts = &mislabelled, .part_count = 1),
    };
    for (size_t i = 0; i < COUNT(flawed); i++) {
        OK(sig_context_note_user_message(h->context, NULL));
        sig_round *round = plan(h, CALLS(CALL("pay", "1"), CALL("pay", "2"), CALL("pay", "3")));
        for (size_t call = 0; call < 3; call++)
            FAILS(INVALID_ARGUMENT, sig_round_complete(round, call, flawed[i], NULL));
        OK(sig_round_abandon(round, 1, S("its result was rejected"), NULL));
        OK(sig_round_complete(round, 2, NEW(sig_result, .text = S("corrected")), NULL));
        OK(sig_round_finish(round, NULL));
        for (size_t call = 0; call < 3; call++) {
            sig_result kept = result_at(round, call);
            CHECK(kept.status == LIBSIG_RESULT_OK && !kept.metadata && kept.duration_us == 0);
            CHECK_STR(kept.text, call < 2 ? "paid" : "corrected");
        }
        sig_round_free(round);
    }
}

static void only_what_text_and_parts_share_is_kept_when_they_disagree(host *h) {
    const char *versions[] = {"key=hunter2; paid", "key=***; paid"};
    const char *shared = "key=[left out: the host gave two versions of this result]; paid";
    sig_list *history;
    sig_round *round = plan(h, CALLS(CALL("pay", "1"), CALL("pay", "2")));
    for (size_t i = 0; i < 2; i++) {
        sig_part part = {.data = S(versions[1 - i])};
        sig_result *torn = NEW(sig_result, .text = S(versions[i]), .parts = &part, .part_count = 1);
        FAILS(INVALID_ARGUMENT, sig_round_complete(round, i, torn, NULL));
    }
    OK(sig_round_finish(round, NULL));
    OK(sig_context_history(h->context, &history, NULL));
    for (size_t i = 0; i < 2; i++) {
        CHECK(result_at(round, i).status == LIBSIG_RESULT_OK && result_at(round, i).part_count == 1);
        CHECK_STR(result_at(round, i).text, shared);
        CHECK_STR(record_at(history, i).excerpt, shared);
    }
    sig_list_free(history);
    sig_round_free(round);
}

static void a_context_has_one_open_round_which_freeing_finishes(host *h) {
    sig_round *round = plan(h, CALLS(CALL("read", "1"))), *second;
    sig_list *names;
    FAILS(BUSY, sig_context_plan(h->context, h->view, NULL, 0, NULL, &second, NULL));
    sig_round_free(round);
    play(h, "write", "2");
    OK(sig_context_recent_tools(h->context, 9, &names, NULL));
    CHECK_NAMES(names, "write read");
}

static void retries_and_children_are_recorded_at_the_hosts_times(host *h) {
    sig_round *round, *children;
    sig_round_options *at_zero = NEW(sig_round_options, .has_time_ms = true);
    sig_invocation retry = LIBSIG_INIT(sig_invocation), last = retry;
    OK(sig_context_plan(h->context, h->view, CALLS(CALL("write", "1")), at_zero, &round, NULL));
    OK(sig_round_retry(
        round, 0, NEW(sig_result, .status = LIBSIG_RESULT_TRANSIENT_ERROR, .duration_us = 2000), &retry, NULL));
    OK(sig_round_plan_children(round, 0, CALLS(CALL("read", "2")), &children, NULL));
    CHECK(same_id(planned_at(children, 0).invocation->parent, retry.id));
    sig_round_free(children);
    OK(sig_round_complete(round, 0, NEW(sig_result, .duration_us = 3000), NULL));
    OK(sig_round_finish(round, NULL));
    OK(sig_round_invocation(round, 0, &last, NULL));
    CHECK(same_id(last.id, retry.id) && same_id(last.retry_of, planned_at(round, 0).invocation->id));
    sig_round_free(round);

    sig_list *history;
    OK(sig_context_history(h->context, &history, NULL));
    CHECK_EQ(sig_list_count(history), 3);
    CHECK_STR(record_at(history, 0).invocation->tool, "read");
    CHECK(record_at(history, 1).status == LIBSIG_RESULT_TRANSIENT_ERROR && record_at(history, 1).time_ms == 2);
    CHECK(record_at(history, 2).invocation->attempt == 2 && record_at(history, 2).time_ms == 5);
    sig_list_free(history);
}

static void without_a_view_any_call_runs_with_its_own_effect(host *h) {
    sig_call look = {.tool = S("shell"), .args = S("ls"), .effect = LIBSIG_EFFECT_READ};
    sig_round *round;
    OK(sig_context_plan(h->context, NULL, CALLS(look, look, CALL("shell", "ls")), NULL, &round, NULL));
    CHECK_EQ(planned_at(round, 1).decision, LIBSIG_DECISION_SHARE);
    CHECK(planned_at(round, 2).decision == LIBSIG_DECISION_RUN && planned_at(round, 2).wave == 1);
    CHECK(!batch_at(round, 0).handler);
    sig_round_free(round);
}

int main(void) {
    void (*tests[])(host *) = {a_plan_has_decisions_waves_and_batches,
        calls_complete_once_and_the_rest_are_answered_by_finish, a_context_has_one_open_round_which_freeing_finishes,
        a_bad_detail_is_an_error_and_the_call_keeps_its_result,
        only_what_text_and_parts_share_is_kept_when_they_disagree,
        retries_and_children_are_recorded_at_the_hosts_times, without_a_view_any_call_runs_with_its_own_effect};
    for (size_t i = 0; i < COUNT(tests); i++) {
        host h;
        host_open(&h, NULL);
        tests[i](&h);
        host_close(&h);
    }
}
