//! How text is cut into words, what a query means, and how matches are ranked and shown.

mod bm25;
mod document;
mod pattern;
mod query;
mod rank;
mod snippet;
mod stems;
mod stop_words;
mod tokens;

pub use document::{Document, EntryKey, Posting, Searchable, Table};
pub use pattern::Pattern;
pub use query::{Closeness, IndexQuery, Query, Term, WordQuery, same_stem, stem_start};
pub use rank::{Corpus, Matches, Scored, SessionSize};
pub use snippet::{Highlighter, Snippet};
pub use tokens::fold;
pub(crate) use {
    bm25::{Bm25, rarity},
    stems::{is_open_stem, stems, wanted_stems},
    stop_words::is_stop_word,
    tokens::{escape_length, is_unspaced},
};
