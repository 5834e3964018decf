//! Finds the credentials before the host in URLs and similar addresses.

use std::ops::Range;

use super::{
    Secret,
    literals::{Syntax, is_secret},
    names::Strength,
    text::{after_any, byte, ends_line, follows_escape, is_quote, skip, skip_back, within},
    values,
    words::is_one_of,
};

/// Cloud databases take signed tokens of over a thousand bytes as passwords.
const LONGEST_PASSWORD: usize = 2048;

/// Adds the credentials of the URL whose `://` ends at `start`.
pub fn read(text: &[u8], start: usize, found: &mut Vec<Secret>) {
    let text = within(text, start, LONGEST_PASSWORD);
    let is_in_user = |next: u8| next.is_ascii_alphanumeric() || b"._~%+-$!{}".contains(&next);
    let user = start..skip(text, start, is_in_user);
    // A user's name may be an email address.
    let colon = skip(text, user.end, |next| is_in_user(next) || next == b'@');
    let password = (byte(text, colon) == b':').then(|| password(text, colon + 1)).flatten();
    let has_host = password.is_some() || byte(text, user.end) == b'@';
    match password.and_then(|range| short_secret(text, &range).or_else(|| secret(text, range))) {
        Some(secret) => found.push(secret),
        None if has_host && is_secret(&text[user.clone()], Strength::Weak, Syntax::Data) => {
            found.push(Secret { range: user, kind: "token" });
        }
        None => {}
    }
}

/// The password at `start`. People leave `@`, `/` or `#` unescaped in passwords, so it ends at the
/// last `@` before a path.
fn password(text: &[u8], start: usize) -> Option<Range<usize>> {
    let port = skip(text, start, |next| next.is_ascii_digit());
    if port > start && b"/?,;".contains(&byte(text, port)) {
        return None;
    }
    let mut end = None;
    for at in start..text.len() {
        match text[at] {
            b'@' => end = Some(at),
            b'/' | b'?' | b',' | b';' if end.is_some_and(|end| is_host(&text[end + 1..at])) => {
                break;
            }
            b':' if after_any(text, at, &["://", ":\\/"]).is_some() => break,
            b'\\' if ends_line(text, at) => break,
            next if next <= b' ' || next == b'"' || (is_quote(next) && end.is_some()) => break,
            _ => {}
        }
    }
    Some(start..end?)
}

fn is_host(text: &[u8]) -> bool {
    let is_in_host =
        |byte: &u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-' | b'_' | b':');
    text.len() > 1 && text.len() < 256 && text.iter().all(is_in_host)
}

/// The password in Go's `user:password@tcp(host)`, whose `@` is at `end`.
pub fn password_before(text: &[u8], end: usize) -> Option<Secret> {
    let start = skip_back(text, end, values::JUDGED_BYTES, |before| {
        before > b' ' && before != b'\\' && !is_quote(before)
    });
    let colon = start + text[start..end].iter().position(|&byte| byte == b':')?;
    (byte(text, colon + 1) != b'/').then(|| secret(text, colon + 1..end))?
}

/// The password in a line of `.pgpass`, `host:port:database:user:password`, whose `:port:` is
/// from `start` to `end`.
pub fn pgpass_password(text: &[u8], start: usize, end: usize) -> Option<Secret> {
    let is_in_field = |byte: u8| byte.is_ascii_alphanumeric() || b"._-*".contains(&byte);
    let host = skip_back(text, start, 100, is_in_field);
    if host == start || follows_escape(text, start) {
        return None;
    }
    let mut at = end;
    for _database_and_user in 0..2 {
        let field = skip(within(text, at, 64), at, is_in_field);
        if field == at || text[at].is_ascii_digit() || byte(text, field) != b':' {
            return None;
        }
        at = field + 1;
    }
    let range = values::head(text, at, b"").range;
    let has_more_fields = text[range.clone()].starts_with(b"*:")
        || text[start + 1] == b'*' && text[range.clone()].contains(&b':');
    (!has_more_fields).then(|| secret(text, range))?
}

/// A value of 1 to 3 characters is too short to judge, but here in a URL it must be a password.
fn short_secret(text: &[u8], range: &Range<usize>) -> Option<Secret> {
    let value = &text[range.clone()];
    let is_short = (1..4).contains(&value.len()) && value.iter().all(u8::is_ascii_alphanumeric);
    let is_placeholder = is_one_of(value, &["p", "pw", "pwd", "x", "xxx"]);
    (is_short && !is_placeholder).then(|| Secret { range: range.clone(), kind: "password" })
}

fn secret(text: &[u8], range: Range<usize>) -> Option<Secret> {
    let value = &text[range.clone()];
    let is_password =
        value != b"x-oauth-basic" && is_secret(value, Strength::Password, Syntax::Data);
    is_password.then_some(Secret { range, kind: "password" })
}
