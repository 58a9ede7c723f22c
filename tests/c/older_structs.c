// A program that was built for release 0.1.0, whose structs end before the fields of open rounds.

#include "support.h"

static host h;

static void tell_user(void *user, const sig_job *job) {
    (void)user;
    OK(sig_job_answer(job, LIBSIG_RESULT_OK, S(sig_job_user(job)), NULL));
}

static void never(void *user) { CHECK_STR(S(user), "a callback that the older struct does not have"); }

static void what_follows_older_inputs_is_not_read(void) {
    sig_declaration *declaration = NEW(sig_declaration, .name = S("old"), .timeout_us = UINT64_MAX);
    declaration->struct_size = offsetof(sig_declaration, timeout_us);
    host_add(&h, *declaration, tell_user, NULL);

    sig_round_options *options = NEW(sig_round_options, .user = "the user", .timeout_us = HOUR_US,
        .max_result_bytes = 1, .gate = hold_barriers, .deinit = never);
    options->struct_size = offsetof(sig_round_options, timeout_us);
    sig_round *round = dispatch_with(&h, options, CALLS(CALL("old", "{}")));
    CHECK_STR(result_at(round, 0).text, "the user");
    CHECK_EQ(batch_at(round, 0).timeout_us, 0);
    sig_round_free(round);
}

static void an_array_of_older_declarations_is_read_by_their_size(void) {
    size_t size = offsetof(sig_declaration, timeout_us);
    char *tools = malloc(2 * size);
    memcpy(tools, &(sig_declaration){.struct_size = size, .name = S("one")}, size);
    memcpy(tools + size, &(sig_declaration){.struct_size = size, .name = S("two")}, size);
    sig_source *source = NEW(sig_source, .name = S("older"), .declarations = (void *)tools, .declaration_count = 2);
    OK(sig_registry_register_source(h.registry, source, NULL));
    free(tools);

    sig_view *view;
    size_t position;
    sig_declaration second = LIBSIG_INIT(sig_declaration);
    OK(sig_registry_view(h.registry, NULL, &view, NULL));
    OK(sig_view_find(view, S("two"), &position, NULL));
    OK(sig_view_declaration(view, position, &second, NULL));
    CHECK_EQ(second.timeout_us, 0);
    sig_view_free(view);
}

static void what_follows_older_outputs_is_not_written(void) {
    sig_planned_call call = {.struct_size = offsetof(sig_planned_call, held)};
    sig_batch batch = {.struct_size = offsetof(sig_batch, timeout_us)};
    sig_round *round =
        plan_with(&h, NEW(sig_round_options, .gate = hold_barriers, .timeout_us = HOUR_US), CALLS(CALL("pay", "{}")));
    CHECK(planned_at(round, 0).held && batch_at(round, 0).timeout_us == HOUR_US);
    OK(sig_round_call(round, 0, &call, NULL));
    OK(sig_round_batch(round, 0, &batch, NULL));
    CHECK(call.effect == LIBSIG_EFFECT_EXTERNAL && !call.held);
    CHECK(batch.call_count == 1 && batch.timeout_us == 0);
    sig_round_free(round);
}

static void replace_with_an_older_result(
    void *user, const sig_planned_call *call, const sig_result *result, const sig_rewrite *rewrite) {
    (void)user, (void)call;
    sig_result older = {.struct_size = offsetof(sig_result, text_hash), .text = S("new"), .parts = result->parts,
        .part_count = result->part_count, .text_hash = result->text_hash};
    FAILS(INVALID_ARGUMENT, sig_rewrite_replace(rewrite, &older, NULL));
}

static void without_its_hash_a_result_whose_text_and_parts_differ_gives_neither(void) {
    sig_round_options *options = NEW(sig_round_options, .rewriter = replace_with_an_older_result);
    sig_round *round = dispatch_with(&h, options, CALLS(CALL("read", "\"secret\"")));
    sig_result result = result_at(round, 0);
    CHECK(result.status == LIBSIG_RESULT_OK && contains(result.text, "left out") && !contains(result.text, "secret"));
    sig_round_free(round);
}

int main(void) {
    host_open(&h, NULL);
    what_follows_older_inputs_is_not_read();
    an_array_of_older_declarations_is_read_by_their_size();
    what_follows_older_outputs_is_not_written();
    without_its_hash_a_result_whose_text_and_parts_differ_gives_neither();
    host_close(&h);
}
