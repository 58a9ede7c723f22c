//! Builds and loads `benches/peers`, the rival implementations.
//!
//! They are a library of their own so that they can have `target-cpu=native` while libsig stays portable, and so that no
//! feature that libsig's dependencies turn on can change them.
#![allow(unsafe_code, reason = "it loads a library")]

use std::path::Path;
use std::process::Command;

use libloading::Library;

use super::Result;

/// `cpu` is a value of `target-cpu`.
pub fn load(cpu: &str) -> Result<Library> {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("peers").join(cpu);
    let status = Command::new(env!("CARGO"))
        .args(["build", "--release", "--locked", "--quiet", "--target-dir"])
        .arg(&target)
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peers"))
        .env("CARGO_ENCODED_RUSTFLAGS", format!("-Ctarget-cpu={cpu}"))
        .status()?;
    if !status.success() {
        return Err("benches/peers did not build".into());
    }
    // SAFETY: it is the Rust library just built, which runs no code of its own when it is loaded.
    Ok(unsafe { Library::new(target.join("release").join(libloading::library_filename("peers"))) }?)
}
