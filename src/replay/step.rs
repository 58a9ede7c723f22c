//! What a replay tells its recorder about each call.

use serde::Serialize;

use crate::{Call, Rule, Ruling, ToolResult, Verdict};

/// One call, what the guard made of it, and its place in the run.
pub struct Step<'a> {
    /// Counts the calls of the run from 0.
    pub index: usize,
    pub call: &'a Call<'a>,
    /// With the text that the log has, and the status that the guard was given.
    pub result: Option<&'a ToolResult>,
    pub verdict: Verdict,
    pub rulings: &'a [Ruling],
    /// The index of the last equal call.
    pub duplicate_of: Option<usize>,
    pub starts_loop: bool,
}

/// A ruling as an audit reports it. The fields' names are those of the JSON report.
#[derive(Serialize)]
pub struct ReportedVerdict<'a> {
    pub call: usize,
    pub action: Verdict,
    pub rule: Rule,
    pub message: &'a str,
    pub tool: &'a str,
    pub count: u32,
}

impl Step<'_> {
    pub fn reported_verdicts(&self) -> impl Iterator<Item = ReportedVerdict<'_>> {
        self.rulings.iter().map(|ruling| ReportedVerdict {
            call: self.index,
            action: ruling.verdict,
            rule: ruling.rule,
            message: &ruling.message,
            tool: &self.call.tool,
            count: ruling.count,
        })
    }
}
