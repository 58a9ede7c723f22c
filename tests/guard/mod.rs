//! The loop guard, through contexts and rounds as a host uses them.

mod agent;
mod cases;
mod comparing;
mod ladder;
mod legitimate;
mod masks;
mod options;
mod properties;
mod rules;
mod waiting;
