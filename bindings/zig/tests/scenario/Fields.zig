//! The fields of one command, which are read in order.

const std = @import("std");

const sig = @import("sig");

const Fields = @This();

rest: std.mem.SplitIterator(u8, .scalar),

pub fn text(fields: *Fields) []const u8 {
    return std.mem.trim(u8, fields.rest.next() orelse "", " ");
}

pub fn number(fields: *Fields) !usize {
    return std.fmt.parseInt(usize, fields.text(), 10);
}

/// Reads hours as microseconds. 0 is none.
pub fn time(fields: *Fields) !?u64 {
    const hours = try fields.number();
    return if (hours == 0) null else hours * std.time.us_per_hour;
}

pub fn threshold(fields: *Fields) !sig.Threshold {
    return .at(@intCast(try fields.number()));
}

/// The action "fail" gives null.
pub fn answer(fields: *Fields) !?sig.GateAnswer {
    const action = fields.text();
    if (std.mem.eql(u8, action, "fail")) return null;
    const detail = fields.text();
    return switch (std.meta.stringToEnum(sig.GateAction, action) orelse return error.UnknownConstant) {
        .refuse => .{ .action = .refuse, .reason = detail },
        else => |other| .{ .action = other, .args = if (detail.len == 0) null else detail },
    };
}

pub fn score(fields: *Fields) !f64 {
    return std.fmt.parseFloat(f64, fields.text());
}

pub fn call(fields: *Fields) sig.Call {
    return .{ .id = fields.text(), .tool = fields.text(), .args = fields.text() };
}

pub fn guardCall(fields: *Fields) sig.GuardCall {
    return .{ .response = fields.text(), .id = fields.text(), .tool = fields.text(), .args = fields.text() };
}

pub fn constant(fields: *Fields, comptime T: type) !T {
    return std.meta.stringToEnum(T, fields.text()) orelse error.UnknownConstant;
}
