const Allocator = @import("std").mem.Allocator;

const c = @import("header").c;
const abi = @import("abi.zig");
const call = @import("call.zig");
const Call = call.Call;
const collections = @import("collections.zig");
const List = collections.List;
const errors = @import("errors.zig");
const Diagnostics = errors.Diagnostics;
const Error = errors.Error;
const guard = @import("guard.zig");
const invocations = @import("invocation.zig");
const past = @import("history.zig");
const Effectiveness = past.Effectiveness;
const results = @import("result.zig");
const Round = @import("round.zig").Round;
const round_options = @import("round_options.zig");
const tuning = @import("tuning.zig");
const views = @import("view.zig");
const View = views.View;

/// The memory of one conversation: its history, statistics, patterns and the guard's evidence. It has one open round
/// at a time, child calls aside.
pub const Context = opaque {
    pub const Options = struct {
        /// Copied into every invocation.
        session_id: []const u8 = "",
        /// What the agent is trying to do.
        task: []const u8 = "",
        /// Treat tools of unknown effect as reads, when planning and for redundancy.
        unknown_as_read: bool = false,
        tuning: tuning.Tuning = .{},
        guard: guard.Options = .{},
        diagnostics: ?*Diagnostics = null,
    };

    pub fn init(options: Options) Error!*Context {
        var scratch = abi.scratch();
        defer scratch.deinit();
        const encoded: c.sig_context_options = .{
            .struct_size = @sizeOf(c.sig_context_options),
            .session_id = abi.str(options.session_id),
            .task = abi.str(options.task),
            .unknown_as_read = options.unknown_as_read,
            .tuning = &tuning.encode(options.tuning),
            .guard = &try guard.encodeOptions(scratch.allocator(), options.guard),
        };
        return @ptrCast(try abi.get(?*c.sig_context, c.sig_context_new, .{&encoded}, options.diagnostics));
    }

    /// The context that a snapshot saved, in any language and in this release or an earlier one. A damaged snapshot
    /// is `error.Format`, and a newer one is `error.Unsupported`.
    pub fn restore(json: []const u8, diagnostics: ?*Diagnostics) Error!*Context {
        return @ptrCast(try abi.get(?*c.sig_context, c.sig_context_restore, .{abi.str(json)}, diagnostics));
    }

    pub fn deinit(context: *Context) void {
        c.sig_context_free(@ptrCast(context));
    }

    /// The context as versioned JSON, with its options. It is `error.Busy` while a round is open: then use
    /// `Round.snapshot`.
    pub fn snapshot(context: *const Context, gpa: Allocator) Error![]u8 {
        return abi.takeText(gpa, try abi.get(?*c.sig_text, c.sig_context_snapshot, .{raw(context)}, null));
    }

    /// It lives as long as the context.
    pub fn sessionId(context: *const Context) []const u8 {
        return abi.slice(c.sig_context_session_id(raw(context)));
    }

    /// It lives as long as the context.
    pub fn task(context: *const Context) []const u8 {
        return abi.slice(c.sig_context_task(raw(context)));
    }

    /// Plans `calls`, runs them through the view's tools and sources, and finishes the round. A bad call or a failing
    /// tool is no error here: it is that call's result. If this fails, nothing has run. Nobody can decide on a held
    /// call here, so it is cancelled.
    pub fn dispatch(context: *Context, view: *const View, calls: []const Call, options: Round.Options) Error!*Round {
        return context.makeRound(c.sig_context_dispatch, view, calls, options);
    }

    /// Decides which of `calls` run, which share a result and which are refused, and opens their round. Run its
    /// batches in order, starting and completing each call, and then finish it. Without a view, every tool is taken
    /// to exist and to be freeform. It is `error.Busy` while another round is open.
    pub fn plan(context: *Context, view: ?*const View, calls: []const Call, options: Round.Options) Error!*Round {
        return context.makeRound(c.sig_context_plan, view, calls, options);
    }

    /// Opens a round for a response that is still arriving: add each call, and then seal the round. The plan and the
    /// results are those that `plan` would give.
    pub fn open(context: *Context, view: ?*const View, options: Round.Options) Error!*Round {
        const inputs = .{ raw(context), views.raw(view), &try round_options.encode(options) };
        return @ptrCast(try abi.get(?*c.sig_round, c.sig_context_open, inputs, options.diagnostics));
    }

    /// The guard's options as they are now.
    pub fn guardOptions(context: *const Context, gpa: Allocator) Error!guard.OwnedOptions {
        const list = try abi.get(?*c.sig_list, c.sig_context_guard_options, .{raw(context)}, null);
        const options = try collections.takeList(guard.Options, gpa, list, guard.readOptions);
        return .{ .value = options.items[0], .owner = options };
    }

    /// Replaces the guard's options, from the next round on. The guard keeps what it has counted, and a stop is lifted
    /// if the new options would not have given it. On an error nothing changes.
    pub fn setGuardOptions(context: *Context, options: guard.Options, diagnostics: ?*Diagnostics) Error!void {
        var scratch = abi.scratch();
        defer scratch.deinit();
        const inputs = .{ raw(context), &try guard.encodeOptions(scratch.allocator(), options) };
        try abi.call(c.sig_context_set_guard_options, inputs, diagnostics);
    }

    /// Says that the user has spoken. The guard starts afresh, also after a stop.
    pub fn noteUserMessage(context: *Context) Error!void {
        try abi.call(c.sig_context_note_user_message, .{raw(context)}, null);
    }

    /// Says that the conversation was compacted, so that reading something again counts as new once.
    pub fn noteCompaction(context: *Context) Error!void {
        try abi.call(c.sig_context_note_compaction, .{raw(context)}, null);
    }

    /// Records a call that ran outside any round; the guard does not see it.
    pub fn record(
        context: *Context,
        invocation: invocations.Invocation,
        effect: call.Effect,
        result: results.Result,
        diagnostics: ?*Diagnostics,
    ) Error!void {
        var metadata: c.sig_metadata = undefined;
        const inputs = .{
            raw(context),
            &invocations.encode(invocation),
            @intFromEnum(effect),
            &results.encode(result, &metadata),
        };
        try abi.call(c.sig_context_record, inputs, diagnostics);
    }

    /// The latest records, oldest first.
    pub fn history(context: *const Context, gpa: Allocator) Error!List(past.Record) {
        const list = try abi.get(?*c.sig_list, c.sig_context_history, .{raw(context)}, null);
        return collections.takeList(past.Record, gpa, list, past.readRecord);
    }

    /// Whether an equal call succeeded lately, with only reads and polls run since. A poll is never redundant.
    pub fn isRedundant(context: *const Context, candidate: Call) Error!bool {
        return abi.get(bool, c.sig_context_is_redundant, .{ raw(context), &call.encode(candidate) }, null);
    }

    /// The tools of the last `count` records, newest first.
    pub fn recentTools(context: *const Context, gpa: Allocator, count: usize) Error!List([]const u8) {
        const list = try abi.get(?*c.sig_list, c.sig_context_recent_tools, .{ raw(context), count }, null);
        return collections.takeNames(gpa, list);
    }

    /// The `count` most recent distinct tools with a record of high quality, sorted by name.
    pub fn highPerformingTools(context: *const Context, gpa: Allocator, count: usize) Error!List([]const u8) {
        const list = try abi.get(?*c.sig_list, c.sig_context_high_performing_tools, .{ raw(context), count }, null);
        return collections.takeNames(gpa, list);
    }

    /// The patterns seen so far, the most recently seen last.
    pub fn patterns(context: *const Context, gpa: Allocator) Error!List(past.Pattern) {
        const list = try abi.get(?*c.sig_list, c.sig_context_patterns, .{raw(context)}, null);
        return collections.takeList(past.Pattern, gpa, list, past.readPattern);
    }

    /// One tool's statistics, which borrow `tool`. An unused tool has no uses.
    pub fn effectiveness(context: *const Context, tool: []const u8) Error!Effectiveness {
        const inputs = .{ raw(context), abi.str(tool) };
        return past.decodeEffectiveness(try abi.get(c.sig_effectiveness, c.sig_context_effectiveness, inputs, null));
    }

    /// Every used tool's statistics, sorted by name.
    pub fn effectivenessTable(context: *const Context, gpa: Allocator) Error!List(Effectiveness) {
        const list = try abi.get(?*c.sig_list, c.sig_context_effectiveness_table, .{raw(context)}, null);
        return collections.takeList(Effectiveness, gpa, list, past.readEffectiveness);
    }

    /// Replaces all statistics, as with those of an earlier session. On an error nothing changes.
    pub fn setEffectivenessTable(
        context: *Context,
        rows: []const Effectiveness,
        diagnostics: ?*Diagnostics,
    ) Error!void {
        var scratch = abi.scratch();
        defer scratch.deinit();
        const encoded = try abi.map(c.sig_effectiveness, scratch.allocator(), rows, past.encodeEffectiveness);
        try abi.call(c.sig_context_set_effectiveness_table, .{ raw(context), encoded.ptr, encoded.len }, diagnostics);
    }

    /// The name of the best-scoring tool of `view` that mostly succeeds, other than `failed` and those just used.
    /// Nothing is run.
    pub fn suggestFallback(context: *const Context, gpa: Allocator, failed: []const u8, view: *const View) Error!?[]u8 {
        const inputs = .{ raw(context), abi.str(failed), views.raw(view) };
        const name = try abi.get(?*c.sig_text, c.sig_context_suggest_fallback, inputs, null) orelse return null;
        return try abi.takeText(gpa, name);
    }

    fn makeRound(
        context: *Context,
        comptime function: anytype,
        view: ?*const View,
        calls: []const Call,
        options: Round.Options,
    ) Error!*Round {
        var scratch = abi.scratch();
        defer scratch.deinit();
        const encoded = try call.encodeAll(scratch.allocator(), calls);
        const inputs = .{ raw(context), views.raw(view), encoded, calls.len, &try round_options.encode(options) };
        return @ptrCast(try abi.get(?*c.sig_round, function, inputs, options.diagnostics));
    }
};

fn raw(context: *const Context) *const c.sig_context {
    return @ptrCast(context);
}
