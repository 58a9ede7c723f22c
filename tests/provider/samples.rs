//! The providers' messages in `tests/data/wire`, and short ways to answer them.

use serde_json::Value;
use sig::{Format, ResultOptions, ToolResult};

pub fn wire(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/data/wire/{name}.json", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The messages that answer each call of `response` with `result`.
pub fn reply(format: Format, response: &str, result: ToolResult) -> Value {
    reply_with(format, response, result, None, &ResultOptions::default())
}

pub fn reply_with(
    format: Format,
    response: &str,
    result: ToolResult,
    notice: Option<&str>,
    options: &ResultOptions,
) -> Value {
    let calls = format.parse_calls(response).unwrap();
    let results = vec![result; calls.len()];
    serde_json::from_str(&format.render_results_of_with(&calls, &results, notice, options).unwrap()).unwrap()
}
