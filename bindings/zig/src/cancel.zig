const c = @import("header").c;
const abi = @import("abi.zig");
const Error = @import("errors.zig").Error;

/// A switch that any thread can trip to cancel the rounds that were given it. It cannot be reset.
pub const Cancel = opaque {
    pub fn init() Error!*Cancel {
        return @ptrCast(try abi.get(?*c.sig_cancel, c.sig_cancel_new, .{}, null));
    }

    pub fn deinit(cancel: *Cancel) void {
        c.sig_cancel_free(@ptrCast(cancel));
    }

    /// Stops further calls from starting. Calls that are running go on, and may ask `Job.isCancelled`.
    pub fn trip(cancel: *Cancel) Error!void {
        try abi.call(c.sig_cancel_trip, .{raw(cancel)}, null);
    }

    pub fn isTripped(cancel: *const Cancel) bool {
        return c.sig_cancel_is_tripped(raw(cancel));
    }
};

pub fn raw(cancel: ?*const Cancel) ?*const c.sig_cancel {
    return @ptrCast(cancel);
}
