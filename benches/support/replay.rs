//! The corpus as rounds, and a host that plays them.

use std::collections::BTreeSet;

use sig::{Call, Context, ContextOptions, Declaration, HostRun, Registry, RoundOptions, Status, ToolResult, View};

use super::corpus::{RecordedCall, Run};

/// The calls of one recorded model response.
pub struct RecordedRound<'a> {
    pub begins_run: bool,
    pub recorded: Vec<&'a RecordedCall>,
    pub calls: Vec<Call<'a>>,
}

pub fn rounds(runs: &[Run]) -> Vec<RecordedRound<'_>> {
    let mut rounds = Vec::new();
    for run in runs {
        let calls: Vec<_> = run.calls().collect();
        for (index, round) in calls.chunk_by(|a, b| a.turn.is_some() && a.turn == b.turn).enumerate() {
            let calls = round.iter().map(|call| Call::new(&call.tool, &call.args)).collect();
            rounds.push(RecordedRound { begins_run: index == 0, recorded: round.to_vec(), calls });
        }
    }
    rounds
}

/// Every tool of the corpus. One that was never given JSON is freeform.
pub fn view(runs: &[Run]) -> sig::Result<View> {
    let calls = || runs.iter().flat_map(Run::calls).filter(|call| !call.tool.is_empty());
    let takes_json: BTreeSet<_> =
        calls().filter(|call| sig::canonical(&call.args).is_ok()).map(|call| &call.tool).collect();
    let registry = Registry::new();
    for name in calls().map(|call| &call.tool).collect::<BTreeSet<_>>() {
        let declaration = Declaration::new(name, "", "");
        registry.register(if takes_json.contains(name) { declaration } else { declaration.freeform() }, HostRun)?;
    }
    Ok(registry.all())
}

/// A context that only warns: a refused call has no result to mask, and would flatter the figures.
pub fn context() -> Context {
    let mut options = ContextOptions::default();
    options.guard.warn_only = true;
    Context::new(options).expect("the options are valid")
}

impl RecordedRound<'_> {
    /// Plans the round, starts and completes each call with a copy of its recorded result, and finishes.
    pub fn play(&self, context: &Context, view: &View) {
        let round = context.plan(Some(view), &self.calls, &RoundOptions::default()).expect("no round is open");
        for &index in round.batches().iter().flat_map(|batch| &batch.calls) {
            let RecordedCall { result, is_error, .. } = self.recorded[index];
            round.start(index).expect("the call is open");
            if let Some(text) = result {
                let status = if *is_error == Some(true) { Status::Error } else { Status::Ok };
                round.complete(index, ToolResult::new(status, text)).expect("the call is open");
            }
        }
        std::hint::black_box(round.finish());
    }
}
