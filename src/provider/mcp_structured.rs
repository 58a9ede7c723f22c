//! Finding what an MCP result's `structuredContent` adds to its blocks, so that the model gets nothing twice.

use std::borrow::Cow;

use hashbrown::HashSet;

use super::write::object;
use crate::Part;
use crate::json::{Json, Object};

/// Servers wrap their content in a member, and perhaps a list, and no deeper than this.
const MAX_WRAPPERS: usize = 3;
/// A shorter member stays beside the others even if a text repeats it, since its key says what it means.
const LONG_MEMBER_BYTES: usize = 256;

/// The JSON of what the blocks do not say, if there is any. `parts` were made of `blocks`.
///
/// The protocol asks a server to repeat structured content as text. Many send only a summary, and the official SDKs
/// wrap the text in an object.
pub(super) fn unsaid(structured: Json<'_>, blocks: &[Json<'_>], parts: &[Part]) -> Option<String> {
    let said = Said::new(blocks, parts);
    if said.covers(structured, 0) {
        return None;
    }
    let Some(members) = structured.object() else { return Some(structured.compact()) };
    let adds = |_: &str, value: Json<'_>| value.raw().len() < LONG_MEMBER_BYTES || !said.covers(value, 1);
    Some(object! {}.with_those(&members, adds).into_json()).filter(|rest| rest != "{}" || members.members().is_empty())
}

/// Each text as it is and in canonical form, and each picture's base64.
struct Said<'a>(HashSet<Cow<'a, [u8]>>);

impl<'a> Said<'a> {
    fn new(blocks: &[Json<'a>], parts: &'a [Part]) -> Self {
        let texts: Vec<_> = parts.iter().filter(|part| part.is_text()).map(|part| &*part.data).collect();
        let canonical = texts.iter().filter_map(|text| Some(Vec::from(crate::canonical(text).ok()?).into()));
        let joined = (texts.len() > 1).then(|| texts.join(&b'\n').into());
        let encoded = blocks.iter().filter_map(|block| encoded_media(&block.object()?)).map(|data| match data {
            Cow::Borrowed(data) => data.as_bytes().into(),
            Cow::Owned(data) => data.into_bytes().into(),
        });
        Self(texts.iter().copied().map(Cow::from).chain(canonical).chain(joined).chain(encoded).collect())
    }

    fn has(&self, text: &str) -> bool {
        self.0.contains(text.as_bytes()) || crate::canonical(text).is_ok_and(|it| self.0.contains(it.as_bytes()))
    }

    fn covers(&self, value: Json<'_>, wrappers: usize) -> bool {
        if self.has(&value.text()) {
            return true;
        }
        let inner = match value.object() {
            _ if wrappers == MAX_WRAPPERS => return false,
            Some(block) if block.has("type") && is_block(&block) => {
                let text = || block.object("resource").as_ref().unwrap_or(&block).string("text");
                return encoded_media(&block).or_else(text).is_some_and(|content| self.has(&content));
            }
            Some(wrapper) if wrapper.members().len() == 1 => wrapper.into_values().collect(),
            Some(_) => return false,
            None => value.array().unwrap_or_default(),
        };
        !inner.is_empty() && inner.into_iter().all(|inner| self.covers(inner, wrappers + 1))
    }
}

/// Whether it has no member but those of a content block, and so is no record that happens to have a text.
fn is_block(object: &Object<'_>) -> bool {
    let known = ["type", "text", "data", "mimeType", "mime_type", "resource", "annotations", "_meta", "meta"];
    object.keys().all(|key| known.contains(&&*key))
}

fn encoded_media<'a>(block: &Object<'a>) -> Option<Cow<'a, str>> {
    block.string("data").or_else(|| block.object("resource")?.string("blob"))
}
