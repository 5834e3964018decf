//! Finds the user's own sentences for a query that no memory answers.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use hoarder_domain::{
    Digest,
    archive::CatalogKey,
    conversation::{EntrySpeaker, ModelView, Standing},
    memory::{Fallback, Held, supported},
    search::EntryKey,
};

use super::{Memories, Recall, recall::source};
use crate::{
    Result,
    index::ports::{EntryFilter, IndexReader, IndexedEntry},
    notes::Records,
    search::{self, Found, Hit, Overview, Search, Semantic, SemanticGap, Within},
};

/// How many of the best matching prompts are split into sentences.
const PROMPTS: usize = 40;

/// The matching sentences of learned sessions, as a model may see them, without those that are
/// forgotten. There are none while the index is behind, as it may not know what is hidden.
pub fn sentences(
    cx: &Memories,
    recall: &Recall,
    records: &Records,
    overview: &Overview,
    by_meaning: bool,
    gap: &mut Option<SemanticGap>,
) -> Result<Vec<Held>> {
    let _span = tracing::debug_span!("fallback").entered();
    let learned: HashSet<_> = cx.learned.marked()?.into_iter().collect();
    if learned.is_empty() || overview.incomplete {
        return Ok(Vec::new());
    }
    let search = Search {
        conversation_only: true,
        for_model: true,
        impatient: true,
        semantic: Semantic::Quick,
        within: Within { project: recall.project.clone(), ..Within::default() },
        entries: EntryFilter {
            roles: vec![EntrySpeaker::Person.role().into()],
            ..EntryFilter::default()
        },
        limit: PROMPTS,
        ..Search::for_text(&recall.query)
    };
    let Found { mut hits, semantic_gap, .. } = search::search(&cx.indexer, &search)?;
    *gap = gap.take().or(semantic_gap);
    hits.retain(|hit| learned.contains(&hit.session.key) && hit.standing == Standing::Active);
    if hits.is_empty() {
        return Ok(Vec::new());
    }

    let deleted: HashSet<_> = cx.archive.hidden()?.into_iter().collect();
    let (fallback, forgotten) =
        (Fallback::to(&recall.query).by_meaning(by_meaning), &records.forgotten);
    let (found, _) = search::read_index(&cx.indexer, true, |index| {
        let mut purged = Vec::new();
        for key in forgotten.sessions() {
            purged.extend(index.numbers(Some(key), None, false)?.is_empty().then_some(key));
        }
        let mut found = Vec::new();
        for hit in hits.iter().filter(|hit| !deleted.contains(&hit.session.key)) {
            let Some((entry_key, entry)) = prompt_of(index, hit)? else { continue };
            if let Some(original) = index.original_and_copies(entry_key)?.first()
                && *original != entry_key
                && forgotten.covers_session(&index.session(original.session())?.key, entry.at)
            {
                continue;
            }
            // Nothing shows any more what a fork copied from a purged session.
            let may_be_original = |key: &&CatalogKey| forgotten.covers_session(key, entry.at);
            if hit.session.opening.parent.is_some() && purged.iter().any(may_be_original) {
                continue;
            }
            let key = &hit.session.key;
            let Some(source) = source(cx, key, overview).map(Arc::new) else { continue };
            let text = ModelView::masked(entry.text.as_deref().unwrap_or_default());
            let sentences = fallback.sentences(&text, &entry.id, entry.at).into_iter();
            let kept = sentences.filter(|said| !forgotten.covers(said, key));
            found.extend(kept.map(|said| Held { said, source: source.clone() }));
        }
        Ok(found)
    })?;
    Ok(supported(found))
}

/// A hit has only a snippet, which may cut a sentence.
fn prompt_of(index: &dyn IndexReader, hit: &Hit) -> Result<Option<(EntryKey, IndexedEntry)>> {
    for session in index.numbers(Some(&hit.session.key), None, false)? {
        for key in index.named(session, &hit.entry_id)? {
            let entry = index.entry(key)?;
            if entry.standing == Standing::Active && entry.speaker == Some(EntrySpeaker::Person) {
                return Ok(Some((key, entry)));
            }
        }
    }
    Ok(None)
}

/// The sentences of all prompts whose hashes are `wanted`.
pub fn by_hash(
    cx: &Memories,
    wanted: impl Fn(&Digest) -> bool,
) -> Result<BTreeMap<Digest, String>> {
    let (found, _) = search::read_index(&cx.indexer, false, |index| {
        let mut found = BTreeMap::new();
        for session in index.numbers(None, None, false)? {
            cx.task.cancel.check()?;
            for key in index.names_and_prompts(session)? {
                let text = ModelView::masked(&index.entry(key)?.text.unwrap_or_default());
                let sentences = Fallback::all(&text).filter(|(hash, _)| wanted(hash));
                found.extend(sentences.map(|(hash, sentence)| (hash, sentence.to_owned())));
            }
        }
        Ok(found)
    })?;
    Ok(found)
}
