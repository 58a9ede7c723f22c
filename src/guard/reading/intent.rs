//! What a call is for, as far as its own text shows. Most hosts declare nothing about their tools.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use memchr::{memchr, memchr2};

use super::observation::LONGEST_QUERY;
use super::vocabulary::{Vocabulary, Word, head, word_pairs, words};
use super::{Attempt, Id};
use crate::Effect;

/// Longer arguments are a script or a file, whatever words they hold.
const LONGEST_COMMAND: usize = 1024;
/// A key press or a move takes few arguments.
const LONGEST_INPUT: usize = 256;

/// The words in the name of a tool that edits.
static EDITS: Vocabulary = Vocabulary::of("edit editor write patch replace insert create update delete");

impl Attempt<'_> {
    /// Whether it is a key press, a click, a scroll or a move in a game. Such a call can change things without showing it.
    pub(crate) fn is_input(&self) -> bool {
        static GESTURES: Vocabulary =
            Vocabulary::of("click tap scroll swipe drag keypress keystroke keystrokes keyboard");
        static BEFORE_KEY: Vocabulary = Vocabulary::of("press send type");
        static KEY: Vocabulary = Vocabulary::of("key keys button buttons");
        let names_gesture = |text: &[u8]| {
            word_pairs(text)
                .any(|(before, word)| GESTURES.has(word.text) || KEY.has(word.text) && BEFORE_KEY.has(before.text))
        };
        let is_gesture =
            |value: &[u8]| names_gesture(head(value, 24)) && !value.contains(&b'.') || is_key_or_move(value);
        !self.effect.only_looks()
            && self.args.len() <= LONGEST_INPUT
            && (names_gesture(self.tool.as_bytes()) || string_values(self.args).any(is_gesture))
    }

    /// Whether it is a short move, such as `go north` or `go to shelf 1`. A tool that takes those is a game or the like.
    pub(super) fn is_move(&self) -> bool {
        const LONGEST_MOVE: usize = 64;
        let Some(start) = self.args.strip_suffix(b"\"}").filter(|start| start.len() <= LONGEST_MOVE) else {
            return false;
        };
        let value = start.rsplit(|&byte| byte == b'"').next().unwrap_or_default();
        value.starts_with(b"go to ") || value.len() <= 16 && is_key_or_move(value)
    }

    /// Whether it sends a terminal or a shell nothing, which is how their tools are asked for more output.
    pub(super) fn is_empty_command(&self) -> bool {
        static COMMANDS: Vocabulary = Vocabulary::of("command cmd input chars keys keystrokes stdin text");
        static EMPTY: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(b"\"\""));
        let is_empty = |rest: &[u8]| rest[2..].trim_ascii_start().starts_with(b"\"\"");
        self.args.len() <= LONGEST_INPUT
            && EMPTY.find(self.args).is_some()
            && words(self.args).any(|word| COMMANDS.has(word.text) && word.ends_key() && is_empty(word.rest))
    }

    /// Whether it is a command that only prints a text of its own, as `echo done` and `print(7)` do.
    pub(crate) fn only_prints(&self) -> bool {
        static SHELLS: Vocabulary = Vocabulary::of("usr bin bash sh zsh powershell pwsh exe c lc command");
        // As in `["bash", "-lc", "echo done"]`.
        let starts_shell = |value: &&[u8]| words(value).all(|word| SHELLS.has(word.text));
        let all_commands_print = || {
            let mut commands = command_values(self.args).filter(|value| !starts_shell(value));
            commands.next().is_some_and(is_printing_command) && commands.all(is_printing_command)
        };
        // A tool that is named for editing saves the command, and does not run it.
        self.args.len() <= LONGEST_INPUT
            && (is_printing_command(self.args) || all_commands_print())
            && !EDITS.is_in(self.tool.as_bytes())
    }

    /// Whether it only looks at things: it is declared to, it is named for that, or it is such a command or query.
    pub(crate) fn only_reads(&self) -> bool {
        static VERBS: Vocabulary =
            Vocabulary::of("get list read search find view show describe lookup grep glob ls cat");
        // A server's name may come first, as in `github.get_issue` and `mcp__github__get_issue`.
        let tool = self.tool.as_bytes();
        let ends_prefix = |&at: &usize| matches!(tool[..at], [.., b'.' | b'/'] | [.., b'_', b'_']);
        let name = &tool[(0..tool.len()).rev().find(ends_prefix).unwrap_or(0)..];
        let is_named_so = words(name).next().is_some_and(|verb| VERBS.has(verb.text));
        match self.effect {
            Effect::Unknown if is_named_so || self.is_empty_command() => true,
            Effect::Unknown => self.args.len() <= LONGEST_COMMAND && runs_only_reads(self.args),
            declared => declared.only_looks(),
        }
    }

    pub(super) fn searches(&self) -> bool {
        static SEARCHES: Vocabulary = Vocabulary::of("search websearch grep rg find glob query lookup");
        let starts_search = |command| words(command).take(2).any(|word| SEARCHES.has(word.text));
        self.effect.only_looks() || SEARCHES.is_in(self.tool.as_bytes()) || command_values(self.args).any(starts_search)
    }

    /// Whether it is named for making or sending something, so that each repeat leaves another copy.
    pub(crate) fn creates(&self) -> bool {
        static VERBS: Vocabulary = Vocabulary::of("create insert send post book submit");
        let has_verb = |command| words(command).take(4).any(|word| VERBS.has(word.text));
        let is_named_so = VERBS.is_in(self.tool.as_bytes()) || command_values(self.args).any(has_verb);
        is_named_so && !self.only_reads() && !self.is_input()
    }

    /// Whether it is declared to change things, is named for that, or has arguments too long for a query.
    pub(crate) fn is_like_an_edit(&self) -> bool {
        self.is_action()
            && (self.effect != Effect::Unknown || self.args.len() > LONGEST_QUERY || EDITS.is_in(self.tool.as_bytes()))
    }

    /// An id for the paths and file names in the arguments, if there are any.
    pub(super) fn files(&self) -> Option<Id> {
        let tokens = head(self.args, LONGEST_COMMAND).split(|byte| {
            matches!(byte, b' ' | b'"' | b'\'' | b'=' | b',' | b';' | b':' | b'(' | b')' | b'\\' | b'\n')
        });
        // Long arguments hold code, in which `cart.total` and `a/b` are no files.
        let is_whole_path = |token: &[u8]| token.contains(&b'/') && token.contains(&b'.');
        let is_file = |token: &&[u8]| is_path(token) && (self.args.len() <= LONGEST_QUERY || is_whole_path(token));
        tokens.filter(is_file).map(Id::of).reduce(Id::and)
    }

    /// The first lines of the arguments. An escape in JSON ends a line too.
    pub(super) fn lines(&self) -> impl Iterator<Item = &[u8]> {
        let pieces = head(self.args, LONGEST_COMMAND).split_inclusive(|byte| matches!(byte, b'"' | b'\\' | b'\n'));
        pieces.scan(false, |is_escaped, piece| {
            let start = usize::from(std::mem::replace(is_escaped, piece.ends_with(b"\\")));
            Some(piece.get(start..piece.len() - 1).unwrap_or_default())
        })
    }

    /// The words of the arguments, without the keys of JSON.
    pub(super) fn value_words(&self) -> impl Iterator<Item = Word<'_>> {
        words(head(self.args, LONGEST_COMMAND)).filter(|word| !word.is_in_key())
    }
}

fn runs_only_reads(args: &[u8]) -> bool {
    let mut commands = command_values(args).filter(|command| !command.is_empty());
    // After a program by itself, as in `["cat", "notes"]`, come its arguments and no more commands.
    commands
        .next()
        .is_some_and(|first| is_reading_command(first) && (!first.contains(&b' ') || commands.all(is_reading_command)))
}

fn is_reading_command(command: &[u8]) -> bool {
    static PROGRAMS: Vocabulary =
        Vocabulary::of("select show describe ls cat grep rg find head tail wc pwd tree du stat");
    static OF_GIT: Vocabulary = Vocabulary::of("status diff log show");
    static WRITING: Vocabulary = Vocabulary::of("exec execdir delete xargs tee into nextval sh bash");
    static FILTERS: Vocabulary = Vocabulary::of("sort uniq cut tr nl awk jq echo true");
    let program = |stage| words(stage).next().unwrap_or_default();
    let reads = |name: Word<'_>| {
        PROGRAMS.has(name.text) || name.is("git") && OF_GIT.has(words(name.rest).next().unwrap_or_default().text)
    };
    let is_harmless = |name: Word<'_>| name.text.is_empty() || FILTERS.has(name.text) || reads(name);
    let first = program(command);
    let is_chained = || memchr2(b';', b'&', command.strip_suffix(b";").unwrap_or(command)).is_some();
    // In SQL, `>` compares, `||` joins strings, and a query may have many lines.
    let goes_on_to_act =
        || !first.is("select") && (memchr(b'>', command).is_some() || !stages(command).map(program).all(is_harmless));
    reads(first) && !is_chained() && !goes_on_to_act() && !WRITING.is_in(command)
}

/// The parts of a command, still escaped for JSON, between the pipes and newlines that are not in quotes.
fn stages(command: &[u8]) -> impl Iterator<Item = &[u8]> {
    let (mut quote, mut is_escaped) = (None, false);
    command.split(move |&byte| {
        let is_newline = is_escaped && byte == b'n';
        is_escaped = byte == b'\\' && !is_escaped;
        match quote {
            Some(open) if byte == open => quote = None,
            None if matches!(byte, b'"' | b'\'') => quote = Some(byte),
            _ => {}
        }
        quote.is_none() && (byte == b'|' || is_newline)
    })
}

fn is_path(token: &[u8]) -> bool {
    token.windows(2).any(|pair| match pair {
        [b'/', next] => next.is_ascii_alphanumeric(),
        [b'.', next] => next.is_ascii_alphabetic(),
        _ => false,
    })
}

/// As in `ArrowDown`, `page_up`, `go north`, `turn left`, or the escape sequence of a key.
fn is_key_or_move(value: &[u8]) -> bool {
    static KEYS_AND_DIRECTIONS: Vocabulary = Vocabulary::of(
        "up down left right forward forwards backward backwards back north south east west northeast northwest \
         southeast southwest enter return tab space escape esc backspace pageup pagedown",
    );
    static WITH_THEM: Vocabulary = Vocabulary::of("arrow page key press go move walk turn step shift ctrl alt");
    let is_known = |word: Word<'_>| KEYS_AND_DIRECTIONS.has(word.text) || WITH_THEM.has(word.text) || word.is_number();
    value.starts_with(b"\\u001b[") || words(value).all(is_known) && KEYS_AND_DIRECTIONS.is_in(value)
}

fn is_printing_command(command: &[u8]) -> bool {
    let after = |prints: &[&str]| prints.iter().find_map(|print| command.strip_prefix(print.as_bytes()));
    let is_plain = |text: &[u8]| {
        // An escaped newline may begin another command, unless it ends the text.
        let has_more_lines = text.split(|&byte| byte == b'\\').skip(1).any(|rest| rest.len() > 2 && rest[0] == b'n');
        !has_more_lines && !text.iter().any(|byte| b"$`<>|&;(*?{%+,\n".contains(byte))
    };
    // Anything but one string or one number is worked out, as in `print(100 / 7)`.
    let is_literal = |text: &[u8]| match &text[..text.iter().rposition(|&byte| byte == b')').unwrap_or(0)] {
        [b'\'' | b'"' | b'\\', .., b'\'' | b'"'] => true,
        other => other.iter().all(u8::is_ascii_digit),
    };
    after(&["echo ", "printf ", "Write-Output ", "Write-Host "]).is_some_and(is_plain)
        || after(&["print(", "console.log("]).is_some_and(|text| is_plain(text) && is_literal(text))
}

/// The strings of JSON arguments, still escaped, each with whether it is a key.
fn strings(args: &[u8]) -> impl Iterator<Item = (&[u8], bool)> {
    let mut rest = head(args, LONGEST_COMMAND);
    std::iter::from_fn(move || {
        let text = &rest[memchr(b'"', rest)? + 1..];
        let mut length = 0;
        loop {
            length += text.get(length..).and_then(|rest| memchr2(b'"', b'\\', rest)).unwrap_or(text.len());
            if text.get(length) != Some(&b'\\') {
                break;
            }
            length += 2;
        }
        rest = text.get(length + 1..).unwrap_or_default();
        Some((head(text, length), rest.trim_ascii_start().starts_with(b":")))
    })
}

fn string_values(args: &[u8]) -> impl Iterator<Item = &[u8]> {
    strings(args).filter(|(_, is_key)| !is_key).map(|(value, _)| value)
}

/// The strings that are given as a command, or as code to run.
fn command_values(args: &[u8]) -> impl Iterator<Item = &[u8]> {
    static COMMANDS: Vocabulary = Vocabulary::of("command commands cmd code script input query sql");
    let mut is_command = false;
    strings(args).filter_map(move |(text, is_key)| {
        is_command = if is_key { COMMANDS.has(text) } else { is_command };
        (is_command && !is_key).then_some(text)
    })
}
