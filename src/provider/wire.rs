//! What each format's file must supply.

use std::borrow::Cow;

use super::calls::Shape;
use super::content::Content;
use super::results::{ResultRules, Room};
use super::tools::{Admitted, Rules};
use super::write::Value;
use crate::Call;
use crate::json::Object;

/// What is particular to one format.
pub(super) trait Wire {
    /// Which tools the provider takes.
    fn rules(&self) -> Rules;

    /// One tool's entry in the list.
    fn tool<'a>(&self, tool: Admitted<'a>) -> Value<'a>;

    /// The list of all tools.
    fn tool_list<'a>(&self, tools: Vec<Value<'a>>) -> Value<'a> {
        Value::Array(tools)
    }

    /// A key or `type` in `object` that no other format has.
    fn mark(&self, object: &Object<'_>) -> Option<&'static str>;

    /// What `object` is in this format.
    fn shape<'a>(&self, object: &Object<'a>) -> Shape<'a>;

    /// Whether every block says its kind in a `type`, so that an object without one is no block.
    fn blocks_have_types(&self) -> bool {
        true
    }

    /// Whether `object` says that the response stopped while the model was still writing.
    fn ended_early(&self, _object: &Object<'_>) -> bool {
        false
    }

    /// What the provider asks of a round's results together.
    fn result_rules(&self) -> ResultRules {
        ResultRules::USUAL
    }

    /// What the result of `call` can hold of `content`.
    fn room(&self, call: &Call<'_>, content: &Content<'_>) -> Room;

    /// One result, whose content fits its room.
    fn result<'a>(&self, call: &'a Call<'_>, content: Content<'a>) -> Value<'a>;

    /// The messages that answer a round: its results, and the texts that go after them.
    fn messages<'a>(&self, results: Vec<Value<'a>>, afterwards: Vec<Cow<'a, str>>) -> Vec<Value<'a>>;
}
