//! Finds what hooks and libsig itself have put into a result, which the tool did not return.

use memchr::memmem;

use super::{ALL, HOOK_PREFIX};
use crate::guard::is_notice;
use crate::{Part, Status, ToolResult};

/// What is added at the end of a result by the library, Gemini CLI and Claude Code: the gap before it, and its tags.
const ADDED: [(&str, &str, &str); 3] = [
    ("\n", "<libsig_notice>", "</libsig_notice>"),
    ("\n\n", "<hook_context>", "</hook_context>"),
    ("\n\n", "<system-reminder>", "</system-reminder>"),
];
/// A harness's words before a hook's reason, which may quote the hook's command, are shorter than this.
const LONGEST_DENIAL: usize = 512;
/// A notice holds a few messages, which quote only the start of a call.
const LONGEST_NOTICE: usize = 2048;

/// Takes the notices off the end of a result. A result that had one must equal the same result without it.
pub(super) fn remove_from(result: &mut ToolResult) {
    while let Some(last) = result.parts.iter().rposition(Part::is_text) {
        let (text, has_company) = (&result.parts[last].data, result.parts.len() > 1);
        // Qwen Code gives a hook's notice a part of its own with no tag, and so does the library for MCP.
        let is_bare_notice = last > 0 && (text.starts_with(HOOK_PREFIX.as_bytes()) || is_from_guard(text));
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
    let (gap, opening, _) = ADDED.iter().find(|(.., closing)| text.trim_ascii_end().ends_with(closing.as_bytes()))?;
    let (before, notice) = text.split_at(memmem::rfind(text, opening.as_bytes())?);
    // Claude Code answers some calls with a reminder alone, such as that a file is empty.
    let is_the_answer = before.is_empty()
        && *opening == "<system-reminder>"
        && [&b"libsig"[..], b" hook "].iter().all(|word| memmem::find(notice, word).is_none());
    (!is_the_answer).then(|| before.strip_suffix(gap.as_bytes()).unwrap_or(before))
}

/// Whether a result is the guard's refusal of its call: from the library, or from the live hook in a harness's words.
pub(super) fn is_refusal(result: &ToolResult) -> bool {
    let text = result.texts().next().unwrap_or_default();
    // A script of Codex's has its header in a part of its own.
    let is_from_hook = result.texts().take(2).any(|text| {
        memmem::find(&text[..text.len().min(LONGEST_DENIAL)], HOOK_PREFIX.as_bytes()).is_some_and(|start| {
            let before = String::from_utf8_lossy(&text[..start]);
            let is_flagged = result.status != Status::Ok && !before.contains('\n');
            ALL.iter().flat_map(|harness| harness.denials).any(|denial| before.ends_with(denial))
                || is_flagged && (before.is_empty() || before.contains(" hook"))
        })
    });
    is_from_hook || is_from_guard(text.strip_prefix(b"Error: ").unwrap_or(text))
}

fn is_from_guard(text: &[u8]) -> bool {
    text.len() <= LONGEST_NOTICE && str::from_utf8(text).is_ok_and(is_notice)
}
