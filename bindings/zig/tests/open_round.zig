const std = @import("std");
const testing = std.testing;

const sig = @import("sig");
const support = @import("support.zig");
const Host = support.Host;

test "a read that another thread adds starts before the seal" {
    const Stream = struct {
        has_read: support.Flag = .{},
        outcome: anyerror!void = {},

        pub fn invoke(stream: *@This(), job: *const sig.Job) !void {
            stream.has_read.raise();
            try support.echo(job);
        }

        fn receive(stream: *@This(), round: *sig.Round) void {
            stream.outcome = stream.addCalls(round);
            round.seal() catch |failure| std.debug.panic("the round cannot be sealed: {t}", .{failure});
        }

        fn addCalls(stream: *@This(), round: *sig.Round) !void {
            try testing.expectEqual(0, try round.add(.{ .tool = "read", .args = "{\"n\":1}" }, null));
            try stream.has_read.wait();
            try testing.expectError(error.Busy, round.run());
            try testing.expectEqual(1, try round.add(.{ .tool = "read", .args = "{\"n\":2}" }, null));
        }
    };
    var stream: Stream = .{};
    const host: Host = try .init(.{});
    defer host.deinit();
    try host.registry.register(.{ .name = "read", .effect = .read }, &stream, null);
    const round = try host.open(.{});
    defer round.deinit();

    const receiver = try std.Thread.spawn(.{}, Stream.receive, .{ &stream, round });
    const held = round.run();
    receiver.join();
    try stream.outcome;
    try testing.expectEqual(0, try held);

    var diagnostics: sig.Diagnostics = .{};
    defer diagnostics.deinit();
    try testing.expectError(error.InvalidArgument, round.add(.{ .tool = "read" }, &diagnostics));
    try support.expectContains(diagnostics.message, "sealed");
    try round.finish();
    try support.expectStatuses(&.{ .ok, .ok }, round);
    try testing.expectEqualStrings("{\"n\":2}", (try round.result(1)).text);
}

test "steps hand out batches, which libsig or the host runs" {
    const host: Host = try .init(.{});
    defer host.deinit();
    try host.registry.register(.{ .name = "echo" }, support.echo, null);
    try host.registry.register(.{ .name = "remote" }, sig.HostRun{}, null);
    const round = try host.open(.{});
    defer round.deinit();
    try testing.expectEqual(null, (try round.step()).wait.limit_us);
    _ = try round.add(.{ .tool = "echo" }, null);
    _ = try round.add(.{ .tool = "remote" }, null);
    try round.seal();

    const first = (try round.step()).run;
    try testing.expectEqualSlices(usize, &.{0}, first.calls);
    try testing.expectEqual(null, first.timeout_us);
    try testing.expectError(error.InvalidArgument, round.runBatch(support.batchOf(&.{1})));
    try testing.expectError(error.InvalidArgument, round.endBatch(support.batchOf(&.{}), ""));
    try round.runBatch(first);
    try testing.expectError(error.Answered, round.runBatch(first));
    const second = (try round.step()).run;
    try testing.expectEqualSlices(usize, &.{1}, second.calls);
    try round.endBatch(second, "the pipe broke");
    try testing.expectEqual(.done, try round.step());
    try round.finish();
    try support.expectStatuses(&.{ .ok, .outcome_unknown }, round);
    try support.expectContains((try round.result(1)).text, "the pipe broke");
}

test "an interruption stops what runs, and starts nothing more" {
    const context = try sig.Context.init(.{});
    defer context.deinit();
    const round = try context.plan(null, &.{ .{ .tool = "a" }, .{ .tool = "b" } }, .{});
    defer round.deinit();
    try testing.expectEqualSlices(usize, &.{0}, (try round.step()).run.calls);
    try round.interrupt("the user pressed Escape");
    const stop = (try round.step()).stop;
    try testing.expect(!stop.timed_out and stop.batch.calls[0] == 0);
    try round.endBatch(stop.batch, "");
    try testing.expectEqual(0, try round.run());
    try round.finish();
    try support.expectStatuses(&.{ .outcome_unknown, .cancelled }, round);
    for (0..2) |index| try support.expectContains((try round.result(index)).text, "the user pressed Escape");
}

test "a restored round keeps its ids, takes new options, and does not run again what was running" {
    const host: Host = try .init(.{ .session_id = "saved" });
    defer host.deinit();
    try host.registry.register(.{ .name = "echo" }, support.echo, null);
    const view = try host.registry.all();
    defer view.deinit();
    const saved = try host.plan(&.{ .{ .tool = "echo" }, .{ .tool = "echo" } }, .{});
    defer saved.deinit();
    try saved.start(0);
    const snapshot = try saved.snapshot(testing.allocator);
    defer testing.allocator.free(snapshot);
    try saved.finish();
    try testing.expectError(error.InvalidArgument, saved.snapshot(testing.allocator));

    var diagnostics: sig.Diagnostics = .{};
    defer diagnostics.deinit();
    try testing.expectError(error.Format, sig.Round.restore("{}", view, .{ .diagnostics = &diagnostics }));
    try testing.expect(diagnostics.message.len > 0);

    const restored = try sig.Round.restore(snapshot, view, .{ .timeout_us = std.time.us_per_hour });
    defer restored.context.deinit();
    defer restored.round.deinit();
    try testing.expectEqualStrings("saved", restored.context.sessionId());
    const batch = (try restored.round.step()).run;
    try testing.expectEqualSlices(usize, &.{1}, batch.calls);
    try testing.expectEqual(std.time.us_per_hour, batch.timeout_us);
    try restored.round.runBatch(batch);
    try restored.round.finish();
    try support.expectStatuses(&.{ .outcome_unknown, .ok }, restored.round);
    for (0..2) |index| {
        try testing.expectEqual((try saved.invocation(index)).id, (try restored.round.invocation(index)).id);
    }
}

test "a suspended round goes on only where it is restored" {
    const context = try sig.Context.init(.{});
    defer context.deinit();
    const round = try context.plan(null, &.{.{ .tool = "write" }}, .{});
    defer round.deinit();
    const suspended = try round.@"suspend"();
    defer suspended.deinit();
    try testing.expectError(error.Answered, round.start(0));
    try testing.expectError(error.InvalidArgument, round.@"suspend"());

    const restored = try sig.Round.restore(suspended.snapshot, null, .{});
    defer restored.context.deinit();
    defer restored.round.deinit();
    try testing.expectEqualSlices(usize, &.{0}, (try restored.round.step()).run.calls);
}
