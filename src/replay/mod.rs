//! Takes logged runs through the rounds and the guard that a host would use, for `sig audit` and for Python's `audit`.

#![allow(missing_docs, reason = "it is public only through `internal`")]

mod step;
mod tally;
mod tools;

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::Arc;

pub use step::{ReportedVerdict, Step};
pub use tally::Counts;
pub use tools::Tools;

use crate::guard::Policy;
use crate::transcript::{self, Event, Fault, Listener, Origin, ReadOptions, Response};
use crate::{Context, ContextOptions, Decision, GuardOptions, Refusal, RoundOptions, Status, ToolResult, Verdict};
use tally::Tally;
use tools::CalledTools;

/// Keeps what its owner needs of one run.
pub trait Recorder {
    fn step(&mut self, step: &Step<'_>) -> Result<(), Fault>;

    fn user_message(&mut self) {}

    fn compaction(&mut self) {}
}

/// A run that has been replayed to its end.
pub struct Replayed<R> {
    /// Counts the runs of its log from 0.
    pub number: usize,
    pub origin: Origin,
    pub counts: Counts,
    pub recorder: R,
}

/// The options of an audit, checked and compiled once for any number of logs and threads.
pub struct Replayer {
    read_options: ReadOptions,
    options: ContextOptions,
    policy: Arc<Policy>,
    tools: Tools,
}

impl Replayer {
    pub fn new(read_options: ReadOptions, guard: GuardOptions, tools: Tools) -> crate::Result<Self> {
        let mut options = ContextOptions { guard, ..ContextOptions::default() };
        // The guard keeps evidence of its own, and no report shows the history or the patterns.
        options.tuning.history_size = 0;
        Ok(Self { read_options, policy: Arc::new(Policy::new(&options.guard)?), options, tools })
    }

    /// Replays each run of a log with a recorder of its own, and hands it to `finished` when it ends.
    ///
    /// Returns the log's warnings, and the error that stopped the reading if there was one.
    pub fn replay<R: Recorder>(
        &self,
        log: impl Read,
        new_recorder: impl Fn() -> R,
        mut finished: impl FnMut(Replayed<R>),
    ) -> (Vec<Fault>, Result<(), Fault>) {
        let mut replays = Replays {
            replayer: self,
            new_recorder: &new_recorder,
            finished: &mut finished,
            open: BTreeMap::new(),
            total: Counts::default(),
            warnings: Vec::new(),
        };
        let outcome = transcript::read(log, &self.read_options, &mut replays);
        let Counts { calls, results, .. } = replays.total;
        // A call without a result is no evidence, so such a log would pass for one without loops.
        if results < calls - results {
            let problem =
                format!("the log has no result for {} of {calls} calls, so loops may go unseen", calls - results);
            replays.warnings.push(Fault::new(problem));
        }
        (replays.warnings, outcome)
    }
}

/// The runs of one log.
struct Replays<'a, R> {
    replayer: &'a Replayer,
    new_recorder: &'a dyn Fn() -> R,
    finished: &'a mut dyn FnMut(Replayed<R>),
    /// The runs that have started and not ended, by their numbers.
    open: BTreeMap<usize, Box<Replay<'a, R>>>,
    /// The sums over the runs that have ended.
    total: Counts,
    warnings: Vec<Fault>,
}

impl<'a, R> Replays<'a, R> {
    fn start(&self, origin: Origin) -> Result<Replay<'a, R>, Fault> {
        Ok(Replay {
            origin,
            context: Context::with_policy(self.replayer.options.clone(), self.replayer.policy.clone())?,
            tools: CalledTools::new(&self.replayer.tools),
            tally: Tally::new(),
            recorder: (self.new_recorder)(),
            epoch_ms: None,
            time_ms: 0,
            stopped: false,
        })
    }
}

impl<R: Recorder> Listener for Replays<'_, R> {
    fn event(&mut self, run: usize, event: Event) -> Result<(), Fault> {
        const STARTED: &str = "a run's first event is its start";
        match event {
            Event::Start(origin) => drop(self.open.insert(run, Box::new(self.start(origin)?))),
            Event::End => {
                let Replay { origin, tally, recorder, .. } = *self.open.remove(&run).expect(STARTED);
                self.total += tally.counts;
                (self.finished)(Replayed { number: run, origin, counts: tally.counts, recorder });
            }
            event => self.open.get_mut(&run).expect(STARTED).play(event)?,
        }
        Ok(())
    }

    fn warning(&mut self, warning: Fault) {
        self.warnings.push(warning);
    }
}

struct Replay<'a, R> {
    origin: Origin,
    context: Context,
    tools: CalledTools<'a>,
    tally: Tally,
    recorder: R,
    /// The first time in the log. Times count from it, so that rounds without one do not seem decades older.
    epoch_ms: Option<u64>,
    time_ms: u64,
    stopped: bool,
}

impl<R: Recorder> Replay<'_, R> {
    fn play(&mut self, event: Event) -> Result<(), Fault> {
        match event {
            Event::Response(response) => return self.play_response(response),
            Event::UserMessage => {
                self.context.note_user_message();
                self.tally.user_message();
                self.recorder.user_message();
                self.stopped = false;
            }
            Event::Compaction => {
                self.context.note_compaction();
                self.recorder.compaction();
            }
            _ => {}
        }
        Ok(())
    }

    fn play_response(&mut self, response: Response) -> Result<(), Fault> {
        let Response { time_ms, calls, results, logged, harness } = response;
        if let Some(time_ms) = time_ms {
            self.time_ms = time_ms.saturating_sub(*self.epoch_ms.get_or_insert(time_ms));
        }
        let view = self.tools.view(&calls, harness);
        let round = self.context.plan(view, &calls, &RoundOptions::default().at(self.time_ms))?;
        for (index, (planned, result)) in round.calls().iter().zip(&results).enumerate() {
            if matches!(planned.decision, Decision::Run { .. }) {
                // Nothing is known of a call whose result the log lacks, so it must not count as one that timed out.
                round.complete(index, result.clone().unwrap_or_else(|| ToolResult::new(Status::Cancelled, "")))?;
            }
        }

        let outcome = round.finish();
        self.tally.add_round();
        // The guard repeats a stop for every round until the user speaks. It is reported once.
        let mut rulings = if self.stopped { &[] } else { outcome.rulings() };
        self.stopped = outcome.verdict() == Verdict::Stop;
        let as_logged = |(result, parts): (Option<ToolResult>, Vec<_>)| {
            result.map(|result| if parts.is_empty() { result } else { ToolResult { parts, ..result } })
        };
        let results = results.into_iter().zip(logged).map(as_logged);
        for (index, ((call, result), planned)) in calls.iter().zip(results).zip(outcome.calls()).enumerate() {
            let (own, later) = rulings.split_at(rulings.partition_point(|ruling| ruling.call <= index));
            rulings = later;
            let verdict = match planned.decision {
                _ if self.stopped => Verdict::Stop,
                Decision::Refuse { reason: Refusal::Loop, .. } => Verdict::Block,
                _ if own.is_empty() => Verdict::Proceed,
                _ => Verdict::Warn,
            };
            self.recorder.step(&self.tally.add_call(call, result.as_ref(), verdict, own))?;
        }
        Ok(())
    }
}
