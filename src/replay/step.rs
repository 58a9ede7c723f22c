//! What a replay tells its recorder about each call.

use serde::Serialize;

use crate::{Call, Rule, Ruling, ToolResult, Verdict};

/// One call, what the guard made of it, and its place in the run.
pub struct Step<'a> {
    /// Counts the calls of the run from 0.
    pub(crate) index: usize,
    pub(crate) call: &'a Call<'a>,
    /// With the text that the log has, and the status that the guard was given.
    pub(crate) result: Option<&'a ToolResult>,
    pub(crate) verdict: Verdict,
    pub(crate) rulings: &'a [Ruling],
    /// The index of the last equal call.
    pub(crate) duplicate_of: Option<usize>,
    pub(crate) starts_loop: bool,
}

/// A ruling as an audit reports it. The fields' names are those of the JSON report.
#[derive(Serialize)]
pub struct ReportedVerdict<'a> {
    call: usize,
    action: Verdict,
    rule: Rule,
    message: &'a str,
    tool: &'a str,
    count: u32,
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
