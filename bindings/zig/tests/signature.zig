const std = @import("std");
const testing = std.testing;
const gpa = testing.allocator;

const sig = @import("sig");
const support = @import("support.zig");

const Vector = struct {
    name: []const u8,
    tool: []const u8,
    args: []const u8,
    canonical: ?[]const u8 = null,
    signature: ?[]const u8 = null,
    invalid: bool = false,
};

test "the signature vectors" {
    var lines = std.mem.tokenizeScalar(u8, @embedFile("signatures.jsonl"), '\n');
    try testing.expect(lines.peek() != null);
    while (lines.next()) |line| {
        const parsed = try std.json.parseFromSlice(Vector, gpa, line, .{});
        defer parsed.deinit();
        const vector = parsed.value;
        errdefer std.debug.print("in the vector \"{s}\"\n", .{vector.name});
        if (vector.invalid) {
            try testing.expectError(error.InvalidJson, sig.signature(vector.tool, vector.args));
            try testing.expectError(error.InvalidJson, sig.canonical(gpa, vector.args, null));
            continue;
        }
        const canonical = try sig.canonical(gpa, vector.args, null);
        defer gpa.free(canonical);
        try testing.expectEqualStrings(vector.canonical.?, canonical);
        try testing.expectEqual(
            try std.fmt.parseInt(u64, vector.signature.?, 16),
            try sig.signature(vector.tool, vector.args),
        );
    }
}

test "diagnostics have the message, offset and index of the last failure" {
    var diagnostics: sig.Diagnostics = .{};
    defer diagnostics.deinit();
    const broken = "{\"a\":1,}";
    try testing.expectError(
        error.InvalidJson,
        sig.signatures(gpa, &.{ .{ .tool = "t" }, .{ .tool = "t", .args = broken } }, &diagnostics),
    );
    try support.expectContains(diagnostics.message, "7");
    try testing.expectEqual(7, diagnostics.offset);
    try testing.expectEqual(1, diagnostics.index);

    try testing.expectError(error.Limit, sig.canonical(gpa, &@as([200]u8, @splat('[')), &diagnostics));
    try testing.expectEqual(null, diagnostics.index);

    try testing.expectError(error.InvalidArgument, sig.InvocationId.parse("no id", &diagnostics));
    try testing.expectEqual(null, diagnostics.offset);
}

test "a tool's name must be UTF-8" {
    try testing.expectError(error.InvalidArgument, sig.signature("\xff", "{}"));
}

const calls = [_]sig.Call{
    .{ .tool = "read", .args = "{\"path\":\"a\",\"line\":1}" },
    .{ .tool = "list" },
    .{ .tool = "read", .args = "{ \"line\": 1.0, \"path\": \"a\" }" },
    .{ .tool = "read", .args = "{\"path\":\"a\",\"line\":2}" },
};

fn compareCalls(allocator: std.mem.Allocator) !void {
    const signatures = try sig.signatures(allocator, &calls, null);
    defer allocator.free(signatures);
    for (calls, signatures) |call, signature| {
        try testing.expectEqual(try sig.signature(call.tool, call.args), signature);
    }

    const firsts = try sig.dedup(allocator, &calls);
    defer allocator.free(firsts);
    try testing.expectEqualSlices(usize, &.{ 0, 1, 0, 3 }, firsts);

    const unique = try sig.unique(allocator, &calls);
    defer allocator.free(unique);
    try testing.expectEqualDeep(&[_]sig.Call{ calls[0], calls[1], calls[3] }, unique);

    try support.expectNames(&.{"read"}, try sig.detectLoops(allocator, &calls, 2));
    try support.expectNames(&.{}, try sig.detectLoops(allocator, &calls, 0));
}

test "lists of calls compare, and leak nothing when memory runs out" {
    try testing.checkAllAllocationFailures(gpa, compareCalls, .{});
}

test "an empty list of calls has no signatures" {
    try testing.expectEqual(0, (try sig.signatures(gpa, &.{}, null)).len);
    try testing.expectEqual(0, (try sig.unique(gpa, &.{})).len);
}

test "two calls compare" {
    try testing.expect(try sig.equivalent(calls[0].args, calls[2].args));
    try testing.expect(!try sig.equivalent(calls[0].args, calls[3].args));
    try testing.expectEqual(1, try sig.similarity(calls[0], calls[2]));
    try testing.expectEqual(0, try sig.similarity(calls[0], calls[1]));
    const near = try sig.similarity(calls[0], calls[3]);
    try testing.expect(0 < near and near < 1);
}
