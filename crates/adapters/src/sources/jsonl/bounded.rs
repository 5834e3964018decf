//! Parses JSON lists and trees with size limits, since a parsed value can take dozens of times the
//! memory of its text.

use std::{fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{IgnoredAny, SeqAccess, Visitor},
};
use serde_json::{Value, value::RawValue};

/// The most items read from one list, and the most values in one tree.
const MAX_VALUES: usize = 100_000;
/// The most values in all the trees of one list together.
const MAX_SHARED_VALUES: usize = 1_000_000;

/// The first `MAX_VALUES` items of a list. `None` if it is not a list or an item is not a `T`.
pub fn list<'a, T: Deserialize<'a>>(value: Option<&'a RawValue>) -> Option<Vec<T>> {
    serde_json::Deserializer::from_str(value?.get()).deserialize_seq(First(PhantomData)).ok()
}

struct First<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for First<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<T>, A::Error> {
        let mut items = Vec::new();
        while items.len() < MAX_VALUES {
            let Some(item) = list.next_element()? else { return Ok(items) };
            items.push(item);
        }
        while list.next_element::<IgnoredAny>()?.is_some() {}
        Ok(items)
    }
}

/// `json` as a tree. If it is not JSON, is nested more than 128 deep or has too many values, it is
/// kept as its text.
pub fn tree(json: &str) -> Value {
    tree_among(1, json)
}

/// Like [`tree`], for one of `count` trees in a list, which share `MAX_SHARED_VALUES` evenly.
pub fn tree_among(count: usize, json: &str) -> Value {
    let most = MAX_VALUES.min(MAX_SHARED_VALUES / count.max(1));
    let fits = json.len() <= most || values_in(json) <= most;
    fits.then(|| serde_json::from_str(json).ok()).flatten().unwrap_or_else(|| json.into())
}

/// Estimates the number of values in `json` by counting opening brackets and commas.
fn values_in(json: &str) -> usize {
    let (mut bytes, mut in_string, mut count) = (json.bytes(), false, 0);
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'"' => in_string = !in_string,
            b'[' | b'{' | b',' if !in_string => count += 1,
            _ => {}
        }
    }
    count
}
