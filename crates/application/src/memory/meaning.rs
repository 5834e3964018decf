//! Compares a query with memories by meaning, while semantic search is on.
//!
//! Memories are short and few, so their vectors are made for each recall and never stored.

use std::{cmp::Reverse, collections::HashMap};

use hoarder_domain::{Digest, memory::Held, search::Query};
use itertools::Itertools;

use super::Memories;
use crate::{Result, index::models::ModelName};

/// How many memories are compared, and how many of the user's sentences. Others match only by words.
const MAX_MEMORIES: usize = 200;
const MAX_SENTENCES: usize = 100;

/// The model to compare `query` with, if there is one that can tell what it means.
pub fn embedder(cx: &Memories, query: &str) -> Result<Option<ModelName>> {
    let installed = Query::parse(query).has_meaning().then(|| cx.indexer.models.installed());
    Ok(installed.transpose()?.flatten().map(|models| models.embedder))
}

/// How similar to `query` the notes, the latest memories and the first sentences are, by their hashes.
pub fn similarities(
    cx: &Memories,
    embedder: &ModelName,
    query: &str,
    held: &[Held],
) -> Result<HashMap<Digest, f32>> {
    let _span = tracing::debug_span!("meaning").entered();
    let (sentences, mut memories): (Vec<_>, Vec<_>) = held.iter().partition(|it| it.is_fallback());
    memories.sort_by_key(|memory| Reverse((memory.is_note(), memory.said.at)));
    let first = |all: Vec<_>, most| all.into_iter().unique_by(|it: &&Held| it.said.hash).take(most);
    let chosen: Vec<_> =
        first(memories, MAX_MEMORIES).chain(first(sentences, MAX_SENTENCES)).collect();
    let texts: Vec<_> = chosen.iter().map(|it| it.said.text.as_str()).chain([query]).collect();
    let vectors = cx.indexer.models.embed(embedder, &texts, cx.indexer.effort())?;
    let Some((wanted, others)) = vectors.split_last() else { return Ok(HashMap::new()) };
    Ok(chosen
        .iter()
        .zip(others)
        .map(|(it, vector)| (it.said.hash, wanted.similarity(vector)))
        .collect())
}
