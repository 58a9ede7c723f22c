//! The gate, the rewriter and the observer of a round.

const std = @import("std");

const c = @import("header").c;
const abi = @import("abi.zig");
const guard = @import("guard.zig");
const plan = @import("plan.zig");
const results = @import("result.zig");

/// What the host wants done with a call.
pub const GateAction = enum(i32) {
    /// The host does not object. A call that the guard blocked stays blocked.
    allow = c.LIBSIG_GATE_ALLOW,
    /// It does not run.
    refuse = c.LIBSIG_GATE_REFUSE,
    /// It waits for `Round.decide`, and so do the calls of later waves.
    hold = c.LIBSIG_GATE_HOLD,
    /// It runs, even if the guard blocked it.
    override = c.LIBSIG_GATE_OVERRIDE,
    _,
};

/// The host's answer about a call, from its gate or to `Round.decide`.
pub const GateAnswer = struct {
    action: GateAction = .allow,
    /// Why it is refused, for the model.
    reason: []const u8 = "",
    /// Arguments for the tool in place of the model's. They are validated too. The guard judges the model's.
    args: ?[]const u8 = null,
};

/// What has happened to a call.
pub const EventKind = enum(i32) {
    /// It has its place in the plan. It may be held. This comes first, and once.
    planned = c.LIBSIG_EVENT_PLANNED,
    /// It will run once the observer has returned. If the observer interrupts the round, it is cancelled instead.
    /// A retry does not give this event again.
    started = c.LIBSIG_EVENT_STARTED,
    /// It has its result. This comes once for every call, also for one that did not run.
    ended = c.LIBSIG_EVENT_ENDED,
    /// The guard ruled on it. Blocks and stops come with the plan, and warnings when the round is finished.
    ruling = c.LIBSIG_EVENT_RULING,
    _,
};

/// What the observer hears.
pub const Event = struct {
    kind: EventKind,
    /// The call's index in its round.
    index: usize,
    call: plan.PlannedCall,
    /// For `.ended`, the result as the model gets it.
    result: ?results.Result = null,
    /// For `.ruling`.
    ruling: ?guard.Ruling = null,
    /// For `.ended`, whether its own time or the round's ran out while it ran.
    timed_out: bool = false,
};

/// The host's code for a round and its child calls.
pub const Hooks = struct {
    /// Private: the pointer and the callbacks. The other options are not set.
    raw: c.sig_round_options,

    /// `host` points at a struct with any of these methods, which must be `pub` to be found. They may run on any thread
    /// that uses the round, and before the function that makes the round has returned. What they are shown, and `arena`,
    /// last until libsig has copied what they return.
    ///
    /// - `gate(host, arena: Allocator, call: PlannedCall) !GateAnswer` is asked about each call that could run or that
    ///   the guard blocked, before the call has its wave. It should hold a call rather than wait. An error refuses
    ///   the call.
    /// - `rewriter(host, arena: Allocator, call: PlannedCall, result: Result) !?Result` sees all that tools give
    ///   before anything keeps it, on several threads at once if they do. It returns the result with its `text` or its
    ///   `parts` changed and the other as it was, or null to keep it. After an error the call keeps its status, and its
    ///   output is left out.
    /// - `observer(host, event: Event) void` hears the events of a round one at a time and in order.
    /// - `deinit(host) void` runs once for each round that was made with these hooks, when that round and its children
    ///   are deinitialised and their tools have returned. A tool that timed out may hold it back, and then runs it on
    ///   its own thread. The struct must stay in place until then.
    pub fn of(host: anytype) Hooks {
        const Host = @TypeOf(host);
        const callbacks = Callbacks(Host);
        return .{ .raw = .{
            .user = @ptrCast(@constCast(host)),
            .gate = if (comptime std.meta.hasMethod(Host, "gate")) callbacks.gate else null,
            .rewriter = if (comptime std.meta.hasMethod(Host, "rewriter")) callbacks.rewriter else null,
            .observer = if (comptime std.meta.hasMethod(Host, "observer")) callbacks.observer else null,
            .deinit = if (comptime std.meta.hasMethod(Host, "deinit")) callbacks.deinit else null,
        } };
    }
};

/// The C callbacks of the struct that `Host` points at. They drop libsig's status, because libsig has by then dealt
/// with an answer that it cannot use, as it does with NULL.
fn Callbacks(comptime Host: type) type {
    const has_hook = for (.{ "gate", "rewriter", "observer", "deinit" }) |name| {
        if (std.meta.hasMethod(Host, name)) break true;
    } else false;
    if (@typeInfo(Host) != .pointer or !has_hook) @compileError(
        "expected a pointer to a struct with `pub fn` gate, rewriter, observer or deinit, found " ++ @typeName(Host),
    );

    return struct {
        fn gate(user: ?*anyopaque, call: [*c]const c.sig_planned_call, sink: ?*const c.sig_gate) callconv(.c) void {
            var scratch = abi.scratch();
            defer scratch.deinit();
            const answer: anyerror!GateAnswer = host(user).gate(scratch.allocator(), plan.decodeCall(call.*));
            if (answer) |given| {
                _ = c.sig_gate_decide(sink, &encodeAnswer(given), null);
            } else |_| {
                _ = c.sig_gate_decide(sink, null, null);
            }
        }

        fn rewriter(
            user: ?*anyopaque,
            call: [*c]const c.sig_planned_call,
            result: [*c]const c.sig_result,
            sink: ?*const c.sig_rewrite,
        ) callconv(.c) void {
            var scratch = abi.scratch();
            defer scratch.deinit();
            const replacement: anyerror!?results.Result =
                host(user).rewriter(scratch.allocator(), plan.decodeCall(call.*), results.decode(result.*));
            if (replacement) |given| {
                var metadata: c.sig_metadata = undefined;
                _ = c.sig_rewrite_replace(sink, &results.encode(given orelse return, &metadata), null);
            } else |_| {
                _ = c.sig_rewrite_replace(sink, null, null);
            }
        }

        fn observer(user: ?*anyopaque, event: [*c]const c.sig_event) callconv(.c) void {
            host(user).observer(decodeEvent(event.*));
        }

        fn deinit(user: ?*anyopaque) callconv(.c) void {
            host(user).deinit();
        }

        fn host(user: ?*anyopaque) Host {
            return @ptrCast(@alignCast(user));
        }
    };
}

pub fn encodeAnswer(answer: GateAnswer) c.sig_gate_answer {
    return .{
        .struct_size = @sizeOf(c.sig_gate_answer),
        .action = @intFromEnum(answer.action),
        .reason = abi.str(answer.reason),
        .args = abi.str(answer.args orelse ""),
        .has_args = answer.args != null,
    };
}

fn decodeEvent(event: c.sig_event) Event {
    return .{
        .kind = @enumFromInt(event.kind),
        .index = event.index,
        .call = plan.decodeCall(event.call.*),
        .result = if (event.result) |result| results.decode(result.*) else null,
        .ruling = if (event.ruling) |ruling| guard.decodeRuling(ruling.*) else null,
        .timed_out = event.timed_out,
    };
}
