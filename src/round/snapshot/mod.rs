//! Saving an open round with its context, and going on with it elsewhere. `docs/snapshots.md` describes the format.

mod v1;

use std::time::Duration;

use serde_json::value::RawValue;

use super::machine::{Accepted, Machine, Slot};
use super::{Decision, PlannedCall, Round, RoundOptions, wording};
use crate::guard::snapshot::EVIDENCE_VERSION;
use crate::limits::check_round_calls;
use crate::snapshot::{self, damaged, unwritable};
use crate::{Call, Context, Error, Result, Ruling, View};

const FORMAT: &str = snapshot::ROUND_FORMAT;
const VERSION: u64 = 1;

struct Restored {
    call: PlannedCall,
    slot: Slot,
    /// It was waiting to run, and the new view does not allow it.
    is_newly_refused: bool,
}

impl Round {
    /// The open round and its context, as versioned JSON. It can be taken at any moment, also by the observer.
    ///
    /// The round goes on as it was. Fails with `InvalidArgument` if it is finished, or is a round of child calls.
    pub fn snapshot(&self) -> Result<String> {
        let saved = self.save(&self.lock().machine)?;
        snapshot::write(&saved)
    }

    /// Takes a [`snapshot`](Self::snapshot) and lets go of the round, which is to go on only where it is restored.
    ///
    /// Here nothing more starts, and the observer hears nothing more. Use the restored context from then on: this one
    /// has recorded the waiting calls as cancelled. On an error the round stays as it was.
    pub fn suspend(&self) -> Result<String> {
        let mut locked = self.lock();
        let text = snapshot::write(&self.save(&locked.machine)?)?;
        locked.machine.events.mute();
        locked.machine.interrupt(wording::SUSPENDED);
        self.follow_up(locked);
        self.close();
        Ok(text)
    }

    fn save(&self, machine: &Machine) -> Result<v1::Snapshot> {
        if self.shared.parent.is_some() {
            return Err(Error::invalid("a round of child calls cannot be saved; save its parent's round"));
        }
        machine.check_not_finished()?;
        // A call that will not run here must not look as if it were waiting. The reason has yet to pass the rewriter.
        let cancelled = self.accept(wording::never_started("").with_duration(Duration::ZERO), machine.time_ms());
        let calls = machine.calls.iter().zip(&machine.slots).map(|(call, slot)| {
            v1::Call::new(call, slot, slot.fallback.as_deref().or(slot.is_being_cancelled().then_some(&cancelled)))
        });
        let deferred = machine.deferred.iter().map(|call| {
            v1::Call::new(
                call,
                &Slot::default(),
                (machine.is_interrupted() && !call.is_refused()).then_some(&cancelled),
            )
        });
        let are_planned = machine.deferred.is_empty();
        Ok(v1::Snapshot {
            format: FORMAT.to_owned(),
            version: VERSION,
            are_planned,
            calls: calls.chain(deferred).collect::<Result<_>>()?,
            stop: machine.stop.as_deref().cloned().filter(|_| are_planned),
            evidence_version: EVIDENCE_VERSION,
            context: RawValue::from_string(self.context().snapshot_as_it_is()?).map_err(unwritable)?,
        })
    }

    /// The context and the round that [`snapshot`](Self::snapshot) saved, in any language. The round is sealed.
    ///
    /// Every call keeps its invocation id and its decision. One that was running has an unknown outcome, and does not
    /// run again. One that has yet to start is refused if `view` lacks its tool, or no longer accepts its arguments.
    ///
    /// Fails with `Format` if the snapshot is damaged, and with `Unsupported` if a newer release wrote it.
    pub fn restore(snapshot: impl AsRef<[u8]>, view: Option<&View>, options: &RoundOptions) -> Result<(Context, Self)> {
        let saved: v1::Snapshot = snapshot::read(snapshot.as_ref(), FORMAT, VERSION)?;
        check_round_calls(saved.calls.len())?;
        let context = Context::restore(saved.context.get())?;
        let round = context.open(view, options)?;

        if !saved.are_planned && saved.calls.iter().any(|call| call.fallback.is_some()) {
            round.interrupt("");
        }
        let reads_evidence = saved.evidence_version == EVIDENCE_VERSION;
        let read_call = |(index, call): (usize, v1::Call)| {
            round
                .read_call(index, call, saved.are_planned, reads_evidence)
                .map_err(|error| damaged(error.in_call(index)))
        };
        let calls: Vec<_> = saved.calls.into_iter().enumerate().map(read_call).collect::<Result<_>>()?;
        check_sharing(&calls)?;
        if saved.are_planned {
            round.lock().machine.stop =
                saved.stop.filter(|_| !calls.is_empty()).map(|stop| Box::new(Ruling { call: 0, ..stop }));
            round.resume(calls);
        } else {
            round.lock().machine.deferred = calls.into_iter().map(|restored| restored.call).collect();
        }
        round.seal();
        Ok((context, round))
    }

    /// Gives the calls their old places, and answers those that cannot go on.
    fn resume(&self, restored: Vec<Restored>) {
        let (calls, slots, newly_refused): (_, _, Vec<_>) =
            restored.into_iter().map(|it| (it.call, it.slot, it.is_newly_refused)).collect();
        let (view, options) = (self.shared.view.as_ref(), self.context().options());
        self.change(|machine| {
            let positions = machine.append(calls);
            machine.slots = slots;
            positions.clone().for_each(|index| machine.place(index, view, options, false));
            for index in positions {
                let (call, slot) = (&machine.calls[index], &mut machine.slots[index]);
                if (slot.started.is_some() || slot.fallback.is_some()) && slot.accepted.is_none() {
                    let lost = || wording::lost_in_restart(call.effect).with_duration(Duration::ZERO);
                    let fallback = slot.fallback.take().map(|fallback| *fallback);
                    let accepted = fallback.unwrap_or_else(|| self.accept(lost(), machine.time_ms()));
                    machine.answer(index, accepted);
                } else if newly_refused[index] {
                    machine.tell_if_ended(index);
                }
            }
        });
    }

    fn read_call(&self, index: usize, saved: v1::Call, is_planned: bool, reads_evidence: bool) -> Result<Restored> {
        let (args, view) = (Vec::try_from(saved.args)?, self.shared.view.as_ref());
        let model_args = saved.model_args.map(Vec::try_from).transpose()?;
        let made = Call::new(&saved.tool, model_args.as_ref().unwrap_or(&args)).with_effect(saved.effect);
        let made =
            Call { id: saved.provider_id.into(), custom: saved.custom, envelope: saved.envelope.parse()?, ..made };
        let mut call = self.examiner(saved.created_ms).examine(&[made], index).remove(0);
        call.invocation.id = saved.id;
        if !is_planned && !saved.is_invalid {
            return Ok(Restored { call, slot: Slot::default(), is_newly_refused: false });
        }
        if model_args.is_some() {
            call.restore_changed_args(&args, view);
        }

        let read_result = |result: v1::Result| self.read_result(result, reads_evidence);
        let mut slot = Slot::default();
        slot.started = saved.started.then_some(Duration::ZERO);
        slot.accepted = saved.result.map(read_result).transpose()?;
        slot.fallback = saved.fallback.map(read_result).transpose()?.map(Box::new);
        for v1::Retry { failure, next_id } in saved.retries {
            let failure = read_result(failure)?;
            let retry = slot.invocation(&call).retry_as(next_id, failure.time_ms);
            slot.retries.push((failure, retry));
        }

        let decision = Decision::from(saved.decision);
        if !is_planned && !matches!(decision, Decision::Refuse { .. }) {
            return Err(Error::invalid("it is invalid, and not refused"));
        }
        let has_begun = slot.started.is_some() || slot.accepted.is_some() || slot.fallback.is_some();
        match decision {
            Decision::Run { .. } if !(saved.held && has_begun) => {}
            _ if has_begun => return Err(Error::invalid("it has started, though it is not to run")),
            Decision::Share { .. } if saved.held || saved.was_held => {
                return Err(Error::invalid("it is held and shared"));
            }
            _ => {}
        }
        let is_waiting = saved.held || (matches!(decision, Decision::Run { .. }) && !has_begun);
        call.facts.was_held = saved.was_held || saved.held;
        let is_newly_refused = is_waiting && call.is_refused();
        if !is_newly_refused {
            call.facts.is_invalid = saved.is_invalid;
            call.facts.block = saved.block.map(Box::new);
            (call.decision, call.held) = (decision, saved.held);
        }
        Ok(Restored { call, slot, is_newly_refused })
    }

    fn read_result(&self, saved: v1::Result, reads_evidence: bool) -> Result<Accepted> {
        // What another release's guard read of a long result means nothing here, so the guard goes by what is left of it.
        let uncut = saved.uncut.as_deref().filter(|_| reads_evidence).map(v1::read_uncut).transpose()?;
        let time_ms = saved.time_ms;
        let accepted = self.accept(saved.try_into()?, time_ms);
        Ok(Accepted { digest: uncut.as_ref().map_or(accepted.digest, |uncut| uncut.digest), uncut, ..accepted })
    }
}

fn check_sharing(calls: &[Restored]) -> Result<()> {
    let shares_with = |index: usize| match calls[index].call.decision {
        Decision::Share { with } => Some(with),
        _ => None,
    };
    let is_bad = |&index: &usize| shares_with(index).is_some_and(|with| with >= index || shares_with(with).is_some());
    (0..calls.len())
        .find(is_bad)
        .map_or(Ok(()), |index| Err(damaged(format_args!("call {index} shares with no call that runs"))))
}
