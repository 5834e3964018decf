//! How a result matches its query.

use super::Closeness;

/// How a result matches the query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// All its words, in a row.
    Phrase,
    /// All its words, each at least this closely.
    Words(Closeness),
    /// All its words, in different entries of the session.
    Spread,
    /// Some of its words or none, but a similar meaning.
    Meaning,
    /// Only some of its words.
    Partial,
}

impl Fit {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Phrase => "phrase",
            Self::Words(Closeness::Exact) => "exact",
            Self::Words(Closeness::Prefix) => "prefix",
            Self::Words(Closeness::Typo) => "typo",
            Self::Words(Closeness::Substring) => "substring",
            Self::Words(Closeness::Subsequence) => "subsequence",
            Self::Spread => "spread",
            Self::Meaning => "meaning",
            Self::Partial => "partial",
        }
    }

    /// Whether the result has the query's very words, and not only longer or similar ones.
    pub fn is_exact(self) -> bool {
        matches!(self, Self::Phrase | Self::Words(Closeness::Exact) | Self::Spread)
    }

    /// What to say of a result whose entry lacks some of the query's words.
    pub fn caveat(self) -> Option<&'static str> {
        match self {
            Self::Phrase | Self::Words(Closeness::Exact | Closeness::Prefix) => None,
            Self::Words(_) => Some("similar words"),
            Self::Spread => Some("words in several entries"),
            Self::Meaning => Some("similar meaning"),
            Self::Partial => Some("only some of the words"),
        }
    }
}
