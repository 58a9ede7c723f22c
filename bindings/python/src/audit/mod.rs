//! Replays one conversation as `sig audit` does. `_audit.py` gives the findings their types.

mod json;

use std::borrow::Cow;
use std::sync::{Arc, Mutex, PoisonError};

use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::{Value, json};
use sig::GuardOptions;
use sig::internal::replay::{Recorder, Replayed, Replayer, Step, Tools};
use sig::internal::transcript::{Fault, LogFormat, ReadOptions};

use crate::errors::{exception, invalid};
use crate::options::guard_options;
use json::Input;

/// A job may try a few sets of options side by side.
const KEPT_REPLAYERS: usize = 8;

/// Returns the runs and the warnings as JSON. `as_data` turns an object of another library into Python's own types.
#[pyfunction]
pub fn audit_as_json(
    messages: &Bound<'_, PyAny>,
    format: Option<&str>,
    at: Option<&str>,
    tools: Option<&Bound<'_, PyAny>>,
    options: &Bound<'_, PyDict>,
    as_data: &Bound<'_, PyAny>,
) -> PyResult<String> {
    let mut read = ReadOptions::default();
    read.format = format.map(log_format).transpose()?;
    read.at = at.map(str::parse).transpose().map_err(|cause| invalid("at", cause))?;
    let tools = tools.map(|tools| Input::of("tools", tools, as_data)).transpose()?;
    let tools = tools.as_ref().map(|tools| tools.json().into());
    let guard = guard_options(Some(options).filter(|options| !options.is_empty()))?;
    let replayer = replayer_for(Settings { read, guard, tools })?;

    let log = Input::of("messages", messages, as_data)?;
    messages.py().detach(|| replay(&replayer, &log)).map_err(|cause| exception("FormatError", &cause))
}

fn replay(replayer: &Replayer, log: &Input<'_>) -> Result<String, String> {
    let mut runs = Vec::new();
    let (mut warnings, outcome) = replayer.replay(log.json(), Verdicts::default, |run| runs.push(run));
    match outcome {
        Ok(()) => {}
        // An empty file is a mistake, but among millions of conversations an empty one is to be expected.
        Err(fault) if fault.is_empty_log() && warnings.is_empty() => warnings.push(fault),
        // The warning is that the only line is cut off.
        Err(fault) if fault.is_empty_log() => return Err("not JSON: the text ends inside a value".into()),
        Err(fault) => return Err(log.describe(&fault)),
    }
    runs.sort_by_key(|run| run.number);
    let runs: Vec<_> = runs.into_iter().map(run_as_json).collect();
    let warnings: Vec<_> = warnings.iter().map(|warning| log.describe(warning)).collect();
    Ok(serde_json::to_string(&(runs, warnings)).expect("they hold only strings and numbers"))
}

fn run_as_json(Replayed { number, origin, counts, recorder }: Replayed<Verdicts>) -> Value {
    let mut run = json!(counts);
    run["run"] = number.into();
    run["agent"] = origin.agent.into();
    run["format"] = origin.format.name().into();
    run["verdicts"] = recorder.0.into();
    run
}

#[derive(Default)]
struct Verdicts(Vec<Value>);

impl Recorder for Verdicts {
    fn step(&mut self, step: &Step<'_>) -> Result<(), Fault> {
        self.0.extend(step.reported_verdicts().map(|verdict| json!(verdict)));
        Ok(())
    }
}

#[derive(PartialEq)]
struct Settings<'a> {
    read: ReadOptions,
    guard: GuardOptions,
    tools: Option<Cow<'a, [u8]>>,
}

/// Compiling masks or reading a list of tools takes longer than most audits, so the latest few are kept.
fn replayer_for(settings: Settings<'_>) -> PyResult<Arc<Replayer>> {
    static KEPT: Mutex<Vec<(Settings<'static>, Arc<Replayer>)>> = Mutex::new(Vec::new());
    // No Python code may run under the lock, so an error becomes an exception after it.
    let find_or_make = || -> Result<_, (&str, String)> {
        let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, replayer)) = kept.iter().find(|(known, _)| *known == settings) {
            return Ok(replayer.clone());
        }
        let Settings { read, guard, tools } = settings;
        let mut declared = Tools::default();
        if let Some(tools) = &tools {
            declared.load(&tools[..]).map_err(|fault| ("tools", fault.message().into()))?;
        }
        let replayer = Replayer::new(read.clone(), guard.clone(), declared);
        let replayer = Arc::new(replayer.map_err(|error| ("options", error.to_string()))?);
        kept.truncate(KEPT_REPLAYERS - 1);
        let tools = tools.map(|tools| tools.into_owned().into());
        kept.insert(0, (Settings { read, guard, tools }, replayer.clone()));
        Ok(replayer)
    };
    find_or_make().map_err(|(name, cause)| invalid(name, cause))
}

fn log_format(name: &str) -> PyResult<LogFormat> {
    LogFormat::ALL.iter().copied().find(|format| format.name() == name).ok_or_else(|| {
        let known: Vec<_> = LogFormat::ALL.iter().map(|format| format.name()).collect();
        invalid("format", format_args!("{name:?} is none of {}", known.join(", ")))
    })
}
