//! libsig: the tool layer of an LLM agent.
//!
//! If you run the tool calls yourself, a `Guard` says when the agent is going in circles.
//!
//! Or hand a `Context` your tools, and the calls of one model response: a round. It decides which calls run, answers
//! every call exactly once, remembers what happened, and applies the same guard.
//!
//! - A handle may be used from several threads at once, and handles may be deinitialised in any order.
//! - Inputs are borrowed for the call, and copied if they are kept. A function that takes an allocator returns memory
//!   that the caller owns. Any other output says what it lives as long as.
//! - Where an error has more to say than its name, the last argument takes a `?*Diagnostics`, alone or among options.
//! - Enums are non-exhaustive, because a later libsig may add values.

const abi = @import("abi.zig");
pub const version = abi.version;

const errors = @import("errors.zig");
pub const Error = errors.Error;
pub const Diagnostics = errors.Diagnostics;

const collections = @import("collections.zig");
pub const List = collections.List;
pub const Iterator = collections.Iterator;
pub const Strings = collections.Strings;

const call = @import("call.zig");
pub const Call = call.Call;
pub const Effect = call.Effect;

const result = @import("result.zig");
pub const Result = result.Result;
pub const Status = result.Status;
pub const Part = result.Part;
pub const Metadata = result.Metadata;
pub const Completeness = result.Completeness;

const invocation = @import("invocation.zig");
pub const Invocation = invocation.Invocation;
pub const InvocationId = invocation.InvocationId;

const compare = @import("signature.zig");
pub const signature = compare.signature;
pub const signatures = compare.signatures;
pub const canonical = compare.canonical;
pub const equivalent = compare.equivalent;
pub const dedup = compare.dedup;
pub const unique = compare.unique;
pub const detectLoops = compare.detectLoops;
pub const similarity = compare.similarity;

const tool = @import("tool.zig");
pub const Declaration = tool.Declaration;
pub const Access = tool.Access;
pub const Handler = tool.Handler;
pub const HostRun = @import("adapter.zig").HostRun;
pub const Job = @import("job.zig").Job;
pub const Registry = @import("registry.zig").Registry;

const view = @import("view.zig");
pub const View = view.View;
pub const Entry = view.Entry;
pub const Filter = view.Filter;
pub const Mode = view.Mode;

const guard = @import("guard.zig");
pub const Verdict = guard.Verdict;
pub const Ruling = guard.Ruling;
pub const GuardOptions = guard.Options;
pub const OwnedGuardOptions = guard.OwnedOptions;
pub const Threshold = guard.Threshold;
pub const Thresholds = guard.Thresholds;
pub const guardRules = guard.rules;

const standalone_guard = @import("standalone_guard.zig");
pub const Guard = standalone_guard.Guard;
pub const GuardCall = standalone_guard.GuardCall;
pub const OwnedRuling = standalone_guard.OwnedRuling;

pub const Context = @import("context.zig").Context;
pub const Tuning = @import("tuning.zig").Tuning;

const history = @import("history.zig");
pub const Record = history.Record;
pub const Pattern = history.Pattern;
pub const PatternKind = history.PatternKind;
pub const Effectiveness = history.Effectiveness;

pub const Round = @import("round.zig").Round;
pub const Cancel = @import("cancel.zig").Cancel;
pub const Step = @import("step.zig").Step;

const hooks = @import("hooks.zig");
pub const Hooks = hooks.Hooks;
pub const GateAction = hooks.GateAction;
pub const GateAnswer = hooks.GateAnswer;
pub const Event = hooks.Event;
pub const EventKind = hooks.EventKind;

const plan = @import("plan.zig");
pub const PlannedCall = plan.PlannedCall;
pub const Decision = plan.Decision;
pub const Refusal = plan.Refusal;
pub const Batch = plan.Batch;

const provider = @import("provider.zig");
pub const Format = provider.Format;
pub const RenderOptions = provider.RenderOptions;
pub const ResultOptions = provider.ResultOptions;
pub const RenderedTools = provider.RenderedTools;
pub const Omitted = provider.Omitted;

const mcp = @import("mcp.zig");
pub const McpTools = mcp.McpTools;
pub const McpResult = mcp.McpResult;
pub const parseMcpResult = mcp.parseResult;
