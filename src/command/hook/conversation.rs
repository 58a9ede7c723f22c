//! One agent's guard, and what each event means to it.

use anyhow::ensure;
use serde::{Deserialize, Serialize};

use super::event::{Call, Kind};
use super::ledger::{CALLS_IN_LONG_RESPONSE, Entry, Ledger, Stage};
use super::protocol::Protocol;
use super::store::digest;
use crate::guard::{Judgement, SavedGuard};
use crate::{Guard, GuardOptions, Rule, Status, Threshold, ToolResult, Verdict};

/// The version of the saved form. Postcard stores no field names, so once a version is released, a change to [`Notes`]
/// or to [`SavedGuard`] needs the next one, and a migration.
const VERSION: u32 = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Agent {
    Main,
    Named,
    /// A sub-agent that is known only by when its events come.
    Inferred,
}

/// What the guard made of an event.
#[derive(Default)]
pub struct Outcome {
    /// Each with the tool that it is about.
    pub judgements: Vec<(String, Judgement)>,
    /// The event's call must not run, for the reason that the first judgement gives.
    pub denies: bool,
    /// The harness must end the agent's run.
    pub halts: bool,
}

pub struct Conversation {
    protocol: &'static Protocol,
    agent: Agent,
    notes: Notes,
    guard: Guard,
}

#[derive(Default, Serialize, Deserialize)]
struct Notes {
    ledger: Ledger,
    /// A digest of the last call's id in the latest list of results, if the harness gives one at the end of each
    /// response. Those results are what the model sees, so then only they count.
    last_batch: Option<u64>,
    /// The warnings that hold if the last call has failed in silence.
    held_warnings: Vec<(String, Judgement)>,
    stopped_in_response: Option<u64>,
}

impl Conversation {
    /// A conversation from what [`save`](Self::save) gave, or a new one. It goes by today's `options`.
    pub fn open(
        protocol: &'static Protocol,
        agent: Agent,
        options: &GuardOptions,
        saved: Option<&[u8]>,
    ) -> anyhow::Result<Self> {
        let Some(saved) = saved else {
            let notes = Notes::default();
            let guard = Guard::new(options_for(agent, &notes.ledger, options.clone()))?;
            return Ok(Self { protocol, agent, notes, guard });
        };
        let (version, saved) = postcard::take_from_bytes::<u32>(saved)?;
        ensure!(version == VERSION, "it has version {version}, and this release reads version {VERSION}");
        let (notes, guard): (Notes, SavedGuard) = postcard::from_bytes(saved)?;
        let guard = Guard::from_saved(guard, options_for(agent, &notes.ledger, options.clone()))?;
        Ok(Self { protocol, agent, notes, guard })
    }

    pub fn save(self) -> anyhow::Result<Vec<u8>> {
        Ok(postcard::to_allocvec(&(VERSION, self.notes, self.guard.into_saved()?))?)
    }

    pub fn ledger(&mut self) -> &mut Ledger {
        &mut self.notes.ledger
    }

    pub fn take(&mut self, event: Kind<'_>) -> crate::Result<Outcome> {
        let mut outcome = Outcome::default();
        match event {
            Kind::BeforeCall(call) => self.before(&call, &mut outcome)?,
            Kind::AfterCall(call, result) => self.after(&call, &result, &mut outcome)?,
            Kind::ResponseEnd(results) => self.end_response(results, &mut outcome)?,
            Kind::Compaction => self.guard.note_compaction(),
            Kind::UserMessage | Kind::Other => {}
        }
        Ok(outcome)
    }

    fn before(&mut self, call: &Call<'_>, outcome: &mut Outcome) -> crate::Result<()> {
        let (index, is_new) = self.notes.ledger.begin(self.protocol, call);
        if is_new && index == 0 {
            // The ledger waits for no other call, and their ids would be a quarter of the state.
            self.guard.forget_ids();
        }
        let held_warnings = if is_new { std::mem::take(&mut self.notes.held_warnings) } else { Vec::new() };
        outcome.denies = self.refuses(call, index, outcome)?;
        if outcome.denies {
            return Ok(());
        }
        outcome.judgements = held_warnings;
        if is_new && self.protocol.silently_failing_tools.contains(&call.tool) {
            // If it succeeds, its result takes the place of this one. A refusal is the failure that allows that.
            let failure = ToolResult::new(Status::Refused, "The call failed, and has changed nothing.");
            let warnings = self.observe(call, self.notes.ledger.entry(index), &failure)?;
            // What has failed twice will fail again, and this is the last chance to warn before a block.
            let (sure, held): (Vec<_>, _) = warnings.into_iter().partition(|(_, warning)| warning.rule == Rule::Repeat);
            outcome.judgements.extend(sure);
            self.notes.held_warnings = held;
            self.notes.ledger.settle(index, Stage::Running);
        }
        Ok(())
    }

    fn after(&mut self, call: &Call<'_>, result: &ToolResult, outcome: &mut Outcome) -> crate::Result<()> {
        let ledger = &mut self.notes.ledger;
        let index = ledger.find(call).unwrap_or_else(|| ledger.add(call, false));
        let entry = ledger.entry(index);
        if entry.stage == Stage::Refused && result.status != Status::Ok {
            return Ok(());
        }
        ledger.settle(index, if result.status == Status::Error { Stage::Failed } else { Stage::Succeeded });
        if self.protocol.silently_failing_tools.contains(&call.tool) {
            self.notes.held_warnings.clear();
        }
        if self.notes.last_batch.is_none() {
            outcome.judgements = self.observe(call, entry, result)?;
        }
        Ok(())
    }

    fn end_response(&mut self, results: Vec<(Call<'_>, ToolResult)>, outcome: &mut Outcome) -> crate::Result<()> {
        if let Some(batch) = results.last().map(|(call, _)| digest(call.id)) {
            match self.notes.last_batch.replace(batch) {
                // All that the guard has seen is this response, in another form than the later ones will have.
                None => self.guard.note_user_message(),
                // A hook that is installed twice hears it twice.
                Some(last) if last == batch && self.notes.ledger.is_empty() => return Ok(()),
                Some(_) => {}
            }
        }
        for (call, mut result) in results {
            let checked = self.notes.ledger.find(&call);
            let index = checked.unwrap_or_else(|| self.notes.ledger.add(&call, false));
            // Claude Code asks no hook about a call that it finds invalid, such as an edit of text that is not there.
            // It has changed nothing, so it can still be refused.
            if checked.is_none() && result.status == Status::Error {
                self.refuses(&call, index, outcome)?;
            }
            let entry = self.notes.ledger.entry(index);
            match entry.stage {
                Stage::Refused => continue,
                // The list does not say which results are errors.
                Stage::Failed if result.status == Status::Ok => result.status = Status::Error,
                _ => {}
            }
            outcome.judgements.extend(self.observe(&call, entry, &result)?);
        }
        self.notes.ledger.end_response();
        Ok(())
    }

    /// Asks the guard about a call, and adds a refusal to `outcome`.
    fn refuses(&mut self, call: &Call<'_>, index: usize, outcome: &mut Outcome) -> crate::Result<bool> {
        let Entry { key, response, .. } = self.notes.ledger.entry(index);
        let refusal = self.guard.check_as(&call.for_guard().with_response(&response.to_le_bytes()), key)?;
        let Some(refusal) = refusal else { return Ok(false) };
        self.notes.ledger.settle(index, Stage::Refused);
        outcome.judgements.push((call.tool.to_owned(), refusal));
        if refusal.verdict == Verdict::Stop {
            // A sub-agent that is halted gives its parent nothing, so it first gets one response in which to report.
            let has_had_its_say = *self.notes.stopped_in_response.get_or_insert(response) != response;
            outcome.halts = self.protocol.can_halt && (self.agent == Agent::Main || has_had_its_say);
        }
        Ok(true)
    }

    fn observe(&self, call: &Call<'_>, entry: Entry, result: &ToolResult) -> crate::Result<Vec<(String, Judgement)>> {
        let response = entry.response.to_le_bytes();
        let warnings = self.guard.observe_as(&call.for_guard().with_response(&response), entry.key, result)?;
        Ok(warnings.into_iter().map(|warning| (call.tool.to_owned(), warning)).collect())
    }
}

/// The user's options, with a stop made harder where the hook cannot be sure of what it sees.
fn options_for(agent: Agent, ledger: &Ledger, mut options: GuardOptions) -> GuardOptions {
    if agent == Agent::Inferred {
        // If the end of its task goes unheard, its parent takes its place, and must not be left with its stop.
        (options.stop_after, options.max_rounds) = (Threshold::Off, Threshold::Off);
    } else if ledger.is_guessing() {
        // Each refused call then counts as a round, though the model may not have seen the one before.
        options.stop_after = match options.stop_after {
            Threshold::Default => Threshold::At(CALLS_IN_LONG_RESPONSE),
            Threshold::At(rounds) => Threshold::At(rounds.max(CALLS_IN_LONG_RESPONSE)),
            Threshold::Off => Threshold::Off,
        };
    }
    options
}
