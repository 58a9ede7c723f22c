//! The providers' wire formats. `_formats.py` documents them.

use pyo3::prelude::*;
use sig::{Access, Format, McpOptions, RenderOptions, ResultOptions};

use crate::call;
use crate::errors::to_python;
use crate::names::Named;
use crate::registry::View;
use crate::values::{Object, ToPython, json_of, read_all, results};

/// The JSON, and the name and the reason of each tool that is left out.
#[pyfunction]
pub fn render_tools(
    format: &str,
    view: &View,
    max_tools: Option<usize>,
    max_name_length: Option<usize>,
) -> PyResult<(String, Vec<(String, String)>)> {
    let mut options = RenderOptions::default();
    (options.max_tools, options.max_name_length) = (max_tools, max_name_length);
    let rendered = Format::named(format)?.render_tools(&view.0, &options);
    Ok((rendered.json, rendered.omitted.into_iter().map(|omitted| (omitted.tool, omitted.reason)).collect()))
}

#[pyfunction]
pub fn parse_calls<'py>(format: &str, response: &Object<'py>) -> PyResult<Object<'py>> {
    Format::named(format)?.parse_calls(json_of(response)?).map_err(to_python)?.to_python(response.py())
}

#[pyfunction]
pub fn render_results(
    format: &str,
    calls: &Object<'_>,
    results: &Object<'_>,
    notice: Option<&str>,
    notice_in_result: bool,
    max_image_bytes: Option<usize>,
) -> PyResult<String> {
    let (calls, results) = (read_all(calls, call::read)?, read_all(results, results::read)?);
    let mut options = ResultOptions::default();
    (options.notice_in_result, options.max_image_bytes) = (notice_in_result, max_image_bytes);
    Format::named(format)?.render_results_of_with(&calls, &results, notice, &options).map_err(to_python)
}

/// The data and the media type of a part that holds a provider's own block.
#[pyfunction]
pub fn block(format: &str, block: &Object<'_>) -> PyResult<(Vec<u8>, String)> {
    let part = Format::named(format)?.block(json_of(block)?);
    Ok((part.data.to_vec(), part.media_type.into_owned()))
}

/// Reads an MCP server's `tools/call` result: its text, its data, or the SDK's object.
#[pyfunction]
pub fn parse_mcp_result<'py>(result: &Object<'py>) -> PyResult<Object<'py>> {
    sig::parse_mcp_result(json_of(result)?).map_err(to_python)?.to_python(result.py())
}

/// The tools of one MCP server, gathered from the pages of `tools/list`.
#[pyclass(module = "libsig")]
pub struct McpTools(sig::McpTools);

#[pymethods]
impl McpTools {
    #[new]
    #[pyo3(signature = (*, prefix="", trust_annotations=false, access=None))]
    fn new(prefix: &str, trust_annotations: bool, access: Option<&str>) -> PyResult<Self> {
        let mut options = McpOptions::default();
        options.prefix = prefix.into();
        options.trust_annotations = trust_annotations;
        options.access = access.map(Access::named).transpose()?;
        sig::McpTools::new(options).map(Self).map_err(to_python)
    }

    /// Adds a page's tools. Returns the cursor of the next page, if there is one. An empty cursor is a cursor.
    fn add_page(&mut self, page: &Object<'_>) -> PyResult<Option<String>> {
        self.0.add_page(json_of(page)?).map_err(to_python)
    }

    /// The tools so far, to register as a source.
    #[getter]
    fn declarations<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.0.declarations().to_python(py)
    }

    /// The name by which the server knows the tool that is declared as `name`.
    fn original_name(&self, name: &str) -> Option<&str> {
        self.0.original_name(name)
    }
}
