//! A forgiving view of parsed JSON. Logs differ from release to release, so what is missing or of another type is empty.

use std::fmt;
use std::str::FromStr;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::text::{Content, Text};

/// As seconds, a larger time would lie past the year 5000.
const MAX_EPOCH_SECONDS: f64 = 1e11;

/// A value, or none: `null` is the same as a missing member.
#[derive(Clone, Copy, Default)]
pub struct Json<'a>(Option<&'a RawValue>);

impl<'a> From<&'a RawValue> for Json<'a> {
    fn from(value: &'a RawValue) -> Self {
        Self((value.get() != "null").then_some(value))
    }
}

impl<'a> Json<'a> {
    pub fn raw(self) -> &'a str {
        self.0.map_or("", RawValue::get)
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

    /// A string as it is spelt, which is enough to compare it with a keyword or an id.
    pub fn word(self) -> &'a str {
        self.raw().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or_default()
    }

    pub fn text(self) -> Text {
        self.parse().unwrap_or_default()
    }

    pub fn string(self) -> String {
        self.text().into_string()
    }

    pub fn object(self) -> Object<'a> {
        self.parse().unwrap_or_default()
    }

    pub fn items(self) -> Vec<Self> {
        self.parse::<Vec<&RawValue>>().unwrap_or_default().into_iter().map(Self::from).collect()
    }

    /// An ISO 8601 time, in UTC unless it has an offset, or seconds or milliseconds since the Unix epoch.
    pub fn time_ms(self) -> Option<u64> {
        if let Ok(number) = self.raw().parse::<f64>() {
            return Some(if number < MAX_EPOCH_SECONDS { number * 1000.0 } else { number } as u64);
        }
        let in_utc = |_| jiff::tz::Offset::UTC.to_timestamp(self.word().parse()?);
        self.word().parse::<jiff::Timestamp>().or_else(in_utc).ok()?.as_millisecond().try_into().ok()
    }

    fn parse<T: Deserialize<'a>>(self) -> Option<T> {
        serde_json::from_str(self.0?.get()).ok()
    }
}

#[derive(Default)]
pub struct Object<'a>(Vec<(String, Json<'a>)>);

impl<'a> Object<'a> {
    pub fn get(&self, key: &str) -> Json<'a> {
        self.0.iter().rfind(|(name, _)| name == key).map(|&(_, value)| value).unwrap_or_default()
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).exists()
    }

    pub fn word(&self, key: &str) -> &'a str {
        self.get(key).word()
    }

    pub fn object(&self, key: &str) -> Self {
        self.get(key).object()
    }

    pub fn members(&self) -> impl Iterator<Item = (&str, Json<'a>)> {
        self.0.iter().map(|(name, value)| (name.as_str(), *value))
    }
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Object::default())
    }
}

impl<'de> Visitor<'de> for Object<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut members: M) -> Result<Self, M::Error> {
        while let Some((name, value)) = members.next_entry::<Content, &RawValue>()? {
            self.0.push((name.0.into_string(), value.into()));
        }
        Ok(self)
    }
}

/// A JSON pointer (RFC 6901).
#[derive(Clone)]
pub struct Pointer(String);

impl Pointer {
    /// Whether it starts at an array itself, and not at each of the array's elements.
    pub fn enters_array(&self) -> bool {
        self.steps().next().is_none_or(|step| step.parse::<usize>().is_ok())
    }

    pub fn find<'a>(&self, root: Json<'a>) -> Option<&'a str> {
        let found = self.steps().try_fold(root, |json, step| match json.is_array() {
            true => json.items().get(step.parse::<usize>().ok()?).copied(),
            false => Some(json.object().get(&step)),
        })?;
        found.exists().then(|| found.raw())
    }

    fn steps(&self) -> impl Iterator<Item = String> {
        self.0.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~"))
    }
}

impl FromStr for Pointer {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_pointer = text.is_empty() || text.starts_with('/');
        is_pointer.then(|| Self(text.to_owned())).ok_or("a JSON pointer starts with a slash, as /response/output does")
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
