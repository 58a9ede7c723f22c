//! Gathers the facts about one call and its result.

use serde::{Deserialize, Serialize};

use super::bloom::Member;
use super::{Attempt, CallKey, Digest, Glance, Id, Kind, LastResult, Lines, Lookalike, Returned, Variation, WordSet};
use super::{kind, unfinished, words};
use crate::guard::packed;
use crate::{Effect, Status};

/// A call with longer arguments than this is taken for an edit, even if it returns an answer.
pub(super) const LONGEST_QUERY: usize = 160;
/// Of a call and a failure that are longer than this together, the wording is slow to read.
const LONGEST_SINGLE_FAILURE: usize = 320;
/// A long result is searched for a status only if the call was made this few rounds ago, as a poll is.
const LONGEST_POLL_CYCLE: u32 = 4;

/// The facts about one call and its result.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Observation {
    pub call: CallKey,
    pub tool: Id,
    /// This call together with this result.
    pub exchange: Id,
    /// This result of this tool, whatever the arguments were.
    pub output: Id,

    pub effect: Effect,
    /// The tool is unknown, or the arguments are not valid for it.
    pub is_invalid: bool,
    /// The call might change what other calls return.
    pub is_action: bool,
    /// Making the call again would repeat something in the outside world, such as a payment.
    pub sends: bool,
    pub sleeps: bool,
    /// The call is a move, as in a game.
    pub is_move: bool,
    pub glance: Glance,

    pub kind: Kind,
    /// The result is an error that may pass by itself, such as a rate limit.
    pub is_transient: bool,
    /// The call ran and gave no answer: it timed out, or its tool was lost.
    pub is_unanswered: bool,
    /// The host gave a digest of outside state with the result.
    pub has_state: bool,

    // These facts are slow to read, so each is read only where it can matter.
    /// The call's own text shows that it only looks at things. It is read of a result that is not wholly new, and of a
    /// failure that follows another.
    pub only_reads: bool,
    /// The lines of a new answer.
    pub lines: Option<Lines>,
    /// The words of a new failure, without those that it quotes from the call.
    pub failure_wording: Option<Id>,
    /// The words of a call that got an error message which its tool has given before.
    pub call_words: Option<Box<WordSet>>,
    /// The exchange is a repeat, and its result says that something has not finished.
    pub says_unfinished: bool,
    /// The exchange is a repeat, and the call is an empty command.
    pub asks_for_more: bool,
    /// If an untried action got an answer that its tool has given before: that output with the files that it names.
    pub output_for_files: Option<Id>,
    pub variation: Variation,
    pub lookalike: Option<Box<Lookalike>>,
}

/// What the guard read of a result before it was cut.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct UncutReading {
    #[serde(with = "packed")]
    pub digest: Digest,
    /// `None` if the result is no evidence.
    #[serde(with = "packed")]
    pub observation: Option<Observation>,
}

/// What the model had been shown before an observation. It decides which of the slow facts are worth reading.
pub(in crate::guard) trait Familiar {
    fn has_call(&self, call: CallKey) -> bool;
    fn has_exchange(&self, exchange: Id) -> bool;
    fn has_output(&self, output: Id) -> bool;
    fn has_line(&self, line: Member) -> bool;
    fn last_result(&self, call: CallKey) -> Option<LastResult>;
    /// Whether a call, an exchange or an output was known before a compaction.
    fn was_compacted(&self, id: Id) -> bool;
    /// The glance at the latest call, and whether that call failed.
    fn last_call(&self) -> (Glance, bool);
}

impl Observation {
    pub(in crate::guard) fn read(attempt: &Attempt<'_>, returned: &Returned<'_>, past: &impl Familiar) -> Self {
        let (mut seen, has_known_output) = Self::of_plain_facts(attempt, returned, past);
        let last_result = past.last_result(attempt.key);
        let is_new = !has_known_output || !past.has_exchange(seen.exchange);
        let needs_intent = match seen.kind {
            Kind::Failure => is_new && past.last_call().1,
            Kind::Acknowledgement => !is_new || past.was_compacted(seen.output),
            Kind::Answer => is_new && (has_known_output || past.was_compacted(seen.output)),
        };
        seen.only_reads = needs_intent && attempt.only_reads();
        if seen.kind == Kind::Failure && returned.digest.substantial && has_known_output {
            seen.call_words = Some(Box::new(WordSet::of_call(attempt)));
        }
        if is_new && has_known_output && seen.kind == Kind::Answer && seen.is_action && !seen.only_reads {
            // A program that prints one banner for every input has done new work each time.
            let files =
                if kind::reports_completion(returned.text) { Some(attempt.key.short()) } else { attempt.files() };
            seen.output_for_files = files.map(|files| seen.output.and(files));
        }
        if is_new {
            seen.read_new_result(attempt, returned, last_result, past);
        } else {
            let may_poll = last_result.is_some_and(|last| last.rounds_ago < LONGEST_POLL_CYCLE);
            seen.says_unfinished = (may_poll || returned.text.len() <= unfinished::LONGEST_STATUS)
                && unfinished::says_unfinished(returned);
            seen.asks_for_more = seen.kind != Kind::Failure && attempt.is_empty_command();
        }
        seen
    }

    /// Nothing counts against an exempt tool. But a new edit is progress, whichever tool made it.
    pub(in crate::guard) fn read_exempt(
        attempt: &Attempt<'_>,
        returned: &Returned<'_>,
        past: &impl Familiar,
    ) -> Option<Self> {
        let (seen, _) = Self::of_plain_facts(attempt, returned, past);
        let has_edited = match seen.kind {
            Kind::Failure => false,
            Kind::Acknowledgement => !attempt.only_reads(),
            Kind::Answer => attempt.is_like_an_edit(),
        };
        let is_progress = has_edited && seen.is_action && !seen.sleeps && !past.has_call(attempt.key);
        is_progress.then_some(Self { kind: Kind::Acknowledgement, sends: false, ..seen })
    }

    /// If the call is a search that found nothing, its first words.
    pub(crate) fn empty_search(&self) -> Option<&[Member]> {
        self.lookalike.as_ref()?.empty_search.as_deref()
    }

    pub(crate) fn has_long_arguments(&self) -> bool {
        self.glance.args_size as usize > LONGEST_QUERY
    }

    /// The facts that are read of every result, and whether its output is known.
    #[inline]
    fn of_plain_facts(attempt: &Attempt<'_>, returned: &Returned<'_>, past: &impl Familiar) -> (Self, bool) {
        let (tool, result) = (attempt.tool_id(), returned.id());
        let has_run = returned.status != Status::Refused;
        let (before, has_known_output) = (past.last_call().0, past.has_output(tool.and(result)));
        let glance = Glance::after(before, attempt, returned);
        let seen = Self {
            call: attempt.key,
            tool,
            exchange: attempt.key.short().and(result),
            output: tool.and(result),
            effect: attempt.effect,
            is_invalid: attempt.is_invalid,
            is_action: has_run && attempt.is_action(),
            sends: has_run && attempt.sends(),
            sleeps: has_run && attempt.sleeps(),
            is_move: has_run && attempt.is_move(),
            glance,
            kind: Kind::of(attempt, returned, has_known_output || glance.opening == before.opening),
            is_transient: returned.status == Status::TransientError,
            is_unanswered: returned.status == Status::OutcomeUnknown,
            has_state: returned.state.is_some(),
            only_reads: false,
            lines: None,
            failure_wording: None,
            call_words: None,
            says_unfinished: false,
            asks_for_more: false,
            output_for_files: None,
            variation: Variation::default(),
            lookalike: None,
        };
        (seen, has_known_output)
    }

    fn read_new_result(
        &mut self,
        attempt: &Attempt<'_>,
        returned: &Returned<'_>,
        last_result: Option<LastResult>,
        past: &impl Familiar,
    ) {
        let (text, (before, has_failed_before)) = (returned.text, past.last_call());
        let may_be_second = || has_failed_before || before.opening == self.glance.opening;
        match self.kind {
            // Most failures come singly, so a long one is read only from the second on.
            Kind::Failure if attempt.args.len() + text.len() > LONGEST_SINGLE_FAILURE && !may_be_second() => {}
            Kind::Failure => self.failure_wording = words::wording(attempt, returned),
            Kind::Acknowledgement => {}
            Kind::Answer => {
                let hits = last_result.and_then(|_| Lines::of_hits(text));
                self.lines = hits.or_else(|| Some(Lines::of(text).without_notes(text, last_result.is_some(), past)));
            }
        }
        if let Some(last) = last_result {
            self.variation = Variation::read(attempt, returned, self.kind, self.lines.as_ref(), last, past);
        }
        self.lookalike = Lookalike::read(attempt, returned, last_result.is_some(), self.glance);
    }
}
