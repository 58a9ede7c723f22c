const std = @import("std");
const testing = std.testing;
const gpa = testing.allocator;

const sig = @import("sig");
const support = @import("support.zig");

fn converse(allocator: std.mem.Allocator) !void {
    const host: support.Host = try .init(.{});
    defer host.deinit();
    try host.registry.register(.{ .name = "echo", .freeform = true }, support.echo, null);
    try host.registry.register(.{ .name = "long_winded" }, support.echo, null);
    const view = try host.registry.all();
    defer view.deinit();
    const format: sig.Format = .openai_responses;

    const tools = try format.renderTools(allocator, view, .{ .max_name_length = .at(4) });
    defer tools.deinit();
    try support.expectContains(tools.json, "\"name\":\"echo\"");
    try testing.expectEqual(1, tools.omitted.items.len);
    try testing.expectEqualStrings("long_winded", tools.omitted.items[0].tool);
    try support.expectContains(tools.omitted.items[0].reason, "4");

    const calls = try format.parseCalls(allocator,
        \\[{"type":"custom_tool_call","call_id":"c1","name":"echo","input":"hello"}]
    , null);
    defer calls.deinit();
    try testing.expectEqualDeep(&[_]sig.Call{.{
        .id = "c1",
        .tool = "echo",
        .args = "hello",
        .custom = true,
    }}, calls.items);

    const round = try host.context.dispatch(view, calls.items, .{});
    defer round.deinit();
    const results = try format.renderResults(allocator, round);
    defer allocator.free(results);
    try testing.expectEqualStrings(
        \\[{"type":"custom_tool_call_output","call_id":"c1","output":"hello"}]
    , results);
}

test "tools, calls and results cross a provider's format, and leak nothing when memory runs out" {
    try testing.checkAllAllocationFailures(gpa, converse, .{});
}

test "results that the host has redacted are rendered with a notice" {
    const calls = [_]sig.Call{ .{ .id = "a", .tool = "env" }, .{ .id = "b", .tool = "ls" } };
    const results = [_]sig.Result{ .{ .text = "[redacted]", .metadata = .{ .confidence = 1 } }, .{ .text = "empty" } };
    const json = try sig.Format.openai_chat.renderResultsOf(gpa, &calls, &results, "Try another way.", null);
    defer gpa.free(json);
    try support.expectContains(json, "\"tool_call_id\":\"a\",\"content\":\"[redacted]\"");
    try support.expectContains(json, "\"tool_call_id\":\"b\",\"content\":\"empty\"");
    try support.expectContains(json, "Try another way.");
    try testing.expectError(error.InvalidArgument, sig.Format.mcp.renderResultsOf(gpa, &calls, &.{}, null, null));
}

test "a call brings its envelope to its result" {
    const host: support.Host = try .init(.{});
    defer host.deinit();
    const calls = try sig.Format.anthropic.parseCalls(gpa,
        \\{"type":"tool_use","id":"t1","name":"click","toolset_name":"browser"}
    , null);
    defer calls.deinit();
    try testing.expectEqualStrings("t1", calls.items[0].id);

    const round = try host.context.open(null, .{});
    defer round.deinit();
    _ = try round.add(calls.items[0], null);
    try testing.expectEqualStrings(calls.items[0].envelope, (try round.call(0)).envelope);
    _ = try round.finish();
    const json = try sig.Format.anthropic.renderResults(gpa, round);
    defer gpa.free(json);
    try support.expectContains(json, "\"tool_use_id\":\"t1\"");
    try support.expectContains(json, "\"toolset_name\":\"browser\"");
}

test "fields, blocks and options reach the provider" {
    const registry = try sig.Registry.init(.{});
    defer registry.deinit();
    const fields = "{\"bedrock_converse\":{\"strict\":true}}";
    try registry.register(.{ .name = "t", .provider_fields = fields }, support.echo, null);
    const view = try registry.all();
    defer view.deinit();
    const tools = try sig.Format.bedrock_converse.renderTools(gpa, view, .{});
    defer tools.deinit();
    try support.expectContains(tools.json, "\"strict\":true");

    const format: sig.Format = .gemini;
    const results = [_]sig.Result{.{ .parts = &.{ format.block("{\"fileData\":{}}"), .init("PNG", "image/png") } }};
    const options: sig.ResultOptions = .{ .notice_in_result = true, .max_image_bytes = .at(2) };
    const json = try format.renderResultsOfWith(gpa, &.{.{ .tool = "t" }}, &results, "Stop.", options);
    defer gpa.free(json);
    try support.expectContains(json, "\"parts\":[{\"fileData\":{}}]");
    try support.expectContains(json, "are not shown]\\n<libsig_notice>");
}

test "a provider's cap on tools can be moved" {
    const registry = try sig.Registry.init(.{});
    defer registry.deinit();
    try registry.registerSource("s", &.{ .{ .name = "a" }, .{ .name = "b" } }, sig.HostRun{}, null);
    const view = try registry.all();
    defer view.deinit();
    const tools = try sig.Format.anthropic.renderTools(gpa, view, .{ .max_tools = .at(1) });
    defer tools.deinit();
    try testing.expectEqualStrings("b", tools.omitted.items[0].tool);
}

test "a response may have no calls, and an API error keeps its message" {
    const calls = try sig.Format.openai_chat.parseCalls(gpa, "{\"role\":\"assistant\",\"content\":\"Done.\"}", null);
    defer calls.deinit();
    try testing.expectEqual(0, calls.items.len);

    var diagnostics: sig.Diagnostics = .{};
    defer diagnostics.deinit();
    try testing.expectError(
        error.Format,
        sig.Format.openai_chat.parseCalls(gpa, "{\"error\":{\"message\":\"overloaded\"}}", &diagnostics),
    );
    try support.expectContains(diagnostics.message, "overloaded");
}

const first_page =
    \\{"tools":[{"name":"files.read","description":"Reads.","inputSchema":{"type":"object"},
    \\  "annotations":{"readOnlyHint":true}}],"nextCursor":""}
;

/// Answers each call with the name that the server knows it by, as the server's own result.
const McpClient = struct {
    tools: *sig.McpTools,

    pub fn invokeBatch(client: *McpClient, jobs: []const *const sig.Job) !void {
        for (jobs) |job| {
            const name = try client.tools.originalName(gpa, job.tool());
            defer gpa.free(name);
            const reply = try std.json.Stringify.valueAlloc(gpa, .{
                .content = .{.{ .type = "text", .text = name }},
                .isError = true,
            }, .{});
            defer gpa.free(reply);
            const result = try sig.parseMcpResult(reply, null);
            defer result.deinit();
            try job.complete(result.value, null);
        }
    }
};

test "an MCP server's tools load page by page, and serve as a source" {
    var client: McpClient = .{ .tools = try .init(.{ .trust_annotations = true, .prefix = "fs_" }) };
    defer client.tools.deinit();
    const cursor = (try client.tools.addPage(gpa, first_page, null)).?;
    defer gpa.free(cursor);
    try testing.expectEqualStrings("", cursor);
    try testing.expectError(error.Format, client.tools.addPage(gpa, "{\"tools\":1}", null));
    try testing.expectEqual(
        null,
        try client.tools.addPage(gpa, "{\"tools\":[{\"name\":\"rm\",\"inputSchema\":{}}]}", null),
    );
    try testing.expectError(error.NotFound, client.tools.originalName(gpa, "rm"));

    const declarations = try client.tools.declarations(gpa);
    defer declarations.deinit();
    try testing.expectEqual(2, declarations.items.len);
    const read = declarations.items[0];
    try testing.expectStringStartsWith(read.name, "fs_files_read");
    try testing.expectEqualStrings("Reads.", read.description);
    try testing.expectEqualStrings("{\"type\":\"object\"}", read.schema);
    try testing.expect(read.effect == .read and read.access == .read);

    const host: support.Host = try .init(.{});
    defer host.deinit();
    try host.registry.registerSource("fs", declarations.items, &client, null);
    try testing.expectEqualDeep(&[_][]const u8{ "files.read", "fs_files.read" }, read.aliases);
    const denying = try host.registry.view(.{ .mode = .full, .deny = &.{"*.read"} }, null);
    defer denying.deinit();
    try testing.expectEqual(1, denying.count());
    const round = try host.dispatch(&.{.{ .tool = read.name }}, .{});
    defer round.deinit();
    try support.expectStatuses(&.{.@"error"}, round);
    try testing.expectEqualStrings("files.read", (try round.result(0)).text);
    try testing.expectError(error.Format, sig.parseMcpResult("[]", null));
}

test "an untrusted server's tools have no effect declared, and can be opened to all" {
    const tools = try sig.McpTools.init(.{ .access = .open });
    defer tools.deinit();
    gpa.free((try tools.addPage(gpa, first_page, null)).?);
    const declarations = try tools.declarations(gpa);
    defer declarations.deinit();
    try testing.expect(declarations.items[0].effect == .unknown and declarations.items[0].access == .open);
}
