//! A validator's errors, as a short text that tells a model what to mend.

use jsonschema::ValidationError;
use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use serde_json::Value;

use crate::json::clip;
use crate::registry::ArgumentFault;

const MAX_LINES: usize = 8;

/// `errors` may be only the first few, or none, if listing all would have cost too much.
pub(super) fn advise(errors: &[ValidationError<'_>], is_complete: bool) -> ArgumentFault {
    let mut lines: Vec<String> = Vec::new();
    let mut pending: Vec<_> = errors.iter().rev().collect();
    while lines.len() < MAX_LINES
        && let Some(error) = pending.pop()
    {
        match alternatives(error).and_then(|alternatives| nearest(error, alternatives)) {
            Some(faults) => pending.extend(faults.iter().rev()),
            None => lines.extend(Some(line(error)).filter(|line| !lines.contains(line))),
        }
    }
    let advice = if lines.is_empty() {
        "Compare them with the schema"
    } else if is_complete && pending.is_empty() {
        "Mend this"
    } else {
        "Mend this and any more of the kind"
    };
    let fault = format!("do not fit the tool's schema.\n{}", lines.concat());
    ArgumentFault {
        for_model: format!("The arguments {fault}{advice}, and call the tool again."),
        for_host: fault.trim_end().to_owned(),
    }
}

/// The errors of each alternative, where a value fits none.
fn alternatives<'a>(error: &'a ValidationError<'_>) -> Option<&'a [Vec<ValidationError<'static>>]> {
    match error.kind() {
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => Some(context),
        _ => None,
    }
}

/// The errors of the alternative that the model most likely meant: one for a value of this kind, with its tag if it
/// has one, and with the fewest faults.
fn nearest<'a>(
    error: &ValidationError<'_>,
    alternatives: &'a [Vec<ValidationError<'static>>],
) -> Option<&'a Vec<ValidationError<'static>>> {
    let wrong_tags = |faults: &[ValidationError<'_>]| {
        faults.iter().filter(|fault| matches!(fault.kind(), Kind::Constant { .. } | Kind::Enum { .. })).count()
    };
    let candidates = alternatives.iter().filter(|faults| !faults.is_empty() && wanted_instead(error, faults).is_none());
    candidates.min_by_key(|faults| (wrong_tags(faults), faults.len()))
}

/// What an alternative wants, if that is another kind of value altogether.
fn wanted_instead(error: &ValidationError<'_>, faults: &[ValidationError<'_>]) -> Option<String> {
    let mut in_place = faults.iter().filter(|fault| fault.instance_path() == error.instance_path());
    in_place.clone().find_map(wanted_values).or_else(|| in_place.find_map(wanted_types))
}

fn wanted_values(error: &ValidationError<'_>) -> Option<String> {
    match error.kind() {
        Kind::Constant { expected_value } => Some(clip(&expected_value.to_string())),
        Kind::Enum { options } => Some(format!("one of {}", clip(&options.to_string()))),
        _ => None,
    }
}

fn wanted_types(error: &ValidationError<'_>) -> Option<String> {
    match error.kind() {
        Kind::Type { kind: TypeKind::Single(kind) } => Some(kind.to_string()),
        Kind::Type { kind: TypeKind::Multiple(kinds) } => {
            Some(kinds.iter().map(|kind| kind.to_string()).collect::<Vec<_>>().join(" or "))
        }
        _ => None,
    }
}

fn line(error: &ValidationError<'_>) -> String {
    let found = match &**error.instance() {
        Value::Array(_) => "an array".into(),
        Value::Object(_) => "an object".into(),
        scalar => clip(&scalar.to_string()),
    };
    let wanted = match alternatives(error) {
        Some(all) => all.iter().filter_map(|faults| wanted_instead(error, faults)).reduce(|a, b| a + " or " + &b),
        None => wanted_values(error).or_else(|| wanted_types(error)),
    };
    let fault = match wanted {
        Some(wanted) => format!("expected {}, and found {found}", clip(&wanted)),
        None => clip(&error.masked_with("the value").to_string()),
    };
    match error.instance_path().as_str() {
        "" => format!("- {fault}\n"),
        path => format!("- {}: {fault}\n", clip(path)),
    }
}
