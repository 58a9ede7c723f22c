//! The host's gate, rewriter and observer, as the library calls them.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyWeakrefReference};
use sig::RoundOptions;

use crate::exit::calling_python;
use crate::values::{Object, ToPython, plans, results};

/// The hooks of a round and of its child rounds.
pub struct Hooks {
    /// The round's `Settings`. The garbage collector cannot see into a round, so a strong reference could leak a cycle.
    settings: Py<PyWeakrefReference>,
    /// A `KeyboardInterrupt` or the like from a hook, which is raised once the library has returned to its thread.
    escaped: Mutex<Vec<(ThreadId, PyErr)>>,
}

impl Hooks {
    pub fn new(settings: &Object<'_>) -> PyResult<Arc<Self>> {
        Ok(Arc::new(Self { settings: PyWeakrefReference::new(settings)?.unbind(), escaped: Mutex::default() }))
    }

    /// Adds to `options` those hooks that `settings` has.
    pub fn add_to(self: &Arc<Self>, mut options: RoundOptions, settings: &Object<'_>) -> PyResult<RoundOptions> {
        let if_given = |name| settings.getattr(name).map(|hook| (!hook.is_none()).then(|| self.clone()));
        if let Some(hooks) = if_given("gate")? {
            options = options.with_gate(move |call| {
                // Someone who pressed Ctrl-C at a gate's question must not be asked about the next call.
                if hooks.escaped().iter().any(|(thread, _)| *thread == thread::current().id()) {
                    fail();
                }
                hooks.call("gate", |gate| plans::read_gate_answer(&gate.call1((call.to_python(gate.py())?,))?))
            });
        }
        if let Some(hooks) = if_given("rewriter")? {
            options = options.with_rewriter(move |call, result| {
                hooks.call("rewriter", |rewriter| {
                    let result = result.to_python(rewriter.py())?;
                    let answer = rewriter.call1((call.to_python(rewriter.py())?, &result))?;
                    let is_text = answer.is_instance_of::<PyString>();
                    results::read(&if is_text { result.call_method1("with_text", (answer,))? } else { answer })
                })
            });
        }
        if let Some(hooks) = if_given("observer")? {
            options = options.with_observer(move |event| {
                hooks.call("observer", |observer| observer.call1((event.to_python(observer.py())?,)).map(drop));
            });
        }
        Ok(options)
    }

    /// An ordinary exception goes to `sys.unraisablehook`, as from any callback that has no caller to raise it to.
    fn call<T>(&self, name: &str, call: impl FnOnce(&Object<'_>) -> PyResult<T>) -> T {
        let answer = Python::try_attach(|py| {
            let hook = self.settings.bind(py).upgrade()?.getattr(name).ok()?;
            match calling_python(py, || call(&hook)) {
                Ok(answer) => return Some(answer),
                Err(error) if error.is_instance_of::<PyException>(py) => {
                    calling_python(py, || error.write_unraisable(py, Some(&hook)))
                }
                Err(error) => self.escaped().push((thread::current().id(), error)),
            }
            None
        });
        answer.flatten().unwrap_or_else(|| fail())
    }

    pub fn raise_escaped(&self) -> PyResult<()> {
        let own: Vec<_> = self.escaped().extract_if(.., |(thread, _)| *thread == thread::current().id()).collect();
        own.into_iter().next().map_or(Ok(()), |(_, error)| Err(error))
    }

    fn escaped(&self) -> MutexGuard<'_, Vec<(ThreadId, PyErr)>> {
        self.escaped.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The library takes a hook that unwinds to have failed. Unlike a panic, this prints nothing.
fn fail() -> ! {
    std::panic::resume_unwind(Box::new(()))
}
