//! The state machine of a round. `_round.py` documents it, and drives it.

use std::sync::{Arc, OnceLock};

use pyo3::prelude::*;
use pyo3::types::PyString;
use sig::internal::Driving;
use sig::{Cancel, PlannedCall, RoundOptions};

use crate::call;
use crate::context::Context;
use crate::errors::{invalid, to_python};
use crate::hooks::Hooks;
use crate::names::Named;
use crate::registry::View;
use crate::values::{Fields, Object, ToPython, duration, milliseconds, plans, read_all, results, text_of};

/// It is made empty and then begun, so that wherever Ctrl-C strikes, Python holds the round and can finish it.
#[pyclass(frozen, module = "libsig._native")]
pub struct Round {
    round: OnceLock<sig::Round>,
    options: RoundOptions,
    hooks: Arc<Hooks>,
}

impl Round {
    fn begun(&self) -> &sig::Round {
        self.round.get().expect("a round is begun before the host gets it")
    }

    fn planned(&self, index: usize) -> PyResult<PlannedCall> {
        self.begun().call(index).ok_or_else(|| invalid("index", format_args!("the round has no call {index}")))
    }

    /// For whatever may run the host's hooks.
    fn change<T>(&self, change: impl FnOnce(&sig::Round) -> sig::Result<T>) -> PyResult<T> {
        let changed = change(self.begun());
        self.hooks.raise_escaped()?;
        changed.map_err(to_python)
    }

    fn begin(&self, round: sig::Result<sig::Round>) -> PyResult<()> {
        let begun = round.map(|round| drop(self.round.set(round)));
        self.hooks.raise_escaped()?;
        begun.map_err(to_python)
    }
}

#[pymethods]
impl Round {
    #[new]
    fn new(settings: &Object<'_>) -> PyResult<Self> {
        let fields = Fields(settings);
        let mut options = RoundOptions::default().with_cancel(&Cancel::new());
        options.time_ms = milliseconds("time", fields.get("time")?)?;
        options.max_parallel = fields.get::<Option<_>>("max_parallel")?.unwrap_or_default();
        options.timeout = fields.duration("timeout")?;
        options.total_timeout = fields.duration("total_timeout")?;
        options.grace = fields.duration("grace")?;
        options.max_result_bytes = fields.get("max_result_bytes")?;
        let hooks = Hooks::new(settings)?;
        Ok(Self { round: OnceLock::new(), options: hooks.add_to(options, settings)?, hooks })
    }

    /// An empty round with the same options and hooks, to be begun with `plan_children`.
    fn for_children(&self) -> Self {
        Self { round: OnceLock::new(), options: self.options.clone(), hooks: self.hooks.clone() }
    }

    fn plan(&self, context: &Context, view: Option<&View>, calls: &Object<'_>) -> PyResult<()> {
        self.begin(context.0.plan(view.map(|view| &view.0), &read_all(calls, call::read)?, &self.options))
    }

    fn open(&self, context: &Context, view: Option<&View>) -> PyResult<()> {
        self.begin(context.0.open(view.map(|view| &view.0), &self.options))
    }

    fn plan_children(&self, parent: &Self, index: usize, calls: &Object<'_>) -> PyResult<()> {
        self.begin(parent.begun().plan_children(index, &read_all(calls, call::read)?))
    }

    fn restore(&self, snapshot: &Object<'_>, view: Option<&View>) -> PyResult<Context> {
        let restored = sig::Round::restore(text_of("snapshot", snapshot)?, view.map(|view| &view.0), &self.options);
        let (context, round) = restored.map_err(to_python)?;
        self.begin(Ok(round)).map(|()| Context(context))
    }

    fn is_begun(&self) -> bool {
        self.round.get().is_some()
    }

    fn calls<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        Driving(self.begun()).plan().0.to_python(py)
    }

    fn batches<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        Driving(self.begun()).plan().1.to_python(py)
    }

    fn call<'py>(&self, py: Python<'py>, index: usize) -> PyResult<Object<'py>> {
        self.planned(index)?.to_python(py)
    }

    fn tool_of(&self, index: usize) -> PyResult<String> {
        Ok(self.planned(index)?.invocation.tool.to_string())
    }

    fn verdict(&self) -> &'static str {
        self.begun().verdict().name()
    }

    fn add(&self, call: &Object<'_>) -> PyResult<usize> {
        let call = call::read(call)?;
        self.change(|round| round.add(&call))
    }

    fn seal(&self) -> PyResult<()> {
        self.begun().seal();
        self.hooks.raise_escaped()
    }

    fn decide(&self, index: usize, answer: &Object<'_>) -> PyResult<()> {
        let answer = plans::read_gate_answer(answer)?;
        self.change(|round| round.decide(index, &answer))
    }

    fn start(&self, index: usize) -> PyResult<()> {
        self.change(|round| round.start(index))
    }

    fn complete(&self, index: usize, result: &Object<'_>) -> PyResult<()> {
        let (result, details) = results::read_leniently(result)?;
        self.change(|round| round.complete(index, result)).and(details)
    }

    fn retry<'py>(&self, index: usize, failure: &Object<'py>) -> PyResult<Object<'py>> {
        let result = results::read(failure)?;
        self.change(|round| round.retry(index, result))?.to_python(failure.py())
    }

    fn abandon(&self, index: usize, reason: &Bound<'_, PyString>) -> PyResult<()> {
        self.change(|round| round.abandon(index, &reason.to_string_lossy()))
    }

    fn step<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.change(|round| Ok(round.step()))?.to_python(py)
    }

    /// The position and the invocation of each of the batch's calls, and whether the batch needs a thread.
    fn claim_batch<'py>(&self, py: Python<'py>, first_call: usize) -> PyResult<(Vec<(usize, Object<'py>)>, bool)> {
        let (calls, needs_thread) = Driving(self.begun()).claim_batch(first_call).map_err(to_python)?;
        let calls = calls.iter().map(|(index, invocation)| Ok((*index, invocation.to_python(py)?)));
        Ok((calls.collect::<PyResult<_>>()?, needs_thread))
    }

    /// Answers a batch whose tools have no code.
    fn refuse_batch(&self, first_call: usize) -> PyResult<()> {
        self.change(|round| Driving(round).run_batch(first_call))
    }

    fn end_batch(&self, first_call: usize, failure: Option<&Bound<'_, PyString>>) -> PyResult<()> {
        let failure = failure.map(|failure| failure.to_string_lossy());
        self.change(|round| Driving(round).end_batch(first_call, failure.as_deref()))
    }

    fn is_cancelled(&self, index: usize) -> bool {
        Driving(self.begun()).is_cancelled(index)
    }

    fn cancel(&self) {
        self.options.cancel.iter().for_each(Cancel::trip);
    }

    fn interrupt(&self, reason: &Bound<'_, PyString>) -> PyResult<()> {
        self.begun().interrupt(&reason.to_string_lossy());
        self.hooks.raise_escaped()
    }

    fn advance(&self, seconds: f64) -> PyResult<()> {
        self.begun().advance(duration("time", Some(seconds))?.unwrap_or_default());
        self.hooks.raise_escaped()
    }

    fn snapshot(&self) -> PyResult<String> {
        self.begun().snapshot().map_err(to_python)
    }

    fn suspend(&self) -> PyResult<String> {
        self.change(sig::Round::suspend)
    }

    fn finish<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let outcome = self.begun().finish();
        self.hooks.raise_escaped()?;
        outcome.to_python(py)
    }
}
