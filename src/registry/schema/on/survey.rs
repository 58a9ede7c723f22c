//! What a schema can cost, worked out before it is compiled.

use hashbrown::HashMap;
use referencing::{Draft, Registry, Resolver};
use regex_automata::nfa::thompson::NFA;
use regex_automata::util::syntax;
use serde_json::Value;

use super::unusable;
use crate::Result;
use crate::limits::{self, MAX_SCHEMA_CHAIN, MAX_SCHEMA_PATTERNS, MAX_SCHEMA_WIDTH, MAX_SUBSCHEMAS};

const BASE_URI: &str = "json-schema:///";
/// The steps per byte of a pattern that may backtrack, or that is too large to measure.
const BACKTRACKING_STEPS: usize = 512;

/// The most work that a schema does on one value of the arguments, leaving aside the values inside it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spread {
    /// The checks that apply, with every reference written out.
    pub(super) width: usize,
    /// The longest run of references and combinators. Each link is a level of recursion.
    pub(super) chain: usize,
}

impl Spread {
    fn max(self, other: Self) -> Self {
        Self { width: self.width.max(other.width), chain: self.chain.max(other.chain) }
    }
}

#[derive(Debug, Default)]
pub(super) struct Survey {
    pub(super) bytes: usize,
    pub(super) spread: Spread,
    /// The steps per byte of the costliest `pattern`.
    pub(super) string_steps: usize,
    /// The steps per byte of the costliest `patternProperties`, all of which one name is matched against.
    pub(super) name_steps: usize,
}

impl Survey {
    /// Fails for a schema that refers to another document, that never ends, or that is past a limit.
    pub(super) fn of(schema: &Value, bytes: usize) -> Result<Self> {
        let draft = Draft::default().detect(schema);
        // Unlike that of `jsonschema`, this registry has no way to fetch.
        let documents = Registry::new().draft(draft).add(BASE_URI, draft.create_resource_ref(schema));
        let documents = documents.and_then(|documents| documents.prepare()).map_err(unresolved)?;
        let resolver = documents.resolver(referencing::uri::from_str(BASE_URI).map_err(unresolved)?);

        let mut walk = Walk { survey: Self { bytes, ..Self::default() }, ..Walk::default() };
        walk.pending.push(Place::enter(schema, &resolver, draft)?);
        while let Some(place) = walk.pending.pop() {
            walk.survey.spread = walk.measure(&place, 1)?.max(walk.survey.spread);
        }
        Ok(walk.survey)
    }
}

/// A subschema, with what its references are relative to.
struct Place<'a> {
    schema: &'a Value,
    resolver: Resolver<'a>,
    draft: Draft,
}

impl<'a> Place<'a> {
    fn enter(schema: &'a Value, outer: &Resolver<'a>, draft: Draft) -> Result<Self> {
        let draft = draft.detect(schema);
        let resolver = outer.in_subresource(draft.create_resource_ref(schema)).map_err(unresolved)?;
        Ok(Self { schema, resolver, draft })
    }

    fn follow(&self, reference: &str) -> Result<Self> {
        let (schema, resolver, draft) = self.resolver.lookup(reference).map_err(unresolved)?.into_inner();
        Ok(Self { schema, resolver, draft })
    }

    fn enter_all(&self, schemas: Vec<&'a Value>) -> Result<Vec<Self>> {
        schemas.into_iter().map(|schema| Self::enter(schema, &self.resolver, self.draft)).collect()
    }
}

#[derive(Default)]
struct Walk<'a> {
    survey: Survey,
    /// Subschemas for the values inside another.
    pending: Vec<Place<'a>>,
    /// `None` while the subschema is being measured.
    measured: HashMap<*const Value, Option<Spread>>,
    patterns: HashMap<&'a str, usize>,
}

impl<'a> Walk<'a> {
    fn measure(&mut self, place: &Place<'a>, depth: usize) -> Result<Spread> {
        match self.measured.get(&(place.schema as *const Value)) {
            Some(Some(spread)) => return Ok(*spread),
            Some(None) => return Err(unusable(&"a \"$ref\" leads back to itself without going into the arguments")),
            None => self.measured.insert(place.schema, None),
        };
        limits::check(self.measured.len(), MAX_SUBSCHEMAS, "subschemas")?;
        limits::check(depth, MAX_SCHEMA_CHAIN, "references and combinators in a row")?;

        let mut spread = Spread { width: 1, chain: 1 };
        for (keyword, value) in place.schema.as_object().into_iter().flatten() {
            spread.width += demanded_names(keyword, value);
            for inner in self.visit(place, keyword, value)? {
                let Spread { width, chain } = self.measure(&inner, depth + 1)?;
                spread = Spread { width: spread.width + width, chain: spread.chain.max(chain + 1) };
            }
        }
        limits::check(spread.chain, MAX_SCHEMA_CHAIN, "references and combinators in a row")?;
        limits::check(spread.width, MAX_SCHEMA_WIDTH, "checks of one value, with every \"$ref\" written out,")?;
        self.measured.insert(place.schema, Some(spread));
        Ok(spread)
    }

    /// Takes note of a keyword, and returns the subschemas that it applies to the same value.
    fn visit(&mut self, place: &Place<'a>, keyword: &str, value: &'a Value) -> Result<Vec<Place<'a>>> {
        let named = || value.as_object().into_iter().flatten().map(|(_, schema)| schema).collect();
        let listed = || value.as_array().map_or(vec![value], |schemas| schemas.iter().collect());
        match (keyword, value.as_str()) {
            ("$ref", Some(reference)) => return Ok(vec![place.follow(reference)?]),
            ("$dynamicRef" | "$recursiveRef", _) => return Err(unusable(&format!("{keyword:?} is not supported"))),
            ("allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else", _) => return place.enter_all(listed()),
            ("dependentSchemas" | "dependencies", _) => return place.enter_all(named()),
            ("pattern", Some(pattern)) => self.survey.string_steps = self.steps(pattern)?.max(self.survey.string_steps),
            ("properties", _) => self.pending.extend(place.enter_all(named())?),
            ("patternProperties", _) => {
                let patterns = value.as_object().into_iter().flatten().map(|(pattern, _)| self.steps(pattern));
                self.survey.name_steps = patterns.sum::<Result<usize>>()?.max(self.survey.name_steps);
                self.pending.extend(place.enter_all(named())?);
            }
            (
                "items"
                | "prefixItems"
                | "additionalItems"
                | "unevaluatedItems"
                | "contains"
                | "additionalProperties"
                | "unevaluatedProperties"
                | "propertyNames",
                _,
            ) => self.pending.extend(place.enter_all(listed())?),
            _ => {}
        }
        Ok(Vec::new())
    }

    /// The steps that matching takes for each byte: at worst, every state of the pattern is live at once.
    fn steps(&mut self, pattern: &'a str) -> Result<usize> {
        let steps = *self.patterns.entry(pattern).or_insert_with(|| {
            let mut compiler = NFA::compiler();
            compiler.syntax(syntax::Config::new().unicode(false).utf8(false));
            compiler.configure(NFA::config().utf8(false).nfa_size_limit(Some(1 << 18)));
            compiler.build(pattern).map_or(BACKTRACKING_STEPS, |automaton| 1 + automaton.states().len() / 8)
        });
        limits::check(self.patterns.len(), MAX_SCHEMA_PATTERNS, "different patterns")?;
        Ok(steps)
    }
}

/// How many members a keyword can find missing.
fn demanded_names(keyword: &str, value: &Value) -> usize {
    let count = |names: &Value| names.as_array().map_or(0, Vec::len);
    match keyword {
        "required" => count(value),
        "dependentRequired" | "dependencies" => value.as_object().into_iter().flatten().map(|(_, v)| count(v)).sum(),
        _ => 0,
    }
}

fn unresolved(cause: referencing::Error) -> crate::Error {
    match cause {
        referencing::Error::Unretrievable { uri, .. } => {
            unusable(&format!("it refers to another document, and none is ever fetched: {uri}"))
        }
        cause => unusable(&cause),
    }
}
