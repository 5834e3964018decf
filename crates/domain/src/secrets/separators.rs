//! Finds the separator after a name, and where the name's value starts.

use std::ops::Range;

use super::{
    text::{
        after, after_any, after_line_break, after_quote, byte, byte_before, is_blank, is_quote,
        next_line, skip, skip_back, skip_blanks, within,
    },
    words::is_one_of,
};

/// What joins a name to its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Separator {
    /// `name=value`
    Equals,
    /// `name = value`, `name := value`, `name => value`, `name: Type = value`
    Assignment,
    /// `name: value`
    Colon,
    /// `<name>value`, or a YAML block
    Element,
    /// `name="name" value=value`, and the like in YAML, JSON and XML
    ValueField,
    /// `name value`
    Space,
    /// `name is value`, `name:value`, `| name | value |`
    Loose,
    /// `"name", "value"`, `name("value")`, `name == "value"`, `name || "value"`
    Operand,
}

/// How far from its name a value can start.
const REACH: usize = 160;

/// The separator after `name`, and where the value starts.
pub fn read(text: &[u8], name: Range<usize>) -> Option<(Separator, usize)> {
    let text = within(text, name.end, REACH);
    if text[name.start..].starts_with(b"--")
        && let Some(line) = next_line(text, name.end)
        && let Some(item) =
            after(text, line, "- ").or(text[..line].ends_with(b"- ").then_some(line))
    {
        return Some((Separator::Space, item));
    }
    after_name(text, end_of_attributes(text, &name).unwrap_or(name.end))
}

/// Where the `>` is, if `name` is that of an XML element with attributes and content.
fn end_of_attributes(text: &[u8], name: &Range<usize>) -> Option<usize> {
    let prefix =
        skip_back(text, name.start, 12, |before| before.is_ascii_lowercase() || before == b':');
    let close = (byte_before(text, prefix) == b'<' && byte(text, name.end) == b' ')
        .then(|| skip(text, name.end, |next| next != b'>'))?;
    (byte(text, close) == b'>' && is_quote(text[close - 1])).then_some(close)
}

fn after_name(text: &[u8], end: usize) -> Option<(Separator, usize)> {
    let quoted = after_quote(text, end);
    let closed = quoted.unwrap_or(end);
    let closed = after_any(text, closed, &["[]", "]", "**"]).unwrap_or(closed);
    let at = skip_blanks(text, closed);
    let to = |separator, length| Some((separator, start_of_value(text, at + length)));
    match (byte(text, at), byte(text, at + 1)) {
        (b':', b':') => None,
        (b'=' | b'!', b'=') => to(Separator::Operand, 2 + usize::from(byte(text, at + 2) == b'=')),
        (b'|', b'|') | (b'?', b'?') => to(Separator::Operand, 2),
        (b':', b'-') if at == end => Some((Separator::Equals, at + 2)),
        (b':' | b'?', b'=') | (b'=' | b'-', b'>') | (b'<', b'-')
            if at > end || byte(text, at) != b'-' =>
        {
            to(Separator::Assignment, 2)
        }
        (b'=', next) if at == end && !is_blank(next) => Some((Separator::Equals, at + 1)),
        (b'=', _) if at == end => None,
        (b'=', _) => to(Separator::Assignment, 1),
        (b'%', b'3') if at == end && byte(text, at + 2) == b'D' => Some((Separator::Loose, at + 3)),
        (b':', _) => after_colon(text, at + 1, closed > end),
        (b'>', _) if at == closed => {
            let start = skip_blanks(text, at + 1);
            let start = next_line(text, start).unwrap_or(start);
            let start = after_any(text, start, &["<![CDATA[", "<value>"]).unwrap_or(start);
            Some((Separator::Element, start))
        }
        (b'(', _) => to(Separator::Operand, 1),
        (b'|', b' ') if at > end => to(Separator::Loose, 1),
        (next, _) => value_field(text, closed).or_else(|| match next {
            b',' if quoted.is_some() => to(Separator::Operand, 1),
            b')' if quoted.is_some() => {
                let operators =
                    ["||", "??", "?:", "or ", ".unwrap_or(", ".fill(", ".type(", ".send_keys("];
                let operand = after_any(text, skip_blanks(text, at + 1), &operators)?;
                Some((Separator::Operand, skip_blanks(text, operand)))
            }
            _ if at > closed => after_space(text, at),
            _ => None,
        }),
    }
}

/// Skips to the value. A quoted value may start on the next line.
fn start_of_value(text: &[u8], at: usize) -> usize {
    let at = skip_blanks(text, at);
    next_line(text, at).filter(|&next| after_quote(text, next).is_some()).unwrap_or(at)
}

fn after_colon(text: &[u8], at: usize, name_is_quoted: bool) -> Option<(Separator, usize)> {
    let at = after(text, at, "** ").map_or(at, |end| end - 1);
    let start = start_of_value(text, at);
    let start = after_any(text, start, &["!!str ", "!unsafe "]).unwrap_or(start);
    if let b'|' | b'>' = byte(text, start)
        && let Some(line) = next_line(text, skip(text, start + 1, |next| b"+-".contains(&next)))
    {
        return Some((Separator::Element, line));
    }
    let is_nested = byte(text, start) == b'{' || after_line_break(text, start).is_some();
    if is_nested {
        return value_field(text, start)
            .or_else(|| Some((Separator::Loose, next_line(text, start)?)));
    }
    if start == at && !name_is_quoted && after_quote(text, at).is_none() {
        return Some((Separator::Loose, at));
    }
    after_type(text, start).or(Some((Separator::Colon, start)))
}

/// Skips the type in `name: &str = value` or `name string = value`.
fn after_type(text: &[u8], at: usize) -> Option<(Separator, usize)> {
    let at = after(text, at, "&'static ").unwrap_or(at);
    let end = skip(text, at, |next| next.is_ascii_alphanumeric() || b"&_.?[]<>".contains(&next));
    Some((Separator::Assignment, start_of_value(text, after(text, end, " = ")?)))
}

fn after_space(text: &[u8], at: usize) -> Option<(Separator, usize)> {
    let verbs = ["is ", "is: ", "was ", "to ", "- ", "— ", "→ "];
    let loose = |at| {
        let at = after_any(text, at, &["now ", "set to ", "still "]).unwrap_or(at);
        Some((Separator::Loose, skip_blanks(text, at)))
    };
    if let Some(end) = after_any(text, at, &verbs) {
        return loose(end);
    }
    // "The password for the staging database is …", "password [None]: …"
    if after_any(text, at, &["for ", "of ", "on ", "has ", "(", "["]).is_some() {
        let mut word = at;
        for _ in 0..6 {
            let end = skip(text, word, |next| next > b' ');
            if byte(text, end) != b' ' {
                break;
            }
            word = end + 1;
            if let Some(end) = after_any(text, word, &verbs)
                .or(after(text, word, "= "))
                .or((text[end - 1] == b':').then_some(word))
            {
                return loose(end);
            }
        }
    }
    after_type(text, at).or(Some((Separator::Space, at)))
}

/// The words that may come between a name and the field with its value.
#[rustfmt::skip]
const BETWEEN: &[&str] = &[
    "name", "key", "type", "string", "securestring", "password", "hidden", "sensitive", "true", "n",
    "r", "t",
];

/// The value in the next field, where a record has one field for the name and one for the value.
fn value_field(text: &[u8], mut at: usize) -> Option<(Separator, usize)> {
    loop {
        let start = skip(text, at, |next| !next.is_ascii_alphabetic() && !b"}];)".contains(&next));
        at = skip(text, start, |next| next.is_ascii_alphabetic());
        let (word, before) = (&text[start..at], text[start - 1]);
        let is_tag = before == b'<' && byte(text, at) == b'>';
        if is_tag && is_one_of(word, &["value", "string"]) {
            return Some((Separator::ValueField, at + 1));
        }
        if is_one_of(word, &["value", "default", "parametervalue", "body"]) {
            let sign = skip_blanks(text, after_quote(text, at).unwrap_or(at));
            let value = after_any(text, sign, &["=", ":"]).or((before == b'-').then_some(sign))?;
            return Some((Separator::ValueField, skip_blanks(text, value)));
        }
        if !is_one_of(word, BETWEEN) {
            return None;
        }
    }
}
