//! The parts of a summary, and each part's share of the budget.

/// A part of a summary, in order of priority.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Goal,
    Constraints,
    Corrections,
    Plan,
    Progress,
    Failures,
    Tests,
    Files,
    Commits,
    Requests,
    Earlier,
    Attempts,
    Names,
}

/// One line of a summary.
#[derive(Debug)]
pub struct Item {
    pub part: Part,
    /// The position in the branch of the entry that the item cites.
    pub position: usize,
    /// Within its part, the highest rank gets room first, and then the latest.
    pub rank: usize,
    pub text: String,
    /// The most tokens that the item may take. `None` if the item must not be shortened.
    pub clip_at: Option<usize>,
}

impl Item {
    pub fn new(part: Part, position: usize, text: String) -> Self {
        Self { part, position, rank: 0, text, clip_at: None }
    }

    pub fn ranked(self, rank: usize) -> Self {
        Self { rank, ..self }
    }

    pub fn clipped_at(self, tokens: usize) -> Self {
        Self { clip_at: Some(tokens), ..self }
    }
}

impl Part {
    /// The part's percentage of the budget. The goal and the constraints are served first, and the
    /// other percentages apply to what is left. Unused room is then given out by priority.
    pub fn share(self) -> usize {
        match self {
            Self::Constraints => 75,
            Self::Names => 18,
            Self::Goal => 14,
            Self::Earlier | Self::Files => 10,
            Self::Requests | Self::Failures => 8,
            Self::Plan | Self::Progress | Self::Tests => 5,
            Self::Corrections | Self::Commits | Self::Attempts => 3,
        }
    }

    /// The order of the part's heading on the page, and the heading's text.
    pub fn heading(self) -> (usize, &'static str) {
        match self {
            Self::Goal => (0, "The user's first and latest request"),
            Self::Constraints | Self::Corrections => {
                (1, "The user's constraints and corrections (a later one wins)")
            }
            Self::Requests => (2, "The user's other requests"),
            Self::Plan => (3, "Approved"),
            Self::Progress => (4, "Work in progress"),
            Self::Failures => (5, "Open failures"),
            Self::Tests => (6, "Last test and check"),
            Self::Files => (7, "Files changed"),
            Self::Commits => (8, "Commits"),
            Self::Attempts => (9, "Failed attempts"),
            Self::Earlier => (10, "From an earlier summary, which the above overrules"),
            Self::Names => (11, "Names in play"),
        }
    }

    /// The word for this part's items in the note on what was left out. Names are not reported.
    pub fn noun(self) -> Option<&'static str> {
        Some(match self {
            Self::Goal | Self::Requests => "requests",
            Self::Constraints | Self::Corrections => "constraints",
            Self::Plan => "approvals",
            Self::Progress => "replies",
            Self::Failures => "open failures",
            Self::Tests => "test results",
            Self::Files => "files",
            Self::Commits => "commits",
            Self::Earlier => "summaries",
            Self::Attempts => "attempts",
            Self::Names => return None,
        })
    }
}
