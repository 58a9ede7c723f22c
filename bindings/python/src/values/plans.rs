//! What a round says of its calls, and what the host answers.

use pyo3::prelude::*;
use pyo3::types::PyTuple;
use sig::{Batch, Decision, Event, GateAction, GateAnswer, Outcome, PlannedCall, Ruling, Step};

use super::{Class, Object, ToPython, json_of, text_of};
use crate::errors::wrong_type;
use crate::names::Named;

static PLANNED_CALL: Class = Class::new("PlannedCall");
static BATCH: Class = Class::new("Batch");
static STEP: Class = Class::new("Step");
static RULING: Class = Class::new("Ruling");
static EVENT: Class = Class::new("Event");
static OUTCOME: Class = Class::new("Outcome");
static GATE_ANSWER: Class = Class::new("GateAnswer");

impl ToPython for PlannedCall {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let (decision, wave, shared_with, refusal, message) = match &self.decision {
            Decision::Run { wave } => ("run", Some(wave), None, None, None),
            Decision::Share { with } => ("share", None, Some(with), None, None),
            Decision::Refuse { reason, message } => ("refuse", None, None, Some(reason.name()), Some(message)),
            other => unreachable!("{other:?} is missing from the Python package"),
        };
        let Self { id, custom, warning, held, .. } = self;
        let (invocation, effect) = (self.invocation.to_python(py)?, self.effect.name());
        let envelope = self.envelope.as_str();
        PLANNED_CALL.make(
            py,
            (id, custom, invocation, effect, decision, wave, shared_with, refusal, message, warning, held, envelope),
        )
    }
}

impl ToPython for Batch {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let timeout = self.timeout.map(|timeout| timeout.as_secs_f64());
        BATCH.make(py, (PyTuple::new(py, &self.calls)?, self.wave, self.ordered, self.source(), timeout))
    }
}

impl ToPython for Step {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let none = || py.None();
        match self {
            Self::Run { batch, .. } => STEP.make(py, ("run", batch.to_python(py)?)),
            Self::Stop { batch, timed_out, .. } => STEP.make(py, ("stop", batch.to_python(py)?, timed_out)),
            Self::Wait { limit, .. } => STEP.make(py, ("wait", none(), false, limit.map(|limit| limit.as_secs_f64()))),
            Self::Held { calls, .. } => STEP.make(py, ("held", none(), false, none(), PyTuple::new(py, calls)?)),
            Self::Done => STEP.make(py, ("done",)),
            other => unreachable!("{other:?} is missing from the Python package"),
        }
    }
}

impl ToPython for Ruling {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let Self { call, verdict, rule, count, message, .. } = self;
        RULING.make(py, (call, verdict.name(), rule.name(), count, message, self.message_for_user()))
    }
}

impl ToPython for Event {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let (call, result, ruling) = (self.call.to_python(py)?, self.result.to_python(py)?, self.ruling.to_python(py)?);
        EVENT.make(py, (self.kind.name(), self.index, call, result, self.timed_out, ruling))
    }
}

impl ToPython for Outcome {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let invocations: Vec<_> = (0..self.calls().len()).map(|index| self.invocation(index).cloned()).collect();
        let (calls, results) = (self.calls().to_python(py)?, self.results().to_python(py)?);
        let (invocations, rulings) = (invocations.to_python(py)?, self.rulings().to_python(py)?);
        OUTCOME.make(py, (calls, results, invocations, self.verdict().name(), rulings, self.notice()))
    }
}

/// A `GateAnswer`, or just its action.
pub fn read_gate_answer(value: &Object<'_>) -> PyResult<GateAnswer> {
    let mut answer = GateAnswer::default();
    if let Ok(action) = value.extract() {
        answer.action = GateAction::named(action)?;
        return Ok(answer);
    }
    let expected = r#"a libsig.GateAnswer, or an action such as "allow""#;
    let fields = GATE_ANSWER.fields_of(value).map_err(|_| wrong_type("the answer", expected, value))?;
    answer.action = fields.named("action")?;
    answer.reason = String::from_utf8_lossy(&text_of("reason", &fields.get("reason")?)?).into();
    answer.args = fields.get::<Option<Object<'_>>>("arguments")?.as_ref().map(json_of).transpose()?;
    Ok(answer)
}
