//! The guard's evidence as release 0.1.0 saved it in a context's snapshot, and its way into today's state.
//!
//! The types keep that release's field names, and never change. What it called a sighting is now an exchange, and a
//! reply is an output. Nothing is lost on the way.

use serde::Deserialize;
use serde::de::Error as _;
use serde_json::value::RawValue;
use serde_json::{Error, Result};

use crate::guard::memory::{self, Changes, Counts, Exchange, Filter, Filters, Key, Marks, Memory, Output, RecentMap};
use crate::guard::reading::{Id, WordSet};
use crate::guard::rules::{self, Rules};
use crate::guard::ruling::Judgement;
use crate::guard::{CallKey, GuardState, Rule, Verdict};

#[derive(Deserialize)]
struct Evidence {
    rounds: u32,
    stopped: Option<(Rule, u32)>,
    blocked_rounds: u32,
    last_blocked: u32,
    wait: Option<Wait>,
    sends: Generations<HexKey, Sends>,
    writes: u32,
    shown: Shown,
}

#[derive(Deserialize)]
struct Shown {
    calls: Generations<HexKey, Id>,
    sightings: Generations<Id, Sighting>,
    replies: Generations<Id, Reply>,
    lines: Lines,
    last_news: u32,
    stale_rounds: u32,
    last_fresh: u32,
    spared: Id,
    last_unchanged: u32,
    last_sleep: u32,
    last_time_ms: u64,
    acts: u32,
    edits: u32,
    same_answer: Streak,
    failing_words: Option<[Id; 32]>,
    similar_failure: Streak,
    reread: Streak,
    invalid_calls: Streak,
}

/// The young entries and the old ones.
type Generations<K, V> = [Vec<(K, V)>; 2];

#[derive(Clone, Copy, Deserialize)]
struct HexKey(#[serde(with = "hex")] [u8; 16]);

#[derive(Deserialize)]
struct Sighting {
    round: u32,
    reply: Id,
    role: Role,
    repeats: u32,
    recurrences: u32,
    unchanged: u32,
    acts: u32,
    edits: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Role {
    Success,
    Stock,
    Failure,
    Waiting,
}

#[derive(Deserialize)]
struct Reply {
    round: u32,
    count: u32,
    shared: bool,
}

#[derive(Deserialize)]
struct Sends {
    round: u32,
    count: u32,
    writes: u32,
}

#[derive(Deserialize)]
struct Wait {
    spent_ms: u64,
    last_ms: u64,
}

#[derive(Deserialize)]
struct Streak {
    common: Id,
    tool: Id,
    count: u32,
}

/// Each filter is its words that are not zero, with their places.
#[derive(Deserialize)]
struct Lines {
    young: Vec<(usize, Id)>,
    old: Vec<(usize, Id)>,
    in_young: u32,
}

pub(super) fn migrate(evidence: &RawValue) -> Result<GuardState> {
    let saved: Evidence = serde_json::from_str(evidence.get())?;
    Ok(GuardState {
        stop: saved.stopped.map(|(rule, count)| Judgement { verdict: Verdict::Stop, rule, count }),
        rules: rules_of(&saved)?,
        memory: memory_of(&saved)?,
    })
}

fn memory_of(saved: &Evidence) -> Result<Memory> {
    let shown = &saved.shown;
    let Lines { young, old, in_young } = &shown.lines;
    Ok(Memory {
        marks: Marks {
            round: saved.rounds,
            last_block: saved.last_blocked,
            last_new_exchange: shown.last_news,
            last_progress: shown.last_fresh,
            last_sleep: shown.last_sleep,
            time_ms: shown.last_time_ms,
            changes: Changes { actions: shown.acts, edits: shown.edits },
            ..Marks::default()
        },
        calls: map(&shown.calls, |&exchange| exchange)?.into(),
        exchanges: map(&shown.sightings, exchange)?.into(),
        outputs: map(&shown.replies, output)?.into(),
        lines: Filters { young: filter(young)?, old: filter(old)?, in_young: *in_young }.into(),
        compacted: None,
    })
}

fn rules_of(saved: &Evidence) -> Result<Rules> {
    let shown = &saved.shown;
    let mut all = Rules::default();
    all.repeat.repeats = counts(&shown.sightings, |it| (it.round, it.repeats));
    all.repeat.last_proof_of_no_change = shown.last_unchanged;
    all.no_progress.rounds = shown.stale_rounds;
    all.recurring.recurrences = counts(&shown.sightings, |it| (it.round, it.recurrences));
    all.unchanged_failure.failures = counts(&shown.sightings, |it| (it.round, it.unchanged));
    all.resend.sent =
        map(&saved.sends, |&Sends { round, count, writes }| rules::resend::Sent { count, round, writes })?.into();
    all.resend.writes = saved.writes;
    all.same_answer.rounds = counts(&shown.replies, |it| (it.round, it.count));
    all.same_answer.output_of_last_action = Some(shown.spared).filter(|&id| id != Id(0));
    all.same_answer.leader = (shown.same_answer.count > 0).then(|| rules::same_answer::Leader {
        output: shown.same_answer.common,
        tool: shown.same_answer.tool,
        call_words: shown.failing_words.map(|words| Box::new(WordSet(words.map(|word| word.0)))),
    });
    all.similar_failure.streak = streak(&shown.similar_failure);
    all.reread.streak = streak(&shown.reread);
    all.invalid_calls.streak = streak(&shown.invalid_calls);
    all.long_wait.wait =
        saved.wait.as_ref().map(|&Wait { spent_ms, last_ms }| rules::long_wait::Wait { spent_ms, last_ms });
    all.ignored_blocks.blocked_rounds = saved.blocked_rounds;
    all.max_rounds.rounds = saved.rounds;
    Ok(all)
}

impl From<HexKey> for CallKey {
    fn from(HexKey(bytes): HexKey) -> Self {
        Self(u128::from_be_bytes(bytes))
    }
}

fn map<K: Key, V, Saved>(
    saved: &Generations<impl Copy + Into<K>, Saved>,
    convert: impl Fn(&Saved) -> V,
) -> Result<RecentMap<K, V>> {
    let entries =
        saved.each_ref().map(|entries| entries.iter().map(|(key, it)| ((*key).into(), convert(it))).collect());
    RecentMap::from_generations(entries).ok_or_else(|| Error::custom("a list of digests is too long or out of order"))
}

/// `round_and_count` picks one rule's count from an entry.
fn counts<V>([young, old]: &Generations<Id, V>, round_and_count: fn(&V) -> (u32, u32)) -> Counts {
    let mut counts = Counts::default();
    for (id, saved) in old.iter().chain(young) {
        let (round, count) = round_and_count(saved);
        counts.set(*id, round, count);
    }
    counts
}

fn exchange(saved: &Sighting) -> Exchange {
    let role = match saved.role {
        Role::Success => memory::Role::Success,
        Role::Stock => memory::Role::GenericAcknowledgement,
        Role::Failure => memory::Role::Failure,
        Role::Waiting => memory::Role::Waiting,
    };
    let changes = Changes { actions: saved.acts, edits: saved.edits };
    Exchange { round: saved.round, output: saved.reply, role, changes, ..Exchange::default() }
}

fn output(saved: &Reply) -> Output {
    Output { round: saved.round, has_content: saved.count > 0, is_shared: saved.shared }
}

fn streak(&Streak { common, tool, count }: &Streak) -> memory::Streak {
    memory::Streak { length: count, common, tool, ..memory::Streak::default() }
}

fn filter(saved: &[(usize, Id)]) -> Result<Filter> {
    let mut words = [0; _];
    for &(place, Id(word)) in saved {
        *words.get_mut(place).ok_or_else(|| Error::custom("the filter of lines is too long"))? = word;
    }
    Ok(Filter(words))
}
