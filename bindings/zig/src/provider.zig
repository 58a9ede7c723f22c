const Allocator = @import("std").mem.Allocator;

const c = @import("header").c;
const abi = @import("abi.zig");
const call = @import("call.zig");
const collections = @import("collections.zig");
const List = collections.List;
const errors = @import("errors.zig");
const Diagnostics = errors.Diagnostics;
const Error = errors.Error;
const result = @import("result.zig");
const rounds = @import("round.zig");
const Threshold = @import("guard.zig").Threshold;
const views = @import("view.zig");

/// The JSON in which a provider's API speaks of tools.
pub const Format = enum(i32) {
    /// OpenAI's Chat Completions, and the servers that copy it.
    openai_chat = c.LIBSIG_FORMAT_OPENAI_CHAT,
    openai_responses = c.LIBSIG_FORMAT_OPENAI_RESPONSES,
    anthropic = c.LIBSIG_FORMAT_ANTHROPIC,
    gemini = c.LIBSIG_FORMAT_GEMINI,
    /// The Model Context Protocol, as a server speaks it. A client uses `McpTools` and `parseMcpResult`.
    mcp = c.LIBSIG_FORMAT_MCP,
    _,

    /// Amazon Bedrock's Converse. Its list of tools is the value of "toolConfig.tools". This is a constant and has no
    /// `@tagName`, because a new tag would stop a `switch` that lists the tags above and `_` from compiling.
    pub const bedrock_converse: Format = @enumFromInt(c.LIBSIG_FORMAT_BEDROCK_CONVERSE);

    /// Renders a view's tools for a request. The same tools always give the same bytes.
    pub fn renderTools(
        format: Format,
        gpa: Allocator,
        view: *const views.View,
        options: RenderOptions,
    ) Error!RenderedTools {
        const encoded: c.sig_render_options = .{
            .struct_size = @sizeOf(c.sig_render_options),
            .max_tools = @intFromEnum(options.max_tools),
            .max_name_length = @intFromEnum(options.max_name_length),
        };
        var json: ?*c.sig_text = null;
        const inputs = .{ @intFromEnum(format), views.raw(view), &encoded, &json };
        const list = try abi.get(?*c.sig_list, c.sig_format_render_tools, inputs, options.diagnostics);
        errdefer c.sig_text_free(json);
        const omitted = try collections.takeList(Omitted, gpa, list, readOmitted);
        return .{ .json = abi.slice(c.sig_text_str(json)), .omitted = omitted, .owner = json };
    }

    /// Reads the calls of one model response, with their argument text untouched. `json` is a whole response, one
    /// message, its list of blocks, items or parts, or one of those; for MCP, a tools/call request or its params.
    /// An API error or JSON of another shape is `error.Format`.
    pub fn parseCalls(
        format: Format,
        gpa: Allocator,
        json: []const u8,
        diagnostics: ?*Diagnostics,
    ) Error!List(call.Call) {
        const inputs = .{ @intFromEnum(format), abi.str(json) };
        const list = try abi.get(?*c.sig_list, c.sig_format_parse_calls, inputs, diagnostics);
        return collections.takeList(call.Call, gpa, list, readCall);
    }

    /// Renders the JSON array of messages or items to append after the model's own turn: one result for each call of
    /// a finished round, and the notice. For MCP it holds one tools/call result for each call.
    pub fn renderResults(format: Format, gpa: Allocator, round: *const rounds.Round) Error![]u8 {
        return format.renderResultsWith(gpa, round, .{});
    }

    /// Like `renderResults`, with options.
    pub fn renderResultsWith(
        format: Format,
        gpa: Allocator,
        round: *const rounds.Round,
        options: ResultOptions,
    ) Error![]u8 {
        const inputs = .{ @intFromEnum(format), rounds.raw(round), &options.encode() };
        const text = try abi.get(?*c.sig_text, c.sig_format_render_results_with, inputs, options.diagnostics);
        return abi.takeText(gpa, text);
    }

    /// Like `renderResults`, for results that the host has stored, shortened or redacted: one for each call.
    pub fn renderResultsOf(
        format: Format,
        gpa: Allocator,
        calls: []const call.Call,
        results: []const result.Result,
        notice: ?[]const u8,
        diagnostics: ?*Diagnostics,
    ) Error![]u8 {
        return format.renderResultsOfWith(gpa, calls, results, notice, .{ .diagnostics = diagnostics });
    }

    /// Like `renderResultsOf`, with options.
    pub fn renderResultsOfWith(
        format: Format,
        gpa: Allocator,
        calls: []const call.Call,
        results: []const result.Result,
        notice: ?[]const u8,
        options: ResultOptions,
    ) Error![]u8 {
        // C takes one count for both arrays, so only here can they be seen to differ.
        if (calls.len != results.len) {
            errors.explain(options.diagnostics, "there must be one result for each call");
            return error.InvalidArgument;
        }
        var scratch = abi.scratch();
        defer scratch.deinit();
        const inputs = .{
            @intFromEnum(format),
            try call.encodeAll(scratch.allocator(), calls),
            try result.encodeAll(scratch.allocator(), results),
            calls.len,
            abi.str(notice orelse ""),
            &options.encode(),
        };
        const text = try abi.get(?*c.sig_text, c.sig_format_render_results_of_with, inputs, options.diagnostics);
        return abi.takeText(gpa, text);
    }

    /// A part that this format sends as it is: the JSON of one of the provider's own blocks, or of a list of them.
    /// A block `{"result_fields": {...}}` sets those fields on the result itself. The part borrows `json`.
    pub fn block(format: Format, json: []const u8) result.Part {
        return .init(json, abi.slice(c.sig_format_block_media_type(@intFromEnum(format))));
    }
};

/// How results are rendered for a server that differs from its format's own provider.
pub const ResultOptions = struct {
    /// Puts the notice inside the last result, between `<libsig_notice>` tags, for a server that refuses a user's
    /// message after a tool's. Anthropic's and Bedrock's formats always do.
    notice_in_result: bool = false,
    /// The most bytes of one image, before base64.
    max_image_bytes: Threshold = .default,
    diagnostics: ?*Diagnostics = null,

    fn encode(options: ResultOptions) c.sig_result_options {
        return .{
            .struct_size = @sizeOf(c.sig_result_options),
            .notice_in_result = options.notice_in_result,
            .max_image_bytes = @intFromEnum(options.max_image_bytes),
        };
    }
};

/// Overrides a provider's limits.
pub const RenderOptions = struct {
    max_tools: Threshold = .default,
    max_name_length: Threshold = .default,
    diagnostics: ?*Diagnostics = null,
};

/// A view's tools in a provider's format. All of it lives until `deinit`.
pub const RenderedTools = struct {
    /// The value of a request's "tools" field, or for MCP a tools/list result.
    json: []const u8,
    omitted: List(Omitted),
    /// Private: what keeps `json` alive.
    owner: ?*anyopaque,

    pub fn deinit(rendered: RenderedTools) void {
        rendered.omitted.deinit();
        c.sig_text_free(@ptrCast(rendered.owner));
    }
};

/// A tool that was left out, because the provider would have rejected the whole request.
pub const Omitted = struct {
    tool: []const u8,
    reason: []const u8,
};

fn readOmitted(_: Allocator, list: ?*const c.sig_list, index: usize) Error!Omitted {
    const omitted = try abi.get(c.sig_omitted, c.sig_list_omitted, .{ list, index }, null);
    return .{ .tool = abi.slice(omitted.tool), .reason = abi.slice(omitted.reason) };
}

fn readCall(_: Allocator, list: ?*const c.sig_list, index: usize) Error!call.Call {
    const calls = try abi.get([*c]const c.sig_call, c.sig_list_calls, .{list}, null);
    return call.decode(calls[index]);
}
