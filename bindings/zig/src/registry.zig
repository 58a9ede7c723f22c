const c = @import("header").c;
const abi = @import("abi.zig");
const adapter = @import("adapter.zig");
const errors = @import("errors.zig");
const Diagnostics = errors.Diagnostics;
const Error = errors.Error;
const tools = @import("tool.zig");
const Declaration = tools.Declaration;
const views = @import("view.zig");
const View = views.View;

/// The tools and sources of a host. Any change to it empties its cache of views.
pub const Registry = opaque {
    pub const Options = struct {
        /// Refuse calls whose arguments break their tool's schema. A libsig without its `schema` option answers
        /// `error.Unsupported`.
        validate_arguments: bool = false,
        /// How many views are cached; the least recently used goes first. 0 means 1,024.
        view_cache_size: usize = 0,
        diagnostics: ?*Diagnostics = null,
    };

    pub fn init(options: Options) Error!*Registry {
        const encoded: c.sig_registry_options = .{
            .struct_size = @sizeOf(c.sig_registry_options),
            .validate_arguments = options.validate_arguments,
            .view_cache_size = options.view_cache_size,
        };
        return @ptrCast(try abi.get(?*c.sig_registry, c.sig_registry_new, .{&encoded}, options.diagnostics));
    }

    pub fn deinit(registry: *Registry) void {
        c.sig_registry_free(@ptrCast(registry));
    }

    /// Registers a single tool. A duplicate name fails, and leaves the first in place. `tool` is one of:
    ///
    /// - a pointer to a struct with `pub fn invoke(self, job: *const Job) !void`;
    /// - a function `fn (job: *const Job) !void`;
    /// - a `HostRun`.
    ///
    /// It completes its job, or returns an error, whose name becomes the call's error result. It may run on several
    /// threads at once, and within itself.
    ///
    /// The struct must stay in place until the registry and the last view or round that uses it are gone. Its
    /// `pub fn deinit(self) void`, if it has one, is then called once, on whichever thread lets go last. After a
    /// failed registration it is not called.
    pub fn register(
        registry: *Registry,
        declaration: Declaration,
        tool: anytype,
        diagnostics: ?*Diagnostics,
    ) Error!void {
        var scratch = abi.scratch();
        defer scratch.deinit();
        const encoded: c.sig_tool = .{
            .struct_size = @sizeOf(c.sig_tool),
            .declaration = &try tools.encode(scratch.allocator(), declaration),
            .user = adapter.user(tool),
            .vtable = &adapter.toolVtable(tool),
        };
        try abi.call(c.sig_registry_register, .{ raw(registry), &encoded }, diagnostics);
    }

    /// Registers a source with all of its tools, or with none. `source` is as `register` says of a tool, but with
    /// `pub fn invokeBatch(self, jobs: []const *const Job) !void`.
    ///
    /// It completes each job, in order if they are ordered. If it returns an error, the jobs that are still open are
    /// abandoned with the error's name.
    pub fn registerSource(
        registry: *Registry,
        name: []const u8,
        declarations: []const Declaration,
        source: anytype,
        diagnostics: ?*Diagnostics,
    ) Error!void {
        return registry.offerSource(c.sig_registry_register_source, name, declarations, source, diagnostics);
    }

    /// Replaces the source of that name and its tools in one step. Views already handed out keep the old one.
    /// To change only the tools, pass the same source again: its `deinit` is still called once.
    pub fn replaceSource(
        registry: *Registry,
        name: []const u8,
        declarations: []const Declaration,
        source: anytype,
        diagnostics: ?*Diagnostics,
    ) Error!void {
        return registry.offerSource(c.sig_registry_replace_source, name, declarations, source, diagnostics);
    }

    /// Removes a single tool, or changes nothing: `error.NotFound` and `error.OwnedBySource` say why.
    pub fn unregister(registry: *Registry, name: []const u8, diagnostics: ?*Diagnostics) Error!void {
        try abi.call(c.sig_registry_unregister, .{ raw(registry), abi.str(name) }, diagnostics);
    }

    /// Removes a source with all its tools.
    pub fn unregisterSource(registry: *Registry, name: []const u8, diagnostics: ?*Diagnostics) Error!void {
        try abi.call(c.sig_registry_unregister_source, .{ raw(registry), abi.str(name) }, diagnostics);
    }

    /// How many tools there are, those of sources included.
    pub fn count(registry: *const Registry) usize {
        return c.sig_registry_count(raw(registry));
    }

    /// A view of every tool, whatever its access. Use it to look tools up and to list them.
    pub fn all(registry: *const Registry) Error!*View {
        return @ptrCast(try abi.get(?*c.sig_view, c.sig_registry_all, .{raw(registry)}, null));
    }

    /// The view that `filter` admits. Equal requests get the same pointer, which is deinitialised once for each.
    pub fn view(registry: *const Registry, filter: views.Filter, diagnostics: ?*Diagnostics) Error!*View {
        var scratch = abi.scratch();
        defer scratch.deinit();
        const inputs = .{ raw(registry), &try views.encodeFilter(scratch.allocator(), filter) };
        return @ptrCast(try abi.get(?*c.sig_view, c.sig_registry_view, inputs, diagnostics));
    }

    /// How many views are cached.
    pub fn cachedViews(registry: *const Registry) usize {
        return c.sig_registry_cached_views(raw(registry));
    }

    /// Forgets every cached view. Views already handed out are not affected.
    pub fn clearViews(registry: *Registry) Error!void {
        try abi.call(c.sig_registry_clear_views, .{raw(registry)}, null);
    }

    /// Forgets the cached views of one agent.
    pub fn clearAgentViews(registry: *Registry, agent_id: []const u8) Error!void {
        try abi.call(c.sig_registry_clear_agent_views, .{ raw(registry), abi.str(agent_id) }, null);
    }

    fn offerSource(
        registry: *Registry,
        comptime function: anytype,
        name: []const u8,
        declarations: []const Declaration,
        source: anytype,
        diagnostics: ?*Diagnostics,
    ) Error!void {
        var scratch = abi.scratch();
        defer scratch.deinit();
        const declared = try scratch.allocator().alloc(c.sig_declaration, declarations.len);
        for (declared, declarations) |*to, from| to.* = try tools.encode(scratch.allocator(), from);
        const encoded: c.sig_source = .{
            .struct_size = @sizeOf(c.sig_source),
            .name = abi.str(name),
            .declarations = declared.ptr,
            .declaration_count = declared.len,
            .user = adapter.user(source),
            .vtable = &adapter.sourceVtable(source),
        };
        try abi.call(function, .{ raw(registry), &encoded }, diagnostics);
    }
};

fn raw(registry: *const Registry) *const c.sig_registry {
    return @ptrCast(registry);
}
