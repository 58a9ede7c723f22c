//! The guard by itself, for a host that sees one call at a time.

#[cfg(feature = "cli")]
pub(super) mod for_hook;

use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::responses::{Names, Responses};
use super::{GuardCall, GuardOptions, GuardState, Policy, Returned, Ruling, notice, snapshot};
use crate::platform::now_ms;
use crate::sync::lock;
use crate::time::after;
use crate::{Result, Status, ToolResult, simd};

/// The loop guard of one conversation, with no registry, context or round.
///
/// [`check`](Self::check) each call before it runs, and [`observe`](Self::observe) its result.
///
/// ```
/// use sig::{Guard, GuardCall, ToolResult};
///
/// let guard = Guard::default();
/// let call = GuardCall::new("shell", r#"{"command": "ls"}"#);
/// let mut notice = None;
/// while guard.check(&call)?.is_none() {
///     notice = guard.observe(&call, &ToolResult::ok("README.md"))?;
/// }
/// assert!(notice.is_some_and(|notice| notice.contains("the same result 3 times")));
/// # Ok::<(), sig::Error>(())
/// ```
///
/// Clones are handles to the same guard. Any thread may use it at any time.
#[derive(Clone)]
pub struct Guard(Arc<Shared>);

struct Shared {
    options: GuardOptions,
    policy: Policy,
    run: Mutex<SinceUser>,
}

/// What has happened since the last user message.
#[derive(Default)]
struct SinceUser {
    /// The rounds that have ended. Every check goes by this alone. Between two calls it may also hold the open
    /// responses, taken in on trial.
    past: GuardState,
    responses: Responses,
}

/// A result of one text, borrowed from the host.
#[derive(Clone, Copy)]
pub(crate) struct TextResult<'a> {
    pub status: Status,
    pub text: &'a [u8],
    pub state: Option<&'a [u8]>,
    pub duration: Option<Duration>,
}

impl Guard {
    /// A guard that has seen nothing. Fails on an option that makes no sense, such as a mask that is not a regular
    /// expression.
    pub fn new(options: GuardOptions) -> Result<Self> {
        Self::with_run(options, SinceUser::default())
    }

    fn with_run(options: GuardOptions, run: SinceUser) -> Result<Self> {
        Ok(Self(Arc::new(Shared { policy: Policy::new(&options)?, options, run: Mutex::new(run) })))
    }

    /// Asks whether a call may run. `None` lets it run.
    ///
    /// A ruling is a block or a stop: answer the call with its message. After a stop, end the run, and show the user
    /// [`Ruling::message_for_user`].
    ///
    /// # Errors
    /// `Limit` for too many bytes of arguments or calls in a response (see [`limits`](crate::limits)), and
    /// `InvalidArgument` for an ignored argument that is not a JSON pointer. The guard is then as it was.
    pub fn check(&self, call: &GuardCall<'_>) -> Result<Option<Ruling>> {
        call.validate()?;
        simd::prefetch(call.args);
        let spelling = call.spelling();
        let attempt = call.attempt(call.key());
        let names = Names::new(call, attempt.key, spelling);
        let refusal = {
            let SinceUser { past, responses } = &mut *lock(&self.0.run);
            responses.check(past, &self.0.policy, names, &attempt, call.time_ms)?
        };
        Ok(refusal.map(|refusal| refusal.to_ruling(0, Some(&attempt))))
    }

    /// Tells the guard what a call returned. If it gives a notice, show that to the model after the result.
    ///
    /// For a call that timed out, give the status [`OutcomeUnknown`](Status::OutcomeUnknown). For one that the host
    /// itself refused, give [`Refused`](Status::Refused). A call that the guard refused need not be observed.
    ///
    /// # Errors
    /// As for [`check`](Self::check).
    pub fn observe(&self, call: &GuardCall<'_>, result: &ToolResult) -> Result<Option<String>> {
        let returned = || Returned::new(result, self.0.policy.digest(result));
        self.observe_returned(call, returned, result.duration)
    }

    /// [`observe`](Self::observe), for a binding that would have to copy the text to make a [`ToolResult`].
    pub(crate) fn observe_text(&self, call: &GuardCall<'_>, result: TextResult<'_>) -> Result<Option<String>> {
        let TextResult { status, text, state, duration } = result;
        // A result has often lain in a buffer for a while. It can load while the call is hashed.
        simd::prefetch(text);
        let returned =
            || Returned { status, text, has_other_parts: false, state, digest: self.0.policy.digest_text(text) };
        self.observe_returned(call, returned, duration)
    }

    fn observe_returned<'a>(
        &self,
        call: &GuardCall<'_>,
        read_result: impl FnOnce() -> Returned<'a>,
        duration: Option<Duration>,
    ) -> Result<Option<String>> {
        call.validate()?;
        let spelling = call.spelling();
        let time_ms = call.time_ms.map_or_else(now_ms, |made_ms| after(made_ms, duration.unwrap_or_default()));
        let returned = read_result();

        let mut run = lock(&self.0.run);
        // Most calls have just been checked, and then their key is known.
        let attempt = call.attempt(run.responses.key_of(spelling).unwrap_or_else(|| call.key()));
        let names = Names::new(call, attempt.key, spelling);
        let SinceUser { past, responses } = &mut *run;
        let warnings = responses.observe(past, &self.0.policy, names, &attempt, &returned, time_ms)?;
        drop(run);

        let rulings: Vec<_> =
            warnings.iter().map(|given| given.judgement.to_ruling(0, given.quotes_call.then_some(&attempt))).collect();
        Ok(notice(&rulings))
    }

    /// Says that the user has spoken. The guard starts afresh, also after a stop, and forgets all ids and responses.
    pub fn note_user_message(&self) {
        *lock(&self.0.run) = SinceUser::default();
    }

    /// Says that the conversation was compacted, so that reading something again counts as new once.
    pub fn note_compaction(&self) {
        let SinceUser { past, responses } = &mut *lock(&self.0.run);
        responses.end_all(past);
        past.note_compaction();
    }

    /// The guard as versioned JSON, with its options. It holds no text of any call or result.
    ///
    /// It can be taken at any moment, also between the calls of a response.
    pub fn snapshot(&self) -> Result<String> {
        let SinceUser { past, responses } = &mut *lock(&self.0.run);
        responses.undo_trial(past);
        snapshot::write(&self.0.options, past, responses)
    }

    /// The guard that [`snapshot`](Self::snapshot) saved, in any language and in this release or an earlier one.
    ///
    /// Fails with `Format` if the snapshot is damaged, and with `Unsupported` if a newer release wrote it.
    pub fn restore(snapshot: impl AsRef<[u8]>) -> Result<Self> {
        let (options, past, responses) = snapshot::read(snapshot.as_ref())?;
        Self::with_run(options, SinceUser { past, responses }).map_err(crate::snapshot::damaged)
    }
}

impl Default for Guard {
    fn default() -> Self {
        Self::new(GuardOptions::default()).expect("the default options are valid")
    }
}

impl fmt::Debug for Guard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Guard").field("options", &self.0.options).finish_non_exhaustive()
    }
}
