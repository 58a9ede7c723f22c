//! The command line, and the files that it names.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser};
use serde_json::Value;

use super::console::fault_in;
use super::hook::Hook;
use crate::replay::{Replayer, Tools};
use crate::transcript::for_command::{decoded, line_breaks, parse_json};
use crate::transcript::{Fault, LogFormat, Pointer, ReadOptions};
use crate::{GuardOptions, Rule, Threshold};

const MAX_CONFIG_BYTES: u64 = 16 << 20;

/// Signatures of tool calls, and a loop guard for LLM agents: on their logs, or as they run
#[derive(Parser)]
#[command(name = "sig", version, max_term_width = 120)]
pub enum Command {
    /// Print a call's signature as 16 hex digits
    Hash {
        /// The tool's name
        tool: String,
        /// Its arguments, as JSON
        #[arg(allow_hyphen_values = true)]
        args: OsString,
    },
    /// Replay logs through the loop guard, and report what it would have done
    #[command(after_help = after_help())]
    Audit(Box<Audit>),
    /// Guard Claude Code, Codex, Gemini CLI or Qwen Code as it runs
    #[command(subcommand)]
    Hook(Hook),
}

#[derive(Args)]
pub struct Audit {
    /// Files or folders of logs, which may be .gz or .zst; `-`, or none, for standard input
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The logs' format [default: recognised in each file]
    #[arg(long, value_parser = log_format())]
    format: Option<LogFormat>,
    /// Where the message list is, such as /traj; each top-level value is then a run
    #[arg(long, value_name = "JSON-POINTER")]
    at: Option<Pointer>,
    /// An MCP tools/list result, whose annotations give the tools' effects; may be repeated
    #[arg(long, value_name = "FILE")]
    tools: Vec<PathBuf>,
    /// How many files to work on at once [default: one for each core]
    #[arg(long = "jobs", short = 'j', value_name = "N")]
    pub threads: Option<NonZeroUsize>,

    /// Print a line of JSON for each run, in place of the report
    #[arg(long, help_heading = "Report")]
    pub json: bool,
    /// Also write a page on which each call can be opened
    #[arg(long, value_name = "FILE", help_heading = "Report")]
    pub html: Option<PathBuf>,
    /// How many of the worst runs to show [default: 5, and 100 on the page]
    #[arg(long, value_name = "N", help_heading = "Report")]
    pub top: Option<usize>,
    /// Name each file in a folder that was skipped, and say why
    #[arg(long, help_heading = "Report")]
    pub show_skipped: bool,

    #[command(flatten)]
    guard: GuardFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Guard")]
struct GuardFlags {
    /// The guard's options, as TOML or, if the name ends in .json, as JSON; flags override it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Warn when a rule's count reaches N; may be repeated
    #[arg(long, value_name = "RULE=N", value_parser = rule_threshold)]
    warn: Vec<(Rule, Threshold)>,
    /// Refuse the next such call once a rule's count has reached N; may be repeated
    #[arg(long, value_name = "RULE=N", value_parser = rule_threshold)]
    block: Vec<(Rule, Threshold)>,
    /// Stop a run after N blocked rounds
    #[arg(long, value_name = "N", value_parser = threshold)]
    stop_after: Option<Threshold>,
    /// Stop a run N rounds after the last user message
    #[arg(long, value_name = "N", value_parser = threshold)]
    max_rounds: Option<Threshold>,
    /// Leave these tools alone; `*` matches any text; may be repeated
    #[arg(long, value_name = "PATTERN")]
    exempt: Vec<String>,
    /// Ignore these parts of results when comparing them; may be repeated
    #[arg(long, value_name = "REGEX")]
    mask: Vec<String>,
    /// Warn in place of blocking or stopping
    #[arg(long)]
    warn_only: bool,
}

fn after_help() -> String {
    let rules: Vec<_> = Rule::ALL.iter().map(|rule| rule.name()).collect();
    format!(
        "The guard's N is a count, `off` or `default`. RULE is one of: {}.\n\n\
         The exit status is 1 if the guard would have refused a call, 2 if some input could not be read, or else 0.",
        rules.join(", ")
    )
}

fn log_format() -> impl TypedValueParser<Value = LogFormat> {
    let formats = || LogFormat::ALL.iter().copied();
    PossibleValuesParser::new(formats().map(LogFormat::name))
        .map(move |name| formats().find(|format| format.name() == name).expect("only a format's name gets here"))
}

fn threshold(text: &str) -> serde_json::Result<Threshold> {
    serde_json::from_value(text.parse::<u64>().map_or_else(|_| Value::from(text), Value::from))
}

fn rule_threshold(text: &str) -> anyhow::Result<(Rule, Threshold)> {
    let (rule, count) = text.split_once('=').ok_or_else(|| anyhow::anyhow!("expected RULE=N, such as repeat=4"))?;
    Ok((rule.parse()?, threshold(count)?))
}

impl Audit {
    pub fn replayer(&self) -> anyhow::Result<Replayer> {
        let guard = self.guard.options()?;
        let mut tools = Tools::default();
        for path in &self.tools {
            let loaded = File::open(path).map_err(Fault::from).and_then(|file| tools.load(file));
            loaded.map_err(|fault| anyhow::anyhow!(fault_in(path.display(), &fault)))?;
        }
        Ok(Replayer::new(ReadOptions { format: self.format, at: self.at.clone() }, guard, tools)?)
    }
}

impl GuardFlags {
    fn options(&self) -> anyhow::Result<GuardOptions> {
        let mut options = match &self.config {
            Some(path) => load_config(path).map_err(|fault| anyhow::anyhow!(fault_in(path.display(), &fault)))?,
            None => GuardOptions::default(),
        };
        for &(rule, count) in &self.warn {
            options.thresholds.entry(rule).or_default().warn = count;
        }
        for &(rule, count) in &self.block {
            options.thresholds.entry(rule).or_default().block = count;
        }
        options.stop_after = self.stop_after.unwrap_or(options.stop_after);
        options.max_rounds = self.max_rounds.unwrap_or(options.max_rounds);
        options.exempt.extend_from_slice(&self.exempt);
        options.masks.extend_from_slice(&self.mask);
        options.warn_only |= self.warn_only;
        Ok(options)
    }
}

pub fn load_config(path: &Path) -> Result<GuardOptions, Fault> {
    let mut text = String::new();
    if decoded(File::open(path)?).take(MAX_CONFIG_BYTES + 1).read_to_string(&mut text)? as u64 > MAX_CONFIG_BYTES {
        return Err(Fault::new(format!("the file is over the limit of {} MiB", MAX_CONFIG_BYTES >> 20)));
    }
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
        return parse_json(&text);
    }
    toml::from_str(&text).map_err(|error| {
        let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
        Fault::new(error.message()).at(1 + line_breaks(before))
    })
}
