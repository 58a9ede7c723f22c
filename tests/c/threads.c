#include <pthread.h>

#include "support.h"

enum { THREADS = 4, TURNS = 25 };

static host shared;
static probe visitors;
static sig_round *contested;
static int next_thread, winners;

static void on_threads(void *(*work)(void *)) {
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) OK(pthread_create(&threads[i], NULL, work, NULL));
    for (size_t i = 0; i < THREADS; i++) OK(pthread_join(threads[i], NULL));
}

static void *register_view_and_dispatch(void *unused) {
    char name[32], args[32];
    host own = {0};
    snprintf(name, sizeof name, "visitor%d", bump(&next_thread));
    OK(sig_context_new(NULL, &own.context, NULL));
    for (int turn = 0; turn < TURNS; turn++) {
        sig_round *round;
        snprintf(args, sizeof args, "[%d]", turn);
        OK(add_tool(shared.registry, declare(name, LIBSIG_EFFECT_READ), &visitors));
        OK(sig_registry_view(shared.registry, NULL, &own.view, NULL));
        OK(sig_registry_unregister(shared.registry, S(name), NULL));
        OK(sig_context_dispatch(own.context, own.view, CALLS(CALL(name, args), CALL("find", args), CALL("read", args)),
            NEW(sig_round_options, .max_parallel = 2), &round, NULL));
        sig_view_free(own.view);
        for (size_t i = 0; i < 3; i++) CHECK_STR(result_at(round, i).text, args);
        sig_round_free(round);
    }
    sig_context_free(own.context);
    return unused;
}

static void threads_register_take_views_and_dispatch_at_once(void) {
    on_threads(register_view_and_dispatch);
    CHECK_EQ(visitors.calls, THREADS * TURNS);
    CHECK_EQ(visitors.deinits, THREADS * TURNS);
    CHECK_EQ(shared.source.calls, THREADS * TURNS);
}

static pthread_barrier_t all_ready;
static probe successor;

// Checking many tools takes long enough for another thread to get in between.
static void *replace_with_the_successor(void *unused) {
    char names[200][8];
    sig_declaration tools[COUNT(names)];
    for (size_t i = 0; i < COUNT(names); i++) {
        snprintf(names[i], sizeof names[i], "t%zu", i);
        tools[i] = declare(names[i], LIBSIG_EFFECT_READ);
    }
    sig_source *source = NEW(sig_source, .name = S("contested"), .declarations = tools,
        .declaration_count = COUNT(tools), .user = &successor, .vtable = &ECHO_SOURCE);
    pthread_barrier_wait(&all_ready);
    OK(sig_registry_replace_source(shared.registry, source, NULL));
    return unused;
}

static void threads_that_replace_a_source_with_one_pointer_share_it(void) {
    OK(pthread_barrier_init(&all_ready, NULL, THREADS));
    for (int turn = 0; turn < TURNS; turn++) {
        probe first = successor = (probe){0};
        OK(add_source(shared.registry, "contested", "a", "b", &first));
        on_threads(replace_with_the_successor);
        CHECK(first.deinits == 1 && successor.deinits == 0);
        OK(sig_registry_unregister_source(shared.registry, S("contested"), NULL));
        CHECK_EQ(successor.deinits, 1);
    }
    OK(pthread_barrier_destroy(&all_ready));
}

static void *complete_all_and_read(void *unused) {
    for (size_t i = 0; i < TURNS; i++) {
        sig_status status = sig_round_complete(contested, i, NEW(sig_result, .text = S("done")), NULL);
        if (status == LIBSIG_OK) bump(&winners);
        else FAILS(ANSWERED, status);
    }
    OK(sig_round_finish(contested, NULL));
    for (size_t i = 0; i < TURNS; i++) CHECK_STR(result_at(contested, i).text, "done");
    return unused;
}

static void one_of_many_threads_completes_each_call(void) {
    sig_call calls[TURNS];
    for (size_t i = 0; i < TURNS; i++) calls[i] = CALL("write", "{}");
    contested = plan(&shared, calls, TURNS);
    on_threads(complete_all_and_read);
    CHECK_EQ(winners, TURNS);
    sig_round_free(contested);
}

// It returns only when all calls of the wave are running at once.
static void meet(void *barrier, const sig_job *job) {
    pthread_barrier_wait(barrier);
    OK(sig_job_answer(job, LIBSIG_RESULT_OK, sig_job_invocation(job)->args, NULL));
}

static void a_wave_runs_in_parallel_when_asked(void) {
    pthread_barrier_t barrier;
    sig_round *round;
    OK(pthread_barrier_init(&barrier, NULL, 3));
    host_add(&shared, declare("meet", LIBSIG_EFFECT_READ), meet, &barrier);
    OK(sig_context_dispatch(shared.context, shared.view, CALLS(CALL("meet", "0"), CALL("meet", "1"), CALL("meet", "2")),
        NEW(sig_round_options, .max_parallel = 3), &round, NULL));
    for (size_t i = 0; i < 3; i++) CHECK_EQ(result_at(round, i).text.ptr[0], '0' + i);
    sig_round_free(round);
    OK(pthread_barrier_destroy(&barrier));
}

static void *answer(void *job) {
    OK(sig_job_answer(job, LIBSIG_RESULT_OK, S("from afar"), NULL));
    return NULL;
}

static void delegate(void *caller, const sig_job *job) {
    pthread_t thread;
    CHECK(pthread_equal(*(pthread_t *)caller, pthread_self()));
    OK(pthread_create(&thread, NULL, answer, (void *)job));
    OK(pthread_join(thread, NULL));
}

static void a_tool_runs_on_the_callers_thread_and_may_answer_from_another(void) {
    pthread_t caller = pthread_self();
    host_add(&shared, declare("delegate", LIBSIG_EFFECT_READ), delegate, &caller);
    sig_round *round = dispatch(&shared, CALLS(CALL("delegate", "1"), CALL("delegate", "2")));
    CHECK_STR(result_at(round, 1).text, "from afar");
    sig_round_free(round);
}

static void *run_tests(void *unused) {
    host_open(&shared, NULL);
    threads_register_take_views_and_dispatch_at_once();
    threads_that_replace_a_source_with_one_pointer_share_it();
    one_of_many_threads_completes_each_call();
    a_wave_runs_in_parallel_when_asked();
    a_tool_runs_on_the_callers_thread_and_may_answer_from_another();
    host_close(&shared);
    return unused;
}

int main(void) { run_off_the_main_thread(run_tests); }
