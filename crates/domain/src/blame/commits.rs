//! Recognises a session's commit after a rebase or a squash has given it another hash.

use super::{Basis, BlameKind, CommitTimes, Confidence, Evidence};
use crate::Time;

/// How long after a commit its command may end, as when a push or a test follows.
const COMMAND_MILLIS: i64 = 300_000;
/// A subject with fewer words, such as "fix tests", is too common to identify a commit.
const TELLING_WORDS: usize = 3;

/// A commit in a repository.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commit {
    /// Its whole hash.
    pub hash: String,
    /// Its message.
    pub message: String,
    /// Its dates.
    pub times: CommitTimes,
}

impl Commit {
    /// The first line of its message.
    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }

    /// Whether a line of its message is `subject`. A squash lists its commits' subjects, and a merged
    /// pull request adds its number.
    pub fn has_subject(&self, subject: &str) -> bool {
        let is_it = |line: &str| {
            let rest =
                [line, line.trim_start_matches(['*', '-', ' '])].map(|it| it.strip_prefix(subject));
            rest.iter().flatten().any(|rest| rest.trim().is_empty() || rest.starts_with(" (#"))
        };
        !subject.is_empty() && self.message.lines().any(is_it)
    }

    /// What it shows that a session made a commit with such a `subject` at `at`. `wrote_lines` says
    /// that the session's edits have lines that this commit added.
    pub fn by_subject(
        &self,
        subject: &str,
        at: Option<Time>,
        wrote_lines: bool,
    ) -> Option<Evidence> {
        let after = |time: Time| at.map(|at| at.millis() - time.millis());
        let is_then =
            after(self.times.authored).is_some_and(|it| (0..COMMAND_MILLIS).contains(&it));
        let is_later = after(self.times.committed).is_some_and(|it| it >= COMMAND_MILLIS);
        let is_telling = subject.split_whitespace().count() >= TELLING_WORDS;
        let (basis, confidence) = match () {
            () if wrote_lines => (Basis::SubjectAndText, Confidence::High),
            () if is_then && is_telling => (Basis::SubjectAndTime, Confidence::High),
            () if is_then => (Basis::SubjectAndTime, Confidence::Medium),
            () if is_telling && !is_later => (Basis::Subject, Confidence::Low),
            () => return None,
        };
        Some(BlameKind::Committed.by(basis, confidence))
    }
}

/// Whether two hashes, of which either may be shortened, name the same commit.
pub fn same_hash(a: &str, b: &str) -> bool {
    !a.is_empty() && !b.is_empty() && (a.starts_with(b) || b.starts_with(a))
}
