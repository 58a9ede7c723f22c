//! Tells whether a call does nothing but let time pass.

use std::sync::LazyLock;

use memchr::memmem::Finder;

/// Longer arguments are a script or a file that only mentions sleeping.
const LONGEST_COMMAND: usize = 1024;

/// It is true of `sleep`, `wait_for_job` and `browser.wait`, but not of `join_waitlist` or `get_sleep_data`.
pub(super) fn is_named_for_waiting(tool: &str) -> bool {
    let is = |word: &[u8], name: &[u8]| word.eq_ignore_ascii_case(name);
    let words = || tool.as_bytes().split(|byte| !byte.is_ascii_alphabetic());
    let mut after = words().skip(1);
    // Most names are ruled out by the lack of two letters.
    let has_letters = tool.as_bytes().windows(2).any(|pair| matches!(&[pair[0] | 0x20, pair[1] | 0x20], b"wa" | b"sl"));
    has_letters
        && words().any(|word| match after.next() {
            None => is(word, b"wait") || is(word, b"sleep"),
            Some(next) => {
                is(word, b"wait") && (is(next, b"for") || is(next, b"until") || tool.as_bytes().starts_with(word))
            }
        })
}

/// Whether `sleep 30` or `Start-Sleep 30` stands where a command can, in raw text or inside a JSON string.
pub(super) fn runs_sleep(args: &[u8]) -> bool {
    static LEEP: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(b"leep "));
    args.len() <= LONGEST_COMMAND
        && LEEP.find(args).is_some()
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

/// Whether the command ends after an interval such as `30`, `0.5` or `2m`. "sleep 8 hours" is advice, not a command.
fn is_lone_interval(text: &[u8]) -> bool {
    let digits = text.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.')).count();
    let rest = match &text[digits..] {
        [b's' | b'm' | b'h', rest @ ..] | rest => rest,
    };
    let next = rest.iter().find(|&&byte| byte != b' ');
    digits > 0 && next.is_none_or(|byte| b"\"';&|)\\\n#".contains(byte))
}
