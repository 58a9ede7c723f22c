const c = @import("header").c;
const abi = @import("abi.zig");
const cancels = @import("cancel.zig");
const errors = @import("errors.zig");
const Diagnostics = errors.Diagnostics;
const Error = errors.Error;
const guard = @import("guard.zig");
const invocations = @import("invocation.zig");
const Invocation = invocations.Invocation;
const Iterator = @import("collections.zig").Iterator;
const plan = @import("plan.zig");
const tool_call = @import("call.zig");
const tool_result = @import("result.zig");
const Result = tool_result.Result;

/// The calls of one model response. Once finished, it has exactly one result for each, in call order, whatever
/// happened. All that is read from it lives as long as it does.
pub const Round = opaque {
    /// Child calls inherit these.
    pub const Options = struct {
        /// How many batches of a wave `Context.dispatch` runs at once. At 1, all run on the caller's thread.
        max_parallel: usize = 1,
        /// Once this is tripped, no further call starts.
        cancel: ?*const cancels.Cancel = null,
        /// The round's time, since the Unix epoch. With it the round measures no time, and a call takes the duration
        /// that its result gives, so that replays are exact.
        time_ms: ?u64 = null,
        /// For the round's tools, which get it from `Job.user`.
        user: ?*anyopaque = null,
        diagnostics: ?*Diagnostics = null,
    };

    /// Finishes the round if it is open.
    pub fn deinit(round: *Round) void {
        c.sig_round_free(@ptrCast(round));
    }

    /// How many calls the round has.
    pub fn count(round: *const Round) usize {
        return c.sig_round_count(raw(round));
    }

    /// The result of the call at `index`. It is `error.Busy` until the round is finished.
    pub fn result(round: *const Round, index: usize) Error!Result {
        return tool_result.decode(try abi.get(c.sig_result, c.sig_round_result, .{ raw(round), index }, null));
    }

    /// Each call's `result`.
    pub fn results(round: *const Round) Iterator(Round, Result) {
        return .{ .owner = round, .read = result, .count = round.count() };
    }

    /// The attempt that gave the result at `index`: the planned one, unless the call was retried. It is `error.Busy`
    /// until the round is finished.
    pub fn invocation(round: *const Round, index: usize) Error!Invocation {
        return invocations.decode(try abi.get(c.sig_invocation, c.sig_round_invocation, .{ raw(round), index }, null));
    }

    /// The guard's strongest verdict. Blocks and stops are known from the plan, and warnings once it is finished.
    pub fn verdict(round: *const Round) guard.Verdict {
        return @enumFromInt(c.sig_round_verdict(raw(round)));
    }

    /// What to tell the model after the results of a finished round.
    pub fn notice(round: *const Round) ?[]const u8 {
        return abi.sliceOrNull(c.sig_round_notice(raw(round)));
    }

    /// The rulings of a finished round, in call order.
    pub fn rulings(round: *const Round) Iterator(Round, guard.Ruling) {
        return .{ .owner = round, .read = ruling, .count = c.sig_round_ruling_count(raw(round)) };
    }

    /// The plan for the call at `index`. A dispatched round has one too.
    pub fn call(round: *const Round, index: usize) Error!plan.PlannedCall {
        return plan.decodeCall(try abi.get(c.sig_planned_call, c.sig_round_call, .{ raw(round), index }, null));
    }

    /// The plan for each call.
    pub fn calls(round: *const Round) Iterator(Round, plan.PlannedCall) {
        return .{ .owner = round, .read = call, .count = round.count() };
    }

    /// The batches, in the order to run them.
    pub fn batches(round: *const Round) Iterator(Round, plan.Batch) {
        return .{ .owner = round, .read = batch, .count = c.sig_round_batch_count(raw(round)) };
    }

    /// Marks a call as started: from now on, if it is left unanswered, it may have taken effect. `error.Answered` says
    /// that the call must not run: it has its result, or the round is finished or cancelled.
    pub fn start(round: *Round, index: usize) Error!void {
        try abi.call(c.sig_round_start, .{ raw(round), index }, null);
    }

    /// Gives a call its result, which is copied. Calls complete in any order, from any thread, and once: a late
    /// result is `error.Answered`, and changes nothing. A score outside 0 to 1 is an error, but the tool has run: the
    /// call keeps its result, without the metadata. Any other bad detail is an error that leaves the call open for a
    /// corrected result. If none comes, the call keeps this one, without that detail.
    pub fn complete(round: *Round, index: usize, answer: Result, diagnostics: ?*Diagnostics) Error!void {
        var metadata: c.sig_metadata = undefined;
        try abi.call(c.sig_round_complete, .{ raw(round), index, &tool_result.encode(answer, &metadata) }, diagnostics);
    }

    /// Gives up on a call, as after a timeout. Its result carries `reason`, and is `.cancelled` if it never started or
    /// only reads or polls, or else `.outcome_unknown`.
    pub fn abandon(round: *Round, index: usize, reason: []const u8) Error!void {
        try abi.call(c.sig_round_abandon, .{ raw(round), index, abi.str(reason) }, null);
    }

    /// Notes that an attempt ended in `failure`, and starts the next. The history gets both, and the model and the
    /// guard see only the last. Once the round is cancelled, no attempt starts: `failure` becomes the call's result,
    /// and this is `error.Answered`.
    pub fn retry(round: *Round, index: usize, failure: Result, diagnostics: ?*Diagnostics) Error!Invocation {
        var metadata: c.sig_metadata = undefined;
        const inputs = .{ raw(round), index, &tool_result.encode(failure, &metadata) };
        return invocations.decode(try abi.get(c.sig_invocation, c.sig_round_retry, inputs, diagnostics));
    }

    /// Plans calls that the unanswered call at `index` makes, under the same view and options. They are recorded with
    /// their parent's id when their own round finishes. The guard does not see them.
    pub fn planChildren(
        round: *Round,
        index: usize,
        children: []const tool_call.Call,
        diagnostics: ?*Diagnostics,
    ) Error!*Round {
        var scratch = abi.scratch();
        defer scratch.deinit();
        const inputs = .{ raw(round), index, try tool_call.encodeAll(scratch.allocator(), children), children.len };
        return @ptrCast(try abi.get(?*c.sig_round, c.sig_round_plan_children, inputs, diagnostics));
    }

    /// Abandons every call that is still open, records the round, and frees the context for the next. Finishing again
    /// does nothing.
    pub fn finish(round: *Round) Error!void {
        try abi.call(c.sig_round_finish, .{raw(round)}, null);
    }

    fn ruling(round: *const Round, index: usize) Error!guard.Ruling {
        return guard.decodeRuling(try abi.get(c.sig_ruling, c.sig_round_ruling, .{ raw(round), index }, null));
    }

    fn batch(round: *const Round, index: usize) Error!plan.Batch {
        return plan.decodeBatch(try abi.get(c.sig_batch, c.sig_round_batch, .{ raw(round), index }, null));
    }
};

pub fn raw(round: *const Round) *const c.sig_round {
    return @ptrCast(round);
}

pub fn encodeOptions(options: Round.Options) c.sig_round_options {
    return .{
        .struct_size = @sizeOf(c.sig_round_options),
        .max_parallel = options.max_parallel,
        .cancel = cancels.raw(options.cancel),
        .time_ms = options.time_ms orelse 0,
        .has_time_ms = options.time_ms != null,
        .user = options.user,
    };
}
