//! Removes from an entry the lines that an earlier entry has shown.

use std::{borrow::Cow, collections::BTreeSet, hash::BuildHasher, sync::LazyLock};

use foldhash::quality::FixedState;
use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};

/// What stands for the lines that were left out.
pub const GAP: &str = "[…]";
/// Any further pieces are forgotten, and so may be shown twice.
const MAX_PIECES: usize = 20_000;

static JSON_STRING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""((?:[^"\\]|\\.)*)""#).expect("it is valid"));

/// The hashes of some lines or words.
#[derive(Default, Serialize, Deserialize)]
pub struct Shown(BTreeSet<u64>);

impl Shown {
    pub fn add<'a>(&mut self, pieces: impl Iterator<Item = &'a str>) {
        self.0.extend(pieces.take(MAX_PIECES.saturating_sub(self.0.len())).map(hash));
    }

    /// Adds the lines of the JSON strings in `text`.
    pub fn add_quoted(&mut self, text: &str) {
        for string in JSON_STRING.captures_iter(text) {
            string[1].split("\\n").for_each(|line| self.add([&*unescaped(line)].into_iter()));
        }
    }

    pub fn has(&self, piece: &str) -> bool {
        self.0.contains(&hash(piece))
    }

    /// A private key is masked only if it keeps its first and last lines.
    fn can_leave_out(&self, line: &str) -> bool {
        line.trim().is_empty() || (self.has(line) && !line.contains("PRIVATE KEY"))
    }

    /// `text` from its first line that has not been shown.
    pub fn trim_start<'a>(&self, text: &'a str) -> &'a str {
        &text[self.bytes_to_leave_out(text.split_inclusive('\n'))..]
    }

    /// `text` from its first to its last line that has not been shown.
    pub fn trim<'a>(&self, text: &'a str) -> &'a str {
        let rest = self.trim_start(text);
        &rest[..rest.len() - self.bytes_to_leave_out(rest.split_inclusive('\n').rev())]
    }

    fn bytes_to_leave_out<'a>(&self, lines: impl Iterator<Item = &'a str>) -> usize {
        lines.take_while(|line| self.can_leave_out(line)).map(str::len).sum()
    }

    /// `text` without the lines that have been shown, even those inside a JSON string.
    pub fn remove_from(&self, text: &str) -> String {
        let shorten = |string: &Captures<'_>| {
            let rest =
                without_lines(&string[1], "\\n", |line| self.can_leave_out(&unescaped(line)));
            format!("\"{}\"", if rest.is_empty() && !string[1].is_empty() { GAP } else { &rest })
        };
        let line = |line| match str::contains(line, "\":") {
            true => JSON_STRING.replace_all(line, shorten),
            false => Cow::Borrowed(line),
        };
        let rest = without_lines(text, "\n", |line| self.can_leave_out(line));
        rest.split('\n').map(line).collect::<Vec<_>>().join("\n")
    }
}

fn hash(piece: &str) -> u64 {
    FixedState::default().hash_one(piece.trim())
}

fn unescaped(line: &str) -> Cow<'_, str> {
    let decoded = line.contains('\\').then(|| serde_json::from_str(&format!("\"{line}\"")).ok());
    decoded.flatten().map_or(Cow::Borrowed(line), Cow::Owned)
}

/// Where lines are dropped between two kept lines, a [`GAP`] takes their place.
fn without_lines<'a>(text: &'a str, end: &str, is_shown: impl Fn(&str) -> bool) -> Cow<'a, str> {
    let (mut kept, mut in_gap, mut is_changed) = (Vec::new(), false, false);
    for line in text.split(end) {
        if line.trim().is_empty() {
            kept.extend((!in_gap).then_some(line));
        } else if is_shown(line) {
            (in_gap, is_changed) = (true, true);
        } else {
            kept.extend((std::mem::take(&mut in_gap) && !kept.is_empty()).then_some(GAP));
            kept.push(line);
        }
    }
    if is_changed { kept.join(end).into() } else { text.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shown_lines_are_left_out_whether_plain_or_quoted() {
        let mut shown = Shown::default();
        shown.add("one\r\nsay \"two\"\n".lines());
        for (text, rest) in [
            ("one\n\nsay \"two\"\n", ""),
            ("new\n\nlines\n", "new\n\nlines\n"),
            ("one\na\none\nb\none", "a\n[…]\nb"),
            (r#"{"code":3,"output":"one\r\nsay \"two\"\n"}"#, r#"{"code":3,"output":"[…]"}"#),
            (r#"{"output":"one\nnew\n","more":""}"#, r#"{"output":"new\n","more":""}"#),
        ] {
            assert_eq!(shown.remove_from(text), rest);
        }
        assert_eq!(shown.trim_start("one\na\none\nb\none"), "a\none\nb\none");
        assert_eq!(shown.trim("one\na\none\nb\none"), "a\none\nb\n");
    }
}
