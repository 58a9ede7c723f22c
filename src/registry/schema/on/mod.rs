//! A build with the `schema` feature. The `jsonschema` crate judges; this bounds its cost and words its findings.

mod advice;
mod metered;
mod survey;

use jsonschema::PatternOptions;
use serde_json::Value;

use crate::json::{clip, replace_lone_surrogates, string_tracker};
use crate::limits::MAX_VALIDATED_VALUES;
use crate::registry::ArgumentFault;
use crate::{Error, Result};
use metered::{Meter, Metered};
use survey::Survey;

const MAX_BACKTRACKS: usize = 10_000;
const MAX_COMPILED_PATTERN_BYTES: usize = 2 << 20;
const MAX_COPIED_BYTES: usize = 64 << 20;

/// A compiled schema.
#[derive(Debug)]
pub(crate) struct Validator {
    compiled: jsonschema::Validator<Metered>,
    survey: Survey,
}

pub(crate) fn check_available() -> Result<()> {
    Ok(())
}

impl Validator {
    pub(crate) fn compile(schema: &str) -> Result<Option<Self>> {
        let text = if schema.is_empty() { r#"{"type":"object"}"# } else { schema };
        let schema: Value = serde_json::from_str(&replace_lone_surrogates(text)).map_err(|cause| unusable(&cause))?;
        let survey = Survey::of(&schema, text.len())?;
        let patterns =
            PatternOptions::fancy_regex().backtrack_limit(MAX_BACKTRACKS).size_limit(MAX_COMPILED_PATTERN_BYTES);
        let compiled = jsonschema::options_for::<Metered>()
            // Another crate of the host's build may have turned on the features that fetch.
            .offline()
            .should_validate_formats(false)
            .with_pattern_options(patterns)
            .build(&schema)
            .map_err(|cause| unusable(&format_args!("at #{}, {cause}", cause.instance_path())))?;
        Ok(Some(Self { compiled, survey }))
    }

    /// What is wrong with `args`, if anything. Arguments that cannot be checked do not pass.
    pub(crate) fn faults(&self, args: &[u8]) -> Option<ArgumentFault> {
        let args = String::from_utf8_lossy(args);
        if has_too_many_values(&args) {
            return Some(too_costly());
        }
        let args: Value = match serde_json::from_str(&replace_lone_surrogates(&args)) {
            Ok(args) => args,
            Err(cause) => return Some(unchecked(format!("cannot be checked: {cause}"), "")),
        };
        let meter = Meter::new(&self.survey);
        match meter.within_budget(self.compiled.is_valid(meter.root(&args))) {
            Some(true) => None,
            Some(false) => Some(self.explain(&args)),
            None => Some(too_costly()),
        }
    }

    /// Listing faults costs far more than finding that there is one, so this settles for what it can afford.
    fn explain(&self, args: &Value) -> ArgumentFault {
        let all = || {
            let meter = Meter::new(&self.survey);
            let errors: Vec<_> = self.compiled.iter_errors(meter.root(args)).collect();
            meter.within_budget(&errors).map(|errors| advice::advise(errors, true))
        };
        let first = || {
            let meter = Meter::new(&self.survey);
            let error = meter.within_budget(self.compiled.validate(meter.root(args)))?.err()?;
            Some(advice::advise(&[error], false))
        };
        // Each error about the root may hold a copy of it, and of any part of the schema.
        let copy = self.survey.bytes + metered::weight(args) * size_of::<Value>();
        let advice = (self.survey.spread.width.saturating_mul(copy) <= MAX_COPIED_BYTES).then(|| all().or_else(first));
        advice.flatten().unwrap_or_else(|| advice::advise(&[], false))
    }
}

fn too_costly() -> ArgumentFault {
    unchecked("are too large or too deeply nested to check".into(), " Send less in one call.")
}

fn unchecked(fault: String, advice: &str) -> ArgumentFault {
    ArgumentFault { for_model: format!("The call was not run: its arguments {fault}.{advice}"), for_host: fault }
}

/// Counted in the text, because a tree of small values is a hundred times its size.
fn has_too_many_values(json: &str) -> bool {
    let mut in_string = string_tracker();
    let mut starts = json.chars().filter(|&next| !in_string(next) && matches!(next, '[' | '{' | ','));
    json.len() > MAX_VALIDATED_VALUES && starts.nth(MAX_VALIDATED_VALUES).is_some()
}

fn unusable(cause: &dyn std::fmt::Display) -> Error {
    Error::invalid(format!("the schema cannot be used to validate: {}", clip(&cause.to_string())))
}
