//! Reads the logs of agents as events, whichever harness or API wrote them. It needs the cargo feature `transcript`.
//!
//! A log holds one or more *runs*, each the conversation of one agent or sub-agent. [`read`] recognises the log's
//! format, pairs each call with its result, and tells a [`Listener`] what happened in each run.
//!
//! ```
//! use sig::transcript::{self, Event, Fault, Listener, ReadOptions};
//!
//! struct ToolNames(Vec<String>);
//!
//! impl Listener for ToolNames {
//!     fn event(&mut self, _run: usize, event: Event) -> Result<(), Fault> {
//!         if let Event::Response(response) = event {
//!             self.0.extend(response.calls.iter().map(|call| call.tool.to_string()));
//!         }
//!         Ok(())
//!     }
//!
//!     fn warning(&mut self, warning: Fault) {
//!         eprintln!("{warning}");
//!     }
//! }
//!
//! let log = r#"[{"role": "assistant", "content": [{"type": "tool_use", "id": "t1", "name": "time", "input": {}}]}]"#;
//! let mut names = ToolNames(Vec::new());
//! transcript::read(log.as_bytes(), &ReadOptions::default(), &mut names)?;
//! assert_eq!(names.0, ["time"]);
//! # Ok::<(), Fault>(())
//! ```

mod agents;
mod content;
mod conversation;
mod event;
mod fault;
mod field;
mod find;
#[cfg(feature = "cli")]
pub(crate) mod for_command;
mod format;
mod formats;
mod pointer;
mod recent;
mod text;
mod values;

pub use event::{Event, Listener, Origin, Response};
pub use fault::Fault;
pub use find::{ReadOptions, read};
pub use format::LogFormat;
pub use pointer::Pointer;
