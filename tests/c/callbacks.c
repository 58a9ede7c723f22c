// Callbacks that call back into the library. A lock that was held during one would hang these tests.

#include "support.h"

static host h;

static void meddle(void *user, const sig_job *job) {
    (void)user;
    sig_round *second;
    sig_list *history;
    OK(sig_registry_unregister(h.registry, S("meddle"), NULL));
    OK(sig_context_history(h.context, &history, NULL));
    sig_list_free(history);
    OK(sig_context_record(h.context, NEW(sig_invocation, .tool = S("aside")), 0, NEW(sig_result, .text = S("")), NULL));
    FAILS(BUSY, sig_context_dispatch(h.context, h.view, NULL, 0, NULL, &second, NULL));

    host subagent = {.view = h.view};
    OK(sig_context_new(NULL, &subagent.context, NULL));
    sig_round *round = dispatch(&subagent, CALLS(CALL("read", "\"inner\"")));
    sig_result result = result_at(round, 0);
    OK(sig_job_complete(job, &result, NULL));
    sig_round_free(round);
    sig_context_free(subagent.context);
}

static void a_tool_uses_its_registry_and_context_and_runs_a_subagent(void) {
    host_add(&h, declare("meddle", 0), meddle, NULL);
    sig_round *round = dispatch(&h, CALLS(CALL("meddle", "{}")));
    CHECK_STR(result_at(round, 0).text, "\"inner\"");
    sig_round_free(round);
}

static void recurse(void *depth, const sig_job *job) {
    sig_round *children;
    bump(depth);
    sig_status status =
        sig_job_dispatch_children(job, CALLS(CALL("recurse", "{}"), CALL("hidden", "{}")), &children, NULL);
    if (status != LIBSIG_OK) {
        FAILS(LIMIT, status);
        OK(sig_job_answer(job, LIBSIG_RESULT_OK, S("the bottom"), NULL));
        return;
    }
    CHECK(same_id(planned_at(children, 0).invocation->parent, sig_job_invocation(job)->id));
    CHECK_EQ(planned_at(children, 1).refusal, LIBSIG_REFUSAL_UNKNOWN_TOOL);
    OK(sig_job_answer(job, LIBSIG_RESULT_OK, result_at(children, 0).text, NULL));
    sig_round_free(children);
}

static void child_calls_keep_to_the_view_and_to_a_depth(void) {
    int depth = 0;
    host_add(&h, *NEW(sig_declaration, .name = S("hidden"), .access = LIBSIG_ACCESS_ADMIN), NULL, NULL);
    host_add(&h, declare("recurse", 0), recurse, &depth);
    sig_round *round = dispatch(&h, CALLS(CALL("recurse", "{}")));
    CHECK_STR(result_at(round, 0).text, "the bottom");
    CHECK_EQ(depth, 1 + 32);
    CHECK_EQ(sig_round_verdict(round), LIBSIG_VERDICT_PROCEED);
    sig_round_free(round);
}

static void try_twice(void *user, const sig_job *job) {
    (void)user;
    sig_invocation next = LIBSIG_INIT(sig_invocation);
    OK(sig_job_retry(job, NEW(sig_result, .status = LIBSIG_RESULT_TRANSIENT_ERROR), &next, NULL));
    CHECK(next.attempt == 2 && same_id(next.retry_of, sig_job_invocation(job)->id));
    OK(sig_job_answer(job, LIBSIG_RESULT_OK, next.args, NULL));
}

static void a_tool_retries_and_the_model_sees_the_last_attempt(void) {
    host_add(&h, declare("flaky", 0), try_twice, NULL);
    sig_round *round = dispatch(&h, CALLS(CALL("flaky", "[7]")));
    CHECK_STR(result_at(round, 0).text, "[7]");
    sig_round_free(round);
}

static void leave_a_heir(void *user) {
    sig_view *view;
    OK(add_tool(h.registry, declare("heir", 0), user));
    OK(sig_registry_view(h.registry, NULL, &view, NULL));
    sig_view_free(view);
    OK(sig_registry_unregister(h.registry, S("heir"), NULL));
    play(&h, "read", "\"from deinit\"");
    OK(sig_context_note_user_message(h.context, NULL));
}

static void a_deinit_uses_the_registry_and_context_that_let_go_of_it(void) {
    probe heirs = {0}, successor = {0};
    sig_declaration mortal = declare("mortal", 0);
    sig_source *source = NEW(sig_source, .name = S("mortals"), .declarations = &mortal, .declaration_count = 1,
        .user = &heirs, .vtable = NEW(sig_source_vtable, .deinit = leave_a_heir));
    host doomed = {.context = h.context};

    // The last holder is a cached view, then a replaced source, and then an open round.
    OK(sig_registry_register_source(h.registry, source, NULL));
    OK(sig_registry_view(h.registry, NULL, &doomed.view, NULL));
    sig_view_free(doomed.view);
    OK(sig_registry_unregister_source(h.registry, source->name, NULL));
    CHECK_EQ(heirs.deinits, 1);

    OK(sig_registry_register_source(h.registry, source, NULL));
    source->user = &successor;
    OK(sig_registry_replace_source(h.registry, source, NULL));
    CHECK_EQ(heirs.deinits, 2);

    OK(sig_registry_view(h.registry, NULL, &doomed.view, NULL));
    sig_round *round = plan(&doomed, CALLS(CALL("mortal", "{}")));
    sig_view_free(doomed.view);
    OK(sig_registry_unregister_source(h.registry, source->name, NULL));
    sig_round_free(round);
    CHECK_EQ(successor.deinits, 1);
}

int main(void) {
    host_open(&h, NULL);
    a_tool_uses_its_registry_and_context_and_runs_a_subagent();
    child_calls_keep_to_the_view_and_to_a_depth();
    a_tool_retries_and_the_model_sees_the_last_attempt();
    a_deinit_uses_the_registry_and_context_that_let_go_of_it();
    host_close(&h);
}
