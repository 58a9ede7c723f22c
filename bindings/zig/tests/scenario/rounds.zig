//! The player's commands for rounds.

const std = @import("std");

const sig = @import("sig");
const Fields = @import("Fields.zig");
const Player = @import("../scenario.zig").Player;
const support = @import("../support.zig");

const Command = enum {
    call,
    dispatch,
    rulings,
    text,
    plan,
    calls,
    start,
    complete,
    retry,
    abandon,
    finish,
    options,
    gate,
    rewrite,
    events,
    open,
    add,
    seal,
    run,
    decide,
    interrupt,
    step,
    run_batch,
    end_batch,
    advance,
    round_reload,
};

pub fn play(player: *Player, command: []const u8, fields: *Fields) !void {
    const arena = player.arena;
    const context = player.context;
    const out = player.out;
    switch (std.meta.stringToEnum(Command, command) orelse return error.UnknownCommand) {
        .call => try player.calls.append(arena, fields.call()),
        .dispatch => {
            const calls = try player.calls.toOwnedSlice(arena);
            replace(&player.round, try context.dispatch(player.view.?, calls, player.options));
            try printRound(player);
        },
        .rulings => {
            var rulings = player.round.?.rulings();
            while (try rulings.next()) |ruling| try out.print("ruling {d} {t}\n", .{ ruling.call, ruling.verdict });
            try out.print("notice {d}\n", .{@intFromBool(player.round.?.notice() != null)});
        },
        .plan => {
            const calls = try player.calls.toOwnedSlice(arena);
            replace(&player.round, try context.plan(player.view, calls, player.options));
            try printPlan(player);
        },
        .calls => try printPlan(player),
        .text => try out.print("text {s}\n", .{(try player.round.?.result(try fields.number())).text}),
        .start => try player.round.?.start(try fields.number()),
        .complete => try player.round.?.complete(try fields.number(), .{
            .status = try fields.constant(sig.Status),
            .text = fields.text(),
        }, null),
        .retry => {
            const next = try player.round.?.retry(try fields.number(), .{
                .status = .transient_error,
                .text = fields.text(),
            }, null);
            try out.print("attempt {d}\n", .{next.attempt});
        },
        .abandon => try player.round.?.abandon(try fields.number(), fields.text()),
        .finish => {
            try player.round.?.finish();
            try printRound(player);
        },

        .options => {
            player.options.timeout_us = try fields.time();
            player.options.total_timeout_us = try fields.time();
            player.options.grace_us = try fields.time();
            const bytes = try fields.number();
            player.options.max_result_bytes = if (bytes == 0) null else bytes;
        },
        .gate => try player.hooks.answers.put(arena, fields.text(), try fields.answer()),
        .rewrite => try player.hooks.new_texts.put(arena, fields.text(), fields.text()),
        .events => player.hooks.out = if (try fields.number() == 1) out else null,
        .open => replace(&player.round, try context.open(player.view, player.options)),
        .add => try out.print("added {d}\n", .{try player.round.?.add(fields.call(), null)}),
        .seal => try player.round.?.seal(),
        .run => try out.print("held {d}\n", .{try player.round.?.run()}),
        .decide => try player.round.?.decide(try fields.number(), (try fields.answer()).?, null),
        .interrupt => try player.round.?.interrupt(fields.text()),
        .step => try printStep(out, try player.round.?.step()),
        .run_batch => try player.round.?.runBatch(support.batchOf(&.{try fields.number()})),
        .end_batch => try player.round.?.endBatch(support.batchOf(&.{try fields.number()}), fields.text()),
        .advance => try player.round.?.advance((try fields.time()).?),
        .round_reload => try reload(player),
    }
}

pub fn replace(slot: anytype, fresh: anytype) void {
    if (slot.*) |old| old.deinit();
    slot.* = fresh;
}

fn reload(player: *Player) !void {
    const old = player.round.?;
    const suspended = try old.@"suspend"();
    defer suspended.deinit();
    const restored = try sig.Round.restore(suspended.snapshot, player.view, player.options);
    defer old.deinit();
    player.context.deinit();
    player.context = restored.context;
    player.round = restored.round;
    try player.out.writeAll("same_ids");
    for (0..old.count()) |index| {
        const same = std.meta.eql((try old.call(index)).invocation.id, (try restored.round.call(index)).invocation.id);
        try player.out.print(" {d}", .{@intFromBool(same)});
    }
    try player.out.writeByte('\n');
}

fn printRound(player: *Player) !void {
    const round = player.round.?;
    for (0..round.count()) |index| {
        const result = try round.result(index);
        try player.out.print("result {d} {t}", .{ index, result.status });
        switch (result.status) {
            .ok, .@"error" => try player.out.print(" {s}", .{result.text}),
            .refused => try player.out.print(" {s}", .{refusalName((try round.call(index)).decision.refuse.reason)}),
            else => {},
        }
        try player.out.writeAll(if (result.from_cache) " (shared)\n" else "\n");
    }
    try player.out.print("verdict {t}\n", .{round.verdict()});
}

fn printPlan(player: *Player) !void {
    const round = player.round.?;
    for (0..round.count()) |index| {
        const call = try round.call(index);
        try player.out.print("planned {d} {t} ", .{ index, call.decision });
        switch (call.decision) {
            .run => |run| try player.out.print("{d}", .{run.wave}),
            .share => |share| try player.out.print("{d}", .{share.with}),
            .refuse => |refuse| try player.out.writeAll(refusalName(refuse.reason)),
            .other => return error.UnknownConstant,
        }
        try player.out.writeAll(if (call.held) " (held)\n" else "\n");
    }
    var batches = round.batches();
    while (try batches.next()) |batch| {
        try player.out.print("batch {d} {d} {s}", .{
            batch.wave,
            @intFromBool(batch.ordered),
            batch.handler.?.source orelse "-",
        });
        for (batch.calls) |index| try player.out.print(" {d}", .{index});
        try player.out.writeByte('\n');
    }
}

fn printStep(out: *std.Io.Writer, step: sig.Step) !void {
    try out.print("step {t}", .{step});
    switch (step) {
        .wait => |wait| try out.print(" {d}", .{try hoursOf(wait.limit_us)}),
        .run => |batch| {
            try out.print(" {d}", .{try hoursOf(batch.timeout_us)});
            for (batch.calls) |index| try out.print(" {d}", .{index});
        },
        .stop => |stop| {
            try out.print(" {d}", .{@intFromBool(stop.timed_out)});
            for (stop.batch.calls) |index| try out.print(" {d}", .{index});
        },
        .done, .held, .other => {},
    }
    try out.writeByte('\n');
}

fn hoursOf(time_us: ?u64) !u64 {
    return std.math.divCeil(u64, time_us orelse 0, std.time.us_per_hour);
}

fn refusalName(reason: sig.Refusal) []const u8 {
    return if (reason == sig.Refusal.host) "host" else @tagName(reason);
}
