//! Finds secrets written as a name and a value: in env files, YAML, JSON, INI, XML, headers, flags,
//! queries, SQL or code.

use std::ops::Range;

use super::{
    Secret, cookies,
    literals::{Syntax, is_passphrase, is_secret, password_of_pair},
    names::{self, SecretName, Strength, is_in_capitals},
    separators::{self, Separator},
    text::{
        after, after_any, after_quote, byte, byte_before, ends_line, is_base64, is_quote, line_end,
        next_line, position, skip, skip_blanks, starts_line, within,
    },
    values::{self, JUDGED_BYTES, Value},
    words::{has_one_of, is_one_of, is_random, words},
};

/// How far from a name the other words of its statement are looked for.
const REACH: usize = 80;

/// Prefixes of the credentials in an `Authorization` header, or in openssl's `-passin`.
#[rustfmt::skip]
const SCHEMES: &[&str] = &[
    "bearer ", "basic ", "token ", "bot ", "apikey ", "api-key ", "key ", "oauth ", "ssws ",
    "negotiate ", "ntlm ", "splunk ", "geniekey ", "jwt ", "pass:",
];

/// Names that carry a secret only in a URL's query or in a cookie. Elsewhere they are ids.
const IN_QUERIES: &[&str] = &["sig", "signature", "code", "appid"];
const IN_COOKIES: &[&str] = &["session", "sessionid", "jsessionid", "phpsessid", "sessid", "sid"];

struct Setting<'a> {
    text: &'a [u8],
    name: Range<usize>,
    separator: Separator,
    meaning: SecretName,
}

/// Adds the secrets in the value of `name`.
pub fn read(text: &[u8], name: Range<usize>, found: &mut Vec<Secret>) {
    if let Some((setting, at)) = Setting::new(text, name) {
        setting.read_value(at, found);
    }
}

impl<'a> Setting<'a> {
    /// The setting `name` and the start of its value. `None` if the value cannot be a secret.
    fn new(text: &'a [u8], name: Range<usize>) -> Option<(Self, usize)> {
        if is_one_of(&text[name.clone()], &["identified"]) {
            let (separator, meaning) = (Separator::Element, names::PASSWORD);
            let at = sql_password(text, name.end)?;
            return Some((Self { text, name, separator, meaning }, at));
        }
        let (separator, at) = separators::read(text, name.clone())?;
        // Reject early: in code or prose, nearly every name is followed by a short word or none.
        if !may_be_value(text, at, separator) {
            return None;
        }
        let spelled = &text[name.clone()];
        let weak = |kind| Some(SecretName { strength: Strength::Weak, kind });
        let meaning = names::judge(text, &name).or_else(|| {
            let last = spelled.rsplit(|byte| !byte.is_ascii_alphabetic()).next()?;
            match (separator, byte_before(text, name.start)) {
                (Separator::Equals, b'?' | b'&' | b';') if is_one_of(last, IN_QUERIES) => {
                    weak("url-signature")
                }
                (Separator::Equals, _) if is_one_of(last, IN_COOKIES) && spelled[0] != b'-' => {
                    weak("cookie")
                }
                _ => None,
            }
        })?;
        Some((Self { text, name, separator, meaning }, at))
    }

    fn name(&self) -> &'a [u8] {
        &self.text[self.name.clone()]
    }

    fn is_flag(&self) -> bool {
        self.name()[0] == b'-' && !starts_line(self.text, self.name.start)
            || self.name().starts_with(b"--")
    }

    fn read_value(&self, at: usize, found: &mut Vec<Secret>) {
        let text = self.text;
        if has_one_of(self.name(), &["cookie", "cookies", "headers"])
            && cookies::read(text, at, self.meaning.kind, found)
        {
            return;
        }
        match self.passphrase(at).or_else(|| self.single(at)) {
            Some(range) => found.push(Secret { range, kind: self.meaning.kind }),
            None => self.read_arguments(at, found),
        }
    }

    /// The value at `at`, if it is a secret.
    fn single(&self, at: usize) -> Option<Range<usize>> {
        let text = self.text;
        let inside = after_quote(text, at).unwrap_or(at);
        let scheme = after_any(text, inside, SCHEMES);
        let (at, stops) = (scheme.unwrap_or(at), self.stops());
        let head = values::head(text, at, stops);
        let value = &text[head.range.clone()];
        let syntax = if scheme.is_some() { Syntax::Quoted } else { self.syntax(&head)? };
        if self.meaning.kind == "credentials"
            && syntax != Syntax::Code
            && let Some(password) = password_of_pair(text, head.range.clone())
        {
            return Some(password.start..values::read(text, at, stops).range.end);
        }
        if self.is_id(value) || !is_secret(value, self.meaning.strength, syntax) {
            return None;
        }
        let mut range = values::read(text, at, stops).range;
        while self.separator == Separator::Element
            && let Some(end) = continued(text, range.end)
        {
            range.end = end;
        }
        Some(range)
    }

    /// The bytes that end an unquoted value, besides a space.
    fn stops(&self) -> &'static [u8] {
        match (self.separator, self.before()) {
            (Separator::Equals, b'?' | b'&') => b"&#",
            (Separator::Equals, b';') => b";",
            (Separator::Equals | Separator::Loose, b'{') => b"}",
            _ => b"",
        }
    }

    /// The context of `value`, or `None` if the text there cannot be a value.
    fn syntax(&self, value: &Value) -> Option<Syntax> {
        let string = &self.text[value.range.clone()];
        let is_closing_tag = self.separator == Separator::Element && self.before() == b'/';
        let is_verb = self.name() == b"pass" && self.separator == Separator::Space;
        match value.quote {
            _ if is_closing_tag || (is_verb && !is_random(string)) => None,
            Some(_) if closes_string(string) => None,
            // In Markdown, backticks quote code.
            Some(b'`') if string.contains(&b' ') => None,
            Some(b'`') if is_verb && string.iter().all(u8::is_ascii_alphabetic) => None,
            Some(quote) => Some(self.quoted_syntax(quote)),
            None => self.bare_syntax(value),
        }
    }

    fn quoted_syntax(&self, quote: u8) -> Syntax {
        let is_password = self.meaning.strength == Strength::Password && quote != b'`';
        match self.separator {
            Separator::Equals if is_in_capitals(self.name()) || self.is_flag() => Syntax::Data,
            Separator::Element => Syntax::Data,
            _ if self.is_flag() => Syntax::Quoted,
            Separator::Space if is_in_capitals(self.name()) => Syntax::Quoted,
            Separator::Space | Separator::Loose if is_password => Syntax::Quoted,
            Separator::Space | Separator::Loose | Separator::Operand => Syntax::Near,
            _ => Syntax::Quoted,
        }
    }

    fn bare_syntax(&self, value: &Value) -> Option<Syntax> {
        let (text, name) = (self.text, self.name());
        // In code, a comma or a bracket follows the value.
        let is_whole = value.end == value.range.end;
        let rest = skip_blanks(text, value.end);
        let ends_clause = ends_line(text, rest)
            || after_quote(text, value.end).is_some()
            || byte(text, rest) == b'#';
        let is_last = is_whole && ends_clause;
        let is_line = is_last && starts_line(text, self.name.start);
        let is_variable = is_in_capitals(name) && name.contains(&b'_');
        Some(match self.separator {
            Separator::Operand => return None,
            Separator::Equals if is_in_capitals(name) || self.is_flag() || is_line => Syntax::Data,
            Separator::Equals if b"?&;".contains(&self.before()) => Syntax::Data,
            Separator::Equals if is_whole => Syntax::Line,
            Separator::Element if byte(text, value.end) == b'<' || ends_clause => Syntax::Data,
            Separator::Space if self.is_directive() => Syntax::Data,
            Separator::Space if self.is_flag() || (is_variable && is_last) => Syntax::Line,
            // This `|` is a template's filter, not a table's column.
            Separator::Loose if byte(text, self.name.end + 1) == b'|' && name.contains(&b'.') => {
                return None;
            }
            Separator::Loose if ends_clause || !is_whole => Syntax::Said,
            Separator::Space | Separator::Loose | Separator::Element => Syntax::Near,
            // `PASS: name` is a test runner's output.
            Separator::Colon if name == b"PASS" => return None,
            Separator::ValueField => Syntax::Line,
            _ if is_line => Syntax::Line,
            Separator::Colon if is_last && self.meaning.strength == Strength::Password => {
                Syntax::Said
            }
            _ => Syntax::Code,
        })
    }

    fn before(&self) -> u8 {
        byte_before(self.text, self.name.start)
    }

    /// Whether this is netrc's `password …`, Docker's `ENV NAME …` or Redis's `requirepass …`.
    fn is_directive(&self) -> bool {
        let before = &self.text[self.name.start.saturating_sub(REACH)..self.name.start];
        let mut fields = before.rsplit(u8::is_ascii_whitespace).filter(|field| !field.is_empty());
        fields.next().is_some_and(|field| field == b"ENV")
            || self.name() == b"password"
                && fields.next().is_some_and(|field| field == b"login")
                && position(before, "machine").is_some()
            || is_one_of(self.name(), &["requirepass", "masterauth", "rootpw"])
                && starts_line(self.text, self.name.start)
    }

    /// Whether `value` is more likely a hash or a UUID, as used for map keys and session ids.
    fn is_id(&self, value: &[u8]) -> bool {
        let is_hex = value.iter().all(|byte| byte.is_ascii_hexdigit() || *byte == b'-');
        let is_setting = self.meaning.kind != "cookie"
            && (is_in_capitals(self.name())
                || matches!(self.separator, Separator::Equals | Separator::Assignment)
                || self.name().ends_with(b"_key")
                || self.name().ends_with(b"-Key"));
        self.meaning.strength == Strength::Weak
            && is_hex
            && matches!(value.len(), 36 | 40 | 64)
            && !is_setting
    }

    /// A passphrase: several unquoted words that fill the rest of the line.
    fn passphrase(&self, at: usize) -> Option<Range<usize>> {
        let is_setting = !matches!(self.separator, Separator::Space | Separator::Operand);
        if self.meaning.strength < Strength::Secret || !is_setting {
            return None;
        }
        let end = line_end(within(self.text, at, JUDGED_BYTES + 20), at).max(at);
        let end = skip(&self.text[..end], at, |next| !matches!(next, b'<' | b'"' | b'\\'));
        let line = self.text[at..end].trim_ascii_end();
        let is_words = line.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b' ');
        let fewest_spaces = if starts_line(self.text, self.name.start) { 2 } else { 3 };
        let has_enough = line.iter().filter(|byte| **byte == b' ').count() >= fewest_spaces;
        (is_words && has_enough && is_passphrase(line)).then_some(at..at + line.len())
    }

    /// The strings in a list, a pair or a wrapping call: `["…", "…"]`, `("me", "…")`, `Some("…")`.
    fn read_arguments(&self, at: usize, found: &mut Vec<Secret>) {
        if matches!(self.separator, Separator::Space | Separator::Loose) {
            return;
        }
        let (text, near) = (self.text, within(self.text, at, JUDGED_BYTES));
        let is_call = self.separator == Separator::Operand && byte(near, self.name.end) == b'(';
        let callee = after_any(near, at, &["new ", "[]"]).unwrap_or(at);
        let open =
            skip(near, callee, |next| next.is_ascii_alphanumeric() || b"_.:".contains(&next));
        let mut at = match byte(text, open) {
            _ if is_call => at,
            b'(' | b'[' => open + 1,
            _ => return,
        };
        let is_login = words(self.name())
            .last()
            .is_some_and(|last| is_one_of(last, &["auth", "login", "credential", "credentials"]));
        let has_user = after_quote(text, at).is_some();
        for index in 0..8 {
            let start = next_line(text, at).unwrap_or_else(|| skip_blanks(text, at));
            let mut value = values::head(text, start, b",");
            let meaning = if is_login && index == 1 { names::PASSWORD } else { self.meaning };
            let is_plain =
                is_call && is_login && has_user && index == 1 && byte(text, value.end) == b')';
            let syntax = if is_plain { Syntax::Quoted } else { Syntax::Near };
            let string = &text[value.range.clone()];
            let may_be_secret = value.quote.is_some() && !self.is_id(string);
            if may_be_secret && is_secret(string, meaning.strength, syntax) {
                value = values::read(text, start, b",");
                found.push(Secret { range: value.range, kind: meaning.kind });
            }
            let Some(next) = after(text, value.end, ",") else { return };
            at = next;
        }
    }
}

/// A quick length test, so that few names reach the slower `names::judge`.
fn may_be_value(text: &[u8], at: usize, separator: Separator) -> bool {
    let length = skip(within(text, at, 4), at, |next| next > b' ') - at;
    length >= if separator == Separator::Space { 4 } else { 1 }
}

/// Whether the quote before `string` closes an earlier string, as in `"Password: " + pw + "\n"`.
fn closes_string(string: &[u8]) -> bool {
    string.first().is_some_and(|first| b" ,;)]}+.".contains(first))
        && (!is_random(string) || string.iter().any(|&byte| byte == b' ' || is_quote(byte)))
}

/// The end of the next line, if it continues a block of base64.
fn continued(text: &[u8], end: usize) -> Option<usize> {
    let start = next_line(text, end)?;
    let end = skip(text, start, is_base64);
    (end >= start + 4 && ends_line(text, end) && is_random(&text[start..end])).then_some(end)
}

/// Where the password is in `IDENTIFIED [WITH plugin] BY …`.
fn sql_password(text: &[u8], end: usize) -> Option<usize> {
    let text = within(text, end, REACH);
    let plugin = after(text, end, " with ").map(|at| skip(text, at, |next| next > b' '));
    let at = after(text, plugin.unwrap_or(end), " by ")?;
    // "Identified by" is also plain English.
    let ends_statement = || text[values::head(text, at, b"").end - 1] == b';';
    (text[at - 2] == b'Y' || byte(text, at) == b'\'' || ends_statement()).then_some(at)
}
