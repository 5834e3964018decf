//! The strings on a line of JSON, whatever agent wrote it. No tree is built, as that can take dozens
//! of times the line's size.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::images::is_encoded;

type Take<'a> = &'a mut dyn FnMut(Option<&str>, &str);

/// Gives `take` each string that is text, with the name of its field. A line that is not valid JSON
/// is also given as it stands.
pub fn each_string(line: &[u8], take: Take<'_>) {
    let mut json = serde_json::Deserializer::from_slice(line);
    if (Strings { field: None, take }).deserialize(&mut json).and_then(|()| json.end()).is_err() {
        take(None, &String::from_utf8_lossy(line));
    }
}

struct Strings<'a> {
    field: Option<&'a str>,
    take: Take<'a>,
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

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        if !self.field.is_some_and(|field| is_encoded(field, text)) {
            (self.take)(self.field, text);
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(Strings { field: self.field, take: self.take })?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(name) = fields.next_key::<String>()? {
            fields.next_value_seed(Strings { field: Some(&name), take: self.take })?;
        }
        Ok(())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_u64<E>(self, _: u64) -> Result<(), E> {
        Ok(())
    }

    fn visit_f64<E>(self, _: f64) -> Result<(), E> {
        Ok(())
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }
}
