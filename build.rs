//! Gives the shared library its SONAME.

use std::env;
use std::error::Error;

#[cfg(feature = "abi-check")]
#[path = "src/ffi/abi_check/build.rs"]
mod abi_check;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var("CARGO_CFG_TARGET_OS")? == "linux" {
        // Cargo's instruction for a `cdylib` alone would also rename the libraries that depend on this crate, so the
        // SONAME goes to all of this package's targets. For the command, the option before it hands it to the C
        // preprocessor, which does not run in a link. GNU ld has no option that takes a SONAME back.
        println!("cargo::rustc-link-arg-bins=-Xpreprocessor");
        println!("cargo::rustc-link-arg=-Wl,-soname,libsig.so.0");
    }
    #[cfg(feature = "abi-check")]
    abi_check::build()?;
    Ok(())
}
