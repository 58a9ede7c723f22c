//! sig.h, from Zig 0.17 on, where build.zig has it translated.

pub const c = @import("translation");
