//! `sig hook`, as a process that is given events. `tests/harnesses` runs it inside the real harnesses.

mod agents;
mod faults;
mod guarding;
mod host;
mod settings;
