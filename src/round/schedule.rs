//! The last step of planning, which takes the calls together: which share a result, and in what order the rest run.

use std::sync::Arc;

use hashbrown::HashMap;

use super::{Batch, Decision, PlannedCall};
use crate::registry::Handler;
use crate::{ContextOptions, Effect, View};

/// Decides for each call that is not refused whether it shares or runs, and returns the batches of those that run.
pub(super) fn schedule(calls: &mut [PlannedCall], view: Option<&View>, options: &ContextOptions) -> Vec<Batch> {
    let identities = identities(calls);
    // For each identity, the latest call that runs.
    let mut latest: Vec<Option<usize>> = vec![None; identities.len()];
    let mut latest_barrier = 0;
    let mut batches = Batches::default();

    for (index, call) in calls.iter_mut().enumerate().filter(|(_, call)| !call.is_refused()) {
        let only_looks = options.only_looks(call.effect);
        let identity = identities.get(index).copied();
        if let Some(equal) = identity.and_then(|identity| latest[identity]) {
            if (only_looks || call.facts.idempotent) && equal >= latest_barrier {
                call.decision = Decision::Share { with: equal };
                continue;
            }
            if call.effect == Effect::External && !call.facts.idempotent {
                call.warning =
                    Some(format!("repeats external call {equal} of this round, so the action happens again"));
            }
        }
        if let Some(identity) = identity {
            latest[identity] = Some(index);
        }
        if !only_looks {
            latest_barrier = index;
        }
        let handler = view.zip(call.facts.position).map(|(view, position)| &view.tools()[position].handler);
        call.decision = Decision::Run { wave: batches.add(index, handler, !only_looks) };
    }
    batches.list
}

/// For each call, the position of the first that is equal to it. Empty for a lone call, the usual round.
fn identities(calls: &[PlannedCall]) -> Vec<usize> {
    if calls.len() < 2 {
        return Vec::new();
    }
    let mut first = HashMap::with_capacity(calls.len());
    let identify = |(index, call): (usize, &PlannedCall)| {
        let args = if call.facts.freeform { &call.invocation.args } else { &call.facts.comparable };
        *first.entry((call.invocation.tool.clone(), args.clone(), call.effect)).or_insert(index)
    };
    calls.iter().enumerate().map(identify).collect()
}

#[derive(Default)]
struct Batches {
    list: Vec<Batch>,
    wave: usize,
    /// Each source's latest batch of reads.
    reads_of_source: HashMap<*const Handler, usize>,
}

impl Batches {
    /// Puts a call in its batch, and returns its wave.
    fn add(&mut self, call: usize, handler: Option<&Arc<Handler>>, is_barrier: bool) -> usize {
        if self.list.last().is_some_and(|last| last.ordered || is_barrier) {
            self.wave += 1;
        }
        let source = handler.filter(|handler| handler.source.is_some()).map(Arc::as_ptr);
        match source.and_then(|source| self.open_batch(source, is_barrier)) {
            Some(batch) => batch.calls.push(call),
            None => {
                if let Some(source) = source.filter(|_| !is_barrier) {
                    self.reads_of_source.insert(source, self.list.len());
                }
                let handler = handler.cloned();
                self.list.push(Batch { wave: self.wave, calls: vec![call], ordered: is_barrier, handler });
            }
        }
        self.wave
    }

    /// The batch of `source` that its next call may join.
    fn open_batch(&mut self, source: *const Handler, is_barrier: bool) -> Option<&mut Batch> {
        if is_barrier {
            self.list.last_mut().filter(|last| last.ordered && last.handler.as_ref().map(Arc::as_ptr) == Some(source))
        } else {
            self.list.get_mut(*self.reads_of_source.get(&source)?).filter(|batch| batch.wave == self.wave)
        }
    }
}
