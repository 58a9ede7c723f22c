const std = @import("std");
const testing = std.testing;
const hour = std.time.us_per_hour;

const sig = @import("sig");
const support = @import("support.zig");
const Host = support.Host;

/// A tool that ignores being told to stop, and the hooks that say when its round has let go.
const Hanging = struct {
    /// If it is set, the tool uses up its time itself, and so is sure to be running when that is over.
    round: ?*sig.Round = null,
    has_advanced: support.Flag = .{},
    may_return: support.Flag = .{},
    is_released: support.Flag = .{},
    late_answer: sig.Error!void = {},

    fn hang(job: *const sig.Job) !void {
        const hanging: *Hanging = @ptrCast(@alignCast(job.user()));
        if (hanging.round) |round| {
            try round.advance(hour);
            hanging.has_advanced.raise();
        }
        try hanging.may_return.wait();
        hanging.late_answer = job.complete(.{ .text = "written" }, null);
    }

    pub fn deinit(hanging: *Hanging) void {
        hanging.is_released.raise();
    }
};

test "a hanging write times out, and the write behind it does not start" {
    var hanging: Hanging = .{};
    const host: Host = try .init(.{});
    defer host.deinit();
    try host.registry.register(.{ .name = "hang", .effect = .write, .timeout_us = 20_000 }, Hanging.hang, null);
    try host.registry.register(.{ .name = "write", .effect = .write }, support.echo, null);
    try host.registry.register(.{ .name = "read", .effect = .read }, support.echo, null);
    {
        defer hanging.may_return.raise();
        const calls = [_]sig.Call{ .{ .tool = "hang" }, .{ .tool = "write" }, .{ .tool = "read" } };
        const round = try host.dispatch(&calls, .{ .hooks = .of(&hanging) });
        defer round.deinit();
        try support.expectStatuses(&.{ .outcome_unknown, .cancelled, .ok }, round);
        try support.expectContains((try round.result(0)).text, "timed out after 20ms");
    }
    try hanging.is_released.wait();
}

test "a tool that outlives its round holds back the hooks' deinit" {
    var hanging: Hanging = .{};
    const host: Host = try .init(.{});
    defer host.deinit();
    try host.registry.register(.{ .name = "hang" }, Hanging.hang, null);
    {
        const round = try host.plan(&.{.{ .tool = "hang" }}, .{ .hooks = .of(&hanging), .timeout_us = hour });
        defer round.deinit();
        hanging.round = round;
        try testing.expectEqual(0, try round.run());
        try hanging.has_advanced.wait();
        try round.finish();
        try support.expectStatuses(&.{.outcome_unknown}, round);
    }
    try testing.expect(!hanging.is_released.isRaised());
    hanging.may_return.raise();
    try hanging.is_released.wait();
    try testing.expectError(error.Answered, hanging.late_answer);
}

test "a tool that stops when it is told keeps its partial output" {
    const search = struct {
        fn search(job: *const sig.Job) !void {
            while (!job.isCancelled()) try support.yieldSince(job.invocation());
            try job.complete(.{ .text = "two hits so far" }, null);
        }
    }.search;
    const host: Host = try .init(.{});
    defer host.deinit();
    try host.registry.register(.{ .name = "search", .effect = .read }, search, null);
    const round = try host.dispatch(&.{.{ .tool = "search" }}, .{ .timeout_us = 20_000, .grace_us = hour });
    defer round.deinit();
    try support.expectStatuses(&.{.cancelled}, round);
    try support.expectContains((try round.result(0)).text, "two hits so far");
}

test "a tool's timeout replaces the round's, and steps give the deadlines" {
    const host: Host = try .init(.{});
    defer host.deinit();
    try host.registry.register(.{ .name = "slow", .effect = .read, .timeout_us = 10 * hour }, sig.HostRun{}, null);
    try host.registry.register(.{ .name = "plain" }, sig.HostRun{}, null);
    const view = try host.registry.all();
    defer view.deinit();
    try testing.expectEqual(10 * hour, (try view.get("slow")).?.timeout_us);
    try testing.expectEqual(null, (try view.get("plain")).?.timeout_us);
    const calls = [_]sig.Call{ .{ .tool = "slow" }, .{ .tool = "plain" } };
    const round = try host.plan(&calls, .{
        .timeout_us = 20 * hour,
        .grace_us = 2 * hour,
        .total_timeout_us = 15 * hour,
    });
    defer round.deinit();

    try testing.expectEqual(10 * hour, (try round.step()).run.timeout_us);
    try expectWait(10, round);
    try round.advance(10 * hour);
    try testing.expect((try round.step()).stop.timed_out);
    try expectWait(2, round);
    try round.advance(2 * hour);
    try testing.expectEqual(20 * hour, (try round.step()).run.timeout_us);
    try expectWait(3, round);
    try round.advance(3 * hour);
    try testing.expect(!(try round.step()).stop.timed_out);
}

fn expectWait(hours: u64, round: *sig.Round) !void {
    try testing.expectEqual(hours, try std.math.divCeil(u64, (try round.step()).wait.limit_us.?, hour));
}

test "a timeout of 0 is not taken for none" {
    const context = try sig.Context.init(.{});
    defer context.deinit();
    const round = try context.plan(null, &.{.{ .tool = "late" }}, .{ .total_timeout_us = 0 });
    defer round.deinit();
    try round.advance(1);
    try testing.expectError(error.Answered, round.start(0));
}
