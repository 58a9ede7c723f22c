const std = @import("std");
const testing = std.testing;

const sig = @import("sig");
const support = @import("support.zig");

const read: sig.GuardCall = .{ .tool = "read", .args = "{\"path\":\"a\"}" };
const hello: sig.Result = .{ .text = "hello" };

/// Does what a host does with one call.
fn play(guard: *sig.Guard, call: sig.GuardCall, result: sig.Result) !sig.Verdict {
    if (try guard.check(call, null)) |ruling| {
        defer ruling.deinit();
        return ruling.value.verdict;
    }
    testing.allocator.free(try guard.observe(testing.allocator, call, result, null) orelse return .proceed);
    return .warn;
}

fn expectVerdicts(expected: []const sig.Verdict, guard: *sig.Guard, call: sig.GuardCall, result: sig.Result) !void {
    for (expected) |verdict| try testing.expectEqual(verdict, try play(guard, call, result));
}

test "a ruling outlives its guard, and only a stop has a message for the user" {
    const block, const stop = rulings: {
        const guard = try sig.Guard.init(.{ .stop_after = .at(1) }, null);
        defer guard.deinit();
        try expectVerdicts(&.{ .proceed, .proceed, .warn }, guard, read, hello);
        break :rulings .{ (try guard.check(read, null)).?, (try guard.check(read, null)).? };
    };
    defer block.deinit();
    defer stop.deinit();
    try testing.expect(block.value.verdict == .block and block.value.message_for_user == null);
    try support.expectContains(block.value.message, read.args);
    try testing.expectEqual(.stop, stop.value.verdict);
    try testing.expect(!std.mem.eql(u8, stop.value.message, stop.value.message_for_user.?));
}

test "a result that changes in a part or in its state is progress" {
    const pairs = [_][2]sig.Result{
        .{ .{ .text = "done", .state = "first" }, .{ .text = "done", .state = "second" } },
        .{ .{ .parts = &.{.init("first", "image/png")} }, .{ .parts = &.{.init("second", "image/png")} } },
    };
    for (pairs) |pair| {
        const guard = try sig.Guard.init(.{}, null);
        defer guard.deinit();
        try expectVerdicts(&.{ .proceed, .proceed }, guard, read, pair[0]);
        try expectVerdicts(&.{ .proceed, .proceed, .warn, .block }, guard, read, pair[1]);
    }
}

test "a poll is judged by the time that the host gives" {
    const guard = try sig.Guard.init(.{}, null);
    defer guard.deinit();
    for ([_]u64{ 0, 20, 40, 59, 60 }) |minute| {
        const poll: sig.GuardCall = .{ .tool = "status", .effect = .poll, .time_ms = minute * std.time.ms_per_min };
        try expectVerdicts(&.{if (minute < 60) .proceed else .warn}, guard, poll, hello);
    }
}

test "a payment that timed out counts, and one that the host refused does not" {
    const guard = try sig.Guard.init(.{}, null);
    defer guard.deinit();
    const pay: sig.GuardCall = .{ .tool = "pay", .args = "{}", .effect = .external };
    try expectVerdicts(&.{.proceed}, guard, pay, .{ .status = .refused, .text = "not approved" });
    try expectVerdicts(&.{.proceed}, guard, pay, .{ .status = .outcome_unknown, .text = "timed out" });
    try expectVerdicts(&.{ .warn, .block }, guard, pay, .{ .text = "paid" });
}

test "three calls that time out get a warning" {
    for ([_]sig.Status{ .outcome_unknown, .cancelled }, [_]sig.Verdict{ .warn, .proceed }) |status, third| {
        const guard = try sig.Guard.init(.{}, null);
        defer guard.deinit();
        const tools = [_][]const u8{ "search", "fetch_page", "list_issues" };
        for (tools, [_]sig.Verdict{ .proceed, .proceed, third }) |tool, verdict| {
            try expectVerdicts(&.{verdict}, guard, .{ .tool = tool }, .{ .status = status, .text = tool });
        }
    }
}

test "ignored arguments do not make a call new" {
    const guard = try sig.Guard.init(.{}, null);
    defer guard.deinit();
    const reasons = [_][]const u8{ "{\"why\":\"a\"}", "{\"why\":\"b\"}", "{\"why\":\"c\"}", "{\"why\":\"d\"}" };
    for (reasons, [_]sig.Verdict{ .proceed, .proceed, .warn, .block }) |args, verdict| {
        try expectVerdicts(&.{verdict}, guard, .{ .tool = "read", .args = args, .ignored_arguments = &.{"/why"} }, hello);
    }
}

test "bad input is named in the error" {
    var diagnostics: sig.Diagnostics = .{};
    defer diagnostics.deinit();
    const options: sig.GuardOptions = .{ .thresholds = &.{.{ .rule = "no_such_rule" }} };
    try testing.expectError(error.InvalidArgument, sig.Guard.init(options, &diagnostics));
    try support.expectContains(diagnostics.message, "no_such_rule");
    try testing.expectError(error.Format, sig.Guard.restore("{}", null));

    const guard = try sig.Guard.init(.{}, null);
    defer guard.deinit();
    const call: sig.GuardCall = .{ .tool = "read", .ignored_arguments = &.{"no pointer"} };
    try testing.expectError(error.InvalidArgument, guard.check(call, &diagnostics));
    try support.expectContains(diagnostics.message, "no pointer");
    try testing.expectError(error.InvalidArgument, guard.observe(testing.allocator, call, hello, null));
}
