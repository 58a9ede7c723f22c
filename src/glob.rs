//! Name patterns in which `*` matches any run of characters.

/// Whether `name` fits `pattern`, case-sensitively.
///
/// Taking the leftmost match of each literal piece is enough, so nothing backtracks.
pub(crate) fn matches(pattern: &str, name: &str) -> bool {
    let Some((prefix, tail)) = pattern.split_once('*') else {
        return pattern == name;
    };
    let (middle, suffix) = tail.rsplit_once('*').unwrap_or(("", tail));
    let between = name.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(suffix));
    let mut pieces = middle.split('*').filter(|piece| !piece.is_empty());
    between.and_then(|rest| pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1))).is_some()
}

/// Whether `name` fits any of `patterns`.
pub(crate) fn matches_any(patterns: &[String], name: &str) -> bool {
    patterns.iter().any(|pattern| matches(pattern, name))
}
