//! A result's parts, sorted into what a provider takes as media and what it must get as text.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::write::Value;
use crate::{Call, Part, Status, ToolResult};

pub(super) const PDF: &str = "application/pdf";
/// What OpenAI and Anthropic both take.
pub(super) const IMAGES_AND_PDF: [&str; 5] = ["image/png", "image/jpeg", "image/gif", "image/webp", PDF];
/// Anthropic refuses an error without content, and any model needs to be told.
const SILENT_FAILURE: &str = "The call failed without a message.";

pub(super) enum Piece<'a> {
    Text(Cow<'a, str>),
    Media(Media<'a>),
}

/// A part that is not text.
pub(super) struct Media<'a> {
    /// In lower case, without parameters.
    pub(super) media_type: String,
    pub(super) data: &'a [u8],
}

impl Media<'_> {
    pub(super) fn is_one_of(&self, media_types: &[&str]) -> bool {
        media_types.contains(&self.media_type.as_str())
    }

    pub(super) fn base64(&self) -> String {
        BASE64_STANDARD.encode(self.data)
    }
}

/// What the model is to see of one result.
pub(super) struct Content<'a> {
    pub(super) is_error: bool,
    pub(super) pieces: Vec<Piece<'a>>,
}

impl<'a> Content<'a> {
    /// Media that the provider does not `take` is named in text.
    pub(super) fn new(result: &'a ToolResult, takes: impl Fn(&Media<'_>) -> bool) -> Self {
        let piece = |part: &'a Part| {
            if part.is_text() {
                return Piece::Text(String::from_utf8_lossy(&part.data));
            }
            let essence = part.media_type.split(';').next().unwrap_or_default().trim();
            let media = Media { media_type: essence.to_ascii_lowercase(), data: &part.data };
            if !media.data.is_empty() && takes(&media) {
                return Piece::Media(media);
            }
            Piece::Text(format!("[{} bytes of {} are not shown]", media.data.len(), media.media_type).into())
        };
        let mut content =
            Self { is_error: result.status != Status::Ok, pieces: result.parts.iter().map(piece).collect() };
        if content.is_error && content.texts().all(|text| text.trim().is_empty()) {
            content.pieces.retain(|piece| matches!(piece, Piece::Media(_)));
            content.pieces.insert(0, Piece::Text(SILENT_FAILURE.into()));
        }
        content
    }

    /// Says in words that this is an error, for a provider that has no flag for it.
    pub(super) fn with_error_in_words(mut self) -> Self {
        let says_so = |text: &str| text.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("error"));
        match self.pieces.first_mut() {
            _ if !self.is_error => {}
            Some(Piece::Text(text)) if says_so(text) => {}
            Some(Piece::Text(text)) => text.to_mut().insert_str(0, "Error: "),
            _ => self.pieces.insert(0, Piece::Text("Error:".into())),
        }
        self
    }

    /// The texts, a line apart.
    pub(super) fn text(&self) -> String {
        self.texts().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
    }

    pub(super) fn media(&self) -> impl Iterator<Item = &Media<'a>> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Media(media) => Some(media),
            Piece::Text(_) => None,
        })
    }

    /// One string if all is text. Otherwise a list of blocks, without the blank ones that providers refuse.
    pub(super) fn into_string_or_blocks(self, block: fn(Piece<'a>) -> Value<'a>) -> Value<'a> {
        if self.media().next().is_none() {
            return self.text().into();
        }
        let is_blank = |piece: &Piece<'_>| matches!(piece, Piece::Text(text) if text.trim().is_empty());
        Value::Array(self.pieces.into_iter().filter(|piece| !is_blank(piece)).map(block).collect())
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Text(text) => Some(&**text),
            Piece::Media(_) => None,
        })
    }
}

/// What goes back to the model after a round.
#[derive(Clone, Copy)]
pub(super) struct OutgoingResults<'a> {
    pub(super) calls: &'a [Call<'a>],
    pub(super) results: &'a [ToolResult],
    pub(super) notice: Option<&'a str>,
}

impl<'a> OutgoingResults<'a> {
    /// Each call with its result.
    pub(super) fn pairs(self) -> impl Iterator<Item = (&'a Call<'a>, &'a ToolResult)> {
        self.calls.iter().zip(self.results)
    }
}
