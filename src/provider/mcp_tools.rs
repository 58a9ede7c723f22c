//! An MCP server's tools, as declarations.

use hashbrown::HashMap;

use super::mcp_fields::provider_fields;
use super::read::wrong_shape;
use super::tools::Rules;
use crate::json::{Json, Object, clip};
use crate::{Access, Declaration, Effect, Error, ErrorKind, Result};

const EXPECTED: &str = "an MCP tools/list result";
/// Leaves room in a portable name for some of the original, and for the hash.
const MAX_PREFIX: usize = 48;

/// How an MCP server's tools are declared.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct McpOptions {
    /// Believe what the server says about its tools' effects. Otherwise every effect is unknown.
    pub trust_annotations: bool,
    /// The access that every tool needs. `None` is `Read` for a trusted read-only tool, and `Write` for the rest.
    pub access: Option<Access>,
    /// Goes before each name as it is, so it should end in a separator: `github_`. With a prefix, every name is made
    /// one that all providers take. Without, names stay as they are.
    pub prefix: String,
}

/// The tools of one MCP server, gathered from the pages of `tools/list`.
///
/// ```
/// let mut options = sig::McpOptions::default();
/// options.prefix = "docs_".into();
/// let mut tools = sig::McpTools::new(options)?;
///
/// let cursor = tools.add_page(r#"{"tools":[{"name":"search","inputSchema":{"type":"object"}}]}"#)?;
/// assert_eq!(cursor, None);
/// assert_eq!(tools.declarations()[0].name, "docs_search");
/// assert_eq!(tools.original_name("docs_search"), Some("search"));
/// # Ok::<(), sig::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct McpTools {
    options: McpOptions,
    declarations: Vec<Declaration>,
    /// The server's name for each declared name.
    originals: HashMap<String, String>,
}

impl McpTools {
    /// An empty list. Fails if the prefix cannot start a name that all providers take.
    pub fn new(options: McpOptions) -> Result<Self> {
        if !options.prefix.is_empty() {
            Rules { max_name_length: MAX_PREFIX, ..Rules::PORTABLE }.check_name(&options.prefix).map_err(|taken| {
                Error::invalid(format!("prefix {:?} is not portable: libsig takes {taken}", clip(&options.prefix)))
            })?;
        }
        Ok(Self { options, declarations: Vec::new(), originals: HashMap::new() })
    }

    /// Adds the tools of a `tools/list` result, or of a JSON-RPC response that holds one. A page that fails adds none.
    ///
    /// Returns the cursor with which to ask for the next page, if there is one. An empty cursor is a cursor.
    pub fn add_page(&mut self, json: impl AsRef<[u8]>) -> Result<Option<String>> {
        self.add(json.as_ref())
    }

    /// The tools so far, in the server's order, to register as a source.
    pub fn declarations(&self) -> &[Declaration] {
        &self.declarations
    }

    /// The name by which the server knows the tool that is declared as `name`.
    pub fn original_name(&self, name: &str) -> Option<&str> {
        self.originals.get(name).map(String::as_str)
    }

    fn add(&mut self, json: &[u8]) -> Result<Option<String>> {
        let (json, page) = super::mcp_result::unwrap_response(json, EXPECTED)?;
        let tools = page.get("tools").and_then(Json::array).ok_or_else(|| wrong_shape(EXPECTED, &json.describe()))?;
        let cursor = page.either("nextCursor", "next_cursor").map(|cursor| cursor.text().into_owned());

        let (mut declarations, mut originals) = (Vec::new(), HashMap::new());
        for (index, tool) in tools.into_iter().enumerate() {
            let tool = tool.object().unwrap_or_default();
            let name = tool.string("name").filter(|name| !name.is_empty());
            let name = name.ok_or_else(|| wrong_shape(EXPECTED, &format!("no name for tool {index}")))?;
            let declaration = self.declare(&name, &tool);
            declaration.check()?;
            if let Some(earlier) = self.originals.get(&declaration.name).or(originals.get(&declaration.name)) {
                return Err(collision(earlier, &name));
            }
            originals.insert(declaration.name.clone(), name.into_owned());
            declarations.push(declaration);
        }
        self.declarations.extend(declarations);
        self.originals.extend(originals);
        Ok(cursor)
    }

    fn declare(&self, name: &str, tool: &Object<'_>) -> Declaration {
        let McpOptions { trust_annotations, access, prefix } = &self.options;
        let annotations = tool.object("annotations").filter(|_| *trust_annotations).unwrap_or_default();
        let hint = |camel_case, snake_case| annotations.either(camel_case, snake_case)?.flag();
        let effect = match (hint("readOnlyHint", "read_only_hint"), hint("openWorldHint", "open_world_hint")) {
            (Some(true), _) => Effect::Read,
            (_, Some(false)) => Effect::Write,
            (Some(false), _) => Effect::External,
            // A server that does not say may well only read, and the guard is strict with repeats of external calls.
            (None, _) => Effect::Unknown,
        };
        let declared = if prefix.is_empty() { name.to_owned() } else { portable_name(prefix, name) };
        let aliases = [name.to_owned(), format!("{prefix}{name}")].into_iter().filter(|alias| *alias != declared);
        let schema = tool.either("inputSchema", "input_schema").map_or("", Json::raw);
        Declaration {
            effect,
            idempotent: hint("idempotentHint", "idempotent_hint") == Some(true),
            access: access.unwrap_or(if effect == Effect::Read { Access::Read } else { Access::Write }),
            aliases: aliases.collect(),
            provider_fields: provider_fields(tool, *trust_annotations),
            ..Declaration::new(declared, tool.text("description"), schema)
        }
    }
}

/// A name that depends on no other tool, so that it stays when the server's list changes.
///
/// One that had to be respelled or cut ends in a hash of the original, which keeps `a.b` apart from `a_b`.
fn portable_name(prefix: &str, original: &str) -> String {
    let rules = Rules::PORTABLE;
    let name = format!("{prefix}{original}");
    if rules.check_name(&name).is_ok() {
        return name;
    }
    let hash = format!("_{:08x}", seahash::hash(name.as_bytes()) >> 32);
    let respelled = name.chars().map(|character| if rules.allows_in_name(character) { character } else { '_' });
    respelled.take(rules.max_name_length - hash.len()).chain(hash.chars()).collect()
}

fn collision(earlier: &str, name: &str) -> Error {
    let message = if earlier == name {
        format!("the server lists tool {:?} twice", clip(name))
    } else {
        format!("the server's tools {:?} and {:?} would get the same name", clip(earlier), clip(name))
    };
    Error::new(ErrorKind::Duplicate, message)
}
