const Allocator = @import("std").mem.Allocator;

const c = @import("header").c;
const abi = @import("abi.zig");
const Context = @import("context.zig").Context;
const errors = @import("errors.zig");
const Diagnostics = errors.Diagnostics;
const Error = errors.Error;
const guard = @import("guard.zig");
const hooks = @import("hooks.zig");
const invocations = @import("invocation.zig");
const Invocation = invocations.Invocation;
const Iterator = @import("collections.zig").Iterator;
const plan = @import("plan.zig");
const round_options = @import("round_options.zig");
const steps = @import("step.zig");
const tool_call = @import("call.zig");
const tool_result = @import("result.zig");
const Result = tool_result.Result;
const views = @import("view.zig");

/// The calls of one model response. Once finished, it has exactly one result for each, in call order, whatever
/// happened. All that is read from it lives as long as it does.
pub const Round = opaque {
    pub const Options = round_options.Options;

    /// What `restore` returns. The caller deinitialises both.
    pub const Restored = struct { context: *Context, round: *Round };

    /// What `suspend` returns. It needs no allocator, whose failure would lose the only copy of the round.
    pub const Suspended = struct {
        /// It lives until `deinit`.
        snapshot: []const u8,
        /// Private: what keeps `snapshot` alive.
        owner: ?*anyopaque,

        pub fn deinit(suspended: Suspended) void {
            c.sig_text_free(@ptrCast(suspended.owner));
        }
    };

    /// The context and the round that `snapshot` saved, in any language. The round is sealed. Every call keeps its
    /// invocation id and its decision. One that was running has an unknown outcome, and does not run again. One that
    /// has yet to start is refused if `view` no longer has its tool, or takes its arguments.
    pub fn restore(json: []const u8, view: ?*const views.View, options: Options) Error!Restored {
        var context: ?*c.sig_context = null;
        const inputs = .{ abi.str(json), views.raw(view), &try round_options.encode(options), &context };
        const round = try abi.get(?*c.sig_round, c.sig_round_restore, inputs, options.diagnostics);
        return .{ .context = @ptrCast(context), .round = @ptrCast(round) };
    }

    /// Finishes the round if it is open.
    pub fn deinit(round: *Round) void {
        c.sig_round_free(@ptrCast(round));
    }

    /// How many calls the round has planned.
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

    /// The plan for the call at `index`, as it is now. A dispatched round has one too.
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
    /// that the call must not run: it has its result, or the round is finished or cancelled. `error.Busy` says that it
    /// is held.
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

    /// Seals the round, abandons every call that is still open, records the round, and frees the context for the next.
    /// Finishing again does nothing.
    pub fn finish(round: *Round) Error!void {
        try abi.call(c.sig_round_finish, .{raw(round)}, null);
    }

    /// Adds the next call of the response to a round from `Context.open`, and returns its index. It may start at once.
    /// Only when the guard is about to stop the run, which refuses a response whole, is no call planned before the
    /// seal.
    pub fn add(round: *Round, next: tool_call.Call, diagnostics: ?*Diagnostics) Error!usize {
        var scratch = abi.scratch();
        defer scratch.deinit();
        const inputs = .{ raw(round), try tool_call.encodeAll(scratch.allocator(), &.{next}) };
        return abi.get(usize, c.sig_round_add, inputs, diagnostics);
    }

    /// Says that the response has ended, so that no call will be added. Sealing again does nothing.
    pub fn seal(round: *Round) Error!void {
        try abi.call(c.sig_round_seal, .{raw(round)}, null);
    }

    /// Runs calls, also those that other threads add, until the round is sealed and nothing more can run. It returns
    /// the number of held calls: at 0, finish the round. A batch with a timeout runs on a thread of its own, which is
    /// left behind if its tool does not return. It is `error.Busy` if the round is being run already.
    pub fn run(round: *Round) Error!usize {
        return abi.get(usize, c.sig_round_run, .{raw(round)}, null);
    }

    /// Answers for a held call. The round must then be run again, unless it is still running. If new arguments are not
    /// valid, this fails and the call stays held. It is `error.Answered` if the call is not held, or no longer.
    pub fn decide(round: *Round, index: usize, answer: hooks.GateAnswer, diagnostics: ?*Diagnostics) Error!void {
        try abi.call(c.sig_round_decide, .{ raw(round), index, &hooks.encodeAnswer(answer) }, diagnostics);
    }

    /// Starts no further call, and tells those that run to stop, as a timeout does. Their results carry `reason`, which
    /// may be empty. A `Cancel` is gentler: it waits for the calls that run, and keeps their results.
    pub fn interrupt(round: *Round, reason: []const u8) Error!void {
        try abi.call(c.sig_round_interrupt, .{ raw(round), abi.str(reason) }, null);
    }

    /// The open round and its context, as versioned JSON. It can be taken at any moment, also by the observer, and the
    /// round goes on as it was. A finished round cannot be saved, nor can a round of child calls.
    pub fn snapshot(round: *const Round, gpa: Allocator) Error![]u8 {
        return abi.takeText(gpa, try abi.get(?*c.sig_text, c.sig_round_snapshot, .{raw(round)}, null));
    }

    /// Takes a snapshot and lets go of the round, which is to go on only where it is restored. Here nothing more
    /// starts, and the observer hears nothing more. Use the restored context from then on: this one has recorded the
    /// waiting calls as cancelled. On an error the round stays as it was. Deinitialise it as usual.
    pub fn @"suspend"(round: *Round) Error!Suspended {
        const text = try abi.get(?*c.sig_text, c.sig_round_suspend, .{raw(round)}, null);
        return .{ .snapshot = abi.slice(c.sig_text_str(text)), .owner = text };
    }

    /// Says what to do next, to a host that drives the round in place of `run`. It never waits. Call it again after
    /// each step, and after each change to the round.
    pub fn step(round: *Round) Error!steps.Step {
        return steps.decode(try abi.get(c.sig_step, c.sig_round_step, .{raw(round)}, null));
    }

    /// Runs the batch of a step through its tool or source, on this thread, and ends it. It is `error.Answered` if the
    /// batch has been run or ended already.
    pub fn runBatch(round: *Round, given: plan.Batch) Error!void {
        try abi.call(c.sig_round_run_batch, .{ raw(round), try firstCall(given) }, null);
    }

    /// Says that your code for the batch of a step has returned. Its calls that have no result are abandoned, with
    /// `failure` as the reason if it is not empty. Ending a batch again, or one that was given up, does nothing.
    pub fn endBatch(round: *Round, given: plan.Batch, failure: []const u8) Error!void {
        try abi.call(c.sig_round_end_batch, .{ raw(round), try firstCall(given), abi.str(failure) }, null);
    }

    /// Moves the round's clock forward, so that a test need not wait for a timeout.
    pub fn advance(round: *Round, time_us: u64) Error!void {
        try abi.call(c.sig_round_advance, .{ raw(round), time_us }, null);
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

/// C knows a batch by its first call.
fn firstCall(batch: plan.Batch) Error!usize {
    return if (batch.calls.len > 0) batch.calls[0] else error.InvalidArgument;
}
