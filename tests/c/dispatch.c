#include "support.h"

static void every_kind_of_call_gets_one_result(host *h) {
    sig_round *round =
        dispatch(h, CALLS(CALL("read", "[1]"), CALL("read", "[1.0]"), CALL("raed", "{}"), CALL("read", "{"),
                        CALL("write", "\"error\""), CALL("read", "[1]"), CALL("read", "\"silent\""),
                        CALL("pay", "\"silent\""), CALL("read", " null "), CALL("\xff", "\xff")));
    sig_result_status expected[] = {LIBSIG_RESULT_OK, LIBSIG_RESULT_OK, LIBSIG_RESULT_REFUSED, LIBSIG_RESULT_REFUSED,
        LIBSIG_RESULT_ERROR, LIBSIG_RESULT_OK, LIBSIG_RESULT_CANCELLED, LIBSIG_RESULT_OUTCOME_UNKNOWN, LIBSIG_RESULT_OK,
        LIBSIG_RESULT_REFUSED};
    for (size_t i = 0; i < COUNT(expected); i++) {
        CHECK_EQ(result_at(round, i).status, expected[i]);
        CHECK_EQ(result_at(round, i).from_cache, i == 1);
    }
    CHECK_STR(result_at(round, 1).text, "[1]");
    CHECK(contains(result_at(round, 2).text, "\"read\""));
    CHECK_STR(result_at(round, 8).text, "{}");
    CHECK_EQ(h->tools.calls, 6);
    sig_round_free(round);
}

static void a_failed_batch_affects_only_its_unanswered_calls(host *h) {
    sig_round *round =
        dispatch(h, CALLS(CALL("find", "1"), CALL("fetch", "\"crash\""), CALL("read", "2"), CALL("find", "3")));
    CHECK_EQ(h->source.batches, 1);
    CHECK_STR(result_at(round, 0).text, "1");
    CHECK_STR(result_at(round, 2).text, "2");
    for (size_t i = 1; i < 4; i += 2) {
        CHECK_EQ(result_at(round, i).status, LIBSIG_RESULT_CANCELLED);
        CHECK(contains(result_at(round, i).text, "the server died"));
    }
    sig_round_free(round);
}

static void draw(void *user, const sig_job *job) {
    char image[] = {'\x89', '\0', '\xff'};
    sig_part parts[] = {{S("one"), S(NULL)}, {sig_bytes(image, 3), S("image/png")}, {S("two"), S(NULL)}};
    sig_metadata *rating = NEW(sig_metadata, .has_result_count = true, .completeness = LIBSIG_COMPLETENESS_EMPTY);
    *(size_t *)user = sig_job_index(job);
    CHECK(sig_job_is_ordered(job));
    OK(sig_job_complete(
        job, NEW(sig_result, .parts = parts, .part_count = 3, .metadata = rating, .state = S("page")), NULL));
    FAILS(ANSWERED, sig_job_answer(job, LIBSIG_RESULT_ERROR, S("again"), NULL));
    memset(image, '?', sizeof image);
}

static void a_result_is_copied_whole(host *h) {
    size_t index = 0;
    host_add(h, declare("draw", 0), draw, &index);
    sig_round *round = dispatch(h, CALLS(CALL("read", "1"), CALL("draw", "{}")));
    sig_result result = result_at(round, 1);
    CHECK_EQ(index, 1);
    CHECK_STR(result.text, "one\ntwo");
    CHECK_STR(result.state, "page");
    CHECK_EQ(result.part_count, 3);
    CHECK_STR(result.parts[0].media_type, "text/plain");
    CHECK(sig_str_equals(result.parts[1].data, (sig_str)LIBSIG_STR("\x89\0\xff")));
    CHECK(result.metadata->has_result_count && !result.metadata->has_confidence);
    CHECK_EQ(result.metadata->completeness, LIBSIG_COMPLETENESS_EMPTY);
    sig_round_free(round);
}

static void trip(void *cancel, const sig_job *job) {
    CHECK(!sig_job_is_cancelled(job));
    OK(sig_cancel_trip(cancel, NULL));
    CHECK(sig_job_is_cancelled(job) && sig_cancel_is_tripped(cancel));
}

static void no_call_starts_after_a_cancel(host *h) {
    sig_cancel *cancel;
    sig_round *round;
    OK(sig_cancel_new(&cancel, NULL));
    host_add(h, declare("trip", LIBSIG_EFFECT_WRITE), trip, cancel);
    sig_round_options *options = NEW(sig_round_options, .cancel = cancel);
    OK(sig_context_dispatch(h->context, h->view, CALLS(CALL("trip", ""), CALL("pay", "1")), options, &round, NULL));
    sig_cancel_free(cancel);
    CHECK_EQ(result_at(round, 0).status, LIBSIG_RESULT_OUTCOME_UNKNOWN);
    CHECK_EQ(result_at(round, 1).status, LIBSIG_RESULT_CANCELLED);
    CHECK_EQ(h->tools.calls, 0);
    sig_round_free(round);
}

static void a_tool_without_code_is_refused_and_a_round_may_be_empty(host *h) {
    host_add(h, declare("elsewhere", 0), NULL, NULL);
    sig_round *round = dispatch(h, CALLS(CALL("elsewhere", "{}")));
    CHECK_EQ(result_at(round, 0).status, LIBSIG_RESULT_REFUSED);
    sig_round_free(round);
    sig_round_free(dispatch(h, NULL, 0));
}

static void pay(void *user, const sig_job *job) {
    (void)user;
    sig_metadata *rating = NEW(sig_metadata, .confidence = 85);
    sig_result *receipt = NEW(sig_result, .text = S(sig_job_user(job)), .metadata = rating);
    FAILS(INVALID_ARGUMENT, sig_job_complete(job, receipt, NULL));
}

static void a_tool_gets_the_rounds_user_and_keeps_its_result_despite_a_bad_score(host *h) {
    sig_round *round;
    char customer[] = "Ada";
    host_add(h, declare("charge", LIBSIG_EFFECT_EXTERNAL), pay, NULL);
    OK(sig_context_dispatch(
        h->context, h->view, CALLS(CALL("charge", "{}")), NEW(sig_round_options, .user = customer), &round, NULL));
    CHECK_STR(result_at(round, 0).text, "Ada");
    CHECK(result_at(round, 0).metadata == NULL);
    sig_round_free(round);
}

int main(void) {
    void (*tests[])(host *) = {every_kind_of_call_gets_one_result, a_failed_batch_affects_only_its_unanswered_calls,
        a_result_is_copied_whole, no_call_starts_after_a_cancel,
        a_tool_without_code_is_refused_and_a_round_may_be_empty,
        a_tool_gets_the_rounds_user_and_keeps_its_result_despite_a_bad_score};
    for (size_t i = 0; i < COUNT(tests); i++) {
        host h;
        host_open(&h, NULL);
        tests[i](&h);
        host_close(&h);
    }
}
