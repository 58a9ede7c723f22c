//! `libsig._native`, the compiled part of the Python package. Its types are in `_native.pyi`.

mod arguments;
mod command;
mod guard;
mod signatures;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use super::command::run_command;
    #[pymodule_export]
    use super::guard::{Guard, Ruling};
    #[pymodule_export]
    use super::signatures::{ToolCall, compute_signature, compute_signatures, deduplicate_tool_calls, first_equals};
}
