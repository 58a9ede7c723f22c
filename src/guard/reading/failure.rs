//! Tells from its text that a call failed. Many hosts flag no errors, and OpenAI's formats have no way to.
//!
//! A success that is taken for a failure can get good work refused. So an exit code of 0 or `"ok": true` settles it,
//! whatever else the text says, and "not found" is an answer.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use memchr::{memchr, memchr_iter};

use super::empty::is_silent;
use super::vocabulary::{Vocabulary, Word, head, tail, word_pairs, words};
use super::{Attempt, rejection};

/// Longer text is a program's output, even if it mentions an error. Only its opening and its exit code are read.
const LONGEST_ERROR: usize = 512;
/// Shell tools put the exit code within this many bytes of the start or the end.
const WRAPPER_BYTES: usize = 128;
const OPENING_BYTES: usize = 96;

/// Reading sentences is slow, so that is left out unless the result `is_familiar`: it, or its opening, has come before.
pub(super) fn reads_as_failure(attempt: &Attempt<'_>, text: &[u8], is_familiar: bool) -> bool {
    match exit_code(text) {
        Some(0) => false,
        // This is how `grep`, `test` and `diff -q` say "no".
        Some(1) => !is_silent(attempt, text),
        Some(_) => true,
        None => verdict_of_fields(text).unwrap_or_else(|| {
            opens_with_failure(text, is_familiar) || is_familiar && rejection::is_rejection(attempt, text)
        }),
    }
}

/// The start of the text, without a tag such as `<error>` around it.
fn opening(text: &[u8]) -> &[u8] {
    let mut text = text.trim_ascii_start();
    if let Some(tag_end) = text.starts_with(b"<").then(|| memchr(b'>', head(text, 32))).flatten() {
        text = text[tag_end + 1..].trim_ascii_start();
    }
    head(text, OPENING_BYTES)
}

/// The text that a short object of JSON only wraps, as in `{"content": [{"type": "text", "text": "…"}]}`.
fn text_inside_json(json: &[u8]) -> Option<&[u8]> {
    static WRAPPERS: Vocabulary = Vocabulary::of("text content result output message detail");
    let start = head(json, 64);
    let mut keys = words(start).filter(|word| WRAPPERS.has(word.text) && word.ends_key());
    let is_object = json.len() <= LONGEST_ERROR && matches!(json, [b'{' | b'[', ..]);
    let value = is_object.then(|| keys.find_map(|key| key.rest[2..].trim_ascii_start().strip_prefix(b"\"")))??;
    Some(&json[start.len() - value.len()..])
}

/// The number in `Exit code: 2`, `exited with status 2`, `"exitCode": 2` or `<returncode>2`.
pub(super) fn exit_code(text: &[u8]) -> Option<u32> {
    static CODE: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(b"ode"));
    static STATUS: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(b"tatus "));
    let end = tail(text, WRAPPER_BYTES);
    if text.len() <= 2 * WRAPPER_BYTES {
        return code_in(text, &CODE).or_else(|| code_in(end, &STATUS));
    }
    code_in(head(text, WRAPPER_BYTES), &CODE).or_else(|| code_in(end, &CODE))
}

/// `name` leaves out its first letter, which may be a capital.
#[inline]
fn code_in(text: &[u8], name: &Finder<'_>) -> Option<u32> {
    let mut from = 1;
    loop {
        let at = from + name.find(text.get(from..)?)?;
        from = at + name.needle().len();
        if let Some(code) = code_between(&text[..at - 1], &text[from..]) {
            return Some(code);
        }
    }
}

/// The exit code, if that is what stands around a "code" or a "status".
fn code_between(before: &[u8], after: &[u8]) -> Option<u32> {
    let gap = after
        .iter()
        .take(5)
        .take_while(|byte| matches!(byte, b' ' | b':' | b'=' | b'>' | b'"' | b'\'' | b'\\' | b'-'))
        .count();
    let digits = head(&after[gap..], 9).iter().take_while(|byte| byte.is_ascii_digit());
    let code = digits.map(|digit| u32::from(digit - b'0')).reduce(|code, digit| 10 * code + digit)?;
    let before = before.strip_suffix(b" ").or_else(|| before.strip_suffix(b"_")).unwrap_or(before);
    let is_named = ["exit", "return", "exited with"].iter().any(|name| ends_with(before, name));
    // In source code it is compared or assigned, with spaces around the sign.
    (is_named && !after.starts_with(b" =")).then_some(code)
}

#[inline]
fn ends_with(text: &[u8], word: &str) -> bool {
    tail(text, word.len()).eq_ignore_ascii_case(word.as_bytes())
}

/// Whether the fields of a short text say that it failed, as `Error: …` and `"ok": false` do, or that it did not.
fn verdict_of_fields(text: &[u8]) -> Option<bool> {
    static SUCCESS_FLAGS: Vocabulary = Vocabulary::of("ok success succeeded");
    static BAD_STATUS: Vocabulary = Vocabulary::of("error failure");
    if text.len() > LONGEST_ERROR {
        return None;
    }
    let mut has_failed = false;
    for colon in memchr_iter(b':', text) {
        let (before, after) = (&text[..colon], &text[colon + 1..]);
        let key = before.strip_suffix(b"\"").or_else(|| before.strip_suffix(b"'"));
        let name = key.unwrap_or(before);
        let is_named = |word: &str| ends_with(name, word);
        if is_named("error") || is_named("exception") || is_named("fatal") || key.is_some() && is_named("errors") {
            let is_setting = is_named("on_error") || name.ends_with(b"onError") || name.ends_with(b"OnError");
            has_failed |= !is_setting && (key.is_some() || after.starts_with(b" ")) && is_message(after, key.is_some());
        } else if key.is_some() && matches!(name.last(), Some(b'k' | b's' | b'd')) {
            let name = name.rsplit(|byte| matches!(byte, b'"' | b'\'')).next().unwrap_or_default();
            let value = || words(head(after, 16)).next().unwrap_or_default();
            if SUCCESS_FLAGS.has(name) && value().is("true") {
                return Some(false);
            }
            has_failed |= SUCCESS_FLAGS.has(name) && value().is("false");
            has_failed |= name == b"status" && BAD_STATUS.has(value().text);
        } else if key.is_none() {
            has_failed |= is_shell_complaint(before, after);
        }
    }
    has_failed.then_some(true)
}

/// Whether what follows `error:` tells of one. `(none)`, `null`, `0` and "no errors" do not.
fn is_message(after: &[u8], is_json: bool) -> bool {
    static NOTHING: Vocabulary =
        Vocabulary::of("none null nil undefined false empty no not n a na 0 ok success error errors code message msg");
    static FILLERS: Vocabulary = Vocabulary::of("occurred found detected reported any");
    let after = &after[after.iter().take_while(|&&byte| byte == b' ').count()..];
    let ends: &[u8] = match after {
        [b'"', ..] if is_json => b"\"",
        [b'{' | b'[', ..] if is_json => b"}]",
        _ if is_json => b",}\n",
        [b'0'..=b'9', ..] => b",\n",
        _ => b"\n",
    };
    let length = after.iter().skip(1).position(|byte| ends.contains(byte)).map_or(after.len(), |at| at + 1);
    let value = if after.starts_with(b"\n") { &[] } else { &after[..length] };
    // A fraction is a measurement, such as a mean squared error.
    let first = words(value).next().unwrap_or_default();
    let is_fraction = first.is_number() && matches!(first.rest, [b'.', b'0'..=b'9', ..]);
    // An escaped newline ends the value, as a real one does.
    let mut in_line = words(value).take_while(|word| !word.gap.windows(2).any(|pair| pair == b"\\n"));
    !is_fraction && in_line.any(|word| !NOTHING.has(word.text) && !FILLERS.has(word.text))
}

fn is_shell_complaint(before: &[u8], after: &[u8]) -> bool {
    const COMPLAINTS: [&str; 6] = [
        " command not found",
        " No such file or directory",
        " Permission denied",
        " syntax error",
        " invalid option",
        " unrecognized option",
    ];
    let line = || before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    COMPLAINTS.iter().any(|complaint| after.starts_with(complaint.as_bytes()))
        && !words(line()).any(|word| word.is("warning"))
}

/// Whether the first sentence says that something went wrong: "Error while …", "Unable to …", "… was not applied".
fn opens_with_failure(text: &[u8], is_familiar: bool) -> bool {
    static DENIALS: Vocabulary = Vocabulary::of("no 0 zero without none");
    let line = opening(if is_familiar { text_inside_json(text).unwrap_or(text) } else { text });
    // Prose starts with a letter, a sign such as a red cross, or a bracket such as that of `[ERROR]`.
    if !matches!(line, [b'A'..=b'Z' | b'a'..=b'z' | 0x80.., ..] | [b'[', b'A'..=b'Z' | b'a'..=b'z', ..]) {
        return false;
    }
    // What is quoted, or comes in a later sentence, may be about anything.
    let goes_on =
        |word: &Word<'_>| matches!(word.gap, b"" | b" " | b"[" | b"] " | b", " | b"_") && !DENIALS.has(word.text);
    let mut sentence = word_pairs(line).skip_while(|(_, word)| !word.text[0].is_ascii());
    sentence.next().is_some_and(|(_, first)| {
        let mut rest = sentence.take_while(|(_, word)| goes_on(word));
        starts_failure(first)
            || is_familiar && goes_on(&first) && rest.any(|(before, word)| names_failure(before, word))
    })
}

fn starts_failure(first: Word<'_>) -> bool {
    static ALONE: Vocabulary = Vocabulary::of("traceback cannot unable couldn invalid unauthorized forbidden");
    static NOUNS: Vocabulary = Vocabulary::of("error exception failure");
    static CIRCUMSTANCES: Vocabulary = Vocabulary::of("while during in when at on from");
    let second = || words(first.rest).next().unwrap_or_default();
    match first.rest {
        [b']' | b'!', ..] | [b' ', b'-' | b'(' | b'[', ..] => NOUNS.has(first.text),
        // As in "Error reading the file" and "Error 404".
        [b' ', ..] if NOUNS.has(first.text) => {
            let second = second();
            CIRCUMSTANCES.has(second.text) || second.text.ends_with(b"ing") || second.is_number() && !second.is("0")
        }
        [] | [b' ' | b'\'' | b'\n', ..] => ALONE.has(first.text) || first.is("could") && second().is("not"),
        _ => false,
    }
}

fn names_failure(before: Word<'_>, word: Word<'_>) -> bool {
    static PHRASES: [(Vocabulary, Vocabulary); 7] = [
        (Vocabulary::of("failed"), Vocabulary::of("to with because due")),
        (Vocabulary::of("not"), Vocabulary::of("applied allowed permitted authorized valid supported")),
        (Vocabulary::of("was is access permission"), Vocabulary::of("rejected refused denied invalid unavailable")),
        (Vocabulary::of("error exception"), Vocabulary::of("occurred")),
        (Vocabulary::of("syntax"), Vocabulary::of("error")),
        (Vocabulary::of("timed"), Vocabulary::of("out")),
        (Vocabulary::of("went"), Vocabulary::of("wrong")),
    ];
    // As in "Request failed: …", but not in "2 failed, 17 passed".
    let ends_clause =
        word.is("failed") && !before.is_number() && matches!(word.rest, [] | [b':' | b'.' | b'!' | b'\n', ..]);
    let counts_none = || words(word.rest).next().is_some_and(|next| next.is("0"));
    ends_clause && !counts_none()
        || PHRASES.iter().any(|(first, second)| second.has(word.text) && first.has(before.text))
}
