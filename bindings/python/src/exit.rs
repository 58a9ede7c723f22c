//! Gets daemon threads out of the package before Python ends.
//!
//! Before 3.14, Python ends a daemon thread by unwinding its stack when it next asks for the GIL. That crashes the
//! process if Rust had called the Python code that it was running. So such a thread is put to sleep first.

use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use pyo3::prelude::*;

/// A hook may never return, as when it waits for a person.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

static EXITING_THREAD: OnceLock<ThreadId> = OnceLock::new();
static THREADS_IN_PYTHON: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static IS_IN_PYTHON: Cell<bool> = const { Cell::new(false) };
}

/// Runs `code`, which calls Python code. Once the program is ending, any other thread sleeps here for good.
pub fn calling_python<T>(py: Python<'_>, code: impl FnOnce() -> T) -> T {
    if IS_IN_PYTHON.replace(true) {
        return code();
    }
    if EXITING_THREAD.get().is_some_and(|exiting| *exiting != thread::current().id()) {
        py.detach(|| {
            loop {
                thread::park();
            }
        });
    }
    THREADS_IN_PYTHON.fetch_add(1, Ordering::Relaxed);
    let _leave = Leave;
    code()
}

struct Leave;

impl Drop for Leave {
    fn drop(&mut self) {
        THREADS_IN_PYTHON.fetch_sub(1, Ordering::Relaxed);
        IS_IN_PYTHON.set(false);
    }
}

pub fn register_handler(py: Python<'_>) -> PyResult<()> {
    py.import("atexit")?.call_method1("register", (ExitHandler { has_run: false },)).map(drop)
}

/// It acts when Python drops it, which is after the last handler has run, since the others may need their threads.
#[pyclass(module = "libsig._native")]
struct ExitHandler {
    /// `multiprocessing` drops the handlers in a child without running them.
    has_run: bool,
}

#[pymethods]
impl ExitHandler {
    fn __call__(&mut self) {
        self.has_run = true;
    }
}

impl Drop for ExitHandler {
    fn drop(&mut self) {
        if self.has_run {
            EXITING_THREAD.get_or_init(|| thread::current().id());
            let start = Instant::now();
            while THREADS_IN_PYTHON.load(Ordering::Relaxed) > 0 && start.elapsed() < LONGEST_WAIT {
                Python::attach(|py| py.detach(|| thread::sleep(Duration::from_millis(1))));
            }
        }
    }
}
