//! Values that are volatile because of the name before them, in prose, headers or JSON, escaped or not.

use std::ops::Range;

use super::{byte_at, is_word, skip, skip_back};

/// The most bytes between a name and its value, as in `\": \"`.
const LONGEST_GAP: usize = 8;
const LONGEST_NAME: usize = 16;

pub(super) fn is_gap(byte: u8) -> bool {
    matches!(byte, b' ' | b':' | b'=' | b'"' | b'\'' | b'\\')
}

fn assigns(gap: &[u8]) -> bool {
    gap.iter().any(|byte| matches!(byte, b':' | b'='))
}

/// The last word of a name in lower case: `ms` for `durationMs`, `duration_ms` and `DURATION-MS`.
struct LastWord {
    letters: [u8; LONGEST_NAME],
    span: Range<usize>,
}

impl LastWord {
    fn before(text: &[u8], end: usize) -> Self {
        let mut start = skip_back(text, end, LONGEST_NAME - 1, |byte| byte.is_ascii_lowercase());
        if start == end {
            start = skip_back(text, end, LONGEST_NAME, |byte| byte.is_ascii_uppercase());
        } else if text[..start].last().is_some_and(u8::is_ascii_uppercase) {
            start -= 1;
        }
        // The letter of an escape such as `\n` belongs to what came before.
        start += usize::from(start < end && text[..start].ends_with(b"\\"));
        let mut letters = [0; LONGEST_NAME];
        letters.iter_mut().zip(&text[start..end]).for_each(|(letter, byte)| *letter = byte | 0x20);
        Self { letters, span: start..end }
    }

    fn letters(&self) -> &[u8] {
        &self.letters[..self.span.len()]
    }
}

pub(super) enum NamedId {
    Process(Range<usize>),
    /// Of a request, a chunk, a message or the like.
    Message(Range<usize>),
}

/// The value after a name such as `request_id`, `Chunk ID` or `pid`, which ends at `name_end`.
pub(super) fn id_after(text: &[u8], name_end: usize) -> Option<NamedId> {
    let gap_length = text[name_end..].iter().take(LONGEST_GAP).take_while(|&&byte| is_gap(byte)).count();
    let (gap, start) = (&text[name_end..name_end + gap_length], name_end + gap_length);
    // A gap that ends in a backslash has run into an escape, such as the `\n` after an empty value.
    if matches!(gap, [] | [.., b'\\']) {
        return None;
    }
    if matches!(LastWord::before(text, name_end).letters(), b"pid" | b"ppid" | b"pgid" | b"tid") {
        let end = skip(text, start, |byte| byte.is_ascii_digit());
        return (end > start).then_some(NamedId::Process(start..end));
    }
    let kind_end = skip_back(text, name_end - 2, 1, |byte| matches!(byte, b'_' | b'-' | b' ' | b'.'));
    let volatile = matches!(
        LastWord::before(text, kind_end).letters(),
        b"request" | b"req" | b"chunk" | b"message" | b"msg" | b"process" | b"trace" | b"span" | b"correlation"
    );
    if !volatile || !(assigns(gap) || byte_at(text, start).is_ascii_digit()) {
        return None;
    }
    let end = skip(text, start, |byte| is_word(byte) || matches!(byte, b'-' | b'.' | b'<' | b'@'));
    (end > start).then_some(NamedId::Message(start..end))
}

/// Whether the number `start..end` is named as a time, a process or a passing port.
#[inline]
pub(super) fn names_volatile_number(text: &[u8], start: usize, end: usize) -> bool {
    match text[..start] {
        // The process of a system log, as in `sshd[4021]:`.
        [.., b'a'..=b'z', b'['] => end - start >= 3 && text[end..].starts_with(b"]: "),
        [.., b'1' | b't', b':'] if end - start == 5 && is_local_port(text, start) => true,
        [.., b' ', b' '] | [.., b'\n', b' '] => false,
        [.., byte] => is_gap(byte) && follows_volatile_name(text, start, end - start),
        [] => false,
    }
}

/// Whether the five digits at `start` are a port of this machine, in the range that the system hands out.
fn is_local_port(text: &[u8], start: usize) -> bool {
    let (host, port) = text.split_at(start);
    (host.ends_with(b"127.0.0.1:") || host.ends_with(b"localhost:")) && port >= b"32768".as_slice()
}

fn follows_volatile_name(text: &[u8], start: usize, digits: usize) -> bool {
    let name_end = skip_back(text, start, LONGEST_GAP, is_gap);
    if !assigns(&text[name_end..start]) {
        return digits >= 3 && matches!(text[..name_end], [.., b'p' | b'P', b'r', b'o', b'c', b'e', b's', b's']);
    }
    let name = LastWord::before(text, name_end);
    match name.letters() {
        b"time" | b"timestamp" | b"duration" | b"elapsed" | b"latency" | b"took" | b"uptime" | b"runtime" => true,
        b"ms" | b"millis" | b"milliseconds" | b"seconds" | b"secs" | b"sec" | b"ns" | b"nanos" => true,
        // As in `created_at`: these are times only if they are long enough to count from 1970.
        b"at" | b"ts" | b"created" | b"updated" | b"now" | b"date" => digits >= 10,
        b"s" => text[..name.span.start].ends_with(b"_"),
        _ => false,
    }
}
