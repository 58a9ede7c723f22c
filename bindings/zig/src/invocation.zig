const std = @import("std");

const c = @import("header").c;
const abi = @import("abi.zig");
const errors = @import("errors.zig");
const Diagnostics = errors.Diagnostics;
const Error = errors.Error;

/// The id of an invocation: a version 4 UUID.
pub const InvocationId = struct {
    bytes: [16]u8,

    const text_len = c.LIBSIG_INVOCATION_ID_TEXT_SIZE - 1;

    /// Reads back what was printed.
    pub fn parse(text: []const u8, diagnostics: ?*Diagnostics) Error!InvocationId {
        const id = try abi.get(c.sig_invocation_id, c.sig_invocation_id_parse, .{abi.str(text)}, diagnostics);
        return .{ .bytes = id.bytes };
    }

    /// The 36 characters of the id.
    pub fn toString(id: InvocationId) Error![text_len]u8 {
        var text: [c.LIBSIG_INVOCATION_ID_TEXT_SIZE]u8 = undefined;
        try abi.call(c.sig_invocation_id_format, .{ &encodeId(id), &text }, null);
        return text[0..text_len].*;
    }

    /// The first 8 of them.
    pub fn short(id: InvocationId) Error![8]u8 {
        return (try id.toString())[0..8].*;
    }

    /// Prints the id, for `{f}`.
    pub fn format(id: InvocationId, writer: *std.Io.Writer) std.Io.Writer.Error!void {
        try writer.writeAll(&(id.toString() catch return error.WriteFailed));
    }

    pub fn eql(id: InvocationId, other: InvocationId) bool {
        return std.mem.eql(u8, &id.bytes, &other.bytes);
    }
};

/// One attempt at one call. Its id follows the call through the plan, the tool, the result and the history.
/// It is plain data that borrows its strings: set any field to rebuild a stored one.
pub const Invocation = struct {
    id: InvocationId,
    tool: []const u8,
    args: []const u8,
    session_id: []const u8 = "",
    /// Counts from 1.
    attempt: u32 = 1,
    /// The invocation that made this one as a child call.
    parent: ?InvocationId = null,
    /// The attempt before this one.
    retry_of: ?InvocationId = null,
    /// When it was made, since the Unix epoch.
    created_ms: u64,

    /// A first attempt with a new id, made now.
    pub fn init(tool: []const u8, args: []const u8, session_id: []const u8) Error!Invocation {
        var invocation: c.sig_invocation = .{
            .struct_size = @sizeOf(c.sig_invocation),
            .tool = abi.str(tool),
            .args = abi.str(args),
            .session_id = abi.str(session_id),
        };
        try abi.call(c.sig_invocation_init, .{&invocation}, null);
        return decode(invocation);
    }

    /// The next attempt at the same call.
    pub fn retry(invocation: Invocation) Error!Invocation {
        return decode(try abi.get(c.sig_invocation, c.sig_invocation_retry, .{&encode(invocation)}, null));
    }

    /// A call that this one makes, in the same session.
    pub fn child(invocation: Invocation, tool: []const u8, args: []const u8) Error!Invocation {
        const inputs = .{ &encode(invocation), abi.str(tool), abi.str(args) };
        return decode(try abi.get(c.sig_invocation, c.sig_invocation_child, inputs, null));
    }

    /// The microseconds since it was made, or 0 if that lies ahead.
    pub fn elapsedUs(invocation: Invocation) Error!u64 {
        return abi.get(u64, c.sig_invocation_elapsed, .{&encode(invocation)}, null);
    }

    pub fn isRetry(invocation: Invocation) bool {
        return invocation.attempt > 1;
    }

    pub fn isNested(invocation: Invocation) bool {
        return invocation.parent != null;
    }
};

pub fn encode(invocation: Invocation) c.sig_invocation {
    return .{
        .struct_size = @sizeOf(c.sig_invocation),
        .id = encodeId(invocation.id),
        .parent = encodeId(invocation.parent orelse no_id),
        .retry_of = encodeId(invocation.retry_of orelse no_id),
        .tool = abi.str(invocation.tool),
        .args = abi.str(invocation.args),
        .session_id = abi.str(invocation.session_id),
        .attempt = invocation.attempt,
        .created_ms = invocation.created_ms,
        .has_created_ms = true,
    };
}

pub fn decode(invocation: c.sig_invocation) Invocation {
    return .{
        .id = .{ .bytes = invocation.id.bytes },
        .parent = decodeOptionalId(invocation.parent),
        .retry_of = decodeOptionalId(invocation.retry_of),
        .tool = abi.slice(invocation.tool),
        .args = abi.slice(invocation.args),
        .session_id = abi.slice(invocation.session_id),
        .attempt = invocation.attempt,
        .created_ms = invocation.created_ms,
    };
}

const no_id: InvocationId = .{ .bytes = @splat(0) };

fn encodeId(id: InvocationId) c.sig_invocation_id {
    return .{ .bytes = id.bytes };
}

fn decodeOptionalId(raw: c.sig_invocation_id) ?InvocationId {
    const id: InvocationId = .{ .bytes = raw.bytes };
    return if (id.eql(no_id)) null else id;
}
