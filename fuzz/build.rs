//! Compiles the C side of the `c_calls` target.

fn main() {
    for folder in ["../tests/c", "../include", "../bindings/c"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    let sources = ["../tests/c/sequence.c", "../tests/c/support.c"];
    cc::Build::new().files(sources).includes(["../include", "../bindings/c"]).compile("sequence");
}
