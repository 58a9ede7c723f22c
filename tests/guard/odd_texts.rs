//! Calls and results that are put together at random from the words and signs that the guard looks for.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use sig::{Guard, Status, ToolResult, Verdict};

use super::agent::*;
use super::runs::seeded;

/// A `~` stands between each two. A `§` becomes the number of the round.
const PIECES: &str = "\"~'~\\~\\n~\\\"~\n~\n~ ~ ~\t~:~: ~\":~\": \"~\"\"~{~}~[~]~(~)~<~>~,~, \"~.~/~_~-~=~|~;~#~0~1~§~§~\
    99999999999~§. ~[§] ~é~error~Error~errors~ok~true~false~none~not ~failed~Unable to ~exit ~code~ode~status ~\
    exited with ~text~Traceback~command~{\"command\":\"~\"}~echo ~print(~cat ~git ~SELECT ~sleep ~go to ~ArrowDown~\
    attempt~request~id~Id~step~tokens~Lines ~running~still ~done~no results~[]~dd65513d§~0.§s~a line of some length";

fn odd_text(most_pieces: usize) -> impl Strategy<Value = String> {
    vec(select(PIECES.split('~').collect::<Vec<_>>()), 0..most_pieces).prop_map(|pieces| pieces.concat())
}

/// A row of calls that are much alike, since only those are read closely.
fn row() -> impl Strategy<Value = Vec<Step>> {
    let tool = select(vec!["shell", "edit", "search", "create", "click", "a.__", "é"]);
    let args = prop_oneof![odd_text(30), odd_text(8).prop_map(|text| format!(r#"{{"command":"{text}"}}"#))];
    let status = select(vec![Status::Ok, Status::Ok, Status::Ok, Status::Error, Status::OutcomeUnknown]);
    (tool, args, prop_oneof![odd_text(12), odd_text(200)], status, any::<bool>(), 1..16usize).prop_map(
        |(tool, args, text, status, quotes, rounds)| {
            let text = if quotes { text + &args } else { text };
            let fill = |text: &str, n: usize| text.replace('§', &n.to_string());
            // A replay takes an unknown outcome with no text for a result that its log lacks.
            let status = if text.is_empty() { Status::Ok } else { status };
            (0..rounds).map(|n| step(tool, fill(&args, n), ToolResult::new(status, fill(&text, n)))).collect()
        },
    )
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn they_climb_the_ladder_in_order_by_themselves_as_in_rounds(rows in vec(row(), 1..4)) {
        let (guard, mut agent, mut reached) = (Guard::default(), Agent::new(), Verdict::Proceed);
        for step in rows.iter().flatten() {
            let (call, outcome) = (step.guard_call().at(0), agent.round(std::slice::from_ref(step)));
            match guard.check(&call).unwrap() {
                Some(refusal) => prop_assert_eq!(Some(&refusal), outcome.rulings().first()),
                None => prop_assert_eq!(guard.observe(&call, &step.result).unwrap(), outcome.notice().map(str::to_owned)),
            }
            prop_assert!(outcome.verdict() as u8 <= reached as u8 + 1);
            reached = reached.max(outcome.verdict());
        }
    }
}
