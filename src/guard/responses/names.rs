//! How a call and its response are recognised when they come again.

use crate::guard::reading::Id;
use crate::guard::{CallKey, GuardCall};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Names {
    pub response: Option<Id>,
    pub call: Option<Id>,
    /// See [`GuardCall::spelling`].
    pub spelling: Id,
}

impl Names {
    pub(crate) fn new(call: &GuardCall<'_>, key: CallKey, spelling: Id) -> Self {
        let given = |name: &[u8]| (!name.is_empty()).then(|| Id::of(name));
        let response = given(call.response);
        // Some providers give every call the same id, so the tool and the arguments are part of the name.
        let call = given(call.id).map(|id| response.unwrap_or_default().and(id).and(key.short()));
        // A call without a response is a response of its own, which its id can name.
        Self { response: response.or(call), call, spelling }
    }
}
