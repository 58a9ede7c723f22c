//! Name patterns in which `*` matches any run of characters.

use hashbrown::HashSet;

/// A list of patterns. Exact names are looked up, so a long list of them costs no more for each name than a short one.
#[derive(Clone, Debug)]
pub(crate) struct Patterns {
    exact: HashSet<String>,
    with_stars: Vec<String>,
}

impl Patterns {
    pub(crate) fn new(patterns: &[String]) -> Self {
        let (with_stars, exact): (Vec<_>, _) = patterns.iter().cloned().partition(|pattern| pattern.contains('*'));
        Self { exact: exact.into_iter().collect(), with_stars }
    }

    /// Whether `name` fits any of them.
    pub(crate) fn matches(&self, name: &str) -> bool {
        self.exact.contains(name) || self.with_stars.iter().any(|pattern| matches(pattern, name))
    }
}

/// Whether `name` fits `pattern`, case-sensitively.
///
/// Taking the leftmost match of each literal piece is enough, so nothing backtracks.
fn matches(pattern: &str, name: &str) -> bool {
    let Some((prefix, tail)) = pattern.split_once('*') else {
        return pattern == name;
    };
    let (middle, suffix) = tail.rsplit_once('*').unwrap_or(("", tail));
    let between = name.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(suffix));
    let mut pieces = middle.split('*').filter(|piece| !piece.is_empty());
    between.and_then(|rest| pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1))).is_some()
}
