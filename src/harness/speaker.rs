//! Tells who really wrote a text that has the user's role.

use super::frame::{head, starts_with_any};
use super::{ALL, HOOK_PREFIX, Harness};

/// The tag of a notice from the library, in a place where it could be taken for something else.
const LIBRARY_TAG: &str = "libsig_notice";
/// A tag with its attributes is shorter than this.
const LONGEST_TAG: usize = 4096;

/// Who wrote a message. If its blocks differ, the one that is listed last here counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Speaker {
    /// The harness, one of its hooks, or libsig.
    Harness,
    /// It is the summary of a compacted conversation.
    Summary,
    User,
}

impl Harness {
    /// Who wrote a text in the user's role.
    ///
    /// Harnesses are forked and wrapped, so the tags and openings of every harness count in any of them.
    pub fn speaker(&self, text: &str) -> Speaker {
        let mut text = text.trim();
        while let Some(rest) = after_own_section(text) {
            text = rest.trim_start();
        }
        let is_own = ALL.iter().any(|harness| starts_with_any(text, harness.own_openings))
            || starts_with_any(text, self.ambiguous_openings)
            || text.starts_with(HOOK_PREFIX);
        if ALL.iter().any(|harness| starts_with_any(text, harness.summary_openings)) {
            Speaker::Summary
        } else if text.is_empty() || is_own || crate::guard::is_notice(text) {
            Speaker::Harness
        } else {
            Speaker::User
        }
    }
}

/// What follows the element that `text` starts with, if its tag is a harness's. The tag may have attributes.
fn after_own_section(text: &str) -> Option<&str> {
    let (inside, _) = head(text.strip_prefix('<')?, LONGEST_TAG).split_once('>')?;
    let tag = inside.split(|character: char| character.is_whitespace() || character == '/').next()?;
    if tag != LIBRARY_TAG && !ALL.iter().any(|harness| harness.own_tags.contains(&tag)) {
        return None;
    }
    let rest = &text[inside.len() + "<>".len()..];
    if inside.ends_with('/') {
        return Some(rest);
    }
    Some(rest.split_once(&format!("</{tag}>")).map_or("", |(_, after)| after))
}
