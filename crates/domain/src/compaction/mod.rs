//! Summarises a branch without a model.
//!
//! A summary is made of quotes, each with the id of its entry. It is always built from the original
//! entries, never from the previous summary, so repeated compactions lose no more detail.

mod cut;
mod from_messages;
mod from_runs;
mod page;
mod part;
mod size;

pub use cut::{Cut, cut};
use page::Page;
use part::{Item, Part};
pub use size::estimate_tokens;

use crate::conversation::{Body, Seen};

/// The size of a summary, in tokens, unless another is asked for.
pub const DEFAULT_BUDGET: usize = 4096;
/// The smallest budget. It has room for a goal and for the note on what was left out.
pub const MIN_BUDGET: usize = 256;

const TITLE: &str = "# Earlier in this session, quoted by Session Hoarder";

/// A branch as a model may see it, and how much of it the summary replaces.
#[derive(Clone, Copy, Debug)]
pub struct Branch<'a> {
    /// The whole branch. Kept entries are read too, as they can fix a failure or overturn a rule.
    pub entries: &'a [Seen<'a>],
    /// How many of the first entries the summary replaces.
    pub dropped: usize,
    /// The folder that paths are shown relative to.
    pub cwd: Option<&'a str>,
}

/// A summary of at most `budget` tokens by [`estimate_tokens`]. The least budget is [`MIN_BUDGET`].
pub fn summarise(branch: Branch<'_>, budget: usize) -> String {
    let mut items = from_messages::items(branch);
    items.extend(from_runs::items(branch));
    Page::new(branch.entries, items).fit(budget.max(MIN_BUDGET))
}

/// The text of a summary that Pi or another extension wrote.
pub(crate) fn summary_by_others(seen: &Seen<'_>) -> Option<String> {
    match &seen.entry().body {
        Body::Compaction { summary, .. } if summary.starts_with(TITLE) => None,
        Body::Compaction { .. } | Body::BranchSummary { .. } => Some(seen.words()),
        _ => None,
    }
}
