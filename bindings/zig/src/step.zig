const c = @import("header").c;
const abi = @import("abi.zig");
const plan = @import("plan.zig");

/// What the driver of a round must do next.
pub const Step = union(enum) {
    /// Nothing is left to run. Finish the round.
    done,
    /// Run this batch, complete its calls, and end it. Its calls have started, and so has its timer.
    run: plan.Batch,
    /// Tell the code of `batch` to stop. Results that it gives within the grace period count as partial output.
    stop: struct {
        batch: plan.Batch,
        /// Whether the batch's own time is up. If not, the whole round was interrupted, or is out of time.
        timed_out: bool,
    },
    /// Nothing can be done until the round or its parent is changed, or `limit_us` has passed.
    wait: struct { limit_us: ?u64 },
    /// Nothing runs, and the rest waits for `Round.decide`. This is the time to save the round.
    held,
    /// A step that a later libsig added.
    other,
};

pub fn decode(step: c.sig_step) Step {
    return switch (step.kind) {
        c.LIBSIG_STEP_DONE => .done,
        c.LIBSIG_STEP_RUN => .{ .run = plan.decodeBatch(step.batch.*) },
        c.LIBSIG_STEP_STOP => .{ .stop = .{ .batch = plan.decodeBatch(step.batch.*), .timed_out = step.timed_out } },
        c.LIBSIG_STEP_WAIT => .{ .wait = .{ .limit_us = abi.optional(step.has_limit_us, step.limit_us) } },
        c.LIBSIG_STEP_HELD => .held,
        else => .other,
    };
}
