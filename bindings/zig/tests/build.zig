//! The tests are a package of their own, so that they get `sig` as any program does.

const std = @import("std");

pub fn build(b: *std.Build) void {
    const target = b.standardTargetOptions(.{});
    const optimize = b.standardOptimizeOption(.{});
    const sig = b.dependency("sig", .{ .target = target, .optimize = optimize }).module("sig");
    const suite = b.createModule(.{ .root_source_file = b.path("suite.zig"), .target = target, .optimize = optimize });
    suite.addImport("sig", sig);
    b.step("test", "Run the tests").dependOn(&b.addRunArtifact(b.addTest(.{ .root_module = suite })).step);
}
