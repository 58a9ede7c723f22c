const std = @import("std");
const testing = std.testing;
const gpa = testing.allocator;

const sig = @import("sig");
const support = @import("support.zig");

test "an invocation keeps its lineage" {
    const first: sig.Invocation = try .init("search", "{}", "session");
    try testing.expect(first.attempt == 1 and !first.isRetry() and !first.isNested() and first.retry_of == null);

    const child = try first.child("read", "{\"path\":\"a\"}");
    try testing.expectEqual(first.id, child.parent);
    try testing.expectEqualStrings("read", child.tool);
    try testing.expectEqualStrings("session", child.session_id);

    const retry = try child.retry();
    try testing.expect(retry.attempt == 2 and retry.isRetry() and retry.isNested() and !retry.id.eql(child.id));
    try testing.expectEqual(child.id, retry.retry_of);
    try testing.expectEqualStrings(child.args, retry.args);

    var earlier = first;
    earlier.created_ms -= std.time.ms_per_hour;
    try testing.expect(try earlier.elapsedUs() >= std.time.us_per_hour);
}

test "an id prints and parses back" {
    const text = "123e4567-e89b-42d3-a456-426614174000";
    const id: sig.InvocationId = try .parse(text, null);
    try testing.expectEqual(0x12, id.bytes[0]);
    try testing.expectEqualStrings(text, &try id.toString());
    try testing.expectEqualStrings("123e4567", &try id.short());
    try testing.expectFmt(text, "{f}", .{id});
}

const rated: sig.Metadata = .{ .confidence = 1, .relevance = 1, .finding = "the cache" };

/// A context in which three tools were asked the same, and the last one failed.
fn investigation() !*sig.Context {
    const context = try sig.Context.init(.{
        .session_id = "s",
        .task = "find the bug",
        .tuning = .{ .fallback_window = 1 },
    });
    errdefer context.deinit();
    for ([_][]const u8{ "grep", "docs", "web" }, 0..) |tool, index| {
        var invocation: sig.Invocation = try .init(tool, "{\"q\":\"bug\"}", "s");
        invocation.created_ms = index * 1000;
        const success: sig.Result = .{ .text = "found", .metadata = rated, .duration_us = 2000 };
        try context.record(invocation, .read, if (index < 2) success else .{ .status = .@"error" }, null);
    }
    return context;
}

fn query(allocator: std.mem.Allocator, context: *sig.Context, view: *sig.View) !void {
    const history = try context.history(allocator);
    defer history.deinit();
    try testing.expectEqual(3, history.items.len);
    const record = history.items[1];
    try testing.expectEqualStrings("docs", record.invocation.tool);
    try testing.expectEqualStrings("found", record.excerpt);
    try testing.expect(record.effect == .read and record.status == .ok and !record.from_cache);
    try testing.expect(record.time_ms == 1002 and record.duration_us == 2000);
    try testing.expectApproxEqAbs(0.8, record.quality.?, 1e-9);
    try testing.expectEqualDeep(rated, record.metadata);
    try testing.expect(record.digest != history.items[2].digest and history.items[2].metadata == null);

    try support.expectNames(&.{ "web", "docs" }, try context.recentTools(allocator, 2));
    try support.expectNames(&.{ "docs", "grep" }, try context.highPerformingTools(allocator, 5));
    try testing.expect(try context.isRedundant(.{ .tool = "grep", .args = "{ \"q\": \"bug\" }" }));
    try testing.expect(!try context.isRedundant(.{ .tool = "grep" }));

    const patterns = try context.patterns(allocator);
    defer patterns.deinit();
    try testing.expectEqualDeep(&[_]sig.Pattern{
        .{ .kind = .convergent_diagnosis, .count = 2, .tools = &.{ "docs", "grep" }, .subject = "the cache" },
        .{ .kind = .redundant_search, .count = 3, .tools = &.{ "docs", "grep", "web" }, .subject = "{\"q\":\"bug\"}" },
    }, patterns.items);

    const fallback = (try context.suggestFallback(allocator, "web", view)).?;
    defer allocator.free(fallback);
    try testing.expectEqualStrings("grep", fallback);
    try testing.expectEqual(null, try context.suggestFallback(allocator, "grep", view));
}

test "a context and its restored snapshot answer queries, and leak nothing when memory runs out" {
    const registry = try sig.Registry.init(.{});
    defer registry.deinit();
    try registry.register(.{ .name = "grep" }, sig.HostRun{}, null);
    const view = try registry.all();
    defer view.deinit();
    const context = try investigation();
    defer context.deinit();
    try testing.checkAllAllocationFailures(gpa, query, .{ context, view });

    const snapshot = try context.snapshot(gpa);
    defer gpa.free(snapshot);
    const restored = try sig.Context.restore(snapshot, null);
    defer restored.deinit();
    try testing.expectEqualStrings("s", restored.sessionId());
    try testing.expectEqualStrings("find the bug", restored.task());
    try query(gpa, restored, view);
    try testing.expectError(error.Format, sig.Context.restore(snapshot[0 .. snapshot.len / 2], null));
}

test "statistics carry over to another context, and outlive their own" {
    const table = table: {
        const context = try investigation();
        defer context.deinit();
        break :table try context.effectivenessTable(gpa);
    };
    defer table.deinit();
    const context = try sig.Context.init(.{ .tuning = .{ .reliable_uses = 1 } });
    defer context.deinit();
    try context.setEffectivenessTable(table.items, null);
    try testing.expectError(
        error.InvalidArgument,
        context.setEffectivenessTable(&.{.{ .tool = "t", .successes = 1 }}, null),
    );

    const grep = try context.effectiveness("grep");
    try testing.expect(grep.uses == 1 and grep.successes == 1 and grep.scored == 1 and grep.reliable);
    try testing.expect(grep.total_duration_us == 2000 and grep.mean_duration_us == 2000 and grep.success_rate == 1);
    try testing.expectApproxEqAbs(0.8, grep.mean_quality, 1e-9);
    try testing.expectApproxEqAbs(0.92, grep.score, 1e-9);
    try testing.expectEqual(0.5, (try context.effectiveness("unused")).score);
}

test "every tuning field reaches the library under its own name" {
    var tuning: sig.Tuning = .{};
    const names = comptime std.meta.fieldNames(sig.Tuning);
    inline for (names, 2..) |name, value| @field(tuning, name) = switch (@FieldType(sig.Tuning, name)) {
        u32 => value,
        sig.Threshold => .at(value),
        else => @as(f64, value) / 32,
    };
    tuning.pattern_window = 50;
    tuning.history_size = 60;
    tuning.low_quality = 0;
    const context = try sig.Context.init(.{ .tuning = tuning });
    defer context.deinit();
    const snapshot = try context.snapshot(gpa);
    defer gpa.free(snapshot);

    inline for (names) |name| {
        const value = @field(tuning, name);
        const number = switch (@TypeOf(value)) {
            u32 => value,
            sig.Threshold => @intFromEnum(value),
            else => value.?,
        };
        var buffer: [64]u8 = undefined;
        try support.expectContains(snapshot, try std.fmt.bufPrint(&buffer, "\"" ++ name ++ "\":{d}", .{number}));
    }
}

test "tools of unknown effect can be taken for reads" {
    const context = try sig.Context.init(.{ .unknown_as_read = true });
    defer context.deinit();
    const round = try context.plan(null, &.{ .{ .tool = "t" }, .{ .tool = "t" } }, .{});
    defer round.deinit();
    try testing.expectEqual(0, (try round.call(1)).decision.share.with);
    try testing.expectError(error.Busy, context.snapshot(gpa));
}
