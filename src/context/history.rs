//! The latest records of a context, and the questions that they answer.

use std::collections::VecDeque;
use std::sync::Arc;

use super::Record;
use super::options::{ContextOptions, exceeds};
use crate::{Effect, Status};

/// A record, with what later comparisons need.
#[derive(Clone, Debug)]
pub(super) struct Remembered {
    pub(super) record: Record,
    pub(super) comparable: Arc<[u8]>,
    /// The result says enough that two tools giving it is no accident.
    pub(super) substantial: bool,
    /// It succeeded, and built on the success before it.
    pub(super) refines: bool,
}

/// Oldest first.
#[derive(Debug, Default)]
pub(super) struct History(pub(super) VecDeque<Remembered>);

impl History {
    pub(super) fn push(&mut self, newest: Remembered, size: u32) {
        if self.0.len() >= size as usize {
            self.0.pop_front();
        }
        self.0.push_back(newest);
    }

    /// The latest `count`, newest first.
    pub(super) fn latest(&self, count: usize) -> impl Iterator<Item = &Remembered> + Clone {
        self.0.iter().rev().take(count)
    }

    pub(super) fn newest_first(&self) -> impl Iterator<Item = &Record> {
        self.0.iter().rev().map(|remembered| &remembered.record)
    }

    pub(super) fn has_fresh_result(&self, tool: &str, args: &[u8], options: &ContextOptions) -> bool {
        for Remembered { record, comparable, .. } in self.latest(options.tuning.redundancy_window as usize) {
            if record.succeeded() && record.tool() == tool && **comparable == *args {
                return record.effect != Effect::Poll;
            }
            let may_have_run = record.counts() || record.status == Status::OutcomeUnknown;
            if may_have_run && !options.only_looks(record.effect) {
                return false;
            }
        }
        false
    }

    pub(super) fn high_performing_tools(&self, count: usize, high_quality: f64) -> Vec<String> {
        let mut tools = std::collections::BTreeSet::new();
        let scored_high = |record: &&Record| record.quality().is_some_and(|quality| exceeds(quality, high_quality));
        for record in self.newest_first().filter(scored_high) {
            if tools.len() == count {
                break;
            }
            tools.insert(record.tool());
        }
        tools.into_iter().map(str::to_owned).collect()
    }
}
