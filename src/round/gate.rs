//! The gate: the host's say on each call before it starts.

use super::hooks::Hooks;
use super::{Decision, PlannedCall, Refusal, Round, wording};
use crate::{Result, View};

/// What the host wants done with a call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum GateAction {
    /// The host does not object. A call that the guard blocked stays blocked.
    #[default]
    Allow,
    /// It does not run.
    Refuse,
    /// It waits for [`Round::decide`], and so do the calls of later waves.
    Hold,
    /// It runs, even if the guard blocked it.
    Override,
}

/// The host's answer about a call, from its [gate](super::RoundOptions::with_gate) or to [`Round::decide`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GateAnswer {
    /// What to do with the call.
    pub action: GateAction,
    /// Why it is refused, for the model.
    pub reason: String,
    /// Arguments for the tool in place of the model's. They are validated too. The guard judges the model's.
    pub args: Option<Vec<u8>>,
}

impl GateAnswer {
    /// Lets the call run, unless the guard blocked it.
    pub fn allow() -> Self {
        Self::default()
    }

    /// Refuses the call, and tells the model why.
    pub fn refuse(reason: impl Into<String>) -> Self {
        Self { action: GateAction::Refuse, reason: reason.into(), args: None }
    }

    /// Makes the call wait for [`Round::decide`], as for a person's approval.
    pub fn hold() -> Self {
        Self { action: GateAction::Hold, ..Self::default() }
    }

    /// Lets the call run, even if the guard blocked it.
    pub fn override_block() -> Self {
        Self { action: GateAction::Override, ..Self::default() }
    }

    /// Changes the call's arguments.
    #[must_use]
    pub fn with_args(self, args: impl Into<Vec<u8>>) -> Self {
        Self { args: Some(args.into()), ..self }
    }

    /// Fails, and changes nothing, if the new arguments are not valid.
    fn apply(&self, call: &mut PlannedCall, view: Option<&View>) -> Result<()> {
        if let Some(args) = self.args.as_ref().filter(|_| self.action != GateAction::Refuse) {
            call.change_args(args, view)?;
        }
        call.held = self.action == GateAction::Hold;
        call.facts.was_held |= call.held;
        match self.action {
            GateAction::Allow | GateAction::Hold => {}
            GateAction::Override => call.decision = Decision::Run { wave: call.facts.wave },
            GateAction::Refuse => refuse(call, &self.reason),
        }
        Ok(())
    }
}

impl Round {
    /// Answers for a held call. The round must then be [`run`](Self::run) again, unless it is still running.
    ///
    /// Fails with `InvalidArgument` if the new arguments are not valid, and the call stays held. Fails with `Answered`
    /// if the call is not held, or no longer.
    pub fn decide(&self, index: usize, answer: &GateAnswer) -> Result<()> {
        let mut call = self.lock().machine.held_call(index)?.clone();
        answer.apply(&mut call, self.shared.view.as_ref())?;
        self.change(|machine| machine.replace_held(index, call))
    }
}

/// Asks the host about a call, unless it could not run whatever the answer.
pub(super) fn ask(hooks: &Hooks, call: &mut PlannedCall, view: Option<&View>) {
    let is_only_blocked = call.facts.block.is_some() && !call.facts.is_invalid;
    if (is_only_blocked || !call.is_refused())
        && let Err(error) = hooks.gate(call).apply(call, view)
    {
        refuse(call, error.message());
    }
}

/// A blocked call still counts as blocked, so that a host's refusals do not keep the guard from stopping the run.
fn refuse(call: &mut PlannedCall, reason: &str) {
    call.refuse(if call.is_blocked() { Refusal::Loop } else { Refusal::Host }, wording::refused(reason));
}
