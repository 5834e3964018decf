//! Edits JSON with comments.
//!
//! An edit inserts or cuts one piece of text, at the positions that the parser reports. The parser's
//! own editing would also lay out the members around that piece again.

use std::{borrow::Cow, collections::HashMap, path::Path};

use hoarder_domain::Digest;
use jsonc_parser::{
    CollectOptions, CommentCollectionStrategy, ParseOptions, ParseResult,
    ast::{self, Object},
    common::Ranged,
    parse_to_ast,
    tokens::{Token, TokenAndRange},
};
use serde::Serialize;
use serde_json::{Map, Value, json, ser::PrettyFormatter, value::RawValue};

use super::agent::Syntax;

const USUAL_INDENT: &str = "  ";
/// A larger value is left out of an [`outline`].
const MAX_OUTLINED_BYTES: usize = 1000;

pub struct Json;

impl Syntax for Json {
    fn parse(&self, text: &str, key: &str) -> Result<Map<String, Value>, String> {
        match parse(&outline(text, key), false)?.value.map(Value::from) {
            None => Ok(Map::new()),
            Some(Value::Object(settings)) => Ok(settings),
            Some(_) => Err("it is not a JSON object".into()),
        }
    }

    /// Skips the other values of plain JSON, which can be large.
    fn get(&self, text: &str, key: &str) -> Result<Option<Value>, String> {
        match serde_json::from_str::<HashMap<String, &RawValue>>(text) {
            Ok(members) => {
                let value = members.get(key).map(|raw| serde_json::from_str(raw.get()));
                value.transpose().map_err(|error| error.to_string())
            }
            Err(_) => Ok(self.parse(text, key)?.remove(key)),
        }
    }

    fn is_plain(&self, text: &str) -> bool {
        serde_json::from_str::<&RawValue>(text).is_ok()
    }

    fn insert(&self, text: &str, table: &str, key: &str, value: &Value) -> Result<String, String> {
        let outline = outline(text, table);
        let Some(ast::Value::Object(root)) = parse(&outline, false)?.value else {
            let gap = if text.is_empty() || text.ends_with('\n') { "" } else { newline(text) };
            return Ok(format!(
                "{text}{gap}{:#}{}",
                json!({ table: { key: value } }),
                newline(text)
            ));
        };
        let unit = indent_at(text, root.properties.first().map_or(0, Ranged::start));
        let unit = if unit.is_empty() { USUAL_INDENT } else { unit };
        Ok(match root.get_object(table) {
            Some(servers) => prepend(text, servers, key, value, unit),
            None => prepend(text, &root, table, &json!({ key: value }), unit),
        })
    }

    fn instructions(&self, file: &Path, table: &str, key: &str, value: &Value) -> String {
        format!("add \"{key}\" to \"{table}\" in {}, as {value}", file.display())
    }

    fn remove(&self, text: &str, table: Option<&str>, key: &str) -> Result<String, String> {
        let outline = outline(text, table.unwrap_or(key));
        let parsed = parse(&outline, true)?;
        let root = parsed.value.as_ref().and_then(ast::Value::as_object);
        let object = root.and_then(|root| table.map_or(Some(root), |table| root.get_object(table)));
        let tokens = parsed.tokens.as_deref().unwrap_or_default();
        Ok(object.and_then(|object| cut(text, tokens, object, key)).unwrap_or_else(|| text.into()))
    }
}

/// Plain JSON with a digest in place of each large top-level value but that of `key`. All else keeps
/// its position. The parser's tree of a whole file would take many times its size.
fn outline<'a>(text: &'a str, key: &str) -> Cow<'a, str> {
    let members = serde_json::from_str::<HashMap<String, &RawValue>>(text).unwrap_or_default();
    let others = members.iter().filter(|(own, _)| *own != key).map(|(_, value)| value.get());
    let mut large: Vec<_> = others.filter(|json| json.len() > MAX_OUTLINED_BYTES).collect();
    if large.is_empty() {
        return text.into();
    }
    large.sort_by_key(|json| json.as_ptr());
    let mut outline = String::with_capacity(text.len());
    for json in large {
        let start = json.as_ptr().addr() - text.as_ptr().addr();
        outline += &text[outline.len()..start];
        outline += &format!("[\"{}\"", Digest::of(json));
        outline.extend(std::iter::repeat_n(' ', start + json.len() - 1 - outline.len()));
        outline.push(']');
    }
    let rest = &text[outline.len()..];
    (outline + rest).into()
}

/// Accepts comments and trailing commas, as the agents do, and nothing else beyond JSON.
fn parse(text: &str, tokens: bool) -> Result<ParseResult<'_>, String> {
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
        ..ParseOptions::default()
    };
    let collect = CollectOptions { comments: CommentCollectionStrategy::Off, tokens };
    parse_to_ast(text, &collect, &options).map_err(|error| format!("it is not valid JSON: {error}"))
}

/// Adds a first member, which needs no comma after any other, in the layout of the object.
fn prepend(text: &str, object: &Object<'_>, key: &str, value: &Value, unit: &str) -> String {
    let (before, after) = text.split_at(object.start() + 1);
    let key = json!(key);
    let with = |member: String| [before, &member, after].concat();
    if after.starts_with('}') {
        let outer = format!("{}{}", newline(text), indent_at(text, object.start()));
        let inner = format!("{outer}{unit}");
        return with(format!("{inner}{key}: {}{outer}", pretty(value, unit, &inner)));
    }
    let gap = &after[..after.len() - after.trim_start().len()];
    let comma = if object.properties.is_empty() { "" } else { "," };
    match gap.rsplit_once('\n') {
        Some((_, indent)) => {
            let deeper = if after.trim_start().starts_with('}') { unit } else { "" };
            let line = format!("{}{indent}{deeper}", newline(text));
            with(format!("{line}{key}: {}{comma}", pretty(value, unit, &line)))
        }
        None => with(format!("{gap}{key}: {value}{comma}")),
    }
}

/// Takes out a member, one comma, and the space before the member.
fn cut(text: &str, tokens: &[TokenAndRange<'_>], object: &Object<'_>, key: &str) -> Option<String> {
    let member = object.get(key)?;
    let previous = tokens.iter().rfind(|token| token.end() <= member.start())?;
    let next = tokens.iter().find(|token| token.start() >= member.end())?;
    let (head, tail) = (&text[..previous.end()], &text[next.start()..]);
    let (before, after) = (&text[head.len()..member.start()], &text[member.end()..next.start()]);
    // A comment keeps the line break that ends it.
    let before = if before.trim().is_empty() { "" } else { before };
    Some(match (&previous.token, &next.token) {
        (_, Token::Comma) => [head, before, after, &tail[1..]].concat(),
        (Token::Comma, _) => [&head[..head.len() - 1], before, after, tail].concat(),
        _ if before.is_empty() && after.trim().is_empty() => [head, tail].concat(),
        _ => [head, before, after, tail].concat(),
    })
}

/// `value` on several lines, each of which starts with `line`.
fn pretty(value: &Value, unit: &str, line: &str) -> String {
    let (mut bytes, formatter) = (Vec::new(), PrettyFormatter::with_indent(unit.as_bytes()));
    let mut serializer = serde_json::Serializer::with_formatter(&mut bytes, formatter);
    value.serialize(&mut serializer).expect("a JSON value can be written to memory");
    String::from_utf8_lossy(&bytes).replace('\n', line)
}

/// The indent of the line that has the byte `position`.
fn indent_at(text: &str, position: usize) -> &str {
    let line = text[..position].rsplit('\n').next().unwrap_or_default();
    &line[..line.len() - line.trim_start().len()]
}

fn newline(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_is_one_insertion_that_a_removal_takes_back() {
        let entry = json!({ "command": "/é/hoarder", "args": ["mcp"] });
        for text in [
            "{}",
            "{\"a\":1}",
            &format!("{{\"a\": {0}, \"mcp\": {{\"b\": {0}}}, \"c\": {0}}}", json!("é".repeat(600))),
            "{ \"a\": 1, }",
            "{ // é\n  \"a\": 1 // one\n}\n",
            "{\r\n\r\n\t/* c */\r\n\t\"a\": [1,2]\r\n}",
            "{\n  // nothing\n}",
            "{\n    \"mcp\": {}\n}",
            "{\n  \"mcp\": {\"other\": {}}\n}",
            "{\n  \"mcp\": {\n    // off\n    \"other\": {},\n  },\n}",
        ] {
            let edited = Json.insert(text, "mcp", "hoarder", &entry).unwrap();
            assert_eq!(Json.get(&edited, "mcp").unwrap().unwrap()["hoarder"], entry, "{edited}");
            assert!(!text.contains('\r') || !edited.replace("\r\n", "").contains('\n'), "{edited}");
            let mut restored = Json.remove(&edited, Some("mcp"), "hoarder").unwrap();
            if !text.contains("mcp") {
                restored = Json.remove(&restored, None, "mcp").unwrap();
            }
            assert_eq!(restored, text, "{edited}");
        }
    }

    #[test]
    fn a_removal_keeps_the_comments_and_members_around_it() {
        for (text, expected) in [
            ("{\n  \"a\": 1,\n  \"x\": 2\n}", "{\n  \"a\": 1\n}"),
            ("{\"a\": 1, // one\n \"x\": 2}", "{\"a\": 1 // one\n }"),
            ("{ // c\n \"x\": 2, \"b\": 3}", "{ // c\n  \"b\": 3}"),
            ("{\"x\": 2 /* c */, \"b\": 3}", "{ /* c */ \"b\": 3}"),
        ] {
            assert_eq!(Json.remove(text, None, "x").unwrap(), expected);
        }
    }
}
