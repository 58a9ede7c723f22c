//! The code of docs/zig.md, and its tests.

const std = @import("std");
const sig = @import("sig");

fn runGuarded(gpa: std.mem.Allocator, guard: *sig.Guard, call: sig.GuardCall, out: *std.Io.Writer) !void {
    if (try guard.check(call, null)) |ruling| {
        defer ruling.deinit();
        try out.print("{s}\n", .{ruling.value.message});
        return if (ruling.value.verdict == .stop) error.AgentIsLooping;
    }
    const result: sig.Result = .{ .text = "README.md" }; // run the tool here
    try out.print("{s}\n", .{result.text});
    if (try guard.observe(gpa, call, result, null)) |notice| {
        defer gpa.free(notice);
        try out.print("{s}\n", .{notice});
    }
}

const Notes = struct {
    text: []const u8,

    pub fn invoke(notes: *Notes, job: *const sig.Job) !void {
        try job.complete(.{ .text = notes.text }, null);
    }
};

fn runAgent(responses: []const []const sig.Call, out: *std.Io.Writer) !void {
    var notes: Notes = .{ .text = "buy milk" };
    const registry = try sig.Registry.init(.{});
    defer registry.deinit();
    try registry.register(.{ .name = "read_notes", .effect = .read }, &notes, null);
    const view = try registry.view(.{}, null);
    defer view.deinit();
    const context = try sig.Context.init(.{});
    defer context.deinit();

    for (responses) |calls| {
        const round = try context.dispatch(view, calls, .{});
        defer round.deinit();
        var results = round.results();
        while (try results.next()) |result| try out.print("{s}\n", .{result.text});
        if (round.notice()) |notice| try out.print("{s}\n", .{notice});
        if (round.verdict() == .stop) return error.AgentIsLooping;
    }
}

fn answer(gpa: std.mem.Allocator, context: *sig.Context, view: *sig.View, response: []const u8) ![]u8 {
    const calls = try sig.Format.anthropic.parseCalls(gpa, response, null);
    defer calls.deinit();
    const round = try context.plan(view, calls.items, .{});
    defer round.deinit();

    var batches = round.batches();
    while (try batches.next()) |batch| for (batch.calls) |index| {
        try round.start(index);
        const call = try round.call(index);
        try round.complete(index, .{ .text = call.invocation.args }, null); // run the tool here
    };
    try round.finish();
    return sig.Format.anthropic.renderResults(gpa, round);
}

const Policy = struct {
    secret: []const u8,

    pub fn gate(_: Policy, _: std.mem.Allocator, call: sig.PlannedCall) !sig.GateAnswer {
        // A call that the guard blocked stays blocked, so nobody need be asked.
        return .{ .action = if (call.effect == .read or call.decision == .refuse) .allow else .hold };
    }

    pub fn rewriter(policy: Policy, arena: std.mem.Allocator, _: sig.PlannedCall, result: sig.Result) !?sig.Result {
        var edited = result;
        edited.text = try std.mem.replaceOwned(u8, arena, result.text, policy.secret, "***");
        return edited;
    }
};

fn runApproved(context: *sig.Context, view: *sig.View, policy: *const Policy, calls: []const sig.Call) !*sig.Round {
    const round = try context.plan(view, calls, .{ .hooks = .of(policy), .timeout_us = 30 * std.time.us_per_s });
    errdefer round.deinit();
    while (try round.run() > 0) for (0..round.count()) |index| {
        if ((try round.call(index)).held) try round.decide(index, .{ .action = .allow }, null); // ask the user here
    };
    try round.finish();
    return round;
}

fn printCanonical(gpa: std.mem.Allocator, args: []const u8, out: *std.Io.Writer) !void {
    var diagnostics: sig.Diagnostics = .{};
    defer diagnostics.deinit();
    const text = sig.canonical(gpa, args, &diagnostics) catch |err| {
        return out.print("{t} at {?d}: {s}", .{ err, diagnostics.offset, diagnostics.message });
    };
    defer gpa.free(text);
    try out.writeAll(text);
}

const testing = std.testing;
const support = @import("support.zig");

test "each line of Zig on the page is compiled, here or in build.zig" {
    var blocks = std.mem.splitSequence(u8, @embedFile("zig.md"), "```zig\n");
    _ = blocks.first();
    try support.expectContains(@embedFile("docs.zig"), code(blocks.next().?));
    var lines = std.mem.tokenizeScalar(u8, code(blocks.next().?), '\n');
    while (lines.next()) |line| try support.expectContains(@embedFile("build.zig"), line);
    try testing.expect(blocks.peek() != null);
    while (blocks.next()) |block| try support.expectContains(@embedFile("docs.zig"), code(block));
}

fn code(block: []const u8) []const u8 {
    return block[0..std.mem.indexOf(u8, block, "```").?];
}

test runGuarded {
    var out: std.Io.Writer.Allocating = .init(testing.allocator);
    defer out.deinit();
    const guard = try sig.Guard.init(.{}, null);
    defer guard.deinit();
    const call: sig.GuardCall = .{ .tool = "ls" };
    for ([_][]const u8{ "README.md", "README.md", "README.md\nWarning", "Not run", "Not run" }) |start| {
        out.clearRetainingCapacity();
        try runGuarded(testing.allocator, guard, call, &out.writer);
        try testing.expectStringStartsWith(out.written(), start);
    }
    try testing.expectError(error.AgentIsLooping, runGuarded(testing.allocator, guard, call, &out.writer));
}

test runAgent {
    var out: std.Io.Writer.Allocating = .init(testing.allocator);
    defer out.deinit();
    const responses: [6][]const sig.Call = @splat(&.{.{ .tool = "read_notes" }});
    try runAgent(responses[0..2], &out.writer);
    try testing.expectEqualStrings("buy milk\nbuy milk\n", out.written());
    try testing.expectError(error.AgentIsLooping, runAgent(&responses, &out.writer));
}

test answer {
    const host: support.Host = try .init(.{});
    defer host.deinit();
    try host.registry.register(.{ .name = "echo" }, sig.HostRun{}, null);
    const view = try host.registry.all();
    defer view.deinit();
    const messages = try answer(testing.allocator, host.context, view,
        \\[{"type":"tool_use","id":"t1","name":"echo","input":{"n":1}}]
    );
    defer testing.allocator.free(messages);
    try support.expectContains(messages,
        \\"tool_use_id":"t1","content":"{\"n\":1}"
    );
}

test runApproved {
    const host: support.Host = try .init(.{});
    defer host.deinit();
    try host.registry.register(.{ .name = "echo", .freeform = true }, support.echo, null);
    const view = try host.registry.all();
    defer view.deinit();
    const calls = [_]sig.Call{.{ .tool = "echo", .args = "key hunter2" }};
    const round = try runApproved(host.context, view, &.{ .secret = "hunter2" }, &calls);
    defer round.deinit();
    try testing.expectEqualStrings("key ***", (try round.result(0)).text);
}

test Policy {
    const context = try sig.Context.init(.{});
    defer context.deinit();
    const policy: Policy = .{ .secret = "hunter2" };
    for ([_]bool{ true, true, true, false }) |is_held| {
        const round = try context.plan(null, &.{.{ .tool = "save" }}, .{ .hooks = .of(&policy) });
        defer round.deinit();
        try testing.expectEqual(is_held, (try round.call(0)).held);
        if (!is_held) break;
        try round.decide(0, .{}, null);
        try round.complete(0, .{ .text = "saved" }, null);
    }
}

test printCanonical {
    var out: std.Io.Writer.Allocating = .init(testing.allocator);
    defer out.deinit();
    try printCanonical(testing.allocator, "[ 1.0 ]", &out.writer);
    try printCanonical(testing.allocator, "[1,]", &out.writer);
    try testing.expectStringStartsWith(out.written(), "[1]InvalidJson at 3: ");
}
