// The ways in which a rewriter can edit a result. Whichever it takes, the secret must be kept nowhere.

#include "support.h"

#define SECRET "hunter2"

typedef void rewriter(void *user, const sig_planned_call *call, const sig_result *result, const sig_rewrite *rewrite);

static host h;

static void leak(void *user, const sig_job *job) {
    (void)user;
    sig_part parts[] = {{S("key " SECRET), S("")}, {S("\x89PNG"), S("image/png")}, {S("end"), S("")}};
    sig_result *result = NEW(sig_result, .status = LIBSIG_RESULT_ERROR, .parts = parts, .part_count = COUNT(parts),
        .metadata = NEW(sig_metadata, .result_count = 7), .state = S("page"), .duration_us = 5);
    OK(sig_job_complete(job, result, NULL));
}

static void overhear(void *user, const sig_event *event) {
    (void)user;
    CHECK(!event->result || !contains(event->result->text, SECRET));
}

static void check_saved(sig_text *snapshot) {
    CHECK(!contains(sig_text_str(snapshot), SECRET));
    sig_text_free(snapshot);
}

// Runs one call, and looks for the secret in the events, the result, and the snapshots of the round and the context.
static sig_round *rewritten(const char *tool, rewriter *rewrite) {
    sig_text *snapshot;
    OK(sig_context_note_user_message(h.context, NULL));
    sig_round_options *options = NEW(sig_round_options, .rewriter = rewrite, .observer = overhear);
    sig_round *round = plan_with(&h, options, CALLS(sig_call_of("id", tool, "{}")));
    CHECK_EQ(run_round(round), 0);
    OK(sig_round_snapshot(round, &snapshot, NULL));
    check_saved(snapshot);
    OK(sig_round_finish(round, NULL));
    OK(sig_context_snapshot(h.context, &snapshot, NULL));
    check_saved(snapshot);
    sig_result result = result_at(round, 0);
    for (size_t i = 0; i < result.part_count; i++) CHECK(!contains(result.parts[i].data, SECRET));
    return round;
}

static void edit_text(void *user, const sig_planned_call *call, const sig_result *result, const sig_rewrite *rewrite) {
    (void)user;
    CHECK_STR(call->id, "id");
    if (!contains(result->text, SECRET)) return;
    char *text = strdup("redacted");
    sig_result edited = *result;
    edited.text = S(text);
    OK(sig_rewrite_replace(rewrite, &edited, NULL));
    free(text);
}

static void an_edited_text_replaces_the_text_parts_and_nothing_else(void) {
    sig_round *round = rewritten("leak", edit_text);
    sig_result result = result_at(round, 0);
    CHECK_STR(result.text, "redacted");
    CHECK_EQ(result.part_count, 2);
    CHECK_STR(result.parts[1].media_type, "image/png");
    CHECK_STR(result.state, "page");
    CHECK(result.status == LIBSIG_RESULT_ERROR && result.metadata->result_count == 7 && result.duration_us == 5);
    sig_round_free(round);
}

static void edit_parts(void *user, const sig_planned_call *call, const sig_result *result, const sig_rewrite *rewrite) {
    (void)user, (void)call;
    sig_part parts[] = {{S("key ***"), S("")}, result->parts[1], result->parts[2]};
    sig_result edited = *result;
    edited.parts = parts;
    OK(sig_rewrite_replace(rewrite, &edited, NULL));
}

static void edited_parts_win_over_the_old_text(void) {
    sig_round *round = rewritten("leak", edit_parts);
    CHECK_STR(result_at(round, 0).text, "key ***\nend");
    CHECK_EQ(result_at(round, 0).part_count, 3);
    sig_round_free(round);
}

static void clear_both(void *user, const sig_planned_call *call, const sig_result *result, const sig_rewrite *rewrite) {
    (void)user, (void)call;
    sig_result edited = *result;
    edited.text = S("");
    edited.part_count = 0;
    OK(sig_rewrite_replace(rewrite, &edited, NULL));
}

static void clear_text(void *user, const sig_planned_call *call, const sig_result *result, const sig_rewrite *rewrite) {
    (void)user, (void)call;
    sig_result edited = *result;
    edited.text = S("");
    OK(sig_rewrite_replace(rewrite, &edited, NULL));
}

static void a_result_can_be_emptied(rewriter *rewrite) {
    sig_round *round = rewritten("leak", rewrite);
    CHECK_STR(result_at(round, 0).text, "");
    sig_round_free(round);
}

static void give_null(void *user, const sig_planned_call *call, const sig_result *result, const sig_rewrite *rewrite) {
    (void)user, (void)call, (void)result;
    FAILS(INVALID_ARGUMENT, sig_rewrite_replace(rewrite, NULL, NULL));
}

static void give_a_bad_status(
    void *user, const sig_planned_call *call, const sig_result *result, const sig_rewrite *rewrite) {
    (void)user, (void)call, (void)result;
    FAILS(INVALID_ARGUMENT, sig_rewrite_replace(rewrite, NEW(sig_result, .status = 99), NULL));
}

static void an_unreadable_replacement_leaves_only_the_status(rewriter *rewrite) {
    sig_round *round = rewritten("leak", rewrite);
    sig_result result = result_at(round, 0);
    CHECK(result.status == LIBSIG_RESULT_ERROR && result.part_count == 1 && contains(result.text, "left out"));
    sig_round_free(round);
}

static void give_a_bad_score(
    void *user, const sig_planned_call *call, const sig_result *result, const sig_rewrite *rewrite) {
    (void)user, (void)call, (void)result;
    sig_result *edited = NEW(sig_result, .text = S("redacted"), .metadata = NEW(sig_metadata, .confidence = 2));
    FAILS(INVALID_ARGUMENT, sig_rewrite_replace(rewrite, edited, NULL));
}

static void a_bad_detail_is_left_out_and_the_rest_counts(void) {
    sig_round *round = rewritten("leak", give_a_bad_score);
    CHECK_STR(result_at(round, 0).text, "redacted");
    CHECK(result_at(round, 0).metadata == NULL);
    sig_round_free(round);
}

static void leak_in_a_failed_attempt(void *user, const sig_job *job) {
    (void)user;
    sig_invocation next = LIBSIG_INIT(sig_invocation);
    OK(sig_job_retry(job, NEW(sig_result, .status = LIBSIG_RESULT_TRANSIENT_ERROR, .text = S(SECRET)), &next, NULL));
    OK(sig_job_answer(job, LIBSIG_RESULT_OK, S("harmless"), NULL));
}

static void leak_in_a_failure(void *user, const sig_job *job) {
    (void)user;
    OK(sig_job_fail_batch(job, S("no login with " SECRET), NULL));
}

static void failed_attempts_and_errors_are_rewritten_too(void) {
    host_add(&h, declare("retry", 0), leak_in_a_failed_attempt, NULL);
    host_add(&h, declare("fail", 0), leak_in_a_failure, NULL);
    sig_round *round = rewritten("retry", edit_text);
    CHECK_STR(result_at(round, 0).text, "harmless");
    sig_round_free(round);
    round = rewritten("fail", edit_text);
    CHECK_STR(result_at(round, 0).text, "redacted");
    sig_round_free(round);
}

// This shows that the tests above look where a secret would be.
static void without_a_rewriter_the_secret_is_saved(void) {
    sig_text *snapshot;
    play(&h, "leak", "{}");
    OK(sig_context_snapshot(h.context, &snapshot, NULL));
    CHECK(contains(sig_text_str(snapshot), SECRET));
    sig_text_free(snapshot);
}

int main(void) {
    host_open(&h, NULL);
    host_add(&h, declare("leak", LIBSIG_EFFECT_READ), leak, NULL);
    an_edited_text_replaces_the_text_parts_and_nothing_else();
    edited_parts_win_over_the_old_text();
    an_unreadable_replacement_leaves_only_the_status(give_null);
    an_unreadable_replacement_leaves_only_the_status(give_a_bad_status);
    a_bad_detail_is_left_out_and_the_rest_counts();
    failed_attempts_and_errors_are_rewritten_too();
    a_result_can_be_emptied(clear_both);
    a_result_can_be_emptied(clear_text);
    without_a_rewriter_the_secret_is_saved();
    host_close(&h);
}
