//! A JSON object whose fields can be moved about, while each value stays as its agent wrote it.

use std::fmt;

use hoarder_domain::is_among;
use itertools::Itertools;
use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};
use serde_json::{Value, value::RawValue};

use crate::sources::jsonl::text;

/// Each field's key and its JSON, in order.
#[derive(Clone, Default)]
pub struct Record(pub Vec<(String, String)>);

impl Record {
    pub fn parse(json: &str) -> serde_json::Result<Self> {
        serde_json::from_str(json)
    }

    /// The JSON of a field that is there and not null.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|(own, json)| own == key && json != "null").map(|(_, json)| &**json)
    }

    /// A field that is a string and not empty.
    pub fn text(&self, key: &str) -> Option<String> {
        let raw: &RawValue =
            serde_json::from_str(self.get(key).filter(|json| json.starts_with('"'))?).ok()?;
        Some(text(Some(raw))?.into_owned()).filter(|text| !text.is_empty())
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        self.get(key)?.parse().ok()
    }

    /// Sets a field to `json`, and gives its earlier JSON. A field that was there keeps its place.
    pub fn set(&mut self, key: &str, json: impl Into<String>) -> Option<String> {
        match self.0.iter_mut().find(|(own, _)| own == key) {
            Some((_, own)) => Some(std::mem::replace(own, json.into())),
            None => {
                self.0.push((key.into(), json.into()));
                None
            }
        }
    }

    pub fn set_text(&mut self, key: &str, text: &str) {
        self.set(key, Value::from(text).to_string());
    }

    /// Copies the fields of `other` that it has, each from the first key of a pair to the second.
    #[must_use]
    pub fn with(mut self, other: &Self, keys: &[(&str, &str)]) -> Self {
        for (json, key) in keys.iter().filter_map(|(from, to)| Some((other.get(from)?, to))) {
            self.set(key, json);
        }
        self
    }

    /// Only the fields among the words of `keys`. A newer agent may put a secret in any other.
    #[must_use]
    pub fn only(mut self, keys: &str) -> Self {
        self.0.retain(|(key, _)| is_among(keys, key));
        self
    }

    /// All but the fields among the words of `keys`.
    #[must_use]
    pub fn without(mut self, keys: &str) -> Self {
        self.0.retain(|(key, _)| !is_among(keys, key));
        self
    }

    /// Its JSON, with a list of `items` as the field `key`. They are copied only once.
    pub fn json_with_list<'a>(self, key: &str, items: impl Iterator<Item = &'a str>) -> String {
        self.json_around(key, "[\0]", &items.map(|json| (String::new(), json)).collect_vec())
    }

    /// The same with an object of `fields`.
    pub fn json_with_object<'a>(
        self,
        key: &str,
        fields: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> String {
        let members = fields.map(|(key, json)| (format!("{}:", Value::from(key)), json));
        self.json_around(key, "{\0}", &members.collect_vec())
    }

    /// The members go in place of the NUL in `brackets`, which JSON cannot have. The result has room
    /// for a line feed.
    fn json_around(mut self, key: &str, brackets: &str, members: &[(String, &str)]) -> String {
        self.set(key, brackets);
        let frame = self.to_string();
        let (before, after) = frame.split_once('\0').expect("it was just set");
        let bytes: usize = members.iter().map(|(label, json)| label.len() + json.len() + 1).sum();
        let mut all = String::with_capacity(frame.len() + bytes) + before;
        for (index, (label, json)) in members.iter().enumerate() {
            all.extend([if index == 0 { "" } else { "," }, label.as_str(), *json]);
        }
        all + after
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fields = self.0.iter().format_with(",", |(key, json), write| {
            write(&format_args!("{}:{json}", Value::from(&**key)))
        });
        write!(f, "{{{fields}}}")
    }
}

impl<'de> Deserialize<'de> for Record {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Record {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = fields.next_entry::<String, &RawValue>()? {
            self.0.push((key, one_line(value.get())));
        }
        Ok(self)
    }
}

/// Valid JSON without its line breaks and indentation. No string can hold a line break.
pub fn one_line(json: &str) -> String {
    json.split(['\n', '\r']).map(|line| line.trim_matches([' ', '\t'])).collect()
}

pub fn json_list(items: impl IntoIterator<Item = impl fmt::Display>) -> String {
    format!("[{}]", items.into_iter().format(","))
}
