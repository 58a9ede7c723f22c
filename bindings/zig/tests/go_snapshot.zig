//! The Zig half of tests/scenario/snapshot-go-to-zig.sh.

const std = @import("std");
const testing = std.testing;

const sig = @import("sig");
const support = @import("support.zig");

/// Go wrote a context, a guard, a round and the ids of its invocations, a line each.
fn savedLine(index: usize) []const u8 {
    var lines = std.mem.splitScalar(u8, @embedFile("snapshot.json"), '\n');
    for (0..index) |_| _ = lines.next();
    return lines.next().?;
}

test "a guard that Go saved in mid-response knows its earlier calls, warns, and then blocks" {
    const guard = try sig.Guard.restore(savedLine(1), null);
    defer guard.deinit();
    var call: sig.GuardCall = .{ .tool = "read_file", .args = "{\"path\":\"a.txt\"}", .id = "call", .response = "r2" };
    try testing.expectEqual(null, try guard.observe(testing.allocator, call, .{ .text = "hello" }, null));

    call.response = "r3";
    const notice = try guard.observe(testing.allocator, call, .{ .text = "hello" }, null);
    testing.allocator.free(notice orelse return error.TestExpectedNotice);

    call.response = "r4";
    const ruling = (try guard.check(call, null)).?;
    defer ruling.deinit();
    try testing.expect(ruling.value.verdict == .block and ruling.value.count == 3);
}

test "a context that Go saved has its history, and blocks the next repeat" {
    const repeated: sig.Call = .{ .tool = "read_file", .args = "{\"path\":\"a.txt\"}" };
    const context = try sig.Context.restore(savedLine(0), null);
    defer context.deinit();
    try testing.expectEqualStrings("go-to-zig", context.sessionId());

    const history = try context.history(testing.allocator);
    defer history.deinit();
    try testing.expectEqual(3, history.items.len);
    for (history.items) |record| {
        try testing.expectEqualStrings("go-to-zig", record.invocation.session_id);
        try testing.expectEqualStrings(repeated.tool, record.invocation.tool);
        try testing.expect(try sig.equivalent(repeated.args, record.invocation.args));
        try testing.expectEqual(.ok, record.status);
        try testing.expectEqual(history.items[0].digest, record.digest);
    }

    const registry = try sig.Registry.init(.{});
    defer registry.deinit();
    try registry.register(.{ .name = repeated.tool, .effect = .read }, sig.HostRun{}, null);
    const view = try registry.all();
    defer view.deinit();
    const round = try context.plan(view, &.{repeated}, .{});
    defer round.deinit();
    try testing.expectEqual(.block, round.verdict());
    try testing.expectEqual(.loop, (try round.call(0)).decision.refuse.reason);
}

test "a round that Go held is approved and finished, and only its held write runs" {
    const Tools = struct {
        runs: usize = 0,

        pub fn invoke(tools: *@This(), job: *const sig.Job) !void {
            tools.runs += 1;
            try support.echo(job);
        }
    };
    var tools: Tools = .{};
    const registry = try sig.Registry.init(.{});
    defer registry.deinit();
    try registry.register(.{ .name = "read_file", .effect = .read }, &tools, null);
    try registry.register(.{ .name = "pay", .effect = .external }, &tools, null);
    try registry.register(.{ .name = "write_file", .effect = .write }, &tools, null);
    const view = try registry.all();
    defer view.deinit();
    const restored = try sig.Round.restore(savedLine(2), view, .{});
    defer restored.context.deinit();
    const round = restored.round;
    defer round.deinit();

    try testing.expectEqual(1, try round.run());
    try testing.expectEqual(0, tools.runs);
    try round.decide(2, .{ .action = .allow }, null);
    try testing.expectEqual(0, try round.run());
    try round.finish();
    try testing.expectEqual(1, tools.runs);
    try support.expectStatuses(&.{ .ok, .outcome_unknown, .ok }, round);
    try testing.expectEqualStrings("hello", (try round.result(0)).text);
    try testing.expectEqualStrings("{\"path\":\"b.txt\"}", (try round.result(2)).text);

    const history = try restored.context.history(testing.allocator);
    defer history.deinit();
    var ids = std.mem.splitScalar(u8, savedLine(3), ' ');
    for (history.items, [_][]const u8{ "c1", "c2", "c3" }, 0..) |record, call_id, index| {
        const id = try sig.InvocationId.parse(ids.next().?, null);
        try testing.expectEqual(id, (try round.invocation(index)).id);
        try testing.expectEqual(id, record.invocation.id);
        try testing.expectEqualStrings(call_id, (try round.call(index)).id);
    }
}
