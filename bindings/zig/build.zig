const builtin = @import("builtin");
const std = @import("std");

/// Zig 0.17 has no @cImport, and rejects any file that names it.
const has_c_import = builtin.zig_version.major == 0 and builtin.zig_version.minor < 17;

pub fn build(b: *std.Build) void {
    const target = b.standardTargetOptions(.{});
    const optimize = b.standardOptimizeOption(.{});
    const prefix = b.option([]const u8, "prefix", "Where libsig's include/ and lib/ are (default: ask pkg-config)");
    const static = b.option(bool, "static", "Link libsig.a in place of libsig.so") orelse false;

    const sig = b.addModule("sig", .{
        .root_source_file = b.path("src/sig.zig"),
        .target = target,
        .optimize = optimize,
        .link_libc = true,
    });

    const header = b.createModule(.{
        .root_source_file = b.path(if (has_c_import) "src/header/c_import.zig" else "src/header/translated.zig"),
        .target = target,
        .optimize = optimize,
        .link_libc = true,
    });
    sig.addImport("header", header);

    const link: std.Build.Module.LinkSystemLibraryOptions = .{
        .use_pkg_config = if (prefix == null) .yes else .no,
        .preferred_link_mode = if (static) .static else .dynamic,
        .search_strategy = .no_fallback,
    };
    header.linkSystemLibrary("sig", link);
    // A panic in libsig unwinds as far as its boundary, where it becomes an error.
    if (static) header.linkSystemLibrary("unwind", .{});
    if (prefix) |root| {
        header.addIncludePath(.{ .cwd_relative = b.pathJoin(&.{ root, "include" }) });
        header.addLibraryPath(.{ .cwd_relative = b.pathJoin(&.{ root, "lib" }) });
    }

    if (!has_c_import) {
        const translation = b.addTranslateC(.{
            .root_source_file = b.addWriteFiles().add("libsig.h", "#include <sig.h>\n"),
            .target = target,
            .optimize = optimize,
        });
        if (prefix) |root| {
            translation.addIncludePath(.{ .cwd_relative = b.pathJoin(&.{ root, "include" }) });
        } else {
            translation.linkSystemLibrary("sig", link);
        }
        header.addImport("translation", translation.createModule());
    }
}
