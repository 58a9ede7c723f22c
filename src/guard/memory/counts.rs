//! For a rule that counts something for each exchange or each output.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Exchange, RecentMap, Role};
use crate::guard::reading::Id;

/// How often each thing has happened.
///
/// Most things happen once, so only higher counts are stored. Each is stored with its round, and lapses when the thing
/// happens again without the count being set. Clones share their entries until one of them changes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Counts(Option<Arc<RecentMap<Id, (u32, u32)>>>);

impl Counts {
    /// The count of something that last happened in `round`.
    pub(crate) fn get(&self, id: Id, round: u32) -> u32 {
        self.0
            .as_ref()
            .and_then(|counts| counts.get(id))
            .filter(|(set_in, _)| *set_in == round)
            .map_or(1, |(_, count)| *count)
    }

    pub(crate) fn set(&mut self, id: Id, round: u32, count: u32) {
        if count > 1 {
            Arc::make_mut(self.0.get_or_insert_default()).insert(id, (round, count));
        }
    }

    /// The count of an exchange. One that was part of a wait has none.
    pub(crate) fn of(&self, exchange: &Exchange) -> u32 {
        if exchange.role == Role::Waiting { 0 } else { self.get(exchange.id, exchange.round) }
    }

    /// Notes that an exchange has happened once more, after `times_before`.
    pub(crate) fn add_one(&mut self, exchange: &Exchange, times_before: u32) {
        self.set(exchange.id, exchange.round, times_before.saturating_add(1));
    }
}
