//! The tests are a package of their own, so that they get `sig` as any program does. ../test.sh runs them.

const std = @import("std");

pub fn build(b: *std.Build) void {
    const target = b.standardTargetOptions(.{});
    const optimize = b.standardOptimizeOption(.{});
    const static = b.option(bool, "static", "Link libsig.a") orelse false;
    const sig = b.dependency("sig", .{ .target = target, .optimize = optimize, .static = static });

    const library = b.addOptions();
    library.addOption(bool, "validates", b.option(bool, "schema", "Whether libsig validates arguments") orelse true);
    const suite = addTests(b, "suite", "Run the tests of the binding", sig);
    suite.addOptions("library", library);
    embed(suite, "signatures.jsonl", b.path("../../../tests/data/signatures.jsonl"));
    embed(suite, "scenario.txt", b.path("../../../tests/scenario/scenario.txt"));
    embed(suite, "expected.txt", b.path("../../../tests/scenario/expected.txt"));
    embed(suite, "zig.md", b.path("../../../docs/zig.md"));
    embed(suite, "package.zon", b.path("../build.zig.zon"));

    const other_release = addTests(b, "other_release", "Test against an older and a newer libsig.so", sig);
    other_release.addImport("header", sig.module("sig").import_table.get("header").?);

    if (b.option([]const u8, "snapshot", "The file that Go saved, for the step go_snapshot")) |path| {
        embed(addTests(b, "go_snapshot", "Restore the snapshot", sig), "snapshot.json", .{ .cwd_relative = path });
    }
}

/// Adds the step `name`, which runs the tests of `name`.zig.
fn addTests(
    b: *std.Build,
    comptime name: []const u8,
    description: []const u8,
    sig: *std.Build.Dependency,
) *std.Build.Module {
    const module = b.createModule(.{
        .root_source_file = b.path(name ++ ".zig"),
        .target = sig.module("sig").resolved_target,
        .optimize = sig.module("sig").optimize,
        // Debug information takes much of an optimised build's time.
        .strip = sig.module("sig").optimize != std.builtin.OptimizeMode.Debug,
    });
    module.addImport("sig", sig.module("sig"));
    const run = b.addRunArtifact(b.addTest(.{ .name = name, .root_module = module }));
    // Zig's cache cannot tell that a shared libsig has changed.
    run.has_side_effects = true;
    b.step(name, description).dependOn(&run.step);
    return module;
}

fn embed(module: *std.Build.Module, name: []const u8, file: std.Build.LazyPath) void {
    module.addAnonymousImport(name, .{ .root_source_file = file });
}
