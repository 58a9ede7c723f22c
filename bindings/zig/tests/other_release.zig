//! The binding beside a libsig of another release. The exports here take the place of those of libsig.so.

const std = @import("std");
const testing = std.testing;

const sig = @import("sig");
const c = @import("header").c;

const added_later = 99;

var abi_version: u32 = c.LIBSIG_ABI_VERSION + 1;
var version_checks: usize = 0;

export fn sig_abi_version() u32 {
    version_checks += 1;
    return abi_version;
}

export fn sig_context_note_compaction(_: ?*const c.sig_context, _: [*c]?*c.sig_error) c.sig_status {
    return added_later;
}

export fn sig_round_verdict(_: ?*const c.sig_round) c.sig_verdict {
    return added_later;
}

export fn sig_round_result(_: ?*const c.sig_round, _: usize, out: [*c]c.sig_result, _: [*c]?*c.sig_error) c.sig_status {
    out.*.status = added_later;
    out.*.metadata = &c.sig_metadata{ .completeness = added_later };
    return c.LIBSIG_OK;
}

export fn sig_round_call(
    _: ?*const c.sig_round,
    index: usize,
    out: [*c]c.sig_planned_call,
    _: [*c]?*c.sig_error,
) c.sig_status {
    out.*.invocation = &c.sig_invocation{};
    out.*.effect = added_later;
    out.*.decision = if (index == 0) added_later else c.LIBSIG_DECISION_REFUSE;
    out.*.refusal = added_later;
    return c.LIBSIG_OK;
}

export fn sig_round_step(_: ?*const c.sig_round, out: [*c]c.sig_step, _: [*c]?*c.sig_error) c.sig_status {
    out.*.kind = added_later;
    return c.LIBSIG_OK;
}

// This test comes first, because a check that has passed is not made again.
test "an older library is refused, and a newer one is checked once" {
    var diagnostics: sig.Diagnostics = .{};
    defer diagnostics.deinit();
    abi_version = c.LIBSIG_ABI_VERSION - 1;
    try testing.expectError(error.LibraryTooOld, sig.signature("t", "{}"));
    try testing.expectError(error.LibraryTooOld, sig.Guard.init(.{}, null));
    try testing.expectError(error.LibraryTooOld, sig.Registry.init(.{ .diagnostics = &diagnostics }));
    try testing.expect(std.mem.indexOf(u8, diagnostics.message, c.LIBSIG_VERSION) != null);

    abi_version = c.LIBSIG_ABI_VERSION + 1;
    version_checks = 0;
    for (0..3) |_| _ = try sig.signature("t", "{}");
    try testing.expectEqual(1, version_checks);
}

test "constants that a later library adds come through" {
    const context = try sig.Context.init(.{});
    defer context.deinit();
    try testing.expectError(error.Unexpected, context.noteCompaction());

    const round = try context.plan(null, &.{ .{ .tool = "a" }, .{ .tool = "b" } }, .{});
    defer round.deinit();
    try testing.expectEqual(added_later, @intFromEnum(round.verdict()));
    try testing.expectEqual(added_later, @intFromEnum((try round.result(0)).status));
    try testing.expectEqual(added_later, @intFromEnum((try round.result(0)).metadata.?.completeness));
    try testing.expectEqual(added_later, @intFromEnum((try round.call(0)).effect));
    try testing.expectEqual(.other, (try round.call(0)).decision);
    try testing.expectEqual(added_later, @intFromEnum((try round.call(1)).decision.refuse.reason));
    try testing.expectEqual(.other, try round.step());
}
