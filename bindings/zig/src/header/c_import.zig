//! sig.h, up to Zig 0.16.

pub const c = @cImport(@cInclude("sig.h"));
