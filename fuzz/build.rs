//! Compiles the C side of the `c_calls` target.

fn main() {
    for folder in ["../tests/c", "../include", "../bindings/c"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    let sources = ["sequence/play", "sequence/rounds", "sequence/ledger", "sequence/choices", "support"]
        .map(|name| format!("../tests/c/{name}.c"));
    cc::Build::new().files(sources).includes(["../include", "../bindings/c"]).compile("sequence");
}
