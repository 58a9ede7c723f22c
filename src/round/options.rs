//! What the host can say about one round.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::hooks::Hooks;
use super::{Event, GateAnswer, PlannedCall};
use crate::ToolResult;

/// The options of one round. Its child calls inherit them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RoundOptions {
    /// The round's time, in milliseconds since the Unix epoch. With it the round measures no time, and a call takes the
    /// duration that its result gives, so that replays are exact.
    pub time_ms: Option<u64>,
    /// How many batches of a wave run at once. At 0 or 1, those without a timeout run on the caller's thread.
    pub max_parallel: usize,
    /// Once this is tripped, no further call starts.
    pub cancel: Option<Cancel>,
    /// For the round's tools, which get it from [`Job::user`](super::Job::user): whose conversation this is, say.
    pub user: Option<Arc<dyn Any + Send + Sync>>,
    /// The time that each call has, unless its tool declares a [`timeout`](crate::Declaration::timeout).
    pub timeout: Option<Duration>,
    /// The time that the whole round has, from when it is opened or restored.
    pub total_timeout: Option<Duration>,
    /// How long a call that was told to stop may take to give its partial output. The default is 250 ms.
    pub grace: Option<Duration>,
    /// A result with more text than this is cut to its head and tail. The guard judges it whole.
    pub max_result_bytes: Option<usize>,
    pub(crate) hooks: Hooks,
}

impl RoundOptions {
    /// Sets the round's time, for a replay.
    #[must_use]
    pub fn at(self, time_ms: u64) -> Self {
        Self { time_ms: Some(time_ms), ..self }
    }

    /// Lets dispatch run up to `max_parallel` batches at once.
    #[must_use]
    pub fn with_max_parallel(self, max_parallel: usize) -> Self {
        Self { max_parallel, ..self }
    }

    /// Sets the handle that cancels the round.
    #[must_use]
    pub fn with_cancel(self, cancel: &Cancel) -> Self {
        Self { cancel: Some(cancel.clone()), ..self }
    }

    /// Sets the value that the round's tools get.
    #[must_use]
    pub fn with_user(self, user: impl Any + Send + Sync) -> Self {
        Self { user: Some(Arc::new(user)), ..self }
    }

    /// Sets the time that each call has.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Sets the *gate*: a function that may allow, refuse, change or hold each call before it starts.
    ///
    /// It is asked as a call comes into the round, before the call has its wave. It sees the calls that could run, and
    /// those that the guard blocked. A gate that would have to wait should hold the call. If it panics, the call is
    /// refused.
    #[must_use]
    pub fn with_gate(mut self, gate: impl Fn(&PlannedCall) -> GateAnswer + Send + Sync + 'static) -> Self {
        self.hooks.gate = Some(Arc::new(gate));
        self
    }

    /// Passes each result, failed attempt and error through `rewriter` before anything keeps it, as to remove a secret.
    ///
    /// It may run on several threads at once. If it panics, the call keeps its status, and its output is left out.
    #[must_use]
    pub fn with_rewriter(
        mut self,
        rewriter: impl Fn(&PlannedCall, ToolResult) -> ToolResult + Send + Sync + 'static,
    ) -> Self {
        self.hooks.rewriter = Some(Arc::new(rewriter));
        self
    }

    /// Tells `observer` of each event. Those of one round come one at a time and in order, and no batch starts meanwhile.
    ///
    /// Like the gate, it may first be called before the function that makes the round has returned.
    #[must_use]
    pub fn with_observer(mut self, observer: impl Fn(&Event) + Send + Sync + 'static) -> Self {
        self.hooks.observer = Some(Arc::new(observer));
        self
    }
}

/// A switch that any thread can trip to cancel the rounds that were given it. It cannot be reset.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// A handle that is not tripped.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops further calls from starting. Calls that are running go on, and may ask whether it was tripped.
    pub fn trip(&self) {
        self.0.store(true, Ordering::Release);
    }

    /// Whether it was tripped.
    pub fn is_tripped(&self) -> bool {
        self.0.load(Ordering::Acquire)
    }
}
