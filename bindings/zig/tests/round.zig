const std = @import("std");
const testing = std.testing;

const sig = @import("sig");
const support = @import("support.zig");
const Host = support.Host;

test "a tool may be a function, or a struct of any size and constness, and may fail" {
    const Fixed = struct {
        reply: []const u8,

        pub fn invoke(fixed: @This(), job: *const sig.Job) !void {
            try job.complete(.{ .text = fixed.reply }, null);
        }
    };
    const Failing = struct {
        pub fn invoke(_: *@This(), job: *const sig.Job) !void {
            if (job.isOrdered()) try job.complete(.{ .text = "done" }, null);
            return error.FileNotFound;
        }
    };
    const Silent = struct {
        pub fn invoke(_: *const @This(), _: *const sig.Job) void {}
    };
    var failing: Failing = .{};
    const host: Host = try .init(.{});
    defer host.deinit();
    try host.registry.register(.{ .name = "echo", .freeform = true }, support.echo, null);
    try host.registry.register(.{ .name = "fixed" }, &Fixed{ .reply = "42" }, null);
    try host.registry.register(.{ .name = "failing" }, &failing, null);
    try host.registry.register(.{ .name = "silent" }, &Silent{}, null);
    try host.registry.register(.{ .name = "elsewhere" }, sig.HostRun{}, null);

    const round = try host.dispatch(&.{
        .{ .tool = "echo", .args = "a\x00b" },
        .{ .tool = "fixed" },
        .{ .tool = "failing", .effect = .read },
        .{ .tool = "failing" },
        .{ .tool = "silent" },
        .{ .tool = "elsewhere" },
    }, .{});
    defer round.deinit();
    try support.expectStatuses(&.{ .ok, .ok, .@"error", .ok, .outcome_unknown, .refused }, round);
    for ([_][]const u8{ "a\x00b", "42", "FileNotFound", "done" }, 0..) |text, index| {
        try testing.expectEqualStrings(text, (try round.result(index)).text);
    }
    try testing.expectError(error.InvalidArgument, round.result(round.count()));
}

fn answerFirstAndFail(jobs: []const *const sig.Job) !void {
    try jobs[0].complete(.{ .text = jobs[0].tool() }, null);
    if (jobs[1].index() == 3) try jobs[0].failBatch("the pipe broke");
    return error.ServerGone;
}

test "a source that fails loses only its open calls, which carry its own message or its error's name" {
    const host: Host = try .init(.{});
    defer host.deinit();
    const declarations = [_]sig.Declaration{
        .{ .name = "get", .effect = .read },
        .{ .name = "pay", .effect = .external },
    };
    try host.registry.registerSource("server", &declarations, answerFirstAndFail, null);
    const round = try host.dispatch(&.{
        .{ .tool = "get", .args = "{\"n\":1}" },
        .{ .tool = "get", .args = "{\"n\":2}" },
        .{ .tool = "pay", .args = "{\"n\":1}" },
        .{ .tool = "pay", .args = "{\"n\":2}" },
    }, .{});
    defer round.deinit();
    try support.expectStatuses(&.{ .ok, .cancelled, .ok, .outcome_unknown }, round);
    try testing.expectEqualStrings("get", (try round.result(0)).text);
    try support.expectContains((try round.result(1)).text, "ServerGone");
    try support.expectContains((try round.result(3)).text, "the pipe broke");
}

test "a result comes back whole, and zero is not taken for absent" {
    const metadata: sig.Metadata = .{
        .confidence = 0,
        .false_positive = 0.25,
        .result_count = 0,
        .completeness = .partial,
        .finding = "x",
    };
    const context = try sig.Context.init(.{});
    defer context.deinit();
    const round = try context.plan(null, &.{.{ .tool = "shoot" }}, .{ .time_ms = 0 });
    defer round.deinit();
    var diagnostics: sig.Diagnostics = .{};
    defer diagnostics.deinit();
    try testing.expectError(
        error.InvalidArgument,
        round.complete(0, .{ .text = "one", .parts = &.{.text("another")} }, &diagnostics),
    );
    try support.expectContains(diagnostics.message, "not that of its parts");
    try round.complete(0, .{
        .parts = &.{ .text("above"), .init("\x89PNG\x00", "image/png"), .text("below") },
        .metadata = metadata,
        .state = "page 7",
        .duration_us = 1500,
        .from_cache = true,
    }, null);
    try testing.expectError(error.Busy, round.result(0));
    try round.finish();

    const result = try round.result(0);
    try testing.expectEqualStrings("above\nbelow", result.text);
    try testing.expectEqual(3, result.parts.len);
    try testing.expectEqualStrings("\x89PNG\x00", result.parts[1].data());
    try testing.expectEqualStrings("image/png", result.parts[1].mediaType());
    try testing.expectEqualDeep(metadata, result.metadata);
    try testing.expectEqualStrings("page 7", result.state);
    try testing.expectEqual(1500, result.duration_us);
    try testing.expect(result.from_cache);
    try testing.expectEqual(0, (try round.invocation(0)).created_ms);
}

test "a plan gives each call a decision, and lists the batches" {
    var server: u32 = 0;
    const host: Host = try .init(.{});
    defer host.deinit();
    const declarations = [_]sig.Declaration{
        .{ .name = "get", .effect = .read },
        .{ .name = "pay", .effect = .external },
    };
    try host.registry.registerSource("server", &declarations, sig.HostRun{ .user = &server }, null);
    const round = try host.plan(&.{
        .{ .id = "first", .tool = "get", .custom = true },
        .{ .tool = "get", .args = "{ }" },
        .{ .tool = "pay" },
        .{ .tool = "pay" },
        .{ .tool = "gte" },
        .{ .tool = "get", .effect = .unknown },
    }, .{});
    defer round.deinit();
    try testing.expectError(error.Busy, host.plan(&.{}, .{}));

    var calls = round.calls();
    const first = (try calls.next()).?;
    try testing.expectEqualStrings("first", first.id);
    try testing.expectEqualStrings("{}", first.invocation.args);
    try testing.expect(first.custom and first.effect == .read and first.warning == null);
    try testing.expectEqual(0, (try calls.next()).?.decision.share.with);
    try testing.expectEqual(1, (try calls.next()).?.decision.run.wave);
    try testing.expect((try calls.next()).?.warning != null);
    const refusal = (try calls.next()).?.decision.refuse;
    try testing.expectEqual(.unknown_tool, refusal.reason);
    try support.expectContains(refusal.message, "gte");
    try testing.expectEqual(.unknown, (try calls.next()).?.effect);

    var batches = round.batches();
    try testing.expectEqual(2, batches.count);
    try testing.expect(!(try batches.next()).?.ordered);
    const barriers = (try batches.next()).?;
    try testing.expect(barriers.ordered and barriers.wave == 1 and barriers.handler.?.user == @as(*anyopaque, &server));
    try testing.expectEqualSlices(usize, &.{ 2, 3, 5 }, barriers.calls);
}

test "a host retries, makes child calls and gives up" {
    const context = try sig.Context.init(.{});
    defer context.deinit();
    const round = try context.plan(null, &.{ .{ .tool = "script" }, .{ .tool = "slow" } }, .{});
    defer round.deinit();
    var batches = round.batches();
    try testing.expectEqual(null, (try batches.next()).?.handler);

    try round.start(0);
    const retry = try round.retry(0, .{ .status = .transient_error }, null);
    try testing.expectEqual((try round.call(0)).invocation.id, retry.retry_of);
    const children = try round.planChildren(0, &.{.{ .tool = "step" }}, null);
    defer children.deinit();
    try testing.expectEqual(retry.id, (try children.call(0)).invocation.parent);
    try children.finish();
    try round.complete(0, .{ .text = "done" }, null);
    try testing.expectError(error.Answered, round.complete(0, .{}, null));

    try round.start(1);
    try round.abandon(1, "timed out");
    try round.finish();
    try support.expectStatuses(&.{ .ok, .outcome_unknown }, round);
    try support.expectContains((try round.result(1)).text, "timed out");
    try testing.expectEqualDeep(retry, try round.invocation(0));
}

fn retryAndDelegate(job: *const sig.Job) !void {
    const retry = try job.retry(.{ .status = .transient_error, .text = "busy" }, null);
    try testing.expectEqual(job.invocation().id, retry.retry_of);
    const children = try job.dispatchChildren(&.{.{ .tool = "echo", .args = "{\"from\":\"child\"}" }}, null);
    defer children.deinit();
    try testing.expect((try children.invocation(0)).isNested());
    try job.complete(try children.result(0), null);
}

test "a tool retries, and passes on the result of a child call" {
    const host: Host = try .init(.{});
    defer host.deinit();
    try host.registry.register(.{ .name = "echo" }, support.echo, null);
    try host.registry.register(.{ .name = "parent" }, retryAndDelegate, null);
    const round = try host.dispatch(&.{.{ .tool = "parent" }}, .{});
    defer round.deinit();
    try testing.expectEqualStrings("{\"from\":\"child\"}", (try round.result(0)).text);
    try testing.expectEqual(2, (try round.invocation(0)).attempt);
}

test "once a cancel is tripped, the running tool sees it and no further call starts" {
    const Tripping = struct {
        cancel: *sig.Cancel,

        pub fn invoke(tripping: *@This(), job: *const sig.Job) !void {
            try testing.expect(!job.isCancelled());
            try tripping.cancel.trip();
            try testing.expect(job.isCancelled());
            try job.complete(.{}, null);
        }
    };
    var tripping: Tripping = .{ .cancel = try .init() };
    defer tripping.cancel.deinit();
    const host: Host = try .init(.{});
    defer host.deinit();
    try host.registry.register(.{ .name = "trip" }, &tripping, null);
    try testing.expect(!tripping.cancel.isTripped());
    const round = try host.dispatch(&.{ .{ .tool = "trip" }, .{ .tool = "trip" } }, .{ .cancel = tripping.cancel });
    defer round.deinit();
    try support.expectStatuses(&.{ .ok, .cancelled }, round);
    try testing.expect(tripping.cancel.isTripped());
}

test "the reads of a wave run at once" {
    const Meeting = struct {
        arrived: std.atomic.Value(u32) = .init(0),

        pub fn invoke(meeting: *@This(), job: *const sig.Job) !void {
            _ = meeting.arrived.fetchAdd(1, .monotonic);
            while (meeting.arrived.load(.monotonic) < 2) try support.yieldSince(job.invocation());
            try job.complete(.{}, null);
        }
    };
    var meeting: Meeting = .{};
    const host: Host = try .init(.{});
    defer host.deinit();
    try host.registry.register(.{ .name = "meet", .effect = .read }, &meeting, null);
    const round = try host.dispatch(&.{
        .{ .tool = "meet", .args = "{\"n\":1}" },
        .{ .tool = "meet" },
    }, .{ .max_parallel = 2 });
    defer round.deinit();
    try support.expectStatuses(&.{ .ok, .ok }, round);
}

test "a tool gets the round's user, and keeps its result despite a bad score" {
    const pay = struct {
        fn pay(job: *const sig.Job) !void {
            const customer: *[3]u8 = @ptrCast(job.user().?);
            try job.complete(.{ .text = customer, .metadata = .{ .confidence = 85 } }, null);
        }
    }.pay;
    var customer = "Ada".*;
    const host: Host = try .init(.{});
    defer host.deinit();
    try host.registry.register(.{ .name = "pay", .effect = .external }, pay, null);
    const round = try host.dispatch(&.{.{ .tool = "pay" }}, .{ .user = &customer });
    defer round.deinit();
    try support.expectStatuses(&.{.ok}, round);
    try testing.expectEqualStrings("Ada", (try round.result(0)).text);
}

test "a tool keeps its result despite a bad detail, and its edit of a parsed result wins" {
    const tools = struct {
        fn garbled(job: *const sig.Job) !void {
            try job.complete(.{ .text = "paid", .metadata = .{ .finding = "\xff" } }, null);
        }

        fn redacting(job: *const sig.Job) !void {
            var parsed = try sig.parseMcpResult("{\"content\":[{\"type\":\"text\",\"text\":\"secret\"}]}", null);
            defer parsed.deinit();
            parsed.value.text = "redacted";
            try job.complete(parsed.value, null);
        }
    };
    const host: Host = try .init(.{});
    defer host.deinit();
    try host.registry.register(.{ .name = "garbled" }, tools.garbled, null);
    try host.registry.register(.{ .name = "redacting" }, tools.redacting, null);
    const round = try host.dispatch(&.{ .{ .tool = "garbled" }, .{ .tool = "redacting" } }, .{});
    defer round.deinit();
    try support.expectStatuses(&.{ .ok, .ok }, round);
    try testing.expectEqualStrings("paid", (try round.result(0)).text);
    try testing.expectEqualStrings("redacted", (try round.result(1)).text);
}
