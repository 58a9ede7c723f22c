//! Arguments that charge for being looked at.
//!
//! `jsonschema` cannot be interrupted, but it reads the arguments through these traits. Once the budget is spent they
//! show it nothing but `null` and empty containers, so it soon returns, and its answer is thrown away.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::ControlFlow;

use jsonschema::JsonType;
use jsonschema::json::{self, NodeIdentity, SerdeJson};
use serde_json::{Map, Number, Value};

use super::survey::Survey;
use crate::json::clip;
use crate::limits::MAX_VALIDATION_STEPS;

/// An error takes time and memory beside what it copies from the schema.
const ERROR_STEPS: usize = 2000;
/// The bytes that can be compared, counted or hashed in a step.
const BYTES_PER_STEP: usize = 16;
/// The room on a path from the root to a value. It bounds the stack, the length of the path in an error, and the work
/// that is left when the budget runs out.
const PATH_ROOM: usize = 1 << 16;
/// What a level of recursion takes of it, which allows 512.
const LINK_ROOM: usize = 128;
/// What a byte of a member's name takes of it.
const NAME_ROOM: usize = 4;

/// The budget of one pass over the arguments.
pub(super) struct Meter<'a> {
    survey: &'a Survey,
    steps_left: Cell<Option<usize>>,
}

impl<'a> Meter<'a> {
    pub(super) fn new(survey: &'a Survey) -> Self {
        Self { survey, steps_left: Cell::new(Some(MAX_VALIDATION_STEPS)) }
    }

    pub(super) fn root(&'a self, value: &'a Value) -> Node<'a, Value> {
        Node { value, meter: self, room: PATH_ROOM }
    }

    /// The answer of a pass, if the pass saw the true arguments to its end.
    pub(super) fn within_budget<T>(&self, answer: T) -> Option<T> {
        self.steps_left.get().map(|_| answer)
    }

    fn spend(&self, steps: usize) -> Option<()> {
        self.steps_left.set(self.steps_left.get()?.checked_sub(steps));
        self.within_budget(())
    }
}

/// The representation of JSON whose nodes are metered.
pub(super) struct Metered;

/// A value, or the contents of an object or array.
pub(super) struct Node<'a, T> {
    value: &'a T,
    meter: &'a Meter<'a>,
    room: usize,
}

impl<T> Clone for Node<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Node<'_, T> {}

impl<'a, T> Node<'a, T> {
    fn with<U>(self, value: &'a U) -> Node<'a, U> {
        Node { value, meter: self.meter, room: self.room }
    }

    fn child(self, name: &str, value: &'a Value) -> Option<Node<'a, Value>> {
        let spread = self.meter.survey.spread;
        let level = spread.width.max(spread.chain * LINK_ROOM);
        let room = self.room.checked_sub(level + name.len() * NAME_ROOM);
        // A check that does not look at its value takes time all the same.
        self.meter.spend(room.map_or(usize::MAX, |_| 1 + spread.width / 16))?;
        Some(Node { room: room?, ..self.with(value) })
    }
}

impl<'a> Node<'a, Value> {
    fn look(&self, steps: usize) -> &'a Value {
        self.meter.spend(steps).map_or(&Value::Null, |()| self.value)
    }

    fn string(&self, steps: impl Fn(usize) -> usize) -> Option<&'a str> {
        self.look(self.value.as_str().map_or(1, |text| steps(text.len()).saturating_add(1))).as_str()
    }
}

/// The steps that comparing or hashing all of `value` takes.
pub(super) fn weight(value: &Value) -> usize {
    1 + match value {
        Value::String(text) => text.len() / BYTES_PER_STEP,
        Value::Array(items) => items.iter().map(weight).sum(),
        Value::Object(members) => members.iter().map(|(name, value)| name.len() / BYTES_PER_STEP + weight(value)).sum(),
        _ => 0,
    }
}

impl json::Json for Metered {
    type Node<'a> = Node<'a, Value>;
    type PreparedKey = String;
    type StringBuffer = ();

    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> String {
        key.to_owned()
    }

    fn with_string_node<T>((): &mut (), string: &str, visit: impl FnOnce(Self::Node<'_>) -> T) -> T {
        visit(Meter::new(&Survey::default()).root(&string.into()))
    }
}

impl<'a> json::Node<'a, Metered> for Node<'a, Value> {
    type Object = Node<'a, Map<String, Value>>;
    type Array = Node<'a, Vec<Value>>;
    type Number = &'a Number;

    fn as_object(&self) -> Option<Self::Object> {
        self.look(1).as_object().map(|members| self.with(members))
    }

    fn as_array(&self) -> Option<Self::Array> {
        self.look(1).as_array().map(|items| self.with(items))
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        let steps = |bytes: usize| bytes.saturating_mul(self.meter.survey.string_steps).max(bytes / BYTES_PER_STEP);
        self.string(steps).map(Cow::Borrowed)
    }

    fn string_length(&self) -> Option<u64> {
        self.string(|bytes| bytes / BYTES_PER_STEP).map(|text| text.chars().count() as u64)
    }

    fn as_number(&self) -> Option<&'a Number> {
        self.look(1).as_number()
    }

    fn as_boolean(&self) -> Option<bool> {
        self.look(1).as_bool()
    }

    fn is_null(&self) -> bool {
        self.look(1).is_null()
    }

    fn json_type(&self) -> JsonType {
        json::Node::<SerdeJson>::json_type(&self.look(1))
    }

    fn equals_value(&self, expected: &Value) -> bool {
        self.meter.within_budget(()).is_some() && json::cmp::equal(self.look(weight(expected)), expected)
    }

    /// Only errors take a copy, and a message needs no more than its kind and its start.
    fn to_value(&self) -> Cow<'a, Value> {
        let value = self.look(ERROR_STEPS + self.meter.survey.bytes + (PATH_ROOM - self.room) / NAME_ROOM);
        // To report a pattern that gave up, `jsonschema` follows a path from the root, and panics if it leads nowhere.
        if self.room == PATH_ROOM {
            return Cow::Borrowed(self.value);
        }
        Cow::Owned(match value {
            Value::String(text) => clip(text).into(),
            Value::Array(_) => Value::Array(Vec::new()),
            Value::Object(_) => Value::Object(Map::new()),
            scalar => scalar.clone(),
        })
    }

    fn identity(&self) -> Option<NodeIdentity> {
        json::Node::<SerdeJson>::identity(&self.value)
    }
}

impl<'a> json::Object<'a, Metered> for Node<'a, Map<String, Value>> {
    type Node = Node<'a, Value>;
    type MemberName = &'a str;
    type MembersIter = Box<dyn Iterator<Item = (&'a str, Self::Node)> + 'a>;

    fn len(&self) -> usize {
        self.value.len()
    }

    fn get(&self, name: &String) -> Option<Self::Node> {
        self.meter.spend(1)?;
        self.child(name, self.value.get(name)?)
    }

    fn members(&self) -> Self::MembersIter {
        let object = *self;
        Box::new(self.value.iter().map_while(move |(name, value)| {
            object.meter.spend(name.len().saturating_mul(object.meter.survey.name_steps.max(1)))?;
            Some((name.as_str(), object.child(name, value)?))
        }))
    }

    fn try_for_each_name_node<B>(
        &self,
        (): &mut (),
        mut visit: impl FnMut(Node<'_, Value>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        self.members().try_for_each(|(name, child)| visit(child.with(&name.into())))
    }
}

impl<'a> json::Array<'a, Metered> for Node<'a, Vec<Value>> {
    type Node = Node<'a, Value>;
    type ElementsIter = Box<dyn Iterator<Item = Self::Node> + 'a>;

    fn len(&self) -> usize {
        self.value.len()
    }

    fn elements(&self) -> Self::ElementsIter {
        let array = *self;
        Box::new(self.value.iter().map_while(move |item| array.child("", item)))
    }

    fn is_unique(&self) -> bool {
        // Short lists are compared in pairs, and long ones are hashed.
        self.meter.spend(8 * self.value.iter().map(weight).sum::<usize>()).is_none()
            || json::unique::is_unique(self.value)
    }
}
