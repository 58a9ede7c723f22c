//! Waiting: how to tell that a call does it, and how long it has gone on.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::{Deserialize, Serialize};

use super::Attempt;

/// What a round of waiting costs when the clock stands still, as in a trace with no times. Without it an endless
/// poll would never use up its budget.
const UNTIMED_ROUND_MS: u64 = 10_000;
/// The most that one round costs, so that a run resumed the next day is not blocked for its one long gap.
const LONGEST_ROUND_MS: u64 = 60 * 60 * 1000;
/// Longer arguments are a script or a file that mentions sleeping.
const LONGEST_COMMAND: usize = 1024;

/// A stretch of waiting in which nothing has changed.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Wait {
    spent_ms: u64,
    last_ms: u64,
}

impl Wait {
    pub(super) fn begin(now_ms: u64) -> Self {
        Self { spent_ms: 0, last_ms: now_ms }
    }

    pub(super) fn extend(self, now_ms: u64) -> Self {
        let step = if now_ms > self.last_ms { (now_ms - self.last_ms).min(LONGEST_ROUND_MS) } else { UNTIMED_ROUND_MS };
        Self { spent_ms: self.spent_ms.saturating_add(step), last_ms: now_ms }
    }

    pub(super) fn seconds(self) -> u32 {
        (self.spent_ms / 1000).try_into().unwrap_or(u32::MAX)
    }
}

impl Attempt<'_> {
    /// Whether the call lets time pass: its tool is named for that, or it runs a shell's `sleep`.
    pub(super) fn sleeps(&self) -> bool {
        self.invalid.is_none() && (is_named_for_waiting(self.tool) || runs_sleep(self.args))
    }
}

/// `sleep`, `wait_for_job` or `browser.wait`, but not `join_waitlist` or `get_sleep_data`.
fn is_named_for_waiting(tool: &str) -> bool {
    let is = |word: &[u8], name: &[u8]| word.eq_ignore_ascii_case(name);
    let words = || tool.as_bytes().split(|byte| !byte.is_ascii_alphabetic());
    let mut after = words().skip(1);
    words().any(|word| match after.next() {
        None => is(word, b"wait") || is(word, b"sleep"),
        Some(next) => {
            is(word, b"wait") && (is(next, b"for") || is(next, b"until") || tool.as_bytes().starts_with(word))
        }
    })
}

/// `sleep 30` or `Start-Sleep 30` where a command can stand, in raw text or inside a JSON string.
fn runs_sleep(args: &[u8]) -> bool {
    static LEEP: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(b"leep "));
    args.len() <= LONGEST_COMMAND
        && LEEP.find_iter(args).any(|at| {
            let (before, after) = (&args[..at], &args[at + b"leep ".len()..]);
            let after = after.strip_prefix(b"-Seconds ").unwrap_or(after);
            let command_start = before.strip_suffix(b"Start-S").or_else(|| before.strip_suffix(b"s"));
            command_start.is_some_and(opens_command) && is_lone_interval(after)
        })
}

fn opens_command(before: &[u8]) -> bool {
    matches!(
        before.trim_ascii_end(),
        [] | [.., b'"' | b'\'' | b';' | b'&' | b'|' | b'(' | b'{'] | [.., b'\\', b'n'] | [.., b' ', b'd', b'o']
    ) || before.ends_with(b"\n")
}

/// `30`, `0.5` or `2m` and then the end of the command: "sleep 8 hours" is advice.
fn is_lone_interval(text: &[u8]) -> bool {
    let digits = text.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.')).count();
    let rest = match &text[digits..] {
        [b's' | b'm' | b'h', rest @ ..] | rest => rest,
    };
    let next = rest.iter().find(|&&byte| byte != b' ');
    digits > 0 && next.is_none_or(|byte| b"\"';&|)\\\n#".contains(byte))
}
