//! Makes plain JSON of attributes, which each exporter writes in its own way.

use serde_json::value::RawValue;

use crate::transcript::field::{Field, Fields};

/// Values that lie deeper than this within an attribute are left as OTLP wrote them.
const MAX_DEPTH: usize = 32;

/// JSON that the file does not hold as such: it was put together here, or was the content of a string.
#[derive(Default)]
pub struct Built(Option<Box<RawValue>>);

impl Built {
    /// It is missing if `text` is not JSON.
    pub fn parse(text: String) -> Self {
        Self(RawValue::from_string(text).ok())
    }

    /// An object of attributes, from one, or from the list of keys and values that OTLP and Jaeger write.
    pub fn attributes(attributes: Field<'_>) -> Self {
        Self::parse(if attributes.is_array() { object(attributes, 0) } else { attributes.raw().to_owned() })
    }

    /// One value, from plain JSON or from OTLP's typed form.
    pub fn value(value: Field<'_>) -> Self {
        Self::parse(plain(value, 0))
    }

    /// The JSON that `value` holds, if it is a string with a list or an object, or else the value itself.
    pub fn decoded(value: Field<'_>) -> Self {
        let inner = value.word().starts_with(['[', '{']).then(|| Self::parse(value.string()));
        inner.filter(|inner| inner.0.is_some()).unwrap_or_else(|| Self::parse(value.raw().to_owned()))
    }

    pub fn get(&self) -> Field<'_> {
        self.0.as_deref().map(Field::from).unwrap_or_default()
    }
}

/// The first of `keys` that `object` has.
pub fn any_of<'a>(object: &Fields<'a>, keys: &[&str]) -> Field<'a> {
    keys.iter().map(|key| object.get(key)).find(|value| value.exists()).unwrap_or_default()
}

fn object(pairs: Field<'_>, depth: usize) -> String {
    let pairs = pairs.items().into_iter().map(Field::object).filter(|pair| pair.get("key").is_string());
    let members: Vec<_> =
        pairs.map(|pair| format!("{}:{}", pair.get("key").raw(), plain(pair.get("value"), depth))).collect();
    format!("{{{}}}", members.join(","))
}

fn plain(value: Field<'_>, depth: usize) -> String {
    let typed = value.object();
    let member = typed.members().find(|(_, member)| member.exists()).filter(|_| depth < MAX_DEPTH);
    let Some((kind, inner)) = member else {
        return if value.exists() && (!value.is_object() || depth >= MAX_DEPTH) { value.raw() } else { "null" }
            .to_owned();
    };
    match &*kind.text() {
        "kvlistValue" | "kvlist_value" => object(inner.object().get("values"), depth + 1),
        "arrayValue" | "array_value" => {
            let items: Vec<_> =
                inner.object().get("values").items().into_iter().map(|it| plain(it, depth + 1)).collect();
            format!("[{}]", items.join(","))
        }
        // OTLP writes an integer as a string.
        "intValue" | "int_value" => inner.word().parse::<i64>().map_or(inner.raw().to_owned(), |it| it.to_string()),
        kind if kind.ends_with("Value") || kind.ends_with("_value") => inner.raw().to_owned(),
        _ => value.raw().to_owned(),
    }
}
