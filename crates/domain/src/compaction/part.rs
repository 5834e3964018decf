//! The parts of a summary, and what each may take.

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
    /// The place on the branch of the entry that it cites.
    pub position: usize,
    /// Within its part, the highest rank gets room first, and then the latest.
    pub rank: usize,
    pub text: String,
    /// The most tokens that it may take, if it still makes sense when it is cut short.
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
    /// Its percentage of the budget. What no part uses is then given out by priority. The goal and
    /// the constraints come first, and the other shares are of what those two leave.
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

    /// Its heading, and where that stands on the page.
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

    /// What to call its items when some are left out. Nobody misses a name.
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
