//! What is known of a tool: its declaration, and who serves it.

const Allocator = @import("std").mem.Allocator;

const c = @import("header").c;
const abi = @import("abi.zig");
const Effect = @import("call.zig").Effect;

/// The permission that a tool needs. A view's `Mode` grants it.
pub const Access = enum(i32) {
    open = c.LIBSIG_ACCESS_OPEN,
    read = c.LIBSIG_ACCESS_READ,
    write = c.LIBSIG_ACCESS_WRITE,
    admin = c.LIBSIG_ACCESS_ADMIN,
    _,
};

/// A tool as the model sees it, and what libsig needs to know to plan its calls.
pub const Declaration = struct {
    /// Unique within a registry.
    name: []const u8,
    description: []const u8 = "",
    /// The JSON Schema of its arguments, kept byte for byte. Empty means any object.
    schema: []const u8 = "",
    effect: Effect = .unknown,
    access: Access = .open,
    /// Running it twice equals running it once.
    idempotent: bool = false,
    /// Its input is text, not JSON.
    freeform: bool = false,
    /// JSON pointers, such as "/reason", that the guard leaves out when it compares calls.
    ignored_arguments: []const []const u8 = &.{},
    /// Other names that it is known by, such as its MCP server's. A filter that denies one of them denies the tool.
    /// They cannot be called, and allow nothing.
    aliases: []const []const u8 = &.{},
    /// The time that a call has, in place of its round's `timeout_us`.
    timeout_us: ?u64 = null,
    /// More fields for its entry in a provider's tool list, as JSON with a key for each format that has any:
    /// `{"anthropic": {"defer_loading": true}, "openai_responses": {"strict": true}}`.
    provider_fields: []const u8 = "",
};

/// Who serves a tool.
pub const Handler = struct {
    /// The name of the tool's source, or null for a single tool.
    source: ?[]const u8,
    /// The pointer that the tool or source was registered with, or that of its `HostRun`. A function has none.
    user: ?*anyopaque,
};

pub fn encode(arena: Allocator, declaration: Declaration) Allocator.Error!c.sig_declaration {
    return .{
        .struct_size = @sizeOf(c.sig_declaration),
        .name = abi.str(declaration.name),
        .description = abi.str(declaration.description),
        .schema = abi.str(declaration.schema),
        .effect = @intFromEnum(declaration.effect),
        .access = @intFromEnum(declaration.access),
        .idempotent = declaration.idempotent,
        .freeform = declaration.freeform,
        .ignored_arguments = try abi.strs(arena, declaration.ignored_arguments),
        .ignored_argument_count = declaration.ignored_arguments.len,
        .aliases = try abi.strs(arena, declaration.aliases),
        .alias_count = declaration.aliases.len,
        .timeout_us = abi.limit(u64, declaration.timeout_us),
        .provider_fields = abi.str(declaration.provider_fields),
    };
}

pub fn decode(arena: Allocator, declaration: c.sig_declaration) Allocator.Error!Declaration {
    return .{
        .name = abi.slice(declaration.name),
        .description = abi.slice(declaration.description),
        .schema = abi.slice(declaration.schema),
        .effect = @enumFromInt(declaration.effect),
        .access = @enumFromInt(declaration.access),
        .idempotent = declaration.idempotent,
        .freeform = declaration.freeform,
        .ignored_arguments = try abi.slices(arena, declaration.ignored_arguments, declaration.ignored_argument_count),
        .aliases = try abi.slices(arena, declaration.aliases, declaration.alias_count),
        .timeout_us = abi.limitOrNull(declaration.timeout_us),
        .provider_fields = abi.slice(declaration.provider_fields),
    };
}

pub fn decodeHandler(handler: c.sig_handler) Handler {
    return .{ .source = abi.sliceOrNull(handler.source), .user = handler.user };
}
