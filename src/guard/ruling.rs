//! What the guard tells the host and the model.

use serde::{Deserialize, Serialize};

use super::quote::Quote;
use super::reading::Attempt;
use super::rules::Scope;
use super::{Rule, Verdict};

/// The most messages in one notice.
const MOST_MESSAGES: usize = 3;
/// The last line of a notice that leaves messages out.
const AND_MORE: &str = "The same goes for other calls in this round.";

/// A verdict on one call, with its reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ruling {
    /// The call's position in its round. It is 0 from a [`Guard`](crate::Guard), which takes calls singly.
    pub call: usize,
    /// What the guard did.
    pub verdict: Verdict,
    /// The rule that fired.
    pub rule: Rule,
    /// How often the evidence was seen. For [`Rule::LongWait`], the seconds waited.
    pub count: u32,
    /// For the model: what it repeated, and what to try.
    pub message: String,
}

impl Ruling {
    /// For a stop, what to show the user. [`message`](Self::message) speaks to the model, and would puzzle a person.
    pub fn message_for_user(&self) -> Option<&str> {
        self.fixed_message_for_user()
    }

    /// The same, for C, which keeps it longer than the ruling.
    pub(crate) fn fixed_message_for_user(&self) -> Option<&'static str> {
        match self.rule.spec().scope {
            Scope::WholeRun { message_for_user } if self.verdict == Verdict::Stop => Some(message_for_user),
            _ => None,
        }
    }
}

/// A ruling without its message. It holds no text, so it can be saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Judgement {
    pub verdict: Verdict,
    pub rule: Rule,
    pub count: u32,
}

impl Judgement {
    /// The ruling on the call at `position`. Its message quotes `attempt`, if the call's text is at hand.
    #[cold]
    pub(crate) fn to_ruling(self, position: usize, attempt: Option<&Attempt<'_>>) -> Ruling {
        self.worded(position, &attempt.map_or(Quote::SomeCall, Quote::Text))
    }

    pub(crate) fn worded(self, position: usize, call: &Quote<'_>) -> Ruling {
        let Self { verdict, rule, count } = self;
        let message = [self.lead(), &(rule.spec().message)(verdict, count, call)].concat();
        Ruling { call: position, verdict, rule, count, message }
    }

    /// Whether `text` holds this ruling's message.
    ///
    /// It looks for the first words and the advice at the end. The call that is quoted between them may have been
    /// escaped or spelled anew on its way.
    pub(super) fn is_quoted_in(self, text: &[u8]) -> bool {
        let holds = |part: &str| memchr::memmem::find(text, part.as_bytes()).is_some();
        holds(self.lead()) && self.to_ruling(0, None).message.rsplit(". ").next().is_some_and(holds)
    }

    fn lead(self) -> &'static str {
        match self.verdict {
            Verdict::Proceed | Verdict::Warn => "Warning: ",
            Verdict::Block => "Not run: ",
            Verdict::Stop => "No call will run until the user replies: ",
        }
    }
}

/// The round's notice: a few of its messages, the most severe first, each once and on a line of its own.
pub(crate) fn notice(rulings: &[Ruling]) -> Option<String> {
    let mut messages: Vec<&str> = Vec::new();
    for verdict in [Verdict::Stop, Verdict::Block, Verdict::Warn] {
        for ruling in rulings.iter().filter(|ruling| ruling.verdict == verdict) {
            if messages.contains(&ruling.message.as_str()) {
                continue;
            }
            if messages.len() == MOST_MESSAGES {
                return Some(messages.join("\n") + "\n" + AND_MORE);
            }
            messages.push(&ruling.message);
        }
    }
    (!messages.is_empty()).then(|| messages.join("\n"))
}

/// Whether `text` is a notice and nothing more: each line opens as a message does, and has some rule's advice.
#[cfg(feature = "transcript")]
pub(crate) fn is_notice(text: &str) -> bool {
    let is_message = |line: &str| {
        [Verdict::Warn, Verdict::Block, Verdict::Stop].into_iter().any(|verdict| {
            let of = |rule| Judgement { verdict, rule, count: 0 };
            line.starts_with(of(Rule::Repeat).lead())
                && Rule::ALL.iter().any(|&rule| of(rule).is_quoted_in(line.as_bytes()))
        })
    };
    !text.is_empty() && text.lines().all(|line| line == AND_MORE || is_message(line))
}
