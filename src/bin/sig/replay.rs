//! Takes a logged run through the rounds and the guard that a host would use.

use std::collections::BTreeMap;

use sig::transcript::{Event, Fault, Listener, Origin, Response};
use sig::{Context, ContextOptions, Decision, Refusal, RoundOptions, Status, ToolResult, Verdict};

use crate::run::{Keep, Recorder, Run, Step};
use crate::tools::Tools;

/// What all the runs of an audit share.
#[derive(Default)]
pub struct Settings {
    pub context: ContextOptions,
    pub tools: Tools,
    pub keep: Keep,
}

/// Replays the runs of one file, and hands each on when it ends.
pub struct Replays<'a> {
    settings: &'a Settings,
    file: &'a str,
    /// The runs that have started and not ended, by their numbers.
    open: BTreeMap<usize, Box<Replay<'a>>>,
    finished: &'a mut dyn FnMut(Run),
    warnings: Vec<Fault>,
}

impl<'a> Replays<'a> {
    pub fn new(settings: &'a Settings, file: &'a str, finished: &'a mut dyn FnMut(Run)) -> Self {
        Self { settings, file, open: BTreeMap::new(), finished, warnings: Vec::new() }
    }

    pub fn into_warnings(self) -> Vec<Fault> {
        self.warnings
    }

    fn start(&self, run: usize, origin: Origin) -> Result<Replay<'a>, Fault> {
        let recorder = Recorder::new(self.file, run, origin, self.settings.keep);
        let context = Context::new(self.settings.context.clone())?;
        Ok(Replay { context, tools: &self.settings.tools, recorder, epoch_ms: None, time_ms: 0, stopped: false })
    }
}

impl Listener for Replays<'_> {
    fn event(&mut self, run: usize, event: Event) -> Result<(), Fault> {
        const STARTED: &str = "a run's first event is its start";
        match event {
            Event::Start(origin) => drop(self.open.insert(run, Box::new(self.start(run, origin)?))),
            Event::End => (self.finished)(self.open.remove(&run).expect(STARTED).recorder.finish()),
            event => self.open.get_mut(&run).expect(STARTED).play(event)?,
        }
        Ok(())
    }

    fn warning(&mut self, warning: Fault) {
        self.warnings.push(warning);
    }
}

struct Replay<'a> {
    context: Context,
    tools: &'a Tools,
    recorder: Recorder,
    /// The first time in the log. Times count from it, so that rounds without one do not seem decades older.
    epoch_ms: Option<u64>,
    time_ms: u64,
    stopped: bool,
}

impl Replay<'_> {
    fn play(&mut self, event: Event) -> Result<(), Fault> {
        match event {
            Event::Response(response) => return self.play_response(response),
            Event::UserMessage => {
                self.context.note_user_message();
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

    fn play_response(&mut self, Response { time_ms, calls, results, .. }: Response) -> Result<(), Fault> {
        if let Some(time_ms) = time_ms {
            self.time_ms = time_ms.saturating_sub(*self.epoch_ms.get_or_insert(time_ms));
        }
        let view = self.tools.view(&calls);
        let round = self.context.plan(view.as_ref(), &calls, &RoundOptions::default().at(self.time_ms))?;
        for (index, (planned, result)) in round.calls().iter().zip(&results).enumerate() {
            if matches!(planned.decision, Decision::Run { .. }) {
                // Nothing is known of a call whose result the log lacks, so it must not count as one that timed out.
                round.complete(index, result.clone().unwrap_or_else(|| ToolResult::new(Status::Cancelled, "")))?;
            }
        }

        let outcome = round.finish();
        // The guard repeats a stop for every round until the user speaks. It is reported once.
        let mut rulings = if self.stopped { &[] } else { outcome.rulings() };
        self.stopped = outcome.verdict() == Verdict::Stop;
        for (index, ((call, result), planned)) in calls.iter().zip(&results).zip(outcome.calls()).enumerate() {
            let (own, later) = rulings.split_at(rulings.partition_point(|ruling| ruling.call <= index));
            rulings = later;
            let verdict = match planned.decision {
                _ if self.stopped => Verdict::Stop,
                Decision::Refuse { reason: Refusal::Loop, .. } => Verdict::Block,
                _ if own.is_empty() => Verdict::Proceed,
                _ => Verdict::Warn,
            };
            self.recorder.step(&Step {
                call,
                result: result.as_ref(),
                opens_round: index == 0,
                verdict,
                rulings: own,
            })?;
        }
        Ok(())
    }
}
