//! A name and its value, in whatever carries them: env files, YAML, JSON, INI, XML, headers,
//! flags, queries, SQL, code or a sentence.

use std::ops::Range;

use super::{
    Secret, cookies,
    literals::{Syntax, is_passphrase, is_secret},
    names::{self, Promise, Strength, is_in_capitals},
    sentences,
    separators::{self, Separator},
    tables,
    text::{
        after, after_any, after_quote, byte, byte_before, ends_line, follows_escape, is_base64,
        is_quote, line_end, next_line, position, skip, skip_back, skip_blanks, starts_line, within,
    },
    values::{self, JUDGED, Value},
    words::{has_one_of, is_one_of, is_random, words},
};

const LONGEST_NAME: usize = 80;

/// What stands before the credentials in an `Authorization` header, or in openssl's `-passin`.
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
    promise: Promise,
}

/// Adds the secrets of the name that has `cue` in it. Returns how far it has read.
pub fn read(text: &[u8], cue: Range<usize>, found: &mut Vec<Secret>) -> usize {
    let cue = cue.start..cue.end - usize::from(text[cue.end - 1] == b'=');
    if !ends_a_word(text, cue.end) {
        return cue.end;
    }
    let name = name_around(text, &cue);
    // A full stop ends a sentence, and `::` joins the parts of a path in code.
    if text[name.end - 1] == b'.'
        || text[..name.start].ends_with(b"::") && after_quote(text, name.end).is_some()
    {
        return name.end;
    }
    let count = found.len();
    let promise = || {
        names::judge(&text[name.clone()], word_before(text, name.start)).filter(|promise| {
            promise.strength >= Strength::Token || is_one_of(&text[name.clone()], &["login"])
        })
    };
    if tables::may_be_heading(text, &name)
        && let Some(promise) = promise()
    {
        tables::read(text, &name, promise, found);
    }
    if found.len() == count
        && let Some((setting, at)) = Setting::new(text, name.clone())
    {
        setting.read_value(at, found);
    }
    if found.len() == count
        && is_in_sentence(text, &name)
        && let Some(Promise { strength, kind }) = promise()
    {
        found.extend(
            sentences::secret_after(text, name.end, strength).map(|range| Secret { range, kind }),
        );
    }
    found[count..].last().map_or(name.end, |secret| secret.range.end)
}

/// Most cues are in longer words, such as `path` and `author`, and are dropped here at little cost.
fn ends_a_word(text: &[u8], at: usize) -> bool {
    !byte(text, at + usize::from(byte(text, at) == b's')).is_ascii_lowercase()
}

/// Whether `name` is a noun that a sentence goes on from.
fn is_in_sentence(text: &[u8], name: &Range<usize>) -> bool {
    const NOUNS: &[&str] = &[
        "password",
        "passphrase",
        "passcode",
        "pw",
        "secret",
        "token",
        "key",
        "credentials",
        "creds",
        "login",
    ];
    matches!(text[name.end..], [b' ', ..] | [b',' | b':', b' ', ..])
        && is_one_of(&text[name.clone()], NOUNS)
}

fn name_around(text: &[u8], cue: &Range<usize>) -> Range<usize> {
    let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
    let start = skip_back(text, cue.start, LONGEST_NAME, is_in_name);
    let start = start + usize::from(start < cue.start && follows_escape(text, start + 1));
    let end = skip(within(text, cue.end, LONGEST_NAME), cue.end, is_in_name);
    start..end
}

impl<'a> Setting<'a> {
    /// The setting of this name, and where its value starts, if it can be a secret.
    fn new(text: &'a [u8], name: Range<usize>) -> Option<(Self, usize)> {
        if is_one_of(&text[name.clone()], &["identified"]) {
            let (separator, promise) = (Separator::Element, names::PASSWORD);
            let at = sql_password(text, name.end)?;
            return Some((Self { text, name, separator, promise }, at));
        }
        let (separator, at) = separators::read(text, name.clone())?;
        // Nearly every name in code or prose is followed by a short word, or by none.
        if !may_be_value(text, &name, at, separator) {
            return None;
        }
        let spelled = &text[name.clone()];
        let weak = |kind| Some(Promise { strength: Strength::Weak, kind });
        let promise = names::judge(spelled, word_before(text, name.start)).or_else(|| {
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
        Some((Self { text, name, separator, promise }, at))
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
        if has_one_of(self.name(), &["cookie", "cookies"]) && cookies::read(text, at, found) {
            return;
        }
        let range = self.passphrase(at).or_else(|| self.single(at));
        match range {
            Some(range) => found.push(Secret { range, kind: self.promise.kind }),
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
        if let Some(password) = self.after_user(head.range.clone(), syntax) {
            return Some(password.start..values::read(text, at, stops).range.end);
        }
        if self.is_id(value) || !is_secret(value, self.promise.strength, syntax) {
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

    /// The password in credentials such as `user:password` or `user/password`.
    fn after_user(&self, value: Range<usize>, syntax: Syntax) -> Option<Range<usize>> {
        let user = skip(&self.text[..value.end], value.start, |next| {
            next.is_ascii_alphanumeric() || b"_-.@".contains(&next)
        });
        let password = user + 1..value.end;
        // Base64 has slashes too.
        let is_generated_whole = byte(self.text, user) == b'/'
            && self.text[value.start..user].iter().any(u8::is_ascii_uppercase);
        let is_pair = self.promise.kind == "credentials"
            && !matches!(syntax, Syntax::Code | Syntax::Near | Syntax::Said)
            && (1..16).contains(&(user - value.start))
            && !password.is_empty()
            && b":/".contains(&self.text[user])
            && self.text[user + 1] != b'/';
        (is_pair
            && !is_generated_whole
            && is_secret(&self.text[password.clone()], Strength::Password, Syntax::Near))
        .then_some(password)
    }

    /// What ends a bare value, besides a space.
    fn stops(&self) -> &'static [u8] {
        match (self.separator, self.before()) {
            (Separator::Equals, b'?' | b'&') => b"&#",
            (Separator::Equals, b';') => b";",
            (Separator::Equals | Separator::Loose, b'{') => b"}",
            _ => b"",
        }
    }

    /// `None` where no value can stand.
    fn syntax(&self, value: &Value) -> Option<Syntax> {
        let string = &self.text[value.range.clone()];
        let is_closing_tag = self.separator == Separator::Element && self.before() == b'/';
        let is_verb = self.name() == b"pass" && self.separator == Separator::Space;
        match value.quote {
            _ if is_closing_tag || (is_verb && !is_random(string)) => None,
            Some(_) if closes_string(string) => None,
            // In Markdown these quote code.
            Some(b'`') if string.contains(&b' ') => None,
            Some(quote) => Some(self.quoted_syntax(quote)),
            None => self.bare_syntax(value),
        }
    }

    fn quoted_syntax(&self, quote: u8) -> Syntax {
        let is_password = self.promise.strength == Strength::Password && quote != b'`';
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
        // In code, a comma or a bracket follows.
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
            // A template's filter, and no table.
            Separator::Loose if byte(text, self.name.end + 1) == b'|' && name.contains(&b'.') => {
                return None;
            }
            Separator::Loose if ends_clause || !is_whole => Syntax::Said,
            Separator::Space | Separator::Loose | Separator::Element => Syntax::Near,
            // A test runner's verdict.
            Separator::Colon if name == b"PASS" => return None,
            Separator::ValueField => Syntax::Line,
            _ if is_line => Syntax::Line,
            Separator::Colon if is_last && self.promise.strength == Strength::Password => {
                Syntax::Said
            }
            _ => Syntax::Code,
        })
    }

    fn before(&self) -> u8 {
        byte_before(self.text, self.name.start)
    }

    /// Whether this is netrc's `login me password …`, Docker's `ENV NAME …` or Redis's `requirepass …`.
    fn is_directive(&self) -> bool {
        let before = &self.text[self.name.start.saturating_sub(LONGEST_NAME)..self.name.start];
        let mut fields = before.rsplit(u8::is_ascii_whitespace).filter(|field| !field.is_empty());
        fields.next().is_some_and(|field| field == b"ENV")
            || self.name() == b"password"
                && fields.next().is_some_and(|field| field == b"login")
                && position(before, "machine").is_some()
            || is_one_of(self.name(), &["requirepass", "masterauth", "rootpw"])
                && starts_line(self.text, self.name.start)
    }

    /// Whether a hash or a UUID is the likelier reading. Those key most maps and name most sessions.
    fn is_id(&self, value: &[u8]) -> bool {
        let is_hex = value.iter().all(|byte| byte.is_ascii_hexdigit() || *byte == b'-');
        let is_setting = self.promise.kind != "cookie"
            && (is_in_capitals(self.name())
                || self.stops() == b"&#"
                || self.name().ends_with(b"-Key")
                || self.name().ends_with(b".login"));
        self.promise.strength == Strength::Weak
            && is_hex
            && matches!(value.len(), 36 | 40 | 64)
            && !is_setting
    }

    /// Several bare words that fill the rest of the line.
    fn passphrase(&self, at: usize) -> Option<Range<usize>> {
        let is_setting = !matches!(self.separator, Separator::Space | Separator::Operand);
        if self.promise.strength < Strength::Secret || !is_setting {
            return None;
        }
        let end = line_end(within(self.text, at, JUDGED + 20), at).max(at);
        let line = self.text[at..end].trim_ascii_end();
        let is_words = line.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b' ');
        let has_enough = line.iter().filter(|byte| **byte == b' ').count()
            >= 2 + usize::from(!starts_line(self.text, self.name.start));
        (is_words && has_enough && is_passphrase(line)).then_some(at..at + line.len())
    }

    /// The strings in a list, a pair or a wrapping call: `["…", "…"]`, `("me", "…")`, `Some("…")`.
    fn read_arguments(&self, at: usize, found: &mut Vec<Secret>) {
        if matches!(self.separator, Separator::Space | Separator::Loose) {
            return;
        }
        let text = within(self.text, at, JUDGED);
        let is_call = self.separator == Separator::Operand && byte(text, self.name.end) == b'(';
        let callee = after_any(text, at, &["new ", "[]"]).unwrap_or(at);
        let open =
            skip(text, callee, |next| next.is_ascii_alphanumeric() || b"_.:".contains(&next));
        let text = self.text;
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
            let promise = if is_login && index == 1 { names::PASSWORD } else { self.promise };
            let is_plain =
                is_call && is_login && has_user && index == 1 && byte(text, value.end) == b')';
            let syntax = if is_plain { Syntax::Quoted } else { Syntax::Near };
            let string = &text[value.range.clone()];
            if value.quote.is_some()
                && !self.is_id(string)
                && is_secret(string, promise.strength, syntax)
            {
                value = values::read(text, start, b",");
                found.push(Secret { range: value.range, kind: promise.kind });
            }
            let Some(next) = after(text, value.end, ",") else { return };
            at = next;
        }
    }
}

/// A quick test, so that few names need to be judged.
fn may_be_value(text: &[u8], name: &Range<usize>, at: usize, separator: Separator) -> bool {
    let digits = skip(within(text, at, 12), at, |next| next.is_ascii_digit());
    let is_count = text[..name.end].ends_with(b"okens") && (at + 1..at + 12).contains(&digits);
    let length = skip(within(text, at, 4), at, |next| next > b' ') - at;
    !is_count && length >= if separator == Separator::Space { 4 } else { 1 }
}

/// The word that a space parts from the name at `start`.
fn word_before(text: &[u8], start: usize) -> &[u8] {
    match text[..start] {
        [.., b' '] => {
            &text[skip_back(text, start - 1, 16, |byte| byte.is_ascii_alphabetic())..start - 1]
        }
        _ => &[],
    }
}

/// Whether the quote before `string` closed another, as in `"Password: " + password + "\n"`.
fn closes_string(string: &[u8]) -> bool {
    string.first().is_some_and(|first| b" ,;)]}+.".contains(first))
        && (!is_random(string) || string.iter().any(|&byte| byte == b' ' || is_quote(byte)))
}

/// The end of the next line, if a block of base64 goes on there.
fn continued(text: &[u8], end: usize) -> Option<usize> {
    let start = next_line(text, end)?;
    let end = skip(text, start, is_base64);
    (end >= start + 4 && ends_line(text, end) && is_random(&text[start..end])).then_some(end)
}

/// Where the password is in `IDENTIFIED [WITH plugin] BY …`.
fn sql_password(text: &[u8], end: usize) -> Option<usize> {
    let text = within(text, end, LONGEST_NAME);
    let plugin = after(text, end, " with ").map(|at| skip(text, at, |next| next > b' '));
    let at = after(text, plugin.unwrap_or(end), " by ")?;
    // "Identified by" is also plain English.
    (text[at - 2] == b'Y'
        || byte(text, at) == b'\''
        || text[values::head(text, at, b"").end - 1] == b';')
        .then_some(at)
}
