//! The `sig` command: signatures, and audits of agents' logs.

mod event;
mod fault;
mod read;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use serde_json::{Value, json};
use sig::{Context, Decision, RoundOptions, Status, ToolResult, Verdict};

use event::Event;
use fault::Result;

#[derive(Parser)]
enum Command {
    /// Replay traces through the loop guard
    Audit {
        /// Print one line of JSON for each run
        #[arg(long, required = true)]
        json: bool,
        paths: Vec<PathBuf>,
    },
}

fn main() -> ExitCode {
    let Command::Audit { paths, .. } = Command::parse();
    let statuses = paths.iter().map(|path| match audit(path) {
        Ok(refused) => refused.into(),
        Err(fault) => {
            eprintln!("error: {}", fault.in_file(path.display()));
            2
        }
    });
    statuses.max().unwrap_or(0).into()
}

fn audit(path: &Path) -> Result<bool> {
    let context = Context::default();
    let (mut calls, mut results, mut time_ms, mut stopped, mut refused) = (0, 0, 0, false, false);
    let mut verdicts: Vec<Value> = Vec::new();
    read::trace::read(&mut read::values::Values::new(File::open(path)?, true), &mut |event| {
        match event {
            Event::User => {
                context.note_user_message();
                stopped = false;
            }
            Event::Compaction => context.note_compaction(),
            Event::Round(logged) => {
                time_ms = logged.time_ms.unwrap_or(time_ms);
                let round = context.plan(None, &logged.calls, &RoundOptions::default().at(time_ms))?;
                for (index, result) in logged.results.into_iter().enumerate() {
                    results += usize::from(result.is_some());
                    if matches!(round.calls()[index].decision, Decision::Run { .. }) {
                        round.complete(index, result.unwrap_or_else(|| ToolResult::new(Status::OutcomeUnknown, "")))?;
                    }
                }
                for it in round.finish().rulings() {
                    if !stopped {
                        let (call, message) = (calls + it.call, &it.message);
                        verdicts.push(json!({"call": call, "action": it.verdict, "rule": it.rule, "message": message}));
                    }
                    stopped |= it.verdict == Verdict::Stop;
                    refused |= it.verdict >= Verdict::Block;
                }
                calls += logged.calls.len();
            }
        }
        Ok(())
    })?;
    println!("{}", json!({"file": path.to_string_lossy(), "calls": calls, "results": results, "verdicts": verdicts}));
    Ok(refused)
}
