const Allocator = @import("std").mem.Allocator;

const c = @import("header").c;
const abi = @import("abi.zig");
const collections = @import("collections.zig");
const Effect = @import("call.zig").Effect;
const Error = @import("errors.zig").Error;
const tool = @import("tool.zig");

/// Which tools a view grants, by their `Access`.
pub const Mode = enum(i32) {
    /// The open tools.
    none = c.LIBSIG_MODE_NONE,
    /// Open and read tools, and admin tools if `is_admin`.
    read_only = c.LIBSIG_MODE_READ_ONLY,
    /// Open, read and write tools, and admin tools if `is_admin`.
    full = c.LIBSIG_MODE_FULL,
    _,
};

/// A request for a view. The whole of it is the key of the registry's cache.
pub const Filter = struct {
    /// Who is asking, so that one agent's cached views can be cleared.
    agent_id: []const u8 = "",
    /// Which of the agent's bindings (channels, accounts) is asking.
    binding: ?u32 = null,
    mode: Mode = .none,
    is_admin: bool = false,
    /// Name patterns, in which `*` matches any run of characters, case-sensitively. None allows everything.
    allow: []const []const u8 = &.{},
    /// Name patterns that are never allowed. They are also matched against a tool's aliases.
    deny: []const []const u8 = &.{},
    /// The declared effects that are permitted. None permits all.
    effects: []const Effect = &.{},
};

/// A tool of a view: the fields of its `Declaration`, and who serves it. It lives as long as the view.
pub const Entry = struct {
    name: []const u8,
    description: []const u8,
    schema: []const u8,
    effect: Effect,
    access: tool.Access,
    idempotent: bool,
    freeform: bool,
    ignored_arguments: collections.Strings,
    timeout_us: ?u64 = null,
    handler: tool.Handler,
};

/// The tools that one agent may see and call. It never changes, and keeps its tools alive.
pub const View = opaque {
    pub fn deinit(view: *View) void {
        c.sig_view_free(@ptrCast(view));
    }

    pub fn count(view: *const View) usize {
        return c.sig_view_count(raw(view));
    }

    /// The tools, sorted by name.
    pub fn tools(view: *const View) collections.Iterator(View, Entry) {
        return .{ .owner = view, .read = entry, .count = view.count() };
    }

    /// The tool with this name, if the view has it.
    pub fn get(view: *const View, name: []const u8) Error!?Entry {
        const index = abi.get(usize, c.sig_view_find, .{ raw(view), abi.str(name) }, null) catch |failure| {
            return if (failure == error.NotFound) null else failure;
        };
        return try view.entry(index);
    }

    fn entry(view: *const View, index: usize) Error!Entry {
        const declaration = try abi.get(c.sig_declaration, c.sig_view_declaration, .{ raw(view), index }, null);
        return .{
            .name = abi.slice(declaration.name),
            .description = abi.slice(declaration.description),
            .schema = abi.slice(declaration.schema),
            .effect = @enumFromInt(declaration.effect),
            .access = @enumFromInt(declaration.access),
            .idempotent = declaration.idempotent,
            .freeform = declaration.freeform,
            .ignored_arguments = .{
                .items = declaration.ignored_arguments,
                .count = declaration.ignored_argument_count,
            },
            .timeout_us = abi.limitOrNull(declaration.timeout_us),
            .handler = tool.decodeHandler(try abi.get(c.sig_handler, c.sig_view_handler, .{ raw(view), index }, null)),
        };
    }
};

pub fn raw(view: ?*const View) ?*const c.sig_view {
    return @ptrCast(view);
}

pub fn encodeFilter(arena: Allocator, filter: Filter) Allocator.Error!c.sig_filter {
    return .{
        .struct_size = @sizeOf(c.sig_filter),
        .agent_id = abi.str(filter.agent_id),
        .binding = filter.binding orelse 0,
        .has_binding = filter.binding != null,
        .mode = @intFromEnum(filter.mode),
        .is_admin = filter.is_admin,
        .allow = try abi.strs(arena, filter.allow),
        .allow_count = filter.allow.len,
        .deny = try abi.strs(arena, filter.deny),
        .deny_count = filter.deny.len,
        .effects = @ptrCast(filter.effects.ptr),
        .effect_count = filter.effects.len,
    };
}
