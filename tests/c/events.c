// What the observer hears, and on which terms.

#include <sched.h>

#include "support.h"

enum { MANY = 24 };

static host h;
static char heard[512];

// Writes each event as its kind and its call's id, with a ruling's verdict or a result's status.
static void write_down(void *user, const sig_event *event) {
    static const char *const KINDS[] = {[LIBSIG_EVENT_PLANNED] = "planned", [LIBSIG_EVENT_STARTED] = "started",
        [LIBSIG_EVENT_ENDED] = "ended", [LIBSIG_EVENT_RULING] = "ruling"};
    static const char *const STATUSES[] = {
        [LIBSIG_RESULT_OK] = " ok", [LIBSIG_RESULT_CANCELLED] = " cancelled", [LIBSIG_RESULT_REFUSED] = " refused"};
    static const char *const VERDICTS[] = {[LIBSIG_VERDICT_WARN] = " warn", [LIBSIG_VERDICT_BLOCK] = " block"};
    CHECK(user == heard && event->struct_size == sizeof *event && event->call->struct_size == sizeof *event->call);
    CHECK_EQ(event->call->id.ptr[0], 'a' + event->index);
    CHECK_EQ(event->result != NULL, event->kind == LIBSIG_EVENT_ENDED);
    CHECK_EQ(event->ruling != NULL, event->kind == LIBSIG_EVENT_RULING);
    if (event->result) CHECK(sig_str_equals(event->result->parts[0].data, event->result->text));
    if (event->ruling) CHECK(event->ruling->call == event->index && contains(event->ruling->message, "same result"));

    const char *detail = event->call->held ? " held" : "";
    if (event->result) detail = STATUSES[event->result->status];
    if (event->ruling) detail = VERDICTS[event->ruling->verdict];
    if (event->timed_out) detail = " timed out";
    size_t used = strlen(heard);
    snprintf(heard + used, sizeof heard - used, "%s %.*s%s, ", KINDS[event->kind], LIBSIG_PRINTF_ARGS(event->call->id),
        detail);
}

#define OPTIONS(...) NEW(sig_round_options, .observer = write_down, .gate = hold_barriers, .user = heard, __VA_ARGS__)
#define CHECK_HEARD(expected) (CHECK_STR(S(heard), expected), heard[0] = '\0')

static void every_call_is_planned_and_ended_however_it_goes(void) {
    sig_round *round = open_with(&h, OPTIONS());
    add_call(round, sig_call_of("a", "read", "1"));
    add_call(round, sig_call_of("b", "read", "1"));
    add_call(round, sig_call_of("c", "missing", "1"));
    add_call(round, sig_call_of("d", "write", "1"));
    OK(sig_round_seal(round, NULL));
    CHECK_HEARD("planned a, planned b, planned c, ended c refused, planned d held, ");
    CHECK_EQ(run_round(round), 1);
    CHECK_HEARD("started a, ended a ok, ended b ok, ");
    sig_round_free(round);
    CHECK_HEARD("ended d cancelled, ");
}

static void a_warning_comes_at_the_finish_and_a_block_with_the_plan(void) {
    for (int i = 0; i < 2; i++) play(&h, "read", "2");
    sig_round_free(dispatch_with(&h, OPTIONS(), CALLS(sig_call_of("a", "read", "2"))));
    CHECK_HEARD("planned a, started a, ended a ok, ruling a warn, ");
    sig_round_free(dispatch_with(&h, OPTIONS(), CALLS(sig_call_of("a", "read", "2"))));
    CHECK_HEARD("planned a, ruling a block, ended a refused, ");
}

static void a_timeout_is_told_from_a_cancellation(void) {
    sig_round *round = plan_with(
        &h, OPTIONS(.timeout_us = HOUR_US), CALLS(sig_call_of("a", "read", "3"), sig_call_of("b", "read", "4")));
    CHECK_EQ(next_step(round).kind, LIBSIG_STEP_RUN);
    OK(sig_round_advance(round, HOUR_US, NULL));
    sig_round_free(round);
    CHECK_HEARD("planned a, planned b, started a, ended a timed out, ended b cancelled, ");
}

static void nothing_is_heard_of_a_suspended_round(void) {
    sig_text *snapshot;
    sig_round *round = plan_with(&h, OPTIONS(), CALLS(sig_call_of("a", "write", "5")));
    OK(sig_round_suspend(round, &snapshot, NULL));
    sig_round_free(round);
    CHECK_HEARD("planned a held, ");

    sig_context *context;
    OK(sig_round_restore(sig_text_str(snapshot), h.view, OPTIONS(), &context, &round, NULL));
    OK(decide(round, 0, LIBSIG_GATE_ALLOW));
    CHECK_EQ(run_round(round), 0);
    CHECK_HEARD("started a, ended a ok, ");
    sig_round_free(round);
    sig_context_free(context);
    sig_text_free(snapshot);
}

typedef struct {
    int listeners;
    sig_event_kind next[MANY];
} progress;

// It gives other threads the chance to come in, if the library let them.
static void count_alone(void *user, const sig_event *event) {
    progress *calls = user;
    CHECK_EQ(bump(&calls->listeners), 1);
    sched_yield();
    CHECK_EQ(event->kind, calls->next[event->index]++);
    __atomic_store_n(&calls->listeners, 0, __ATOMIC_SEQ_CST);
}

static void the_events_of_parallel_calls_come_one_at_a_time(void) {
    progress calls_heard = {0};
    sig_call calls[MANY];
    char args[MANY][8];
    for (size_t i = 0; i < MANY; i++) {
        snprintf(args[i], sizeof args[i], "[%zu]", i);
        calls[i] = CALL("read", args[i]);
    }
    sig_round *round = dispatch_with(
        &h, NEW(sig_round_options, .max_parallel = 4, .observer = count_alone, .user = &calls_heard), calls, MANY);
    for (size_t i = 0; i < MANY; i++) CHECK_EQ(calls_heard.next[i], LIBSIG_EVENT_ENDED + 1);
    sig_round_free(round);
}

static void *run_tests(void *unused) {
    host_open(&h, NULL);
    every_call_is_planned_and_ended_however_it_goes();
    a_warning_comes_at_the_finish_and_a_block_with_the_plan();
    a_timeout_is_told_from_a_cancellation();
    nothing_is_heard_of_a_suspended_round();
    the_events_of_parallel_calls_come_one_at_a_time();
    host_close(&h);
    return unused;
}

int main(void) { run_off_the_main_thread(run_tests); }
