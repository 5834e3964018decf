//! Finds a secret that comes a few words after its name, or on the next line.

use std::ops::Range;

use super::{
    Secret,
    literals::{Syntax, is_secret, password_of_pair},
    names::{self, PASSWORD, SecretName, Strength},
    text::{
        after_any, after_quote, byte, ends_line, line_end, next_line, skip, skip_blanks, within,
    },
    values::{self, JUDGED_BYTES},
    words::{is_one_of, is_random},
};

const MOST_WORDS: usize = 10;

/// How much of a line after a name is skipped, to look at the next one.
const REST_OF_LINE: usize = 80;

const NOUNS: &[&str] = &["password", "passphrase", "passcode", "pw", "secret", "token", "key"];

/// After these words, the value may be `user:password`.
const LOGINS: &[&str] = &["credentials", "creds", "login", "auth"];

/// The first secret in the rest of the sentence after `name`.
pub fn secret_after(text: &[u8], name: &Range<usize>) -> Option<Secret> {
    let (near, noun) = (within(text, name.end, 2 * JUDGED_BYTES), &text[name.clone()]);
    let mut end = after_any(near, name.end, &[",", ":"]).unwrap_or(name.end);
    let is_login = byte(near, end) == b' ' && is_one_of(noun, LOGINS);
    if !is_login && (byte(near, end) != b' ' || !is_one_of(noun, NOUNS)) {
        return None;
    }
    let mut meaning = names::judge(text, name)?;
    let mut is_announced = false;
    for _ in 0..MOST_WORDS {
        let mut at = skip_blanks(near, end);
        // After "Here is your password:", the secret may be on a later line.
        while let Some(next) = next_line(near, at).filter(|_| is_announced) {
            at = next;
        }
        let start = at + usize::from(byte(near, at) == b'(');
        let value = values::head(near, start, b"");
        let word = &text[value.range.clone()];
        if at == end || word.is_empty() {
            return None;
        }
        if is_login
            && word.contains(&b':')
            && let Some(range) = password_of_pair(text, value.range.clone())
        {
            return Some(Secret { range, kind: PASSWORD.kind });
        }
        let SecretName { strength, kind } = meaning;
        let is_expected = is_announced || (start > at && strength == Strength::Password);
        if stands_out(word, strength, is_expected) && is_secret(word, strength, Syntax::Near) {
            return Some(Secret { range: values::read(text, start, b"").range, kind });
        }
        // Cisco puts a 0 or a 7 before a password, for how it is encoded.
        is_announced = word.ends_with(b":") || matches!(word, b"is" | b"/" | b"0" | b"7");
        if word == b"/" && is_login {
            meaning = PASSWORD;
        }
        end = value.end;
        if word.iter().any(|byte| b"={}();".contains(byte)) || text[end - 1] == b'.' {
            return None;
        }
    }
    None
}

/// The random value that is alone on the line after `name`, as when a command prints a secret.
pub fn answer(text: &[u8], name: &Range<usize>) -> Option<Secret> {
    let SecretName { kind, .. } = names::judge(text, name)?;
    let near = within(text, name.end, REST_OF_LINE + JUDGED_BYTES);
    let mut start = next_line(near, line_end(within(text, name.end, REST_OF_LINE), name.end))?;
    start = next_line(near, start).unwrap_or(start);
    start = after_any(near, start, &["value: ", "new value: "]).unwrap_or(start);
    let is_in_value = |next: u8| next.is_ascii_alphanumeric() || b"+/=_-.!@#%^&*~".contains(&next);
    let end = skip(near, start, is_in_value);
    let is_alone = ends_line(near, end) || after_quote(near, end).is_some();
    let value = &text[start..end];
    let has_digit = value.iter().any(u8::is_ascii_digit);
    if !is_alone || !has_digit || !is_secret(value, Strength::Weak, Syntax::Near) {
        return None;
    }
    // In a diff, a `+` or `-` may come before the value.
    let id = value.strip_prefix(b"+").or(value.strip_prefix(b"-")).unwrap_or(value);
    let is_id = matches!(id.len(), 36 | 40)
        && id.iter().all(|byte| byte.is_ascii_hexdigit() || *byte == b'-');
    let is_file = value.contains(&b'/') && value.contains(&b'.');
    (!is_id && !is_file).then(|| Secret { range: start..skip(text, end, is_in_value), kind })
}

/// Whether `word` is unlike the names, versions and hashes that ordinary sentences contain.
fn stands_out(word: &[u8], strength: Strength, is_announced: bool) -> bool {
    let has = |wanted: fn(&u8) -> bool| word.iter().any(wanted);
    if word.len() < 8 || !has(|byte| !byte.is_ascii_alphabetic()) && !is_announced {
        return false;
    }
    if is_announced {
        return is_random(word) || strength == Strength::Password && has(u8::is_ascii_digit);
    }
    let is_mixed = has(u8::is_ascii_digit)
        && has(u8::is_ascii_lowercase)
        && (has(u8::is_ascii_uppercase) || has(|byte| b"!#$%".contains(byte)));
    is_mixed
        && !has(|byte| b"/.:=([".contains(byte))
        && (strength == Strength::Password || word.len() >= 24)
}
