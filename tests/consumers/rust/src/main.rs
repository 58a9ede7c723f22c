//! The main job, as every consumer runs it: a duplicate is shared, a hidden tool is refused, and a loop is stopped.

use sig::{
    Access, Call, Context, Declaration, Effect, Filter, Job, Registry, RoundOptions, Status, ToolResult, Verdict,
};

const MAX_ROUNDS: usize = 50;

fn main() -> sig::Result<()> {
    let registry = Registry::new();
    for (name, access) in [("echo", Access::Open), ("secret", Access::Admin)] {
        let declaration = Declaration::new(name, "", "").with_effect(Effect::Read).with_access(access);
        registry.register(declaration, |job: &Job| ToolResult::ok(job.args()))?;
    }
    let view = registry.view(&Filter::default());
    let context = Context::default();

    let calls = [Call::new("echo", r#"{"n":1}"#), Call::new("echo", r#"{ "n": 1.0 }"#), Call::new("secret", "{}")];
    for turn in 0..MAX_ROUNDS {
        let outcome = context.dispatch(&view, &calls, &RoundOptions::default())?;
        if turn == 0 {
            outcome.results().iter().for_each(print_result);
        }
        if outcome.verdict() == Verdict::Stop {
            println!("the loop was stopped");
            break;
        }
    }
    Ok(())
}

fn print_result(result: &ToolResult) {
    match result.status {
        Status::Refused => println!("refused"),
        _ if result.from_cache => println!("shared: {}", result.text()),
        _ => println!("ran: {}", result.text()),
    }
}
