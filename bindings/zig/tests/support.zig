const std = @import("std");
const testing = std.testing;

const sig = @import("sig");

/// A registry and a context, for rounds that see every tool.
pub const Host = struct {
    registry: *sig.Registry,
    context: *sig.Context,

    pub fn init(options: sig.Context.Options) !Host {
        const registry = try sig.Registry.init(.{});
        errdefer registry.deinit();
        return .{ .registry = registry, .context = try .init(options) };
    }

    pub fn deinit(host: Host) void {
        host.registry.deinit();
        host.context.deinit();
    }

    pub fn dispatch(host: Host, calls: []const sig.Call, options: sig.Round.Options) !*sig.Round {
        const view = try host.registry.all();
        defer view.deinit();
        return host.context.dispatch(view, calls, options);
    }

    pub fn plan(host: Host, calls: []const sig.Call, options: sig.Round.Options) !*sig.Round {
        const view = try host.registry.all();
        defer view.deinit();
        return host.context.plan(view, calls, options);
    }
};

pub fn echo(job: *const sig.Job) !void {
    try job.complete(.{ .text = job.args() }, null);
}

pub fn expectContains(text: []const u8, part: []const u8) !void {
    if (std.mem.indexOf(u8, text, part) != null) return;
    std.debug.print("expected to find\n{s}\nin\n{s}\n", .{ part, text });
    return error.TestExpectedContains;
}

/// Deinitialises `list`.
pub fn expectNames(expected: []const []const u8, list: sig.List([]const u8)) !void {
    defer list.deinit();
    try testing.expectEqualDeep(expected, list.items);
}

pub fn expectStatuses(expected: []const sig.Status, round: *const sig.Round) !void {
    var results = round.results();
    for (expected) |status| try testing.expectEqual(status, (try results.next()).?.status);
    try testing.expectEqual(null, try results.next());
}
