//! Finding the calls in a response, and telling a response without calls from JSON that is no response.

use std::borrow::Cow;

use super::Format;
use super::read::{parse_message, reported_error, wrong_shape};
use crate::json::{Json, Object};
use crate::limits::{self, MAX_ROUND_CALLS};
use crate::{Call, Error, Result};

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
    /// A piece of a stream, whose calls may be incomplete.
    Fragment,
    Unknown,
}

/// A call from its members, any of which may be missing: the round refuses what it cannot run.
pub(super) fn call(id: Cow<'_, str>, tool: Cow<'_, str>, args: Option<Cow<'_, str>>) -> Call<'static> {
    let args = args.unwrap_or_default().into_owned().into_bytes();
    Call { id: id.into_owned().into(), tool: tool.into_owned().into(), args: args.into(), ..Call::default() }
}

pub(super) fn parse(format: Format, json: &[u8]) -> Result<Vec<Call<'static>>> {
    let json = parse_message(json)?;
    let reader = Reader(format);
    match json.array() {
        Some(list) => reader.bare_list(&list),
        None => reader.message(json, 0),
    }
}

struct Reader(Format);

impl Reader {
    fn message(&self, json: Json<'_>, wrappers: usize) -> Result<Vec<Call<'static>>> {
        let object = json.object().filter(|_| wrappers <= MAX_WRAPPERS);
        let object = object.ok_or_else(|| self.found(&json.describe()))?;
        let shape = self.shape(&object);
        // A call to a tool on the provider's side may have failed, which is no fault of the response.
        if let Some(error) = reported_error(&object).filter(|_| !self.is_item(&object, &shape)) {
            return Err(self.found(&error));
        }
        match shape? {
            Shape::Call(call) => Ok(vec![call]),
            Shape::Alternatives(list) => self.only_alternative(&self.list(list)?, wrappers),
            Shape::Wrapper(inner) => self.message(inner, wrappers + 1),
            Shape::Blocks(list) => Ok(self.blocks(&self.list(list)?)?.unwrap_or_default()),
            Shape::Calls(list, read) => {
                Ok(self.list(list)?.iter().map(|entry| read(&entry.object().unwrap_or_default())).collect())
            }
            Shape::NoCall => Ok(Vec::new()),
            Shape::Fragment => Err(self.found("a piece of a stream: put the pieces together first")),
            Shape::Unknown => Err(self.found(&json.describe())),
        }
    }

    fn is_item(&self, object: &Object<'_>, shape: &Result<Shape<'_>>) -> bool {
        object.has("type") && matches!(shape, Ok(Shape::Call(_) | Shape::NoCall))
    }

    /// Only one alternative is continued, and only the host knows which. That matters once a later one has calls.
    fn only_alternative(&self, alternatives: &[Json<'_>], wrappers: usize) -> Result<Vec<Call<'static>>> {
        let mut each = alternatives.iter().map(|&alternative| self.message(alternative, wrappers + 1));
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
        match (self.blocks(list)?, list.first()) {
            (None, Some(first)) => Err(self.found(&format!("a list that starts with {}", first.describe()))),
            (calls, _) => Ok(calls.unwrap_or_default()),
        }
    }

    /// The calls among `blocks`, or `None` if no block is of a known kind. Providers add kinds, so others are skipped.
    fn blocks(&self, blocks: &[Json<'_>]) -> Result<Option<Vec<Call<'static>>>> {
        let (mut calls, mut any_known) = (Vec::new(), false);
        for (json, block) in blocks.iter().filter_map(|json| Some((json, json.object()?))) {
            match self.shape(&block)? {
                Shape::Call(call) => calls.push(call),
                Shape::NoCall => {}
                // Gemini's parts alone do not say their kind.
                Shape::Unknown if block.has("type") || self.0 == Format::Gemini && !block.has("error") => continue,
                Shape::Unknown => return Err(self.found(&reported_error(&block).unwrap_or_else(|| json.describe()))),
                Shape::Fragment => return Err(self.found("a stream: put its pieces together first")),
                _ => return Err(self.found("a list of messages: pass only the model's latest")),
            }
            limits::check(calls.len(), MAX_ROUND_CALLS, "calls")?;
            any_known = true;
        }
        Ok(any_known.then_some(calls))
    }

    fn shape<'a>(&self, object: &Object<'a>) -> Result<Shape<'a>> {
        let claims = |format: &Format| format.wire().claims(object);
        let owner = if claims(&self.0) { None } else { Format::ALL.into_iter().find(claims) };
        match owner {
            Some(other) => Err(self.found(&format!("one of {other}"))),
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
