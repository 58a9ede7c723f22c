//! What one conversation remembers: its history, statistics, patterns and the guard's evidence.

mod effectiveness;
mod history;
mod lease;
mod options;
mod patterns;
mod record;
mod refinement;
mod snapshot;

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard};

pub use effectiveness::Effectiveness;
pub(crate) use lease::Lease;
pub use options::{ContextOptions, Tuning};
pub use patterns::{Pattern, PatternKind};
pub(crate) use record::Ended;
pub use record::Record;

use crate::guard::{GuardOptions, GuardState, Policy};
use crate::invocation::IdSource;
use crate::limits::{self, MAX_ARGS_BYTES};
use crate::signature::with_canonical;
use crate::sync::lock;
use crate::time::after;
use crate::{Call, Effect, Error, ErrorKind, Invocation, Result, ToolResult, View};
use effectiveness::Table;
use history::{History, Remembered};
use patterns::Patterns;

/// The memory of one conversation. Clones are handles to the same context, and may be used from several threads.
///
/// Rounds begin here, with [`dispatch`](Self::dispatch), [`plan`](Self::plan) or [`open`](Self::open).
#[derive(Clone)]
pub struct Context(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub(crate) options: ContextOptions,
    pub(crate) session_id: Arc<str>,
    pub(crate) ids: IdSource,
    state: Mutex<State>,
}

pub(crate) struct State {
    pub(crate) guard: GuardState,
    guard_options: GuardOptions,
    /// Those options, compiled.
    policy: Arc<Policy>,
    round_is_open: bool,
    open_child_rounds: usize,
    history: History,
    table: Table,
    patterns: Patterns,
    /// The start of the text that the last call to run gave, if it succeeded.
    last_result: Arc<[u8]>,
}

impl Context {
    /// An empty context. Fails on an option that makes no sense, such as a mask that is no regular expression.
    pub fn new(options: ContextOptions) -> Result<Self> {
        options.tuning.check()?;
        let policy = Arc::new(Policy::new(&options.guard)?);
        Self::with_policy(options, policy)
    }

    /// Like [`new`](Self::new), for options that have been checked, and whose guard options are compiled in `policy`.
    pub(crate) fn with_policy(options: ContextOptions, policy: Arc<Policy>) -> Result<Self> {
        let state = State {
            guard: GuardState::default(),
            guard_options: options.guard.clone(),
            policy,
            round_is_open: false,
            open_child_rounds: 0,
            history: History::default(),
            table: Table::new(Vec::new(), &options.tuning)?,
            patterns: Patterns::default(),
            last_result: Arc::default(),
        };
        Ok(Self(Arc::new(Shared {
            session_id: options.session_id.as_str().into(),
            ids: IdSource::new(),
            state: Mutex::new(state),
            options,
        })))
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.0.state)
    }

    fn tuning(&self) -> &Tuning {
        &self.0.options.tuning
    }

    /// The options that it was made with, which include its session id and task.
    ///
    /// The guard's may have been replaced since: [`guard_options`](Self::guard_options) has those in force.
    pub fn options(&self) -> &ContextOptions {
        &self.0.options
    }

    /// The guard's options as they are now.
    pub fn guard_options(&self) -> GuardOptions {
        self.state().guard_options.clone()
    }

    /// Replaces the guard's options, from the next round on. On an error nothing changes.
    ///
    /// The guard keeps what it has counted. A stop is lifted if the new options would not have given it.
    pub fn set_guard_options(&self, options: GuardOptions) -> Result<()> {
        let policy = Arc::new(Policy::new(&options)?);
        let mut state = self.state();
        state.guard.review_stop(&policy);
        (state.guard_options, state.policy) = (options, policy);
        Ok(())
    }

    /// Says that the user has spoken. The guard starts afresh, also after a stop.
    pub fn note_user_message(&self) {
        self.state().guard.note_user_message();
    }

    /// Says that the conversation was compacted, so that reading something again counts as new once.
    pub fn note_compaction(&self) {
        self.state().guard.note_compaction();
    }

    /// Records a call that ran outside any round. The guard does not see it.
    ///
    /// Its time is the invocation's creation plus the result's duration.
    pub fn record(&self, invocation: &Invocation, effect: Effect, result: &ToolResult) -> Result<()> {
        limits::check(invocation.args.len(), MAX_ARGS_BYTES, "bytes of arguments")?;
        result.check()?;
        let invocation = &Invocation { attempt: invocation.attempt.max(1), ..invocation.clone() };
        let comparable = &record::comparable(&invocation.args);
        let policy = self.state().policy.clone();
        let digest = &policy.digest(result);
        let time_ms = after(invocation.created_ms, result.duration.unwrap_or_default());
        self.state().remember(&Ended { invocation, comparable, effect, result, digest, time_ms }, self.tuning());
        Ok(())
    }

    /// The latest records, oldest first.
    pub fn history(&self) -> Vec<Record> {
        self.state().history.0.iter().map(|remembered| remembered.record.clone()).collect()
    }

    /// Whether an equal call succeeded within the last 5 records, with only reads and polls run since.
    /// A poll is never redundant.
    pub fn is_redundant(&self, call: &Call<'_>) -> bool {
        let is_fresh = |args: &[u8]| self.state().history.has_fresh_result(&call.tool, args, self.options());
        call.effect != Some(Effect::Poll)
            && with_canonical(&call.args, is_fresh).unwrap_or_else(|_| is_fresh(&call.args))
    }

    /// The tools of the last `count` records, newest first.
    pub fn recent_tools(&self, count: usize) -> Vec<String> {
        self.state().history.newest_first().take(count).map(|record| record.tool().to_owned()).collect()
    }

    /// The `count` most recent distinct tools with a record of quality over 0.7, sorted by name.
    pub fn high_performing_tools(&self, count: usize) -> Vec<String> {
        self.state().history.high_performing_tools(count, self.tuning().high_quality)
    }

    /// One tool's statistics. An unused tool has no uses, and a score of 0.5.
    pub fn effectiveness(&self, tool: &str) -> Effectiveness {
        self.state().table.get(tool).cloned().unwrap_or_else(|| Effectiveness::new(tool))
    }

    /// Every used tool's statistics, sorted by name.
    pub fn effectiveness_table(&self) -> Vec<Effectiveness> {
        let mut rows: Vec<_> = self.state().table.rows().cloned().collect();
        rows.sort_unstable_by(|a, b| a.tool.cmp(&b.tool));
        rows
    }

    /// Replaces all statistics, as with those of an earlier session. On an error nothing changes.
    pub fn set_effectiveness_table(&self, rows: Vec<Effectiveness>) -> Result<()> {
        self.state().table = Table::new(rows, self.tuning())?;
        Ok(())
    }

    /// The best-scoring tool of `view` with a success rate over 0.7, other than `failed` and the last 3 used.
    /// Nothing is run.
    pub fn suggest_fallback(&self, failed: &str, view: &View) -> Option<String> {
        let state = self.state();
        let used = state.history.newest_first().filter(|record| record.counts());
        let recent: Vec<&str> = used.take(self.tuning().fallback_window as usize).map(Record::tool).collect();
        let eligible = |tool: &str| tool != failed && !recent.contains(&tool) && view.get(tool).is_some();
        state.table.best(self.tuning(), eligible).map(|row| row.tool.clone())
    }

    /// The patterns seen so far, the most recently seen last.
    pub fn patterns(&self) -> Vec<Pattern> {
        self.state().patterns.0.iter().cloned().collect()
    }
}

impl Default for Context {
    fn default() -> Self {
        Self::new(ContextOptions::default()).expect("the default options are valid")
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Context").field("options", self.options()).finish_non_exhaustive()
    }
}

impl State {
    pub(crate) fn remember(&mut self, call: &Ended<'_>, tuning: &Tuning) {
        // Only a replay has no history. `new` refuses that option to a host.
        if tuning.history_size == 0 {
            return;
        }
        let record = call.to_record(tuning.excerpt_bytes as usize);
        let counts = record.counts();
        let mut refines = false;
        if counts {
            let last = self.history.latest(tuning.pattern_window as usize).find(|last| last.record.counts());
            refines = last
                .is_some_and(|last| refinement::builds_on(last, &self.last_result, &record, call.comparable, tuning));
            self.table.add(&record, tuning);
            self.last_result = if record.succeeded() { refinement::searched_text(call.result) } else { Arc::default() };
        }
        let (comparable, substantial) = (call.comparable.clone(), call.digest.substantial);
        self.history.push(Remembered { record, comparable, substantial, refines }, tuning.history_size);
        if counts {
            self.patterns.detect(&self.history, tuning);
        }
    }
}

fn busy() -> Error {
    Error::new(ErrorKind::Busy, "the context has an open round; finish or free it first")
}
