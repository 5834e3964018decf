//! Decides which of the edits that have a line wrote it.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use super::{
    Basis, BlameKind,
    Confidence::{self, High, Low, Medium},
    Edit, Evidence, Writing,
    code::{Code, weight},
    matches::{Haystack, Match},
};
use crate::{
    Time,
    search::{IndexQuery, whole_words},
};

/// The least weight of a run for each level of confidence.
const SURE: usize = 30;
const LIKELY: usize = 12;
const POSSIBLE: usize = 4;
/// The same for text that was written under another path, where boilerplate is the usual cause.
const LIKELY_ELSEWHERE: usize = 100;
const POSSIBLE_ELSEWHERE: usize = 30;
/// Git's times are in whole seconds.
const ROUNDING_MILLIS: i64 = 1000;
/// Commits that were made this close together are taken to be from one rebase.
const REBASE_MILLIS: i64 = 60_000;

/// When a commit was first made, and when it was last rewritten.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CommitTimes {
    /// Its author date, which a rebase keeps.
    pub authored: Time,
    /// Its commit date.
    pub committed: Time,
}

/// A file at one moment, and the lines of it that are asked about.
#[derive(Clone, Debug, Default)]
pub struct Version {
    /// Its text.
    pub text: String,
    /// The lines, counted from 0.
    pub asked: BTreeSet<usize>,
    /// Those lines and some around them, each with the commit that Git says added it.
    pub origins: BTreeMap<usize, Option<CommitTimes>>,
    /// The commits that changed the file.
    pub history: Vec<CommitTimes>,
}

/// An edit that a session made.
#[derive(Clone, Debug)]
pub struct Recorded {
    /// What it wrote.
    pub edit: Edit,
    /// When.
    pub at: Option<Time>,
    /// It is known to be an edit of this file.
    pub is_same_file: bool,
    /// It is an early step of a command that failed.
    pub may_have_failed: bool,
}

/// An edit that added a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Author {
    /// The edit's position among those that were given.
    pub edit: usize,
    /// How well it matches.
    pub evidence: Evidence,
}

impl Version {
    /// For each line that was asked about and has any, the edits that added it, best first.
    pub fn authors(&self, edits: &[&Recorded]) -> BTreeMap<usize, Vec<Author>> {
        let code = Code::of(&self.text);
        let (haystack, mut by_line) = (Haystack::of(&code), vec![Vec::new(); code.line_count()]);
        let mut in_order: Vec<_> = (0..edits.len()).collect();
        in_order.sort_by_key(|edit| edits[*edit].at);
        for edit in in_order {
            for found in haystack.matches(&edits[edit].edit, |all| self.drop_strays(all)) {
                by_line[found.line].push((edit, found));
            }
        }
        let of_line = |line: usize| {
            let origin = self.origins.get(&line).copied().flatten();
            let mut authors = self.among(edits, &by_line[line], origin);
            if weight(code.line(line)) < POSSIBLE {
                authors
                    .iter_mut()
                    .for_each(|it| it.evidence.confidence = it.evidence.confidence.min(Medium));
            }
            authors
        };
        let of_blank = |line: usize| {
            let has_text = |at: &usize| !code.line(*at).is_empty();
            let best = |at| of_line(at).first().copied();
            let above = best((0..line).rev().take(8).find(has_text)?)?;
            let below = best((line..code.line_count()).take(8).find(has_text)?)?;
            let evidence = above.evidence.at_most(Low, Basis::Neighbours);
            (above.edit == below.edit).then_some(Author { evidence, ..above })
        };
        let asked = self.asked.range(..code.line_count());
        let authors = asked.map(|&line| match code.line(line).is_empty() {
            true => (line, Vec::from_iter(of_blank(line))),
            false => (line, of_line(line)),
        });
        authors.filter(|(_, authors)| !authors.is_empty()).collect()
    }

    /// A common line, such as `}`, may be the end of other code that was put next to the edit's. So
    /// it must share its commit with a line that only the edit explains.
    fn drop_strays(&self, matches: &mut Vec<Match>) {
        let telling = matches.iter().filter(|found| found.is_unique && found.is_added);
        let mut commits: Vec<_> = telling.map(|it| self.origins.get(&it.line)).collect();
        commits.dedup();
        matches.retain_mut(|found| {
            let origin = self.origins.get(&found.line);
            let is_with_them = commits.contains(&origin);
            found.shares_commit =
                is_with_them && !found.is_unique && matches!(origin, Some(Some(_)));
            found.is_unique || commits.is_empty() || is_with_them
        });
    }

    /// The authors among a line's matches, which are in order of time.
    fn among(
        &self,
        edits: &[&Recorded],
        matches: &[(usize, Match)],
        origin: Option<CommitTimes>,
    ) -> Vec<Author> {
        let (mut authors, mut was_there) = (Vec::new(), false);
        for &(position, found) in matches {
            let edit = edits[position];
            let Some(mut evidence) = evidence_of(edit, found) else { continue };
            let knows_what_it_added = edit.edit.writing == Writing::Replacement;
            let is_kept = !found.is_added || (was_there && !knows_what_it_added);
            was_there |= evidence.confidence > Low && !found.is_partial && !edit.may_have_failed;
            if is_kept {
                continue;
            }
            if origin
                .zip(edit.at)
                .is_some_and(|(it, at)| self.predates(it, at, knows_what_it_added))
            {
                if !knows_what_it_added || evidence.confidence < High {
                    continue;
                }
                evidence = evidence.at_most(Low, Basis::AfterCommit);
            }
            // A later edit of part of a line is the last to have changed it.
            let fit = if found.is_partial && evidence.confidence == Medium {
                High
            } else {
                evidence.confidence
            };
            authors.push(((fit, found.in_context, edit.at), Author { edit: position, evidence }));
        }
        authors.sort_by_key(|(fit, author)| Reverse((*fit, author.edit)));
        authors.into_iter().map(|(_, author)| author).collect()
    }

    /// Whether Git shows that a line from the commit `origin` was there before an edit at `at`.
    ///
    /// An edit between a commit's two dates may have been squashed into it. But if the same rebase
    /// kept a later commit of the file, a rewrite of the whole file belongs to that one.
    fn predates(&self, origin: CommitTimes, at: Time, knows_what_it_added: bool) -> bool {
        let is_before = |time: Time| time.millis() + ROUNDING_MILLIS <= at.millis();
        let has_the_edit = |other: &CommitTimes| {
            !is_before(other.authored)
                && other.committed.millis() <= origin.committed.millis() + REBASE_MILLIS
        };
        is_before(origin.committed)
            || (!knows_what_it_added
                && is_before(origin.authored)
                && self.history.iter().any(has_the_edit))
    }

    /// A search for the calls that wrote the most telling of the lines that are asked about, or of
    /// their neighbours, under any path.
    pub fn probe(&self) -> Option<IndexQuery> {
        let is_near = |at: usize| self.asked.range(at.saturating_sub(3)..at + 4).next().is_some();
        let mut lines: Vec<_> =
            self.text.lines().enumerate().filter(|(at, _)| is_near(*at)).collect();
        lines.retain(|(_, line)| (LIKELY..500).contains(&weight(line.as_bytes())));
        lines.sort_by_key(|(at, line)| Reverse((self.asked.contains(at), weight(line.as_bytes()))));
        let words = lines.iter().map(|(_, line)| whole_words(line)).filter(|it| !it.is_empty());
        let phrases: Vec<_> = words
            .take(3)
            .map(|words| IndexQuery::Phrase(words.into_iter().take(10).collect()))
            .collect();
        (!phrases.is_empty()).then_some(IndexQuery::Or(phrases))
    }

    /// Whether another file's `text` has this line too, with the nearest lines that have words.
    pub fn is_copied_in(&self, text: &str) -> impl Fn(usize) -> bool + use<> {
        let (own, other) = (Code::of(&self.text), Code::of(text));
        move |line| {
            let (mut span, mut next) = (own.span(line), line + 1);
            while weight(&own.bytes[span.clone()]) < POSSIBLE_ELSEWHERE && next < own.line_count() {
                (span.end, next) = (own.span(next).end, next + 1);
            }
            memchr::memmem::find(&other.bytes, &own.bytes[span]).is_some()
        }
    }
}

/// How sure it is that a match is no accident.
fn evidence_of(edit: &Recorded, found: Match) -> Option<Evidence> {
    let level = |least: &[(usize, Confidence)]| {
        least.iter().find(|(least, _)| found.weight >= *least).map(|(_, level)| *level)
    };
    let possible = (found.shares_commit
        || (found.is_unique && (found.weight >= POSSIBLE || found.is_partial)))
        .then_some(Low);
    let (basis, confidence) = match (edit.is_same_file, found.in_context) {
        (true, true) => (Basis::Text, level(&[(SURE, High), (LIKELY, Medium)]).or(possible)),
        (true, false) => (Basis::LoneLine, level(&[(SURE, Medium)]).or(possible)),
        (false, true) if !found.is_partial => {
            (Basis::OtherFile, level(&[(LIKELY_ELSEWHERE, Medium), (POSSIBLE_ELSEWHERE, Low)]))
        }
        (false, _) => return None,
    };
    let evidence = BlameKind::Wrote.by(basis, confidence?);
    Some(match () {
        () if !edit.is_same_file => evidence,
        () if edit.may_have_failed => evidence.at_most(Medium, Basis::FailedCommand),
        () if edit.edit.writing == Writing::Script => evidence.at_most(Medium, Basis::Script),
        () if found.is_partial => evidence.at_most(Medium, Basis::PartOfLine),
        () => evidence,
    })
}
