//! The strings on a line of JSON. No tree is built, as it could be dozens of times the line's size.

use std::fmt;

use hoarder_application::sources::{FieldKind, LineString};
use hoarder_domain::conversation::Siblings;
use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

/// A JSON key that is this long and has a digit is treated as data, such as a token.
const MIN_DATA_NAME_BYTES: usize = 16;

type Take<'a> = &'a mut dyn FnMut(LineString<'_>);

/// Calls `take` with each string that is not encoded data, and each whole number from 1,000 up. A
/// line that is not valid JSON is also passed whole.
pub fn each_string(line: &[u8], take: Take<'_>) {
    let mut json = serde_json::Deserializer::from_slice(line);
    let strings = Strings { field: None, name: None, siblings: &mut Siblings::default(), take };
    if strings.deserialize(&mut json).and_then(|()| json.end()).is_err() {
        take(LineString::bare(&String::from_utf8_lossy(line)));
    }
}

fn kind_of(field: &str) -> FieldKind {
    let names_an_id = |end| field.ends_with(end);
    match field {
        "type" | "role" | "timestamp" | "at" => FieldKind::Structure,
        "id" | "uuid" => FieldKind::Id,
        _ if ["Id", "ID", "_id", "Uuid", "UUID"].into_iter().any(names_an_id) => FieldKind::Id,
        _ => FieldKind::Content,
    }
}

/// Whether the string in a JSON `field` is an image, a signature or encrypted reasoning.
fn is_encoded(field: &str, value: &str) -> bool {
    let is_base64 = || {
        let data = value.strip_prefix("data:").and_then(|url| url.split_once(";base64,"));
        let data = data.map_or(value, |(_, data)| data);
        data.len() >= 64
            && data.bytes().all(|c| c.is_ascii_alphanumeric() || b"+/=".contains(&c))
            && !data.bytes().all(|c| c.is_ascii_hexdigit())
    };
    match field {
        "signature" | "thinkingSignature" | "textSignature" | "thoughtSignature"
        | "encrypted_content" | "encryptedContent" | "reasoningOpaque" | "apiCallId" => {
            !value.contains(' ') || value.starts_with('{')
        }
        "data" | "Data" | "base64" | "image_url" | "url" | "content" => is_base64(),
        _ => false,
    }
}

struct Strings<'a> {
    /// The field that holds the value, or that holds the list that the value is in.
    field: Option<&'a str>,
    /// The value's own key. `None` for an item of a list.
    name: Option<&'a str>,
    siblings: &'a mut Siblings,
    take: Take<'a>,
}

impl Strings<'_> {
    fn give(&mut self, text: &str) {
        let kind = self.field.map_or(FieldKind::Content, kind_of);
        let lead = self.siblings.lead(self.name);
        (self.take)(LineString { text, field: self.field, kind, lead });
    }
}

impl<'de> DeserializeSeed<'de> for Strings<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Strings<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any JSON")
    }

    fn visit_str<E>(mut self, text: &str) -> Result<(), E> {
        if !self.field.is_some_and(|field| is_encoded(field, text)) {
            self.give(text);
        }
        self.siblings.add(self.name, text);
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let (Self { field, take, .. }, siblings) = (self, &mut Siblings::default());
        while items.next_element_seed(Strings { field, name: None, siblings, take })?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        let (take, siblings) = (self.take, &mut Siblings::default());
        while let Some(name) = fields.next_key::<String>()? {
            if name.len() >= MIN_DATA_NAME_BYTES && name.contains(|c: char| c.is_ascii_digit()) {
                take(LineString::bare(&name));
            }
            let name = Some(name.as_str());
            fields.next_value_seed(Strings { field: name, name, siblings, take })?;
        }
        Ok(())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_u64<E>(mut self, number: u64) -> Result<(), E> {
        if number >= 1000 {
            self.give(&number.to_string());
        }
        Ok(())
    }

    fn visit_f64<E>(self, _: f64) -> Result<(), E> {
        Ok(())
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }
}
