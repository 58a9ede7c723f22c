//! Provider formats

use std::mem::MaybeUninit;
use std::ptr;

use super::base::{LIBSIG_OFF, sig_str};
use super::boundary::boundary;
use super::call::{id_with_envelope, read_round, sig_call};
use super::convert::{Flag, Frozen, Growable, first_or_null, give, read_all, read_or_default, required};
use super::error::{sig_error, sig_status};
use super::owned::{sig_list, sig_text};
use super::read_result::copy_result;
use super::result::sig_result;
use super::round::sig_round;
use super::view::sig_view;
use crate::{Call, Format, Omitted, RenderOptions, Result, ResultOptions};

/// The JSON in which a provider's API speaks of tools. There is no default. docs/providers.md has the details.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct sig_format(pub i32);
/// OpenAI's Chat Completions, and the servers that copy it.
pub const LIBSIG_FORMAT_OPENAI_CHAT: sig_format = sig_format(1);
pub const LIBSIG_FORMAT_OPENAI_RESPONSES: sig_format = sig_format(2);
pub const LIBSIG_FORMAT_ANTHROPIC: sig_format = sig_format(3);
pub const LIBSIG_FORMAT_GEMINI: sig_format = sig_format(4);
/// The Model Context Protocol, as a server speaks it. A client uses sig_mcp_tools and sig_mcp_parse_result.
pub const LIBSIG_FORMAT_MCP: sig_format = sig_format(5);
/// Amazon Bedrock's Converse. Its list of tools is the value of "toolConfig.tools".
pub const LIBSIG_FORMAT_BEDROCK_CONVERSE: sig_format = sig_format(6);

enumeration!(sig_format <=> Format {
    LIBSIG_FORMAT_OPENAI_CHAT: OpenAiChat,
    LIBSIG_FORMAT_OPENAI_RESPONSES: OpenAiResponses,
    LIBSIG_FORMAT_ANTHROPIC: Anthropic,
    LIBSIG_FORMAT_GEMINI: Gemini,
    LIBSIG_FORMAT_MCP: Mcp,
    LIBSIG_FORMAT_BEDROCK_CONVERSE: BedrockConverse,
});

/// Overrides a provider's limits: 0 is the provider's own, and LIBSIG_OFF is none.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_render_options {
    pub struct_size: usize,
    pub max_tools: u32,
    pub max_name_length: u32,
}

/// How results are rendered for a server that differs from its format's own provider.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_result_options {
    pub struct_size: usize,
    /// Puts the notice inside the last result, between `<libsig_notice>` tags, for a server that refuses a user's
    /// message after a tool's. Anthropic's and Bedrock's formats always do.
    pub notice_in_result: Flag,
    /// The most bytes of one image, before base64: 0 is the provider's own limit, and LIBSIG_OFF is none.
    pub max_image_bytes: u32,
}

impl sig_result_options {
    fn to_rust(self) -> ResultOptions {
        ResultOptions { notice_in_result: self.notice_in_result.get(), max_image_bytes: limit(self.max_image_bytes) }
    }
}

/// A tool that was left out of a rendered list, because the provider would have rejected the whole request.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_omitted {
    pub struct_size: usize,
    pub tool: sig_str,
    pub reason: sig_str,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for sig_render_options {}
// SAFETY: as above.
unsafe impl Growable for sig_result_options {}
// SAFETY: as above.
unsafe impl Growable for sig_omitted {}

/// Renders a view's tools as the value of a request's "tools" field, or for MCP as a tools/list result. The same tools
/// always give the same bytes. Read `out_omitted` with sig_list_omitted. `options` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_format_render_tools(
    format: sig_format,
    view: *const sig_view,
    options: *const sig_render_options,
    out_json: Option<&mut MaybeUninit<*mut sig_text>>,
    out_omitted: Option<&mut MaybeUninit<*mut sig_list>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        // SAFETY: the header's contract covers both pointers.
        let (view, given) =
            unsafe { (required(sig_view::borrow(view), "view")?, read_or_default(options, "options")?) };
        let (out_json, out_omitted) = (required(out_json, "out_json")?, required(out_omitted, "out_omitted")?);
        let options =
            RenderOptions { max_tools: limit(given.max_tools), max_name_length: limit(given.max_name_length) };
        let rendered = Format::try_from(format)?.render_tools(&view, &options);
        give(out_json, sig_text::new(rendered.json));
        give(out_omitted, sig_list::new(rendered.omitted));
        Ok(())
    })
}

fn limit(given: u32) -> Option<usize> {
    match given {
        0 => None,
        LIBSIG_OFF => Some(usize::MAX),
        limit => Some(limit as usize),
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_list_omitted(
    list: Option<&sig_list>,
    index: usize,
    out: *mut sig_omitted,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    let show = |omitted: &Omitted| sig_omitted {
        tool: sig_str::of(&omitted.tool),
        reason: sig_str::of(&omitted.reason),
        ..sig_omitted::sized()
    };
    // SAFETY: the header's contract covers the pointer.
    boundary(error, || unsafe { sig_list::show(list, index, "omitted tools", out, show) })
}

/// The array for C, and the calls and ids that it points at.
type ListedCalls = (Frozen<Vec<sig_call>>, Vec<Call<'static>>, Vec<Vec<u8>>);

/// Reads the calls of one model response, with their argument text untouched. `json` is a whole response, one message,
/// its list of blocks, items or parts, or one of those; for MCP, a tools/call request or its params. An API error or
/// JSON of another shape is LIBSIG_ERROR_FORMAT. Read the list with sig_list_calls.
#[unsafe(no_mangle)]
pub extern "C" fn sig_format_parse_calls(
    format: sig_format,
    json: sig_str,
    out: Option<&mut MaybeUninit<*mut sig_list>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let calls = Format::try_from(format)?.parse_calls(json.bytes("json")?)?;
        let ids: Vec<_> = calls.iter().map(id_with_envelope).collect();
        let array = calls.iter().zip(&ids).map(|(call, id)| sig_call::of(call, id)).collect();
        let listed: ListedCalls = (Frozen(array), calls, ids);
        give(required(out, "out")?, sig_list::holding(listed.1.len(), listed));
        Ok(())
    })
}

/// All sig_list_count calls of a list, as an array that is ready to dispatch.
#[unsafe(no_mangle)]
pub extern "C" fn sig_list_calls(
    list: Option<&sig_list>,
    out: Option<&mut MaybeUninit<*const sig_call>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let (Frozen(calls), ..) = sig_list::contents::<ListedCalls>(list, "calls")?;
        required(out, "out")?.write(first_or_null(calls));
        Ok(())
    })
}

/// Renders the JSON array of messages or items to append after the model's own turn: one result for each call of a
/// finished round, and the notice. For MCP it holds one tools/call result for each call.
#[unsafe(no_mangle)]
pub extern "C" fn sig_format_render_results(
    format: sig_format,
    round: Option<&sig_round>,
    out: Option<&mut MaybeUninit<*mut sig_text>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    // SAFETY: the options may be NULL.
    unsafe { sig_format_render_results_with(format, round, ptr::null(), out, error) }
}

/// Like sig_format_render_results, with options, which may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_format_render_results_with(
    format: sig_format,
    round: Option<&sig_round>,
    options: *const sig_result_options,
    out: Option<&mut MaybeUninit<*mut sig_text>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        // SAFETY: the header's contract covers the pointer.
        let options = unsafe { read_or_default(options, "options") }?.to_rust();
        let json = Format::try_from(format)?.render_results_with(required(round, "round")?.outcome()?, &options);
        give(required(out, "out")?, sig_text::new(json));
        Ok(())
    })
}

/// Like sig_format_render_results, for results that the host has stored, shortened or redacted. `calls` and `results`
/// each have `count` items, and `notice` may be empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_format_render_results_of(
    format: sig_format,
    calls: *const sig_call,
    results: *const sig_result,
    count: usize,
    notice: sig_str,
    out: Option<&mut MaybeUninit<*mut sig_text>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    // SAFETY: the caller's promise is the same, and the options may be NULL.
    unsafe { sig_format_render_results_of_with(format, calls, results, count, notice, ptr::null(), out, error) }
}

/// Like sig_format_render_results_of, with options, which may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_format_render_results_of_with(
    format: sig_format,
    calls: *const sig_call,
    results: *const sig_result,
    count: usize,
    notice: sig_str,
    options: *const sig_result_options,
    out: Option<&mut MaybeUninit<*mut sig_text>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        // SAFETY: the header's contract covers the options, both arrays, and what they point at.
        let (calls, results, options) = unsafe {
            let calls = read_round(calls, count)?;
            let results = read_all(results, count, "results")?;
            let results = results.iter().map(|result| copy_result(result)).collect::<Result<Vec<_>>>()?;
            (calls, results, read_or_default(options, "options")?.to_rust())
        };
        let (format, notice) = (Format::try_from(format)?, notice.text("notice")?);
        let json = format.render_results_of_with(&calls, &results, Some(notice), &options)?;
        give(required(out, "out")?, sig_text::new(json));
        Ok(())
    })
}

/// The media type of a part that this format sends as it is: the JSON of one of the provider's own blocks, or of a list
/// of them. A block {"result_fields": {...}} sets those fields on the result itself. The string lives for ever, and is
/// empty for an unknown format.
#[unsafe(no_mangle)]
pub extern "C" fn sig_format_block_media_type(format: sig_format) -> sig_str {
    sig_str::of(Format::try_from(format).map_or("", Format::block_media_type))
}
