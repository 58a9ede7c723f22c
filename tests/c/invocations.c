#include <sys/wait.h>
#include <unistd.h>

#include "support.h"

static const sig_invocation_id NONE;

static void an_id_is_a_uuid_that_reads_back(void) {
    sig_invocation *call = NEW(sig_invocation, .tool = S("t"));
    char text[LIBSIG_INVOCATION_ID_TEXT_SIZE];
    sig_invocation_id parsed;
    OK(sig_invocation_init(call, NULL));
    CHECK(call->attempt == 1 && call->has_created_ms && same_id(call->parent, NONE));
    OK(sig_invocation_id_format(&call->id, text, NULL));
    CHECK(strlen(text) == 36 && text[14] == '4');
    OK(sig_invocation_id_parse(S(text), &parsed, NULL));
    CHECK(same_id(parsed, call->id));
    FAILS(INVALID_ARGUMENT, sig_invocation_id_parse(sig_bytes(text, 8), &parsed, NULL));
}

static void a_stored_invocation_keeps_its_fields(void) {
    sig_invocation_id id = {{7}};
    sig_invocation *call = NEW(sig_invocation, .id = id, .attempt = 4, .has_created_ms = true);
    uint64_t elapsed_us;
    OK(sig_invocation_init(call, NULL));
    CHECK(same_id(call->id, id) && call->attempt == 4 && call->created_ms == 0);
    OK(sig_invocation_elapsed(call, &elapsed_us, NULL));
    CHECK(elapsed_us > 1e15);
    call->created_ms = UINT64_MAX;
    OK(sig_invocation_elapsed(call, &elapsed_us, NULL));
    CHECK_EQ(elapsed_us, 0);
}

static void retries_and_children_keep_their_lineage(void) {
    sig_invocation *root = NEW(sig_invocation, .tool = S("plan"), .session_id = S("s1"));
    sig_invocation child = LIBSIG_INIT(sig_invocation), retry = child;
    OK(sig_invocation_init(root, NULL));
    OK(sig_invocation_child(root, S("step"), S("[1]"), &child, NULL));
    OK(sig_invocation_retry(&child, &retry, NULL));
    CHECK(same_id(child.parent, root->id) && same_id(child.retry_of, NONE) && child.attempt == 1);
    CHECK(same_id(retry.parent, root->id) && same_id(retry.retry_of, child.id) && retry.attempt == 2);
    CHECK(!same_id(retry.id, child.id));
    CHECK_STR(retry.tool, "step");
    CHECK_STR(retry.args, "[1]");
    CHECK_STR(retry.session_id, "s1");

    retry.attempt = UINT32_MAX;
    OK(sig_invocation_retry(&retry, &retry, NULL));
    CHECK_EQ(retry.attempt, UINT32_MAX);
}

static void note_id(void *user, const sig_job *job) {
    *(sig_invocation_id *)user = sig_job_invocation(job)->id;
    CHECK_STR(sig_job_invocation(job)->session_id, "s2");
    OK(sig_job_answer(job, LIBSIG_RESULT_OK, S("done"), NULL));
}

static void one_id_follows_a_call(void) {
    host h;
    sig_invocation_id seen = NONE;
    host_open(&h, NEW(sig_context_options, .session_id = S("s2")));
    host_add(&h, declare("note", 0), note_id, &seen);
    sig_round *round = dispatch(&h, CALLS(CALL("note", "{}")));
    sig_invocation answered = LIBSIG_INIT(sig_invocation);
    sig_list *history;
    OK(sig_round_invocation(round, 0, &answered, NULL));
    OK(sig_context_history(h.context, &history, NULL));
    CHECK(!same_id(seen, NONE) && same_id(seen, planned_at(round, 0).invocation->id));
    CHECK(same_id(seen, answered.id) && same_id(seen, record_at(history, 0).invocation->id));
    sig_list_free(history);
    sig_round_free(round);
    host_close(&h);
}

// Makes an id in each way that there is, and closes the host.
static void issue_ids(host *h, sig_round *open, sig_invocation_id ids[3]) {
    sig_invocation retry = LIBSIG_INIT(sig_invocation), alone = retry;
    OK(sig_round_retry(open, 0, NEW(sig_result, .status = LIBSIG_RESULT_ERROR), &retry, NULL));
    ids[0] = retry.id;
    sig_round_free(open);

    sig_round *next;
    sig_round_options *replayed = NEW(sig_round_options, .time_ms = 1);
    OK(sig_context_plan(h->context, h->view, CALLS(CALL("read", "2")), replayed, &next, NULL));
    ids[1] = planned_at(next, 0).invocation->id;
    sig_round_free(next);

    OK(sig_invocation_init(&alone, NULL));
    ids[2] = alone.id;
    host_close(h);
}

static void a_forked_process_issues_ids_of_its_own(void) {
    host h;
    sig_invocation_id ours[3], theirs[3];
    int channel[2], status;
    host_open(&h, NULL);
    sig_round *open = plan(&h, CALLS(CALL("read", "1")));
    OK(pipe(channel));
    pid_t child = fork();
    CHECK(child >= 0);
    issue_ids(&h, open, ours);
    if (child == 0) _exit(write(channel[1], ours, sizeof ours) != sizeof ours);

    CHECK(waitpid(child, &status, 0) == child && status == 0);
    CHECK_EQ(read(channel[0], theirs, sizeof theirs), sizeof theirs);
    for (size_t i = 0; i < COUNT(ours); i++) CHECK(!same_id(ours[i], theirs[i]));
    OK(close(channel[0]));
    OK(close(channel[1]));
}

int main(void) {
    an_id_is_a_uuid_that_reads_back();
    a_stored_invocation_keeps_its_fields();
    retries_and_children_keep_their_lineage();
    one_id_follows_a_call();
    a_forked_process_issues_ids_of_its_own();
}
