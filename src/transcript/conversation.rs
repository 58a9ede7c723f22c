//! Pairs calls with results, which logs keep apart.

use std::collections::{HashMap, HashSet, VecDeque};
use std::time::Duration;

use super::content::Speaker;
use super::event::{Event, Listener, Response};
use super::fault::Result;
use crate::harness::Harness;
use crate::{Call, ToolResult};

/// How many responses and messages are held back, in case a result for one of them comes late.
const MAX_WAITING: usize = 64;
/// How many results are kept in case their calls come after them.
const MAX_EARLY: usize = 64;

/// A result, with what the log says of its call. The id and the tool may be empty.
pub struct LoggedResult {
    pub id: String,
    pub tool: String,
    pub result: ToolResult,
    pub time_ms: Option<u64>,
}

/// Which model response some calls belong to.
#[derive(Clone, Copy)]
pub enum PartOf<'a> {
    /// They start a new response.
    NewResponse,
    /// They join the latest response, unless it has a result already. Some formats log each call as its own item.
    LatestWithoutResults,
    /// They join the latest response if it has this id, even if its first calls have their results.
    ResponseWithId(&'a str),
}

/// The events of a run that the listener has not had, because the first of them may yet get a call or a result.
pub struct Backlog {
    run: usize,
    harness: &'static Harness,
    waiting: VecDeque<Waiting>,
    /// The latest results whose ids no call had. Claude Code sometimes writes a result just before its call.
    early: VecDeque<LoggedResult>,
}

impl Backlog {
    pub fn new(run: usize, harness: &'static Harness) -> Self {
        Self { run, harness, waiting: VecDeque::new(), early: VecDeque::new() }
    }

    /// Gives the listener all that is left, and ends the run.
    pub fn finish(self, listener: &mut dyn Listener) -> Result<()> {
        let mut events = self.waiting.into_iter().map(Event::from).chain([Event::End]);
        events.try_for_each(|event| listener.event(self.run, event))
    }
}

/// One agent's conversation, to which a format's reader adds what it finds.
pub struct Conversation<'a> {
    run: usize,
    harness: &'static Harness,
    waiting: &'a mut VecDeque<Waiting>,
    early: &'a mut VecDeque<LoggedResult>,
    listener: &'a mut dyn Listener,
}

enum Waiting {
    Response(OpenResponse),
    Other(Event),
}

/// A response that may still get calls and results.
#[derive(Default)]
struct OpenResponse {
    response: Response,
    /// The response's id, or an empty string if it has none.
    id: String,
    result_count: usize,
    /// The positions of the calls whose results came before them. Ids may repeat, so one that comes after wins.
    answered_early: HashSet<usize>,
    /// The positions of the calls that each key may mean. Some may have got their result under another key.
    candidates: HashMap<Key, VecDeque<usize>>,
}

/// A way in which a result can name its call.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Id(String),
    Tool(String),
    Any,
}

impl<'a> Conversation<'a> {
    pub fn new(backlog: &'a mut Backlog, listener: &'a mut dyn Listener) -> Self {
        let Backlog { run, harness, waiting, early } = backlog;
        Self { run: *run, harness, waiting, early, listener }
    }

    pub fn harness(&self) -> &'static Harness {
        self.harness
    }

    pub fn add_calls(&mut self, calls: Vec<Call<'static>>, part_of: PartOf<'_>, time_ms: Option<u64>) -> Result<()> {
        if calls.is_empty() {
            return Ok(());
        }
        if let Some(Waiting::Response(open)) = self.waiting.back_mut()
            && open.takes(part_of)
        {
            return calls.into_iter().try_for_each(|call| open.add(call, self.early));
        }
        let mut open = OpenResponse::new(self.harness, part_of, time_ms);
        calls.into_iter().try_for_each(|call| open.add(call, self.early))?;
        self.push(Waiting::Response(open))
    }

    /// Gives a result to its call, as the harness's ways say that it is to be read.
    ///
    /// Ids may repeat, so an id means the latest response that has it. If none has, the result waits for its call. A
    /// result without an id goes to the latest response: to the next call of its tool if it names one, and otherwise to
    /// the next call. A second result for one call is dropped.
    pub fn add_result(&mut self, logged: LoggedResult) {
        self.pair(logged);
    }

    /// As [`Self::add_result`], for a reader that knows more of the call or its result, and may change them.
    pub fn pair(&mut self, logged: LoggedResult) -> Option<(&mut Call<'static>, &mut ToolResult)> {
        let mut responses = self.waiting.iter_mut().rev().filter_map(|waiting| match waiting {
            Waiting::Response(open) => Some(open),
            Waiting::Other(_) => None,
        });
        if logged.id.is_empty() {
            let (latest, tool) = (responses.next()?, Key::Tool(logged.tool));
            let key = if latest.knows(&tool) { tool } else { Key::Any };
            return latest.add_result(&key, logged.result, logged.time_ms);
        }
        let (id, no_id) = (Key::Id(logged.id.clone()), Key::Id(String::new()));
        let found = responses.next().and_then(|latest| match latest.knows(&id) {
            true => Some((latest, &id)),
            false => match responses.find(|earlier| earlier.knows(&id)) {
                Some(earlier) => Some((earlier, &id)),
                // Some logs give an id to the result and none to its call.
                None => latest.knows(&no_id).then_some((latest, &no_id)),
            },
        });
        let Some((open, key)) = found else {
            if self.early.len() == MAX_EARLY {
                self.early.pop_front();
            }
            self.early.push_back(logged);
            return None;
        };
        open.add_result(key, logged.result, logged.time_ms)
    }

    /// Adds a message in the user's role, as the event that its real author makes it.
    pub fn add_message(&mut self, speaker: Speaker) -> Result<()> {
        // Several formats tell of one message or compaction twice.
        match (speaker, self.waiting.back()) {
            (Speaker::Harness, _)
            | (Speaker::User, Some(Waiting::Other(Event::UserMessage)))
            | (Speaker::Summary, Some(Waiting::Other(Event::Compaction))) => Ok(()),
            (Speaker::User, _) => self.push(Waiting::Other(Event::UserMessage)),
            (Speaker::Summary, _) => self.push(Waiting::Other(Event::Compaction)),
        }
    }

    pub fn was_just_compacted(&self) -> bool {
        matches!(self.waiting.back(), Some(Waiting::Other(Event::Compaction)))
    }

    /// Queues an event. The listener first gets the earlier ones that are complete, or that have waited too long.
    fn push(&mut self, latest: Waiting) -> Result<()> {
        let overflow = (self.waiting.len() + 1).saturating_sub(MAX_WAITING);
        let ready = overflow + self.waiting.range(overflow..).take_while(|waiting| waiting.is_complete()).count();
        self.waiting.drain(..ready).try_for_each(|waiting| self.listener.event(self.run, waiting.into()))?;
        self.waiting.push_back(latest);
        Ok(())
    }
}

impl Waiting {
    fn is_complete(&self) -> bool {
        match self {
            Self::Response(open) => open.result_count == open.response.calls.len(),
            Self::Other(_) => true,
        }
    }
}

impl From<Waiting> for Event {
    fn from(waiting: Waiting) -> Self {
        match waiting {
            Waiting::Response(open) => Self::Response(open.response),
            Waiting::Other(event) => event,
        }
    }
}

impl OpenResponse {
    fn new(harness: &'static Harness, part_of: PartOf<'_>, time_ms: Option<u64>) -> Self {
        let id = if let PartOf::ResponseWithId(id) = part_of { id.to_owned() } else { String::new() };
        Self { response: Response { time_ms, harness: Some(harness), ..Response::default() }, id, ..Self::default() }
    }

    fn takes(&self, part_of: PartOf<'_>) -> bool {
        match part_of {
            PartOf::NewResponse | PartOf::ResponseWithId("") => false,
            PartOf::LatestWithoutResults => self.result_count == self.answered_early.len(),
            PartOf::ResponseWithId(id) => id == self.id,
        }
    }

    fn add(&mut self, call: Call<'static>, early: &mut VecDeque<LoggedResult>) -> Result<()> {
        let position = self.response.calls.len();
        for key in [Key::Id(call.id.to_string()), Key::Tool(call.tool.to_string()), Key::Any] {
            self.candidates.entry(key).or_default().push_back(position);
        }
        let own = early.iter().rposition(|logged| logged.id == call.id).and_then(|index| early.remove(index));
        self.response.push(call, None)?;
        if let Some(LoggedResult { result, time_ms, .. }) = own {
            self.answered_early.insert(position);
            self.set_result(position, result, time_ms);
        }
        Ok(())
    }

    fn knows(&self, key: &Key) -> bool {
        self.candidates.contains_key(key)
    }

    fn add_result(
        &mut self,
        key: &Key,
        result: ToolResult,
        time_ms: Option<u64>,
    ) -> Option<(&mut Call<'static>, &mut ToolResult)> {
        let positions = self.candidates.get_mut(key)?;
        let is_open =
            |position: &usize| self.response.results[*position].is_none() || self.answered_early.remove(position);
        let position = std::iter::from_fn(|| positions.pop_front()).find(is_open)?;
        Some(self.set_result(position, result, time_ms))
    }

    fn set_result(
        &mut self,
        position: usize,
        mut result: ToolResult,
        time_ms: Option<u64>,
    ) -> (&mut Call<'static>, &mut ToolResult) {
        let elapsed_ms = time_ms.zip(self.response.time_ms).map(|(ended, began)| ended.saturating_sub(began));
        result.duration = elapsed_ms.map(Duration::from_millis);
        self.result_count += usize::from(self.response.results[position].is_none());
        self.response.set_result(position, result)
    }
}
