//! Signatures, and the other ways to compare calls.

const std = @import("std");
const Allocator = std.mem.Allocator;

const c = @import("header").c;
const abi = @import("abi.zig");
const call = @import("call.zig");
const Call = call.Call;
const collections = @import("collections.zig");
const errors = @import("errors.zig");
const Diagnostics = errors.Diagnostics;
const Error = errors.Error;

/// The signature of a call: the same on every platform and in every release, however the JSON is spelled. It is no
/// security hash. For the cause of an error, ask `signatures`.
pub fn signature(tool: []const u8, args: []const u8) Error!u64 {
    return abi.get(u64, c.sig_signature, .{ abi.str(tool), abi.str(args) }, null);
}

/// The signatures of `calls`, in order.
pub fn signatures(gpa: Allocator, calls: []const Call, diagnostics: ?*Diagnostics) Error![]u64 {
    return perCall(u64, c.sig_signatures, gpa, calls, diagnostics);
}

/// The canonical text of JSON arguments, which is what a signature hashes.
pub fn canonical(gpa: Allocator, args: []const u8, diagnostics: ?*Diagnostics) Error![]u8 {
    return abi.takeText(gpa, try abi.get(?*c.sig_text, c.sig_canonical, .{abi.str(args)}, diagnostics));
}

/// Whether two argument texts have the same canonical form. Text that is not JSON compares as raw bytes.
pub fn equivalent(a: []const u8, b: []const u8) Error!bool {
    return abi.get(bool, c.sig_equivalent, .{ abi.str(a), abi.str(b) }, null);
}

/// For each call, the index of the first with the same tool and equivalent arguments.
pub fn dedup(gpa: Allocator, calls: []const Call) Error![]usize {
    return perCall(usize, c.sig_dedup, gpa, calls, null);
}

/// The first of each set of equal calls, in order. They borrow the strings of `calls`.
pub fn unique(gpa: Allocator, calls: []const Call) Error![]Call {
    const firsts = try dedup(gpa, calls);
    defer gpa.free(firsts);
    var kept: std.ArrayList(Call) = .empty;
    errdefer kept.deinit(gpa);
    for (calls, firsts, 0..) |each, first, index| {
        if (first == index) try kept.append(gpa, each);
    }
    return kept.toOwnedSlice(gpa);
}

/// The distinct tools with one call made at least `threshold` times (0 means 3), in the order they got there.
/// To catch a looping agent, use the guard: repeating a call is often right.
pub fn detectLoops(gpa: Allocator, calls: []const Call, threshold: usize) Error!collections.List([]const u8) {
    var scratch = abi.scratch();
    defer scratch.deinit();
    const inputs = .{ try call.encodeAll(scratch.allocator(), calls), calls.len, threshold };
    return collections.takeNames(gpa, try abi.get(?*c.sig_list, c.sig_detect_loops, inputs, null));
}

/// How much of their arguments' content two calls share: 1 only for equal calls, and 0 for different tools.
pub fn similarity(a: Call, b: Call) Error!f64 {
    return abi.get(f64, c.sig_similarity, .{ &call.encode(a), &call.encode(b) }, null);
}

/// Calls a function that writes one `T` for each call.
fn perCall(
    comptime T: type,
    comptime function: anytype,
    gpa: Allocator,
    calls: []const Call,
    diagnostics: ?*Diagnostics,
) Error![]T {
    var scratch = abi.scratch();
    defer scratch.deinit();
    const out = try gpa.alloc(T, calls.len);
    errdefer gpa.free(out);
    try abi.call(function, .{ try call.encodeAll(scratch.allocator(), calls), calls.len, out.ptr }, diagnostics);
    return out;
}
