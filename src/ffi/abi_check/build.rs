//! The build script's part of the `abi-check` feature.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::{env, fs};

use bindgen::FieldVisibilityKind;
use bindgen::callbacks::{FieldInfo, ParseCallbacks};

const HEADER: &str = "include/sig.h";
const VTABLES: &str = "src/ffi/abi_check/vtables.c";

/// The fields of each struct that bindgen meets, so that no list is kept by hand.
#[derive(Clone, Debug, Default)]
struct Fields(Rc<RefCell<BTreeMap<String, Vec<String>>>>);

impl ParseCallbacks for Fields {
    fn field_visibility(&self, field: FieldInfo<'_>) -> Option<FieldVisibilityKind> {
        self.0.borrow_mut().entry(field.type_name.into()).or_default().push(field.field_name.into());
        None
    }
}

/// Writes the committed header as Rust, with a list of its structs, and compiles the C vtables.
pub fn build() -> super::Result<()> {
    println!("cargo::rerun-if-changed={HEADER}");
    println!("cargo::rerun-if-changed={VTABLES}");
    let out = PathBuf::from(env::var("OUT_DIR")?);

    let fields = Fields::default();
    let bindings = bindgen::builder().header(HEADER).allowlist_item("sig_.*|LIBSIG_.*").derive_default(true);
    bindings.parse_callbacks(Box::new(fields.clone())).generate()?.write_to_file(out.join("header.rs"))?;
    let layout = |(name, fields): (String, Vec<String>)| format!("layouts!({name}: {})", fields.join(", "));
    let layouts: Vec<_> = fields.0.take().into_iter().map(layout).collect();
    fs::write(out.join("layouts.rs"), format!("[{}]", layouts.join(",\n")))?;

    // Only the tests name this library, so it stays out of libsig itself.
    println!("cargo::rustc-link-search=native={}", out.display());
    let mut vtables = cc::Build::new();
    vtables.file(VTABLES).include("include").std("c99").warnings_into_errors(true);
    Ok(vtables.cargo_metadata(false).try_compile("vtables")?)
}
