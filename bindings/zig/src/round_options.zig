const c = @import("header").c;
const abi = @import("abi.zig");
const cancels = @import("cancel.zig");
const errors = @import("errors.zig");
const Hooks = @import("hooks.zig").Hooks;

/// The options of one round. Its child calls inherit them.
pub const Options = struct {
    /// How many batches of a wave run at once. At 1, those without a timeout run on the caller's thread.
    max_parallel: usize = 1,
    /// Once this is tripped, no further call starts.
    cancel: ?*const cancels.Cancel = null,
    /// The round's time, since the Unix epoch. With it the round measures no time, and a call takes the duration that
    /// its result gives, so that replays are exact.
    time_ms: ?u64 = null,
    /// For the round's tools, which get it from `Job.user`. A round has one such pointer, so with `hooks` it is theirs,
    /// and another here is `error.InvalidArgument`.
    user: ?*anyopaque = null,
    /// The gate, the rewriter and the observer: `.of(&host)`.
    hooks: ?Hooks = null,
    /// The time that each call has, unless its tool declares a timeout.
    timeout_us: ?u64 = null,
    /// The time that the whole round has, from when it is opened or restored.
    total_timeout_us: ?u64 = null,
    /// The time that a call which was told to stop may take to give its partial output (250,000).
    grace_us: ?u64 = null,
    /// A result with more text than this is cut to its head and tail. The guard judges it whole.
    max_result_bytes: ?usize = null,
    diagnostics: ?*errors.Diagnostics = null,
};

pub fn encode(options: Options) errors.Error!c.sig_round_options {
    const hooks: c.sig_round_options = if (options.hooks) |given| given.raw else .{ .user = options.user };
    if (options.user != null and options.user != hooks.user) {
        errors.explain(options.diagnostics, "`user` and `hooks` have different pointers, and a round has only one");
        return error.InvalidArgument;
    }
    return .{
        .struct_size = @sizeOf(c.sig_round_options),
        .max_parallel = options.max_parallel,
        .cancel = cancels.raw(options.cancel),
        .time_ms = options.time_ms orelse 0,
        .has_time_ms = options.time_ms != null,
        .timeout_us = abi.limit(u64, options.timeout_us),
        .total_timeout_us = abi.limit(u64, options.total_timeout_us),
        .grace_us = abi.limit(u64, options.grace_us),
        .max_result_bytes = abi.limit(usize, options.max_result_bytes),
        .user = hooks.user,
        .gate = hooks.gate,
        .rewriter = hooks.rewriter,
        .observer = hooks.observer,
        .deinit = hooks.deinit,
    };
}
