//! What a replay tells the recorder about each call.

use sig::{Call, Ruling, ToolResult, Verdict};

/// One call, and what the guard made of it.
pub struct Step<'a> {
    pub call: &'a Call<'a>,
    pub result: Option<&'a ToolResult>,
    pub opens_round: bool,
    pub verdict: Verdict,
    pub rulings: &'a [Ruling],
}
