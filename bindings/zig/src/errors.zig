const std = @import("std");

const c = @import("header").c;

pub const Error = error{
    /// An index out of range, an unknown constant, or a value that makes no sense.
    InvalidArgument,
    /// Text that had to be JSON and is not.
    InvalidJson,
    /// Input past a limit.
    Limit,
    /// The name is already registered.
    Duplicate,
    /// Nothing has that name.
    NotFound,
    /// The tool belongs to a source, and goes only with it.
    OwnedBySource,
    /// A round is still open, it is being run already, or the call is held.
    Busy,
    /// It is too late for that: the call has its result, is not to run, or is not held.
    Answered,
    /// JSON that is not the provider message, tool list or snapshot it was said to be.
    Format,
    /// This build or release of libsig cannot do that: a feature is off, or a snapshot is newer.
    Unsupported,
    /// A defect in libsig. The handle can still be used.
    Internal,
    /// A failure that a later libsig added. `Diagnostics` has its message.
    Unexpected,
    /// The libsig that is loaded is older than the one that the program was built with.
    LibraryTooOld,
    OutOfMemory,
};

/// The details of the last failure that it was passed to, `OutOfMemory` aside. It serves one call at a time.
pub const Diagnostics = struct {
    /// The cause, for a person. It lives until the next failure or `deinit`.
    message: []const u8 = "",
    /// The byte offset of an error in a call's JSON.
    offset: ?usize = null,
    /// The position of the call at fault in a slice of calls.
    index: ?usize = null,
    /// Private: what keeps `message` alive.
    owner: ?*anyopaque = null,

    /// Leaves it empty, and fit for use again.
    pub fn deinit(diagnostics: *Diagnostics) void {
        c.sig_error_free(@ptrCast(diagnostics.owner));
        diagnostics.* = .{};
    }
};

/// Hands `details` over to `diagnostics`.
pub fn describe(diagnostics: *Diagnostics, details: ?*c.sig_error) void {
    diagnostics.deinit();
    diagnostics.* = .{
        .message = std.mem.span(c.sig_error_message(details)),
        .offset = std.math.cast(usize, c.sig_error_offset(details)),
        .index = std.math.cast(usize, c.sig_error_index(details)),
        .owner = details,
    };
}

/// Describes a failure that the binding found itself.
pub fn explain(wanted: ?*Diagnostics, comptime message: []const u8) void {
    const diagnostics = wanted orelse return;
    diagnostics.deinit();
    diagnostics.message = message;
}

pub fn fromStatus(status: c.sig_status) Error {
    return switch (status) {
        c.LIBSIG_ERROR_INVALID_ARGUMENT => error.InvalidArgument,
        c.LIBSIG_ERROR_INVALID_JSON => error.InvalidJson,
        c.LIBSIG_ERROR_LIMIT => error.Limit,
        c.LIBSIG_ERROR_DUPLICATE => error.Duplicate,
        c.LIBSIG_ERROR_NOT_FOUND => error.NotFound,
        c.LIBSIG_ERROR_OWNED_BY_SOURCE => error.OwnedBySource,
        c.LIBSIG_ERROR_BUSY => error.Busy,
        c.LIBSIG_ERROR_ANSWERED => error.Answered,
        c.LIBSIG_ERROR_FORMAT => error.Format,
        c.LIBSIG_ERROR_UNSUPPORTED => error.Unsupported,
        c.LIBSIG_ERROR_INTERNAL => error.Internal,
        else => error.Unexpected,
    };
}
