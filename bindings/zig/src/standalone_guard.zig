//! The guard by itself, for a host that sees one call at a time.

const Allocator = @import("std").mem.Allocator;

const c = @import("header").c;
const abi = @import("abi.zig");
const Effect = @import("call.zig").Effect;
const errors = @import("errors.zig");
const Diagnostics = errors.Diagnostics;
const Error = errors.Error;
const guards = @import("guard.zig");
const results = @import("result.zig");

/// A tool call, as a `Guard` takes it. Give `id` and `response` wherever you have them.
pub const GuardCall = struct {
    tool: []const u8,
    /// The argument text, as the model sent it. It need not be JSON.
    args: []const u8 = "",
    /// The provider's id for the call. With it, a call that is checked or observed again gets the same answer and
    /// counts once. Without a `response`, give only an id that no later call will have, or a loop looks like a replay.
    id: []const u8 = "",
    /// Any key of the model response that made the call, as long as each response has its own. Calls with one key are
    /// judged together, as a round. If it is empty, the call is a response of its own.
    response: []const u8 = "",
    effect: Effect = .unknown,
    /// When the call was made, in milliseconds since the Unix epoch. If it is set, the guard reads no clock and takes
    /// the call's duration from its result, so that a recorded run is judged the same way each time.
    time_ms: ?u64 = null,
    /// JSON pointers, such as "/reason", to the arguments that are left out when calls are compared.
    ignored_arguments: []const []const u8 = &.{},
};

/// A ruling from `Guard.check`, which lives until `deinit`.
pub const OwnedRuling = struct {
    value: guards.Ruling,
    /// Private: what keeps `value` alive.
    owner: ?*anyopaque,

    pub fn deinit(ruling: OwnedRuling) void {
        c.sig_text_free(@ptrCast(ruling.owner));
    }
};

/// The loop guard of one conversation. It needs no registry, context or round. `check` each call before it runs, and
/// `observe` its result. Any thread may do so at any time.
pub const Guard = opaque {
    pub fn init(options: guards.Options, diagnostics: ?*Diagnostics) Error!*Guard {
        var scratch = abi.scratch();
        defer scratch.deinit();
        const encoded = try guards.encodeOptions(scratch.allocator(), options);
        return @ptrCast(try abi.get(?*c.sig_guard, c.sig_guard_new, .{&encoded}, diagnostics));
    }

    /// The guard that a snapshot saved, in any language and in this release or an earlier one. A damaged snapshot is
    /// `error.Format`, and a newer one is `error.Unsupported`.
    pub fn restore(json: []const u8, diagnostics: ?*Diagnostics) Error!*Guard {
        return @ptrCast(try abi.get(?*c.sig_guard, c.sig_guard_restore, .{abi.str(json)}, diagnostics));
    }

    pub fn deinit(guard: *Guard) void {
        c.sig_guard_free(@ptrCast(guard));
    }

    /// Asks whether a call may run, and returns null if it may.
    ///
    /// A ruling is a block or a stop: answer the call with its `message`. After a stop, end the run, and show the user
    /// its `message_for_user`.
    pub fn check(guard: *Guard, call: GuardCall, diagnostics: ?*Diagnostics) Error!?OwnedRuling {
        var scratch = abi.scratch();
        defer scratch.deinit();
        var refusal: ?*c.sig_text = null;
        const inputs = .{ raw(guard), &try encode(scratch.allocator(), call), &refusal };
        const ruling = try abi.get(c.sig_ruling, c.sig_guard_check, inputs, diagnostics);
        return .{ .value = guards.decodeRuling(ruling), .owner = refusal orelse return null };
    }

    /// Tells the guard what a call returned. If it returns a notice, show that to the model after the result, and free
    /// it. The result counts even if there is no memory for the notice.
    ///
    /// For a call that timed out, give the status `.outcome_unknown`. For one that you refused yourself, give
    /// `.refused`. A call that the guard refused need not be observed. The result's metadata is not used.
    pub fn observe(
        guard: *Guard,
        gpa: Allocator,
        call: GuardCall,
        result: results.Result,
        diagnostics: ?*Diagnostics,
    ) Error!?[]u8 {
        var scratch = abi.scratch();
        defer scratch.deinit();
        var metadata: c.sig_metadata = undefined;
        const inputs = .{ raw(guard), &try encode(scratch.allocator(), call), &results.encode(result, &metadata) };
        const notice = try abi.get(?*c.sig_text, c.sig_guard_observe, inputs, diagnostics) orelse return null;
        return try abi.takeText(gpa, notice);
    }

    /// Says that the user has spoken. The guard starts afresh, also after a stop, and forgets all ids and responses.
    pub fn noteUserMessage(guard: *Guard) Error!void {
        try abi.call(c.sig_guard_note_user_message, .{raw(guard)}, null);
    }

    /// Says that the conversation was compacted, so that reading something again counts as new once.
    pub fn noteCompaction(guard: *Guard) Error!void {
        try abi.call(c.sig_guard_note_compaction, .{raw(guard)}, null);
    }

    /// The guard as versioned JSON, with its options. It holds no text of any call or result, and can be taken at any
    /// time, also between the calls of a response.
    pub fn snapshot(guard: *const Guard, gpa: Allocator) Error![]u8 {
        return abi.takeText(gpa, try abi.get(?*c.sig_text, c.sig_guard_snapshot, .{raw(guard)}, null));
    }
};

fn encode(arena: Allocator, call: GuardCall) Allocator.Error!c.sig_guard_call {
    return .{
        .struct_size = @sizeOf(c.sig_guard_call),
        .tool = abi.str(call.tool),
        .args = abi.str(call.args),
        .id = abi.str(call.id),
        .response = abi.str(call.response),
        .effect = @intFromEnum(call.effect),
        .has_time_ms = call.time_ms != null,
        .time_ms = call.time_ms orelse 0,
        .ignored_arguments = try abi.strs(arena, call.ignored_arguments),
        .ignored_argument_count = call.ignored_arguments.len,
    };
}

fn raw(guard: *const Guard) *const c.sig_guard {
    return @ptrCast(guard);
}
