//! One line of JSON for each run.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use crate::command::printable;
use crate::command::run::Run;
use crate::command::spool::{Spool, Spooled};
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

/// The lines of one file's runs. They are printed by number, though a sub-agent's run may end before its parent's.
pub struct Lines {
    spool: Spool,
    /// Each stretch of runs with no gap in their numbers, by its first number. A gap is a run that has not ended.
    stretches: BTreeMap<usize, Stretch>,
}

struct Stretch {
    /// The number after its last.
    end: usize,
    text: Spooled,
}

impl Lines {
    pub fn new(spool: Spool) -> Self {
        Self { spool, stretches: BTreeMap::new() }
    }

    /// Adds the line of `run`, and takes its verdicts.
    pub fn add(&mut self, run: &mut Run) -> io::Result<()> {
        let before = self.stretches.range(..run.number).next_back().filter(|(_, before)| before.end == run.number);
        let first = before.map_or(run.number, |(&first, _)| first);
        let mut text = self.stretches.remove(&first).map_or_else(|| self.spool.text(), |before| before.text);
        write(&mut text, run)?;
        let mut end = run.number + 1;
        if let Some(after) = self.stretches.remove(&end) {
            text.append(after.text)?;
            end = after.end;
        }
        self.stretches.insert(first, Stretch { end, text });
        Ok(())
    }

    pub fn print(&self, out: &mut impl Write) -> io::Result<()> {
        self.stretches.values().try_for_each(|stretch| stretch.text.copy_to(out))
    }
}

fn write(text: &mut Spooled, run: &mut Run) -> io::Result<()> {
    let (agent, format) = (run.origin.agent.as_deref(), run.origin.format.name());
    let head = printable::json(&Head { file: &run.file, run: run.number, agent, format, counts: run.counts });
    text.push(format!(r#"{},"verdicts":["#, &head[..head.len() - 1]).as_bytes())?;
    run.verdicts.take().map_or(Ok(()), |verdicts| text.append(verdicts))?;
    text.push(b"]}\n")
}
