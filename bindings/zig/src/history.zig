//! What a context knows of its past: records, patterns and statistics.

const Allocator = @import("std").mem.Allocator;

const c = @import("header").c;
const abi = @import("abi.zig");
const Effect = @import("call.zig").Effect;
const Error = @import("errors.zig").Error;
const invocation = @import("invocation.zig");
const result = @import("result.zig");

/// One call in a context's history.
pub const Record = struct {
    invocation: invocation.Invocation,
    /// The effect that it was planned with.
    effect: Effect,
    status: result.Status,
    /// The tool did not run: the result came from a cache, or from an equal call of the round.
    from_cache: bool,
    /// From 0 to 1, by its metadata. A success without scores has none.
    quality: ?f64,
    /// A hash of the result with its volatile parts masked. Masks may change between releases.
    digest: u64,
    /// The start of the result's text.
    excerpt: []const u8,
    /// When it ended, since the Unix epoch.
    time_ms: u64,
    duration_us: u64,
    metadata: ?result.Metadata,
};

pub const PatternKind = enum(i32) {
    /// Several calls, by any tools, have equal non-empty arguments.
    redundant_search = c.LIBSIG_PATTERN_REDUNDANT_SEARCH,
    /// One tool keeps giving results of low quality.
    low_quality_loop = c.LIBSIG_PATTERN_LOW_QUALITY_LOOP,
    /// Successes in a row each build on the last: quality rises, or a new argument comes from its result.
    sequential_refinement = c.LIBSIG_PATTERN_SEQUENTIAL_REFINEMENT,
    /// Different tools give the same finding, or the same substantial result.
    convergent_diagnosis = c.LIBSIG_PATTERN_CONVERGENT_DIAGNOSIS,
    _,
};

/// A pattern in a context's calls. While it goes on, its entry is updated.
pub const Pattern = struct {
    kind: PatternKind,
    /// The calls that take part: the attempts of a loop, the steps of a refinement.
    count: u32,
    /// In call order for a refinement; otherwise distinct and sorted.
    tools: []const []const u8,
    /// The canonical arguments of a redundant search, or the finding of a diagnosis; otherwise empty.
    /// Past 4,096 bytes it is cut, and ends in the length and a hash of the whole.
    subject: []const u8,
};

/// One tool's statistics, over the calls that ran and answered.
pub const Effectiveness = struct {
    tool: []const u8,
    uses: u64 = 0,
    successes: u64 = 0,
    /// Successes that had a quality.
    scored: u64 = 0,
    total_duration_us: u64 = 0,
    /// The mean quality of the scored successes.
    mean_quality: f64 = 0,
    /// It was used often enough, and mostly succeeded. This field and those below are derived, and ignored going in.
    reliable: bool = false,
    mean_duration_us: u64 = 0,
    success_rate: f64 = 0,
    /// From 0 to 1, by its success rate and mean quality.
    score: f64 = 0,
};

pub fn readRecord(_: Allocator, list: ?*const c.sig_list, index: usize) Error!Record {
    const record = try abi.get(c.sig_record, c.sig_list_record, .{ list, index }, null);
    return .{
        .invocation = invocation.decode(record.invocation.*),
        .effect = @enumFromInt(record.effect),
        .status = @enumFromInt(record.status),
        .from_cache = record.from_cache,
        .quality = abi.optional(record.has_quality, record.quality),
        .digest = record.digest,
        .excerpt = abi.slice(record.excerpt),
        .time_ms = record.time_ms,
        .duration_us = record.duration_us,
        .metadata = result.decodeMetadata(record.metadata),
    };
}

pub fn readPattern(arena: Allocator, list: ?*const c.sig_list, index: usize) Error!Pattern {
    const pattern = try abi.get(c.sig_pattern, c.sig_list_pattern, .{ list, index }, null);
    return .{
        .kind = @enumFromInt(pattern.kind),
        .count = pattern.count,
        .tools = try abi.slices(arena, pattern.tools, pattern.tool_count),
        .subject = abi.slice(pattern.subject),
    };
}

pub fn readEffectiveness(_: Allocator, list: ?*const c.sig_list, index: usize) Error!Effectiveness {
    return decodeEffectiveness(try abi.get(c.sig_effectiveness, c.sig_list_effectiveness, .{ list, index }, null));
}

pub fn decodeEffectiveness(row: c.sig_effectiveness) Effectiveness {
    return .{
        .tool = abi.slice(row.tool),
        .uses = row.uses,
        .successes = row.successes,
        .scored = row.scored,
        .total_duration_us = row.total_duration_us,
        .mean_quality = row.mean_quality,
        .reliable = row.reliable,
        .mean_duration_us = row.mean_duration_us,
        .success_rate = row.success_rate,
        .score = row.score,
    };
}

pub fn encodeEffectiveness(row: Effectiveness) c.sig_effectiveness {
    return .{
        .struct_size = @sizeOf(c.sig_effectiveness),
        .tool = abi.str(row.tool),
        .uses = row.uses,
        .successes = row.successes,
        .scored = row.scored,
        .total_duration_us = row.total_duration_us,
        .mean_quality = row.mean_quality,
    };
}
