// The guard by itself, one call at a time.

#include <pthread.h>

#include "support.h"

// The call that these tests repeat, with any further fields, and its usual result.
#define READ(...) NEW(sig_guard_call, .tool = S("read"), .args = S("{\"path\":\"a\"}"), __VA_ARGS__)
#define HELLO RESULT(.text = S("hello"))
#define RESULT(...) NEW(sig_result, __VA_ARGS__)

enum { THREADS = 8, MINUTE_MS = 60 * 1000 };

static sig_guard *guard;

static void start(const sig_guard_options *options) {
    sig_guard_free(guard);
    OK(sig_guard_new(options, &guard, NULL));
}

static void save_and_restore(void) {
    sig_text *snapshot;
    OK(sig_guard_snapshot(guard, &snapshot, NULL));
    CHECK(!contains(sig_text_str(snapshot), "path") && !contains(sig_text_str(snapshot), "hello"));
    sig_guard_free(guard);
    OK(sig_guard_restore(sig_text_str(snapshot), &guard, NULL));
    sig_text_free(snapshot);
}

static sig_verdict verdict_on(const sig_guard_call *call) {
    sig_text *refusal;
    sig_ruling ruling = LIBSIG_INIT(sig_ruling);
    OK(sig_guard_check(guard, call, &refusal, &ruling, NULL));
    CHECK_EQ(refusal == NULL, ruling.verdict == LIBSIG_VERDICT_PROCEED);
    CHECK(sig_str_equals(ruling.message, sig_text_str(refusal)));
    CHECK_EQ(ruling.message_for_user.len > 0, ruling.verdict == LIBSIG_VERDICT_STOP);
    sig_text_free(refusal);
    return ruling.verdict;
}

static bool gets_notice(const sig_guard_call *call, const sig_result *result) {
    sig_text *notice;
    OK(sig_guard_observe(guard, call, result, &notice, NULL));
    bool is_given = notice != NULL;
    sig_text_free(notice);
    return is_given;
}

// Does what a host does with one call, and gives the initial of the verdict: proceed, warn, block or stop.
static char run(const sig_guard_call *call, const sig_result *result) {
    sig_verdict verdict = verdict_on(call);
    if (verdict == LIBSIG_VERDICT_PROCEED && gets_notice(call, result)) verdict = LIBSIG_VERDICT_WARN;
    return "pwbs"[verdict];
}

static sig_str repeat(const sig_guard_call *call, const sig_result *result, size_t times) {
    static char verdicts[16];
    for (size_t i = 0; i < times; i++) verdicts[i] = run(call, result);
    return sig_bytes(verdicts, times);
}

static void a_loop_climbs_the_ladder_until_the_user_speaks(void) {
    start(NULL);
    CHECK_STR(repeat(READ(), HELLO, 6), "ppwbbs");
    CHECK_EQ(verdict_on(NEW(sig_guard_call, .tool = S("write"))), LIBSIG_VERDICT_STOP);
    OK(sig_guard_note_user_message(guard, NULL));
    CHECK_STR(repeat(READ(), HELLO, 2), "pp");
    OK(sig_guard_note_compaction(guard, NULL));
    CHECK_STR(repeat(READ(), HELLO, 1), "p");
}

static void options_change_the_ladder_and_are_saved(void) {
    start(NEW(sig_guard_options, .stop_after = 1));
    save_and_restore();
    CHECK_STR(repeat(READ(), HELLO, 5), "ppwbs");
}

static void a_ruling_outlives_its_guard(void) {
    sig_text *refusal;
    sig_ruling ruling = LIBSIG_INIT(sig_ruling);
    start(NULL);
    repeat(READ(), HELLO, 3);
    OK(sig_guard_check(guard, READ(), &refusal, &ruling, NULL));
    start(NULL);
    CHECK_STR(ruling.rule, "repeat");
    CHECK(ruling.call == 0 && ruling.count == 3 && contains(ruling.message, "read"));
    sig_text_free(refusal);
}

// The ruling of release 0.1.0 ends where `message_for_user` begins.
static void a_ruling_may_be_left_out_or_have_its_first_size(void) {
    sig_text *refusal;
    sig_ruling ruling = {.struct_size = offsetof(sig_ruling, message_for_user), .message_for_user = S("untouched")};
    start(NULL);
    repeat(READ(), HELLO, 5);
    OK(sig_guard_check(guard, READ(), &refusal, &ruling, NULL));
    CHECK(ruling.verdict == LIBSIG_VERDICT_STOP && sig_str_equals(ruling.message, sig_text_str(refusal)));
    CHECK_STR(ruling.message_for_user, "untouched");
    sig_text_free(refusal);

    OK(sig_guard_check(guard, READ(), &refusal, NULL, NULL));
    CHECK(refusal != NULL);
    sig_text_free(refusal);
}

typedef struct {
    pthread_t thread;
    char id, response, verdict;
} parallel_call;

static void *run_parallel_call(void *user) {
    parallel_call *call = user;
    call->verdict = run(READ(.id = sig_bytes(&call->id, 1), .response = sig_bytes(&call->response, 1)), HELLO);
    return NULL;
}

// Makes the same call on each thread, as one response, and counts the calls that get `verdict`.
static int count_in_parallel(char response, char verdict) {
    parallel_call calls[THREADS];
    int count = 0;
    for (int i = 0; i < THREADS; i++) {
        calls[i] = (parallel_call){.id = (char)('a' + i), .response = response};
        OK(pthread_create(&calls[i].thread, NULL, run_parallel_call, &calls[i]));
    }
    for (int i = 0; i < THREADS; i++) {
        OK(pthread_join(calls[i].thread, NULL));
        count += calls[i].verdict == verdict;
    }
    return count;
}

static void parallel_calls_of_one_response_climb_one_step(void) {
    start(NULL);
    CHECK_EQ(count_in_parallel('1', 'p'), THREADS);
    CHECK_EQ(count_in_parallel('2', 'p'), THREADS);
    CHECK(count_in_parallel('3', 'w') > 0);
    CHECK_EQ(count_in_parallel('4', 'b'), THREADS);
    CHECK_EQ(count_in_parallel('5', 'b'), THREADS);
    CHECK_EQ(count_in_parallel('6', 's'), THREADS);
}

static void a_replayed_call_gets_the_same_answer_and_counts_once(void) {
    const char *const expected[] = {"pppp", "pppp", "wwww", "bbbb", "bbbb", "ssss"};
    start(NULL);
    for (size_t i = 0; i < COUNT(expected); i++)
        CHECK_STR(repeat(READ(.id = S("call"), .response = sig_bytes(&i, sizeof i)), HELLO, 4), expected[i]);
}

static void a_snapshot_may_fall_between_a_check_and_its_result(void) {
    sig_guard_call *first = READ(.id = S("a"), .response = S("r")), *second = READ(.id = S("b"), .response = S("r"));
    start(NULL);
    repeat(READ(), HELLO, 2);
    CHECK_EQ(verdict_on(first), LIBSIG_VERDICT_PROCEED);
    save_and_restore();
    CHECK(gets_notice(first, HELLO));
    save_and_restore();
    CHECK_EQ(verdict_on(second), LIBSIG_VERDICT_PROCEED);
    CHECK_STR(repeat(READ(), HELLO, 3), "bbs");
}

static void a_damaged_snapshot_is_refused(void) {
    sig_guard *restored;
    FAILS(FORMAT, sig_guard_restore(S("{}"), &restored, NULL));
}

static void a_result_that_changes_in_a_part_or_in_its_state_is_progress(void) {
    sig_part parts[] = {{S("the screen"), S("text/plain")}, {S("pixels"), S("image/png")}};
    sig_result *screen = NEW(sig_result, .parts = parts, .part_count = COUNT(parts));
    start(NULL);
    CHECK_STR(repeat(READ(), screen, 2), "pp");
    parts[1].data = S("other pixels");
    CHECK_STR(repeat(READ(), screen, 4), "ppwb");

    start(NULL);
    CHECK_STR(repeat(READ(), RESULT(.text = S("done"), .state = S("page one")), 2), "pp");
    CHECK_STR(repeat(READ(), RESULT(.text = S("done"), .state = S("page two")), 4), "ppwb");
}

static void a_poll_is_judged_by_the_time_that_the_host_gives(void) {
    start(NULL);
    for (uint64_t minutes = 0; minutes <= 60; minutes += 10) {
        sig_guard_call *poll = READ(.effect = LIBSIG_EFFECT_POLL, .has_time_ms = true, .time_ms = minutes * MINUTE_MS);
        CHECK_EQ(run(poll, RESULT(.text = S("queued"))), minutes < 60 ? 'p' : 'w');
    }
}

static void a_payment_that_timed_out_counts_and_one_that_the_host_refused_does_not(void) {
    sig_guard_call *pay = NEW(sig_guard_call, .tool = S("pay"), .args = S("{}"), .effect = LIBSIG_EFFECT_EXTERNAL);
    start(NULL);
    CHECK_STR(repeat(pay, RESULT(.text = S("not approved"), .status = LIBSIG_RESULT_REFUSED), 1), "p");
    CHECK_STR(repeat(pay, RESULT(.text = S("timed out"), .status = LIBSIG_RESULT_OUTCOME_UNKNOWN), 1), "p");
    CHECK_STR(repeat(pay, RESULT(.text = S("paid")), 2), "wb");
}

// The calls and the texts all differ, so only the status can show the loop.
static sig_str try_three_tools(sig_result_status status) {
    static char verdicts[3];
    const char *const tools[] = {"search", "fetch_page", "list_issues"};
    start(NULL);
    for (size_t i = 0; i < COUNT(tools); i++)
        verdicts[i] = run(NEW(sig_guard_call, .tool = S(tools[i])), RESULT(.text = S(tools[i]), .status = status));
    return sig_bytes(verdicts, COUNT(verdicts));
}

static void three_calls_that_time_out_get_a_warning(void) {
    CHECK_STR(try_three_tools(LIBSIG_RESULT_OUTCOME_UNKNOWN), "ppw");
    CHECK_STR(try_three_tools(LIBSIG_RESULT_ERROR), "ppp");
    CHECK_STR(try_three_tools(LIBSIG_RESULT_CANCELLED), "ppp");
}

static sig_verdict verdict_after_rewording(size_t ignored_count) {
    const char *const reasons[] = {"{\"why\":\"look\"}", "{\"why\":\"be sure\"}", "{\"why\":\"once more\"}"};
    sig_str why = LIBSIG_STR("/why");
    sig_guard_call *call = READ(.ignored_arguments = &why, .ignored_argument_count = ignored_count);
    start(NULL);
    for (size_t i = 0; i < COUNT(reasons); i++) {
        call->args = S(reasons[i]);
        run(call, HELLO);
    }
    call->args = S("{\"why\":\"last time\"}");
    return verdict_on(call);
}

static void ignored_arguments_do_not_make_a_call_new(void) {
    sig_text *refusal;
    sig_str no_pointer = LIBSIG_STR("why");
    sig_guard_call *bad = READ(.ignored_arguments = &no_pointer, .ignored_argument_count = 1);
    CHECK_EQ(verdict_after_rewording(0), LIBSIG_VERDICT_PROCEED);
    CHECK_EQ(verdict_after_rewording(1), LIBSIG_VERDICT_BLOCK);
    FAILS(INVALID_ARGUMENT, sig_guard_check(guard, bad, &refusal, NULL, NULL));
}

int main(void) {
    a_loop_climbs_the_ladder_until_the_user_speaks();
    options_change_the_ladder_and_are_saved();
    a_ruling_outlives_its_guard();
    a_ruling_may_be_left_out_or_have_its_first_size();
    parallel_calls_of_one_response_climb_one_step();
    a_replayed_call_gets_the_same_answer_and_counts_once();
    a_snapshot_may_fall_between_a_check_and_its_result();
    a_damaged_snapshot_is_refused();
    a_result_that_changes_in_a_part_or_in_its_state_is_progress();
    a_poll_is_judged_by_the_time_that_the_host_gives();
    a_payment_that_timed_out_counts_and_one_that_the_host_refused_does_not();
    three_calls_that_time_out_get_a_warning();
    ignored_arguments_do_not_make_a_call_new();
    sig_guard_free(guard);
}
