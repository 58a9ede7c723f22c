//! The entries of a request's tool list, where one entry may stand for several tools.

use hashbrown::{HashMap, HashSet};

use super::write::{Value, object};
use crate::json::{Json, Object};

/// Each method that adds fails with what the provider takes instead.
pub(super) struct ToolList<'a> {
    /// Each entry, with its tools if it is a namespace.
    entries: Vec<(Value<'a>, Vec<Value<'a>>)>,
    /// The position of each namespace.
    namespaces: HashMap<&'a str, usize>,
    own_tools: HashSet<String>,
    tools: usize,
    max_tools: usize,
}

impl<'a> ToolList<'a> {
    pub(super) fn new(max_tools: usize) -> Self {
        Self { entries: Vec::new(), namespaces: HashMap::new(), own_tools: HashSet::new(), tools: 0, max_tools }
    }

    pub(super) fn add(&mut self, tool: Value<'a>) -> Result<(), String> {
        self.count_tool().map(|()| self.entries.push((tool, Vec::new())))
    }

    /// Adds one of the provider's own tools. Every member of a toolset has the same entry.
    pub(super) fn add_once(&mut self, entry: Json<'_>) -> Result<(), String> {
        let identity = crate::canonical(entry.raw()).unwrap_or_else(|_| entry.compact());
        if !self.own_tools.contains(&identity) {
            self.add(entry.into())?;
            self.own_tools.insert(identity);
        }
        Ok(())
    }

    /// `fields` go on the namespace itself, and any of its tools may give them.
    pub(super) fn add_to_namespace(
        &mut self,
        name: &'a str,
        fields: &Object<'_>,
        tool: Value<'a>,
    ) -> Result<(), String> {
        self.count_tool()?;
        let position = *self.namespaces.entry(name).or_insert_with(|| {
            self.entries.push((object! { "type": "namespace", "name": name, "description": name }, Vec::new()));
            self.entries.len() - 1
        });
        let (namespace, tools) = &mut self.entries[position];
        *namespace = std::mem::replace(namespace, Value::Absent).with(fields);
        tools.push(tool);
        Ok(())
    }

    pub(super) fn into_entries(self) -> Vec<Value<'a>> {
        let whole = |(entry, tools): (Value<'a>, Vec<_>)| {
            if tools.is_empty() { entry } else { entry.and("tools", tools.into()) }
        };
        self.entries.into_iter().map(whole).collect()
    }

    fn count_tool(&mut self) -> Result<(), String> {
        if self.tools == self.max_tools {
            return Err(format!("up to {} tools: narrow the view", self.max_tools));
        }
        self.tools += 1;
        Ok(())
    }
}
