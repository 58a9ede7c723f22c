//! Rendering a round's results, with each piece and the notice in a place where the provider takes it.

use std::borrow::Cow;

use super::Format;
use super::content::{Content, Media, Piece};
use super::write::Value;
use crate::{Call, Envelope, ToolResult};

const NOTICE_START: &str = "<libsig_notice>";
const NOTICE_END: &str = "</libsig_notice>";

/// How results are rendered for a server that differs from its format's own provider.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ResultOptions {
    /// Puts the notice inside the last result, between `<libsig_notice>` tags, for a server that refuses a user's
    /// message after a tool's. Anthropic's and Bedrock's formats always do.
    pub notice_in_result: bool,
    /// The most bytes of one image, before base64. A short text takes the place of a larger one. `None` is the
    /// provider's own limit, and `usize::MAX` is no limit.
    pub max_image_bytes: Option<usize>,
}

/// Where a format has the notice, unless the host asks to have it in a result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NoticePlace {
    AfterResults,
    InResult,
    /// In the last result too, but as a block without tags.
    OwnBlock,
}

/// What a provider asks of the results in one message.
pub(super) struct ResultRules {
    pub(super) notice: NoticePlace,
    pub(super) images: Allowance,
    /// Any other media.
    pub(super) documents: Allowance,
}

impl ResultRules {
    pub(super) const USUAL: Self =
        Self { notice: NoticePlace::AfterResults, images: Allowance::ANY, documents: Allowance::ANY };
}

pub(super) struct Allowance {
    pub(super) count: usize,
    pub(super) bytes_each: usize,
}

impl Allowance {
    pub(super) const ANY: Self = Self { count: usize::MAX, bytes_each: usize::MAX };

    fn spend(&mut self, media: &Media<'_>) -> bool {
        let fits = self.count > 0 && media.data.len() <= self.bytes_each;
        self.count -= usize::from(fits);
        fits
    }
}

/// What one result can hold.
pub(super) struct Room {
    pub(super) text: bool,
    pub(super) blocks: bool,
    pub(super) media: fn(&Media<'_>) -> bool,
}

impl Room {
    pub(super) const TEXT: Self = Self { text: true, blocks: false, media: |_| false };
    pub(super) const BLOCKS: Self = Self { text: false, blocks: true, ..Self::TEXT };

    /// Text, blocks, and the media that passes.
    pub(super) fn with_media(media: fn(&Media<'_>) -> bool) -> Self {
        Self { text: true, blocks: true, media }
    }
}

pub(super) fn render(
    format: Format,
    calls: &[Call<'_>],
    results: &[ToolResult],
    notice: Option<&str>,
    options: &ResultOptions,
) -> String {
    let wire = format.wire();
    let ResultRules { notice: usual_place, mut images, mut documents } = wire.result_rules();
    images.bytes_each = options.max_image_bytes.unwrap_or(images.bytes_each);

    let (mut contents, mut last_with_text, mut afterwards) = (Vec::new(), None, Vec::<Cow<'_, str>>::new());
    for (call, result) in calls.iter().zip(results) {
        let mut content = Content::new(result, format);
        let room = wire.room(call, &content);
        content.keep(room.blocks, |media| {
            let allowance = if media.media_type.starts_with("image/") { &mut images } else { &mut documents };
            (room.media)(media) && allowance.spend(media)
        });
        if room.text {
            last_with_text = Some(contents.len());
        } else {
            afterwards.extend(displaced_text(call, &content).map(Cow::from));
            content.remove_text();
        }
        contents.push(content);
    }

    let place = if options.notice_in_result { NoticePlace::InResult } else { usual_place };
    let notice =
        notice.map(|notice| if place == NoticePlace::InResult { marked(notice).into() } else { notice.into() });
    match notice.clone().zip(last_with_text).filter(|_| place != NoticePlace::AfterResults) {
        Some((notice, last)) => {
            contents[last].pieces.push(Piece::Text(notice));
            contents[last].has_notice = true;
        }
        None => afterwards.extend(notice),
    }

    let results = calls.iter().zip(contents).map(|(call, content)| {
        let fields = content.fields.clone();
        fields.iter().fold(wire.result(call, content), Value::with)
    });
    Value::Array(wire.messages(results.collect(), afterwards)).into_json()
}

/// `result` with the fields that its call wants back.
pub(super) fn echoing<'a>(call: &'a Call<'_>, result: Value<'a>) -> Value<'a> {
    result.with(&call.envelope.members().object(Envelope::ECHO).unwrap_or_default())
}

/// The text of a result that has no room for it, marked so that it does not pass for the user's words.
fn displaced_text(call: &Call<'_>, content: &Content<'_>) -> Option<String> {
    let (text, kind) = (content.text(), if content.is_error { "error" } else { "output" });
    (!text.trim().is_empty())
        .then(|| marked(&format!("This is the {kind} of call {} to {}:\n{text}", call.id, call.tool)))
}

/// The text quotes the model and its tools, which must not be able to close the tag.
fn marked(text: &str) -> String {
    format!("{NOTICE_START}\n{}\n{NOTICE_END}", text.replace(NOTICE_END, r"<\/libsig_notice>"))
}
