//! Edits TOML, and keeps its comments and layout.

use std::path::Path;

use serde::Serialize;
use serde_json::{Map, Value};
use toml_edit::{DocumentMut, Item, Table, TableLike, ser::ValueSerializer};

use super::agent::Syntax;

pub struct Toml;

impl Syntax for Toml {
    fn parse(&self, text: &str, _key: &str) -> Result<Map<String, Value>, String> {
        toml_edit::de::from_str(text).map_err(|error| invalid(text, error.message(), error.span()))
    }

    /// Codex keeps comments too.
    fn is_plain(&self, _text: &str) -> bool {
        true
    }

    fn insert(&self, text: &str, table: &str, key: &str, value: &Value) -> Result<String, String> {
        let fields = toml_edit::ser::to_document(value).map_err(|error| error.to_string())?;
        let entry = Table::from_iter(fields.iter().map(|(name, field)| (name, field.clone())));
        let mut implicit = Table::new();
        implicit.set_implicit(true);
        edit(text, |root| {
            let servers = root.entry(table).or_insert(Item::Table(implicit));
            servers.as_table_like_mut()?.insert(key, Item::Table(entry))
        })
    }

    fn instructions(&self, file: &Path, table: &str, key: &str, value: &Value) -> String {
        let inline = value.serialize(ValueSerializer::new()).expect("an entry has no null");
        format!("add this line under [{table}] in {}: {key} = {inline}", file.display())
    }

    fn remove(&self, text: &str, table: Option<&str>, key: &str) -> Result<String, String> {
        edit(text, |root| match table {
            Some(table) => root.get_mut(table)?.as_table_like_mut()?.remove(key),
            None => root.remove(key),
        })
    }
}

/// The library writes every line end as LF.
fn edit(
    text: &str,
    change: impl FnOnce(&mut dyn TableLike) -> Option<Item>,
) -> Result<String, String> {
    let parsed = text.parse::<DocumentMut>();
    let mut document = parsed.map_err(|error| invalid(text, error.message(), error.span()))?;
    change(document.as_table_mut());
    let edited = document.to_string();
    Ok(match text.contains("\r\n") {
        true => edited.replace("\r\n", "\n").replace('\n', "\r\n"),
        false => edited,
    })
}

/// The library's own message quotes the line, which may have a key in it.
fn invalid(text: &str, message: &str, span: Option<std::ops::Range<usize>>) -> String {
    let before = span.and_then(|span| text.get(..span.start)).unwrap_or_default();
    format!("it is not valid TOML: {} on line {}", message.trim(), before.split('\n').count())
}
