// Hooks that call back into their own round and context. A lock that was held during one would hang these tests.

#include "support.h"

static host h;
static sig_round *current;

static void look_around(void *looks) {
    sig_text *snapshot;
    sig_list *history;
    sig_round *second;
    for (size_t i = 0; i < sig_round_count(current); i++) CHECK_STR(planned_at(current, i).invocation->tool, "write");
    for (size_t i = 0; i < sig_round_batch_count(current); i++) CHECK(batch_at(current, i).ordered);
    CHECK_EQ(sig_round_verdict(current), LIBSIG_VERDICT_PROCEED);
    OK(sig_round_advance(current, 1, NULL));
    OK(sig_round_snapshot(current, &snapshot, NULL));
    sig_text_free(snapshot);
    OK(sig_context_history(h.context, &history, NULL));
    sig_list_free(history);
    OK(sig_context_set_guard_options(h.context, NULL, NULL));
    FAILS(BUSY, sig_context_open(h.context, h.view, NULL, &second, NULL));
    bump(looks);
}

static void look_at_the_gate(void *looks, const sig_planned_call *call, const sig_gate *gate) {
    (void)call, (void)gate;
    look_around(looks);
}

static void look_in_the_rewriter(
    void *looks, const sig_planned_call *call, const sig_result *result, const sig_rewrite *rewrite) {
    (void)call, (void)result, (void)rewrite;
    look_around(looks);
}

static void look_in_the_observer(void *looks, const sig_event *event) {
    (void)event;
    look_around(looks);
}

static void play_the_next_round(void *looks) {
    CHECK_EQ(play(&h, "read", "\"from deinit\""), LIBSIG_VERDICT_PROCEED);
    bump(looks);
}

static void run_two_writes(const sig_round_options *options, const char *first, const char *second) {
    current = open_with(&h, options);
    add_call(current, CALL("write", first));
    add_call(current, CALL("write", second));
    OK(sig_round_seal(current, NULL));
    CHECK_EQ(run_round(current), 0);
    OK(sig_round_finish(current, NULL));
}

static void every_hook_may_read_and_save_its_round(void) {
    int looks = 0;
    run_two_writes(NEW(sig_round_options, .user = &looks, .gate = look_at_the_gate, .rewriter = look_in_the_rewriter,
                       .observer = look_in_the_observer, .deinit = play_the_next_round),
        "1", "2");
    CHECK_EQ(looks, 2 * (1 + 1 + 3));
    sig_round_free(current);
    CHECK_EQ(looks, 2 * (1 + 1 + 3) + 1);
}

// The events that this causes come after it returns.
static void approve(void *depth, const sig_event *event) {
    CHECK_EQ(bump(depth), 1);
    if (event->kind == LIBSIG_EVENT_PLANNED)
        OK(decide(current, event->index, event->index ? LIBSIG_GATE_ALLOW : LIBSIG_GATE_REFUSE));
    --*(int *)depth;
}

static void the_observer_may_decide(void) {
    int depth = 0;
    run_two_writes(NEW(sig_round_options, .user = &depth, .gate = hold_barriers, .observer = approve), "3", "4");
    CHECK_EQ(result_at(current, 0).status, LIBSIG_RESULT_REFUSED);
    CHECK_STR(result_at(current, 1).text, "4");
    sig_round_free(current);
}

static void finish_after_one(void *ends, const sig_event *event) {
    if (event->kind != LIBSIG_EVENT_ENDED) return;
    OK(sig_round_finish(current, NULL));
    CHECK(sig_str_equals(result_at(current, event->index).text, event->result->text));
    bump(ends);
}

static void the_observer_may_finish_the_round(void) {
    int ends = 0;
    run_two_writes(NEW(sig_round_options, .user = &ends, .observer = finish_after_one), "5", "6");
    CHECK_EQ(ends, 2);
    CHECK_STR(result_at(current, 0).text, "5");
    CHECK_EQ(result_at(current, 1).status, LIBSIG_RESULT_CANCELLED);
    sig_round_free(current);
}

static void interrupt_at_the_first_result(
    void *user, const sig_planned_call *call, const sig_result *result, const sig_rewrite *rewrite) {
    (void)user, (void)call, (void)result, (void)rewrite;
    FAILS(ANSWERED, sig_round_complete(current, 0, NEW(sig_result, .text = S("second")), NULL));
    OK(sig_round_interrupt(current, S("a secret was seen"), NULL));
}

static void the_rewriter_may_interrupt_the_round(void) {
    run_two_writes(NEW(sig_round_options, .rewriter = interrupt_at_the_first_result), "7", "8");
    CHECK_STR(result_at(current, 0).text, "7");
    CHECK(contains(result_at(current, 1).text, "a secret was seen"));
    sig_round_free(current);
}

static void call_off(void *user, const sig_event *event) {
    (void)user;
    if (event->kind == LIBSIG_EVENT_STARTED) OK(sig_round_interrupt(current, S("the disk is full"), NULL));
}

static void the_observer_may_call_off_a_start(void) {
    h.tools.calls = 0;
    run_two_writes(NEW(sig_round_options, .observer = call_off), "10", "11");
    CHECK(h.tools.calls == 0 && result_at(current, 0).status == LIBSIG_RESULT_CANCELLED);
    sig_round_free(current);
}

static void read_first(void *user, const sig_planned_call *call, const sig_gate *gate) {
    (void)user, (void)gate;
    if (call->effect == LIBSIG_EFFECT_WRITE) CHECK_EQ(add_call(current, CALL("read", "9")), 0);
}

static void a_call_that_the_gate_adds_comes_before_the_one_at_the_gate(void) {
    current = open_with(&h, NEW(sig_round_options, .gate = read_first));
    CHECK_EQ(add_call(current, CALL("write", "9")), 1);
    CHECK_STR(planned_at(current, 1).invocation->tool, "write");
    sig_round_free(current);
}

int main(void) {
    host_open(&h, NULL);
    every_hook_may_read_and_save_its_round();
    the_observer_may_decide();
    the_observer_may_finish_the_round();
    the_rewriter_may_interrupt_the_round();
    the_observer_may_call_off_a_start();
    a_call_that_the_gate_adds_comes_before_the_one_at_the_gate();
    host_close(&h);
}
