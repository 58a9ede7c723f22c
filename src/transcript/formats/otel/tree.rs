//! Finds the agent that each span belongs to, and drops the spans that tell of the same thing as one around them.

use std::collections::{HashMap, HashSet};

use super::span::{Kind, Span};

/// The span of a request to a model or of a tool's execution. It has its ancestors' agent and conversation, if not its own.
pub struct Placed {
    pub span: Span,
    pub owner: Option<Owner>,
}

/// The nearest span above that is an agent's invocation or a tool's execution. A tool that asks a model is a sub-agent.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Owner {
    position: usize,
    pub is_tool: bool,
    /// Whether what it owns is the work of a sub-agent.
    pub is_nested: bool,
}

/// What lies above a span.
#[derive(Clone, Copy, Default)]
struct Above {
    owner: Option<Owner>,
    /// The nearest request to a model, if it is below the owner.
    model: Option<usize>,
}

/// The requests and executions among `spans`, in the order in which they started.
pub fn place(mut spans: Vec<Span>) -> Vec<Placed> {
    let (mut above, mut below) = (vec![Above::default(); spans.len()], vec![Above::default(); spans.len()]);
    for (position, parent) in parents_first(&spans) {
        if let Some(parent) = parent {
            above[position] = below[parent];
            merge_with_outer(&mut spans, position, above[position]);
            inherit(&mut spans, position, parent);
        }
        let owner = |is_tool| Some(Owner { position, is_tool, is_nested: is_tool || above[position].owner.is_some() });
        below[position] = match spans[position].kind {
            Kind::Agent(_) => Above { owner: owner(false), model: None },
            Kind::Tool(_) => Above { owner: owner(true), model: None },
            Kind::Model(_) => Above { model: Some(position), ..above[position] },
            Kind::Other => above[position],
        };
    }

    // An agent's own messages repeat its requests', and count only if there is nothing below it, as for a remote agent.
    let owners: HashSet<_> = spans
        .iter()
        .zip(&above)
        .filter(|(span, _)| !matches!(span.kind, Kind::Other))
        .filter_map(|(_, above)| Some(above.owner?.position))
        .collect();
    let mut placed = Vec::new();
    for (position, mut span) in spans.into_iter().enumerate() {
        let owner;
        (span.kind, owner) = match span.kind {
            Kind::Agent(exchange) if !owners.contains(&position) => (Kind::Model(exchange), below[position].owner),
            Kind::Agent(_) | Kind::Other => continue,
            kind => (kind, above[position].owner),
        };
        placed.push(Placed { span, owner });
    }
    // If a clock is too coarse to tell, a request came before the tools that it called.
    placed.sort_by_key(|Placed { span, .. }| (span.start_ns, span.end_ns, matches!(span.kind, Kind::Tool(_))));
    placed
}

/// Each span's position with its parent's, which comes earlier. A ring of parents is broken at one of its spans.
fn parents_first(spans: &[Span]) -> Vec<(usize, Option<usize>)> {
    let positions: HashMap<_, _> = spans.iter().enumerate().map(|(at, span)| ((&span.id.0, &span.id.1), at)).collect();
    let (mut order, mut is_listed) = (Vec::new(), vec![false; spans.len()]);
    for first in 0..spans.len() {
        let (mut chain, mut next) = (Vec::new(), Some(first));
        while let Some(position) = next.filter(|&position| !is_listed[position]) {
            is_listed[position] = true;
            chain.push(position);
            next = positions.get(&(&spans[position].id.0, &spans[position].parent)).copied();
        }
        let mut parent = next.filter(|position| !chain.contains(position));
        order.extend(chain.into_iter().rev().map(|position| (position, parent.replace(position))));
    }
    order
}

fn inherit(spans: &mut [Span], position: usize, parent: usize) {
    let Ok([span, parent]) = spans.get_disjoint_mut([position, parent]) else { return };
    for (own, parents) in [(&mut span.agent, &parent.agent), (&mut span.conversation, &parent.conversation)] {
        if own.is_empty() {
            own.clone_from(parents);
        }
    }
}

/// A framework and the client that it uses may each have a span for one request, execution or invocation. Then one takes
/// what only the other has, and the other no longer counts.
fn merge_with_outer(spans: &mut [Span], position: usize, above: Above) {
    let outer =
        if matches!(spans[position].kind, Kind::Model(_)) { above.model } else { above.owner.map(|it| it.position) };
    let Some(Ok([inner, outer])) = outer.map(|outer| spans.get_disjoint_mut([position, outer])) else { return };
    match (&mut inner.kind, &mut outer.kind) {
        // The outer one may stand for several requests, so it is the one to go.
        (Kind::Model(own), Kind::Model(outers)) => {
            own.fill(std::mem::take(outers));
            outer.kind = Kind::Other;
        }
        (Kind::Tool(own), Kind::Tool(outers))
            if own.call.tool == outers.call.tool || !own.call.id.is_empty() && own.call.id == outers.call.id =>
        {
            outers.call.args = outers.call.args.take().or(own.call.args.take());
            outers.call.result = outers.call.result.take().or(own.call.result.take());
            outers.error = outers.error.take().or(own.error.take());
            inner.kind = Kind::Other;
        }
        (Kind::Agent(_), Kind::Agent(_)) if inner.agent == outer.agent => inner.kind = Kind::Other,
        _ => {}
    }
}
