//! Takes a logged run through the rounds and the guard that a host would use.

use sig::{Context, ContextOptions, Decision, Refusal, RoundOptions, Status, ToolResult, Verdict};

use crate::event::{Event, Origin, Round};
use crate::fault::Result;
use crate::run::{Keep, Recorder, Run, Step};
use crate::tools::Tools;

/// What all the runs of an audit share.
#[derive(Default)]
pub struct Settings {
    pub context: ContextOptions,
    pub tools: Tools,
    pub keep: Keep,
}

/// Starts the replays of one file, and hands on those that finish.
pub struct Replays<'a> {
    settings: &'a Settings,
    file: &'a str,
    started: usize,
    finished: &'a mut dyn FnMut(Run),
}

impl<'a> Replays<'a> {
    pub fn new(settings: &'a Settings, file: &'a str, finished: &'a mut dyn FnMut(Run)) -> Self {
        Self { settings, file, started: 0, finished }
    }

    pub fn start(&mut self, origin: Origin) -> Result<Replay<'a>> {
        let recorder = Recorder::new(self.file, self.started, origin, self.settings.keep);
        self.started += 1;
        let context = Context::new(self.settings.context.clone())?;
        Ok(Replay { context, tools: &self.settings.tools, recorder, epoch_ms: None, time_ms: 0, stopped: false })
    }

    pub fn finish(&mut self, replay: Replay<'_>) {
        (self.finished)(replay.recorder.finish());
    }
}

pub struct Replay<'a> {
    context: Context,
    tools: &'a Tools,
    recorder: Recorder,
    /// The first time in the log. Times count from it, so that rounds without one do not seem decades older.
    epoch_ms: Option<u64>,
    time_ms: u64,
    stopped: bool,
}

impl Replay<'_> {
    pub fn play(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Round(round) if round.calls.is_empty() => {}
            Event::Round(round) => return self.play_round(round),
            Event::User => {
                self.context.note_user_message();
                self.recorder.user_message();
                self.stopped = false;
            }
            Event::Compaction => {
                self.context.note_compaction();
                self.recorder.compaction();
            }
        }
        Ok(())
    }

    fn play_round(&mut self, Round { time_ms, calls, results }: Round) -> Result<()> {
        if let Some(time_ms) = time_ms {
            self.time_ms = time_ms.saturating_sub(*self.epoch_ms.get_or_insert(time_ms));
        }
        let view = self.tools.view(&calls);
        let round = self.context.plan(view.as_ref(), &calls, &RoundOptions::default().at(self.time_ms))?;
        for (index, (planned, result)) in round.calls().iter().zip(&results).enumerate() {
            if matches!(planned.decision, Decision::Run { .. }) {
                round.complete(index, result.clone().unwrap_or_else(|| ToolResult::new(Status::OutcomeUnknown, "")))?;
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
