//! What a client of the Model Context Protocol needs. The transport is the host's.

const Allocator = @import("std").mem.Allocator;

const c = @import("header").c;
const abi = @import("abi.zig");
const collections = @import("collections.zig");
const errors = @import("errors.zig");
const Diagnostics = errors.Diagnostics;
const Error = errors.Error;
const result = @import("result.zig");
const tool = @import("tool.zig");

/// The tools of one MCP server, loaded page by page, to be registered as a source.
pub const McpTools = opaque {
    pub const Options = struct {
        /// Turn the server's annotations into effects. Set it only for a server that you trust.
        trust_annotations: bool = false,
        /// The access of every tool. By default a trusted read-only tool gets `.read` and the rest get `.write`.
        access: ?tool.Access = null,
        /// Put before each name, which is also made fit for every provider.
        prefix: []const u8 = "",
        diagnostics: ?*Diagnostics = null,
    };

    pub fn init(options: Options) Error!*McpTools {
        const encoded: c.sig_mcp_options = .{
            .struct_size = @sizeOf(c.sig_mcp_options),
            .trust_annotations = options.trust_annotations,
            .access = @intFromEnum(options.access orelse .open),
            .has_access = options.access != null,
            .prefix = abi.str(options.prefix),
        };
        return @ptrCast(try abi.get(?*c.sig_mcp_tools, c.sig_mcp_tools_new, .{&encoded}, options.diagnostics));
    }

    pub fn deinit(tools: *McpTools) void {
        c.sig_mcp_tools_free(@ptrCast(tools));
    }

    /// Loads one tools/list result, wholly or not at all. Returns the next page's cursor, which may be empty, or null
    /// after the last page. On `error.OutOfMemory` the page is loaded, and only the cursor is lost.
    pub fn addPage(tools: *McpTools, gpa: Allocator, json: []const u8, diagnostics: ?*Diagnostics) Error!?[]u8 {
        const inputs = .{ raw(tools), abi.str(json) };
        const cursor = try abi.get(?*c.sig_text, c.sig_mcp_tools_add_page, inputs, diagnostics) orelse return null;
        return try abi.takeText(gpa, cursor);
    }

    /// The declarations of the tools loaded so far.
    pub fn declarations(tools: *const McpTools, gpa: Allocator) Error!collections.List(tool.Declaration) {
        const list = try abi.get(?*c.sig_list, c.sig_mcp_tools_declarations, .{raw(tools)}, null);
        return collections.takeList(tool.Declaration, gpa, list, readDeclaration);
    }

    /// The name by which the server knows a loaded tool, or `error.NotFound`.
    pub fn originalName(tools: *const McpTools, gpa: Allocator, name: []const u8) Error![]u8 {
        const inputs = .{ raw(tools), abi.str(name) };
        return abi.takeText(gpa, try abi.get(?*c.sig_text, c.sig_mcp_tools_original_name, inputs, null));
    }
};

/// A server's result, which lives until `deinit`.
pub const McpResult = struct {
    value: result.Result,
    /// Private: what keeps `value` alive.
    owner: ?*anyopaque,

    pub fn deinit(parsed: McpResult) void {
        c.sig_list_free(@ptrCast(parsed.owner));
    }
};

/// Reads a server's tools/call result, ready to complete a call with.
pub fn parseResult(json: []const u8, diagnostics: ?*Diagnostics) Error!McpResult {
    const list = try abi.get(?*c.sig_list, c.sig_mcp_parse_result, .{abi.str(json)}, diagnostics);
    errdefer c.sig_list_free(list);
    const parsed = try abi.get(c.sig_result, c.sig_list_result, .{ list, 0 }, diagnostics);
    return .{ .value = result.decode(parsed), .owner = list };
}

fn readDeclaration(arena: Allocator, list: ?*const c.sig_list, index: usize) Error!tool.Declaration {
    return tool.decode(arena, try abi.get(c.sig_declaration, c.sig_list_declaration, .{ list, index }, null));
}

fn raw(tools: *const McpTools) *const c.sig_mcp_tools {
    return @ptrCast(tools);
}
