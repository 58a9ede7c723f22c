//! The loop guard's verdicts and options.

const Allocator = @import("std").mem.Allocator;

const c = @import("header").c;
const abi = @import("abi.zig");
const collections = @import("collections.zig");
const Error = @import("errors.zig").Error;

/// The guard's ladder. It counts rounds that showed the model nothing new.
pub const Verdict = enum(i32) {
    proceed = c.LIBSIG_VERDICT_PROCEED,
    /// Nothing was refused. Send the round's notice to the model.
    warn = c.LIBSIG_VERDICT_WARN,
    /// A call was refused.
    block = c.LIBSIG_VERDICT_BLOCK,
    /// The whole round was refused, as every round will be until a user message. End the run.
    stop = c.LIBSIG_VERDICT_STOP,
    _,
};

/// A verdict on one call, with its rule and its evidence.
pub const Ruling = struct {
    /// The call's index in its round. It is 0 from `Guard.check`.
    call: usize,
    verdict: Verdict,
    /// One of `guardRules`.
    rule: []const u8,
    /// How often the evidence was seen.
    count: u32,
    /// For the model: what it repeated, and what to try.
    message: []const u8,
    /// What to show the user after a stop. It is null for any other verdict.
    message_for_user: ?[]const u8 = null,
};

/// The count at which something happens: `.default`, `.off` or `.at(count)`.
pub const Threshold = enum(u32) {
    default = 0,
    /// Never.
    off = c.LIBSIG_OFF,
    _,

    /// A count of 0 is `.default`.
    pub fn at(count: u32) Threshold {
        return @enumFromInt(count);
    }
};

/// When one rule warns, and when it blocks.
pub const Thresholds = struct {
    /// One of `guardRules`, but not ignored_blocks or max_rounds, which have options of their own.
    rule: []const u8,
    warn: Threshold = .default,
    block: Threshold = .default,
};

/// How the guard behaves. The defaults need no tuning.
pub const Options = struct {
    /// Blocked rounds after which the run is stopped (2, or 4 once it has had much new content).
    stop_after: Threshold = .default,
    /// Rounds since the last user message after which the run is stopped (off).
    max_rounds: Threshold = .default,
    /// Never refuse a call.
    warn_only: bool = false,
    thresholds: []const Thresholds = &.{},
    /// Name patterns of tools that the guard leaves alone.
    exempt: []const []const u8 = &.{},
    /// Regular expressions for the volatile parts of results, beside those that are built in.
    masks: []const []const u8 = &.{},
};

/// Options from `Context.guardOptions`, which live until `deinit`.
pub const OwnedOptions = struct {
    value: Options,
    /// Private: what keeps `value` alive.
    owner: collections.List(Options),

    pub fn deinit(options: OwnedOptions) void {
        options.owner.deinit();
    }
};

/// The names of the guard's rules. A later libsig may add rules.
pub fn rules(gpa: Allocator) Error!collections.List([]const u8) {
    return collections.takeNames(gpa, try abi.get(?*c.sig_list, c.sig_guard_rules, .{}, null));
}

pub fn encodeOptions(arena: Allocator, options: Options) Allocator.Error!c.sig_guard_options {
    return .{
        .struct_size = @sizeOf(c.sig_guard_options),
        .stop_after = @intFromEnum(options.stop_after),
        .max_rounds = @intFromEnum(options.max_rounds),
        .warn_only = options.warn_only,
        .thresholds = (try abi.map(c.sig_thresholds, arena, options.thresholds, encodeThresholds)).ptr,
        .threshold_count = options.thresholds.len,
        .exempt = try abi.strs(arena, options.exempt),
        .exempt_count = options.exempt.len,
        .masks = try abi.strs(arena, options.masks),
        .mask_count = options.masks.len,
    };
}

fn encodeThresholds(thresholds: Thresholds) c.sig_thresholds {
    return .{
        .rule = abi.str(thresholds.rule),
        .warn = @intFromEnum(thresholds.warn),
        .block = @intFromEnum(thresholds.block),
    };
}

pub fn readOptions(arena: Allocator, list: ?*const c.sig_list, index: usize) Error!Options {
    const options = try abi.get(c.sig_guard_options, c.sig_list_guard_options, .{ list, index }, null);
    const thresholds = abi.array(c.sig_thresholds, options.thresholds, options.threshold_count);
    return .{
        .stop_after = .at(options.stop_after),
        .max_rounds = .at(options.max_rounds),
        .warn_only = options.warn_only,
        .thresholds = try abi.map(Thresholds, arena, thresholds, decodeThresholds),
        .exempt = try abi.slices(arena, options.exempt, options.exempt_count),
        .masks = try abi.slices(arena, options.masks, options.mask_count),
    };
}

fn decodeThresholds(thresholds: c.sig_thresholds) Thresholds {
    return .{ .rule = abi.slice(thresholds.rule), .warn = .at(thresholds.warn), .block = .at(thresholds.block) };
}

pub fn decodeRuling(ruling: c.sig_ruling) Ruling {
    return .{
        .call = ruling.call,
        .verdict = @enumFromInt(ruling.verdict),
        .rule = abi.slice(ruling.rule),
        .count = ruling.count,
        .message = abi.slice(ruling.message),
        .message_for_user = abi.sliceOrNull(ruling.message_for_user),
    };
}
