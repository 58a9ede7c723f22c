const c = @import("header").c;
const Threshold = @import("guard.zig").Threshold;

/// The sizes and thresholds of a context's history, statistics and patterns. 0, null and `.default` stand for the
/// default in brackets, and `.off` turns a pattern off.
pub const Tuning = struct {
    /// Records kept (100).
    history_size: u32 = 0,
    /// Bytes of a result kept in its record (256).
    excerpt_bytes: u32 = 0,
    /// Tools in the effectiveness table; the least recently used goes first (1,024).
    max_tools: u32 = 0,
    /// Patterns kept; the least recently seen goes first (64).
    max_patterns: u32 = 0,
    /// Records in which an equal call makes a new one redundant (5).
    redundancy_window: u32 = 0,
    /// Latest uses whose tools are not suggested as a fallback (3).
    fallback_window: u32 = 0,
    /// Records before the new one that patterns look at (10).
    pattern_window: u32 = 0,
    /// Uses before a tool can be reliable (3).
    reliable_uses: u32 = 0,
    /// Calls with equal arguments that make a redundant search (3).
    search_calls: Threshold = .default,
    /// Scored calls that make a low-quality loop (5).
    low_quality_calls: Threshold = .default,
    /// Successes in a row that make a sequential refinement (3).
    refinement_steps: Threshold = .default,
    /// Bytes that a string argument needs to count as taken from the last result (8).
    refinement_bytes: u32 = 0,
    /// Different tools that make a convergent diagnosis (2).
    convergent_tools: Threshold = .default,
    /// The success rate that a reliable tool or a fallback exceeds (0.7).
    reliable_rate: ?f64 = null,
    /// The quality that a high-performing tool exceeds (0.7).
    high_quality: ?f64 = null,
    /// The mean quality that a low-quality loop stays under (0.4).
    low_quality: ?f64 = null,
    /// The rise in quality that a refinement's step exceeds (0.05).
    refinement_gain: ?f64 = null,
};

pub fn encode(tuning: Tuning) c.sig_tuning {
    return .{
        .struct_size = @sizeOf(c.sig_tuning),
        .history_size = tuning.history_size,
        .excerpt_bytes = tuning.excerpt_bytes,
        .max_tools = tuning.max_tools,
        .max_patterns = tuning.max_patterns,
        .redundancy_window = tuning.redundancy_window,
        .fallback_window = tuning.fallback_window,
        .pattern_window = tuning.pattern_window,
        .reliable_uses = tuning.reliable_uses,
        .refinement_bytes = tuning.refinement_bytes,
        .search_calls = @intFromEnum(tuning.search_calls),
        .low_quality_calls = @intFromEnum(tuning.low_quality_calls),
        .refinement_steps = @intFromEnum(tuning.refinement_steps),
        .convergent_tools = @intFromEnum(tuning.convergent_tools),
        .reliable_rate = tuning.reliable_rate orelse 0,
        .has_reliable_rate = tuning.reliable_rate != null,
        .high_quality = tuning.high_quality orelse 0,
        .has_high_quality = tuning.high_quality != null,
        .low_quality = tuning.low_quality orelse 0,
        .has_low_quality = tuning.low_quality != null,
        .refinement_gain = tuning.refinement_gain orelse 0,
        .has_refinement_gain = tuning.refinement_gain != null,
    };
}
