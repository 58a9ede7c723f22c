//! MCP clients

use std::mem::MaybeUninit;
use std::sync::Mutex;

use super::base::sig_str;
use super::boundary::{boundary, getter};
use super::convert::{Flag, Frozen, Growable, give, give_optional, read_or_default, required};
use super::error::{sig_error, sig_status};
use super::owned::{sig_list, sig_text};
use super::result::{ResultLayout, sig_result};
use super::tool::{DeclarationLists, sig_access, sig_declaration};
use crate::sync::lock;
use crate::{Declaration, Error, ErrorKind, McpOptions, McpTools, ToolResult};

#[repr(C)]
#[derive(Clone, Copy)]
pub struct sig_mcp_options {
    pub struct_size: usize,
    /// Turn the server's annotations into effects. Set it only for a server that you trust.
    pub trust_annotations: Flag,
    pub has_access: Flag,
    /// Optional: the access of every tool. By default a trusted read-only tool gets READ and the rest get WRITE.
    pub access: sig_access,
    /// Put before each name, which is also made fit for every provider.
    pub prefix: sig_str,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and raw pointers.
unsafe impl Growable for sig_mcp_options {}

/// The tools of one MCP server, loaded page by page, to be registered as a source.
pub struct sig_mcp_tools(Mutex<McpTools>);

/// `options` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_mcp_tools_new(
    options: *const sig_mcp_options,
    out: Option<&mut MaybeUninit<*mut sig_mcp_tools>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        // SAFETY: the header's contract covers the pointer.
        let given = unsafe { read_or_default(options, "options") }?;
        let options = McpOptions {
            trust_annotations: given.trust_annotations.get(),
            access: given.has_access.presence_of(given.access).map(TryInto::try_into).transpose()?,
            prefix: given.prefix.string("prefix")?,
        };
        give(required(out, "out")?, sig_mcp_tools(Mutex::new(McpTools::new(options)?)));
        Ok(())
    })
}

/// Loads one tools/list result, wholly or not at all. `*out_cursor` is the next page's cursor, which may be empty, or
/// NULL after the last page.
#[unsafe(no_mangle)]
pub extern "C" fn sig_mcp_tools_add_page(
    tools: Option<&sig_mcp_tools>,
    json: sig_str,
    out_cursor: Option<&mut MaybeUninit<*mut sig_text>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let out = required(out_cursor, "out_cursor")?;
        give_optional(out, lock(&required(tools, "tools")?.0).add_page(json.bytes("json")?)?.map(sig_text::new));
        Ok(())
    })
}

type ListedDeclaration = (Frozen<Option<DeclarationLists>>, Declaration);

/// The declarations of the tools loaded so far. Read the list with sig_list_declaration.
#[unsafe(no_mangle)]
pub extern "C" fn sig_mcp_tools_declarations(
    tools: Option<&sig_mcp_tools>,
    out: Option<&mut MaybeUninit<*mut sig_list>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let (out, tools) = (required(out, "out")?, lock(&required(tools, "tools")?.0));
        let listed = tools.declarations().iter().map(|tool| (Frozen(DeclarationLists::of(tool)), tool.clone()));
        give(out, sig_list::new::<ListedDeclaration>(listed.collect()));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_list_declaration(
    list: Option<&sig_list>,
    index: usize,
    out: *mut sig_declaration,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    let show = |(Frozen(lists), declaration): &ListedDeclaration| sig_declaration::of(declaration, lists.as_ref());
    // SAFETY: the header's contract covers the pointer.
    boundary(error, || unsafe { sig_list::show(list, index, "declarations", out, show) })
}

/// The name by which the server knows a loaded tool, or LIBSIG_ERROR_NOT_FOUND.
#[unsafe(no_mangle)]
pub extern "C" fn sig_mcp_tools_original_name(
    tools: Option<&sig_mcp_tools>,
    name: sig_str,
    out: Option<&mut MaybeUninit<*mut sig_text>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let name = name.text("name")?;
        let original = lock(&required(tools, "tools")?.0).original_name(name).map(str::to_owned);
        let missing = || Error::new(ErrorKind::NotFound, format!("no loaded tool is named {name:?}"));
        give(required(out, "out")?, sig_text::new(original.ok_or_else(missing)?));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn sig_mcp_tools_free(tools: Option<Box<sig_mcp_tools>>) {
    getter(tools, drop);
}

type ListedResult = (Frozen<ResultLayout>, ToolResult);

/// Reads a server's tools/call result, ready to complete a call with. Read the list's one item with sig_list_result.
#[unsafe(no_mangle)]
pub extern "C" fn sig_mcp_parse_result(
    json: sig_str,
    out: Option<&mut MaybeUninit<*mut sig_list>>,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    boundary(error, || {
        let result = crate::parse_mcp_result(json.bytes("json")?)?;
        let listed: ListedResult = (Frozen(ResultLayout::of(&result)), result);
        give(required(out, "out")?, sig_list::new(vec![listed]));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn sig_list_result(
    list: Option<&sig_list>,
    index: usize,
    out: *mut sig_result,
    error: Option<&mut MaybeUninit<*mut sig_error>>,
) -> sig_status {
    let show = |(Frozen(layout), result): &ListedResult| layout.show_for_editing(result);
    // SAFETY: the header's contract covers the pointer.
    boundary(error, || unsafe { sig_list::show(list, index, "results", out, show) })
}
