//! Compares a query with the stored vectors, and has the best matches re-ranked.

use std::{cmp::Reverse, collections::HashMap, fmt, thread};

use hoarder_domain::{
    conversation::ModelView,
    search::{EntryKey, Scored, Similarities, Table, passages_to_embed, rescore},
};

use super::scope::Scope;
use crate::{
    Error, Result,
    index::{Indexer, models::ModelName, ports::IndexReader, semantic::Coverage},
};

/// How many matches are re-ranked. Twice as many took twice as long, and found no more.
const RERANKED: usize = 12;
const RERANKED_PER_SESSION: usize = 3;
/// How much of the entry before a match is read with it, since an answer seldom repeats its question.
const CONTEXT_BYTES: usize = 160;

/// How much of semantic search to use, if it is on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Semantic {
    /// None of it: match only words.
    Off,
    /// Match by meaning only if no words match. A search by date uses no more than this.
    LastResort,
    /// Match by meaning too.
    Quick,
    /// Also re-rank the best matches, which takes about as long again.
    #[default]
    Reranked,
}

/// Why semantic search, though on, did not look at everything. Words were matched all the same.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SemanticGap {
    /// Some text has no vectors yet.
    Unembedded(Coverage),
    /// A model failed, with this explanation.
    Failed(String),
}

impl SemanticGap {
    /// A model that fails does not fail the search. It only leaves a `gap`, and no value.
    pub(crate) fn catch<T>(gap: &mut Option<Self>, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error @ Error::ModelDamaged(_)) => {
                *gap = Some(Self::Failed(error.explained()));
                Ok(None)
            }
            result => result.map(Some),
        }
    }
}

impl fmt::Display for SemanticGap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unembedded(coverage) => write!(
                f,
                "semantic search covers {}% of the conversations so far; the rest was searched by its words",
                coverage.percent()
            ),
            Self::Failed(reason) => write!(
                f,
                "semantic search failed, so the results may rest on words alone: {reason}"
            ),
        }
    }
}

/// What a query means, compared with all that is in scope. The default matches nothing.
#[derive(Default)]
pub struct Meaning {
    pub similarities: Similarities,
    pub gap: Option<SemanticGap>,
    reranker: Option<ModelName>,
}

impl Meaning {
    pub fn of(
        indexer: &Indexer,
        index: &dyn IndexReader,
        scope: &Scope,
        query: &str,
        semantic: Semantic,
    ) -> Result<Self> {
        let mut meaning = Self::default();
        let compared = meaning.compare(indexer, index, scope, query, semantic);
        SemanticGap::catch(&mut meaning.gap, compared).map(|_| meaning)
    }

    /// Puts the best of the conversation's matches in a better order, if that was asked for.
    pub fn rerank(
        &mut self,
        indexer: &Indexer,
        index: &dyn IndexReader,
        scope: &Scope,
        query: &str,
        matches: &mut [Scored],
    ) -> Result<()> {
        let Some(reranker) = &self.reranker else { return Ok(()) };
        let _span = tracing::debug_span!("rerank").entered();
        let places = best_places(matches);
        if places.len() < 2 {
            return Ok(());
        }
        let mut best: Vec<_> = places.iter().map(|at| matches[*at]).collect();
        let texts = best.iter().map(|entry| self.in_context(index, scope, entry.posting.entry()));
        let texts: Vec<_> = texts.collect::<Result<_>>()?;
        let reranked = indexer.models.rerank(reranker, query, &texts, indexer.effort());
        SemanticGap::catch(
            &mut self.gap,
            reranked.map(|relevance| rescore(&mut best, &relevance)),
        )?;
        places.into_iter().zip(best).for_each(|(at, entry)| matches[at] = entry);
        Ok(())
    }

    /// The passage of an entry's `text` that is most similar to the query, or else all of it.
    pub fn closest_passage<'a>(&self, key: EntryKey, text: &'a str) -> &'a str {
        let number = self.similarities.closest_passage(key);
        number.and_then(|number| passages_to_embed(text).get(number).copied()).unwrap_or(text)
    }

    fn compare(
        &mut self,
        indexer: &Indexer,
        index: &dyn IndexReader,
        scope: &Scope,
        query: &str,
        semantic: Semantic,
    ) -> Result<()> {
        let installed =
            if semantic == Semantic::Off { None } else { indexer.models.installed()? };
        let Some(models) = installed else { return Ok(()) };
        let _span = tracing::debug_span!("meaning").entered();
        let model = models.embedder.digest;
        if let waiting @ 1.. = index.waiting(model)? {
            self.gap = Some(SemanticGap::Unembedded(Coverage { waiting, total: index.texts()? }));
        }
        self.reranker = models.reranker.filter(|_| semantic == Semantic::Reranked);
        let (reranker, similarities) = (&self.reranker, &mut self.similarities);
        thread::scope(|threads| {
            // If this fails, so does the re-ranking, which reports it.
            let load = |reranker| indexer.models.rerank(reranker, query, &[], indexer.effort());
            reranker.iter().for_each(|reranker| drop(threads.spawn(move || load(reranker))));
            for wanted in indexer.models.embed(&models.embedder, &[query], indexer.effort())? {
                index.vectors(model, scope.sessions(), &mut |posting, stored| {
                    if scope.admits(Table::Conversation, posting) {
                        similarities.add(posting, wanted.similarities(stored));
                    }
                })?;
            }
            Ok(())
        })
    }

    /// A match's most similar passage after the end of what came before it, as a model may see them.
    fn in_context(&self, index: &dyn IndexReader, scope: &Scope, key: EntryKey) -> Result<String> {
        let masked =
            |key| Ok::<_, Error>(ModelView::masked(&index.entry(key)?.text.unwrap_or_default()));
        let before = index.text_before(key)?.filter(|before| scope.has(*before));
        let before = before.map(masked).transpose()?.unwrap_or_default();
        let start = before.ceil_char_boundary(before.len().saturating_sub(CONTEXT_BYTES));
        Ok(format!("{} {}", &before[start..], self.closest_passage(key, &masked(key)?)))
    }
}

/// Where the matches to re-rank are, best first.
fn best_places(matches: &[Scored]) -> Vec<usize> {
    let mut places: Vec<_> = (0..matches.len()).collect();
    places.sort_unstable_by_key(|at| Reverse((matches[*at].score.to_bits(), matches[*at].posting)));
    let mut taken = HashMap::<_, usize>::new();
    let has_room = |at: &usize| {
        let count = taken.entry(matches[*at].posting.entry().session()).or_default();
        *count += 1;
        *count <= RERANKED_PER_SESSION
    };
    places.into_iter().filter(has_room).take(RERANKED).collect()
}
