// A tool and a source as a C compiler lays them out. Their user pointer counts the runs of deinit.

#include <sig.h>

static void count_deinit(void *user) { ++*(size_t *)user; }

// Answers with its arguments, and with a value in each kind of field.
static void echo(void *user, const sig_job *job) {
    (void)user;
    const sig_invocation *call = sig_job_invocation(job);
    sig_metadata metadata = {.struct_size = sizeof metadata, .relevance = 0.25, .has_confidence = true,
        .completeness = LIBSIG_COMPLETENESS_PARTIAL, .finding = call->tool};
    sig_result result = {.struct_size = sizeof result, .status = LIBSIG_RESULT_ERROR, .text = call->args,
        .metadata = &metadata, .duration_us = call->attempt};
    sig_job_complete(job, &result, NULL);
}

// Answers all but the last call, and then fails.
static void echo_most(void *user, const sig_job *const *jobs, size_t count) {
    for (size_t i = 0; i + 1 < count; i++) echo(user, jobs[i]);
    sig_job_fail_batch(jobs[0], (sig_str){"the pipe broke", 14}, NULL);
}

const sig_tool_vtable ECHO = {sizeof ECHO, echo, count_deinit};
const sig_source_vtable ECHO_MOST = {sizeof ECHO_MOST, echo_most, count_deinit};
