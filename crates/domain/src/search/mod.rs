//! How text is cut into words, what a query means, and how matches are ranked and shown.

mod bm25;
mod composed;
mod document;
mod fit;
mod long_glob;
mod meaning;
mod passage;
mod pattern;
mod query;
mod rank;
mod required;
mod snippet;
mod stop_words;
mod tokenizer;
mod vector;

pub use composed::spellings;
pub use document::{Document, EntryKey, Posting, Searchable, Table};
pub use fit::Fit;
pub use meaning::{Similarities, passages_to_embed, rescore};
pub use passage::{Passage, PassageKey, PassageKind};
pub use pattern::Pattern;
pub use query::{
    Closeness, IndexQuery, Query, Term, WordQuery, one_edit_from, same_stem, stem_start,
};
pub use rank::{Corpus, Matches, Scored, SessionSize};
pub use required::RequiredWords;
pub use snippet::{Highlighter, Snippet};
pub use tokenizer::fold;
pub use vector::Vector;
pub(crate) use {
    bm25::{Bm25, rarity},
    composed::compose,
    meaning::UNRELATED,
    stop_words::is_stop_word,
    tokenizer::{Kind, english_stem, escape_length, is_unspaced, tokenize, whole_words},
};
