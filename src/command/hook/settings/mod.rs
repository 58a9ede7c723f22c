//! The hook's entries in a harness's settings file. All four harnesses lay them out alike:
//!
//! ```json
//! {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "…", "timeout": 10}]}]}}
//! ```

mod command;
mod file;
mod splice;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context as _, anyhow, bail};
use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::Ranged;
use serde::Serialize;

pub use self::command::HookCommand;
use self::splice::{Edit, List};
use super::protocol::Protocol;

const HOOKS: &str = "hooks";

pub struct Settings {
    protocol: &'static Protocol,
    pub path: PathBuf,
    as_read: String,
    /// It is always a JSON object.
    text: String,
}

#[derive(Serialize)]
struct Group<'a> {
    hooks: [Handler<'a>; 1],
}

#[derive(Serialize)]
struct Handler<'a> {
    r#type: &'static str,
    command: &'a str,
    timeout: u32,
}

/// One of the hook's entries in the text.
struct Found {
    event: String,
    command: HookCommand,
    command_range: std::ops::Range<usize>,
    /// Takes it out, with whatever holds nothing else.
    removal: Edit,
}

impl Settings {
    pub fn read(protocol: &'static Protocol, path: PathBuf) -> anyhow::Result<Self> {
        let text = file::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let text = if splice::is_blank(&text) { "{}\n".to_owned() } else { text };
        let settings = Self { protocol, path, as_read: text.clone(), text };
        settings.root()?;
        Ok(settings)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_changed(&self) -> bool {
        self.text != self.as_read
    }

    pub fn write(&self) -> anyhow::Result<()> {
        file::replace(&self.path, &self.text).with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Each event that the hook is set for, with its command.
    pub fn hook_entries(&self) -> Vec<(String, HookCommand)> {
        self.find().into_iter().map(|found| (found.event, found.command)).collect()
    }

    /// What keeps the harness from running any hook, if the file has one.
    pub fn hooks_turned_off_by(&self) -> Option<&'static str> {
        let root = self.root().ok()?;
        let flag = |object: &Object<'_>, name| Some(member(object, name)?.as_boolean_lit()?.value);
        let is_enabled = member(&root, "hooksConfig").and_then(|config| flag(config.as_object()?, "enabled"));
        match (flag(&root, "disableAllHooks"), is_enabled) {
            _ if self.text.starts_with('\u{feff}') && !self.protocol.allows_byte_order_mark => {
                Some("a byte order mark at its start")
            }
            (Some(true), _) => Some(r#""disableAllHooks": true"#),
            (_, Some(false)) => Some(r#""hooksConfig": {"enabled": false}"#),
            _ => None,
        }
    }

    /// Leaves one entry for each event. An entry that is there keeps its place, and a new one comes last, because Codex
    /// knows the hooks that the user has approved by their positions.
    pub fn add_hook(&mut self, command: &HookCommand) -> anyhow::Result<()> {
        let (line, events) = (command.to_line(self.protocol)?, self.protocol.events);
        self.remove_where(|earlier, found| {
            !events.contains(&found.event.as_str()) || earlier.iter().any(|other| other.event == found.event)
        })?;
        for event in events {
            let edit = match self.find().into_iter().find(|found| found.event == *event) {
                Some(found) if found.command == *command => continue,
                Some(found) => Edit::replace(found.command_range, serde_json::to_string(&line)?),
                None => self.addition(event, &line)?,
            };
            self.apply(edit)?;
        }
        Ok(())
    }

    pub fn remove_hook(&mut self) -> anyhow::Result<()> {
        self.remove_where(|_, _| true)
    }

    fn remove_where(&mut self, is_unwanted: impl Fn(&[Found], &Found) -> bool) -> anyhow::Result<()> {
        loop {
            let mut all = self.find();
            let Some(index) = (0..all.len()).rfind(|&index| is_unwanted(&all[..index], &all[index])) else {
                return Ok(());
            };
            self.apply(all.swap_remove(index).removal)?;
        }
    }

    fn addition(&self, event: &str, command: &str) -> anyhow::Result<Edit> {
        let group = Group { hooks: [Handler { r#type: "command", command, timeout: self.protocol.timeout }] };
        let (root, text, path) = (self.root()?, &self.text, self.path.display());
        let hooks = match member(&root, HOOKS) {
            None => return List::of_object(text, &root).append(Some(HOOKS), &BTreeMap::from([(event, [group])])),
            Some(Value::Object(hooks)) => hooks,
            Some(_) => bail!("nothing was changed: in {path}, {HOOKS:?} is not an object"),
        };
        match member(hooks, event) {
            None => List::of_object(text, hooks).append(Some(event), &[group]),
            Some(Value::Array(groups)) => List::of_array(text, groups).append(None, &group),
            Some(_) => bail!("nothing was changed: in {path}, {event:?} is not a list"),
        }
    }

    fn find(&self) -> Vec<Found> {
        let (text, mut found) = (&self.text, Vec::new());
        let Ok(root) = self.root() else { return found };
        let Some(place) = root.properties.iter().rposition(|member| member.name.as_str() == HOOKS) else {
            return found;
        };
        let Some(hooks) = root.properties[place].value.as_object() else { return found };
        for (event_place, event) in hooks.properties.iter().enumerate() {
            let Some(groups) = event.value.as_array() else { continue };
            for (group_place, group) in groups.elements.iter().enumerate() {
                let Some(handlers) = group.as_object().and_then(|group| member(group, HOOKS)?.as_array()) else {
                    continue;
                };
                for (handler_place, handler) in handlers.elements.iter().enumerate() {
                    let line = handler.as_object().and_then(|handler| member(handler, "command")?.as_string_lit());
                    let Some(line) = line else { continue };
                    let Some(command) = HookCommand::from_line(self.protocol, &line.value) else { continue };
                    let inside_out = [
                        (List::of_array(text, handlers), handler_place),
                        (List::of_array(text, groups), group_place),
                        (List::of_object(text, hooks), event_place),
                    ];
                    let shared = inside_out.into_iter().find(|(list, _)| !list.holds_one_item_alone());
                    let (list, place) = shared.unwrap_or_else(|| (List::of_object(text, &root), place));
                    let (event, command_range) = (event.name.as_str().to_owned(), line.start()..line.end());
                    found.push(Found { event, command, command_range, removal: list.remove(place) });
                }
            }
        }
        found
    }

    fn apply(&mut self, edit: Edit) -> anyhow::Result<()> {
        edit.apply_to(&mut self.text);
        self.root().map(drop).context("nothing was changed, because the edit would have spoilt the file")
    }

    fn root(&self) -> anyhow::Result<Object<'_>> {
        let path = self.path.display();
        match splice::parse(&self.text, self.protocol.allows_comments) {
            Ok(Some(Value::Object(root))) => Ok(root),
            Ok(_) => bail!("{path} does not hold a JSON object"),
            Err(error) => Err(anyhow!("{path} is not valid JSON: {error}")),
        }
    }
}

/// Of two members with one name, the harnesses take the last.
fn member<'a, 'text>(object: &'a Object<'text>, name: &str) -> Option<&'a Value<'text>> {
    object.properties.iter().rfind(|member| member.name.as_str() == name).map(|member| &member.value)
}
