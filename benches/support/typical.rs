//! The step of a typical loop guard, from `benches/peers`.
#![allow(unsafe_code, reason = "it calls a loaded library")]

use std::hint::black_box;

use libloading::Library;

use super::replay::RecordedRound;
use super::{Result, peers};

type Step = fn(tool: &str, args: &str, result: &str) -> [[u8; 32]; 2];

/// It is built twice, because some processors run SHA instructions several times slower among AVX ones.
pub struct TypicalGuards([Library; 2]);

impl TypicalGuards {
    pub const NAMES: [&str; 2] = ["sorted JSON and two SHA-256, native", "the same, portable"];

    pub fn load() -> Result<Self> {
        Ok(Self([peers::load("native")?, peers::load("generic")?]))
    }

    /// For each build, a function that takes the step for every call of a round.
    pub fn steps(&self) -> Result<[impl Fn(&RecordedRound<'_>); 2]> {
        // SAFETY: the function has this type in benches/peers, and what is returned borrows the libraries.
        let [native, portable] = self.0.each_ref().map(|peers| unsafe { peers.get::<Step>("typical_guard_step") });
        Ok([native?, portable?].map(|step| {
            move |round: &RecordedRound<'_>| {
                for call in &round.recorded {
                    black_box(step(&call.tool, &call.args, call.result.as_deref().unwrap_or_default()));
                }
            }
        }))
    }
}
