//! The words that the reader writes or joins, which a session's file need not have.

use std::sync::LazyLock;

use hoarder_application::sources::Spelling;
use regex::bytes::Regex;

use crate::sources::jsonl::has_escaped_word;

pub const SPELLING: Spelling = Spelling {
    added: "apply_patch Begin End Patch Add Delete Update File Move to Exit code Command still running",
    may_hide_word: |line| has_escaped_word(line) || joins_streams(line),
};

/// An event's `stderr` is put straight after its `stdout`.
fn joins_streams(line: &[u8]) -> bool {
    static STDERR: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?-u)"stderr"\s*:\s*"[^"]"#).expect("it is valid"));
    STDERR.is_match(line)
}
