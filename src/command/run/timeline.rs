//! A run's calls, one mark each.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::replay::Step;
use crate::{Ruling, Status, ToolResult, Verdict};

/// A long run keeps this many calls before its first strongest verdict, and twice as many in all.
const REACH: usize = 1000;
/// Of a longer text, the page shows the start and the end.
const HEAD_BYTES: usize = 3000;
const TAIL_BYTES: usize = 1000;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    #[default]
    New,
    Duplicate,
    Warned,
    Blocked,
    Stopped,
}

impl Mark {
    pub const ALL: [Self; 5] = [Self::New, Self::Duplicate, Self::Warned, Self::Blocked, Self::Stopped];

    pub fn of(verdict: Verdict, is_duplicate: bool) -> Self {
        match verdict {
            Verdict::Proceed if is_duplicate => Self::Duplicate,
            Verdict::Proceed => Self::New,
            Verdict::Warn => Self::Warned,
            Verdict::Block => Self::Blocked,
            _ => Self::Stopped,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Duplicate => "duplicate",
            Self::Warned => "warned",
            Self::Blocked => "blocked",
            Self::Stopped => "stopped",
        }
    }
}

#[derive(Clone)]
pub struct Cell {
    pub mark: Mark,
    pub after_user: bool,
    pub after_compaction: bool,
    pub detail: Option<Arc<Detail>>,
}

/// What the page shows when a call is opened.
pub struct Detail {
    pub tool: String,
    pub args: String,
    pub result: Option<String>,
    pub failed: bool,
    pub duplicate_of: Option<usize>,
    pub rulings: Vec<Ruling>,
}

impl Detail {
    pub(super) fn new(step: &Step<'_>) -> Self {
        Self {
            tool: clip(&step.call.tool),
            args: clip(&String::from_utf8_lossy(&step.call.args)),
            result: step.result.map(describe),
            failed: step.result.is_some_and(|result| result.status != Status::Ok),
            duplicate_of: step.duplicate_of,
            rulings: step.rulings.to_vec(),
        }
    }
}

fn describe(result: &ToolResult) -> String {
    let attachments = result.parts.iter().filter(|part| !part.is_text());
    let notes: String = attachments.map(|part| format!("\n[an attachment of {} bytes]", part.data.len())).collect();
    clip(&(result.text() + notes.as_str()))
}

fn clip(text: &str) -> String {
    if text.len() <= HEAD_BYTES + TAIL_BYTES {
        return text.to_owned();
    }
    let (head, tail) = (text.floor_char_boundary(HEAD_BYTES), text.ceil_char_boundary(text.len() - TAIL_BYTES));
    format!("{}\n[… {} bytes left out …]\n{}", &text[..head], tail - head, &text[tail..])
}

#[derive(Default)]
pub struct Timeline {
    /// The index of the first of `cells`.
    pub start: usize,
    pub cells: Vec<Cell>,
    /// The first call with the strongest verdict.
    pub focus: usize,
    strongest: Mark,
    latest: VecDeque<Cell>,
    length: usize,
}

impl Timeline {
    pub(super) fn push(&mut self, cell: Cell) {
        if cell.mark > self.strongest.max(Mark::Duplicate) {
            (self.strongest, self.focus, self.start) = (cell.mark, self.length, self.length - self.latest.len());
            self.cells = self.latest.iter().cloned().collect();
        }
        if self.cells.len() < 2 * REACH {
            self.cells.push(cell.clone());
        }
        if self.latest.len() == REACH {
            self.latest.pop_front();
        }
        self.latest.push_back(cell);
        self.length += 1;
    }
}
