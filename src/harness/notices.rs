//! Finds what hooks and libsig itself have put into a result, which the tool did not return.

use super::HOOK_PREFIX;
use super::frame::head;
use crate::{Part, Status, ToolResult};

/// The tags of what is added at the end of a result: by the library, by Gemini CLI and by Claude Code.
const ADDED: [(&str, &str); 3] = [
    ("<libsig_notice>", "</libsig_notice>"),
    ("<hook_context>", "</hook_context>"),
    ("<system-reminder>", "</system-reminder>"),
];
/// A harness's words before a hook's reason, which may quote the hook's command, are shorter than this.
const LONGEST_DENIAL: usize = 512;

/// Takes the notices off the end of a result. A result that had one must equal the same result without it.
pub(super) fn remove_from(result: &mut ToolResult) {
    while let Some(last) = result.parts.iter().rposition(Part::is_text) {
        let (text, has_company) = (&result.parts[last].data, result.parts.len() > 1);
        // Qwen Code adds a hook's notice to a list of parts as it is.
        let is_bare_notice = has_company && last > 0 && text.starts_with(HOOK_PREFIX.as_bytes());
        match if is_bare_notice { Some(&[][..]) } else { before_notice(text) } {
            Some([]) if has_company => drop(result.parts.remove(last)),
            Some(mut rest) => {
                while let Some(shorter) = before_notice(rest) {
                    rest = shorter;
                }
                result.parts[last] = Part::text(rest);
            }
            None => return,
        }
    }
}

fn before_notice(text: &[u8]) -> Option<&[u8]> {
    let (opening, _) = ADDED.iter().find(|(_, closing)| text.trim_ascii_end().ends_with(closing.as_bytes()))?;
    let (before, notice) = text.split_at(memchr::memmem::rfind(text, opening.as_bytes())?);
    // Claude Code answers some calls with a reminder alone, such as that a file is empty.
    let is_the_answer = before.is_empty()
        && *opening == "<system-reminder>"
        && [&b"libsig"[..], b" hook "].iter().all(|word| memchr::memmem::find(notice, word).is_none());
    (!is_the_answer).then(|| before.strip_suffix(b"\n\n").or_else(|| before.strip_suffix(b"\n")).unwrap_or(before))
}

/// Whether a result is the live hook's refusal of its call, after one of the harness's `denials` or by itself.
pub(super) fn is_refusal(text: &str, status: Status, denials: &[&str]) -> bool {
    head(text, LONGEST_DENIAL).split_once(HOOK_PREFIX).is_some_and(|(before, _)| {
        let is_flagged = status != Status::Ok && !before.contains('\n');
        denials.iter().any(|denial| before.ends_with(denial))
            || is_flagged && (before.is_empty() || before.contains(" hook"))
    })
}
