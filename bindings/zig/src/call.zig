const mem = @import("std").mem;
const Allocator = mem.Allocator;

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
    /// What libsig must remember of a parsed call in order to answer it, such as a field to echo. It is empty for most
    /// calls. Keep it with its call.
    envelope: []const u8 = "",
};

/// What stands between the id and the envelope in a `sig_call`.
const envelope_mark = "\x00\xff";

/// It leaves out the envelope, which only a round needs.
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
    const encoded = try abi.map(c.sig_call, arena, calls, encode);
    for (encoded, calls) |*to, from| {
        if (from.envelope.len == 0) continue;
        to.id = abi.str(try mem.concat(arena, u8, &.{ from.id, envelope_mark, from.envelope }));
    }
    return encoded.ptr;
}

pub fn decode(call: c.sig_call) Call {
    var id_and_envelope = mem.splitSequence(u8, abi.slice(call.id), envelope_mark);
    return .{
        .id = id_and_envelope.first(),
        .envelope = id_and_envelope.rest(),
        .tool = abi.slice(call.tool),
        .args = abi.slice(call.args),
        .effect = if (call.has_effect) @enumFromInt(call.effect) else null,
        .custom = call.custom,
    };
}
