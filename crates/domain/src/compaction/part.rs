//! The parts of a summary, and each part's share of the budget.

/// A part of a summary, in order of priority.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// The latest request, and the one whose work it steers.
    Latest,
    /// The agent's last message.
    State,
    /// The first request.
    First,
    Rules,
    /// Whether the agent has finished its turn.
    Status,
    /// A plan that belongs to the work in hand, approved or not.
    PresentPlan,
    Todos,
    /// Requests and answers that demand or choose something.
    Orders,
    Failures,
    Tests,
    /// What the agent said and ran on the way to its last message, and after it.
    Steps,
    Files,
    /// Files that were deleted or moved, or whose changes were undone.
    GoneFiles,
    Commits,
    Requests,
    /// The agent's last messages in earlier turns.
    Replies,
    Plans,
    Earlier,
    Names,
    /// The orders of a long prompt that has many.
    TemplateOrders,
}

/// A section of the page, in the page's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    First,
    Rules,
    History,
    Present,
    Todos,
    Failures,
    Tests,
    Files,
    GoneFiles,
    Commits,
    Earlier,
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
    /// The part's percentage of the budget. The parts up to the rules are served first, and the
    /// other percentages apply to what is left. Unused room is then given out by priority.
    pub fn share(self) -> usize {
        match self {
            Self::Rules => 60,
            Self::Replies => 18,
            Self::State | Self::Names | Self::PresentPlan => 15,
            Self::Requests | Self::Orders => 13,
            Self::Latest | Self::First | Self::Todos => 12,
            Self::Steps | Self::Files | Self::Plans => 7,
            Self::Commits => 5,
            Self::Failures | Self::Tests | Self::Earlier => 4,
            Self::Status | Self::GoneFiles => 2,
            Self::TemplateOrders => 0,
        }
    }

    /// Where its items go. Those of the history go under the latest request if they came after it.
    pub fn section(self) -> Section {
        match self {
            Self::First => Section::First,
            Self::Rules => Section::Rules,
            Self::Orders | Self::Requests | Self::Replies | Self::Plans | Self::TemplateOrders => {
                Section::History
            }
            Self::Latest | Self::State | Self::Steps | Self::Status | Self::PresentPlan => {
                Section::Present
            }
            Self::Todos => Section::Todos,
            Self::GoneFiles => Section::GoneFiles,
            Self::Failures => Section::Failures,
            Self::Tests => Section::Tests,
            Self::Files => Section::Files,
            Self::Commits => Section::Commits,
            Self::Earlier => Section::Earlier,
            Self::Names => Section::Names,
        }
    }

    /// Whether its items quote an entry, and so begin with that entry's id.
    pub fn cites(self) -> bool {
        !matches!(self, Self::Status | Self::Files | Self::GoneFiles | Self::Commits | Self::Names)
    }

    /// The word for this part's items in the note on what was left out, if they are reported.
    pub fn noun(self) -> Option<&'static str> {
        Some(match self {
            Self::Latest | Self::First | Self::Requests => "requests",
            Self::Rules | Self::Orders | Self::TemplateOrders => "constraints",
            Self::Plans | Self::PresentPlan | Self::Todos => "plans",
            Self::State | Self::Steps | Self::Replies => "replies",
            Self::Failures => "open failures",
            Self::Tests => "test results",
            Self::Files | Self::GoneFiles => "files",
            Self::Commits => "commits",
            Self::Earlier => "summaries",
            Self::Status | Self::Names => return None,
        })
    }
}

impl Section {
    pub fn heading(self) -> &'static str {
        match self {
            Self::First => "The first request",
            Self::Rules => "The user's standing rules",
            Self::History => "What followed, oldest first, without most replies",
            Self::Present => "The latest request, and where it stands",
            Self::Todos => "The agent's to-do list, as it last updated it",
            Self::GoneFiles => "Deleted, moved, reverted or stashed",
            Self::Failures => "Open failures",
            Self::Tests => "Last test and check",
            Self::Files => "Files changed",
            Self::Commits => "Commits, oldest first",
            Self::Earlier => "From an older summary, which the above overrules",
            Self::Names => "Names in play",
        }
    }
}
