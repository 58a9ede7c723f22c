//! Finding the calls in a response, and telling a response without calls from JSON that is no response.

use std::borrow::Cow;

use hashbrown::HashSet;

use super::read::{parse_message, reported_error, wrong_shape};
use super::write::{Value, object};
use super::{Format, gemini};
use crate::json::{Json, Object};
use crate::limits::{self, MAX_ROUND_CALLS};
use crate::{Call, Envelope, Error, Result};

/// No format wraps a call in this many objects.
const MAX_WRAPPERS: usize = 4;

/// What a JSON object is to one format.
pub(super) enum Shape<'a> {
    Call(Call<'static>),
    /// A response with this list of choices or candidates.
    Alternatives(Json<'a>),
    /// An object that only wraps this message.
    Wrapper(Json<'a>),
    /// A message or response with this list of blocks, items or parts.
    Blocks(Json<'a>),
    /// A message with this list, of which each entry needs an answer however malformed it is.
    Calls(Json<'a>, fn(&Object<'_>) -> Call<'static>),
    /// Something of this format that holds no call.
    NoCall,
    /// The provider's own answer to the call with this id, which the host then need not answer.
    Answer(Cow<'a, str>),
    /// Another model takes over here, and the calls before it are void.
    Restart,
    /// Something that libsig cannot answer, in words.
    Other(String),
    /// A piece of a stream, whose calls may be incomplete.
    Fragment,
    Unknown,
}

/// A call from its members, any of which may be missing: the round refuses what it cannot run.
pub(super) fn call(id: Cow<'_, str>, tool: Cow<'_, str>, args: Option<Cow<'_, str>>) -> Call<'static> {
    let args = args.unwrap_or_default().into_owned().into_bytes();
    Call { id: id.into_owned().into(), tool: tool.into_owned().into(), args: args.into(), ..Call::default() }
}

/// The name of a tool in a namespace or toolset, which keeps it apart from its namesakes in others.
pub(super) fn qualified<'a>(namespace: Option<&str>, name: Cow<'a, str>) -> Cow<'a, str> {
    match namespace {
        Some(namespace) => format!("{namespace}.{name}").into(),
        None => name,
    }
}

/// `call` with one more member in its envelope.
pub(super) fn enclose(call: Call<'static>, key: &str, value: Value<'_>) -> Call<'static> {
    let text = object! {}.with(&call.envelope.members()).and(key, value).into_json();
    Call { envelope: Envelope::new(text), ..call }
}

/// `call`, whose result is to have these `fields`.
pub(super) fn echo(call: Call<'static>, fields: Value<'_>) -> Call<'static> {
    if fields.is_empty() { call } else { enclose(call, Envelope::ECHO, fields) }
}

/// `call`, which a round is to refuse if it `is_cut_off`.
pub(super) fn cut_off_if(is_cut_off: bool, call: Call<'static>) -> Call<'static> {
    if is_cut_off { enclose(call, Envelope::CUT_OFF, true.into()) } else { call }
}

pub(super) fn parse(format: Format, json: &[u8]) -> Result<Vec<Call<'static>>> {
    let json = parse_message(json)?;
    let reader = Reader(format);
    match json.array() {
        Some(list) => reader.bare_list(&list),
        None => reader.message(json, 0, false),
    }
}

struct Reader(Format);

impl Reader {
    /// `ended_early` is what a wrapper has said: the response stopped while the model was writing its last entry.
    fn message(&self, json: Json<'_>, wrappers: usize, ended_early: bool) -> Result<Vec<Call<'static>>> {
        let object = json.object().filter(|_| wrappers <= MAX_WRAPPERS);
        let object = object.ok_or_else(|| self.found(&json.describe()))?;
        let shape = self.shape(&object);
        // A call to a tool on the provider's side may have failed, which is no fault of the response.
        if let Some(error) = reported_error(&object).filter(|_| !self.is_item(&object, &shape)) {
            return Err(self.found(&error));
        }
        let ended_early = ended_early || self.0.wire().ended_early(&object);
        match shape? {
            Shape::Call(call) => Ok(vec![cut_off_if(ended_early, call)]),
            Shape::Alternatives(list) => self.only_alternative(&self.list(list)?, wrappers),
            Shape::Wrapper(inner) => self.message(inner, wrappers + 1, ended_early),
            Shape::Blocks(list) => Ok(self.blocks(&self.list(list)?, ended_early)?.unwrap_or_default()),
            Shape::Calls(list, read) => {
                let mut calls: Vec<_> =
                    self.list(list)?.iter().map(|it| read(&it.object().unwrap_or_default())).collect();
                let last = calls.pop().map(|last| cut_off_if(ended_early, last));
                Ok(calls.into_iter().chain(last).collect())
            }
            Shape::NoCall | Shape::Answer(_) | Shape::Restart => Ok(Vec::new()),
            Shape::Other(words) => Err(self.found(&words)),
            Shape::Fragment => Err(self.found("a piece of a stream: put the pieces together first")),
            Shape::Unknown => Err(self.found(&json.describe())),
        }
    }

    fn is_item(&self, object: &Object<'_>, shape: &Result<Shape<'_>>) -> bool {
        object.has("type") && matches!(shape, Ok(Shape::Call(_) | Shape::NoCall | Shape::Answer(_)))
    }

    /// Only one alternative is continued, and only the host knows which. That matters once a later one has calls.
    fn only_alternative(&self, alternatives: &[Json<'_>], wrappers: usize) -> Result<Vec<Call<'static>>> {
        let mut each = alternatives.iter().map(|&alternative| self.message(alternative, wrappers + 1, false));
        let first = each.next().transpose()?.unwrap_or_default();
        for later in each {
            if !later?.is_empty() {
                return Err(self.found(&format!("{} alternatives: pass the one to go on with", alternatives.len())));
            }
        }
        Ok(first)
    }

    /// With no message around it, a list shows its format only by its entries.
    fn bare_list(&self, list: &[Json<'_>]) -> Result<Vec<Call<'static>>> {
        match (self.blocks(list, false)?, list.first()) {
            (None, Some(first)) => Err(self.found(&format!("a list that starts with {}", first.describe()))),
            (calls, _) => Ok(calls.unwrap_or_default()),
        }
    }

    /// The calls among `blocks`, or `None` if no block is of a known kind. Providers add kinds, so others are skipped.
    fn blocks(&self, blocks: &[Json<'_>], ended_early: bool) -> Result<Option<Vec<Call<'static>>>> {
        let (mut calls, mut answered, mut any_known) = (Vec::new(), HashSet::new(), false);
        for (index, json) in blocks.iter().enumerate() {
            let Some(block) = json.object() else { continue };
            match self.shape(&block)? {
                Shape::Call(call) => {
                    let is_last = index + 1 == blocks.len();
                    calls.push(cut_off_if(ended_early && is_last && block.text("status") != "completed", call));
                }
                Shape::NoCall => {}
                Shape::Answer(id) => answered.extend([id]),
                Shape::Restart => calls.clear(),
                Shape::Other(words) => return Err(self.found(&words)),
                Shape::Unknown if block.has("type") => continue,
                Shape::Unknown if !self.0.wire().blocks_have_types() && !block.has("error") => continue,
                Shape::Unknown => return Err(self.found(&reported_error(&block).unwrap_or_else(|| json.describe()))),
                Shape::Fragment => return Err(self.found("a stream: put its pieces together first")),
                _ => return Err(self.found("a list of messages: pass only the model's latest")),
            }
            limits::check(calls.len(), MAX_ROUND_CALLS, "calls")?;
            any_known = true;
        }
        calls.retain(|call| !(answered.contains(&*call.id) && call.envelope.members().has(Envelope::KIND)));
        Ok(any_known.then_some(calls))
    }

    fn shape<'a>(&self, object: &Object<'a>) -> Result<Shape<'a>> {
        if let Some(api) = gemini::other_api(object) {
            return Err(self.found(&format!("one of {api}, whose format libsig does not speak")));
        }
        let marked = |format: Format| Some((format, format.wire().mark(object)?));
        let owner = if marked(self.0).is_some() { None } else { Format::ALL.into_iter().find_map(marked) };
        match owner {
            Some((other, mark)) => Err(self.found(&format!("one of {other}, to judge by its {mark:?}"))),
            None => Ok(self.0.wire().shape(object)),
        }
    }

    fn list<'a>(&self, json: Json<'a>) -> Result<Vec<Json<'a>>> {
        let list = json.array().ok_or_else(|| self.found(&format!("{} in place of a list", json.describe())))?;
        limits::check(list.len(), MAX_ROUND_CALLS, "entries of a message")?;
        Ok(list)
    }

    fn found(&self, found: &str) -> Error {
        let expected = if self.0 == Format::Mcp { "a tools/call request" } else { "a response" };
        wrong_shape(&format!("{expected} of {}", self.0), found)
    }
}
