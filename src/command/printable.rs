//! Text from a log, made harmless to show.

use std::borrow::Cow;

use serde::Serialize;

/// Control characters drive a terminal, and the others here reorder or break the text around them.
fn is_hazard(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with each hazard spelt as JSON would spell it.
pub fn line(text: &str) -> Cow<'_, str> {
    escape(text, is_hazard)
}

/// Like [`line`], but line breaks and tabs stay.
pub fn lines(text: &str) -> String {
    escape(&text.replace("\r\n", "\n"), |character| is_hazard(character) && !matches!(character, '\n' | '\t')).into()
}

/// JSON leaves some hazards unescaped, such as the one-character form of `ESC [`.
pub fn json(value: &impl Serialize) -> String {
    line(&serde_json::to_string(value).expect("reports hold only strings and numbers")).into()
}

fn escape(text: &str, must_escape: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&must_escape) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len() + 16);
    for character in text.chars() {
        match character {
            _ if !must_escape(character) => escaped.push(character),
            '\n' => escaped.push_str("\\n"),
            '\t' => escaped.push_str("\\t"),
            _ => escaped.push_str(&format!("\\u{:04x}", u32::from(character))),
        }
    }
    escaped.into()
}
