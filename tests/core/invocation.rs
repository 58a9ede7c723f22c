use std::collections::HashSet;
use std::time::Duration;

use sig::{Context, ErrorKind, Invocation, InvocationId};

use super::support::*;

#[test]
fn ids_are_distinct_version_4_uuids() {
    let planned = |_| plan(&Context::default(), &["read"; 50]).into_outcome().calls().to_vec();
    let mut ids: Vec<_> = (0..2).flat_map(planned).map(|call| call.invocation.id).collect();
    ids.extend([InvocationId::random(), InvocationId::random()]);
    assert_eq!(ids.iter().collect::<HashSet<_>>().len(), 102);
    for text in ids.iter().map(InvocationId::to_string) {
        assert!(text.len() == 36 && &text[14..15] == "4" && "89ab".contains(&text[19..20]), "{text}");
    }
}

#[test]
fn an_id_prints_parses_and_serialises() {
    let text = "0a1b2c3d-0000-4000-8000-00000000000f";
    let id: InvocationId = text.parse().unwrap();
    assert_eq!((id.to_string().as_str(), id.short().as_str()), (text, "0a1b2c3d"));
    assert_eq!(serde_json::to_value(id).unwrap(), text);
    assert_eq!(serde_json::from_value::<InvocationId>(text.into()).unwrap(), id);
    assert_eq!(InvocationId::from_bytes(id.to_bytes()), id);
    assert_eq!("0a1b2c3d".parse::<InvocationId>().unwrap_err().kind(), ErrorKind::InvalidArgument);
}

#[test]
fn a_retry_keeps_the_call_and_its_parent() {
    let first = Invocation::new("outer", "{}", "s").child("inner", "[1]");
    let retry = first.retry();
    assert_ne!(retry.id, first.id);
    assert_eq!((retry.attempt, retry.retry_of, retry.parent), (2, Some(first.id), first.parent));
    assert_eq!((&*retry.tool, &*retry.args, &*retry.session_id), ("inner", &b"[1]"[..], "s"));
    assert!(retry.is_retry() && !first.is_retry());
}

#[test]
fn a_child_starts_afresh_in_the_same_session() {
    let parent = Invocation::new("outer", "{}", "s").retry();
    let child = parent.child("inner", "{}");
    assert_ne!(child.id, parent.id);
    assert_eq!((child.attempt, child.parent, child.retry_of, &*child.session_id), (1, Some(parent.id), None, "s"));
    assert!(child.is_nested() && !parent.is_nested());
}

#[test]
fn a_rebuilt_invocation_may_hold_any_attempt_and_time() {
    let mut stored = Invocation::new("t", "{}", "s");
    for (attempt, next) in [(0, 2), (u32::MAX, u32::MAX)] {
        stored.attempt = attempt;
        assert_eq!(stored.retry().attempt, next);
    }
    stored.created_ms -= 60_000;
    assert!(stored.elapsed() >= Duration::from_secs(60));
    stored.created_ms = u64::MAX;
    assert_eq!(stored.elapsed(), Duration::ZERO);
}
