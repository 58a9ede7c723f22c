//! Pairs calls with results, which logs keep apart.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use sig::{Call, ToolResult};

use super::content::Speaker;
use crate::event::{Event, Round};
use crate::fault::Result;
use crate::replay::Replay;

/// How many later rounds and messages a result may come behind.
const MAX_WAITING: usize = 64;

/// A result, with what the log says of its call. The id and the tool may be empty.
pub struct Answer {
    pub id: String,
    pub tool: String,
    pub result: ToolResult,
    pub time_ms: Option<u64>,
}

/// Which round a call belongs to.
#[derive(Clone, Copy)]
pub enum Turn<'a> {
    /// A new one.
    Next,
    /// The latest, unless that has had a result: these are a response's calls, an item at a time.
    UntilAnswered,
    /// That of the response with this id, whose first calls may have been answered already.
    Response(&'a str),
}

pub struct Conversation<'a> {
    replay: Replay<'a>,
    /// What has not been played, because a round at its front may yet get a call or a result.
    waiting: VecDeque<Waiting>,
}

enum Waiting {
    Round(OpenRound),
    Other(Event),
}

#[derive(Default)]
struct OpenRound {
    round: Round,
    response: String,
    answered: usize,
    /// The positions of the calls that each key may mean. Some may have been answered under another key.
    candidates: HashMap<Key, VecDeque<usize>>,
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Id(String),
    Tool(String),
    Any,
}

impl<'a> Conversation<'a> {
    pub fn new(replay: Replay<'a>) -> Self {
        Self { replay, waiting: VecDeque::new() }
    }

    pub fn calls(&mut self, calls: Vec<Call<'static>>, turn: Turn<'_>, time_ms: Option<u64>) -> Result<()> {
        if calls.is_empty() {
            return Ok(());
        }
        if let Some(Waiting::Round(open)) = self.waiting.back_mut()
            && open.takes(turn)
        {
            return calls.into_iter().try_for_each(|call| open.add(call));
        }
        let mut open = OpenRound::new(turn, time_ms);
        calls.into_iter().try_for_each(|call| open.add(call))?;
        self.push(Waiting::Round(open))
    }

    /// Gives a result to its call. One that answers no call, or one that has its result, is dropped.
    ///
    /// An id means the latest round that has it, so ids may repeat. Without one, results come in the calls' order.
    pub fn answer(&mut self, Answer { id, tool, result, time_ms }: Answer) {
        let (has_id, id) = (!id.is_empty(), Key::Id(id));
        let mut rounds = self.waiting.iter_mut().rev().filter_map(|waiting| match waiting {
            Waiting::Round(open) => Some(open),
            Waiting::Other(_) => None,
        });
        let Some(latest) = rounds.next() else { return };
        let tool = Key::Tool(tool);
        let (open, key) = match (has_id, latest.knows(&id)) {
            (false, _) if latest.knows(&tool) => (latest, tool),
            (false, _) => (latest, Key::Any),
            (true, true) => (latest, id),
            (true, false) => rounds.find(|it| it.knows(&id)).map_or((latest, Key::Id(String::new())), |it| (it, id)),
        };
        open.answer(&key, result, time_ms);
    }

    pub fn hear(&mut self, speaker: Speaker) -> Result<()> {
        // Several formats tell of one message or compaction twice.
        match (speaker, self.waiting.back()) {
            (Speaker::Harness, _)
            | (Speaker::User, Some(Waiting::Other(Event::User)))
            | (Speaker::Summary, Some(Waiting::Other(Event::Compaction))) => Ok(()),
            (Speaker::User, _) => self.push(Waiting::Other(Event::User)),
            (Speaker::Summary, _) => self.push(Waiting::Other(Event::Compaction)),
        }
    }

    pub fn was_just_compacted(&self) -> bool {
        matches!(self.waiting.back(), Some(Waiting::Other(Event::Compaction)))
    }

    pub fn finish(mut self) -> Result<Replay<'a>> {
        self.waiting.into_iter().try_for_each(|waiting| self.replay.play(waiting.into()))?;
        Ok(self.replay)
    }

    fn push(&mut self, latest: Waiting) -> Result<()> {
        let overflow = (self.waiting.len() + 1).saturating_sub(MAX_WAITING);
        let ready = overflow + self.waiting.range(overflow..).take_while(|waiting| waiting.is_complete()).count();
        self.waiting.drain(..ready).try_for_each(|waiting| self.replay.play(waiting.into()))?;
        self.waiting.push_back(latest);
        Ok(())
    }
}

impl Waiting {
    fn is_complete(&self) -> bool {
        match self {
            Self::Round(open) => open.answered == open.round.calls.len(),
            Self::Other(_) => true,
        }
    }
}

impl From<Waiting> for Event {
    fn from(waiting: Waiting) -> Self {
        match waiting {
            Waiting::Round(open) => Self::Round(open.round),
            Waiting::Other(event) => event,
        }
    }
}

impl OpenRound {
    fn new(turn: Turn<'_>, time_ms: Option<u64>) -> Self {
        let response = if let Turn::Response(id) = turn { id.to_owned() } else { String::new() };
        Self { round: Round { time_ms, ..Round::default() }, response, ..Self::default() }
    }

    fn takes(&self, turn: Turn<'_>) -> bool {
        match turn {
            Turn::Next | Turn::Response("") => false,
            Turn::UntilAnswered => self.answered == 0,
            Turn::Response(id) => id == self.response,
        }
    }

    fn add(&mut self, call: Call<'static>) -> Result<()> {
        for key in [Key::Id(call.id.to_string()), Key::Tool(call.tool.to_string()), Key::Any] {
            self.candidates.entry(key).or_default().push_back(self.round.calls.len());
        }
        self.round.push(call, None)
    }

    fn knows(&self, key: &Key) -> bool {
        self.candidates.contains_key(key)
    }

    fn answer(&mut self, key: &Key, mut result: ToolResult, time_ms: Option<u64>) {
        let Some(positions) = self.candidates.get_mut(key) else { return };
        let results = &mut self.round.results;
        if let Some(position) = std::iter::from_fn(|| positions.pop_front()).find(|&it| results[it].is_none()) {
            let elapsed_ms = time_ms.zip(self.round.time_ms).map(|(ended, began)| ended.saturating_sub(began));
            result.duration = elapsed_ms.map(Duration::from_millis);
            results[position] = Some(result);
            self.answered += 1;
        }
    }
}
