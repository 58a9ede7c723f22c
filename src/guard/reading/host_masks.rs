//! The search for the masks that a host gives.

use regex_automata::nfa::thompson::WhichCaptures;
use regex_syntax::hir::Hir;

use crate::{Error, Result};

fn too_large(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("the masks are too large to compile: {cause}"))
}

#[cfg(not(target_os = "unknown"))]
#[derive(Clone, Debug)]
pub(crate) struct HostMasks(regex_automata::meta::Regex);

#[cfg(not(target_os = "unknown"))]
impl HostMasks {
    pub(crate) fn new(any_mask: &Hir) -> Result<Self> {
        use regex_automata::meta::Regex;

        let config = Regex::config().utf8_empty(false).which_captures(WhichCaptures::Implicit);
        Regex::builder().configure(config).build_from_hir(any_mask).map(Self).map_err(too_large)
    }

    pub(super) fn without_matches(&self, text: &[u8]) -> Vec<u8> {
        let mut kept = Vec::with_capacity(text.len());
        self.0.split(text).for_each(|between| kept.extend_from_slice(&text[between]));
        kept
    }
}

#[cfg(target_os = "unknown")]
pub(crate) use lazy_dfa::HostMasks;

/// Users download the WebAssembly core, so it has only the engine that the one above nearly always chooses.
#[cfg(target_os = "unknown")]
mod lazy_dfa {
    use std::sync::{Arc, Mutex};

    use regex_automata::MatchKind;
    use regex_automata::hybrid::dfa::DFA;
    use regex_automata::hybrid::regex::{Cache, Regex};
    use regex_automata::nfa::thompson::NFA;

    use super::{Hir, Result, WhichCaptures, too_large};
    use crate::sync::lock;

    /// The default of the engine above.
    const MAX_NFA_BYTES: usize = 10 << 20;

    #[derive(Clone, Debug)]
    pub(crate) struct HostMasks(Arc<(Regex, Mutex<Cache>)>);

    impl HostMasks {
        pub(crate) fn new(any_mask: &Hir) -> Result<Self> {
            // One automaton finds where a match ends, and another reads back from there to its start.
            let build = |is_reverse, match_kind| {
                let config = NFA::config().utf8(false).reverse(is_reverse).which_captures(WhichCaptures::None);
                let config = config.nfa_size_limit(Some(MAX_NFA_BYTES));
                let nfa = NFA::compiler().configure(config).build_from_hir(any_mask).map_err(too_large)?;
                let config = DFA::config().match_kind(match_kind).skip_cache_capacity_check(true);
                DFA::builder().configure(config).build_from_nfa(nfa).map_err(too_large)
            };
            let (forward, reverse) = (build(false, MatchKind::LeftmostFirst)?, build(true, MatchKind::All)?);
            let regex = Regex::builder().build_from_dfas(forward, reverse);
            let cache = Mutex::new(regex.create_cache());
            Ok(Self(Arc::new((regex, cache))))
        }

        pub(in crate::guard::reading) fn without_matches(&self, text: &[u8]) -> Vec<u8> {
            let (regex, cache) = &*self.0;
            let (mut kept, mut from) = (Vec::with_capacity(text.len()), 0);
            for found in regex.find_iter(&mut lock(cache), text) {
                kept.extend_from_slice(&text[from..found.start()]);
                from = found.end();
            }
            kept.extend_from_slice(&text[from..]);
            kept
        }
    }
}
