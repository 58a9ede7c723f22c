//! What every call into libsig needs: the version check, and the forms in which C takes and gives data.

const std = @import("std");
const Allocator = std.mem.Allocator;

const c = @import("header").c;
const errors = @import("errors.zig");
const Diagnostics = errors.Diagnostics;
const Error = errors.Error;

/// The version of the libsig that the program runs with, such as "1.2.3".
pub fn version() [:0]const u8 {
    return std.mem.span(c.sig_version());
}

var version_checked: std.atomic.Value(bool) = .init(false);

/// Calls a function that returns a status, and passes its last argument, the error, for it.
pub fn call(comptime function: anytype, args: anytype, diagnostics: ?*Diagnostics) Error!void {
    if (!version_checked.load(.monotonic)) try checkVersion(diagnostics);
    var details: ?*c.sig_error = null;
    const wanted: ?*?*c.sig_error = if (diagnostics != null) &details else null;
    const status = @call(.auto, function, args ++ .{wanted});
    if (status == c.LIBSIG_OK) return;
    if (diagnostics) |out| errors.describe(out, details);
    return errors.fromStatus(status);
}

fn checkVersion(diagnostics: ?*Diagnostics) Error!void {
    if (c.sig_abi_version() >= c.LIBSIG_ABI_VERSION) return version_checked.store(true, .monotonic);
    errors.explain(diagnostics, std.fmt.comptimePrint(
        "this program needs libsig {s} with ABI version {d}, but has loaded an older one",
        .{ c.LIBSIG_VERSION, c.LIBSIG_ABI_VERSION },
    ));
    return error.LibraryTooOld;
}

/// Calls a function whose last output is a `T`, and returns that.
pub fn get(comptime T: type, comptime function: anytype, args: anytype, diagnostics: ?*Diagnostics) Error!T {
    var out = std.mem.zeroes(T);
    if (@typeInfo(T) == .@"struct" and @hasField(T, "struct_size")) out.struct_size = @sizeOf(T);
    try call(function, args ++ .{&out}, diagnostics);
    return out;
}

/// Memory for the arrays of one call, from the allocator that libsig itself uses.
pub fn scratch() std.heap.ArenaAllocator {
    return .init(std.heap.c_allocator);
}

pub fn str(bytes: []const u8) c.sig_str {
    return .{ .ptr = bytes.ptr, .len = bytes.len };
}

pub fn slice(string: c.sig_str) []const u8 {
    return array(u8, string.ptr, string.len);
}

pub fn sliceOrNull(string: c.sig_str) ?[]const u8 {
    return if (string.len == 0) null else slice(string);
}

/// A C array, which may be NULL when it is empty.
pub fn array(comptime T: type, items: [*c]const T, count: usize) []const T {
    return if (count == 0) &.{} else items[0..count];
}

pub fn optional(present: bool, value: anytype) ?@TypeOf(value) {
    return if (present) value else null;
}

/// C takes 0 for no limit, so a limit of 0 becomes the smallest that it can be given.
pub fn limit(comptime T: type, given: ?T) T {
    return @max(given orelse return 0, 1);
}

pub fn limitOrNull(given: u64) ?u64 {
    return optional(given != 0, given);
}

/// Converts each item into a new array.
pub fn map(comptime T: type, arena: Allocator, items: anytype, comptime convert: anytype) Allocator.Error![]T {
    const converted = try arena.alloc(T, items.len);
    for (converted, items) |*to, from| to.* = convert(from);
    return converted;
}

pub fn strs(arena: Allocator, strings: []const []const u8) Allocator.Error![*]const c.sig_str {
    return (try map(c.sig_str, arena, strings, str)).ptr;
}

pub fn slices(arena: Allocator, strings: [*c]const c.sig_str, count: usize) Allocator.Error![]const []const u8 {
    return map([]const u8, arena, array(c.sig_str, strings, count), slice);
}

/// Moves a text into the caller's memory.
pub fn takeText(gpa: Allocator, text: ?*c.sig_text) Allocator.Error![]u8 {
    defer c.sig_text_free(text);
    return gpa.dupe(u8, slice(c.sig_text_str(text)));
}
