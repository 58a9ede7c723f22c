const c = @import("header").c;
const abi = @import("abi.zig");
const call = @import("call.zig");
const errors = @import("errors.zig");
const Diagnostics = errors.Diagnostics;
const Error = errors.Error;
const invocations = @import("invocation.zig");
const Invocation = invocations.Invocation;
const results = @import("result.zig");
const Result = results.Result;
const Round = @import("round.zig").Round;

/// A started call, and the sink for its result. It and all that is read from it are valid, on any thread, until the
/// `invoke` or `invokeBatch` that got it returns.
pub const Job = opaque {
    /// The call's first attempt.
    pub fn invocation(job: *const Job) Invocation {
        return invocations.decode(c.sig_job_invocation(raw(job)).*);
    }

    pub fn tool(job: *const Job) []const u8 {
        return job.invocation().tool;
    }

    /// Valid JSON, unless the tool is freeform.
    pub fn args(job: *const Job) []const u8 {
        return job.invocation().args;
    }

    /// The call's position among those that were dispatched together.
    pub fn index(job: *const Job) usize {
        return c.sig_job_index(raw(job));
    }

    /// The `user` pointer in the options of the call's round.
    pub fn user(job: *const Job) ?*anyopaque {
        return c.sig_job_user(raw(job));
    }

    /// Whether the call may change things, so that it must end before the next of its batch starts.
    pub fn isOrdered(job: *const Job) bool {
        return c.sig_job_is_ordered(raw(job));
    }

    /// Whether the call should stop: it has timed out, or its round was cancelled or interrupted.
    pub fn isCancelled(job: *const Job) bool {
        return c.sig_job_is_cancelled(raw(job));
    }

    /// Gives the call its result, once, which is copied. A job left without one is abandoned, as by `Round.abandon`.
    pub fn complete(job: *const Job, result: Result, diagnostics: ?*Diagnostics) Error!void {
        var metadata: c.sig_metadata = undefined;
        try abi.call(c.sig_job_complete, .{ raw(job), &results.encode(result, &metadata) }, diagnostics);
    }

    /// Says why the job's whole batch failed. Its calls that are left without a result carry this message.
    pub fn failBatch(job: *const Job, message: []const u8) Error!void {
        try abi.call(c.sig_job_fail_batch, .{ raw(job), abi.str(message) }, null);
    }

    /// Notes a failed attempt and starts the next, as `Round.retry` does.
    pub fn retry(job: *const Job, failure: Result, diagnostics: ?*Diagnostics) Error!Invocation {
        var metadata: c.sig_metadata = undefined;
        const inputs = .{ raw(job), &results.encode(failure, &metadata) };
        return invocations.decode(try abi.get(c.sig_invocation, c.sig_job_retry, inputs, diagnostics));
    }

    /// Runs child calls, as planned by `Round.planChildren`. The caller deinitialises their finished round.
    pub fn dispatchChildren(job: *const Job, calls: []const call.Call, diagnostics: ?*Diagnostics) Error!*Round {
        var scratch = abi.scratch();
        defer scratch.deinit();
        const inputs = .{ raw(job), try call.encodeAll(scratch.allocator(), calls), calls.len };
        return @ptrCast(try abi.get(?*c.sig_round, c.sig_job_dispatch_children, inputs, diagnostics));
    }
};

fn raw(job: *const Job) *const c.sig_job {
    return @ptrCast(job);
}
