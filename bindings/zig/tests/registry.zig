const std = @import("std");
const testing = std.testing;

const library = @import("library");
const sig = @import("sig");
const support = @import("support.zig");

/// Serves as a tool and as a source.
const Counted = struct {
    reply: []const u8 = "",
    deinits: usize = 0,

    pub fn invoke(counted: *Counted, job: *const sig.Job) !void {
        try job.complete(.{ .text = counted.reply }, null);
    }

    pub fn invokeBatch(counted: *Counted, jobs: []const *const sig.Job) !void {
        for (jobs) |job| try counted.invoke(job);
    }

    pub fn deinit(counted: *Counted) void {
        counted.deinits += 1;
    }
};

fn expectTools(expected: []const []const u8, registry: *sig.Registry, filter: sig.Filter) !void {
    const view = try registry.view(filter, null);
    defer view.deinit();
    try testing.expectEqual(expected.len, view.count());
    var tools = view.tools();
    for (expected) |name| try testing.expectEqualStrings(name, (try tools.next()).?.name);
    try testing.expectEqual(null, try tools.next());
}

test "a view gives back what was declared, and who serves it" {
    var tool: Counted = .{};
    var server: u32 = 0;
    const registry = try sig.Registry.init(.{});
    defer registry.deinit();
    try registry.register(.{
        .name = "put",
        .description = "Stores a value.",
        .schema = "{ \"type\": \"object\" }",
        .effect = .external,
        .access = .admin,
        .idempotent = true,
        .ignored_arguments = &.{ "/reason", "/note" },
    }, &tool, null);
    try registry.registerSource(
        "server",
        &.{.{ .name = "patch", .freeform = true }},
        sig.HostRun{ .user = &server },
        null,
    );
    try testing.expectEqual(2, registry.count());

    const view = try registry.all();
    defer view.deinit();
    var put = (try view.get("put")).?;
    try testing.expectEqualStrings("Stores a value.", put.description);
    try testing.expectEqualStrings("{ \"type\": \"object\" }", put.schema);
    try testing.expectEqual(.external, put.effect);
    try testing.expectEqual(.admin, put.access);
    try testing.expect(put.idempotent and !put.freeform);
    try testing.expectEqualStrings("/reason", put.ignored_arguments.next().?);
    try testing.expectEqualStrings("/note", put.ignored_arguments.next().?);
    try testing.expectEqual(null, put.ignored_arguments.next());
    try testing.expectEqual(sig.Handler{ .source = null, .user = &tool }, put.handler);

    var patch = (try view.get("patch")).?;
    try testing.expect(patch.freeform and !patch.idempotent);
    try testing.expectEqual(null, patch.ignored_arguments.next());
    try testing.expectEqualStrings("server", patch.handler.source.?);
    try testing.expect(patch.handler.user == @as(*anyopaque, &server));
    try testing.expectEqual(null, try view.get("missing"));
}

test "a tool is deinitialised once, by its last user, and never after a failed registration" {
    var first: Counted = .{};
    var second: Counted = .{};
    var diagnostics: sig.Diagnostics = .{};
    defer diagnostics.deinit();
    const registry = try sig.Registry.init(.{});
    try registry.register(.{ .name = "twin" }, &first, null);
    try testing.expectError(error.Duplicate, registry.register(.{ .name = "twin" }, &second, &diagnostics));
    try support.expectContains(diagnostics.message, "twin");
    try testing.expectError(error.Duplicate, registry.registerSource("s", &.{.{ .name = "twin" }}, &second, null));

    const view = try registry.all();
    registry.deinit();
    try testing.expectEqual(0, first.deinits);
    view.deinit();
    try testing.expectEqual(1, first.deinits);
    try testing.expectEqual(0, second.deinits);
}

test "a source is replaced and removed as a unit" {
    var old: Counted = .{ .reply = "old" };
    var new: Counted = .{ .reply = "new" };
    const host: support.Host = try .init(.{});
    defer host.deinit();
    try host.registry.registerSource("server", &.{ .{ .name = "a" }, .{ .name = "b" } }, &old, null);
    try host.registry.replaceSource("server", &.{.{ .name = "a" }}, &new, null);
    try testing.expectEqual(1, old.deinits);
    try host.registry.replaceSource("server", &.{.{ .name = "a", .effect = .read }}, &new, null);
    try testing.expectEqual(0, new.deinits);
    {
        const round = try host.dispatch(&.{ .{ .tool = "a" }, .{ .tool = "b" } }, .{});
        defer round.deinit();
        try support.expectStatuses(&.{ .ok, .refused }, round);
        try testing.expectEqualStrings("new", (try round.result(0)).text);
    }
    try testing.expectError(error.OwnedBySource, host.registry.unregister("a", null));
    try host.registry.unregisterSource("server", null);
    try testing.expectError(error.NotFound, host.registry.unregisterSource("server", null));
    try testing.expectEqual(1, new.deinits);
}

test "each part of a filter narrows the view" {
    const registry = try sig.Registry.init(.{});
    defer registry.deinit();
    try registry.registerSource("all", &.{
        .{ .name = "clock", .effect = .poll },
        .{ .name = "fs_read", .effect = .read, .access = .read },
        .{ .name = "fs_write", .effect = .write, .access = .write },
        .{ .name = "reboot", .effect = .external, .access = .admin },
    }, sig.HostRun{}, null);
    try expectTools(&.{"clock"}, registry, .{});
    try expectTools(&.{ "clock", "fs_read", "reboot" }, registry, .{ .mode = .read_only, .is_admin = true });
    try expectTools(&.{"fs_read"}, registry, .{ .mode = .full, .allow = &.{ "x", "fs_*" }, .deny = &.{"*write"} });
    try expectTools(&.{ "clock", "fs_write" }, registry, .{ .mode = .full, .effects = &.{ .poll, .write } });
    try testing.expectError(error.InvalidArgument, registry.view(.{ .mode = @enumFromInt(99) }, null));
}

test "views are cached by agent and binding, up to a size" {
    const registry = try sig.Registry.init(.{ .view_cache_size = 3 });
    defer registry.deinit();
    for ([_]?u32{ null, 0, 0 }) |binding| (try registry.view(.{ .agent_id = "a", .binding = binding }, null)).deinit();
    try testing.expectEqual(2, registry.cachedViews());
    for ([_]u32{ 1, 2 }) |binding| (try registry.view(.{ .agent_id = "b", .binding = binding }, null)).deinit();
    try testing.expectEqual(3, registry.cachedViews());
    try registry.clearAgentViews("b");
    try testing.expectEqual(1, registry.cachedViews());
    try registry.clearViews();
    try testing.expectEqual(0, registry.cachedViews());
}

test "arguments are validated, or the library says that it cannot" {
    const options: sig.Registry.Options = .{ .validate_arguments = true };
    if (!library.validates) return testing.expectError(error.Unsupported, sig.Registry.init(options));

    const host: support.Host = .{ .registry = try .init(options), .context = try .init(.{}) };
    defer host.deinit();
    try host.registry.register(.{
        .name = "read",
        .schema = "{\"type\":\"object\",\"required\":[\"path\"]}",
    }, support.echo, null);
    const round = try host.dispatch(&.{ .{ .tool = "read", .args = "{\"path\":1}" }, .{ .tool = "read" } }, .{});
    defer round.deinit();
    try support.expectStatuses(&.{ .ok, .refused }, round);
    try testing.expectEqual(.invalid_arguments, (try round.call(1)).decision.refuse.reason);
    try support.expectContains((try round.result(1)).text, "path");
}
