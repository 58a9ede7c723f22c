//! The registry, views, invocations, contexts and rounds, through the public API.

mod context;
mod dispatch;
mod effectiveness;
mod invocation;
mod open;
mod patterns;
mod plan;
mod properties;
mod registry;
mod round;
mod snapshot;
mod stack;
mod stored;
mod support;
mod threads;
mod view;
