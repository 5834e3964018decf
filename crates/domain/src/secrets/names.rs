//! Decides from a name's words whether it names a secret, and how certain that is.

use std::{ops::Range, sync::LazyLock};

use super::text::skip_back;
use super::words::{has_one_of, is_one_of, is_random, words};

/// How certain it is that a name is a secret's. The higher, the less random the value need be.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// Often not a secret, like `key`. The value must be long and random.
    Weak,
    /// A machine-generated secret, like `token`.
    Token,
    /// A secret that a person may choose, named by an ambiguous word like `secret` or `pass`.
    Secret,
    /// A password.
    Password,
}

/// What a name says about its value.
#[derive(Clone, Copy)]
pub struct SecretName {
    pub strength: Strength,
    pub kind: &'static str,
}

pub const PASSWORD: SecretName = SecretName { strength: Strength::Password, kind: "password" };

/// Every secret's name has one of these at the end of a word. Those that end in `=` are common
/// words, which mark a secret only when `=` follows.
#[rustfmt::skip]
pub const CUES: &[&str] = &[
    "pass", "passwd", "password", "passwort", "kennwort", "senha", "passin", "passout", "headers=",
    "pw", "pwd", "phrase", "secret", "token", "key", "auth", "authorization", "authentication",
    "cred", "credential", "cookie", "session=", "sessionid=", "sid=", "sig=", "signature=", "salt",
    "pepper", "psk", "pat", "pin", "bearer", "basic", "jwt", "mnemonic", "seed", "login",
    "identified", "code", "bundle", "hmac", "license", "licence", "otp", "community", "appid=",
];

/// Words that name a secret even at the end of a longer word, as in `PGPASSWORD`.
const ENDINGS: &[(&[&str], Strength, &str)] = &[
    (&["password", "passwd", "passphrase", "passcode"], Strength::Password, "password"),
    (&["passwort", "kennwort", "senha"], Strength::Password, "password"),
    (
        &["requirepass", "masterauth", "rootpw", "bindpw", "storepass"],
        Strength::Password,
        "password",
    ),
    (&["pass", "pwd", "pw"], Strength::Secret, "password"),
    (&["secret"], Strength::Secret, "secret"),
    (&["token"], Strength::Token, "token"),
    (&["key"], Strength::Weak, "key"),
];

/// Words that name a secret only as whole words.
const WORDS: &[(&[&str], Strength, &str)] = &[
    (&["psk", "passwords"], Strength::Secret, "password"),
    (&["passin", "passout"], Strength::Password, "password"),
    (&["mnemonic"], Strength::Secret, "recovery-phrase"),
    (&["authorization", "bearer", "jwt"], Strength::Token, "token"),
    (&["auth", "credential", "credentials", "creds", "cred"], Strength::Token, "credentials"),
    (&["headers"], Strength::Weak, "token"),
    (&["cookie", "cookies"], Strength::Token, "cookie"),
    (&["pat", "tokens", "oauth", "basic", "login", "authentication"], Strength::Weak, "token"),
    (&["secrets", "salt", "pepper", "hmac", "seed", "totp", "otp"], Strength::Weak, "secret"),
    (&["keys", "license", "licence"], Strength::Weak, "key"),
];

/// Two words that together name a secret more surely than the second alone.
#[rustfmt::skip]
const PAIRS: &[(&[&str], &str, Strength, &str)] = &[
    (&["api", "app", "application", "subscription"], "key", Strength::Token, "api-key"),
    (&["private", "priv"], "key", Strength::Token, "private-key"),
    (&["secret", "preshared", "shared", "encryption", "hmac", "jwt", "master", "signing"],
        "key", Strength::Secret, "secret"),
    (&["access", "account", "admin", "auth", "client", "consumer", "license", "licence",
       "service", "unseal", "write"], "key", Strength::Token, "key"),
    (&["seed", "recovery"], "phrase", Strength::Secret, "recovery-phrase"),
    (&["key"], "material", Strength::Password, "password"),
    (&["secret"], "id", Strength::Token, "secret"),
    (&["pass"], "phrase", Strength::Password, "password"),
    (&["card", "sim", "user", "admin", "token", "hsm"], "pin", Strength::Password, "password"),
    (&["access", "recovery", "backup", "auth"], "code", Strength::Token, "token"),
    (&["snmp", "ro", "rw"], "community", Strength::Secret, "password"),
];

/// After the secret's word, these name a property of the secret, not the secret itself.
#[rustfmt::skip]
const ATTRIBUTES: &[&str] = &[
    "id", "ids", "name", "names", "file", "path", "dir", "url", "uri", "endpoint", "type", "kind",
    "length", "len", "size", "count", "limit", "usage", "ttl", "expiry", "expires", "expiration",
    "at", "prefix", "suffix", "format", "pattern", "regex", "ref", "arn", "alias", "fingerprint",
    "version", "algorithm", "field", "label", "hint", "policy", "method", "mode", "provider",
    "user", "username", "host", "address", "digest", "checksum", "sha", "commit", "etag", "public",
    "go", "rs", "ts", "js", "py", "md", "test", "error", "message", "var", "stdin", "pub",
];

/// After the secret's word, these only say which secret is meant, as in `TOKEN_PROD`.
#[rustfmt::skip]
const VARIANTS: &[&str] = &[
    "prod", "production", "dev", "development", "staging", "stage", "live", "local", "qa", "old",
    "new", "primary", "secondary", "backup", "admin", "root", "db", "value", "base", "b", "v",
    "hex", "raw", "plain", "string", "str", "data", "confirmation", "header",
];

/// Before the secret's word, these give it another meaning, as in `cache_key`.
#[rustfmt::skip]
const OTHER_MEANINGS: &[&str] = &[
    "public", "pub", "publishable", "foreign", "cache", "sort", "partition", "idempotency", "row",
    "object", "host", "site", "dedup", "dedupe", "page", "next", "continuation", "lock",
    "pagination", "cancel", "cancellation", "existing", "by", "com", "ask", "sur", "mon", "hot",
    "render", "first", "second", "has", "is", "no", "gpg", "issue", "project", "bos", "eos", "pad",
];

/// What `name` says about its value. The word before it counts too, as in "API key".
pub fn judge(text: &[u8], name: &Range<usize>) -> Option<SecretName> {
    let (mut before, name) = (word_before(text, name.start), &text[name.clone()]);
    // Bundler keeps a server's credentials under its host, with two underscores for each dot.
    if name.starts_with(b"BUNDLE_") && name.windows(2).filter(|pair| pair == b"__").count() > 1 {
        return Some(SecretName { strength: Strength::Token, kind: "credentials" });
    }
    let mut meaning = None::<SecretName>;
    for word in words(name).filter(|word| !word[0].is_ascii_digit()) {
        meaning = match (judge_word(word, before), meaning) {
            (Some(meaning), _) => meaning,
            (None, None) => None,
            (None, _) if is_one_of(word, VARIANTS) => meaning,
            // `API_KEY_TEST` is a key, and `token_test.go` a file.
            (None, _) if word == b"TEST" => meaning,
            (None, _) if is_one_of(word, ATTRIBUTES) => None,
            (None, Some(SecretName { strength, kind })) => {
                let is_firm = strength >= Strength::Secret && is_in_capitals(name);
                let strength = if is_firm { Strength::Token } else { Strength::Weak };
                Some(SecretName { strength, kind })
            }
        };
        before = word;
    }
    // Base64 has short words in it by chance.
    let meaning = meaning.filter(|_| name.len() < 32 || !is_random(name))?;
    let has = |word| has_one_of(name, &[word]);
    let is_aws = meaning.kind == "key" && has("secret") && has("access");
    Some(if is_aws { SecretName { kind: "aws-secret-key", ..meaning } } else { meaning })
}

/// Whether `name` has no lower-case letter, like an environment variable.
pub fn is_in_capitals(name: &[u8]) -> bool {
    !name.iter().any(u8::is_ascii_lowercase)
}

/// `None` for an ordinary word, and `Some(None)` for a secret's word that has another meaning here.
fn judge_word(word: &[u8], before: &[u8]) -> Option<Option<SecretName>> {
    // Lower-case `pin` is usually a verb or a type.
    if word == b"PIN" {
        return Some(Some(SecretName { strength: Strength::Secret, kind: "password" }));
    }
    if !may_name_secret(word) {
        return None;
    }
    let ending = ENDINGS.iter().find_map(|&(endings, strength, kind)| {
        let (start, end) = endings.iter().find_map(|ending| {
            let (start, end) = word.split_at(word.len().checked_sub(ending.len())?);
            end.eq_ignore_ascii_case(ending.as_bytes()).then_some((start, end))
        })?;
        Some((if start.is_empty() { before } else { start }, end, SecretName { strength, kind }))
    });
    let (before, word) = ending.map_or((before, word), |(before, end, _)| (before, end));
    let pair = PAIRS.iter().find(|pair| is_one_of(word, &[pair.1]) && is_one_of(before, pair.0));
    if let Some(&(_, _, strength, kind)) = pair {
        return Some(Some(SecretName { strength, kind }));
    }
    let meaning = ending.map(|(.., meaning)| meaning).or_else(|| {
        let &(_, strength, kind) = WORDS.iter().find(|listed| is_one_of(word, listed.0))?;
        Some(SecretName { strength, kind })
    })?;
    let is_other = meaning.strength < Strength::Password && is_one_of(before, OTHER_MEANINGS);
    Some((!is_other).then_some(meaning))
}

/// A quick test of the last two letters, so that most words skip the search through the lists.
fn may_name_secret(word: &[u8]) -> bool {
    static LAST_LETTERS: LazyLock<[u32; 32]> = LazyLock::new(|| {
        let single = ENDINGS.iter().chain(WORDS).flat_map(|listed| listed.0);
        let mut letters = [0; 32];
        for word in single.chain(PAIRS.iter().map(|pair| &pair.1)) {
            let (row, bit) = last_letters(word.as_bytes());
            letters[row] |= bit;
        }
        letters
    });
    let (row, bit) = last_letters(word);
    LAST_LETTERS[row] & bit != 0
}

fn last_letters(word: &[u8]) -> (usize, u32) {
    match word {
        [.., before, last] => (usize::from(before & 31), 1 << (last & 31)),
        _ => (0, 0),
    }
}

/// The previous word, if a space separates it from the name at `start`.
fn word_before(text: &[u8], start: usize) -> &[u8] {
    match text[..start] {
        [.., b' '] => {
            &text[skip_back(text, start - 1, 16, |byte| byte.is_ascii_alphabetic())..start - 1]
        }
        _ => &[],
    }
}
