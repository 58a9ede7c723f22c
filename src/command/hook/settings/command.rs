//! The line that a harness gives to a shell in order to run the hook.

use std::path::{Path, PathBuf};

use anyhow::Context as _;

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

    /// `None` if the line is someone else's.
    pub fn from_line(protocol: &Protocol, line: &str) -> Option<Self> {
        let words = shlex::split(line)?;
        let (program, arguments) = words.split_first()?;
        let program = PathBuf::from(program);
        let is_sig = program.file_stem().is_some_and(|name| name == "sig")
            || std::env::current_exe().is_ok_and(|this_program| this_program == program);
        let config = arguments.iter().skip_while(|word| *word != "--config").nth(1).map(PathBuf::from);
        (is_sig && arguments.get(..3)? == ["hook", "run", protocol.name()]).then_some(Self { program, config })
    }
}

fn quoted(path: &Path) -> anyhow::Result<String> {
    let text = path.to_str().with_context(|| format!("JSON cannot hold the name {}", path.display()))?;
    if cfg!(windows) {
        // A harness may use Git Bash, cmd or PowerShell, and all of them take this form.
        let text = text.replace('\\', "/");
        return Ok(if text.contains(' ') { format!("\"{text}\"") } else { text });
    }
    Ok(shlex::try_quote(text)?.into_owned())
}
