//! Rendering a view's tools, less those that a provider would reject.

use super::Format;
use super::read::parse_message;
use super::tool_list::ToolList;
use super::write::Value;
use crate::json::{Json, Object, clip};
use crate::{Declaration, View};

const ANY_OBJECT: &str = r#"{"type":"object","properties":{}}"#;
/// Each level costs another pass over the text below it.
const MAX_MENDED_DEPTH: usize = 32;
const PLAIN_PROPERTY: Rules = Rules { name_punctuation: "_-.", name_starts_as_word: false, ..Rules::PORTABLE };

/// Overrides of a provider's limits, which change over time and differ between servers of one format.
///
/// `None` is the provider's own limit, and `usize::MAX` is no limit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RenderOptions {
    /// The most tools in one request.
    pub max_tools: Option<usize>,
    /// The most characters in a tool's name.
    pub max_name_length: Option<usize>,
}

/// A view's tools in a provider's format.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RenderedTools {
    /// The value of a request's `tools` field. For MCP, a `tools/list` result.
    pub json: String,
    /// The tools that are not in it, sorted by name.
    pub omitted: Vec<Omitted>,
}

/// A tool that the provider would have rejected.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Omitted {
    /// The tool's name.
    pub tool: String,
    /// Why, for the host's developer.
    pub reason: String,
}

/// What a provider asks of tools.
pub(super) struct Rules {
    pub(super) max_tools: usize,
    pub(super) max_name_length: usize,
    /// What a name may hold besides ASCII letters and digits.
    pub(super) name_punctuation: &'static str,
    /// A name must start with a letter or `_`.
    pub(super) name_starts_as_word: bool,
    /// It has calls whose input is text.
    pub(super) takes_free_text: bool,
    /// Keywords that it refuses at the root of a schema.
    pub(super) refused_at_root: &'static [&'static str],
    /// The root of a schema must have `properties`, and every array must have `items`.
    pub(super) needs_contents: bool,
    /// The names of the root's `properties` must be short and plain.
    pub(super) plain_properties: bool,
    /// It defines tools that the host runs, and knows each by a `type`.
    pub(super) has_own_tools: bool,
    pub(super) has_namespaces: bool,
}

/// A tool that has passed the rules.
pub(super) struct Admitted<'a> {
    /// Without its namespace.
    pub(super) name: &'a str,
    pub(super) declaration: &'a Declaration,
    pub(super) schema: Value<'a>,
    /// What the declaration has for this format.
    pub(super) fields: Object<'a>,
}

impl Rules {
    /// The names that every provider takes, and nothing else in particular.
    pub(super) const PORTABLE: Self = Self {
        max_tools: usize::MAX,
        max_name_length: 64,
        name_punctuation: "_-",
        name_starts_as_word: true,
        takes_free_text: false,
        refused_at_root: &[],
        needs_contents: false,
        plain_properties: false,
        has_own_tools: false,
        has_namespaces: false,
    };

    pub(super) fn allows_in_name(&self, character: char) -> bool {
        character.is_ascii_alphanumeric() || self.name_punctuation.contains(character)
    }

    /// Fails with what the provider takes instead.
    pub(super) fn check_name(&self, name: &str) -> Result<(), String> {
        if let Some(character) = name.chars().find(|&character| !self.allows_in_name(character)) {
            return Err(format!("no {character:?} in a name, only letters, digits and {:?}", self.name_punctuation));
        }
        if self.name_starts_as_word && !name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
            return Err("only names that start with a letter or '_'".into());
        }
        if name.len() > self.max_name_length {
            return Err(format!("names of up to {} characters, and this has {}", self.max_name_length, name.len()));
        }
        Ok(())
    }

    /// Fails with what the provider takes instead.
    fn admit<'a>(
        &self,
        name: &'a str,
        declaration: &'a Declaration,
        fields: Object<'a>,
    ) -> Result<Admitted<'a>, String> {
        self.check_name(name)?;
        if fields.mentions("name") {
            return Err(r#"a tool's own name, by which its calls are found: remove "name" from its fields"#.into());
        }
        let schema = match (declaration.freeform, self.takes_free_text) {
            (true, true) => Value::Absent,
            (true, false) => return Err("no freeform tools: declare one that takes its text as a JSON argument".into()),
            (false, _) => Value::Raw(self.object_schema(&declaration.schema)?.into()),
        };
        Ok(Admitted { name, declaration, schema, fields })
    }

    /// The namespace's name, and the tool's within it. Fails with what the provider takes instead.
    fn split_name<'a>(&self, name: &'a str, namespace: Json<'_>) -> Result<(&'a str, &'a str), String> {
        let given = namespace.object().map_or_else(|| namespace.text(), |namespace| namespace.text("name"));
        let split = name.split_once('.').filter(|(outer, inner)| *outer == given && !inner.is_empty());
        let (outer, inner) = split.ok_or_else(|| format!("in a namespace only tools named \"{}.…\"", clip(&given)))?;
        if outer.is_empty() || outer == inner {
            return Err("no namespace without a name, or with that of its tool".into());
        }
        self.check_name(outer).map(|()| (outer, inner))
    }

    /// The schema on one line, in its own key order, with what it leaves unsaid and the provider needs to hear.
    fn object_schema(&self, schema: &str) -> Result<String, String> {
        let not_for_objects = || r#"only schemas of "type": "object""#.to_owned();
        if matches!(schema.trim(), "" | "true") {
            return Ok(ANY_OBJECT.into());
        }
        let schema = parse_message(schema.as_bytes()).map_err(|_| not_for_objects())?;
        let root = schema.object().ok_or_else(not_for_objects)?;
        if let Some(keyword) = self.refused_at_root.iter().find(|keyword| root.mentions(keyword)) {
            return Err(format!("no {keyword:?} at the root of a schema"));
        }
        let properties = root.object("properties");
        let mut names = properties.iter().filter(|_| self.plain_properties).flat_map(Object::keys);
        if let Some(name) = names.find(|name| name.is_empty() || PLAIN_PROPERTY.check_name(name).is_err()) {
            return Err(format!("no argument named {:?}, only up to 64 letters, digits and \"_-.\"", clip(&name)));
        }
        if properties.is_none() && root.mentions("properties") {
            return Err(r#"only an object as a schema's "properties""#.into());
        }
        let mut compact = schema.compact();
        if compact == "{}" {
            return Ok(ANY_OBJECT.into());
        }
        if !root.mentions("type") {
            compact.insert_str(compact.len() - 1, r#","type":"object""#);
        } else if root.text("type") != "object" {
            return Err(not_for_objects());
        }
        if self.needs_contents && properties.is_none() {
            compact.insert_str(compact.len() - 1, r#","properties":{}"#);
        }
        Ok(if self.needs_contents { with_items(&compact) } else { compact })
    }
}

/// `schema` with `"items": {}`, which allows any item, in each array's schema that has none.
fn with_items(schema: &str) -> String {
    let mut ends = Vec::new();
    let mut pending: Vec<_> = parse_message(schema.as_bytes()).map(|root| (root, 0)).into_iter().collect();
    while let Some((json, depth)) = pending.pop() {
        let Some(object) = json.object().filter(|_| depth < MAX_MENDED_DEPTH) else { continue };
        if object.get("type").is_some_and(|kinds| kinds.raw().contains(r#""array""#)) && !object.mentions("items") {
            ends.push(json.raw().as_ptr().addr() - schema.as_ptr().addr() + json.raw().len() - 1);
        }
        let named = ["properties", "$defs", "definitions"].into_iter().filter_map(|keyword| object.object(keyword));
        let listed = ["items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf"];
        let listed = listed.into_iter().filter_map(|keyword| object.get(keyword));
        let inner =
            named.flat_map(Object::into_values).chain(listed.flat_map(|list| list.array().unwrap_or(vec![list])));
        pending.extend(inner.map(|inner| (inner, depth + 1)));
    }
    ends.sort_unstable();
    let starts = [0].into_iter().chain(ends.iter().copied());
    let pieces = starts.zip(ends.iter().copied().chain([schema.len()])).map(|(start, end)| &schema[start..end]);
    pieces.collect::<Vec<_>>().join(r#","items":{}"#)
}

pub(super) fn render(format: Format, view: &View, options: &RenderOptions) -> RenderedTools {
    let wire = format.wire();
    let mut rules = wire.rules();
    rules.max_tools = options.max_tools.unwrap_or(rules.max_tools);
    rules.max_name_length = options.max_name_length.unwrap_or(rules.max_name_length);

    let (mut list, mut omitted) = (ToolList::new(rules.max_tools), Vec::new());
    for tool in view.tools().iter().map(|entry| entry.declaration()) {
        if let Err(taken) = add(&mut list, tool, format, &rules) {
            omitted.push(Omitted { tool: tool.name.clone(), reason: format!("{format} takes {taken}") });
        }
    }
    RenderedTools { json: wire.tool_list(list.into_entries()).into_json(), omitted }
}

/// Fails with what the provider takes instead.
fn add<'a>(list: &mut ToolList<'a>, tool: &'a Declaration, format: Format, rules: &Rules) -> Result<(), String> {
    let given = Object::parse(&tool.provider_fields).and_then(|all| all.get(format.name()));
    let fields = given.and_then(Json::object).unwrap_or_default();
    let is_own_tool = rules.has_own_tools && !matches!(&*fields.text("type"), "" | "function" | "custom");
    if let Some(entry) = given.filter(|_| is_own_tool) {
        return list.add_once(entry);
    }
    match fields.get("namespace").filter(|_| rules.has_namespaces) {
        Some(namespace) => {
            let (outer, inner) = rules.split_name(&tool.name, namespace)?;
            let entry = format.wire().tool(rules.admit(inner, tool, fields)?);
            list.add_to_namespace(outer, &namespace.object().unwrap_or_default(), entry)
        }
        None => list.add(format.wire().tool(rules.admit(&tool.name, tool, fields)?)),
    }
}
