//! Passes over JSON text that is known to be valid, for where a parsed tree would lose something or cost too much.

use std::borrow::Cow;

/// The characters of someone else's text that a message quotes.
const MAX_QUOTED: usize = 300;

/// Tells for each character in turn whether it belongs to a string. Of the quotes, only the opening one does.
pub(crate) fn string_tracker() -> impl FnMut(char) -> bool {
    let (mut in_string, mut escaped) = (false, false);
    move |next| {
        in_string ^= next == '"' && !escaped;
        escaped = next == '\\' && !escaped;
        in_string
    }
}

/// `json` with U+FFFD for each escaped half of a surrogate pair that lacks its other half.
///
/// JavaScript writes one when it cuts a string inside an emoji, and serde_json and some providers refuse it.
pub(crate) fn replace_lone_surrogates(json: &str) -> Cow<'_, str> {
    respell_lone_surrogates(json, |_| r"\ufffd".into())
}

/// `json` with each lone surrogate's escape, such as `\ud83d`, changed by `respell`.
pub(crate) fn respell_lone_surrogates(json: &str, respell: fn(&str) -> String) -> Cow<'_, str> {
    const ESCAPE: usize = r"\u0000".len();
    let unit = |at: usize| u16::from_str_radix(json.get(at..at + ESCAPE)?.strip_prefix(r"\u")?, 16).ok();
    let (mut respelled, mut copied, mut read) = (String::new(), 0, 0);
    for at in memchr::memchr_iter(b'\\', json.as_bytes()) {
        if at < read {
            continue;
        }
        read = at + 2;
        match unit(at) {
            Some(0xd800..0xdc00) if matches!(unit(at + ESCAPE), Some(0xdc00..0xe000)) => read = at + 2 * ESCAPE,
            Some(0xd800..0xe000) => {
                respelled.extend([&json[copied..at], &respell(&json[at..at + ESCAPE])]);
                copied = at + ESCAPE;
            }
            _ => {}
        }
    }
    if copied == 0 { json.into() } else { (respelled + &json[copied..]).into() }
}

/// The start of someone else's text, on one line.
pub(crate) fn clip(text: &str) -> String {
    let mut rest = text.chars().map(|next| if next.is_control() { ' ' } else { next });
    let mut start: String = rest.by_ref().take(MAX_QUOTED).collect();
    start.extend(rest.next().map(|_| '…'));
    start
}
