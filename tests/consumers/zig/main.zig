//! The main job, as every consumer runs it: a duplicate is shared, a hidden tool is refused, and a loop is stopped.

const std = @import("std");
const sig = @import("sig");

const max_rounds = 50;

fn echo(job: *const sig.Job) !void {
    try job.complete(.{ .text = job.args() }, null);
}

fn printResults(out: *std.Io.Writer, round: *sig.Round) !void {
    var results = round.results();
    while (try results.next()) |result| {
        if (result.status == .refused) {
            try out.writeAll("refused\n");
        } else {
            try out.print("{s}: {s}\n", .{ if (result.from_cache) "shared" else "ran", result.text });
        }
    }
}

pub fn main(init: std.process.Init) !void {
    var stdout = std.Io.File.stdout().writerStreaming(init.io, &.{});
    const out = &stdout.interface;

    const registry = try sig.Registry.init(.{});
    defer registry.deinit();
    try registry.register(.{ .name = "echo", .effect = .read }, echo, null);
    try registry.register(.{ .name = "secret", .effect = .read, .access = .admin }, echo, null);
    const view = try registry.view(.{}, null);
    defer view.deinit();
    const context = try sig.Context.init(.{});
    defer context.deinit();

    const calls = [_]sig.Call{
        .{ .tool = "echo", .args = "{\"n\":1}" },
        .{ .tool = "echo", .args = "{ \"n\": 1.0 }" },
        .{ .tool = "secret", .args = "{}" },
    };
    for (0..max_rounds) |turn| {
        const round = try context.dispatch(view, &calls, .{});
        defer round.deinit();
        if (turn == 0) try printResults(out, round);
        if (round.verdict() == .stop) return out.writeAll("the loop was stopped\n");
    }
}
