const std = @import("std");
const Allocator = std.mem.Allocator;
const testing = std.testing;

const sig = @import("sig");
const support = @import("support.zig");
const Host = support.Host;

/// A gate that gives every call the same answer.
const Fixed = struct {
    answer: sig.GateAnswer,

    pub fn gate(fixed: Fixed, _: Allocator, _: sig.PlannedCall) sig.GateAnswer {
        return fixed.answer;
    }
};

test "a gate allows, refuses and changes arguments, and its failure refuses the call" {
    const ById = struct {
        pub fn gate(_: *@This(), arena: Allocator, call: sig.PlannedCall) !sig.GateAnswer {
            return switch (call.id[0]) {
                'a' => .{},
                'r' => .{ .action = .refuse, .reason = "not on Sundays" },
                'c' => .{ .args = try std.fmt.allocPrint(arena, "{{\"was\":{s}}}", .{call.invocation.args}) },
                'e' => .{ .args = "" },
                'u' => .{ .action = @enumFromInt(99) },
                else => error.PolicyServerDown,
            };
        }
    };
    var by_id: ById = .{};
    const host: Host = try .init(.{});
    defer host.deinit();
    try host.registry.register(.{ .name = "echo" }, support.echo, null);
    const round = try host.dispatch(&.{
        .{ .id = "allow", .tool = "echo", .args = "{\"n\":1}" },
        .{ .id = "change", .tool = "echo", .args = "{\"n\":2}" },
        .{ .id = "empty", .tool = "echo", .args = "{\"n\":3}" },
        .{ .id = "refuse", .tool = "echo" },
        .{ .id = "unknown action", .tool = "echo" },
        .{ .id = "fail", .tool = "echo" },
    }, .{ .hooks = .of(&by_id) });
    defer round.deinit();

    try support.expectStatuses(&.{ .ok, .ok, .ok, .refused, .refused, .refused }, round);
    for ([_][]const u8{ "{\"n\":1}", "{\"was\":{\"n\":2}}", "{}" }, 0..) |text, index| {
        try testing.expectEqualStrings(text, (try round.result(index)).text);
    }
    for ([_][]const u8{ "not on Sundays", "the host failed", "the host failed" }, 3..) |part, index| {
        try support.expectContains((try round.result(index)).text, part);
        try testing.expectEqual(sig.Refusal.host, (try round.call(index)).decision.refuse.reason);
    }
}

test "a switch may name the host's refusal, and one that was written before it still compiles" {
    var reason: sig.Refusal = undefined;
    reason = .host;
    try testing.expect(switch (reason) {
        .unknown_tool, .invalid_arguments, .loop => false,
        _ => true,
    });
    try testing.expect(switch (reason) {
        sig.Refusal.host => true,
        else => false,
    });
}

test "only an override lifts the guard's block" {
    const host: Host = try .init(.{});
    defer host.deinit();
    try host.registry.register(.{ .name = "echo", .effect = .read }, support.echo, null);
    const actions = [_]sig.GateAction{ .allow, .allow, .allow, .allow, .override };
    for (actions, [_]sig.Status{ .ok, .ok, .ok, .refused, .ok }) |action, status| {
        const fixed: Fixed = .{ .answer = .{ .action = action } };
        const round = try host.dispatch(&.{.{ .tool = "echo" }}, .{ .hooks = .of(&fixed) });
        defer round.deinit();
        try support.expectStatuses(&.{status}, round);
    }
}

test "a held call waits for a valid decision" {
    const host: Host = try .init(.{});
    defer host.deinit();
    try host.registry.register(.{ .name = "echo" }, support.echo, null);
    const holding: Fixed = .{ .answer = .{ .action = .hold } };
    const round = try host.plan(&.{ .{ .tool = "echo" }, .{ .tool = "echo" } }, .{ .hooks = .of(&holding) });
    defer round.deinit();
    try testing.expectEqual(2, try round.run());
    try testing.expectEqual(.held, try round.step());
    try testing.expectError(error.Busy, round.start(0));

    var diagnostics: sig.Diagnostics = .{};
    defer diagnostics.deinit();
    try testing.expectError(error.InvalidArgument, round.decide(0, .{ .args = "{" }, &diagnostics));
    try support.expectContains(diagnostics.message, "JSON");
    try testing.expect((try round.call(0)).held);
    try round.decide(0, .{ .args = "{\"safe\":true}" }, null);
    try testing.expect(!(try round.call(0)).held);
    try testing.expectError(error.Answered, round.decide(0, .{}, null));
    try testing.expectEqual(1, try round.run());

    try round.decide(1, .{ .action = .refuse, .reason = "once is enough" }, null);
    try testing.expectEqual(0, try round.run());
    try round.finish();
    try support.expectStatuses(&.{ .ok, .refused }, round);
    try testing.expectEqualStrings("{\"safe\":true}", (try round.result(0)).text);
    try support.expectContains((try round.result(1)).text, "once is enough");
}

test "a rewriter keeps a secret from the model and the snapshot, also when it fails" {
    const Redactor = struct {
        pub fn rewriter(_: *const @This(), arena: Allocator, call: sig.PlannedCall, result: sig.Result) !?sig.Result {
            var edited = result;
            switch (call.id[0]) {
                'k' => return null,
                't' => edited.text = try std.mem.replaceOwned(u8, arena, result.text, "hunter2", "***"),
                'p' => edited.parts = try arena.dupe(sig.Part, &.{.text("a part")}),
                'e' => edited = .{ .status = result.status },
                else => return error.ScannerDown,
            }
            return edited;
        }
    };
    const context = try sig.Context.init(.{});
    defer context.deinit();
    const round = try context.plan(null, &.{
        .{ .id = "keep", .tool = "a" },
        .{ .id = "text", .tool = "b" },
        .{ .id = "parts", .tool = "c" },
        .{ .id = "fail", .tool = "d" },
        .{ .id = "empty", .tool = "e" },
    }, .{ .hooks = .of(&Redactor{}) });
    defer round.deinit();
    try round.complete(0, .{ .text = "harmless" }, null);
    for (1..5) |index| try round.complete(index, .{ .text = "key hunter2", .metadata = .{ .result_count = 7 } }, null);
    try round.finish();

    try support.expectStatuses(&.{ .ok, .ok, .ok, .ok, .ok }, round);
    for ([_][]const u8{ "harmless", "key ***", "a part" }, 0..) |text, index| {
        try testing.expectEqualStrings(text, (try round.result(index)).text);
    }
    try testing.expectEqual(7, (try round.result(1)).metadata.?.result_count);
    try support.expectContains((try round.result(3)).text, "left out");
    try testing.expectEqualStrings("", (try round.result(4)).text);
    const snapshot = try context.snapshot(testing.allocator);
    defer testing.allocator.free(snapshot);
    try support.expectContains(snapshot, "key ***");
    try testing.expectEqual(null, std.mem.indexOf(u8, snapshot, "hunter2"));
}

test "a long result is cut to its head and tail" {
    const context = try sig.Context.init(.{});
    defer context.deinit();
    const round = try context.plan(null, &.{.{ .tool = "dump" }}, .{ .max_result_bytes = 100 });
    defer round.deinit();
    const middle: [1000]u8 = @splat('.');
    try round.complete(0, .{ .text = "head" ++ middle ++ "tail" }, null);
    try round.finish();
    const text = (try round.result(0)).text;
    try testing.expect(text.len <= 100);
    try testing.expectStringStartsWith(text, "head");
    try testing.expectStringEndsWith(text, "tail");
}

test "an observer hears of each call, with its result and its ruling" {
    const Log = struct {
        out: std.Io.Writer,

        pub fn observer(log: *@This(), event: sig.Event) void {
            log.out.print("{t} {d} {s} {?s} {?s}\n", .{
                event.kind,
                event.index,
                event.call.id,
                if (event.result) |result| result.text else null,
                if (event.ruling) |ruling| ruling.rule else null,
            }) catch {};
        }
    };
    var buffer: [256]u8 = undefined;
    var log: Log = .{ .out = .fixed(&buffer) };
    const host: Host = try .init(.{});
    defer host.deinit();
    try host.registry.register(.{ .name = "echo", .effect = .read }, support.echo, null);
    const calls = [_]sig.Call{.{ .id = "t1", .tool = "echo" }};
    for (0..2) |_| (try host.dispatch(&calls, .{})).deinit();
    (try host.dispatch(&calls, .{ .hooks = .of(&log) })).deinit();
    try testing.expectEqualStrings(
        \\planned 0 t1 null null
        \\started 0 t1 null null
        \\ended 0 t1 {} null
        \\ruling 0 t1 null repeat
        \\
    , log.out.buffered());
}

test "the hooks' struct is the round's user, and is released once for each round that was made" {
    const Session = struct {
        name: []const u8,
        releases: usize = 0,

        pub fn deinit(session: *@This()) void {
            session.releases += 1;
        }

        fn greet(job: *const sig.Job) !void {
            const session: *@This() = @ptrCast(@alignCast(job.user()));
            try job.complete(.{ .text = session.name }, null);
        }
    };
    var session: Session = .{ .name = "Ada" };
    var other: u8 = 0;
    var diagnostics: sig.Diagnostics = .{};
    defer diagnostics.deinit();
    const host: Host = try .init(.{});
    defer host.deinit();
    try host.registry.register(.{ .name = "greet" }, Session.greet, null);
    try testing.expectError(
        error.InvalidArgument,
        host.open(.{ .hooks = .of(&session), .user = &other, .diagnostics = &diagnostics }),
    );
    try support.expectContains(diagnostics.message, "different pointers");
    {
        const round = try host.plan(&.{.{ .tool = "greet" }}, .{ .hooks = .of(&session) });
        defer round.deinit();
        try testing.expectError(error.Busy, host.open(.{ .hooks = .of(&session) }));
        try testing.expectEqual(0, try round.run());
        try round.finish();
        try testing.expectEqualStrings("Ada", (try round.result(0)).text);
        try testing.expectEqual(0, session.releases);
    }
    try testing.expectEqual(1, session.releases);
}
