const Allocator = @import("std").mem.Allocator;

const c = @import("header").c;
const abi = @import("abi.zig");

/// How a call ended.
pub const Status = enum(i32) {
    ok = c.LIBSIG_RESULT_OK,
    /// It ran and failed.
    @"error" = c.LIBSIG_RESULT_ERROR,
    /// It failed in a way that may pass, such as a rate limit.
    transient_error = c.LIBSIG_RESULT_TRANSIENT_ERROR,
    /// It was given up, and changed nothing.
    cancelled = c.LIBSIG_RESULT_CANCELLED,
    /// It started and never answered, so it may have taken effect.
    outcome_unknown = c.LIBSIG_RESULT_OUTCOME_UNKNOWN,
    /// It was not allowed to run.
    refused = c.LIBSIG_RESULT_REFUSED,
    _,
};

/// How much of what was asked for a result holds.
pub const Completeness = enum(i32) {
    unstated = c.LIBSIG_COMPLETENESS_UNSTATED,
    complete = c.LIBSIG_COMPLETENESS_COMPLETE,
    partial = c.LIBSIG_COMPLETENESS_PARTIAL,
    truncated = c.LIBSIG_COMPLETENESS_TRUNCATED,
    empty = c.LIBSIG_COMPLETENESS_EMPTY,
    _,
};

/// What a tool says about the worth of its own result. Scores run from 0 to 1.
pub const Metadata = struct {
    confidence: ?f64 = null,
    relevance: ?f64 = null,
    /// How likely the result is to be a false positive.
    false_positive: ?f64 = null,
    /// How many items were found.
    result_count: ?u64 = null,
    completeness: Completeness = .unstated,
    /// A label for the conclusion, so that tools that agree can be noticed.
    finding: []const u8 = "",
};

/// One piece of a result. It is laid out as libsig has it, so that a result goes in and out without an allocation.
pub const Part = extern struct {
    /// Private.
    raw: c.sig_part,

    /// `media_type` is such as "image/png". The part borrows both slices.
    pub fn init(bytes: []const u8, media_type: []const u8) Part {
        return .{ .raw = .{ .data = abi.str(bytes), .media_type = abi.str(media_type) } };
    }

    pub fn text(bytes: []const u8) Part {
        return .init(bytes, "text/plain");
    }

    pub fn data(part: Part) []const u8 {
        return abi.slice(part.raw.data);
    }

    pub fn mediaType(part: Part) []const u8 {
        return abi.slice(part.raw.media_type);
    }
};

/// The result of one call.
pub const Result = struct {
    status: Status = .ok,
    /// Going in, the one text part of a result that has no `parts`. Coming out, all text parts, a line apart.
    /// To change a result that came out, set one of the two and clear the other: it is an error if they disagree,
    /// unless `text_hash` tells which was edited.
    text: []const u8 = "",
    /// The content. Coming out, there is always at least one part.
    parts: []const Part = &.{},
    metadata: ?Metadata = null,
    /// A digest of outside state, such as a page. When it moves, a constant result is still progress.
    state: []const u8 = "",
    /// How long the call took. A round measures it when it is not given.
    duration_us: ?u64 = null,
    /// The tool did not run: the result came from a cache, or from an equal call of the round.
    from_cache: bool = false,
    /// Set by `parseMcpResult`. Leave it as it is: if you then edit either `text` or `parts`, it tells which, and the
    /// edit wins.
    text_hash: u64 = 0,
};

/// The encoded result points at `metadata`, which this fills in.
pub fn encode(result: Result, metadata: *c.sig_metadata) c.sig_result {
    if (result.metadata) |given| metadata.* = encodeMetadata(given);
    return .{
        .struct_size = @sizeOf(c.sig_result),
        .status = @intFromEnum(result.status),
        .text = abi.str(result.text),
        .parts = @ptrCast(result.parts.ptr),
        .part_count = result.parts.len,
        .metadata = if (result.metadata != null) metadata else null,
        .state = abi.str(result.state),
        .duration_us = result.duration_us orelse 0,
        .has_duration_us = result.duration_us != null,
        .from_cache = result.from_cache,
        .text_hash = result.text_hash,
    };
}

pub fn encodeAll(arena: Allocator, results: []const Result) Allocator.Error![*]const c.sig_result {
    const encoded = try arena.alloc(c.sig_result, results.len);
    const metadata = try arena.alloc(c.sig_metadata, results.len);
    for (encoded, results, metadata) |*to, from, *its_metadata| to.* = encode(from, its_metadata);
    return encoded.ptr;
}

pub fn decode(result: c.sig_result) Result {
    return .{
        .status = @enumFromInt(result.status),
        .text = abi.slice(result.text),
        .parts = abi.array(Part, @ptrCast(result.parts), result.part_count),
        .metadata = decodeMetadata(result.metadata),
        .state = abi.slice(result.state),
        .duration_us = abi.optional(result.has_duration_us, result.duration_us),
        .from_cache = result.from_cache,
        .text_hash = result.text_hash,
    };
}

fn encodeMetadata(metadata: Metadata) c.sig_metadata {
    return .{
        .struct_size = @sizeOf(c.sig_metadata),
        .confidence = metadata.confidence orelse 0,
        .has_confidence = metadata.confidence != null,
        .relevance = metadata.relevance orelse 0,
        .has_relevance = metadata.relevance != null,
        .false_positive = metadata.false_positive orelse 0,
        .has_false_positive = metadata.false_positive != null,
        .result_count = metadata.result_count orelse 0,
        .has_result_count = metadata.result_count != null,
        .completeness = @intFromEnum(metadata.completeness),
        .finding = abi.str(metadata.finding),
    };
}

pub fn decodeMetadata(given: ?*const c.sig_metadata) ?Metadata {
    const metadata = given orelse return null;
    return .{
        .confidence = abi.optional(metadata.has_confidence, metadata.confidence),
        .relevance = abi.optional(metadata.has_relevance, metadata.relevance),
        .false_positive = abi.optional(metadata.has_false_positive, metadata.false_positive),
        .result_count = abi.optional(metadata.has_result_count, metadata.result_count),
        .completeness = @enumFromInt(metadata.completeness),
        .finding = abi.slice(metadata.finding),
    };
}
