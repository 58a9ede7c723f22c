//! One line of JSON for each run.

use std::io::{self, Seek, Write};

use serde::Serialize;

use crate::command::printable;
use crate::command::run::Run;
use crate::replay::Counts;

#[derive(Serialize)]
struct Head<'a> {
    file: &'a str,
    run: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    agent: Option<&'a str>,
    format: &'a str,
    #[serde(flatten)]
    counts: Counts,
}

pub fn write(out: &mut impl Write, run: &mut Run) -> io::Result<()> {
    let (agent, format) = (run.origin.agent.as_deref(), run.origin.format.name());
    let head = printable::json(&Head { file: &run.file, run: run.number, agent, format, counts: run.counts });
    write!(out, r#"{},"verdicts":["#, head.trim_end_matches('}'))?;
    if let Some(spool) = run.verdicts.take() {
        let mut verdicts = spool.into_inner()?;
        verdicts.rewind()?;
        io::copy(&mut verdicts, out)?;
    }
    writeln!(out, "]}}")
}
