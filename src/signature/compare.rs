//! Comparing calls. Nothing here trusts a signature, because collisions are easy to make.

use std::collections::{HashMap, HashSet};

use super::with_canonical;
use crate::Call;
use crate::platform::keyed_hasher;

const DEFAULT_LOOP_THRESHOLD: usize = 3;

/// Arguments in the form in which they compare.
#[derive(PartialEq, Eq, Hash)]
enum Form<'a> {
    Canonical(Vec<u8>),
    NotJson(&'a [u8]),
}

impl<'a> Form<'a> {
    fn of(args: &'a [u8]) -> Self {
        with_canonical(args, <[u8]>::to_vec).map_or(Self::NotJson(args), Self::Canonical)
    }

    fn bytes(&self) -> &[u8] {
        match self {
            Self::Canonical(bytes) => bytes,
            Self::NotJson(bytes) => bytes,
        }
    }
}

/// Whether two argument texts have the same [`canonical`](crate::canonical) form. Text that has none compares as bytes.
pub fn equivalent(a: impl AsRef<[u8]>, b: impl AsRef<[u8]>) -> bool {
    let (a, b) = (a.as_ref(), b.as_ref());
    a == b || matches!(with_canonical(a, |a| with_canonical(b, |b| a == b)), Ok(Ok(true)))
}

/// For each call, the index of the first call with the same tool and [`equivalent`] arguments.
///
/// ```
/// use sig::Call;
/// let calls = [Call::new("ls", "{}"), Call::new("pwd", "{}"), Call::new("ls", "{ }")];
/// assert_eq!(sig::dedup(&calls), [0, 1, 0]);
/// ```
pub fn dedup(calls: &[Call<'_>]) -> Vec<usize> {
    let mut firsts = HashMap::with_capacity_and_hasher(calls.len(), keyed_hasher());
    let calls = calls.iter().enumerate();
    calls.map(|(index, call)| *firsts.entry((&*call.tool, Form::of(&call.args))).or_insert(index)).collect()
}

/// The calls that equal no earlier call, in order.
pub fn unique<'c, 'a>(calls: &'c [Call<'a>]) -> Vec<&'c Call<'a>> {
    dedup(calls)
        .into_iter()
        .enumerate()
        .filter(|(index, first)| index == first)
        .map(|(index, _)| &calls[index])
        .collect()
}

/// The distinct tools with one call made at least `threshold` times, in the order they got there. 0 means 3.
pub fn detect_loops<'c>(calls: &'c [Call<'_>], threshold: usize) -> Vec<&'c str> {
    let threshold = if threshold == 0 { DEFAULT_LOOP_THRESHOLD } else { threshold };
    let mut counts = vec![0; calls.len()];
    let mut reported = HashSet::with_hasher(keyed_hasher());
    let mut tools = Vec::new();
    for first in dedup(calls) {
        let tool = &*calls[first].tool;
        counts[first] += 1;
        if counts[first] == threshold && reported.insert(tool) {
            tools.push(tool);
        }
    }
    tools
}

/// How alike two calls are, from 0 to 1, whichever comes first.
///
/// It is 1 only for equal calls and 0 for different tools. In between, it grows with the share of three-byte sequences
/// that the canonical arguments have in common.
pub fn similarity(a: &Call<'_>, b: &Call<'_>) -> f64 {
    if a.tool != b.tool {
        return 0.0;
    }
    let (a, b) = (Form::of(&a.args), Form::of(&b.args));
    if a == b {
        return 1.0;
    }
    let mut counts: HashMap<[u8; 3], [usize; 2], _> = HashMap::with_hasher(keyed_hasher());
    for (side, form) in [a, b].iter().enumerate() {
        for trigram in form.bytes().windows(3) {
            counts.entry([trigram[0], trigram[1], trigram[2]]).or_default()[side] += 1;
        }
    }
    let shared: usize = counts.values().map(|[a, b]| a.min(b)).sum();
    let total: usize = counts.values().flatten().sum();
    // Dice's coefficient, with one more below the line: different texts can have the same trigrams.
    (2 * shared) as f64 / (total + 1) as f64
}
