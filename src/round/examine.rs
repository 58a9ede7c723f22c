//! The first step of planning, which takes each call by itself: is its tool there, and are its arguments sound?

use std::sync::Arc;

use super::plan::{Decision, Facts, PlannedCall, Refusal};
use crate::guard::CallKey;
use crate::limits::{self, MAX_ARGS_BYTES};
use crate::platform::ProcessMark;
use crate::registry::ArgumentFault;
use crate::signature::with_canonical;
use crate::{Call, Context, Entry, Error, Invocation, InvocationId, Result, View};

const NO_ARGUMENTS: &[u8] = b"{}";
const CUT_OFF: &str = "The call was not run, because the response was cut off before the call was complete. \
    Call the tool again, and send less in one call if it was long.";
/// Finding near names costs a pass over the view, so only this many calls of a round get them.
const MAX_SEARCHES: usize = 16;
const MAX_NEAR_NAMES: usize = 3;
/// The characters of an unknown name that are compared and quoted.
const MAX_QUOTED_NAME: usize = 128;

impl PlannedCall {
    /// Gives the tool other arguments than the model's. Fails, and changes nothing, if they are not valid.
    pub(super) fn change_args(&mut self, args: &[u8], view: Option<&View>) -> Result<()> {
        let arguments = self.read_args(args, view);
        if let Some(fault) = &arguments.fault {
            return Err(Error::invalid(format!("the arguments that the host gave instead {}", fault.for_host)));
        }
        self.use_args(arguments);
        Ok(())
    }

    /// As [`Self::change_args`], for a change that was accepted under another view. Here a fault refuses the call.
    pub(super) fn restore_changed_args(&mut self, args: &[u8], view: Option<&View>) {
        let mut arguments = self.read_args(args, view);
        if let Some(fault) = arguments.fault.take().filter(|_| !self.is_refused()) {
            self.refuse(Refusal::InvalidArguments, fault.for_model);
        }
        self.use_args(arguments);
    }

    fn read_args(&self, args: &[u8], view: Option<&View>) -> Arguments {
        let entry = view.zip(self.facts.position).map(|(view, position)| &view.tools()[position]);
        Arguments::read(args, entry.filter(|_| !self.facts.freeform))
    }

    fn use_args(&mut self, Arguments { text, canonical, .. }: Arguments) {
        self.facts.comparable = canonical.unwrap_or_else(|| text.clone());
        let replaced = std::mem::replace(&mut self.invocation.args, text);
        self.facts.model_args.get_or_insert(replaced);
    }
}

/// Turns the calls of one round into planned calls that either run or are refused.
pub(super) struct Examiner<'a> {
    pub(super) context: &'a Context,
    pub(super) view: Option<&'a View>,
    pub(super) parent: Option<InvocationId>,
    pub(super) time_ms: u64,
}

impl Examiner<'_> {
    /// `unknown_tools` counts the round's earlier calls whose tools are not in the view.
    pub(super) fn examine(&self, calls: &[Call<'_>], unknown_tools: usize) -> Vec<PlannedCall> {
        let mark = ProcessMark::now();
        let mut planned: Vec<_> = calls.iter().map(|call| self.examine_one(call, mark)).collect();
        if let Some(view) = self.view {
            let unknown = planned.iter_mut().filter(|call| call.facts.position.is_none());
            for (searches, call) in (unknown_tools..).zip(unknown) {
                let candidates = if searches < MAX_SEARCHES { view.tools() } else { &[] };
                call.facts.is_invalid = true;
                call.refuse(Refusal::UnknownTool, no_such_tool(&call.invocation.tool, candidates));
            }
        }
        planned
    }

    fn examine_one(&self, call: &Call<'_>, mark: ProcessMark) -> PlannedCall {
        let (name, position) = self.view.and_then(|view| view.find(&call.tool)).unzip();
        let entry = self.view.zip(position).map(|(view, position)| &view.tools()[position]);
        let tool = entry.map(Entry::declaration);
        let freeform = tool.is_none_or(|tool| tool.freeform);

        let Arguments { text, canonical, fault } = Arguments::read(&call.args, entry.filter(|_| !freeform));
        let fault = call.envelope.is_cut_off().then(|| CUT_OFF.to_owned()).or(fault.map(|fault| fault.for_model));
        let ignored = tool.map_or(&[][..], |tool| &tool.ignored_arguments);
        let facts = Facts {
            key: CallKey::new(&call.tool, &text, canonical.as_deref(), ignored),
            comparable: canonical.unwrap_or_else(|| text.clone()),
            freeform,
            idempotent: tool.is_some_and(|tool| tool.idempotent),
            position,
            is_invalid: fault.is_some(),
            model_args: None,
            block: None,
            was_held: false,
            wave: 0,
            revision: 0,
        };
        PlannedCall {
            id: call.id.to_string(),
            custom: call.custom,
            envelope: call.envelope.clone(),
            invocation: Invocation {
                id: self.context.0.ids.next(mark),
                tool: name.cloned().unwrap_or_else(|| call.tool.as_ref().into()),
                args: text,
                session_id: self.context.0.session_id.clone(),
                attempt: 1,
                parent: self.parent,
                retry_of: None,
                created_ms: self.time_ms,
            },
            effect: call.effect.or(tool.map(|tool| tool.effect)).unwrap_or_default(),
            decision: match fault {
                Some(message) => Decision::Refuse { reason: Refusal::InvalidArguments, message },
                None => Decision::Run { wave: 0 },
            },
            warning: None,
            held: false,
            facts,
        }
    }
}

struct Arguments {
    /// What the tool gets.
    text: Arc<[u8]>,
    canonical: Option<Arc<[u8]>>,
    fault: Option<ArgumentFault>,
}

impl Arguments {
    /// Reads `args` for a tool that takes JSON, or without one as free text.
    fn read(args: &[u8], json_tool: Option<&Entry>) -> Self {
        if let Err(error) = limits::check(args.len(), MAX_ARGS_BYTES, "bytes of arguments") {
            // Nothing this large is copied or kept.
            let fault = ArgumentFault {
                for_model: format!("The call was not run: {error}. Send less in one call."),
                for_host: format!("are too large: {error}"),
            };
            return Self { text: Arc::default(), canonical: None, fault: Some(fault) };
        }
        let canonical = with_canonical(args, |canonical| Arc::<[u8]>::from(canonical));
        let Some(tool) = json_tool else {
            return Self { text: args.into(), canonical: canonical.ok(), fault: None };
        };
        match canonical {
            Ok(canonical) => {
                let absent = *canonical == *b"null" || args.trim_ascii().is_empty();
                let canonical = if absent { NO_ARGUMENTS.into() } else { canonical };
                let text = if absent || *canonical == *args { canonical.clone() } else { args.into() };
                Self { fault: tool.schema_faults(&text), text, canonical: Some(canonical) }
            }
            Err(error) => {
                let for_host = format!("are not valid JSON: {error}");
                let for_model = format!("The arguments {for_host}. Call the tool again with one JSON object.");
                let fault = ArgumentFault { for_model, for_host };
                Self { text: args.into(), canonical: None, fault: Some(fault) }
            }
        }
    }
}

fn no_such_tool(name: &str, candidates: &[Entry]) -> String {
    let name: String = name.chars().take(MAX_QUOTED_NAME).collect();
    match near_names(&name, candidates).as_slice() {
        [] => format!("There is no tool named {name:?}. Use one of the tools that you were given."),
        near => format!("There is no tool named {name:?}. Did you mean {}?", near.join(" or ")),
    }
}

/// The quoted names that are a few edits from `name`, or that differ from it by a prefix or a suffix; the nearest first.
fn near_names(name: &str, candidates: &[Entry]) -> Vec<String> {
    let wanted = name.to_lowercase();
    let mut near: Vec<(usize, &str)> = candidates
        .iter()
        .filter_map(|candidate| {
            let known = candidate.name().to_lowercase();
            let (shorter, longer) = if known.len() < wanted.len() { (&known, &wanted) } else { (&wanted, &known) };
            let (extra, allowed) = (longer.len() - shorter.len(), longer.len() / 3);
            let distance = if shorter.len() >= 4 && longer.contains(shorter.as_str()) {
                Some(extra)
            } else {
                (extra <= allowed).then(|| strsim::osa_distance(shorter, longer)).filter(|&edits| edits <= allowed)
            };
            Some((distance?, candidate.name()))
        })
        .collect();
    near.sort_unstable();
    near.iter().take(MAX_NEAR_NAMES).map(|(_, name)| format!("{name:?}")).collect()
}
