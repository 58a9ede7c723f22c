const Allocator = @import("std").mem.Allocator;

const c = @import("header").c;
const abi = @import("abi.zig");

/// What running a tool does to the world. It decides which calls may share a wave or a result.
pub const Effect = enum(i32) {
    /// Not declared, so it is taken to change things.
    unknown = c.LIBSIG_EFFECT_UNKNOWN,
    /// Changes nothing.
    read = c.LIBSIG_EFFECT_READ,
    /// Changes what reads see.
    write = c.LIBSIG_EFFECT_WRITE,
    /// Sends, pays or spawns: repeating it repeats the act.
    external = c.LIBSIG_EFFECT_EXTERNAL,
    /// Changes nothing, and is meant to be repeated.
    poll = c.LIBSIG_EFFECT_POLL,
    _,
};

/// One tool call from a model's response.
pub const Call = struct {
    /// The provider's id. It may be empty or repeated: position identifies a call.
    id: []const u8 = "",
    tool: []const u8,
    /// The argument text, as the model sent it.
    args: []const u8 = "",
    /// Overrides the tool's effect, as for a shell command known only to read.
    effect: ?Effect = null,
    /// The provider sent it as a free-text ("custom") call, and wants a result of that kind.
    custom: bool = false,
};

pub fn encode(call: Call) c.sig_call {
    return .{
        .id = abi.str(call.id),
        .tool = abi.str(call.tool),
        .args = abi.str(call.args),
        .effect = @intFromEnum(call.effect orelse .unknown),
        .has_effect = call.effect != null,
        .custom = call.custom,
    };
}

pub fn encodeAll(arena: Allocator, calls: []const Call) Allocator.Error![*]const c.sig_call {
    return (try abi.map(c.sig_call, arena, calls, encode)).ptr;
}

pub fn decode(call: c.sig_call) Call {
    return .{
        .id = abi.slice(call.id),
        .tool = abi.slice(call.tool),
        .args = abi.slice(call.args),
        .effect = if (call.has_effect) @enumFromInt(call.effect) else null,
        .custom = call.custom,
    };
}
