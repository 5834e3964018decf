//! Finds and masks the secrets that can be known by their shape.

use std::{iter::once, ops::Range, sync::LazyLock};

use regex::Regex;

/// What stands in place of a secret.
pub const MASK: &str = "[secret]";

/// A secret in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    /// Its bytes in the text.
    pub range: Range<usize>,
    /// What it is, such as `github-token` or `password`.
    pub kind: &'static str,
}

/// A whole private key, and one whose end or start was cut off with the output. Each is looked for
/// alone: as alternatives, each short match would wait for a long one to fail.
const KEY_SHAPES: [&str; 3] = [
    r#"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----[A-Za-z0-9+/=:,.'"`#*>|_\\\s-]*?-----END [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----"#,
    r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----[A-Za-z0-9+/=:,\\\s-]*",
    r"(?:[A-Za-z0-9+/=]{16,}(?:\s|\\n)+)+[A-Za-z0-9+/=]*(?:\s|\\n)*-----END [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----",
];

static KEYS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    KEY_SHAPES.map(|shape| Regex::new(&format!("(?-u){shape}")).expect("the patterns are valid"))
});

/// A group, where a pattern has one, is what stays before the mask.
const SHAPES: [&str; 18] = [
    r#"(://[A-Za-z0-9._~%+@-]*:)[!$-.0-9:-;=?-~]+@"#,
    r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    r"\bsk-[A-Za-z0-9_-]{20,}",
    r"\b[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|\bwhsec_[A-Za-z0-9]{24,}",
    r"\bgh[pousr]_[A-Za-z0-9]{20,}|\bgithub_pat_[A-Za-z0-9_]{20,}",
    r"\bglpat-[A-Za-z0-9_-]{20,}",
    r"\b(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}",
    r"(hooks\.slack\.com/services/)[A-Za-z0-9/]{20,}",
    r"\bAIza[A-Za-z0-9_-]{30,}|\bya29\.[A-Za-z0-9_-]{20,}",
    r"\b(?:npm|hf|gsk|dop_v1)_[A-Za-z0-9]{30,}|\b(?:pypi|xai)-[A-Za-z0-9_-]{40,}",
    r"\bSG\.[A-Za-z0-9_-]{16,}\.[A-Za-z0-9_-]{16,}",
    r"\bAGE-SECRET-KEY-1[A-Z0-9]{50,}",
    r"\beyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*",
    r#"((?i:authorization)["']?\s*[:=]\s*["']?(?i:bearer|basic|token)\s+)[A-Za-z0-9._~+/=-]{8,}"#,
    r"(\bBearer\s+)[A-Za-z0-9._~+/=-]{20,}",
    r#"((?i:secret_?access_?key|session_?token|accountkey|x-amz-signature|x-amz-security-token)["']?\s*[:=]\s*["']?)[A-Za-z0-9+/=%]{20,}"#,
    // A setting in capitals, as in an environment. Code that merely handles one has no such value.
    r#"(\b[A-Z0-9_]*(?:SECRET|PASSWORD|PASSWD|TOKEN|API_?KEY|_KEY)=["']?)[A-Za-z0-9][!#%&*-;=?-_a-~]{7,}"#,
    r#"((?i:password|passwd|secret|(?:api|secret)[_-]?key|(?:access|auth)[_-]?token)["']?\s*[:=]\s*["'])[!#%&(-~]{8,}"#,
];

static SECRETS: LazyLock<Regex> = LazyLock::new(|| {
    // In JSON, a word also starts after an escaped line break, though that ends in a letter.
    let shapes = SHAPES.map(|shape| match shape.strip_prefix(r"\b") {
        Some(words) => format!(r"(?:\b|(\\[nrt]))(?:{})", words.replace(r"|\b", "|")),
        None => shape.to_owned(),
    });
    Regex::new(&format!("(?-u){}", shapes.join("|"))).expect("the patterns are valid")
});

/// What stands before a password among a command's arguments. These are looked for in a second
/// pass, since the arguments that they keep may hold other secrets.
const OPTIONS: [&str; 4] = [
    r#"curl(?:[ \\]+[!-%'-:<-{}~]+){0,12}? +(?:-u ?|--user[ =])["']?[A-Za-z0-9._@-]*:"#,
    r#"(?:mysql|mariadb)[a-z-]*(?: +[!-%'-:<-{}~]+){0,12}? +-p["']?"#,
    r#"sshpass +-p ?["']?"#,
    r#"--password=["']?"#,
];

static PASSWORDS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        format!(r"(?-u)({})[A-Za-z0-9][!#-&*-:=?-\[\]-_a-{{}}~]{{3,}}", OPTIONS.join("|"));
    Regex::new(&pattern).expect("the patterns are valid")
});

/// The secrets in `text`, in order. None overlaps another.
pub fn find(text: &str) -> Vec<Secret> {
    let keys = keys(text).into_iter().map(|range| Secret { range, kind: "private-key" });
    let tokens = secrets(&SECRETS, text).map(|range| Secret { range, kind: "token" });
    let passwords = secrets(&PASSWORDS, text).map(|range| Secret { range, kind: "password" });
    let mut found: Vec<_> = keys.chain(tokens).chain(passwords).collect();
    found.sort_by_key(|secret| secret.range.start);
    found.dedup_by(|next, first| {
        let overlaps = next.range.start < first.range.end;
        if overlaps {
            first.range.end = first.range.end.max(next.range.end);
        }
        overlaps
    });
    found
}

/// `text` with [`MASK`] in place of each of the `secrets` that [`find`] gave for it.
pub fn mask(text: &str, secrets: &[Secret]) -> String {
    let (mut masked, mut end) = (String::with_capacity(text.len()), 0);
    for secret in secrets {
        masked.extend([&text[end..secret.range.start], MASK]);
        end = secret.range.end;
    }
    masked + &text[end..]
}

/// Where the private keys are. What follows a whole one is no part of it.
fn keys(text: &str) -> Vec<Range<usize>> {
    if !text.contains("PRIVATE KEY") {
        return Vec::new();
    }
    let [whole, start, end] = &*KEYS;
    let (mut keys, mut from) = (Vec::new(), 0);
    for key in whole.find_iter(text).map(|it| it.range()).chain(once(text.len()..text.len())) {
        let between = &text[from..key.start];
        let cut = start.find_iter(between).chain(end.find_iter(between));
        keys.extend(cut.map(|it| from + it.start()..from + it.end()));
        from = key.end;
        keys.extend(Some(key).filter(|it| !it.is_empty()));
    }
    keys
}

/// Where `shapes` match, less what stays of each.
fn secrets<'a>(shapes: &'a Regex, text: &'a str) -> impl Iterator<Item = Range<usize>> {
    shapes.captures_iter(text).map(|found| {
        let kept = found.iter().skip(1).flatten().next().map_or("", |group| group.as_str());
        let whole = found.get_match();
        whole.start() + kept.len()..whole.end() - usize::from(kept.starts_with("://"))
    })
}
