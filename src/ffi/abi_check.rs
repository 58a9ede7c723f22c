//! What a C compiler makes of the committed header, beside what Rust means by it.
#![allow(clippy::needless_update, reason = "`sized!` cannot know that every field was given")]

use std::mem::offset_of;
use std::ptr::{null, null_mut};

#[allow(dead_code, clippy::undocumented_unsafe_blocks)]
mod c {
    include!(concat!(env!("OUT_DIR"), "/header.rs"));
}

mod rust {
    pub(super) use crate::ffi::{
        base::*, call::*, context::*, effectiveness::*, guard::*, history::*, hooks::*, invocation::*, mcp::*,
        planned::*, provider::*, registry::*, result::*, round_options::*, standalone_guard::*, steps::*, tool::*,
        view::*,
    };
}

#[derive(Debug, PartialEq)]
struct Layout {
    name: &'static str,
    size: usize,
    align: usize,
    /// The name, offset and size of each.
    fields: Vec<(&'static str, usize, usize)>,
}

fn size_of_field<Struct, Field>(_: fn(&Struct) -> &Field) -> usize {
    size_of::<Field>()
}

/// One struct's layout in C and in Rust.
macro_rules! layouts {
    ($name:ident: $($field:ident),+) => {
        (layouts!(c::$name: $($field),+), layouts!(rust::$name: $($field),+))
    };
    ($side:ident::$name:ident: $($field:ident),+) => {{
        // A field that only Rust has could hide in padding; then this does not compile.
        let _ = |$side::$name { $($field: _),+ }: $side::$name| ();
        Layout {
            name: stringify!($name),
            size: size_of::<$side::$name>(),
            align: align_of::<$side::$name>(),
            fields: vec![$((
                stringify!($field),
                offset_of!($side::$name, $field),
                size_of_field(|value: &$side::$name| &value.$field),
            )),+],
        }
    }};
}

fn layouts() -> Vec<(Layout, Layout)> {
    include!(concat!(env!("OUT_DIR"), "/layouts.rs")).into()
}

#[test]
fn every_struct_has_one_layout() {
    let layouts = layouts();
    let header = include_str!("../../include/sig.h");
    let defined = header.lines().filter(|line| line.starts_with("typedef struct") && line.ends_with('{'));
    assert_eq!(layouts.len(), defined.count());
    for (c, rust) in layouts {
        assert_eq!(c, rust);
    }
}

/// A field that a later release put into tail padding would leave `struct_size` as it was, and be read from garbage.
#[test]
fn growable_structs_start_with_their_size_and_have_no_tail_padding() {
    let (growable, fixed): (Vec<_>, Vec<_>) =
        layouts().into_iter().map(|(c, _)| c).partition(|layout| layout.fields[0].0 == "struct_size");
    let fixed: Vec<_> = fixed.iter().map(|layout| layout.name).collect();
    assert_eq!(fixed, ["sig_call", "sig_invocation_id", "sig_part", "sig_str", "sig_thresholds"]);
    for Layout { name, size, fields, .. } in growable {
        assert_eq!(fields.last().map(|(_, offset, size)| offset + size), Some(size), "{name}");
    }
}

#[link(name = "vtables", kind = "static")]
unsafe extern "C" {
    safe static ECHO: c::sig_tool_vtable;
    safe static ECHO_MOST: c::sig_source_vtable;
}

macro_rules! sized {
    ($name:ident { $($field:ident $(: $value:expr)?),* }) => {
        c::$name { struct_size: size_of::<c::$name>(), $($field $(: $value)?,)* ..Default::default() }
    };
}

fn lend(text: &'static str) -> c::sig_str {
    c::sig_str { ptr: text.as_ptr().cast(), len: text.len() }
}

/// Dispatches a call to "echo" for each of `args`, checks the round, and checks that deinit runs once and last.
fn drive(
    register: impl FnOnce(*const c::sig_registry, &c::sig_declaration, *mut std::ffi::c_void) -> c::sig_status,
    args: &[&'static str],
    check: impl FnOnce(&[crate::ToolResult]),
) {
    let deinits = std::cell::Cell::new(0_usize);
    let declaration = sized!(sig_declaration { name: lend("echo") });
    let call = |args| c::sig_call { tool: lend("echo"), args: lend(args), ..Default::default() };
    let calls: Vec<_> = args.iter().copied().map(call).collect();
    let (mut registry, mut view, mut context, mut round) = (null_mut(), null_mut(), null_mut(), null_mut());
    // SAFETY: every pointer is live for its call, each handle is freed once, and a round's handle is a `sig_round`.
    unsafe {
        assert_eq!(c::sig_registry_new(null(), &mut registry, null_mut()), 0);
        assert_eq!(register(registry, &declaration, deinits.as_ptr().cast()), 0);
        assert_eq!(c::sig_registry_all(registry, &mut view, null_mut()), 0);
        assert_eq!(c::sig_context_new(null(), &mut context, null_mut()), 0);
        let (first, count) = (calls.as_ptr(), calls.len());
        assert_eq!(c::sig_context_dispatch(context, view, first, count, null(), &mut round, null_mut()), 0);
        check((*round.cast::<crate::ffi::round::sig_round>()).outcome().unwrap().results());
        c::sig_registry_free(registry);
        c::sig_context_free(context);
        c::sig_round_free(round);
        assert_eq!(deinits.get(), 0);
        c::sig_view_free(view);
    }
    assert_eq!(deinits.get(), 1);
}

fn text(result: &crate::ToolResult) -> String {
    result.texts().map(String::from_utf8_lossy).collect()
}

#[test]
fn a_c_tool_reads_its_call_and_fills_its_result() {
    let register = |registry, declaration: &_, user| {
        // SAFETY: all that the struct points at is live.
        unsafe {
            c::sig_registry_register(registry, &sized!(sig_tool { declaration, user, vtable: &ECHO }), null_mut())
        }
    };
    drive(register, &["[1]"], |results| {
        let [result] = results else { panic!("{results:?}") };
        assert_eq!((result.status, text(result).as_str()), (crate::Status::Error, "[1]"));
        assert_eq!(result.duration, Some(std::time::Duration::from_micros(1)));
        let metadata = result.metadata.as_ref().unwrap();
        assert_eq!((metadata.confidence, metadata.relevance, metadata.false_positive), (Some(0.0), Some(0.25), None));
        assert_eq!(metadata.completeness, Some(crate::Completeness::Partial));
        assert_eq!(metadata.finding.as_deref(), Some("echo"));
    });
}

#[test]
fn a_c_source_gets_one_batch_and_may_fail_it() {
    let register = |registry, declarations: &_, user| {
        let source =
            sized!(sig_source { name: lend("c"), declarations, declaration_count: 1, user, vtable: &ECHO_MOST });
        // SAFETY: all that the struct points at is live.
        unsafe { c::sig_registry_register_source(registry, &source, null_mut()) }
    };
    drive(register, &["[1]", "[2]", "[3]"], |results| {
        assert_eq!([text(&results[0]), text(&results[1])], ["[1]", "[2]"]);
        assert_eq!(results[2].status, crate::Status::OutcomeUnknown);
        assert!(text(&results[2]).contains("the pipe broke"));
    });
}
