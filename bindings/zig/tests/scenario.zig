//! Plays tests/scenario/scenario.txt, whose top describes the commands.

const std = @import("std");
const gpa = std.testing.allocator;

const sig = @import("sig");
const Fields = @import("scenario/Fields.zig");
const Hooks = @import("scenario/Hooks.zig");
const rounds = @import("scenario/rounds.zig");
const replace = rounds.replace;

test "the shared scenario prints what it does in C and Go" {
    var arena: std.heap.ArenaAllocator = .init(gpa);
    defer arena.deinit();
    var output: std.Io.Writer.Allocating = .init(gpa);
    defer output.deinit();
    var player: Player = .{
        .arena = arena.allocator(),
        .out = &output.writer,
        .registry = try .init(.{}),
        .context = try .init(.{}),
        .guard = try .init(.{}, null),
    };
    defer player.release();
    player.options.hooks = .of(&player.hooks);

    var lines = std.mem.tokenizeScalar(u8, @embedFile("scenario.txt"), '\n');
    while (lines.next()) |line| {
        if (line[0] == '#') continue;
        var fields: Fields = .{ .rest = std.mem.splitScalar(u8, line, '|') };
        player.play(&fields) catch |failure| try player.printFailure(failure);
    }
    try std.testing.expectEqualStrings(@embedFile("expected.txt"), output.written());
}

/// What each tool answers. It serves as every tool and source.
const Replies = struct {
    by_tool: std.StringHashMapUnmanaged(Reply) = .empty,

    const Reply = union(enum) { result: sig.Result, stop, fail: []const u8 };

    pub fn invoke(replies: *Replies, job: *const sig.Job) !void {
        try replies.invokeBatch(&.{job});
    }

    pub fn invokeBatch(replies: *Replies, jobs: []const *const sig.Job) !void {
        for (jobs) |job| switch (replies.by_tool.get(job.tool()) orelse Reply{ .result = .{} }) {
            .result => |result| try job.complete(result, null),
            .stop => return,
            .fail => |message| return job.failBatch(message),
        };
    }
};

const Command = enum {
    say,
    signature,
    declare,
    timeout,
    tool,
    source,
    unregister,
    view,
    reply,
    rate,
    parse,
    user,
    history,
    recent,
    redundant,
    statistics,
    fallback,
    patterns,
    reload,
    set_guard_options,
    guard_options,
    tools,
    results,
    check,
    observe,
    guard_user,
    guard_compaction,
    guard_reload,
};

pub const Player = struct {
    arena: std.mem.Allocator,
    out: *std.Io.Writer,
    registry: *sig.Registry,
    context: *sig.Context,
    guard: *sig.Guard,
    view: ?*sig.View = null,
    round: ?*sig.Round = null,
    parsed: ?sig.List(sig.Call) = null,
    declarations: std.ArrayList(sig.Declaration) = .empty,
    calls: std.ArrayList(sig.Call) = .empty,
    replies: Replies = .{},
    hooks: Hooks = .{},
    options: sig.Round.Options = .{},

    fn release(player: *Player) void {
        player.registry.deinit();
        player.context.deinit();
        player.guard.deinit();
        if (player.view) |view| view.deinit();
        if (player.round) |round| round.deinit();
        if (player.parsed) |parsed| parsed.deinit();
    }

    fn play(player: *Player, fields: *Fields) !void {
        const arena = player.arena;
        const context = player.context;
        const out = player.out;
        const command = fields.text();
        switch (std.meta.stringToEnum(Command, command) orelse return rounds.play(player, command, fields)) {
            .say => try out.print("== {s}\n", .{fields.text()}),
            .signature => {
                const tool = fields.text();
                const args = fields.text();
                try out.print("signature {x:0>16} {s}\n", .{
                    try sig.signature(tool, args),
                    try sig.canonical(arena, args, null),
                });
            },

            .declare => {
                const name = fields.text();
                try player.declarations.append(arena, .{
                    .name = name,
                    .description = try std.fmt.allocPrint(arena, "Does {s}.", .{name}),
                    .effect = try fields.constant(sig.Effect),
                    .access = try fields.constant(sig.Access),
                    .schema = fields.text(),
                });
            },
            .timeout => player.declarations.items[player.declarations.items.len - 1].timeout_us = try fields.time(),
            .tool => try player.registry.register(player.declarations.pop().?, &player.replies, null),
            .source => try player.registry.registerSource(
                fields.text(),
                try player.declarations.toOwnedSlice(arena),
                &player.replies,
                null,
            ),
            .unregister => try player.registry.unregister(fields.text(), null),
            .view => try player.takeView(.{ .mode = try fields.constant(sig.Mode), .deny = &.{fields.text()} }),
            .reply => try player.setReply(fields.text(), fields.text(), fields.text()),
            .rate => {
                const reply = player.replies.by_tool.getPtr(fields.text()).?;
                reply.result.metadata = .{
                    .confidence = try fields.score(),
                    .relevance = try fields.score(),
                    .finding = fields.text(),
                };
            },

            .parse => try player.parse(try fields.constant(sig.Format), fields.text()),
            .user => try context.noteUserMessage(),

            .history => try player.printHistory(try fields.number()),
            .recent => {
                const tools = try context.recentTools(gpa, try fields.number());
                defer tools.deinit();
                try out.writeAll("recent");
                try player.printNames(tools.items);
            },
            .redundant => {
                const redundant = try context.isRedundant(.{ .tool = fields.text(), .args = fields.text() });
                try out.print("redundant {d}\n", .{@intFromBool(redundant)});
            },
            .statistics => try player.printStatistics(),
            .fallback => try out.print(
                "fallback {s}\n",
                .{try context.suggestFallback(arena, fields.text(), player.view.?) orelse "-"},
            ),
            .patterns => try player.printPatterns(),
            .reload => {
                player.context = try .restore(try context.snapshot(arena), null);
                context.deinit();
            },
            .set_guard_options => try context.setGuardOptions(.{
                .stop_after = try fields.threshold(),
                .max_rounds = try fields.threshold(),
                .thresholds = &.{
                    .{ .rule = fields.text(), .warn = try fields.threshold(), .block = try fields.threshold() },
                },
            }, null),
            .guard_options => try player.printGuardOptions(),
            .tools => try player.printTools(try fields.constant(sig.Format)),
            .results => {
                const format = try fields.constant(sig.Format);
                try out.print("results {s}\n", .{try format.renderResults(arena, player.round.?)});
            },

            .check => try player.check(fields.guardCall()),
            .observe => {
                const call = fields.guardCall();
                const notice = try player.guard.observe(arena, call, player.replies.by_tool.get(call.tool).?.result, null);
                try out.print("notice {d}\n", .{@intFromBool(notice != null)});
            },
            .guard_user => try player.guard.noteUserMessage(),
            .guard_compaction => try player.guard.noteCompaction(),
            .guard_reload => {
                const old = player.guard;
                player.guard = try .restore(try old.snapshot(arena), null);
                old.deinit();
            },
        }
    }

    fn check(player: *Player, call: sig.GuardCall) !void {
        const owned = try player.guard.check(call, null) orelse return player.out.writeAll("check proceed\n");
        defer owned.deinit();
        const ruling = owned.value;
        const fields = .{ ruling.verdict, ruling.rule, ruling.count, @intFromBool(ruling.message_for_user != null) };
        try player.out.print("check {t} {s} {d} {d}\n", fields);
    }

    fn takeView(player: *Player, filter: sig.Filter) !void {
        replace(&player.view, try player.registry.view(filter, null));
        try player.out.writeAll("view");
        var tools = player.view.?.tools();
        while (try tools.next()) |tool| try player.out.print(" {s}", .{tool.name});
        try player.out.writeByte('\n');
    }

    fn setReply(player: *Player, tool: []const u8, status: []const u8, text: []const u8) !void {
        const reply: Replies.Reply = if (std.mem.eql(u8, status, "stop"))
            .stop
        else if (std.mem.eql(u8, status, "fail"))
            .{ .fail = text }
        else
            .{ .result = .{
                .status = std.meta.stringToEnum(sig.Status, status) orelse return error.UnknownConstant,
                .text = text,
            } };
        try player.replies.by_tool.put(player.arena, tool, reply);
    }

    fn parse(player: *Player, format: sig.Format, json: []const u8) !void {
        replace(&player.parsed, try format.parseCalls(gpa, json, null));
        for (player.parsed.?.items) |call| {
            try player.calls.append(player.arena, call);
            try player.out.print("call {s} {s} {s}\n", .{ call.id, call.tool, call.args });
        }
    }

    /// Prints the error's name in snake case.
    fn printFailure(player: *Player, failure: anyerror) !void {
        try player.out.writeAll("failed");
        for (@errorName(failure), 0..) |letter, index| {
            if (std.ascii.isUpper(letter)) try player.out.writeByte(if (index == 0) ' ' else '_');
            try player.out.writeByte(std.ascii.toLower(letter));
        }
        try player.out.writeByte('\n');
    }

    fn printNames(player: *Player, names: []const []const u8) !void {
        for (names) |name| try player.out.print(" {s}", .{name});
        try player.out.writeByte('\n');
    }

    fn printHistory(player: *Player, count: usize) !void {
        const history = try player.context.history(gpa);
        defer history.deinit();
        for (history.items[history.items.len -| count..]) |record| {
            try player.out.print("record {s} {d} {t} {t}\n", .{
                record.invocation.tool,
                record.invocation.attempt,
                record.effect,
                record.status,
            });
        }
    }

    fn printStatistics(player: *Player) !void {
        const table = try player.context.effectivenessTable(gpa);
        defer table.deinit();
        for (table.items) |row| {
            const fields = .{ row.tool, row.uses, row.successes, @intFromBool(row.reliable), row.score * 1000 };
            try player.out.print("statistics {s} {d} {d} {d} {d:.0}\n", fields);
        }
    }

    fn printPatterns(player: *Player) !void {
        const patterns = try player.context.patterns(gpa);
        defer patterns.deinit();
        for (patterns.items) |pattern| {
            try player.out.print("pattern {t} {d} [{s}]", .{ pattern.kind, pattern.count, pattern.subject });
            try player.printNames(pattern.tools);
        }
    }

    fn printGuardOptions(player: *Player) !void {
        const owned = try player.context.guardOptions(gpa);
        defer owned.deinit();
        const options = owned.value;
        const limits = .{ @intFromEnum(options.stop_after), @intFromEnum(options.max_rounds) };
        try player.out.print("guard_options {d} {d}\n", limits);
        for (options.thresholds) |thresholds| {
            const fields = .{ thresholds.rule, @intFromEnum(thresholds.warn), @intFromEnum(thresholds.block) };
            try player.out.print("thresholds {s} {d} {d}\n", fields);
        }
    }

    fn printTools(player: *Player, format: sig.Format) !void {
        const tools = try format.renderTools(gpa, player.view.?, .{});
        defer tools.deinit();
        try player.out.print("tools {s}\n", .{tools.json});
        for (tools.omitted.items) |omitted| try player.out.print("omitted {s}\n", .{omitted.tool});
    }
};
