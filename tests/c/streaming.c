// Calls that one thread adds while another runs the round.

#include <pthread.h>
#include <semaphore.h>

#include "support.h"

enum { ADDERS = 4, CALLS_EACH = 10 };

static host h;
static sem_t has_run;

static void report(void *user, const sig_job *job) {
    (void)user;
    OK(sig_job_answer(job, LIBSIG_RESULT_OK, sig_job_invocation(job)->args, NULL));
    OK(sem_post(&has_run));
}

// Each call is added only after the one before it has run, from buffers that are freed at once.
static void *stream(void *round) {
    for (size_t i = 0; i < 3; i++) {
        char *id = strdup("id0"), *tool = strdup("report"), *args = strdup("[0]");
        id[2] = args[1] = (char)('0' + i);
        CHECK_EQ(add_call(round, sig_call_of(id, tool, args)), i);
        free(id), free(tool), free(args);
        OK(sem_wait(&has_run));
    }
    FAILS(BUSY, sig_round_run(round, NULL, NULL));
    OK(sig_round_seal(round, NULL));
    return NULL;
}

static void a_call_runs_before_the_next_is_added(size_t max_parallel) {
    pthread_t streamer;
    sig_round *round = open_with(&h, NEW(sig_round_options, .max_parallel = max_parallel));
    OK(pthread_create(&streamer, NULL, stream, round));
    CHECK_EQ(run_round(round), 0);
    OK(pthread_join(streamer, NULL));
    OK(sig_round_finish(round, NULL));
    CHECK_EQ(sig_round_count(round), 3);
    CHECK_STR(planned_at(round, 2).id, "id2");
    CHECK_STR(result_at(round, 0).text, "[0]");
    CHECK_STR(result_at(round, 2).text, "[2]");
    sig_round_free(round);
}

static void *run(void *round) {
    CHECK_EQ(run_round(round), 0);
    return NULL;
}

static void *add_many(void *round) {
    static int number;
    for (int i = 0; i < CALLS_EACH; i++) {
        char args[16];
        snprintf(args, sizeof args, "[%d]", bump(&number));
        size_t index = add_call(round, CALL(i % 3 ? "find" : "write", args));
        CHECK_STR(planned_at(round, index).invocation->args, args);
    }
    return NULL;
}

static void threads_that_add_at_once_each_get_their_calls_index(void) {
    pthread_t runner, adders[ADDERS];
    sig_round *round = open_with(&h, NEW(sig_round_options, .max_parallel = 2));
    OK(pthread_create(&runner, NULL, run, round));
    for (size_t i = 0; i < ADDERS; i++) OK(pthread_create(&adders[i], NULL, add_many, round));
    for (size_t i = 0; i < ADDERS; i++) OK(pthread_join(adders[i], NULL));
    OK(sig_round_seal(round, NULL));
    OK(pthread_join(runner, NULL));
    OK(sig_round_finish(round, NULL));
    CHECK_EQ(h.tools.calls + h.source.calls, ADDERS * CALLS_EACH);
    for (size_t i = 0; i < ADDERS * CALLS_EACH; i++)
        CHECK(sig_str_equals(result_at(round, i).text, planned_at(round, i).invocation->args));
    sig_round_free(round);
}

static sig_status interrupt(const sig_round *round, sig_error **error) {
    return sig_round_interrupt(round, S("the stream broke"), error);
}

static void a_run_that_waits_for_calls_is_ended_by(
    sig_status (*end)(const sig_round *, sig_error **), const char *args) {
    pthread_t runner;
    sig_round *round = open_with(&h, NULL);
    OK(pthread_create(&runner, NULL, run, round));
    add_call(round, CALL("report", args));
    OK(sem_wait(&has_run));
    OK(end(round, NULL));
    OK(pthread_join(runner, NULL));
    OK(sig_round_finish(round, NULL));
    CHECK_STR(result_at(round, 0).text, args);
    sig_round_free(round);
}

static void a_sealed_round_takes_no_call(void) {
    sig_call call = CALL("read", "{}");
    sig_round *round = open_with(&h, NULL);
    OK(sig_round_add(round, &call, NULL, NULL));
    OK(sig_round_seal(round, NULL));
    OK(sig_round_seal(round, NULL));
    FAILS(INVALID_ARGUMENT, sig_round_add(round, &call, NULL, NULL));
    CHECK_EQ(sig_round_count(round), 1);
    sig_round_free(round);
}

static void *run_tests(void *unused) {
    OK(sem_init(&has_run, 0, 0));
    host_open(&h, NULL);
    host_add(&h, declare("report", LIBSIG_EFFECT_READ), report, NULL);
    a_call_runs_before_the_next_is_added(1);
    a_call_runs_before_the_next_is_added(2);
    threads_that_add_at_once_each_get_their_calls_index();
    a_run_that_waits_for_calls_is_ended_by(interrupt, "\"interrupted\"");
    a_run_that_waits_for_calls_is_ended_by(sig_round_finish, "\"finished\"");
    a_sealed_round_takes_no_call();
    host_close(&h);
    return unused;
}

int main(void) { run_off_the_main_thread(run_tests); }
