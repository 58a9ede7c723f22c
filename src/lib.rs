//! The tool layer of an LLM agent.
//!
//! The host hands over its tools, and the calls of one model response: a *round*. libsig decides which calls run,
//! answers every call exactly once, remembers what happened, and says when the agent is going in circles. It does no
//! I/O, logs nothing and starts no thread unless asked.
//!
//! A host that has its own dispatcher can take the loop guard alone, one call at a time: see [`Guard`].
//!
//! ```
//! use sig::{Call, Context, Declaration, Effect, Filter, Job, Registry, RoundOptions, Status, ToolResult, Verdict};
//!
//! let registry = Registry::new();
//! let echo = Declaration::new("echo", "Repeats its arguments.", r#"{"type":"object"}"#).with_effect(Effect::Read);
//! registry.register(echo, |job: &Job| ToolResult::ok(job.args()))?;
//!
//! let view = registry.view(&Filter::default());
//! let context = Context::default();
//! let calls = [Call::new("echo", r#"{"n":1}"#), Call::new("echo", r#"{ "n": 1.0 }"#), Call::new("ecko", "{}")];
//! let outcome = context.dispatch(&view, &calls, &RoundOptions::default())?;
//!
//! let [ran, shared, refused] = outcome.results() else { panic!("there is one result for each call") };
//! assert_eq!((ran.status, shared.from_cache, refused.status), (Status::Ok, true, Status::Refused));
//! assert_eq!(outcome.verdict(), Verdict::Proceed);
//! # Ok::<(), sig::Error>(())
//! ```

// Bare WebAssembly would export the whole C ABI, so it is built without, and what only C calls is then unused.
#![cfg_attr(target_os = "unknown", allow(dead_code, unused_imports))]

mod call;
#[cfg(feature = "cli")]
mod command;
mod context;
mod envelope;
mod error;
#[cfg(not(target_os = "unknown"))]
mod ffi;
mod glob;
mod guard;
#[cfg(feature = "transcript")]
mod harness;
#[doc(hidden)]
pub mod internal;
mod invocation;
mod json;
pub mod limits;
mod platform;
mod provider;
mod registry;
#[cfg(feature = "cli")]
mod replay;
mod result;
mod round;
mod signature;
mod simd;
mod snapshot;
mod sync;
mod time;
#[cfg(feature = "transcript")]
mod transcript;

pub use call::{Call, Effect};
pub use context::{Context, ContextOptions, Effectiveness, Pattern, PatternKind, Record, Tuning};
pub use envelope::Envelope;
pub use error::{Error, ErrorKind, Result};
pub use guard::{Guard, GuardCall, GuardOptions, Rule, Ruling, Threshold, Thresholds, Verdict};
pub use invocation::{Invocation, InvocationId};
pub use provider::{
    Format, McpOptions, McpTools, Omitted, RenderOptions, RenderedTools, ResultOptions, parse_mcp_result,
};
pub use registry::{Access, Declaration, Entry, Filter, Mode, Registry, RegistryOptions, View};
pub use result::{Completeness, Metadata, Part, Status, ToolResult};
pub use round::{
    Batch, BatchError, Cancel, Decision, Event, EventKind, GateAction, GateAnswer, HostRun, Job, Outcome, PlannedCall,
    Refusal, Rejected, Round, RoundOptions, Source, Step, Tool,
};
pub use signature::{canonical, dedup, detect_loops, equivalent, signature, signatures, similarity, unique};

/// Compiles and runs the code of the manual's pages.
#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
#[doc = include_str!("../docs/tools.md")]
struct Manual;
