#include "support.h"

#define JSON(...) #__VA_ARGS__

// In each format: a response with one call, what its tool list says, and the answer to the call.
static const struct {
    sig_format format;
    const char *response, *tool, *answer;
} EXCHANGES[] = {
    {LIBSIG_FORMAT_OPENAI_CHAT,
        JSON({"role":"assistant","tool_calls":[{"id":"c","function":{"name":"read","arguments":"{\"a\": 1}"}}]}),
        JSON("function":{"name":"read"), JSON([{"role":"tool","tool_call_id":"c","content":"{\"a\": 1}"}])},
    {LIBSIG_FORMAT_OPENAI_RESPONSES,
        JSON([{"type":"function_call","call_id":"c","name":"read","arguments":"{\"a\": 1}"}]),
        JSON("type":"function","name":"read"),
        JSON([{"type":"function_call_output","call_id":"c","output":"{\"a\": 1}"}])},
    {LIBSIG_FORMAT_ANTHROPIC, JSON([{"type":"tool_use","id":"c","name":"read","input":{"a": 1}}]), JSON("input_schema"),
        JSON([{"role":"user","content":)
        JSON([{"type":"tool_result","tool_use_id":"c","content":"{\"a\": 1}","is_error":false}]}])},
    {LIBSIG_FORMAT_GEMINI, JSON([{"functionCall":{"name":"read","args":{"a": 1}}}]), JSON("functionDeclarations"),
        JSON([{"role":"user","parts":[{"functionResponse":{"name":"read","response":{"output":"{\"a\": 1}"}}}]}])},
    {LIBSIG_FORMAT_MCP, JSON({"name":"read","arguments":{"a": 1}}), JSON("inputSchema"),
        JSON([{"resultType":"complete","content":[{"type":"text","text":"{\"a\": 1}"}],"isError":false}])},
    {LIBSIG_FORMAT_BEDROCK_CONVERSE, JSON([{"toolUse":{"toolUseId":"c","name":"read","input":{"a": 1}}}]),
        JSON("toolSpec"),
        JSON([{"role":"user","content":[{"toolResult":{"toolUseId":"c","content":[{"text":"{\"a\": 1}"}]}}]}])},
};

static void a_turn_goes_through_each_format(void) {
    for (size_t i = 0; i < COUNT(EXCHANGES); i++) {
        host h;
        sig_format format = EXCHANGES[i].format;
        sig_text *json;
        sig_list *list;
        host_open(&h, NULL);
        OK(sig_format_render_tools(format, h.view, NULL, &json, &list, NULL));
        CHECK(contains(sig_text_str(json), EXCHANGES[i].tool) && sig_list_count(list) == 0);
        sig_text_free(json);
        sig_list_free(list);

        const sig_call *calls;
        char *response = strdup(EXCHANGES[i].response);
        OK(sig_format_parse_calls(format, S(response), &list, NULL));
        free(response);
        OK(sig_list_calls(list, &calls, NULL));
        sig_round *round = dispatch(&h, calls, sig_list_count(list));
        sig_result result = result_at(round, 0);
        OK(sig_format_render_results_of(format, calls, &result, 1, S(NULL), &json, NULL));
        CHECK_TEXT(json, EXCHANGES[i].answer);
        result.text = S("redacted, though its parts are not");
        FAILS(INVALID_ARGUMENT, sig_format_render_results_of(format, calls, &result, 1, S(NULL), &json, NULL));
        sig_list_free(list);
        OK(sig_format_render_results(format, round, &json, NULL));
        CHECK_TEXT(json, EXCHANGES[i].answer);

        FAILS(FORMAT, sig_format_parse_calls(format, S(JSON({"error":{"message":"overloaded"}})), &list, NULL));
        sig_round_free(round);
        host_close(&h);
    }
}

static void a_tool_past_a_limit_is_left_out_with_its_reason(void) {
    host h;
    sig_text *json;
    sig_list *left_out;
    sig_omitted omitted = LIBSIG_INIT(sig_omitted);
    host_open(&h, NULL);
    sig_render_options *options = NEW(sig_render_options, .max_name_length = 4);
    OK(sig_format_render_tools(LIBSIG_FORMAT_ANTHROPIC, h.view, options, &json, &left_out, NULL));
    host_close(&h);
    CHECK(contains(sig_text_str(json), "find") && !contains(sig_text_str(json), "fetch"));
    CHECK_EQ(sig_list_count(left_out), 2);
    OK(sig_list_omitted(left_out, 0, &omitted, NULL));
    CHECK_STR(omitted.tool, "fetch");
    CHECK(omitted.reason.len > 0);
    sig_text_free(json);
    sig_list_free(left_out);
}

static void an_mcp_servers_tools_load_page_by_page(void) {
    sig_str first = S(JSON({"tools":[{"name":"look","annotations":{"readOnlyHint":true}}],"nextCursor":""}));
    sig_str last = S(JSON({"tools":[{"name":"edit","inputSchema":{ "type": "object" }}]}));
    sig_mcp_tools *tools;
    sig_text *text;
    sig_list *list;
    OK(sig_mcp_tools_new(NEW(sig_mcp_options, .trust_annotations = true, .prefix = S("fs_")), &tools, NULL));
    OK(sig_mcp_tools_add_page(tools, first, &text, NULL));
    CHECK(text);
    CHECK_TEXT(text, "");
    FAILS(FORMAT, sig_mcp_tools_add_page(tools, S(JSON({"tools":[{"name":"lost"},{}]})), &text, NULL));
    OK(sig_mcp_tools_add_page(tools, last, &text, NULL));
    CHECK(!text);
    OK(sig_mcp_tools_original_name(tools, S("fs_edit"), &text, NULL));
    CHECK_TEXT(text, "edit");
    FAILS(NOT_FOUND, sig_mcp_tools_original_name(tools, S("fs_lost"), &text, NULL));
    OK(sig_mcp_tools_declarations(tools, &list, NULL));
    sig_mcp_tools_free(tools);

    sig_declaration look = LIBSIG_INIT(sig_declaration), edit = look;
    CHECK_EQ(sig_list_count(list), 2);
    OK(sig_list_declaration(list, 0, &look, NULL));
    OK(sig_list_declaration(list, 1, &edit, NULL));
    CHECK_STR(look.name, "fs_look");
    CHECK(look.effect == LIBSIG_EFFECT_READ && look.access == LIBSIG_ACCESS_READ && edit.access == LIBSIG_ACCESS_WRITE);
    CHECK_STR(edit.schema, JSON({ "type": "object" }));

    sig_registry *registry;
    sig_view *view;
    sig_str denied = S("edit");
    OK(sig_registry_new(NULL, &registry, NULL));
    OK(sig_registry_register(registry, NEW(sig_tool, .declaration = &look), NULL));
    OK(sig_registry_register(registry, NEW(sig_tool, .declaration = &edit), NULL));
    sig_list_free(list);
    OK(sig_registry_view(
        registry, NEW(sig_filter, .mode = LIBSIG_MODE_FULL, .deny = &denied, .deny_count = 1), &view, NULL));
    sig_registry_free(registry);
    OK(sig_view_declaration(view, 0, &look, NULL));
    CHECK(sig_view_count(view) == 1 && look.alias_count == 1);
    CHECK_STR(look.aliases[0], "look");
    sig_view_free(view);
}

static void an_mcp_result_is_read_with_its_parts(void) {
    sig_list *list;
    sig_result result = LIBSIG_INIT(sig_result);
    OK(sig_mcp_parse_result(S(JSON({"isError":true,"content":[{"type":"text","text":"no"},
        {"type":"image","mimeType":"image/png","data":"UE5H"}]})), &list, NULL));
    OK(sig_list_result(list, 0, &result, NULL));
    CHECK(result.status == LIBSIG_RESULT_ERROR && result.part_count == 2);
    CHECK_STR(result.text, "no");
    CHECK_STR(result.parts[1].data, "PNG");
    CHECK_STR(result.parts[1].media_type, "image/png");
    sig_list_free(list);
}

static void an_edit_of_a_parsed_result_wins(void) {
    host h;
    sig_list *list;
    sig_result by_text = LIBSIG_INIT(sig_result);
    OK(sig_mcp_parse_result(S(JSON({"content":[{"type":"image","mimeType":"image/png","data":"UE5H"},
        {"type":"text","text":"secret"}],"structuredContent":{"key":"secret"}})), &list, NULL));
    OK(sig_list_result(list, 0, &by_text, NULL));
    sig_result by_parts = by_text;
    by_parts.parts = (sig_part[]){by_text.parts[0], {.data = S("redacted")}};
    by_parts.part_count = 2;
    by_text.text = S("redacted");

    host_open(&h, NULL);
    sig_round *round = plan(&h, CALLS(CALL("pay", "1"), CALL("pay", "2")));
    OK(sig_round_complete(round, 0, &by_text, NULL));
    OK(sig_round_complete(round, 1, &by_parts, NULL));
    OK(sig_round_finish(round, NULL));
    for (size_t i = 0; i < 2; i++) {
        CHECK_EQ(result_at(round, i).part_count, 2);
        CHECK_STR(result_at(round, i).parts[0].data, "PNG");
        CHECK_STR(result_at(round, i).text, "redacted");
    }
    sig_round_free(round);
    sig_list_free(list);
    host_close(&h);
}

static void a_call_brings_its_envelope_to_its_result(void) {
    host h;
    sig_list *list;
    sig_text *json;
    const sig_call *calls;
    host_open(&h, NULL);
    OK(sig_format_parse_calls(LIBSIG_FORMAT_OPENAI_RESPONSES, S(JSON([
        {"type":"function_call","call_id":"a","name":"read","arguments":"{}","caller":{"type":"program"}},
        {"type":"function_call","call_id":"b","name":"write","arguments":"","status":"incomplete"}])), &list, NULL));
    OK(sig_list_calls(list, &calls, NULL));
    CHECK_STR(sig_call_id(&calls[0]), "a");

    sig_round *round = dispatch(&h, calls, 2);
    CHECK_STR(planned_at(round, 0).id, "a");
    CHECK(contains(planned_at(round, 0).envelope, "program"));
    CHECK_EQ(planned_at(round, 1).refusal, LIBSIG_REFUSAL_INVALID_ARGUMENTS);
    CHECK_EQ(h.tools.calls, 1);
    sig_result result = result_at(round, 0);
    OK(sig_format_render_results_of(LIBSIG_FORMAT_OPENAI_RESPONSES, calls, &result, 1, S(NULL), &json, NULL));
    CHECK_TEXT(json, JSON([{"type":"function_call_output","call_id":"a","output":"{}","caller":{"type":"program"}}]));
    sig_list_free(list);
    OK(sig_format_render_results(LIBSIG_FORMAT_OPENAI_RESPONSES, round, &json, NULL));
    CHECK(contains(sig_text_str(json), JSON("call_id":"a","output":"{}","caller":{"type":"program"})));
    sig_text_free(json);
    sig_round_free(round);
    host_close(&h);

    CHECK_EQ(sig_call_id(&(sig_call){.id = {"a\0\xff{", 4}}).len, 4);
}

static void fields_blocks_and_options_reach_the_provider(void) {
    host h;
    sig_text *json;
    sig_list *omitted;
    host_open(&h, NULL);
    sig_str fields = S(JSON({"anthropic":{"defer_loading":true}}));
    host_add(&h, *NEW(sig_declaration, .name = S("rare"), .provider_fields = fields), NULL, NULL);
    OK(sig_format_render_tools(LIBSIG_FORMAT_ANTHROPIC, h.view, NULL, &json, &omitted, NULL));
    CHECK(contains(sig_text_str(json), JSON("defer_loading":true)));
    sig_text_free(json);
    sig_list_free(omitted);
    host_close(&h);

    sig_format format = LIBSIG_FORMAT_GEMINI;
    sig_part parts[] = {{S(JSON({"fileData":{}})), sig_format_block_media_type(format)}, {S("PNG"), S("image/png")}};
    OK(sig_format_render_results_of_with(format, (sig_call[]){CALL("t", "{}")},
        NEW(sig_result, .parts = parts, .part_count = 2), 1, S("Stop."),
        NEW(sig_result_options, .notice_in_result = true, .max_image_bytes = 2), &json, NULL));
    CHECK(contains(sig_text_str(json), JSON("parts":[{"fileData":{}}])));
    CHECK(contains(sig_text_str(json), "are not shown]\\n<libsig_notice>"));
    sig_text_free(json);
}

int main(void) {
    a_call_brings_its_envelope_to_its_result();
    fields_blocks_and_options_reach_the_provider();
    a_turn_goes_through_each_format();
    a_tool_past_a_limit_is_left_out_with_its_reason();
    an_mcp_servers_tools_load_page_by_page();
    an_mcp_result_is_read_with_its_parts();
    an_edit_of_a_parsed_result_wins();
}
