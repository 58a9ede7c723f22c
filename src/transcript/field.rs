//! A forgiving view of JSON. Logs differ from release to release, so a value that is missing or of an unexpected type
//! reads as empty, and is no error.

use serde_json::value::RawValue;

use super::text::Text;
use crate::json::{Json, Object};

/// A larger time must be in milliseconds, because as seconds it would lie past the year 5000.
const MAX_EPOCH_SECONDS: f64 = 1e11;

/// A value that may be missing. `null` counts as missing.
#[derive(Clone, Copy, Default)]
pub struct Field<'a>(Option<Json<'a>>);

impl<'a> From<Json<'a>> for Field<'a> {
    fn from(value: Json<'a>) -> Self {
        Self((!value.is_null()).then_some(value))
    }
}

impl<'a> From<&'a RawValue> for Field<'a> {
    fn from(value: &'a RawValue) -> Self {
        Json::from(value).into()
    }
}

impl<'a> Field<'a> {
    pub fn raw(self) -> &'a str {
        self.0.map_or("", Json::raw)
    }

    pub fn exists(self) -> bool {
        self.0.is_some()
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }

    pub fn is_true(self) -> bool {
        self.raw() == "true"
    }

    pub fn is_string(self) -> bool {
        self.raw().starts_with('"')
    }

    pub fn is_object(self) -> bool {
        self.raw().starts_with('{')
    }

    pub fn is_array(self) -> bool {
        self.raw().starts_with('[')
    }

    pub fn is_filled_array(self) -> bool {
        self.raw().strip_prefix('[').is_some_and(|rest| !rest.trim_start().starts_with(']'))
    }

    /// A string with its escapes left as they are, which is enough to compare it with a keyword or an id.
    pub fn word(self) -> &'a str {
        self.raw().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or_default()
    }

    pub fn text(self) -> Text {
        self.0.map(Text::of).unwrap_or_default()
    }

    pub fn string(self) -> String {
        self.text().into_string()
    }

    pub fn object(self) -> Fields<'a> {
        Fields(self.0.and_then(Json::object).unwrap_or_default())
    }

    pub fn items(self) -> Vec<Self> {
        self.0.and_then(Json::array).unwrap_or_default().into_iter().map(Self::from).collect()
    }

    /// Reads seconds or milliseconds since 1970, or an ISO 8601 time, which is in UTC unless it has an offset.
    pub fn time_ms(self) -> Option<u64> {
        if let Ok(number) = self.raw().parse::<f64>() {
            return Some(if number < MAX_EPOCH_SECONDS { number * 1000.0 } else { number } as u64);
        }
        let in_utc = |_| jiff::tz::Offset::UTC.to_timestamp(self.word().parse()?);
        self.word().parse::<jiff::Timestamp>().or_else(in_utc).ok()?.as_millisecond().try_into().ok()
    }
}

/// The members of an object. Any other value has none.
pub struct Fields<'a>(Object<'a>);

impl<'a> Fields<'a> {
    pub fn get(&self, key: &str) -> Field<'a> {
        Field(self.0.get(key))
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.has(key)
    }

    pub fn word(&self, key: &str) -> &'a str {
        self.get(key).word()
    }

    pub fn object(&self, key: &str) -> Self {
        self.get(key).object()
    }

    /// Whether just one member is not `null`. SDKs and tables write `null` for every other field that they know.
    pub fn has_one_member(&self) -> bool {
        self.members().filter(|(_, value)| value.exists()).count() == 1
    }

    /// Every key with its value, including the values that are `null`.
    pub fn members(&self) -> impl Iterator<Item = (Json<'a>, Field<'a>)> {
        self.0.members().iter().map(|&(key, value)| (key, value.into()))
    }
}
