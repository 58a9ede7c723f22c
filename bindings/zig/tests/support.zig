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

    pub fn open(host: Host, options: sig.Round.Options) !*sig.Round {
        const view = try host.registry.all();
        defer view.deinit();
        return host.context.open(view, options);
    }
};

/// A signal between threads. It polls, because the versions of Zig that build the binding have no event in common.
pub const Flag = struct {
    value: std.atomic.Value(bool) = .init(false),

    pub fn raise(flag: *Flag) void {
        flag.value.store(true, .release);
    }

    pub fn isRaised(flag: *const Flag) bool {
        return flag.value.load(.acquire);
    }

    pub fn wait(flag: *const Flag) !void {
        const start = try sig.Invocation.init("wait", "", "");
        while (!flag.isRaised()) try yieldSince(start);
    }
};

/// Lets other threads run, and fails once `start` is so long ago that they must be stuck.
pub fn yieldSince(start: sig.Invocation) !void {
    if (try start.elapsedUs() > 60 * std.time.us_per_s) return error.WaitedInVain;
    try std.Thread.yield();
}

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

/// A batch for `runBatch` and `endBatch`, which look only at its calls.
pub fn batchOf(calls: []const usize) sig.Batch {
    return .{ .wave = 0, .ordered = false, .handler = null, .calls = calls };
}
