//! A JSON object whose fields are read one by one, so that one of an odd shape loses only itself.

use std::{borrow::Cow, collections::BTreeMap};

use hoarder_domain::{Time, conversation::Block};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{MAX_ID_BYTES, cost, count, field, list, text};

#[derive(Default)]
pub struct Object<'a>(BTreeMap<&'a str, &'a RawValue>);

impl<'a> Object<'a> {
    pub fn parse(json: &'a str) -> Option<Self> {
        serde_json::from_str(json).ok().map(Self)
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    /// Each key, with its JSON.
    pub fn fields(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.0.iter().map(|(key, raw)| (*key, raw.get()))
    }

    /// A field that is there and not null.
    pub fn raw(&self, key: &str) -> Option<&'a RawValue> {
        self.0.get(key).copied().filter(|raw| raw.get() != "null")
    }

    /// A field as the file spells it, or nothing.
    pub fn json(&self, key: &str) -> &'a str {
        self.raw(key).map_or("", RawValue::get)
    }

    /// A field as the agents spell it, even if a script has since written the file with spaces and
    /// escapes of its own.
    pub fn compact(&self, key: &str) -> Cow<'a, str> {
        let json = self.json(key);
        let is_spaced = !json.starts_with('"')
            && json.split(':').nth(1).is_some_and(|rest| rest.starts_with(' '));
        let value = (is_spaced || json.contains("\\u"))
            .then(|| serde_json::from_str::<serde_json::Value>(json));
        value.and_then(Result::ok).map_or(json.into(), |value| value.to_string().into())
    }

    pub fn get<T: Deserialize<'a>>(&self, key: &str) -> Option<T> {
        field(self.raw(key))
    }

    pub fn text(&self, key: &str) -> Option<Cow<'a, str>> {
        text(self.raw(key).filter(|raw| raw.get().starts_with('"')))
    }

    pub fn string(&self, key: &str) -> Option<String> {
        self.text(key).map(Cow::into_owned)
    }

    /// A string that is neither empty nor too long to keep.
    pub fn name(&self, key: &str) -> Option<String> {
        self.string(key).filter(|name| (1..=MAX_ID_BYTES).contains(&name.len()))
    }

    /// The field `type`, or nothing.
    pub fn kind(&self) -> Cow<'a, str> {
        self.text("type").unwrap_or_default()
    }

    pub fn flag(&self, key: &str) -> bool {
        self.json(key) == "true"
    }

    pub fn count(&self, key: &str) -> Option<u64> {
        count(self.raw(key))
    }

    pub fn time(&self, key: &str) -> Option<Time> {
        self.text(key)?.parse().ok()
    }

    /// A time in any form that agents write: seconds or milliseconds since 1970, or ISO text, which
    /// is in UTC if it has no zone.
    pub fn any_time(&self, key: &str) -> Option<Time> {
        match self.get::<f64>(key) {
            Some(number) => (number > 0.0).then(|| time_of(number)),
            None => self.time(key).or_else(|| format!("{}Z", self.text(key)?).parse().ok()),
        }
    }

    pub fn cost(&self, key: &str) -> Option<f64> {
        cost(self.raw(key))
    }

    /// The object in a field, or an empty one.
    pub fn object(&self, key: &str) -> Self {
        Self::parse(self.json(key)).unwrap_or_default()
    }

    /// The content in a field: a string, or a list of parts that `block` reads.
    pub fn blocks(&self, key: &str, block: impl Fn(&Self) -> Option<Block>) -> Vec<Block> {
        match self.string(key) {
            Some(text) => vec![Block::Text { text }],
            None => self.list(key).iter().filter_map(block).collect(),
        }
    }

    /// The objects in a list.
    pub fn list(&self, key: &str) -> Vec<Self> {
        let items = list::<&RawValue>(self.raw(key)).into_iter().flatten();
        items.filter_map(|item| Self::parse(item.get())).collect()
    }
}

/// Seconds or milliseconds since 1970. As milliseconds, the dividing number is in 1973.
pub fn time_of(number: f64) -> Time {
    Time::from_millis(if number < 1e11 { number * 1000.0 } else { number } as i64)
}
