//! Finds the secrets in one text of a conversation, which may be a value in JSON.

use std::borrow::Cow;

use crate::{
    language::one_line,
    search::escape_length,
    secrets::{self, MASK, Secret},
};

/// The longest value that is a secret just because of its field's name.
const MAX_VALUE_BYTES: usize = 4096;
/// A longer string is not used as context for the next one.
const MAX_SIBLING_BYTES: usize = 100;
/// How many characters of its line stand before and after the mask in a preview.
const PREVIEW: (usize, usize) = (50, 30);

/// A text and the secrets in it.
#[derive(Debug)]
pub struct Inspected<'a> {
    /// The text without terminal codes, which can stand in the middle of a secret.
    pub text: Cow<'a, str>,
    /// Its secrets, in order.
    pub secrets: Vec<Secret>,
}

/// The values before a value in a JSON list or object. They can show that it is a secret, as in
/// `["--password", "…"]` and `{"name": "DB_PASSWORD", "value": "…"}`.
#[derive(Debug, Default)]
pub struct Siblings(String);

impl Siblings {
    /// Adds a string, with its name if it is in an object.
    pub fn add(&mut self, name: Option<&str>, text: &str) {
        let is_one_of =
            |name: &str| ["name", "key"].iter().any(|key| name.eq_ignore_ascii_case(key));
        match name {
            _ if text.len() > MAX_SIBLING_BYTES => self.0.clear(),
            Some(name) if is_one_of(name) => self.0 = format!("\"{text}\": "),
            Some(_) => {}
            // A header and its value.
            None if self.0.is_empty() && text.contains('-') && !text.starts_with('-') => {
                self.0 = format!("\"{text}\": ");
            }
            None => self.0.extend([text, " "]),
        }
        let start = self.0.floor_char_boundary(self.0.len().saturating_sub(2 * MAX_SIBLING_BYTES));
        self.0.drain(..start);
    }

    /// The siblings as text that leads up to the next value. `name` is its name in an object.
    pub fn lead(&self, name: Option<&str>) -> &str {
        if name.is_none_or(|name| name.eq_ignore_ascii_case("value")) { &self.0 } else { "" }
    }
}

impl<'a> Inspected<'a> {
    /// Looks at a text.
    pub fn of(text: &'a str) -> Self {
        Self::in_json(None, "", text)
    }

    /// Looks at the value of a JSON `field` such as `password`, after the [`lead`](Siblings::lead).
    pub fn in_json(field: Option<&str>, lead: &str, text: &'a str) -> Self {
        let text = without_codes(text);
        let mut inspected = Self { secrets: secrets::find(&text), text };
        if inspected.text.len() <= MAX_VALUE_BYTES && !inspected.text.contains('\n') {
            field.inspect(|field| inspected.add_after(&format!("\"{field}\": ")));
            // Without an option or a name, the lead is only words such as `user`, `password`.
            if lead.contains(['-', ':']) || (!lead.is_empty() && inspected.text.starts_with('-')) {
                inspected.add_after(lead);
            }
        }
        inspected.secrets.retain(|secret| inspected.text[secret.range.clone()] != *MASK);
        inspected
    }

    /// Adds a secret at the start of the text that only its `lead` reveals.
    fn add_after(&mut self, lead: &str) {
        let Self { text, secrets } = self;
        let quote = if text.starts_with('-') && !lead.ends_with(": ") { "" } else { "\"" };
        let start = lead.len() + quote.len();
        let found = secrets::find(&format!("{lead}{quote}{text}{quote}"));
        let Some(named) = found.into_iter().find(|secret| secret.range.end > start) else { return };
        let within = |at: usize| at.saturating_sub(start).min(text.len());
        let mut range = within(named.range.start)..within(named.range.end);
        let overlapped = secrets.iter().take_while(|secret| secret.range.start < range.end).count();
        for Secret { range: other, .. } in secrets.drain(..overlapped) {
            range = range.start.min(other.start)..range.end.max(other.end);
        }
        secrets.splice(..0, (!range.is_empty()).then_some(Secret { range, ..named }));
    }

    /// The secrets themselves.
    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.secrets.iter().map(|secret| &self.text[secret.range.clone()])
    }

    /// The text with every secret masked.
    pub fn masked(&self) -> String {
        secrets::mask(&self.text, &self.secrets)
    }

    /// The mask of the secret at `index`, with a little of its line up to any other secret.
    pub fn preview(&self, index: usize) -> String {
        let range = &self.secrets[index].range;
        let start = index.checked_sub(1).map_or(0, |before| self.secrets[before].range.end);
        let end = self.secrets.get(index + 1).map_or(self.text.len(), |after| after.range.start);
        let value = &self.text[range.clone()];
        // The secret may be repeated beside its mask, in a form that is not recognisable.
        let before = self.text[start..range.start].rsplit('\n').next().unwrap_or_default();
        let after = self.text[range.end..end].split('\n').next().unwrap_or_default();
        let (before, after) = (before.replace(value, MASK), after.replace(value, MASK));
        // The word at a cut may be part of a secret from elsewhere.
        let is_word = |c: char| !c.is_whitespace();
        let before = match before.char_indices().nth_back(PREVIEW.0) {
            Some((cut, _)) => format!("…{}", before[cut..].trim_start_matches(is_word)),
            None => before,
        };
        let after = match after.char_indices().nth(PREVIEW.1) {
            Some((cut, _)) => format!("{}…", after[..cut].trim_end_matches(is_word)),
            None => after,
        };
        one_line(&format!("{before}{MASK}{after}"))
    }
}

fn without_codes(text: &str) -> Cow<'_, str> {
    let is_code = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((at, code)) = rest.char_indices().find(|(_, c)| is_code(*c)) {
        plain.push_str(&rest[..at]);
        let length =
            if code == '\x1b' { escape_length(&rest.as_bytes()[at..]) } else { code.len_utf8() };
        let (code, after) = rest[at..].split_at(length);
        // A code that starts a new line or record becomes a line feed, so that words stay apart.
        let moves = code.starts_with("\x1b[") && code.ends_with(|c| matches!(c, 'A'..='H' | 'f'));
        if (moves || matches!(code, "\r" | "\0" | "\x0b" | "\x0c")) && !after.starts_with('\n') {
            plain.push('\n');
        }
        rest = after;
    }
    if rest.len() == text.len() { Cow::Borrowed(text) } else { Cow::Owned(plain + rest) }
}
