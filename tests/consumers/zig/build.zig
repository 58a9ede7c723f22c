const std = @import("std");

pub fn build(b: *std.Build) void {
    const target = b.standardTargetOptions(.{});
    const optimize = b.standardOptimizeOption(.{});

    for ([_]bool{ false, true }) |static| {
        const sig = b.dependency("sig", .{ .target = target, .optimize = optimize, .static = static });
        const module = b.createModule(.{ .root_source_file = b.path("main.zig"), .target = target, .optimize = optimize });
        module.addImport("sig", sig.module("sig"));
        b.installArtifact(b.addExecutable(.{ .name = if (static) "static" else "shared", .root_module = module }));
    }
}
