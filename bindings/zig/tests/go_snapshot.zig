//! The Zig half of tests/scenario/snapshot-go-to-zig.sh.

const std = @import("std");
const testing = std.testing;

const sig = @import("sig");

/// Go wrote a context on the first line, and a guard on the second.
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
