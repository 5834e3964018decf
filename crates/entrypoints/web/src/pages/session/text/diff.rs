//! Shows the edits of a tool call as a diff.

use std::{
    sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use maud::{Markup, html};
use session_hoarder::{DiffPart, FileChange, ToolCall};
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

    fn changes(&self) -> impl Iterator<Item = (&str, &str)> {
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

    /// Its rows, and whether they are complete.
    pub fn show(&self, diff_budget: &DiffBudget) -> (Markup, bool) {
        let deadline = *diff_budget.deadline.get_or_init(|| Instant::now() + TIME_LIMIT);
        let (mut rows, mut is_whole) = (Vec::new(), true);
        let mut is_first = true;
        for part in &self.0 {
            if rows.len() > MAX_ROWS {
                break;
            }
            let (old, new) = match part {
                DiffPart::Replacement { old, new } => (old, new),
                DiffPart::File { change, path } => {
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
                    rows.push(match line.tag() {
                        ChangeTag::Equal => html! { div { (text) } },
                        ChangeTag::Delete => html! { del { (text) } },
                        ChangeTag::Insert => html! { ins { (text) } },
                    });
                }
            }
        }
        is_whole &= rows.len() <= MAX_ROWS;
        (html! { div.diff { @for row in rows.iter().take(MAX_ROWS) { (row) } } }, is_whole)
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
    plain(clip(text, MAX_BYTES)).lines().flat_map(|line| [line, "\n"]).collect()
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
            diff.show(&diff_budget).0.0.matches("<del>").count()
        };
        assert_eq!(removed(Instant::now() + Duration::from_hours(1)), 2);
        assert_eq!(removed(Instant::now().checked_sub(TIME_LIMIT).unwrap()), 3);
    }
}
