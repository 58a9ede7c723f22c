//! `libsig._native`, the compiled part of the Python package. Its types are in `_native.pyi`.

mod arguments;
mod audit;
mod call;
mod command;
mod compare;
mod context;
mod errors;
mod exit;
mod formats;
mod guard;
mod hooks;
mod names;
mod options;
mod plain;
mod registry;
mod round;
mod signatures;
mod values;

// `plain` relies on the GIL.
#[pyo3::pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use super::audit::audit_as_json;
    #[pymodule_export]
    use super::call::ToolCall;
    #[pymodule_export]
    use super::command::run_command;
    #[pymodule_export]
    use super::compare::{canonical, equivalent, similarity};
    #[pymodule_export]
    use super::context::Context;
    #[pymodule_export]
    use super::formats::{McpTools, block, parse_calls, parse_mcp_result, render_results, render_tools};
    #[pymodule_export]
    use super::guard::{Guard, guard_rules};
    #[pymodule_export]
    use super::registry::{Registry, View};
    #[pymodule_export]
    use super::round::Round;
    #[pymodule_export]
    use super::signatures::{compute_signature, compute_signatures, deduplicate_tool_calls, first_equals};
    #[pymodule_export]
    use super::values::results::is_text;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init(module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        super::plain::install_shortcut(module)?;
        super::exit::register_handler(module.py())
    }
}
