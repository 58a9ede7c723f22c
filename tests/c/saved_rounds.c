// A round that is saved, and goes on after all that it was made of has been freed.

#include "support.h"

enum { ANSWERED, RUNNING, HELD, BEHIND, CALL_COUNT };

static sig_invocation_id ids[CALL_COUNT];

static void hold_and_change(void *user, const sig_planned_call *call, const sig_gate *gate) {
    (void)user;
    if (call->effect != LIBSIG_EFFECT_EXTERNAL) return;
    OK(sig_gate_decide(gate, NEW(sig_gate_answer, .action = LIBSIG_GATE_HOLD, .args = S("[5]")), NULL));
}

static sig_text *save_in_mid_round(void) {
    host h;
    sig_text *snapshot;
    host_open(&h, NEW(sig_context_options, .session_id = S("session")));
    sig_round *round = plan_with(&h, NEW(sig_round_options, .gate = hold_and_change),
        CALLS(CALL("read", "0"), CALL("write", "1"), sig_call_of("id", "pay", "[500]"), CALL("find", "3")));
    for (size_t i = 0; i < CALL_COUNT; i++) ids[i] = planned_at(round, i).invocation->id;
    OK(sig_round_complete(round, ANSWERED, NEW(sig_result, .text = sig_bytes("\xff\0z", 3)), NULL));
    OK(sig_round_start(round, RUNNING, NULL));
    FAILS(BUSY, sig_context_snapshot(h.context, &snapshot, NULL));
    OK(sig_round_snapshot(round, &snapshot, NULL));
    sig_round_free(round);
    host_close(&h);
    return snapshot;
}

// The copy has no NUL at its end, and is freed before the round is used.
static sig_round *restore(const sig_text *snapshot, const sig_view *view, sig_context **context) {
    sig_round *round;
    sig_str saved = sig_text_str(snapshot);
    char *copy = memcpy(malloc(saved.len), saved.ptr, saved.len);
    OK(sig_round_restore(sig_bytes(copy, saved.len), view, NULL, context, &round, NULL));
    free(copy);
    return round;
}

static void it_goes_on_with_new_tools(const sig_text *snapshot) {
    host h;
    sig_context *context;
    sig_list *history;
    host_open(&h, NULL);
    sig_round *round = restore(snapshot, h.view, &context);
    CHECK_STR(sig_context_session_id(context), "session");
    CHECK_STR(planned_at(round, HELD).id, "id");
    for (size_t i = 0; i < CALL_COUNT; i++) CHECK(same_id(planned_at(round, i).invocation->id, ids[i]));
    CHECK_EQ(run_round(round), 1);
    OK(decide(round, HELD, LIBSIG_GATE_ALLOW));
    CHECK_EQ(run_round(round), 0);
    OK(sig_round_finish(round, NULL));

    CHECK(h.tools.calls == 1 && h.source.calls == 1);
    CHECK(sig_str_equals(result_at(round, ANSWERED).text, sig_bytes("\xff\0z", 3)));
    CHECK_EQ(result_at(round, RUNNING).status, LIBSIG_RESULT_OUTCOME_UNKNOWN);
    CHECK_STR(result_at(round, HELD).text, "[5]");
    CHECK_STR(result_at(round, BEHIND).text, "3");
    sig_round_free(round);
    OK(sig_context_history(context, &history, NULL));
    CHECK_EQ(sig_list_count(history), CALL_COUNT);
    sig_list_free(history);
    sig_context_free(context);
    host_close(&h);
}

static void it_needs_neither_a_view_nor_its_contexts_handle(const sig_text *snapshot) {
    sig_context *context;
    sig_round *round = restore(snapshot, NULL, &context);
    sig_context_free(context);
    OK(decide(round, HELD, LIBSIG_GATE_ALLOW));
    sig_step step = next_step(round);
    CHECK(step.kind == LIBSIG_STEP_RUN && step.batch->calls[0] == HELD && step.batch->handler == NULL);
    OK(sig_round_complete(round, HELD, NEW(sig_result, .text = S("paid")), NULL));
    OK(sig_round_finish(round, NULL));
    CHECK_STR(result_at(round, HELD).text, "paid");
    sig_round_free(round);
}

static void a_call_whose_tool_is_gone_is_refused(const sig_text *snapshot) {
    host h;
    sig_context *context;
    sig_view *view;
    host_open(&h, NULL);
    OK(sig_registry_unregister(h.registry, S("pay"), NULL));
    OK(sig_registry_view(h.registry, NULL, &view, NULL));
    sig_round *round = restore(snapshot, view, &context);
    sig_view_free(view);
    CHECK_EQ(run_round(round), 0);
    CHECK_EQ(planned_at(round, HELD).refusal, LIBSIG_REFUSAL_UNKNOWN_TOOL);
    sig_round_free(round);
    sig_context_free(context);
    host_close(&h);
}

static void only_an_open_round_without_a_parent_is_saved_or_restored(const sig_text *snapshot) {
    host h;
    sig_text *other;
    sig_context *context;
    sig_round *children, *restored;
    host_open(&h, NULL);
    sig_round *round = plan(&h, CALLS(CALL("write", "{}")));
    OK(sig_round_plan_children(round, 0, CALLS(CALL("read", "{}")), &children, NULL));
    FAILS(INVALID_ARGUMENT, sig_round_snapshot(children, &other, NULL));
    sig_round_free(children);
    OK(sig_round_finish(round, NULL));
    FAILS(INVALID_ARGUMENT, sig_round_snapshot(round, &other, NULL));
    sig_round_free(round);

    sig_str saved = sig_text_str(snapshot);
    OK(sig_context_snapshot(h.context, &other, NULL));
    FAILS(FORMAT, sig_round_restore(sig_text_str(other), NULL, NULL, &context, &restored, NULL));
    FAILS(FORMAT, sig_round_restore(sig_bytes(saved.ptr, saved.len / 2), NULL, NULL, &context, &restored, NULL));
    FAILS(FORMAT, sig_context_restore(saved, &context, NULL));
    sig_text_free(other);
    host_close(&h);
}

int main(void) {
    sig_text *snapshot = save_in_mid_round();
    it_goes_on_with_new_tools(snapshot);
    it_needs_neither_a_view_nor_its_contexts_handle(snapshot);
    a_call_whose_tool_is_gone_is_refused(snapshot);
    only_an_open_round_without_a_parent_is_saved_or_restored(snapshot);
    sig_text_free(snapshot);
}
