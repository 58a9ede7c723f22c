const std = @import("std");
const testing = std.testing;

const sig = @import("sig");
const support = @import("support.zig");

/// Plays a round of the one call that these tests repeat.
fn repeat(context: *sig.Context, reply: []const u8) !*sig.Round {
    const round = try context.plan(null, &.{.{ .tool = "read", .args = "{\"path\":\"a\"}" }}, .{});
    errdefer round.deinit();
    if ((try round.call(0)).decision == .run) try round.complete(0, .{ .text = reply }, null);
    try round.finish();
    return round;
}

fn expectVerdict(expected: sig.Verdict, context: *sig.Context, reply: []const u8) !void {
    const round = try repeat(context, reply);
    defer round.deinit();
    try testing.expectEqual(expected, round.verdict());
    if (expected == .proceed) try testing.expectEqual(null, round.notice());
}

fn expectLadder(expected: []const sig.Verdict, options: sig.GuardOptions) !void {
    const context = try sig.Context.init(.{ .guard = options });
    defer context.deinit();
    for (expected) |verdict| try expectVerdict(verdict, context, "same");
}

test "the guard warns, blocks and stops, as its options say" {
    try expectLadder(&.{ .proceed, .proceed, .warn, .block, .block, .stop }, .{});
    try expectLadder(&.{ .proceed, .proceed, .warn, .block, .stop }, .{ .stop_after = .at(1) });
    try expectLadder(&.{ .proceed, .proceed, .warn, .block, .block, .block }, .{ .stop_after = .off });
    try expectLadder(&.{ .proceed, .proceed, .warn, .warn }, .{ .warn_only = true });
    try expectLadder(&.{ .proceed, .proceed, .proceed, .proceed }, .{ .exempt = &.{ "other", "re*" } });
}

test "a cap on rounds stops the run, until the user speaks" {
    const context = try sig.Context.init(.{ .guard = .{ .max_rounds = .at(3) } });
    defer context.deinit();
    for ([_][]const u8{ "one", "two", "three" }) |reply| (try repeat(context, reply)).deinit();
    try expectVerdict(.stop, context, "four");
    try context.noteUserMessage();
    try expectVerdict(.proceed, context, "five");
}

test "after a compaction a repeat is new once" {
    const context = try sig.Context.init(.{});
    defer context.deinit();
    for (0..2) |_| try expectVerdict(.proceed, context, "same");
    try context.noteCompaction();
    try expectVerdict(.proceed, context, "same");
}

test "a mask hides what changes in a result" {
    const context = try sig.Context.init(.{ .guard = .{ .masks = &.{"mood=\\w+"} } });
    defer context.deinit();
    try expectVerdict(.proceed, context, "mood=glad");
    try expectVerdict(.proceed, context, "mood=sad");
    try expectVerdict(.warn, context, "mood=calm");
}

test "a ruling names its rule, whose thresholds can be moved" {
    const context = try sig.Context.init(.{});
    defer context.deinit();
    for (0..2) |_| try expectVerdict(.proceed, context, "same");
    const round = try repeat(context, "same");
    defer round.deinit();
    var rulings = round.rulings();
    const ruling = (try rulings.next()).?;
    try testing.expect(ruling.call == 0 and ruling.verdict == .warn and ruling.count == 3);
    try testing.expect(ruling.message.len > 0 and round.notice() != null);

    const rules = try sig.guardRules(testing.allocator);
    defer rules.deinit();
    for (rules.items) |rule| {
        if (std.mem.eql(u8, rule, ruling.rule)) break;
    } else return error.TestUnlistedRule;
    try expectLadder(
        &.{ .proceed, .warn, .warn, .warn },
        .{ .thresholds = &.{.{ .rule = ruling.rule, .warn = .at(2), .block = .off }} },
    );
}

test "an unknown rule is named in the error" {
    var diagnostics: sig.Diagnostics = .{};
    defer diagnostics.deinit();
    const guard: sig.GuardOptions = .{ .thresholds = &.{.{ .rule = "no_such_rule" }} };
    try testing.expectError(error.InvalidArgument, sig.Context.init(.{ .guard = guard, .diagnostics = &diagnostics }));
    try support.expectContains(diagnostics.message, "no_such_rule");
}

test "the guard's options can be read, and changed on a live context" {
    const context = try sig.Context.init(.{ .guard = .{ .max_rounds = .at(1) } });
    defer context.deinit();
    (try repeat(context, "one")).deinit();
    try expectVerdict(.stop, context, "two");

    const wanted: sig.GuardOptions = .{
        .stop_after = .off,
        .max_rounds = .at(50),
        .warn_only = true,
        .thresholds = &.{.{ .rule = "repeat", .warn = .at(7), .block = .off }},
        .exempt = &.{"wait_*"},
        .masks = &.{"req-[0-9]+"},
    };
    try context.setGuardOptions(wanted, null);
    try expectVerdict(.proceed, context, "three");

    var diagnostics: sig.Diagnostics = .{};
    defer diagnostics.deinit();
    const misspelt: sig.GuardOptions = .{ .thresholds = &.{.{ .rule = "repaet" }} };
    try testing.expectError(error.InvalidArgument, context.setGuardOptions(misspelt, &diagnostics));
    try support.expectContains(diagnostics.message, "repaet");

    const options = try context.guardOptions(testing.allocator);
    defer options.deinit();
    try testing.expectEqualDeep(wanted, options.value);
}
