//! The record that the host reads answers and errors from.

use std::cell::Cell;

use sig::ErrorKind;

const OK: u32 = 0;
const NO_OFFSET: u64 = u64::MAX;

#[repr(C)]
pub struct Record {
    number: u64,
    text: *const u8,
    text_length: usize,
}

thread_local! {
    static RECORD: Cell<Record> = const { Cell::new(Record { number: 0, text: std::ptr::null(), text_length: 0 }) };
    /// Owns what the record points at.
    static TEXT: Cell<String> = const { Cell::new(String::new()) };
}

#[derive(Default)]
pub struct Answer {
    number: u64,
    text: String,
}

impl Answer {
    pub fn number(number: u64) -> Self {
        Self { number, ..Self::default() }
    }

    pub fn text(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    fn publish(self) {
        RECORD.set(Record { number: self.number, text: self.text.as_ptr(), text_length: self.text.len() });
        TEXT.set(self.text);
    }
}

pub struct Failure {
    kind: ErrorKind,
    detail: Answer,
}

impl Failure {
    #[cold]
    pub fn invalid(name: &str, cause: &str) -> Self {
        let detail = Answer { number: NO_OFFSET, text: format!("invalid {name}: {cause}") };
        Self { kind: ErrorKind::InvalidArgument, detail }
    }

    /// As in `sig.h`. Signatures and the guard fail in no other way.
    fn status(&self) -> u32 {
        match self.kind {
            ErrorKind::InvalidArgument => 1,
            ErrorKind::InvalidJson => 2,
            ErrorKind::Limit => 3,
            ErrorKind::Format => 9,
            ErrorKind::Unsupported => 10,
            _ => 11,
        }
    }
}

impl From<sig::Error> for Failure {
    #[cold]
    fn from(error: sig::Error) -> Self {
        let number = error.offset().map_or(NO_OFFSET, |offset| offset as u64);
        Self { kind: error.kind(), detail: Answer { number, text: error.message().to_owned() } }
    }
}

pub fn address() -> *const Record {
    RECORD.with(Cell::as_ptr)
}

/// Puts what `work` gives into the record, and returns the status.
pub fn reply(work: impl FnOnce() -> Result<Answer, Failure>) -> u32 {
    // A trap must not find an earlier call's text.
    Answer::default().publish();
    let (status, answer) = work().map_or_else(|failure| (failure.status(), failure.detail), |answer| (OK, answer));
    answer.publish();
    status
}
