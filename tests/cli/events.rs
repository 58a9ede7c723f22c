//! The log readers, as the fuzzer and the Python package use them through `sig::internal::transcript`.

use serde_json::{Value, json};
use sig::internal::transcript::{self, Event, Fault, Listener, LogFormat, Pointer, ReadOptions};

use super::support::{lines, progressing};

/// Writes down each event in a few words, after its run's number.
#[derive(Default)]
struct Notes {
    events: Vec<String>,
    warnings: Vec<Fault>,
}

impl Listener for Notes {
    fn event(&mut self, run: usize, event: Event) -> Result<(), Fault> {
        let words = match event {
            Event::Start(origin) => {
                format!(
                    "{} in {} on line {}",
                    origin.agent.as_deref().unwrap_or("main"),
                    origin.format.name(),
                    origin.line
                )
            }
            Event::Response(response) => {
                let results = response.results.iter().map(|result| result.as_ref().map_or("?".into(), |it| it.text()));
                let pairs = response.calls.iter().zip(results).map(|(call, result)| format!("{}={result}", call.tool));
                pairs.collect::<Vec<_>>().join(" ")
            }
            other => format!("{other:?}"),
        };
        self.events.push(format!("{run}: {words}"));
        Ok(())
    }

    fn warning(&mut self, warning: Fault) {
        self.warnings.push(warning);
    }
}

/// Each response's tools and results, as the guard is given them.
pub fn results_as_read(log: &str) -> Vec<String> {
    let mut notes = Notes::default();
    transcript::read(log.as_bytes(), &ReadOptions::default(), &mut notes).unwrap();
    notes.events.into_iter().filter(|event| event.contains('=')).collect()
}

/// Fails at the first response.
struct Impatient;

impl Listener for Impatient {
    fn event(&mut self, _run: usize, event: Event) -> Result<(), Fault> {
        if matches!(event, Event::Response(_)) { Err(Fault::new("enough")) } else { Ok(()) }
    }

    fn warning(&mut self, warning: Fault) {
        panic!("{warning}");
    }
}

fn read(log: &str, options: &ReadOptions) -> (Notes, Result<(), Fault>) {
    let mut notes = Notes::default();
    let outcome = transcript::read(log.as_bytes(), options, &mut notes);
    (notes, outcome)
}

#[track_caller]
fn events(log: &str) -> Vec<String> {
    let (notes, outcome) = read(log, &ReadOptions::default());
    assert_eq!((outcome, notes.warnings), (Ok(()), vec![]));
    notes.events
}

/// An Anthropic message that calls each tool, with the tool's name as the call's id.
fn calling(tools: &[&str]) -> Value {
    let blocks = tools.iter().map(|tool| json!({"type": "tool_use", "id": tool, "name": tool, "input": {}}));
    json!({"role": "assistant", "content": blocks.collect::<Value>()})
}

fn result_of(tool: &str, text: &str) -> Value {
    json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": tool, "content": text}]})
}

#[test]
fn a_trace_gives_one_response_for_each_turn_and_no_empty_one() {
    let log = lines(&[
        json!({"event": "user"}),
        json!({"turn": 0, "tool": "a", "result": "1"}),
        json!({"turn": 0, "tool": "b"}),
        json!({"event": "compact"}),
    ]);
    assert_eq!(events(&log), ["0: main in trace on line 1", "0: UserMessage", "0: a=1 b=?", "0: Compaction", "0: End"]);
}

#[test]
fn a_late_result_is_given_with_its_call() {
    let log = lines(&[calling(&["a", "b"]), result_of("b", "2"), calling(&["c"]), result_of("a", "1")]);
    assert_eq!(events(&log), ["0: main in anthropic on line 1", "0: a=1 b=2", "0: c=?", "0: End"]);
}

#[test]
fn a_sub_agent_has_a_run_of_its_own() {
    let log = lines(&[
        json!({"type": "assistant", "message": calling(&["task"])}),
        json!({"type": "assistant", "message": calling(&["grep"]), "isSidechain": true, "agentId": "scout"}),
        json!({"type": "user", "message": result_of("task", "done")}),
    ]);
    let events = events(&log);
    let of_run = |run: &str| events.iter().filter_map(|event| event.strip_prefix(run)).collect::<Vec<_>>();
    assert_eq!(of_run("0: "), ["main in claude-code on line 1", "task=done", "End"]);
    assert_eq!(of_run("1: "), ["scout in claude-code on line 2", "grep=?", "End"]);
}

#[test]
fn options_say_where_the_messages_are_and_which_format_to_accept() {
    let log = json!({r"a/b\n": [calling(&["a"])]}).to_string();
    let mut options = ReadOptions::default();
    options.at = Some(r"/a~1b\n".parse().unwrap());
    assert_eq!(read(&log, &options).0.events, ["0: main in anthropic on line 1", "0: a=?", "0: End"]);

    options.format = Some(LogFormat::Gemini);
    assert!(read(&log, &options).1.unwrap_err().message().starts_with("not in the format gemini"));
    assert!("messages".parse::<Pointer>().unwrap_err().message().contains("starts with a slash"));
}

#[test]
fn damage_is_an_error_and_leaves_its_run_without_an_end() {
    let (notes, outcome) = read(&(lines(&progressing(2)) + "{oops}\n"), &ReadOptions::default());
    assert!(outcome.unwrap_err().to_string().starts_with("line 3: not JSON"));
    assert_eq!(notes.events, ["0: main in trace on line 1", "0: read=page 0"]);
}

#[test]
fn an_unfinished_last_line_is_a_warning() {
    let (notes, outcome) = read(&(lines(&progressing(1)) + r#"{"tool": "re"#), &ReadOptions::default());
    assert_eq!(outcome, Ok(()));
    let warnings: Vec<_> = notes.warnings.iter().map(Fault::to_string).collect();
    assert_eq!(warnings, ["line 2: the last line is cut off, and was left out"]);
    assert_eq!(notes.events.last().unwrap(), "0: End");
}

#[test]
fn events_arrive_before_the_log_is_read_and_a_listener_can_stop_it() {
    for piece in [lines(&progressing(1)), lines(&[calling(&["a"]), result_of("a", "1")])] {
        let log = piece.repeat(50_000);
        let mut unread = log.as_bytes();
        let outcome = transcript::read(&mut unread, &ReadOptions::default(), &mut Impatient);
        assert_eq!(outcome.unwrap_err().message(), "enough");
        assert!(unread.len() > log.len() * 9 / 10, "only {} bytes are unread", unread.len());
    }
}
