//! What a call comes back with.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

const PLAIN_TEXT: &str = "text/plain";

/// How a call ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// It ran and succeeded.
    #[default]
    Ok,
    /// It ran and failed.
    Error,
    /// It failed in a way that may pass, such as a rate limit.
    TransientError,
    /// It was given up, and changed nothing.
    Cancelled,
    /// It started and never answered, so it may have taken effect.
    OutcomeUnknown,
    /// It was not allowed to run.
    Refused,
}

impl Status {
    /// Whether the tool itself gave an answer, good or bad.
    pub(crate) fn came_from_tool(self) -> bool {
        matches!(self, Self::Ok | Self::Error | Self::TransientError)
    }
}

/// One piece of a result: bytes and their media type.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// The content. Text need not be valid UTF-8.
    pub data: Arc<[u8]>,
    /// A media type such as `image/png`.
    pub media_type: Cow<'static, str>,
}

impl Part {
    /// A part of any media type.
    pub fn new(data: impl AsRef<[u8]>, media_type: impl Into<Cow<'static, str>>) -> Self {
        Self { data: data.as_ref().into(), media_type: media_type.into() }
    }

    /// A `text/plain` part.
    pub fn text(text: impl AsRef<[u8]>) -> Self {
        Self::new(text, PLAIN_TEXT)
    }

    /// Whether a model reads this part as text: `text/*`, JSON and XML.
    pub fn is_text(&self) -> bool {
        if self.media_type == PLAIN_TEXT {
            return true;
        }
        let essence = self.media_type.split(';').next().unwrap_or_default().trim();
        let (kind, subtype) = essence.split_once('/').unwrap_or_default();
        let syntax = subtype.rsplit('+').next().unwrap_or_default();
        kind.eq_ignore_ascii_case("text")
            || kind.eq_ignore_ascii_case("application")
                && (syntax.eq_ignore_ascii_case("json") || syntax.eq_ignore_ascii_case("xml"))
    }
}

/// How much of what was asked for a result holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Completeness {
    /// All of it.
    Complete,
    /// Some of it.
    Partial,
    /// It was cut to fit.
    Truncated,
    /// Nothing was found.
    Empty,
}

/// What a tool says about the worth of its own result. Scores run from 0 to 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Metadata {
    /// How sure the tool is.
    pub confidence: Option<f64>,
    /// How well the result fits the task.
    pub relevance: Option<f64>,
    /// How likely the result is to be a false positive.
    pub false_positive: Option<f64>,
    /// How much of what was asked for is there.
    pub completeness: Option<Completeness>,
    /// How many items were found.
    pub result_count: Option<u64>,
    /// A label for the conclusion, so that tools that agree can be noticed.
    pub finding: Option<String>,
}

impl Metadata {
    /// 0.4·confidence + 0.4·relevance − 0.2·false-positive, held to 0..1; `None` without any of the three.
    ///
    /// Beside a given score, a missing confidence or relevance is 0.5 and a missing false-positive likelihood is 0.
    pub fn quality(&self) -> Option<f64> {
        self.confidence.or(self.relevance).or(self.false_positive)?;
        let quality = 0.4 * self.confidence.unwrap_or(0.5) + 0.4 * self.relevance.unwrap_or(0.5)
            - 0.2 * self.false_positive.unwrap_or(0.0);
        Some(quality.clamp(0.0, 1.0))
    }

    pub(crate) fn check(&self) -> Result<()> {
        let scores =
            [("confidence", self.confidence), ("relevance", self.relevance), ("false_positive", self.false_positive)];
        scores.into_iter().try_for_each(|(name, score)| check_score(name, score.unwrap_or(0.0)))
    }
}

/// Refuses a score outside 0..1, NaN included.
pub(crate) fn check_score(name: &str, score: f64) -> Result<()> {
    if (0.0..=1.0).contains(&score) {
        return Ok(());
    }
    Err(Error::invalid(format!("{name} is {score}, and must be between 0 and 1")))
}

/// The result of one call.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ToolResult {
    /// How the call ended.
    pub status: Status,
    /// The content. A round gives a result with no part one of empty text.
    pub parts: Vec<Part>,
    /// The tool's own rating.
    pub metadata: Option<Metadata>,
    /// A digest of outside state, such as a page: when it moves, a constant result is still progress.
    pub state: Option<Arc<[u8]>>,
    /// How long the call took. A round measures it when it is not given.
    pub duration: Option<Duration>,
    /// The tool did not run: the result came from a cache, or from an equal call of the round.
    pub from_cache: bool,
}

impl ToolResult {
    /// A result of one text part.
    pub fn new(status: Status, text: impl AsRef<[u8]>) -> Self {
        Self { status, parts: vec![Part::text(text)], ..Self::default() }
    }

    /// A success of one text part.
    pub fn ok(text: impl AsRef<[u8]>) -> Self {
        Self::new(Status::Ok, text)
    }

    /// A failure of one text part.
    pub fn error(text: impl AsRef<[u8]>) -> Self {
        Self::new(Status::Error, text)
    }

    /// Adds a part.
    #[must_use]
    pub fn with_part(mut self, part: Part) -> Self {
        self.parts.push(part);
        self
    }

    /// Sets the tool's own rating.
    #[must_use]
    pub fn with_metadata(mut self, metadata: Metadata) -> Self {
        self.metadata = Some(metadata);
        self
    }

    /// Sets the digest of outside state.
    #[must_use]
    pub fn with_state(mut self, state: impl AsRef<[u8]>) -> Self {
        self.state = Some(state.as_ref().into());
        self
    }

    /// Sets how long the call took.
    #[must_use]
    pub fn with_duration(mut self, duration: Duration) -> Self {
        self.duration = Some(duration);
        self
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.metadata.as_ref().map_or(Ok(()), Metadata::check)
    }

    /// Puts `text` in the place of all text parts. Media stays.
    pub(crate) fn replace_text(&mut self, text: Part) {
        let first_text = self.parts.iter().position(Part::is_text).unwrap_or_default();
        self.parts.retain(|part| !part.is_text());
        self.parts.insert(first_text, text);
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = &[u8]> {
        self.parts.iter().filter(|part| part.is_text()).map(|part| &*part.data)
    }

    /// The text parts, a line apart, with invalid UTF-8 replaced.
    pub fn text(&self) -> Cow<'_, str> {
        let mut texts = self.texts().map(String::from_utf8_lossy);
        let mut joined = texts.next().unwrap_or_default();
        for text in texts {
            joined.to_mut().extend(["\n", &text]);
        }
        joined
    }
}
