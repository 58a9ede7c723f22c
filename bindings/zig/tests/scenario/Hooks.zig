//! The player's gate, rewriter and observer.

const std = @import("std");

const sig = @import("sig");

const Hooks = @This();

/// By call id. At null, the gate fails.
answers: std.StringHashMapUnmanaged(?sig.GateAnswer) = .empty,
/// By call id. At an empty text, the rewriter fails.
new_texts: std.StringHashMapUnmanaged([]const u8) = .empty,
/// Where events are printed, if they are.
out: ?*std.Io.Writer = null,

pub fn gate(hooks: *Hooks, _: std.mem.Allocator, call: sig.PlannedCall) !sig.GateAnswer {
    const answer = hooks.answers.get(call.id) orelse return .{};
    return answer orelse error.GateFailed;
}

pub fn rewriter(hooks: *Hooks, _: std.mem.Allocator, call: sig.PlannedCall, result: sig.Result) !?sig.Result {
    var edited = result;
    edited.text = hooks.new_texts.get(call.id) orelse return null;
    return if (edited.text.len == 0) error.RewriterFailed else edited;
}

pub fn observer(hooks: *Hooks, event: sig.Event) void {
    print(hooks.out orelse return, event) catch @panic("an event cannot be printed");
}

fn print(out: *std.Io.Writer, event: sig.Event) !void {
    try out.print("event {t} {d} {s}", .{ event.kind, event.index, event.call.id });
    if (event.result) |result| try out.print(" {t}", .{result.status});
    if (event.ruling) |ruling| try out.print(" {t}", .{ruling.verdict});
    try out.writeAll(if (event.timed_out) " (timed out)\n" else "\n");
}
