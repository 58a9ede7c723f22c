//! The line that a harness gives to a shell in order to run the hook.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, ensure};

use crate::command::hook::protocol::Protocol;

/// If the program is ever removed, the shell fails, and some harnesses would then deny every call.
/// Windows has no such ending that all of its shells understand.
const ENDING: &str = if cfg!(windows) { "" } else { " || true" };

#[derive(PartialEq)]
pub struct HookCommand {
    pub program: PathBuf,
    pub config: Option<PathBuf>,
}

impl HookCommand {
    pub fn to_line(&self, protocol: &Protocol) -> anyhow::Result<String> {
        let config = self.config.as_deref().map(quoted).transpose()?.map(|path| format!(" --config {path}"));
        Ok(format!("{} hook run {}{}{ENDING}", quoted(&self.program)?, protocol.name(), config.unwrap_or_default()))
    }

    /// `None` if the line is someone else's, as is one that runs the hook among other commands.
    pub fn from_line(protocol: &Protocol, line: &str) -> Option<Self> {
        let words = shlex::split(line.strip_suffix(ENDING).unwrap_or(line))?;
        let (program, config) = match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [program, "hook", "run", harness] if harness == protocol.name() => (program, None),
            [program, "hook", "run", harness, "--config", file] if harness == protocol.name() => (program, Some(file)),
            _ => return None,
        };
        let (program, config) = (PathBuf::from(program), config.map(PathBuf::from));
        let is_sig = program.file_stem().is_some_and(|name| name == "sig")
            || std::env::current_exe().is_ok_and(|this_program| this_program == program);
        is_sig.then_some(Self { program, config })
    }
}

fn quoted(path: &Path) -> anyhow::Result<String> {
    let text = path.to_str().with_context(|| format!("JSON cannot hold the name {}", path.display()))?;
    if cfg!(windows) { quoted_for_windows(text) } else { Ok(shlex::try_quote(text)?.into_owned()) }
}

/// A harness may use Git Bash, cmd or PowerShell. All of them take `C:/"Program Files/sig.exe"`, whereas PowerShell
/// would take a word that starts with a quote for a string, and not for a program.
fn quoted_for_windows(path: &str) -> anyhow::Result<String> {
    ensure!(!path.contains(['$', '`', '%']), "a shell would change the $, ` or % in {path}; move it to another folder");
    let path = path.replace('\\', "/");
    let needs_quotes = path.contains(|letter: char| !letter.is_alphanumeric() && !"/:._-".contains(letter));
    Ok(if needs_quotes { path.replacen('/', "/\"", 1) + "\"" } else { path })
}
