//! Finds the commits that a session made.
//!
//! Git usually reports a commit at once. With `-q`, or behind a filter, it does not: then the
//! command gives the subject, and the hash may turn up in a later `git log` or push.

use serde::{Deserialize, Serialize};

use super::{git_command, is_short_options, option, subject_of};
use crate::{conversation::Fact, shell};

/// How many commits are remembered, with and without a hash.
const REMEMBERED: usize = 32;

/// What Git or a hook prints when no commit is made.
const REFUSALS: [&str; 10] = [
    "FAILED: git commit",
    "no changes added to commit",
    "nothing added to commit",
    "Aborting commit",
    "failed to write commit object",
    "index.lock",
    "Please tell me who you are",
    "did not match any file",
    "hook failed",
    "script failed",
];

/// One `git commit` in a command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attempt {
    /// The first line of its message, if the command has it.
    subject: Option<String>,
    /// It does not print the hash when it succeeds.
    quiet: bool,
    /// A `git status` follows, which says "nothing to commit" after a success too.
    then_status: bool,
}

/// Each `git commit` in a command, except those in a repository that was made for an experiment.
pub fn attempts(command: &str) -> Vec<Attempt> {
    let then_status = command.rfind("git status") > command.rfind("git commit");
    let attempt = |(_, step): (&str, &str)| {
        let (_, arguments) = git_command(step).filter(|(name, _)| name == "commit")?;
        let has = |long: &str| arguments.iter().any(|word| word == long);
        // Other steps can come between the `<<` of a here-document and its first line.
        let from_here = &command[step.as_ptr().addr() - command.as_ptr().addr()..];
        let document = || subject_of(from_here[step.find("<<")?..].split_once('\n')?.1);
        (!has("--dry-run")).then(|| Attempt {
            subject: option(&arguments, "--message", 'm').and_then(subject_of).or_else(document),
            quiet: has("--quiet")
                || arguments.iter().any(|word| is_short_options(word) && word.contains('q'))
                || step.contains("rtk git ")
                || step.contains(">/dev/null")
                || step.contains("> /dev/null"),
            then_status,
        })
    };
    let steps = if command.contains("mktemp") && command.contains(" init") {
        Vec::new()
    } else {
        shell::steps(command)
    };
    steps.into_iter().filter_map(attempt).take(REMEMBERED).collect()
}

/// A session's latest commits.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Commits {
    /// The subjects of commits whose hashes have not been seen, oldest first. `None` if unknown.
    unhashed: Vec<Option<String>>,
    /// The last of `unhashed` is the session's latest commit, so a push would show its hash.
    ends_unhashed: bool,
    hashes: Vec<String>,
}

impl Commits {
    /// Whether the output of `git log` or a push could show anything new.
    pub fn lacks_a_hash(&self) -> bool {
        !self.unhashed.is_empty()
    }

    /// The commits that Git reports in the output of any command.
    pub fn reported_in(&mut self, output: &str) -> Vec<Fact> {
        reports(output, false).map(|(hash, subject)| self.hashed(hash, subject)).collect()
    }

    /// The commits of a command that made these attempts. A commit counts even if the command
    /// `failed` afterwards. `failed` is `None` while the command is still running.
    pub fn made_by(
        &mut self,
        attempts: Vec<Attempt>,
        output: &str,
        failed: Option<bool>,
    ) -> Vec<Fact> {
        let reported: Vec<_> = reports(output, true).collect();
        let mut facts: Vec<_> =
            reported.iter().map(|(hash, subject)| self.hashed(hash, subject)).collect();
        let (mut unreported, mut quiet) = (0, Vec::new());
        let is_refused = REFUSALS.iter().any(|refusal| output.contains(refusal));
        let is_empty = output.contains("nothing to commit");
        for Attempt { subject, quiet: is_quiet, then_status } in attempts {
            unreported += usize::from(!is_quiet);
            let refused = is_refused || (!then_status && is_empty);
            // After a failure, only a log with the same subject can show that the commit was made.
            let is_doubtful = failed == Some(true);
            if refused
                || (!is_quiet && unreported <= reported.len())
                || (is_doubtful && subject.is_none())
            {
                continue;
            }
            quiet.extend(subject.clone().filter(|_| is_quiet && failed == Some(false)));
            // Only the latest commit can be matched without a subject. A call that waits for a
            // command repeats its attempts.
            self.unhashed.retain(|known| known.is_some() && *known != subject);
            self.unhashed.push(subject);
            self.ends_unhashed = !is_doubtful;
        }
        self.unhashed.drain(..self.unhashed.len().saturating_sub(REMEMBERED));
        facts.extend(self.listed_in(output));
        quiet.retain(|subject| self.unhashed.iter().flatten().any(|known| known == subject));
        facts
            .extend(quiet.into_iter().map(|subject| Fact::Commit { hash: String::new(), subject }));
        facts
    }

    /// The commits whose hashes are shown for the first time in the output of a Git command.
    pub fn listed_in(&mut self, output: &str) -> Vec<Fact> {
        let (mut facts, mut heading, mut is_first) = (Vec::new(), None, true);
        for line in output.lines() {
            if self.unhashed.is_empty() {
                break;
            }
            // A full log has the subject below the hash, as its first indented line.
            let in_full =
                || line.strip_prefix("    ").and_then(|text| Some((heading.take()?, text)));
            let Some((hash, text)) = one_line_entry(line).or_else(in_full) else {
                let named = line.strip_prefix("commit ").and_then(|rest| rest.split(' ').next());
                heading = named.filter(|hash| is_hash(hash)).or(heading);
                if let Some(hash) =
                    pushed(line).filter(|hash| self.ends_unhashed && self.is_new(hash))
                    && let Some(subject) = self.unhashed.pop()
                {
                    facts.push(self.hashed(hash, &subject.unwrap_or_default()));
                }
                continue;
            };
            let is_last = std::mem::take(&mut is_first) && self.ends_unhashed;
            let fits =
                |subject: &Option<String>| subject.as_ref().map_or(is_last, |own| own == text);
            if let Some(at) = self.unhashed.iter().rposition(fits).filter(|_| self.is_new(hash)) {
                let still_unhashed = self.ends_unhashed && at + 1 < self.unhashed.len();
                self.unhashed.remove(at);
                facts.push(self.hashed(hash, text));
                self.ends_unhashed = still_unhashed;
            }
        }
        facts
    }

    fn is_new(&self, hash: &str) -> bool {
        !self.hashes.iter().any(|known| known.starts_with(hash) || hash.starts_with(known))
    }

    fn hashed(&mut self, hash: &str, subject: &str) -> Fact {
        self.unhashed.retain(|known| known.as_ref().is_some_and(|known| known != subject));
        self.ends_unhashed = false;
        self.hashes.drain(..self.hashes.len().saturating_sub(REMEMBERED - 1));
        self.hashes.push(hash.into());
        Fact::Commit { hash: hash.into(), subject: subject.into() }
    }
}

fn is_hash(word: &str) -> bool {
    (7..=64).contains(&word.len()) && word.bytes().all(|c| matches!(c, b'0'..=b'9' | b'a'..=b'f'))
}

/// Git reports a commit as `[branch 1a2b3c4] subject`, in every language. Unless a commit was
/// `expected`, the indented line of changes must follow.
fn reports(output: &str, expected: bool) -> impl Iterator<Item = (&str, &str)> {
    output.lines().zip(output.lines().skip(1).chain([""])).filter_map(move |(line, next)| {
        let (inside, subject) = line.strip_prefix('[')?.split_once("] ")?;
        let (branch, hash) = inside.rsplit_once(' ')?;
        let summarised = matches!(next.as_bytes(), [b' ', b'0'..=b'9', ..]);
        let is_real = is_hash(hash) && !branch.is_empty() && (expected || summarised);
        is_real.then(|| (hash, subject.trim()))
    })
}

/// The hash and subject in `* 1a2b3c4 (HEAD -> main) subject`.
fn one_line_entry(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start_matches(['*', '|', ' ']);
    let (hash, text) = line.split_once(' ').filter(|(hash, _)| is_hash(hash))?;
    let undecorated = text.strip_prefix('(').and_then(|rest| rest.split_once(") "));
    Some((hash, undecorated.map_or(text, |(_, subject)| subject).trim()))
}

/// The new hash in ` 1a2b3c4..5d6e7f8  main -> main`. A fetch prints the same with `origin/main`.
fn pushed(line: &str) -> Option<&str> {
    let words: Vec<_> = line.trim_start_matches([' ', '+']).split_whitespace().take(4).collect();
    let [range, from, "->", to] = words[..] else { return None };
    let is_fetch = from != to && (to.ends_with(&format!("/{from}")) || to == "FETCH_HEAD");
    range.rsplit_once('.').map(|(_, new)| new).filter(|new| is_hash(new) && !is_fetch)
}
