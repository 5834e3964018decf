//! Reads JSON as agents write it and as crashes leave it.

use std::{borrow::Cow, fmt, iter};

use memchr::memmem;
use serde::{
    Deserialize, Deserializer,
    de::{Error, Visitor},
};
use serde_json::value::RawValue;

/// How many times one line is searched for a complete entry after a truncated one.
const MAX_RESTARTS: usize = 64;

/// The JSON objects on one line. There is usually one, but Pi has written entries on the same line
/// as a complete or truncated one.
///
/// After a truncated entry, the search resumes at the next `restart`. That may be inside the
/// truncated entry, so callers check what they get.
pub fn objects_in<'a>(line: &'a str, restart: &'a str) -> impl Iterator<Item = &'a RawValue> {
    let (mut rest, mut restarts) = (line, 0);
    iter::from_fn(move || {
        while restarts <= MAX_RESTARTS {
            rest = rest.trim_start_matches(['\u{feff}', '\0', ' ', '\t', '\r', '\n']);
            let mut values = serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>();
            if let Some(Ok(object)) = rest.starts_with('{').then(|| values.next()).flatten() {
                rest = &rest[values.byte_offset()..];
                return Some(object);
            }
            restarts += 1;
            rest = &rest[1 + memmem::find(rest.as_bytes().get(1..)?, restart.as_bytes())?..];
        }
        None
    })
}

/// The value as a `T`, unless it is absent or of another shape.
pub fn field<'a, T: Deserialize<'a>>(value: Option<&'a RawValue>) -> Option<T> {
    serde_json::from_str(value?.get()).ok()
}

/// A count below 10^12. No real count comes near that limit, which keeps sums from overflowing.
pub fn count(value: Option<&RawValue>) -> Option<u64> {
    field::<f64>(value).filter(|count| (0.0..1e12).contains(count)).map(|count| count as u64)
}

/// An amount in dollars, with the same limit as [`count`].
pub fn cost(value: Option<&RawValue>) -> Option<f64> {
    field::<f64>(value).filter(|cost| cost.abs() < 1e12)
}

/// The value, if it is a string. A lone surrogate, which JavaScript writes, becomes U+FFFD.
pub fn text(value: Option<&RawValue>) -> Option<Cow<'_, str>> {
    field::<Text<'_>>(value).map(|text| text.0)
}

/// Like [`String::from_utf8_lossy`], but several times faster on valid text.
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// A string as [`text`] reads it.
pub struct Text<'a>(pub Cow<'a, str>);

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(TextVisitor)
    }
}

struct TextVisitor;

impl<'de> Visitor<'de> for TextVisitor {
    type Value = Text<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_borrowed_bytes<E: Error>(self, bytes: &'de [u8]) -> Result<Text<'de>, E> {
        Ok(Text(lossy(bytes)))
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Text<'de>, E> {
        Ok(Text(lossy(bytes).into_owned().into()))
    }
}

/// Replaces each escaped lone surrogate in `json` with `\ufffd`, which keeps the length the same.
pub fn mend_surrogates(json: &str) -> Cow<'_, str> {
    let bytes = json.as_bytes();
    let unit = |at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix("\\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let (mut mended, mut paired) = (Cow::Borrowed(json), None);
    let may_be_surrogate = |at: &usize| matches!(bytes.get(at + 2), Some(b'd' | b'D'));
    for at in memmem::find_iter(bytes, b"\\u").filter(may_be_surrogate) {
        let escaped = bytes[..at].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1;
        match unit(at).filter(|_| !escaped && paired != Some(at)) {
            Some(0xd800..=0xdbff) if matches!(unit(at + 6), Some(0xdc00..=0xdfff)) => {
                paired = Some(at + 6);
            }
            Some(0xd800..=0xdfff) => mended.to_mut().replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
    }
    mended
}
