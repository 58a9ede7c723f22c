//! What the model is told: what it repeated, and what to try.

use std::fmt::{self, Write};

use super::{Attempt, Rule, Ruling, Verdict};

/// The bytes quoted of a tool's name, and of its arguments.
const NAME_BYTES: usize = 64;
const ARGS_BYTES: usize = 96;
/// The messages in one notice.
const MOST_MESSAGES: usize = 3;

impl Ruling {
    #[cold]
    pub(super) fn new(call: usize, verdict: Verdict, rule: Rule, count: u32, attempt: &Attempt<'_>) -> Self {
        let lead = match verdict {
            Verdict::Proceed | Verdict::Warn => "Warning",
            Verdict::Block => "Not run",
            Verdict::Stop => "No call will run until the user replies",
        };
        let message = format!("{lead}: {}. {}", evidence(rule, count, attempt), advice(rule, verdict));
        Self { call, verdict, rule, count, message }
    }
}

fn evidence(rule: Rule, count: u32, attempt: &Attempt<'_>) -> String {
    let (call, tool) = (quote_call(attempt), Excerpt(attempt.tool.as_bytes(), NAME_BYTES));
    let (times, rounds) = (counted(count, "time"), counted(count, "round"));
    match rule {
        Rule::Repeat => format!("{call} has given the same result {times}, with nothing new in between"),
        Rule::NoProgress => format!("for {rounds} you have only repeated calls such as {call}, to the same results"),
        Rule::Recurring => format!("you keep coming back to {call}, and it has given the same result {times}"),
        Rule::UnchangedFailure => format!("{call} has failed in the same way {times}, and you have changed nothing"),
        Rule::Resend => format!("you have called {call} {times}, and each call acts on the outside world"),
        Rule::SameAnswer => format!("`{tool}` has given the same result {times}, though you varied the arguments"),
        Rule::SimilarFailure => format!("for {rounds} your calls, the latest to `{tool}`, have failed in the same way"),
        Rule::Reread => format!("for {rounds} `{tool}` has returned only lines that you had already seen"),
        Rule::InvalidCalls => format!("for {rounds} you have called unknown tools or sent invalid arguments"),
        Rule::LongWait => format!("you have waited {} on {call}, and nothing has changed", span(count)),
        Rule::IgnoredBlocks => format!("you went on repeating yourself after {rounds} of refused calls"),
        Rule::MaxRounds => format!("you have used {rounds} of tool calls, and the number is limited"),
    }
}

fn advice(rule: Rule, verdict: Verdict) -> &'static str {
    match rule {
        Rule::MaxRounds if verdict == Verdict::Warn => "Finish in your next response, and tell the user what is left.",
        Rule::MaxRounds | Rule::IgnoredBlocks => "Tell the user what you have done and what is in the way.",
        Rule::Repeat | Rule::NoProgress | Rule::Recurring => {
            "Use what you already have, try a different approach, or tell the user what is in the way."
        }
        Rule::UnchangedFailure => "Fix the cause before you run it again.",
        Rule::Resend => "Do not send it again: check whether it took effect, or ask the user.",
        Rule::SameAnswer | Rule::SimilarFailure => {
            "Rewording is unlikely to help: read the result for the cause, and take a different approach."
        }
        Rule::Reread => "Work from what you have read, or look somewhere else.",
        Rule::InvalidCalls => "Use only the tools that you were given, with arguments that fit their schemas.",
        Rule::LongWait => "Find out whether it is stuck, or tell the user.",
    }
}

fn counted(count: u32, unit: &str) -> String {
    format!("{count} {unit}{}", if count == 1 { "" } else { "s" })
}

fn span(seconds: u32) -> String {
    if seconds < 120 { counted(seconds, "second") } else { counted(seconds / 60, "minute") }
}

fn quote_call(attempt: &Attempt<'_>) -> String {
    let (tool, args) = (Excerpt(attempt.tool.as_bytes(), NAME_BYTES), attempt.args.trim_ascii());
    if args.is_empty() { format!("`{tool}`") } else { format!("`{tool} {}`", Excerpt(args, ARGS_BYTES)) }
}

/// The start of a text, on one line, and unable to end its quotes, open a tag or drive a terminal.
struct Excerpt<'a>(&'a [u8], usize);

impl fmt::Display for Excerpt<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(text, most) = *self;
        // Four bytes more, so that a character is never cut in two before the limit is reached.
        let head = String::from_utf8_lossy(&text[..text.len().min(most + 4)]);
        let mut quoted = String::new();
        for character in head.chars() {
            if quoted.len() >= most {
                quoted.push('…');
                break;
            }
            match character {
                '"' | '\'' | '\\' => quoted.push(character),
                '`' | '<' => write!(quoted, "{}", character.escape_unicode())?,
                _ => write!(quoted, "{}", character.escape_debug())?,
            }
        }
        formatter.write_str(&quoted)
    }
}

/// The round's notice: its few gravest messages, each once, a line apart.
pub(crate) fn notice(rulings: &[Ruling]) -> Option<String> {
    let mut messages: Vec<&str> = Vec::new();
    for verdict in [Verdict::Stop, Verdict::Block, Verdict::Warn] {
        for ruling in rulings.iter().filter(|ruling| ruling.verdict == verdict) {
            if messages.contains(&ruling.message.as_str()) {
                continue;
            }
            if messages.len() == MOST_MESSAGES {
                return Some(messages.join("\n") + "\nThe same goes for other calls in this round.");
            }
            messages.push(&ruling.message);
        }
    }
    (!messages.is_empty()).then(|| messages.join("\n"))
}
