//! Shows the edits of a tool call as a diff.

use std::{
    path::Path,
    sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use maud::{Markup, html};
use session_hoarder::{DiffPart, FileChange, Hunk, ToolCall};
use similar::{ChangeTag, TextDiff};

use super::{clip, one_line, plain};

const MAX_ROWS: usize = 3000;
const MAX_ROW_BYTES: usize = 2000;
/// The limit for the old and for the new text of one replacement.
const MAX_BYTES: usize = 500_000;
/// After this, the remaining changes are shown as wholly removed and added.
const TIME_LIMIT: Duration = Duration::from_millis(500);
/// Counting takes up to the square of an edit's lines. This is the limit for one response.
const MAX_STEPS: usize = 4_000_000;
/// An edit with no more lines is always counted.
const FEW_LINES: usize = 40;

/// The work that all the diffs of one response share.
#[derive(Default)]
pub struct DiffBudget {
    steps: AtomicUsize,
    deadline: OnceLock<Instant>,
}

impl DiffBudget {
    fn allows_counting(&self, lines: usize) -> bool {
        lines <= FEW_LINES
            || lines <= 1000 && self.steps.fetch_add(lines * lines, Relaxed) < MAX_STEPS
    }
}

/// What a call changes.
pub struct Diff(Vec<DiffPart>);

enum Piece<'a> {
    File(FileChange, &'a str),
    /// An old and a new text, and the numbers of their first lines in the file.
    Change(&'a str, &'a str, Option<(u64, u64)>),
}

impl Diff {
    pub fn of(call: &ToolCall) -> Option<Self> {
        Some(call.diff()).filter(|parts| !parts.is_empty()).map(Self)
    }

    /// The files that a patch names.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|part| match part {
            DiffPart::File { path, .. } => Some(path.as_str()),
            DiffPart::Replacement { .. } => None,
        })
    }

    /// Each old text, and the new one that replaces it.
    pub fn changes(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().filter_map(|part| match part {
            DiffPart::Replacement { old, new } => Some((old.as_str(), new.as_str())),
            DiffPart::File { .. } => None,
        })
    }

    /// The lines that it adds and removes, if they are quickly counted.
    pub fn counts(&self, diff_budget: &DiffBudget) -> Option<(usize, usize)> {
        let lines: usize =
            self.changes().map(|(old, new)| old.lines().count() + new.lines().count()).sum();
        diff_budget.allows_counting(lines).then(|| {
            self.changes().fold((0, 0), |(added, removed), (old, new)| {
                let (old, new) = (whole_lines(old), whole_lines(new));
                let diff = TextDiff::from_lines(&old, &new);
                let count = |tag| diff.iter_all_changes().filter(|line| line.tag() == tag).count();
                (added + count(ChangeTag::Insert), removed + count(ChangeTag::Delete))
            })
        })
    }

    /// Its parts, with the `recorded` hunks of a file in place of what the call asked for in it.
    fn pieces<'a>(&'a self, recorded: &'a [Hunk]) -> Vec<Piece<'a>> {
        let hunks = |wanted: Option<&str>| {
            let is_wanted = |hunk: &&Hunk| match (&hunk.path, wanted) {
                (Some(path), Some(wanted)) => Path::new(path).ends_with(wanted),
                (path, wanted) => path.is_none() && wanted.is_none(),
            };
            let hunks: Vec<_> = recorded.iter().filter(is_wanted).collect();
            // A relative path can be the end of several.
            let is_one_file = hunks.iter().all(|hunk| hunk.path == hunks[0].path);
            let piece = |hunk: &'a Hunk| {
                Piece::Change(&hunk.old, &hunk.new, Some((hunk.old_start, hunk.new_start)))
            };
            hunks.into_iter().filter(|_| is_one_file).map(piece).collect::<Vec<_>>()
        };
        let (mut pieces, mut pending) = (Vec::new(), hunks(None));
        let (mut is_recorded, mut starts) = (!pending.is_empty(), None);
        for part in &self.0 {
            match part {
                DiffPart::File { change, path } => {
                    pieces.push(Piece::File(*change, path));
                    if *change != FileChange::MovedTo {
                        pending = hunks(Some(path));
                        is_recorded = !pending.is_empty();
                        starts = (*change == FileChange::Added).then_some((1, 1));
                    }
                }
                DiffPart::Replacement { .. } if is_recorded => pieces.append(&mut pending),
                DiffPart::Replacement { old, new } => {
                    pieces.push(Piece::Change(old, new, starts.take()));
                }
            }
        }
        pieces
    }

    /// Its rows, and whether they are complete. Only lines whose place in the file is known get numbers.
    pub fn show(&self, recorded: &[Hunk], diff_budget: &DiffBudget) -> (Markup, bool) {
        let deadline = *diff_budget.deadline.get_or_init(|| Instant::now() + TIME_LIMIT);
        let (mut rows, mut is_whole) = (Vec::new(), true);
        let mut is_first = true;
        for piece in self.pieces(recorded) {
            if rows.len() > MAX_ROWS {
                break;
            }
            let (old, new, starts) = match piece {
                Piece::Change(old, new, starts) => (old, new, starts),
                Piece::File(change, path) => {
                    let action = match change {
                        FileChange::Updated => "Changed",
                        FileChange::Added => "Added",
                        FileChange::Deleted => "Deleted",
                        FileChange::MovedTo => "Moved to",
                    };
                    rows.push(html! { div.file { span.faint { (action) } " " (one_line(path)) } });
                    is_first = true;
                    continue;
                }
            };
            is_whole &= old.len().max(new.len()) <= MAX_BYTES;
            let (old, new) = (whole_lines(old), whole_lines(new));
            let diff = TextDiff::configure().deadline(deadline).diff_lines(&old, &new);
            for group in diff.grouped_ops(4) {
                if !std::mem::take(&mut is_first) {
                    rows.push(html! { div.gap { "⋯" } });
                }
                let lines = group
                    .iter()
                    .flat_map(|op| diff.iter_inline_changes_deadline(op, Some(deadline)));
                for line in lines.take((MAX_ROWS + 1).saturating_sub(rows.len())) {
                    let (text, fits) = words(line.values());
                    is_whole &= fits;
                    let number =
                        |start: u64, index: Option<usize>| start.checked_add(index? as u64);
                    let old = starts.and_then(|(start, _)| number(start, line.old_index()));
                    let new = starts.and_then(|(_, start)| number(start, line.new_index()));
                    rows.push(match line.tag() {
                        ChangeTag::Equal => html! { div data-line=[new] { (text) } },
                        ChangeTag::Delete => html! { del data-line=[old] { (text) } },
                        ChangeTag::Insert => html! { ins data-line=[new] { (text) } },
                    });
                }
            }
        }
        is_whole &= rows.len() <= MAX_ROWS;
        (html! { @for row in rows.iter().take(MAX_ROWS) { (row) } }, is_whole)
    }
}

/// A row's text with the changed words in bold, and whether it is complete.
fn words(parts: &[(bool, &str)]) -> (Markup, bool) {
    let mut room = MAX_ROW_BYTES;
    let mut take = |text| {
        let taken = clip(text, room);
        room = room.saturating_sub(text.len());
        taken.trim_end_matches('\n')
    };
    let text = html! {
        @for (changed, text) in parts { @if *changed { b { (take(text)) } } @else { (take(text)) } }
    };
    (text, room > 0)
}

/// Ends every line with a line feed, so that a last line does not differ by that alone.
fn whole_lines(text: &str) -> String {
    // A carriage return inside a line must not move the numbers of the lines after it.
    clip(text, MAX_BYTES).lines().map(|line| plain(line).replace('\n', "␍") + "\n").collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn once_an_answer_is_out_of_time_a_change_is_shown_whole() {
        let diff = Diff(vec![DiffPart::Replacement {
            old: "a\nsame\nb".into(),
            new: "c\nsame\nd".into(),
        }]);
        let removed = |deadline: Instant| {
            let diff_budget = DiffBudget { deadline: deadline.into(), ..DiffBudget::default() };
            diff.show(&[], &diff_budget).0.0.matches("<del>").count()
        };
        assert_eq!(removed(Instant::now() + Duration::from_hours(1)), 2);
        assert_eq!(removed(Instant::now().checked_sub(TIME_LIMIT).unwrap()), 3);
    }
}
