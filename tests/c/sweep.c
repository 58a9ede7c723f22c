// Calls every function of the header with bad arguments: `sweep HEADER`. faults.h says how.

#include "faults.h"

// ---- Fresh handles for each attempt ---------------------------------------------------------------------------------

#define RELEASER(kind) \
    static void free_##kind(void *handle) { sig_##kind##_free(handle); }
RELEASER(text) RELEASER(list) RELEASER(cancel) RELEASER(view) RELEASER(registry) RELEASER(context) RELEASER(round)
RELEASER(mcp_tools) RELEASER(guard)

// Defines `name()`, which gives the `out` of a call.
#define FIXTURE(kind, name, call)                    \
    static sig_##kind *name(void) {                  \
        sig_##kind *out;                             \
        OK(call);                                    \
        return until_next_attempt(out, free_##kind); \
    }

static const char PAGE[] = "{\"tools\":[{\"name\":\"t\"}]}";
static const char REQUEST[] = "{\"name\":\"t\"}", REPLY[] = "{\"content\":[]}";

// It is never changed: its view has one tool, and its context has one pattern and three records of that tool.
static host used;
static sig_round *warned;

static sig_status new_registry(sig_registry **out) {
    OK(sig_registry_new(NULL, out, NULL));
    OK(sig_registry_register(*out, NEW(sig_tool, .declaration = NEW(sig_declaration, .name = S("tool"))), NULL));
    return sig_registry_register_source(*out, NEW(sig_source, .name = S("source")), NULL);
}

static sig_status new_omissions(sig_list **out) {
    sig_text *json = NULL;
    sig_render_options *options = NEW(sig_render_options, .max_name_length = 1);
    sig_status status = sig_format_render_tools(LIBSIG_FORMAT_MCP, used.view, options, &json, out, NULL);
    sig_text_free(json);
    return status;
}

static sig_status new_mcp_tools(sig_mcp_tools **out) {
    sig_text *no_cursor;
    OK(sig_mcp_tools_new(NULL, out, NULL));
    return sig_mcp_tools_add_page(*out, S(PAGE), &no_cursor, NULL);
}

// It has seen the call of GUARD_CALL often enough to refuse it.
static sig_status new_guard(sig_guard **out) {
    sig_guard_call *call = NEW(sig_guard_call, .tool = S("read"), .args = S("{}"));
    OK(sig_guard_new(NULL, out, NULL));
    for (int i = 0; i < 3; i++) {
        sig_text *notice;
        OK(sig_guard_observe(*out, call, NEW(sig_result, .text = S("same")), &notice, NULL));
        sig_text_free(notice);
    }
    return LIBSIG_OK;
}

FIXTURE(guard, guard, new_guard(&out))
FIXTURE(text, guard_snapshot, sig_guard_snapshot(guard(), &out, NULL))
FIXTURE(cancel, cancel, sig_cancel_new(&out, NULL))
FIXTURE(registry, registry, new_registry(&out))
FIXTURE(context, context, sig_context_new(NULL, &out, NULL))
FIXTURE(round, open_round, sig_context_plan(context(), used.view, CALLS(CALL("read", "{}")), NULL, &out, NULL))
FIXTURE(round, unsealed_round, sig_context_open(context(), used.view, NULL, &out, NULL))
FIXTURE(round, held_round,
    sig_context_plan(
        context(), NULL, CALLS(CALL("read", "{}")), NEW(sig_round_options, .gate = hold_barriers), &out, NULL))
FIXTURE(text, round_snapshot, sig_round_snapshot(held_round(), &out, NULL))
FIXTURE(mcp_tools, mcp_tools, new_mcp_tools(&out))
FIXTURE(text, snapshot, sig_context_snapshot(context(), &out, NULL))
FIXTURE(list, names, sig_context_recent_tools(used.context, 1, &out, NULL))
FIXTURE(list, records, sig_context_history(used.context, &out, NULL))
FIXTURE(list, patterns, sig_context_patterns(used.context, &out, NULL))
FIXTURE(list, rows, sig_context_effectiveness_table(used.context, &out, NULL))
FIXTURE(list, omissions, new_omissions(&out))
FIXTURE(list, parsed_calls, sig_format_parse_calls(LIBSIG_FORMAT_MCP, S(REQUEST), &out, NULL))
FIXTURE(list, declarations, sig_mcp_tools_declarations(mcp_tools(), &out, NULL))
FIXTURE(list, results, sig_mcp_parse_result(S(REPLY), &out, NULL))
FIXTURE(list, guard_options, sig_context_guard_options(used.context, &out, NULL))

// A step has handed out its one batch.
static sig_round *stepped_round(void) {
    sig_round *round = open_round();
    CHECK_EQ(next_step(round).kind, LIBSIG_STEP_RUN);
    return round;
}

// ---- Arguments that many functions take -----------------------------------------------------------------------------

#define ONE(type, ...) NEEDED(((const type[]){__VA_ARGS__}))
#define LIST(right, wrong) (spoil("a list of another kind", LIBSIG_ERROR_INVALID_ARGUMENT) ? wrong() : NEEDED(right()))
#define FORMAT (spoil("no format", LIBSIG_ERROR_INVALID_ARGUMENT) ? 0 : CONSTANT(LIBSIG_FORMAT_MCP))

// A context takes a call whatever bytes the model put in its name; for a signature, a name is UTF-8.
#define CALL_NAMED(name) ONE(sig_call, {BYTES("id"), name, BYTES("{}"), CONSTANT(LIBSIG_EFFECT_READ), true, false})
#define MODEL_CALL CALL_NAMED(BYTES("read"))
#define STRICT_CALL CALL_NAMED(TEXT("read"))

#define INVOCATION IN(sig_invocation, .tool = TEXT("t"), .args = BYTES("{}"), .session_id = TEXT("s"))
#define GUARD_CALL                                                                                               \
    IN(sig_guard_call, .tool = BYTES("read"), .args = BYTES("{}"), .id = BYTES("id"), .response = BYTES("r"),    \
        .effect = CONSTANT(LIBSIG_EFFECT_READ), .time_ms = 1, .ignored_arguments = ONE(sig_str, TEXT("/reason")), \
        .ignored_argument_count = 1)
#define TIME_US (spoil("a negative time", LIBSIG_ERROR_INVALID_ARGUMENT) ? (uint64_t)-1 : HOUR_US)
#define ROUND_OPTIONS                                                                                       \
    OPTIONAL(sig_round_options, .max_parallel = 2, .cancel = cancel(), .time_ms = 1, .timeout_us = TIME_US, \
        .total_timeout_us = TIME_US, .grace_us = TIME_US, .max_result_bytes = 1)
#define RESULT_OPTIONS OPTIONAL(sig_result_options, .notice_in_result = true, .max_image_bytes = 1)
#define GATE_ANSWER \
    IN(sig_gate_answer, .action = CONSTANT(LIBSIG_GATE_OVERRIDE), .reason = BYTES("why"), .args = BYTES("[1]"))

static const sig_result *result(void) {
    const sig_metadata *metadata = OPTIONAL(sig_metadata, .completeness = CONSTANT(1), .finding = TEXT("f"),
        .confidence = spoil("a score over 1", LIBSIG_ERROR_INVALID_ARGUMENT) ? 2 : 1);
    sig_part *part = until_next_attempt(malloc(sizeof *part), free);
    *part = (sig_part){BYTES("data"), TEXT("image/png")};
    return IN(sig_result, .status = CONSTANT(LIBSIG_RESULT_ERROR), .parts = NEEDED(part), .part_count = 1,
        .metadata = metadata, .state = BYTES("state"));
}

#define DECLARATION                                                                                   \
    IN(sig_declaration, .name = TEXT("new"), .description = TEXT("d"), .schema = TEXT("{}"),          \
        .effect = CONSTANT(LIBSIG_EFFECT_READ), .access = CONSTANT(LIBSIG_ACCESS_READ),               \
        .ignored_arguments = ONE(sig_str, TEXT("/reason")), .ignored_argument_count = 1,              \
        .aliases = ONE(sig_str, TEXT("old")), .alias_count = 1, .timeout_us = TIME_US,                \
        .provider_fields = TEXT("{}"))
#define SOURCE(source_name)                                                                           \
    IN(sig_source, .name = TEXT(source_name), .declarations = DECLARATION, .declaration_count = 1,    \
        .vtable = OPTIONAL(sig_source_vtable, .invoke_batch = ECHO_SOURCE.invoke_batch))

// ---- The functions --------------------------------------------------------------------------------------------------

static void sweep_signatures_and_invocations(void) {
    typedef char id_text[LIBSIG_INVOCATION_ID_TEXT_SIZE];
    SWEEP(sig_signature, TEXT("t"), BYTES("{}"), VALUE(uint64_t));
    SWEEP(sig_signatures, STRICT_CALL, 1, VALUE(uint64_t));
    SWEEP(sig_canonical, BYTES("{}"), HANDLE(text));
    SWEEP(sig_equivalent, BYTES("1"), BYTES("2"), VALUE(bool));
    SWEEP(sig_dedup, STRICT_CALL, 1, VALUE(size_t));
    SWEEP(sig_detect_loops, STRICT_CALL, 1, 0, HANDLE(list));
    SWEEP(sig_similarity, STRICT_CALL, STRICT_CALL, VALUE(double));
    SWEEP(sig_invocation_id_format, ONE(sig_invocation_id, {{1}}), VALUE(id_text));
    SWEEP(sig_invocation_id_parse, TEXT("00000000-0000-4000-8000-000000000001"), VALUE(sig_invocation_id));
    SWEEP(sig_invocation_init, INVOCATION);
    SWEEP(sig_invocation_retry, INVOCATION, OUT(sig_invocation));
    SWEEP(sig_invocation_child, INVOCATION, TEXT("t"), BYTES("{}"), OUT(sig_invocation));
    SWEEP(sig_invocation_elapsed, INVOCATION, VALUE(uint64_t));
}

static void sweep_registries_and_views(void) {
    SWEEP(sig_registry_new, OPTIONAL(sig_registry_options, .view_cache_size = 1), HANDLE(registry));
    SWEEP(sig_registry_register, NEEDED(registry()),
        IN(sig_tool, .declaration = DECLARATION, .vtable = OPTIONAL(sig_tool_vtable, .invoke = ECHO_TOOL.invoke)));
    SWEEP(sig_registry_register_source, NEEDED(registry()), SOURCE("new"));
    SWEEP(sig_registry_replace_source, NEEDED(registry()), SOURCE("source"));
    SWEEP(sig_registry_unregister, NEEDED(registry()), TEXT("tool"));
    SWEEP(sig_registry_unregister_source, NEEDED(registry()), TEXT("source"));
    SWEEP(sig_registry_all, NEEDED(registry()), HANDLE(view));
    SWEEP(sig_registry_view, NEEDED(registry()),
        OPTIONAL(sig_filter, .agent_id = TEXT("a"), .mode = CONSTANT(LIBSIG_MODE_FULL),
            .allow = ONE(sig_str, TEXT("*")), .allow_count = 1, .deny = ONE(sig_str, TEXT("x")), .deny_count = 1,
            .effects = ONE(sig_effect, CONSTANT(0)), .effect_count = 1),
        HANDLE(view));
    SWEEP(sig_registry_clear_views, NEEDED(registry()));
    SWEEP(sig_registry_clear_agent_views, NEEDED(registry()), TEXT("a"));
    SWEEP(sig_view_find, NEEDED(used.view), TEXT("read"), VALUE(size_t));
    SWEEP(sig_view_declaration, NEEDED(used.view), INDEX(0), OUT(sig_declaration));
    SWEEP(sig_view_handler, NEEDED(used.view), INDEX(0), OUT(sig_handler));
}

static void sweep_contexts(void) {
    sig_ruling ruling = LIBSIG_INIT(sig_ruling);
    OK(sig_round_ruling(warned, 0, &ruling, NULL));
    SWEEP(sig_guard_rules, HANDLE(list));
    SWEEP(sig_context_new,
        OPTIONAL(sig_context_options, .session_id = TEXT("s"), .task = TEXT("t"),
            .tuning = OPTIONAL(sig_tuning, .history_size = 1, .low_quality = 0.1),
            .guard =
                OPTIONAL(sig_guard_options, .threshold_count = 1, .exempt = ONE(sig_str, TEXT("x")), .exempt_count = 1,
                    .thresholds = ONE(sig_thresholds,
                        {spoil("an unknown rule", LIBSIG_ERROR_INVALID_ARGUMENT) ? S("?") : ruling.rule, 2, 2}))),
        HANDLE(context));
    SWEEP(sig_context_new,
        NEW(sig_context_options, .guard = NEW(sig_guard_options, .masks = ONE(sig_str, TEXT("x")), .mask_count = 1)),
        HANDLE(context));
    SWEEP(sig_context_snapshot, NEEDED(used.context), HANDLE(text));
    SWEEP(sig_context_restore, BYTES(sig_text_str(snapshot()).ptr), HANDLE(context));
    SWEEP(sig_context_guard_options, NEEDED(used.context), HANDLE(list));
    SWEEP(sig_context_set_guard_options, NEEDED(context()),
        OPTIONAL(sig_guard_options, .exempt = ONE(sig_str, TEXT("x")), .exempt_count = 1,
            .masks = ONE(sig_str, TEXT("x")), .mask_count = 1));
    SWEEP(sig_context_note_user_message, NEEDED(context()));
    SWEEP(sig_context_note_compaction, NEEDED(context()));
    SWEEP(sig_context_record, NEEDED(context()), INVOCATION, CONSTANT(LIBSIG_EFFECT_READ), result());
    SWEEP(sig_context_history, NEEDED(used.context), HANDLE(list));
    SWEEP(sig_context_is_redundant, NEEDED(used.context), MODEL_CALL, VALUE(bool));
    SWEEP(sig_context_recent_tools, NEEDED(used.context), SIZE_MAX, HANDLE(list));
    SWEEP(sig_context_high_performing_tools, NEEDED(used.context), SIZE_MAX, HANDLE(list));
    SWEEP(sig_context_patterns, NEEDED(used.context), HANDLE(list));
    SWEEP(sig_context_effectiveness, NEEDED(used.context), TEXT("read"), OUT(sig_effectiveness));
    SWEEP(sig_context_effectiveness_table, NEEDED(used.context), HANDLE(list));
    SWEEP(
        sig_context_set_effectiveness_table, NEEDED(context()), IN(sig_effectiveness, .tool = TEXT("t"), .uses = 1), 1);
    SWEEP(sig_context_suggest_fallback, NEEDED(used.context), TEXT("t"), NEEDED(used.view), HANDLE(text));
}

static void sweep_guards(void) {
    SWEEP(sig_guard_new, OPTIONAL(sig_guard_options, .masks = ONE(sig_str, TEXT("x")), .mask_count = 1), HANDLE(guard));
    SWEEP(sig_guard_check, NEEDED(guard()), GUARD_CALL, HANDLE(text), spoil_output(sizeof(sig_ruling)));
    SWEEP(sig_guard_observe, NEEDED(guard()), GUARD_CALL,
        IN(sig_result, .status = CONSTANT(LIBSIG_RESULT_OK), .text = BYTES("same"), .state = BYTES("state")),
        HANDLE(text));
    SWEEP(sig_guard_observe, guard(), NEW(sig_guard_call, .tool = S("look")),
        IN(sig_result, .parts = ONE(sig_part, {BYTES("data"), TEXT("image/png")}), .part_count = 1), HANDLE(text));
    SWEEP(sig_guard_note_user_message, NEEDED(guard()));
    SWEEP(sig_guard_note_compaction, NEEDED(guard()));
    SWEEP(sig_guard_snapshot, NEEDED(guard()), HANDLE(text));
    SWEEP(sig_guard_restore, BYTES(sig_text_str(guard_snapshot()).ptr), HANDLE(guard));
}

static void sweep_rounds(void) {
    SWEEP(sig_cancel_new, HANDLE(cancel));
    SWEEP(sig_cancel_trip, NEEDED(cancel()));
    SWEEP(sig_context_dispatch, NEEDED(context()), NEEDED(used.view), MODEL_CALL,
        spoil("too many calls", LIBSIG_ERROR_LIMIT) ? SIZE_MAX : 1, ROUND_OPTIONS, HANDLE(round));
    SWEEP(sig_context_plan, NEEDED(context()), used.view, MODEL_CALL, 1, ROUND_OPTIONS, HANDLE(round));
    SWEEP(sig_round_result, NEEDED(warned), INDEX(0), OUT(sig_result));
    SWEEP(sig_round_invocation, NEEDED(warned), INDEX(0), OUT(sig_invocation));
    SWEEP(sig_round_ruling, NEEDED(warned), INDEX(0), OUT(sig_ruling));
    SWEEP(sig_round_call, NEEDED(warned), INDEX(0), OUT(sig_planned_call));
    SWEEP(sig_round_batch, NEEDED(warned), INDEX(0), OUT(sig_batch));
    SWEEP(sig_round_start, NEEDED(open_round()), INDEX(0));
    SWEEP(sig_round_complete, NEEDED(open_round()), INDEX(0), result());
    SWEEP(sig_round_abandon, NEEDED(open_round()), INDEX(0), BYTES("why"));
    SWEEP(sig_round_retry, NEEDED(open_round()), INDEX(0), result(), OUT(sig_invocation));
    SWEEP(sig_round_plan_children, NEEDED(open_round()), INDEX(0), MODEL_CALL, 1, HANDLE(round));
    SWEEP(sig_round_finish, NEEDED(open_round()));
}

static void sweep_open_rounds(void) {
    SWEEP(sig_context_open, NEEDED(context()), used.view, ROUND_OPTIONS, HANDLE(round));
    SWEEP(sig_round_add, NEEDED(unsealed_round()), MODEL_CALL, plain_output(sizeof(size_t), NULL));
    SWEEP(sig_round_seal, NEEDED(unsealed_round()));
    SWEEP(sig_round_run, NEEDED(open_round()), plain_output(sizeof(size_t), NULL));
    SWEEP(sig_round_decide, NEEDED(held_round()), INDEX(0), GATE_ANSWER);
    SWEEP(sig_round_interrupt, NEEDED(stepped_round()), BYTES("why"));
    SWEEP(sig_round_snapshot, NEEDED(held_round()), HANDLE(text));
    SWEEP(sig_round_suspend, NEEDED(held_round()), HANDLE(text));
    SWEEP(sig_round_restore, BYTES(sig_text_str(round_snapshot()).ptr), used.view, ROUND_OPTIONS, HANDLE(context),
        HANDLE(round));
    SWEEP(sig_round_step, NEEDED(open_round()), OUT(sig_step));
    SWEEP(sig_round_run_batch, NEEDED(stepped_round()), INDEX(0));
    SWEEP(sig_round_end_batch, NEEDED(stepped_round()), INDEX(0), BYTES("why"));
    SWEEP(sig_round_advance, NEEDED(stepped_round()), TIME_US);
}

// A hook may answer many times, so one callback serves every attempt.
static void sweep_gate(void *swept, const sig_planned_call *call, const sig_gate *gate) {
    (void)call;
    SWEEP(sig_gate_decide, NEEDED(gate), GATE_ANSWER);
    OK(sig_gate_decide(gate, NEW(sig_gate_answer, .action = LIBSIG_GATE_ALLOW), NULL));
    bump(swept);
}

static void sweep_rewriter(
    void *swept, const sig_planned_call *call, const sig_result *shown, const sig_rewrite *rewrite) {
    (void)call, (void)shown;
    SWEEP(sig_rewrite_replace, NEEDED(rewrite), result());
    bump(swept);
}

static void sweep_hooks(void) {
    int swept = 0;
    sig_context *own;
    sig_round *round;
    sig_round_options *options = NEW(sig_round_options, .user = &swept, .gate = sweep_gate, .rewriter = sweep_rewriter);
    OK(sig_context_new(NULL, &own, NULL));
    OK(sig_context_dispatch(own, used.view, CALLS(CALL("read", "{}")), options, &round, NULL));
    CHECK_EQ(swept, 2);
    sig_round_free(round);
    sig_context_free(own);
}

// Each attempt takes a job of its own from one large batch.
static void sweep_batch(void *swept, const sig_job *const *jobs, size_t count) {
    size_t taken = 0;
#define JOB NEEDED((CHECK(taken < count), jobs[taken++]))
    SWEEP(sig_job_complete, JOB, result());
    SWEEP(sig_job_fail_batch, JOB, BYTES("why"));
    SWEEP(sig_job_retry, JOB, result(), OUT(sig_invocation));
    SWEEP(sig_job_dispatch_children, JOB, MODEL_CALL, 1, HANDLE(round));
    *(bool *)swept = true;
}

static void sweep_jobs(void) {
    sig_call calls[256];
    host h = {0};
    bool swept = false;
    for (size_t i = 0; i < COUNT(calls); i++) calls[i] = CALL("job", "{}");
    OK(sig_registry_register_source(used.registry, NEW(sig_source, .name = S("jobs"), .user = &swept,
        .declarations = NEW(sig_declaration, .name = S("job")), .declaration_count = 1,
        .vtable = NEW(sig_source_vtable, .invoke_batch = sweep_batch)), NULL));
    OK(sig_registry_all(used.registry, &h.view, NULL));
    OK(sig_context_new(NULL, &h.context, NULL));
    sig_round_free(dispatch(&h, calls, COUNT(calls)));
    CHECK(swept);
    sig_context_free(h.context);
    sig_view_free(h.view);
}

static void sweep_formats(void) {
    SWEEP(sig_format_render_tools, FORMAT, NEEDED(used.view), OPTIONAL(sig_render_options, .max_tools = 1),
        HANDLE(text), HANDLE(list));
    SWEEP(sig_format_parse_calls, FORMAT, BYTES(REQUEST), HANDLE(list));
    SWEEP(sig_format_render_results, FORMAT,
        spoil("an open round", LIBSIG_ERROR_BUSY) ? open_round() : NEEDED(warned), HANDLE(text));
    SWEEP(sig_format_render_results_of, FORMAT, MODEL_CALL,
        IN(sig_result, .status = CONSTANT(LIBSIG_RESULT_OK), .text = BYTES("ok")), 1, TEXT("notice"), HANDLE(text));
    SWEEP(sig_format_render_results_with, FORMAT, NEEDED(warned), RESULT_OPTIONS, HANDLE(text));
    SWEEP(sig_format_render_results_of_with, FORMAT, MODEL_CALL, IN(sig_result, .text = BYTES("ok")), 1, TEXT("notice"),
        RESULT_OPTIONS, HANDLE(text));
    SWEEP(sig_mcp_tools_new, OPTIONAL(sig_mcp_options, .access = CONSTANT(1), .prefix = TEXT("p_")), HANDLE(mcp_tools));
    SWEEP(sig_mcp_tools_add_page, NEEDED(mcp_tools()), BYTES("{\"tools\":[],\"nextCursor\":\"c\"}"), HANDLE(text));
    SWEEP(sig_mcp_tools_declarations, NEEDED(mcp_tools()), HANDLE(list));
    SWEEP(sig_mcp_tools_original_name, NEEDED(mcp_tools()), TEXT("t"), HANDLE(text));
    SWEEP(sig_mcp_parse_result, BYTES(REPLY), HANDLE(list));
}

static void sweep_lists(void) {
    SWEEP(sig_list_name, LIST(names, rows), INDEX(0), VALUE(sig_str));
    SWEEP(sig_list_record, LIST(records, names), INDEX(2), OUT(sig_record));
    SWEEP(sig_list_pattern, LIST(patterns, names), INDEX(0), OUT(sig_pattern));
    SWEEP(sig_list_effectiveness, LIST(rows, names), INDEX(0), OUT(sig_effectiveness));
    SWEEP(sig_list_omitted, LIST(omissions, names), INDEX(0), OUT(sig_omitted));
    SWEEP(sig_list_calls, LIST(parsed_calls, names), VALUE(const sig_call *));
    SWEEP(sig_list_declaration, LIST(declarations, names), INDEX(0), OUT(sig_declaration));
    SWEEP(sig_list_result, LIST(results, names), INDEX(0), OUT(sig_result));
    SWEEP(sig_list_guard_options, LIST(guard_options, names), INDEX(0), OUT(sig_guard_options));
}

static void functions_without_a_status_take_null(void) {
#define GIVES(function, test) (sweep_note(#function), CHECK(function test))
#define ZERO(function) GIVES(function, (NULL) == 0)
#define EMPTY(function) GIVES(function, (NULL).len == 0)
#define FREES(function) (sweep_note(#function), function(NULL))
    GIVES(sig_abi_version, () == LIBSIG_ABI_VERSION);
    sweep_note("sig_version"), CHECK_STR(S(sig_version()), LIBSIG_VERSION);
    GIVES(sig_error_message, (NULL)[0] == '\0');
    GIVES(sig_error_offset, (NULL) == -1), GIVES(sig_error_index, (NULL) == -1);
    ZERO(sig_list_count), ZERO(sig_cancel_is_tripped), ZERO(sig_view_count);
    ZERO(sig_registry_count), ZERO(sig_registry_cached_views);
    ZERO(sig_round_count), ZERO(sig_round_verdict), ZERO(sig_round_ruling_count), ZERO(sig_round_batch_count);
    ZERO(sig_job_invocation), ZERO(sig_job_index), ZERO(sig_job_user);
    ZERO(sig_job_is_ordered), ZERO(sig_job_is_cancelled), ZERO(sig_job_has_result);
    EMPTY(sig_text_str), EMPTY(sig_context_session_id), EMPTY(sig_context_task), EMPTY(sig_round_notice);
    EMPTY(sig_call_id), GIVES(sig_format_block_media_type, (0).len == 0);
    FREES(sig_error_free), FREES(sig_text_free), FREES(sig_list_free), FREES(sig_cancel_free), FREES(sig_view_free);
    FREES(sig_registry_free), FREES(sig_context_free), FREES(sig_round_free), FREES(sig_mcp_tools_free);
    FREES(sig_guard_free);
}

int main(int argc, char **argv) {
    CHECK_EQ(argc, 2);
    sig_str only_read = LIBSIG_STR("read");
    host_open(&used, NULL);
    sig_view_free(used.view);
    OK(sig_registry_view(used.registry, NEW(sig_filter, .allow = &only_read, .allow_count = 1), &used.view, NULL));
    for (int i = 0; i < 2; i++) play(&used, "read", "[1]");
    warned = dispatch(&used, CALLS(CALL("read", "[1]")));

    sweep_signatures_and_invocations();
    sweep_registries_and_views();
    sweep_contexts();
    sweep_guards();
    sweep_rounds();
    sweep_open_rounds();
    sweep_hooks();
    sweep_jobs();
    sweep_formats();
    sweep_lists();
    functions_without_a_status_take_null();
    sweep_check_covers(argv[1]);

    sig_round_free(warned);
    host_close(&used);
}
