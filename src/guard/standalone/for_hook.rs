//! What `sig hook` needs of a [`Guard`] beyond its API: rulings that have no words yet, options that may change, and a
//! saved form that is quick enough to read and write at every event.

use serde::{Deserialize, Serialize};

use super::{Guard, SinceUser};
use crate::guard::memory::Memory;
use crate::guard::responses::{Names, Responses};
use crate::guard::snapshot::EVIDENCE_VERSION;
use crate::guard::{CallKey, GuardCall, GuardOptions, GuardState, Judgement, Returned};
use crate::platform::now_ms;
use crate::snapshot::{damaged, unwritable};
use crate::sync::lock;
use crate::{Result, ToolResult};

/// A guard without its options, for postcard. That takes a third of the time that its snapshot does.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedGuard {
    evidence_version: u32,
    /// They stay JSON, so that a new rule needs no new version.
    rules: String,
    stop: Option<Judgement>,
    memory: Memory,
    responses: Responses,
}

impl Guard {
    /// Takes all that the guard knows out of it.
    pub(crate) fn into_saved(self) -> Result<SavedGuard> {
        let SinceUser { mut past, mut responses } = std::mem::take(&mut *lock(&self.0.run));
        responses.undo_trial(&mut past);
        let GuardState { stop, rules, memory } = past;
        let rules = serde_json::to_string(&rules).map_err(unwritable)?;
        Ok(SavedGuard { evidence_version: EVIDENCE_VERSION, rules, stop, memory, responses })
    }

    /// A stop that `options` would not have given is lifted.
    pub(crate) fn from_saved(saved: SavedGuard, options: GuardOptions) -> Result<Self> {
        let SavedGuard { evidence_version, rules, stop, memory, responses } = saved;
        if evidence_version != EVIDENCE_VERSION {
            return Err(damaged(format_args!("its evidence has version {evidence_version}")));
        }
        let past = GuardState { stop, rules: serde_json::from_str(&rules).map_err(damaged)?, memory };
        let guard = Self::with_run(options, SinceUser { past, responses })?;
        lock(&guard.0.run).past.review_stop(&guard.0.policy);
        Ok(guard)
    }

    /// Says that no call that the guard has seen will be checked or observed again.
    pub(crate) fn forget_ids(&self) {
        lock(&self.0.run).responses.forget_ids();
    }

    /// Like [`check`](Self::check), for a call that is known by `key`.
    pub(crate) fn check_as(&self, call: &GuardCall<'_>, key: CallKey) -> Result<Option<Judgement>> {
        call.validate()?;
        let SinceUser { past, responses } = &mut *lock(&self.0.run);
        responses.check(past, &self.0.policy, Names::new(call, key, call.spelling()), &call.attempt(key), None)
    }

    /// Like [`observe`](Self::observe), for a call that is known by `key`.
    pub(crate) fn observe_as(&self, call: &GuardCall<'_>, key: CallKey, result: &ToolResult) -> Result<Vec<Judgement>> {
        call.validate()?;
        let (policy, names) = (&self.0.policy, Names::new(call, key, call.spelling()));
        let returned = Returned::new(result, policy.digest(result));
        let SinceUser { past, responses } = &mut *lock(&self.0.run);
        let warnings = responses.observe(past, policy, names, &call.attempt(key), &returned, now_ms())?;
        Ok(warnings.iter().map(|warning| warning.judgement).collect())
    }
}
