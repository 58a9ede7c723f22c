const std = @import("std");
const testing = std.testing;

const sig = @import("sig");

comptime {
    _ = @import("context.zig");
    _ = @import("docs.zig");
    _ = @import("guard.zig");
    _ = @import("hooks.zig");
    _ = @import("open_round.zig");
    _ = @import("provider.zig");
    _ = @import("registry.zig");
    _ = @import("round.zig");
    _ = @import("scenario.zig");
    _ = @import("signature.zig");
    _ = @import("standalone_guard.zig");
    _ = @import("timeouts.zig");
}

/// Zig compiles only what is used, so this uses all that `T` declares. Generic functions have tests of their own.
fn analyse(comptime T: type) !void {
    if (@typeInfo(T) == .@"enum") {
        // This compiles only if the enum has room for what a later libsig adds.
        const added_later: T = @enumFromInt(99);
        try testing.expectEqual(99, @intFromEnum(added_later));
    }
    inline for (comptime std.meta.declarations(T)) |declaration| {
        // Up to Zig 0.16 a declaration is a struct, and from 0.17 on it is the name itself.
        const name = if (@typeInfo(@TypeOf(declaration)) == .pointer) declaration else declaration.name;
        if (@TypeOf(@field(T, name)) != type) {
            _ = &@field(T, name);
        } else if (@typeInfo(@field(T, name)) != .error_set) try analyse(@field(T, name));
    }
}

test "every public declaration compiles, and every enum can grow" {
    try analyse(sig);
    try analyse(sig.List(sig.Call));
    try analyse(sig.Iterator(sig.Round, sig.Result));
}

test "the package has the library's version" {
    const line = try std.fmt.allocPrint(testing.allocator, ".version = \"{s}\",", .{sig.version()});
    defer testing.allocator.free(line);
    try @import("support.zig").expectContains(@embedFile("package.zon"), line);
}
