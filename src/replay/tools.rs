//! The declarations that an audit is given.

use std::collections::HashMap;
use std::io::Read;

use crate::harness::Harness;
use crate::transcript::Fault;
use crate::transcript::for_command::for_each_value;
use crate::{Call, Declaration, Effect, Entry, HostRun, McpOptions, McpTools, Registry, View};

/// A view is begun afresh when it has this many tools, so that a log with ever new names takes no more memory or time.
const MAX_VIEWED: usize = 64;

#[derive(Default)]
pub struct Tools(HashMap<String, Declaration>);

impl Tools {
    /// Adds the pages of `tools/list` in a file. The user chose it, so its annotations are trusted.
    pub fn load(&mut self, file: impl Read) -> Result<(), Fault> {
        let mut listed = McpTools::new(McpOptions { trust_annotations: true, ..McpOptions::default() })?;
        for_each_value(file, |page| Ok(listed.add_page(page).map(drop)?))?;
        if listed.declarations().is_empty() {
            return Err(Fault::new("the file lists no tool"));
        }
        for tool in listed.declarations() {
            // The schema is left out, because a log may be older than the list, and its calls did run.
            let mut declared = Declaration::default().with_effect(tool.effect);
            declared.idempotent = tool.idempotent;
            self.0.insert(tool.name.clone(), declared);
        }
        Ok(())
    }

    /// What the user or the harness says of a tool, if either says anything. The user's word comes first.
    fn declaration(&self, name: &str, harness: Option<&Harness>) -> Option<Declaration> {
        let (effect, ignored) = harness.map(|it| (it.effect(name), it.ignored_arguments(name))).unwrap_or_default();
        let built_in = || Declaration::default().freeform().with_effect(effect);
        let is_built_in = effect != Effect::Unknown || !ignored.is_empty();
        let declared = self.find(name).cloned().or_else(|| is_built_in.then(built_in))?;
        Some(ignored.iter().fold(declared, |declared, &pointer| declared.ignoring(pointer)))
    }

    /// Hosts log a server's tools under names like `mcp__github__get_issue` and `mcp__github.get_issue`.
    fn find(&self, name: &str) -> Option<&Declaration> {
        let splits = [name.rsplit_once("__"), name.split_once('.')];
        self.0.get(name).or_else(|| splits.into_iter().find_map(|split| self.0.get(split?.1)))
    }
}

/// The tools that one run has called lately.
pub(super) struct CalledTools<'a> {
    declared: &'a Tools,
    view: Option<View>,
}

impl<'a> CalledTools<'a> {
    pub fn new(declared: &'a Tools) -> Self {
        Self { declared, view: None }
    }

    /// A view with every tool that `calls` use, or none if nothing is known of any of them.
    ///
    /// An agent has more tools than are declared. The log shows that they existed, so they are taken as freeform tools
    /// of unknown effect, just as they are without a view.
    pub fn view(&mut self, calls: &[Call<'_>], harness: Option<&Harness>) -> Option<&View> {
        let has_all = |view: &View| calls.iter().all(|call| view.get(&call.tool).is_some());
        if !self.view.as_ref().is_some_and(has_all) {
            calls.iter().find_map(|call| self.declared.declaration(&call.tool, harness))?;
            let earlier = self.view.iter().map(View::tools).filter(|tools| tools.len() < MAX_VIEWED).flatten();
            let registry = Registry::new();
            for name in earlier.map(Entry::name).chain(calls.iter().map(|call| &*call.tool)) {
                let tool =
                    self.declared.declaration(name, harness).unwrap_or_else(|| Declaration::default().freeform());
                // It fails for a name that is there already, and for one that no host could have offered.
                let _ = registry.register(Declaration { name: name.to_owned(), ..tool }, HostRun);
            }
            self.view = Some(registry.all());
        }
        self.view.as_ref()
    }
}
