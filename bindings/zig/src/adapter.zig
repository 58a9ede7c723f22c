//! Turns Zig code into the user pointer and vtable of a tool or a source, at compile time.

const std = @import("std");

const c = @import("header").c;
const Job = @import("job.zig").Job;

/// Stands in for the code of a tool or source whose calls the host runs itself, after `Context.plan`.
/// `Context.dispatch` refuses its calls.
pub const HostRun = struct {
    /// Comes back as `Handler.user`.
    user: ?*anyopaque = null,
};

pub fn user(code: anytype) ?*anyopaque {
    const Code = @TypeOf(code);
    if (Code == HostRun) return code.user;
    return if (@typeInfo(Code) == .pointer) @ptrCast(@constCast(code)) else null;
}

pub fn toolVtable(code: anytype) c.sig_tool_vtable {
    if (@TypeOf(code) == HostRun) return .{ .struct_size = @sizeOf(c.sig_tool_vtable) };
    const callbacks = Callbacks(@TypeOf(code), if (@typeInfo(@TypeOf(code)) == .@"fn") code else null);
    return .{ .struct_size = @sizeOf(c.sig_tool_vtable), .invoke = callbacks.invoke, .deinit = callbacks.deinit };
}

pub fn sourceVtable(code: anytype) c.sig_source_vtable {
    if (@TypeOf(code) == HostRun) return .{ .struct_size = @sizeOf(c.sig_source_vtable) };
    const callbacks = Callbacks(@TypeOf(code), if (@typeInfo(@TypeOf(code)) == .@"fn") code else null);
    return .{
        .struct_size = @sizeOf(c.sig_source_vtable),
        .invoke_batch = callbacks.invokeBatch,
        .deinit = callbacks.deinit,
    };
}

/// The C callbacks of `function` if `Code` is a function, or else of the struct that `Code` points at.
fn Callbacks(comptime Code: type, comptime function: anytype) type {
    return struct {
        const is_function = @typeInfo(Code) == .@"fn";

        fn invoke(pointer: ?*anyopaque, raw: ?*const c.sig_job) callconv(.c) void {
            const job: *const Job = @ptrCast(raw);
            callTool(pointer, job) catch |failure| {
                // The failure may be that of a result with a bad detail, which must stand.
                if (c.sig_job_has_result(raw)) return;
                job.complete(.{ .status = .@"error", .text = @errorName(failure) }, null) catch {};
            };
        }

        fn invokeBatch(pointer: ?*anyopaque, raw: [*c]const ?*const c.sig_job, count: usize) callconv(.c) void {
            const jobs: []const *const Job = @ptrCast(raw[0..count]);
            callSource(pointer, jobs) catch |failure| {
                // libsig abandons the open jobs in any case; only their message is at stake.
                jobs[0].failBatch(@errorName(failure)) catch {};
            };
        }

        fn deinit(pointer: ?*anyopaque) callconv(.c) void {
            if (comptime std.meta.hasMethod(Code, "deinit")) owner(pointer, "deinit").deinit();
        }

        fn callTool(pointer: ?*anyopaque, job: *const Job) anyerror!void {
            return if (is_function) function(job) else owner(pointer, "invoke").invoke(job);
        }

        fn callSource(pointer: ?*anyopaque, jobs: []const *const Job) anyerror!void {
            return if (is_function) function(jobs) else owner(pointer, "invokeBatch").invokeBatch(jobs);
        }

        fn owner(pointer: ?*anyopaque, comptime method: []const u8) Code {
            if (comptime @typeInfo(Code) != .pointer or !std.meta.hasMethod(Code, method)) @compileError(
                "expected a function, a sig.HostRun or a pointer to a struct with `pub fn " ++ method ++
                    "`, found " ++ @typeName(Code),
            );
            return @ptrCast(@alignCast(pointer));
        }
    };
}
