//! A context has one open round at a time, and any number of rounds of child calls.

use std::sync::Arc;

use super::{Context, busy};
use crate::Result;
use crate::guard::Policy;

/// Marks a context as having an open round, until it is dropped: not even a panic leaves the context busy.
pub(crate) struct Lease {
    context: Context,
    for_children: bool,
}

impl Lease {
    /// Also gives the guard's options, which the round keeps to its end.
    pub(crate) fn take(context: &Context, for_children: bool) -> Result<(Self, Arc<Policy>)> {
        let mut state = context.state();
        if for_children {
            state.open_child_rounds += 1;
        } else if std::mem::replace(&mut state.round_is_open, true) {
            return Err(busy());
        }
        Ok((Self { context: context.clone(), for_children }, state.policy.clone()))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let mut state = self.context.state();
        if self.for_children {
            state.open_child_rounds -= 1;
        } else {
            state.round_is_open = false;
        }
    }
}
