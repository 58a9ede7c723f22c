//! Prints the C header that `src/ffi/` describes. `scripts/header` runs it from the project's root.

use std::error::Error;
use std::fs;

const FFI: &str = "src/ffi";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    print!("{}", header()?);
    Ok(())
}

fn header() -> Result<String> {
    let mut generated = Vec::new();
    let config = cbindgen::Config::from_file("abi/header/cbindgen.toml")?;
    cbindgen::Builder::new().with_config(config).with_src(format!("{FFI}/mod.rs")).generate()?.write(&mut generated);

    Ok(fs::read_to_string(format!("{FFI}/sig.h.in"))?
        .replace("@VERSION@", env!("CARGO_PKG_VERSION"))
        .replace("@VERSION_MAJOR@", env!("CARGO_PKG_VERSION_MAJOR"))
        .replace("@VERSION_MINOR@", env!("CARGO_PKG_VERSION_MINOR"))
        .replace("@VERSION_PATCH@", env!("CARGO_PKG_VERSION_PATCH"))
        .replace("@DECLARATIONS@", &in_source_order(&String::from_utf8(generated)?)?))
}

/// cbindgen lists all types, then all constants, then all functions. A manual needs them together by topic, so this puts
/// them back in the order of the source, with a heading for each public module.
fn in_source_order(generated: &str) -> Result<String> {
    let mut blocks: Vec<&str> = generated.split("\n\n").map(str::trim).filter(|block| !block.is_empty()).collect();
    let mut text = String::new();
    let modules = fs::read_to_string(format!("{FFI}/mod.rs"))?;
    for module in modules.lines().filter_map(|line| line.strip_prefix("pub mod ")?.strip_suffix(';')) {
        let source = fs::read_to_string(format!("{FFI}/{module}.rs"))?;
        let heading = source.lines().next().unwrap_or_default().trim_start_matches("//! ");
        text += &format!("\n\n// {:-<117}", format!("---- {heading} "));
        let mut previous = "";
        for item in source.lines().filter(|line| line.starts_with("pub ")) {
            let name = public_name(item).ok_or_else(|| format!("{module}.rs: no C name in `{item}`"))?;
            let found = blocks.iter().position(|block| declared_name(block) == Some(name));
            let block = blocks.remove(found.ok_or_else(|| format!("cbindgen did not declare {name}"))?);
            // An enumeration's constants stay close under their type.
            let is_member = item.contains("= sig_") && !previous.contains("fn ");
            text += if is_member { "\n" } else { "\n\n" };
            text += &block.replace("struct sig_", "sig_").replace("typedef sig_", "typedef struct sig_");
            previous = item;
        }
    }
    match blocks.first() {
        Some(stray) => Err(format!("no public module of {FFI} defines:\n{stray}").into()),
        None => Ok(text.trim_start().to_owned()),
    }
}

fn identifiers(line: &str) -> impl DoubleEndedIterator<Item = &str> {
    let words = line.split(|character: char| !character.is_alphanumeric() && character != '_');
    words.filter(|word| word.starts_with("sig_") || word.starts_with("LIBSIG_"))
}

fn public_name(item: &str) -> Option<&str> {
    identifiers(item).next()
}

/// The name of a macro, type or function: the last of ours before any parameter list on its first line of code.
fn declared_name(block: &str) -> Option<&str> {
    let code = block.lines().find(|line| !line.starts_with("//"))?;
    identifiers(code.split('(').next()?).next_back()
}
