const std = @import("std");
const sig = @import("sig");

fn analyse(comptime T: type) void {
    inline for (comptime std.meta.declarations(T)) |declaration| {
        const value = @field(T, declaration.name);
        if (@TypeOf(value) != type) {
            _ = &value;
        } else if (@typeInfo(value) != .error_set) analyse(value);
    }
}

test "every public declaration compiles" {
    analyse(sig);
}

const Echo = struct {
    pub fn invoke(_: *Echo, job: *const sig.Job) !void {
        try job.complete(.{ .text = job.args() }, null);
    }
};

fn fail(_: []const *const sig.Job) !void {
    return error.ServerGone;
}

test "the main job" {
    var echo: Echo = .{};
    const registry = try sig.Registry.init(.{});
    defer registry.deinit();
    try registry.register(.{ .name = "echo" }, &echo, null);
    try registry.registerSource("server", &.{.{ .name = "remote" }}, fail, null);
    const view = try registry.view(.{}, null);
    defer view.deinit();
    const context = try sig.Context.init(.{});
    defer context.deinit();
    const round = try context.dispatch(view, &.{ .{ .tool = "echo", .args = "{\"a\":1}" }, .{ .tool = "remote" } }, .{});
    defer round.deinit();
    try std.testing.expectEqualStrings("{\"a\":1}", (try round.result(0)).text);
    try std.testing.expectEqual(.outcome_unknown, (try round.result(1)).status);
}
