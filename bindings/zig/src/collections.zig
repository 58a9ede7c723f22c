//! The ways in which several things come back: a list that the caller owns, and iterators over a handle's own data.

const std = @import("std");
const Allocator = std.mem.Allocator;

const c = @import("header").c;
const abi = @import("abi.zig");
const Error = @import("errors.zig").Error;

/// A list that the caller owns. Its items, and all that they point at, live until `deinit`.
pub fn List(comptime T: type) type {
    return struct {
        items: []const T,
        /// Private: the memory of the slices.
        arena: std.heap.ArenaAllocator,
        /// Private: what keeps the strings alive.
        owner: ?*anyopaque,

        pub fn deinit(list: @This()) void {
            list.arena.deinit();
            c.sig_list_free(@ptrCast(list.owner));
        }
    };
}

/// Takes over `list`, also on failure, and reads each of its items with `read`.
pub fn takeList(
    comptime T: type,
    gpa: Allocator,
    list: ?*c.sig_list,
    comptime read: fn (arena: Allocator, list: ?*const c.sig_list, index: usize) Error!T,
) Error!List(T) {
    var taken: List(T) = .{ .items = &.{}, .arena = .init(gpa), .owner = list };
    errdefer taken.deinit();
    const arena = taken.arena.allocator();
    const items = try arena.alloc(T, c.sig_list_count(list));
    for (items, 0..) |*item, index| item.* = try read(arena, list, index);
    taken.items = items;
    return taken;
}

pub fn takeNames(gpa: Allocator, list: ?*c.sig_list) Error!List([]const u8) {
    return takeList([]const u8, gpa, list, readName);
}

fn readName(_: Allocator, list: ?*const c.sig_list, index: usize) Error![]const u8 {
    return abi.slice(try abi.get(c.sig_str, c.sig_list_name, .{ list, index }, null));
}

/// Walks the items of a view or a round, which live as long as that does.
pub fn Iterator(comptime Owner: type, comptime T: type) type {
    return struct {
        owner: *const Owner,
        read: *const fn (owner: *const Owner, index: usize) Error!T,
        /// How many items there are in all.
        count: usize,
        /// The position of the next.
        index: usize = 0,

        pub fn next(iterator: *@This()) Error!?T {
            if (iterator.index >= iterator.count) return null;
            const item = try iterator.read(iterator.owner, iterator.index);
            iterator.index += 1;
            return item;
        }
    };
}

/// Walks strings that a view holds.
pub const Strings = struct {
    /// Private.
    items: ?*const anyopaque,
    /// How many strings there are in all.
    count: usize,
    /// The position of the next.
    index: usize = 0,

    pub fn next(strings: *Strings) ?[]const u8 {
        if (strings.index >= strings.count) return null;
        defer strings.index += 1;
        const items: [*]const c.sig_str = @ptrCast(@alignCast(strings.items));
        return abi.slice(items[strings.index]);
    }
};
