//! A round's plan: what is to happen to each call, and the batches to run.

const c = @import("header").c;
const abi = @import("abi.zig");
const Effect = @import("call.zig").Effect;
const invocation = @import("invocation.zig");
const tool = @import("tool.zig");

/// What is to happen to a call.
pub const Decision = union(enum) {
    /// It runs. Waves count from 0: neighbouring reads and polls share one, and any other call has one to itself.
    run: struct { wave: usize },
    /// It gets the result of the equal earlier call at this index.
    share: struct { with: usize },
    /// It does not run, and `message` is its result.
    refuse: struct { reason: Refusal, message: []const u8 },
    /// A decision that a later libsig added. The round's batches still hold all that is to run.
    other,
};

/// Why a call is refused.
pub const Refusal = enum(i32) {
    /// The view has no such tool. A hidden tool looks the same as a missing one.
    unknown_tool = c.LIBSIG_REFUSAL_UNKNOWN_TOOL,
    /// The arguments were cut off, are not JSON, are past a limit, or break the tool's schema.
    invalid_arguments = c.LIBSIG_REFUSAL_INVALID_ARGUMENTS,
    /// The guard blocked the call or stopped the round.
    loop = c.LIBSIG_REFUSAL_LOOP,
    _,

    /// The host refused it, at the gate or while it was held. This is a constant and has no `@tagName`, because a new
    /// tag would stop a `switch` that lists the tags above and `_` from compiling.
    pub const host: Refusal = @enumFromInt(c.LIBSIG_REFUSAL_HOST);
};

/// A call with its place in the plan.
pub const PlannedCall = struct {
    /// The provider's id, as it came.
    id: []const u8,
    /// The first attempt, with the arguments that the tool gets.
    invocation: invocation.Invocation,
    /// The call's own effect if it has one, or else its tool's.
    effect: Effect,
    decision: Decision,
    /// Whether it came as a free-text ("custom") call.
    custom: bool,
    /// For the host: this repeats an external call of the same round, and will run all the same.
    warning: ?[]const u8,
    /// It waits for `Round.decide`. `decision` is what happens if it is allowed.
    held: bool = false,
    /// That of its `Call`.
    envelope: []const u8 = "",
};

/// Calls that go to one handler together. Batches of the same wave may run at once.
pub const Batch = struct {
    /// The wave of its first call.
    wave: usize,
    /// Its calls may change things, so each must end before the next starts.
    ordered: bool,
    /// Null in a round without a view.
    handler: ?tool.Handler,
    /// The indexes of its calls, in order. A single tool's batch has one.
    calls: []const usize,
    /// The time that its calls have: together, or each by itself if they are ordered.
    timeout_us: ?u64 = null,
};

pub fn decodeCall(call: c.sig_planned_call) PlannedCall {
    return .{
        .id = abi.slice(call.id),
        .invocation = invocation.decode(call.invocation.*),
        .effect = @enumFromInt(call.effect),
        .decision = switch (call.decision) {
            c.LIBSIG_DECISION_RUN => .{ .run = .{ .wave = call.wave } },
            c.LIBSIG_DECISION_SHARE => .{ .share = .{ .with = call.shared_with } },
            c.LIBSIG_DECISION_REFUSE => .{ .refuse = .{
                .reason = @enumFromInt(call.refusal),
                .message = abi.slice(call.message),
            } },
            else => .other,
        },
        .custom = call.custom,
        .warning = abi.sliceOrNull(call.warning),
        .held = call.held,
        .envelope = abi.slice(call.envelope),
    };
}

pub fn decodeBatch(batch: c.sig_batch) Batch {
    return .{
        .wave = batch.wave,
        .ordered = batch.ordered,
        .handler = if (batch.handler) |handler| tool.decodeHandler(handler.*) else null,
        .calls = abi.array(usize, batch.calls, batch.call_count),
        .timeout_us = abi.limitOrNull(batch.timeout_us),
    };
}
