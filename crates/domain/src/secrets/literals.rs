//! Judges a value: is it a secret, or a reference, a placeholder, a message or code?

use std::ops::Range;

use super::{
    MASK,
    names::{Strength, is_in_capitals},
    text::{after_any, byte, contains_any, position, skip},
    words::{has_one_of, is_one_of, is_random, words},
};

/// The context of a value, which tells how likely it is to be data and not code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// Where only data can appear: in an env file, a URL or a command's argument.
    Data,
    /// In quotes. Code keeps names and messages there too.
    Quoted,
    /// Unquoted and alone on a line with its name, as in YAML. It could be a type or a variable.
    Line,
    /// Unquoted, where code can appear.
    Code,
    /// At the end of a sentence such as "the password is …". It could be an adjective.
    Said,
    /// Merely near the name, as in a sentence or a list.
    Near,
}

/// Types, constants and states that often appear in place of a value.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "string", "str", "text", "bytes", "byte", "bool", "boolean", "int", "uint", "integer", "number",
    "float", "char", "varchar", "any", "unknown", "object", "array", "list", "dict", "optional",
    "option", "type", "field", "input", "value", "val", "arg", "args", "data", "config", "true",
    "false", "null", "nil", "none", "undefined", "void", "yes", "no", "on", "off", "required",
    "enabled", "disabled", "default", "empty", "unset", "set", "missing", "invalid", "incorrect",
    "wrong", "expired", "hidden", "prompt", "auto", "inherit", "include", "omit", "await", "self",
    "this", "error", "failed", "ok", "utf", "base", "sha", "md", "bcrypt", "argon", "scram", "aes",
    "oauth", "same", "origin", "env", "file", "stdin", "read", "write", "flag", "unchanged",
];

/// Words of sentences and labels, which few people put in a passphrase.
#[rustfmt::skip]
const PROSE: &[&str] = &[
    "the", "a", "an", "is", "are", "be", "must", "should", "not", "to", "of", "for", "or", "and",
    "if", "in", "with", "from", "when", "see", "use", "enter", "please", "at", "as", "that", "it",
    "will", "can", "was", "by", "instead", "then", "which", "options", "only", "argument",
    "parameter",
];

/// A readable value that contains one of these words describes a secret, and is not a secret.
#[rustfmt::skip]
const LABELS: &[&str] = &[
    "password", "passwd", "passphrase", "pass", "pwd", "pw", "secret", "secrets", "token", "key",
    "apikey", "auth", "bearer", "credential", "credentials", "creds",
];

/// A readable value that contains one of these words is a placeholder.
#[rustfmt::skip]
const PLACEHOLDERS: &[&str] = &[
    "your", "yourpassword", "here", "example", "sample", "placeholder", "changeme", "change",
    "replace", "replaceme", "redacted", "masked", "removed", "filtered", "sensitive", "dummy",
    "fake", "mock", "todo", "tbd", "fixme", "insert", "foo", "bar", "xxx",
];

/// Whether `value` is a secret, given the strength of its name and its context.
pub fn is_secret(value: &[u8], strength: Strength, syntax: Syntax) -> bool {
    let syntax = match syntax {
        Syntax::Said if strength == Strength::Password && is_odd_word(value) => Syntax::Line,
        Syntax::Said => Syntax::Near,
        _ => syntax,
    };
    let strength = match (strength, syntax) {
        (Strength::Token, Syntax::Near) => Strength::Weak,
        _ => strength,
    };
    let shortest = match (strength, syntax) {
        (Strength::Weak, _) => 16,
        (Strength::Token, _) => 8,
        (_, Syntax::Data) | (Strength::Password, Syntax::Quoted | Syntax::Line) => 4,
        _ => 6,
    };
    let is_foreign = !value.is_ascii() && !value.iter().any(u8::is_ascii_digit);
    if value.len() < shortest || is_foreign || position(value, MASK).is_some() {
        return false;
    }
    if value.contains(&b' ') {
        return strength >= Strength::Secret && syntax != Syntax::Near && is_passphrase(value)
            || is_noise(value);
    }
    let name = skip(value, 0, |byte| byte.is_ascii_lowercase());
    if syntax == Syntax::Near && name >= 4 && byte(value, name) == b'=' {
        return false;
    }
    let is_random = is_random(value);
    let fits = if strength == Strength::Weak {
        is_random && is_generated(value) && !is_short_code(value)
    } else if value.iter().all(u8::is_ascii_digit) {
        match strength {
            Strength::Secret => !matches!(syntax, Syntax::Near | Syntax::Code),
            _ => strength == Strength::Password || value.len() >= 12,
        }
    } else if is_random {
        !is_number(value)
            && (!is_short_code(value) || matches!(syntax, Syntax::Data | Syntax::Quoted))
    } else {
        are_secret_words(value, strength, syntax)
    };
    fits && !is_reference(value) && !is_elided(value) && !is_address(value)
}

/// The password, if `range` holds `user:password` or `user/password`.
pub fn password_of_pair(text: &[u8], range: Range<usize>) -> Option<Range<usize>> {
    let value = &text[range.clone()];
    let end = skip(value, 0, |next| next.is_ascii_alphanumeric() || b"_-.@".contains(&next));
    let (user, password) = (&value[..end], value.get(end + 1..)?);
    // Base64 has slashes too, but it also has capital letters.
    let is_pair = match value[end] {
        b':' => !password.starts_with(b":") && !password.starts_with(b"/"),
        b'/' => {
            user.len() < 16
                && !user.iter().any(u8::is_ascii_uppercase)
                && !contains_any(password, b"/.")
        }
        _ => false,
    };
    let is_name =
        user.first().is_some_and(u8::is_ascii_alphabetic) && !matches!(user, b"sha256" | b"commit");
    // `main.rs:12` is a file and a line number.
    let is_place =
        user.contains(&b'.') && byte(password, 0).is_ascii_digit() && !user.contains(&b'@');
    let fits = is_pair && is_name && !is_place && !password.starts_with(b"pass@");
    (fits && is_secret(password, Strength::Password, Syntax::Near))
        .then_some(range.start + end + 1..range.end)
}

/// Whether `value` is a long word that does not end like an adjective, such as "incorrect".
fn is_odd_word(value: &[u8]) -> bool {
    #[rustfmt::skip]
    const ENDINGS: &[&str] = &[
        "ed", "ing", "y", "ble", "ive", "nt", "al", "ous", "ion", "ure", "ct", "ic", "s", "ate",
        "text", "id", "match", "nce", "ful", "ten", "wn",
    ];
    value.len() >= 8
        && value.iter().all(|byte| byte.is_ascii_lowercase() || *byte == b'-')
        && !ENDINGS.iter().any(|ending| value.ends_with(ending.as_bytes()))
}

/// Whether a random `value` looks like a generated key, and not like a cache key.
fn is_generated(value: &[u8]) -> bool {
    let value = &value[after_any(value, 0, &["base64:", "s%3A", "s:"]).unwrap_or(0)..];
    let named = value.split(|byte| b"-._/".contains(byte)).filter(|part| {
        part.len() >= 4 && part.iter().all(u8::is_ascii_alphabetic) && !is_random(part)
    });
    value.iter().all(|byte| byte.is_ascii_graphic() && !b":\\\"'(<[{".contains(byte))
        && named.count() < 2
        && !is_number(value)
}

/// Whether `value` is a number, a version or a range.
fn is_number(value: &[u8]) -> bool {
    match value {
        // Up to 64 bits. A wallet's key is longer.
        [b'0', b'x' | b'o', digits @ ..] if digits.len() < 20 => {
            digits.iter().all(|byte| byte.is_ascii_hexdigit() || *byte == b'_')
        }
        _ => value.iter().all(|byte| byte.is_ascii_digit() || b".,-_".contains(byte)),
    }
}

/// Whether a readable value is still a secret, like `Summer2024` or `postgres`.
fn are_secret_words(value: &[u8], strength: Strength, syntax: Syntax) -> bool {
    let digits = value.iter().filter(|byte| byte.is_ascii_digit()).count();
    let has_symbol = contains_any(value, b"!@#$%^&*+~");
    let mut named = words(value).filter(|word| !word[0].is_ascii_digit());
    let is_variable = is_in_capitals(value) && value.contains(&b'_');
    if named.all(|word| is_one_of(word, KEYWORDS) || is_one_of(word, PROSE))
        || has_one_of(value, PLACEHOLDERS)
        || is_variable
        || is_path(value)
        || is_expression(value, syntax)
        || value.contains(&b'=') && digits == 0
    {
        return false;
    }
    let (is_label, is_mixed) = (has_one_of(value, LABELS), digits > 0 || has_symbol);
    match (strength, syntax) {
        (Strength::Token, Syntax::Data) => digits > 0 || !is_label && value.len() >= 12,
        (Strength::Token, Syntax::Code) if is_label => false,
        (Strength::Token, _) => digits >= 3 && !has_one_of(value, &["test"]),
        (_, Syntax::Data) => {
            is_mixed
                || !words(value).all(|word| is_one_of(word, LABELS) || is_one_of(word, KEYWORDS))
        }
        (_, Syntax::Near) if digits <= 1 && contains_any(value, b"_:") && !has_symbol => false,
        (_, Syntax::Near) => is_mixed && (strength == Strength::Password || digits >= 2),
        // `password2` is a variable, and `password123` is not.
        (_, Syntax::Code) => has_symbol || digits > usize::from(is_label),
        _ if is_mixed => true,
        _ if is_label || has_one_of(value, &["test"]) => false,
        (Strength::Password, Syntax::Quoted) => true,
        (_, Syntax::Quoted) => value.len() >= 8,
        _ => {
            let is_long = value.len() >= 10 && !value.contains(&b'_');
            !has_one_of(value, KEYWORDS) && (strength == Strength::Password || is_long)
        }
    }
}

/// Whether `value` was drawn from all printable characters, as WordPress's keys are.
fn is_noise(value: &[u8]) -> bool {
    let symbols = b"!#$%&*+;<=>?@^`|~".iter().filter(|symbol| value.contains(symbol)).count();
    symbols >= 8 && is_random(value) && words(value).all(|word| word.len() < 7)
}

/// Whether words with spaces between them are a passphrase, and not a message.
pub fn is_passphrase(value: &[u8]) -> bool {
    let parts = || value.split(|&byte| byte == b' ');
    let is_wallet_word =
        |part: &[u8]| (3..=8).contains(&part.len()) && part.iter().all(u8::is_ascii_lowercase);
    if parts().count() >= 12 && parts().all(is_wallet_word) {
        return true;
    }
    let is_listed =
        |part| [KEYWORDS, PROSE, LABELS, PLACEHOLDERS].iter().any(|list| has_one_of(part, list));
    let is_title = !value[0].is_ascii_lowercase() && parts().count() < 4;
    let has_digit = value.iter().any(u8::is_ascii_digit);
    value[0].is_ascii_alphanumeric()
        && !contains_any(value, b"(){}[]<>=|:%\\")
        && (has_digit || !is_title)
        && parts().all(|part| !part.is_empty() && (is_random(part) || !is_listed(part)))
}

/// Whether `value` is filled in later: `$NAME`, `${NAME}`, `{{ name }}`, `<name>`, `%s`.
pub fn is_reference(value: &[u8]) -> bool {
    let value = &value[skip(value, 0, |byte| byte == b'\\')..];
    let is_name = |name: &[u8]| {
        let end = skip(name, 0, |byte| byte.is_ascii_alphanumeric() || b"_.:-/ ".contains(&byte));
        end > 0
            && !is_random(name)
            && name[end..]
                .iter()
                .all(|byte| b"$[]'\"()".contains(byte) || end > 3 && !b"!#^&*".contains(byte))
            || (end == name.len() && is_in_capitals(name))
    };
    match value {
        [b'$' | b'#' | b'%' | b'{', b'{', .., b'}'] | [b'$', b'(', .., b')'] => true,
        [b'<', name @ .., b'>'] | [b'{', name @ .., b'}'] | [b'[', name @ .., b']']
            if is_name(name) =>
        {
            true
        }
        [b'$' | b'#' | b'%' | b'{' | b'<', b'{' | b'(' | b'%', name @ ..] if !is_random(name) => {
            true
        }
        [b'$' | b'%' | b'@' | b':' | b'<' | b'{', name @ ..]
            if is_name(name) && !name.iter().rev().take(2).all(u8::is_ascii_digit) =>
        {
            true
        }
        [b'$', b'{', b'A'..=b'Z', b'A'..=b'Z' | b'_', ..] | [b'_', b'_', .., b'_', b'_'] => true,
        _ => position(value, "${").is_some_and(|at| value[at..].contains(&b'}')),
    }
}

/// Whether the secret has been left out, as in `sk-...`, `****` or `xxxxxxxx`.
pub fn is_elided(value: &[u8]) -> bool {
    ["...", "…", "***", "•••", "xxxx", "XXXX"].iter().any(|mark| position(value, mark).is_some())
        || value.iter().all(|&byte| byte == value[0] || byte == b'-')
        || !value.iter().any(u8::is_ascii_alphanumeric)
}

/// Whether `value` is a URL, a file, a flag, a date, a hash, or a pointer to a secret.
fn is_address(value: &[u8]) -> bool {
    let scheme = skip(value, 0, |byte| byte.is_ascii_lowercase() || b"+23".contains(&byte));
    let folder = skip(value, 1, |byte| byte.is_ascii_lowercase());
    value[scheme..].starts_with(b"://")
        || value[0] == b'/' && folder > 3 && byte(value, folder) == b'/'
        || after_any(value, 0, &["./", "../", "~/", "/Users/", "--", "\\u003c", "&lt;"]).is_some()
        || after_any(value, 0, &["arn:", "urn:", "vault:", "ENC[", "ENC("]).is_some()
        || after_any(value, 0, &["sha256:", "sha256-", "sha512-", "h1:"]).is_some()
        || matches!(value, [b'1' | b'2', b'0' | b'9', _, _, b'-', _, _, b'-', ..])
}

fn is_path(value: &[u8]) -> bool {
    value.contains(&b'/')
        || byte(value, 1) == b':' && byte(value, 2) == b'\\'
        || [".pem", ".key", ".txt", ".json"].iter().any(|end| value.ends_with(end.as_bytes()))
}

/// Whether readable `value` is a call, a member, a generic type or the like.
fn is_expression(value: &[u8], syntax: Syntax) -> bool {
    let is_member = value
        .windows(2)
        .any(|pair| matches!(pair, [b'.', b'a'..=b'z' | b'A'..=b'Z' | b'_'] | b"::" | b"->"));
    let has_bracket = contains_any(value, b"([{<|");
    match syntax {
        Syntax::Data | Syntax::Quoted => {
            let is_rule = value.contains(&b'|') && has_one_of(value, KEYWORDS);
            is_rule || (is_member || has_bracket) && !value.iter().any(u8::is_ascii_digit)
        }
        _ => is_member || has_bracket || b"&*!".contains(&value[0]),
    }
}

/// Whether `value` is code whose names are too short to be words, like `r.b64(v1)` or `&[u8]`.
fn is_short_code(value: &[u8]) -> bool {
    let head = skip(value, 0, |byte| byte.is_ascii_lowercase() || b"&*_.".contains(&byte));
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"&*_.,:-()[]<>".contains(byte);
    let is_call = contains_any(value, b"([<");
    let capitals = value.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    value.iter().all(is_plain)
        && (is_call && capitals * 4 <= value.len()
            || value[..head].contains(&b'.') && value.len() < 20)
}
