//! The logs of Cline and its forks.

use serde_json::{Value, json};

use super::support::{Folder, audit, calls_with, counts, story};

fn blocks(texts: &[&str]) -> Vec<Value> {
    texts.iter().map(|text| json!({"type": "text", "text": text})).collect()
}

fn user(mut content: Vec<Value>) -> Value {
    content.extend(blocks(&[
        "\n# task_progress RECOMMENDED\n\nKeep a list.",
        "<environment_details>\n# Current Mode\nACT MODE\n</environment_details>",
    ]));
    json!({"role": "user", "content": content})
}

fn said(text: &str) -> Value {
    json!({"role": "assistant", "content": blocks(&[text])})
}

fn task(messages: impl IntoIterator<Item = Value>) -> String {
    Value::from_iter([user(blocks(&["<task>\nMend the build.\n</task>"]))].into_iter().chain(messages)).to_string()
}

/// One round for each way in which releases have written a call and its result.
fn rounds(turn: usize) -> [[Value; 2]; 4] {
    let (heading, output) = ("[execute_command for 'make'] Result:", "Command executed.\nOutput:\nNothing to do.");
    let (id, whole) = (format!("call_{turn}"), format!("{heading}\n{output}"));
    let in_text = said(&format!(
        "<thinking>Once more.</thinking>\n<execute_command>\n<command>make</command>\n<task_progress>- [ ] Try {turn}</task_progress>\n</execute_command>"
    ));
    let input = json!({"command": "make", "task_progress": format!("- [ ] Try {turn}")});
    let native = json!({"role": "assistant", "content": [{"type": "tool_use", "id": id, "name": "execute_command", "input": input}]});
    [
        [in_text.clone(), user(blocks(&[heading, output]))],
        [in_text, user(blocks(&[&whole]))],
        [native.clone(), user(blocks(&[&whole]))],
        [native, user(vec![json!({"type": "tool_result", "tool_use_id": id, "content": whole})])],
    ]
}

#[test]
fn a_loop_is_found_however_calls_and_results_are_written() {
    for way in 0..4 {
        let output = audit(task((0..6).flat_map(|turn| rounds(turn)[way].clone())), &[]);
        let run = output.run();
        assert_eq!((&run["format"], counts(&run), &*output.stderr), (&json!("cline"), [6; 3], ""), "{way}");
        assert_eq!((calls_with(&run, "warn"), calls_with(&run, "stop")), (vec![2], vec![5]), "{way}");
    }
}

#[test]
fn an_excerpt_without_the_task_still_has_its_results() {
    let run = audit(Value::from_iter((0..6).flat_map(|turn| rounds(turn)[2].clone())).to_string(), &[]).run();
    assert_eq!((counts(&run), calls_with(&run, "stop")), ([6; 3], vec![5]));
}

#[test]
fn failures_and_the_user_s_words_are_found_in_the_text() {
    let round = |tool: &str, result: &str| {
        [
            said(&format!("<{tool}><path>a</path></{tool}>")),
            user(blocks(&[&format!("[{tool} for 'a'] Result:\n{result}")])),
        ]
    };
    let log = task(
        [
            round("execute_command", "Command failed with exit code 2.\nOutput:\nno"),
            round(
                "execute_command",
                "Command executed in terminal within working directory '/a'. Exit code: 0\nOutput:\nyes",
            ),
            round("replace_in_file", "The tool execution failed with the following error: no match"),
            [said("I am done."), user(blocks(&["[ERROR] You did not use a tool in your previous response!"]))],
            round("read_file", "one"),
            [said("Which?"), user(blocks(&["New instructions:\n<user_message>\nThe other.\n</user_message>"]))],
            round("read_file", "two"),
        ]
        .concat(),
    );
    let expected = [
        "!Command failed with exit code 2.\nOutput:\nno",
        "Command executed in terminal within working directory &#39;/a&#39;. Exit code: 0\nOutput:\nyes",
        "!The tool execution failed with the following error: no match",
        "one",
        "(user)",
        "two",
    ];
    assert_eq!(story(log), expected);
}

#[test]
fn the_answer_to_a_question_is_the_user_s() {
    let round = [
        said("<ask_followup_question><question>Go on?</question></ask_followup_question>"),
        user(blocks(&["[ask_followup_question for 'Go on?'] Result:", "<answer>\nYes.\n</answer>"])),
    ];
    assert_eq!(audit(task(round.into_iter().cycle().take(16)), &[]).run()["loops"], 0);
}

#[test]
fn only_whole_calls_are_found_in_the_model_s_text() {
    let text = "Use <file_name> here, as in <b>this</b>.\n<write_to_file>\n<path>a.xml</path>\n<content>\n<feed><content>x</content></feed>\n<read_file><path>b</path></read_file>\n</content>\n</write_to_file>\n<read_file><path>cut";
    let folder = Folder::new();
    let output = folder.pipe(task([said(text)]), &["audit", "--json", "--html", "page.html"]);
    assert_eq!(counts(&output.run()), [1, 0, 1]);
    assert!(folder.read("page.html").contains("/feed"));

    let endless = said(&"<read_file><path>".repeat(100_000));
    assert_eq!(counts(&audit(task([endless]), &[]).run()), [0; 3]);
}

#[test]
fn calls_in_another_shape_are_read_or_refused() {
    let call =
        json!({"role": "assistant", "tool_calls": [{"id": "a", "function": {"name": "read_file", "arguments": "{}"}}]});
    let result = json!({"role": "tool", "tool_call_id": "a", "content": "one"});
    assert_eq!(counts(&audit(task([call, result]), &[]).run()), [1; 3]);

    let unknown = json!({"role": "assistant", "content": [{"type": "tool-call", "toolName": "read_file"}]});
    audit(task([unknown]), &[]).assert_error(r#""tool-call" is not one that Cline writes"#);
}
