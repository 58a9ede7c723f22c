//! Which calls share a result, and in what order the rest run.

use std::sync::Arc;
use std::time::Duration;

use hashbrown::HashMap;

use crate::Effect;
use crate::registry::Handler;
use crate::round::{Batch, Decision, PlannedCall};

/// Equal calls have equal tools, arguments and effects.
type Identity = (Arc<str>, Arc<[u8]>, Effect);
/// A source, by its address, and a timeout. The calls of a batch agree in both.
type BatchKind = (usize, Option<Duration>);

#[derive(Default)]
pub(super) struct Schedule {
    pub(super) batches: Arc<Vec<Batch>>,
    wave: usize,
    latest_barrier: usize,
    /// For each identity, the latest call that runs. It is filled only when a second comes, since most rounds have one.
    latest_equal: Option<Box<LatestEqual>>,
    /// The latest batch of reads of each kind.
    reads: HashMap<BatchKind, usize>,
}

struct LatestEqual(HashMap<Identity, usize>);

impl Schedule {
    /// Lets the call share the result of an equal one, if it can.
    ///
    /// A call that was held shares with none, since the host may yet refuse it or change its arguments.
    pub(super) fn shares(
        &mut self,
        calls: &mut [PlannedCall],
        index: usize,
        is_barrier: bool,
        may_share: bool,
    ) -> bool {
        let Some(first) = self.batches.first().map(|batch| batch.calls[0]) else { return false };
        let with_first = || Box::new(LatestEqual([(identity(&calls[first]), first)].into()));
        let latest = self.latest_equal.get_or_insert_with(with_first).0.entry(identity(&calls[index])).or_insert(index);
        let (equal, equal_was_held) = (*latest, calls[*latest].facts.was_held);
        let call = &mut calls[index];
        if equal == index {
            return false;
        }
        let is_repeatable = !is_barrier || call.facts.idempotent;
        if may_share && is_repeatable && equal >= self.latest_barrier && !equal_was_held && !call.facts.was_held {
            call.decision = Decision::Share { with: equal };
            return true;
        }
        if call.effect == Effect::External && !call.facts.idempotent {
            call.warning = Some(format!("repeats external call {equal} of this round, so the action happens again"));
        }
        *latest = index;
        false
    }

    /// Gives the call its wave, and returns the position of its batch.
    pub(super) fn add(
        &mut self,
        calls: &mut [PlannedCall],
        index: usize,
        is_barrier: bool,
        handler: Option<&Arc<Handler>>,
        timeout: Option<Duration>,
    ) -> usize {
        if is_barrier {
            self.latest_barrier = index;
        }
        if self.batches.last().is_some_and(|last| last.ordered || is_barrier) {
            self.wave += 1;
        }
        let call = &mut calls[index];
        call.facts.wave = self.wave;
        if let Decision::Run { wave } = &mut call.decision {
            *wave = self.wave;
        }

        // A held call has a batch to itself, so that it keeps no other call of its source waiting.
        let kind = kind(handler, timeout).filter(|_| !call.facts.was_held);
        let open_batch = kind.and_then(|kind| self.open_batch(calls, kind, is_barrier));
        let batches = Arc::make_mut(&mut self.batches);
        if let Some(position) = open_batch {
            batches[position].calls.push(index);
            return position;
        }
        if let Some(kind) = kind.filter(|_| !is_barrier) {
            self.reads.insert(kind, batches.len());
        }
        let handler = handler.cloned();
        batches.push(Batch { wave: self.wave, calls: vec![index], ordered: is_barrier, timeout, handler });
        batches.len() - 1
    }

    /// The batch that the next call of this kind may join.
    fn open_batch(&self, calls: &[PlannedCall], wanted: BatchKind, is_barrier: bool) -> Option<usize> {
        if !is_barrier {
            return self.reads.get(&wanted).copied().filter(|&position| self.batches[position].wave == self.wave);
        }
        let last = self.batches.last().filter(|last| last.ordered && !calls[last.calls[0]].facts.was_held)?;
        (kind(last.handler.as_ref(), last.timeout) == Some(wanted)).then(|| self.batches.len() - 1)
    }
}

fn identity(call: &PlannedCall) -> Identity {
    let args = if call.facts.freeform { &call.invocation.args } else { &call.facts.comparable };
    (call.invocation.tool.clone(), args.clone(), call.effect)
}

/// `None` for a single tool, whose batches have one call.
fn kind(handler: Option<&Arc<Handler>>, timeout: Option<Duration>) -> Option<BatchKind> {
    handler.filter(|handler| handler.source.is_some()).map(|source| (Arc::as_ptr(source).addr(), timeout))
}
