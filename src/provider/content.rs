//! A result's parts, sorted into what a provider takes as it is and what it must get as text.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::Format;
use super::read::parse_message;
use super::write::Value;
use crate::json::{Json, Object};
use crate::{Part, Status, ToolResult};

pub(super) const PDF: &str = "application/pdf";
/// What OpenAI, Anthropic and Bedrock all take.
pub(super) const IMAGES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
/// Anthropic refuses an error without content, and any model needs to be told.
const SILENT_FAILURE: &str = "The call failed without a message.";
/// The one key of a block that is no content, and sets fields of the result itself.
const RESULT_FIELDS: &str = "result_fields";

pub(super) enum Piece<'a> {
    Text(Cow<'a, str>),
    Media(Media<'a>),
    /// A block that the host wrote in the provider's own format.
    Block(Json<'a>),
}

/// A part that is not text.
pub(super) struct Media<'a> {
    /// In lower case, without parameters.
    pub(super) media_type: String,
    pub(super) data: &'a [u8],
}

impl<'a> Media<'a> {
    fn of(part: &'a Part) -> Self {
        let essence = part.media_type.split(';').next().unwrap_or_default().trim();
        Self { media_type: essence.to_ascii_lowercase(), data: &part.data }
    }

    pub(super) fn is_one_of(&self, media_types: &[&str]) -> bool {
        media_types.contains(&self.media_type.as_str())
    }

    pub(super) fn is_image_or_pdf(&self) -> bool {
        self.is_one_of(&IMAGES) || self.media_type == PDF
    }

    pub(super) fn base64(&self) -> String {
        BASE64_STANDARD.encode(self.data)
    }

    pub(super) fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, self.base64())
    }

    /// The blocks that it holds, if it is an object or a list of objects in `format`.
    fn blocks(&self, format: Format) -> Option<Vec<Json<'a>>> {
        let json = (self.media_type == format.block_media_type()).then(|| parse_message(self.data).ok())??;
        Some(json.array().unwrap_or(vec![json])).filter(|blocks| blocks.iter().all(|it| it.raw().starts_with('{')))
    }
}

/// What the model is to see of one result.
pub(super) struct Content<'a> {
    pub(super) is_error: bool,
    pub(super) pieces: Vec<Piece<'a>>,
    /// What the host sets on the result itself.
    pub(super) fields: Vec<Object<'a>>,
    /// The last piece is the guard's notice.
    pub(super) has_notice: bool,
}

impl<'a> Content<'a> {
    pub(super) fn new(result: &'a ToolResult, format: Format) -> Self {
        let (mut pieces, mut fields) = (Vec::new(), Vec::new());
        for part in &result.parts {
            if part.is_text() {
                pieces.push(Piece::Text(String::from_utf8_lossy(&part.data)));
                continue;
            }
            let media = Media::of(part);
            let Some(blocks) = media.blocks(format) else {
                pieces.push(Piece::Media(media));
                continue;
            };
            for block in blocks {
                match block.object().and_then(|block| block.object(RESULT_FIELDS)) {
                    Some(given) => fields.push(given),
                    None => pieces.push(Piece::Block(block)),
                }
            }
        }
        Self { is_error: result.status != Status::Ok, pieces, fields, has_notice: false }
    }

    /// Names in text each piece that the provider does not take.
    pub(super) fn keep(&mut self, takes_blocks: bool, mut takes: impl FnMut(&Media<'_>) -> bool) {
        for piece in &mut self.pieces {
            let (size, kind) = match piece {
                Piece::Media(media) if media.data.is_empty() || !takes(media) => (media.data.len(), &*media.media_type),
                Piece::Block(block) if !takes_blocks => (block.raw().len(), "a provider's block"),
                _ => continue,
            };
            *piece = Piece::Text(format!("[{size} bytes of {kind} are not shown]").into());
        }
        if self.is_error && self.blocks().next().is_none() && self.texts().all(|text| text.trim().is_empty()) {
            self.remove_text();
            self.pieces.insert(0, Piece::Text(SILENT_FAILURE.into()));
        }
    }

    pub(super) fn remove_text(&mut self) {
        self.pieces.retain(|piece| !matches!(piece, Piece::Text(_)));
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
        self.pieces.iter().filter_map(|piece| if let Piece::Media(media) = piece { Some(media) } else { None })
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = Json<'a>> {
        self.pieces.iter().filter_map(|piece| if let Piece::Block(block) = piece { Some(*block) } else { None })
    }

    pub(super) fn is_all_text(&self) -> bool {
        self.pieces.iter().all(|piece| matches!(piece, Piece::Text(_)))
    }

    /// One string if all is text, and otherwise a list of blocks.
    pub(super) fn into_string_or_blocks(self, block: impl FnMut(Piece<'a>) -> Value<'a>) -> Value<'a> {
        if self.is_all_text() { self.text().into() } else { self.into_blocks(block).into() }
    }

    /// A block for each piece, but for the blank texts that providers refuse.
    pub(super) fn into_blocks(self, block: impl FnMut(Piece<'a>) -> Value<'a>) -> Vec<Value<'a>> {
        let is_blank = |piece: &Piece<'_>| matches!(piece, Piece::Text(text) if text.trim().is_empty());
        self.pieces.into_iter().filter(|piece| !is_blank(piece)).map(block).collect()
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().filter_map(|piece| if let Piece::Text(text) = piece { Some(&**text) } else { None })
    }
}
