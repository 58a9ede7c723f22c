// Tools that outlast their time, on the library's own threads and by the real clock.

#define _DEFAULT_SOURCE

#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support.h"

enum { MILLISECOND_US = 1000 };

// The round's user value. It is freed by its deinit, so that a later use is seen.
typedef struct {
    sig_round *round;
} turn;

static host h;
static sem_t is_hanging, may_return;
static long tool_thread;
static int tool_returns, round_deinits;

static long this_thread(void) { return syscall(SYS_gettid); }

// The library's thread cannot be joined, and valgrind would take one that is still alive for a leak.
static void wait_for_end_of(long thread) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%ld", thread);
    while (access(path, F_OK) == 0) usleep(MILLISECOND_US);
}

// It brings its deadline near only once it runs, since a slow machine could give it up before it has begun.
static void hang(void *user, const sig_job *job) {
    (void)user;
    tool_thread = this_thread();
    OK(sig_round_advance(((turn *)sig_job_user(job))->round, HOUR_US - 50 * MILLISECOND_US, NULL));
    OK(sem_post(&is_hanging));
    OK(sem_wait(&may_return));

    sig_round *children;
    sig_invocation next = LIBSIG_INIT(sig_invocation);
    CHECK(((turn *)sig_job_user(job))->round == NULL);
    CHECK_STR(sig_job_invocation(job)->args, "[1]");
    CHECK(sig_job_is_cancelled(job) && sig_job_has_result(job));
    FAILS(ANSWERED, sig_job_answer(job, LIBSIG_RESULT_OK, S("late"), NULL));
    FAILS(ANSWERED, sig_job_retry(job, NEW(sig_result, .status = LIBSIG_RESULT_ERROR), &next, NULL));
    FAILS(ANSWERED, sig_job_dispatch_children(job, CALLS(CALL("read", "{}")), &children, NULL));
    bump(&tool_returns);
}

static void end_turn(void *user) {
    CHECK(tool_returns == 1 && this_thread() == tool_thread);
    free(user);
    bump(&round_deinits);
}

static void a_hanging_tool_returns_after_all_is_freed(void) {
    host own;
    host_open(&own, NULL);
    host_add(&own, declare("hang", LIBSIG_EFFECT_WRITE), hang, NULL);
    turn *user = malloc(sizeof *user);
    sig_round_options *options =
        NEW(sig_round_options, .timeout_us = HOUR_US, .grace_us = MILLISECOND_US, .user = user, .deinit = end_turn);
    user->round = plan_with(&own, options, CALLS(CALL("hang", "[1]"), CALL("write", "[2]"), CALL("read", "[3]")));
    CHECK_EQ(run_round(user->round), 0);
    OK(sem_wait(&is_hanging));
    OK(sig_round_finish(user->round, NULL));
    CHECK_EQ(result_at(user->round, 0).status, LIBSIG_RESULT_OUTCOME_UNKNOWN);
    CHECK(contains(result_at(user->round, 0).text, "timed out"));
    CHECK_EQ(result_at(user->round, 1).status, LIBSIG_RESULT_CANCELLED);
    CHECK_STR(result_at(user->round, 2).text, "[3]");
    sig_round_free(user->round);
    user->round = NULL;

    CHECK_EQ(play(&own, "read", "\"the next round\""), LIBSIG_VERDICT_PROCEED);
    sig_context_free(own.context);
    sig_view_free(own.view);
    sig_registry_free(own.registry);
    CHECK_EQ(round_deinits, 0);

    OK(sem_post(&may_return));
    wait_for_end_of(tool_thread);
    CHECK(round_deinits == 1 && own.tools.deinits == 3 && own.source.deinits == 1);
}

static void work_until_told(void *caller, const sig_job *job) {
    CHECK(*(long *)caller != this_thread());
    while (!sig_job_is_cancelled(job)) usleep(MILLISECOND_US);
    OK(sig_job_answer(job, LIBSIG_RESULT_OK, S("so far"), NULL));
}

static void dispatch_keeps_the_output_of_a_tool_that_stops_when_told(void) {
    long caller = this_thread();
    host_add(&h, declare("work", LIBSIG_EFFECT_READ), work_until_told, &caller);
    sig_round_options *options = NEW(sig_round_options, .timeout_us = MILLISECOND_US, .grace_us = HOUR_US);
    sig_round *round = dispatch_with(&h, options, CALLS(CALL("work", "{}")));
    sig_result result = result_at(round, 0);
    CHECK(result.status == LIBSIG_RESULT_CANCELLED && contains(result.text, "1ms") && contains(result.text, "so far"));
    sig_round_free(round);
}

static void *run_tests(void *unused) {
    OK(sem_init(&is_hanging, 0, 0));
    OK(sem_init(&may_return, 0, 0));
    a_hanging_tool_returns_after_all_is_freed();
    host_open(&h, NULL);
    dispatch_keeps_the_output_of_a_tool_that_stops_when_told();
    host_close(&h);
    return unused;
}

int main(void) { run_off_the_main_thread(run_tests); }
