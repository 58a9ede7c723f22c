//! The declarations that an audit is given.

use std::collections::HashMap;
use std::io::Read;

use crate::transcript::Fault;
use crate::transcript::for_command::for_each_value;
use crate::{Call, Declaration, HostRun, McpOptions, McpTools, Registry, View};

#[derive(Default)]
pub struct Tools(HashMap<String, Declaration>);

impl Tools {
    /// Adds the pages of `tools/list` in a file. The user chose it, so its annotations are trusted.
    pub fn load(&mut self, file: impl Read) -> Result<(), Fault> {
        let mut options = McpOptions::default();
        options.trust_annotations = true;
        let mut listed = McpTools::new(options)?;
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

    /// A view with every tool that `calls` use, or none if no call's tool is declared.
    ///
    /// A list covers one server, and an agent has other tools besides. The log shows that they existed, so they
    /// are taken as freeform tools of unknown effect, just as they are without a view.
    pub(super) fn view(&self, calls: &[Call<'_>]) -> Option<View> {
        calls.iter().find_map(|call| self.find(&call.tool))?;
        let registry = Registry::new();
        for call in calls {
            let mut tool = self.find(&call.tool).cloned().unwrap_or_else(|| Declaration::default().freeform());
            tool.name = call.tool.to_string();
            // It fails for a name that is there already, and for one that no host could have offered.
            let _ = registry.register(tool, HostRun);
        }
        Some(registry.all())
    }

    /// Hosts log a server's tools under names like `mcp__github__get_issue`.
    fn find(&self, name: &str) -> Option<&Declaration> {
        self.0.get(name).or_else(|| self.0.get(name.rsplit_once("__")?.1))
    }
}
