//! Gathers the memories that may be shown, and searches them.

use std::{
    cell::Cell,
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use hoarder_domain::{
    Digest,
    archive::CatalogKey,
    memory::{Held, MemoryKind, MemorySource, Note, Recalled, Recaller, supported},
};

use super::{Memories, fallback, learn, meaning};
use crate::{
    Result,
    archive::SessionSummary,
    notes::Records,
    search::{self, Overview, SemanticGap},
};

/// What to recall.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recall {
    /// Any text. With none, every memory is listed, latest first.
    pub query: String,
    /// Only memories of this type.
    pub kind: Option<MemoryKind>,
    /// Only the project with this name or folder, in all of its worktrees and clones.
    pub project: Option<PathBuf>,
    /// How many memories to skip.
    pub offset: usize,
    /// The most to return.
    pub limit: usize,
}

impl Recall {
    /// The best ten of any type and project.
    pub fn of(query: impl Into<String>) -> Self {
        Self { query: query.into(), kind: None, project: None, offset: 0, limit: 10 }
    }
}

/// What was recalled.
#[derive(Clone, Debug, Default)]
pub struct Recollection {
    /// Best first. See [`Held::is_fallback`] for those that are only sentences of the user's.
    pub memories: Vec<Recalled>,
    /// There is another page.
    pub more: bool,
    /// There was nothing to search: no note, and nothing learned.
    pub is_blank: bool,
    /// There are sessions, but none has been learned, as after a pull on a new machine.
    pub is_unlearned: bool,
    /// The index is still being built, or a note or a tombstone is damaged.
    pub incomplete: bool,
    /// Some memories were left out, because their projects have opted out.
    pub opted_out: bool,
    /// What semantic search could not look at.
    pub semantic_gap: Option<SemanticGap>,
}

/// Finds memories, and the user's own sentences if no memory has every word. It downloads nothing.
pub fn recall(cx: &Memories, recall: &Recall) -> Result<Recollection> {
    let _span = tracing::debug_span!("recall").entered();
    let (records, project) = (Records::read(&*cx.notes)?, recall.project.as_deref());
    let overview = search::overview(&cx.indexer, project)?;
    let (mut held, opted_out) = visible(cx, &records, &overview)?;
    let mut gap = None;
    let embedder = SemanticGap::catch(&mut gap, meaning::embedder(cx, &recall.query))?.flatten();
    if recall.kind.is_none() && !Recaller::new(&held, project.is_some()).has_answer(&recall.query) {
        let known: HashSet<_> = held.iter().map(|memory| memory.said.hash).collect();
        let sentences =
            fallback::sentences(cx, recall, &records, &overview, embedder.is_some(), &mut gap)?;
        held.extend(sentences.into_iter().filter(|sentence| !known.contains(&sentence.said.hash)));
    }
    let end = recall.offset.saturating_add(recall.limit);
    let compare = |embedder| meaning::similarities(cx, &embedder, &recall.query, &held);
    let similarities = SemanticGap::catch(&mut gap, embedder.map(compare).transpose())?.flatten();
    let recaller =
        Recaller::new(&held, project.is_some()).with_similarities(similarities.unwrap_or_default());
    let found = recaller.recall(&recall.query, recall.kind, end.saturating_add(1));
    Ok(Recollection {
        more: found.len() > end,
        memories: found.into_iter().take(end).skip(recall.offset).collect(),
        is_blank: held.is_empty() && !opted_out,
        is_unlearned: !overview.sessions.is_empty()
            && !cx.learned.marked()?.iter().any(|key| overview.sessions.contains_key(key)),
        incomplete: overview.incomplete || !records.unreadable.is_empty(),
        opted_out,
        semantic_gap: gap,
    })
}

/// Whether the project of `folder` has any session or note.
pub fn knows_project(cx: &Memories, folder: &Path) -> Result<bool> {
    let (overview, notes) =
        (search::overview(&cx.indexer, Some(folder))?, Records::read(&*cx.notes)?.notes);
    let ids = overview.project_ids.unwrap_or_default();
    Ok(!overview.sessions.is_empty() || notes.iter().any(|(_, note)| in_project(note, &ids)))
}

/// Every memory of the overview's `wanted` sessions and the project's notes that is not forgotten.
pub(super) fn gather(
    cx: &Memories,
    records: &Records,
    overview: &Overview,
    wanted: impl Fn(&CatalogKey) -> bool,
) -> Result<Vec<Held>> {
    let ids = &overview.project_ids;
    let mut marked = cx.learned.marked()?;
    marked.retain(|key| {
        overview.sessions.contains_key(key)
            || ids.as_ref().is_none_or(|ids| ids.contains(&key.repository()))
    });
    marked.retain(wanted);
    // A fork comes after the session that it copied.
    let started = |key: &CatalogKey| overview.sessions.get(key)?.opening.started_at;
    marked.sort_by_cached_key(|key| (started(key), key.clone()));
    let stored: Vec<_> = marked.iter().zip(cx.learned.learned_from(&marked)).collect();
    let of_session = |(key, stored): &(&CatalogKey, Option<_>)| {
        let source = Arc::new(source(cx, key, overview)?);
        let memories = learn::current(cx, key, stored.clone(), overview).memories.into_iter();
        Some(memories.map(|said| Held { said, source: source.clone() }).collect::<Vec<_>>())
    };
    let learned =
        cx.task.each_on_two_threads(&stored, of_session)?.into_iter().flatten().flatten().collect();
    cx.task.cancel.check()?;
    let mut held = records.forgotten.remaining(supported(learned));

    let notes = records.notes.iter().filter(|(_, note)| {
        ids.as_ref().is_none_or(|ids| in_project(note, ids))
            || note.session.as_ref().is_some_and(|(key, _)| overview.sessions.contains_key(key))
    });
    held.extend(notes.map(|(id, note)| Held::of_note(*id, note.clone())));
    Ok(held)
}

/// Falls back to the catalog, as the index lacks sessions that were pruned before it was built.
pub(super) fn source(cx: &Memories, key: &CatalogKey, overview: &Overview) -> Option<MemorySource> {
    let (session, project) = match overview.sessions.get(key) {
        Some(indexed) => (indexed.session.clone(), indexed.project.clone()),
        None => {
            let summary = SessionSummary::of(&cx.archive, &cx.archive.catalog(key).ok()?);
            (summary.session, summary.project)
        }
    };
    let session = Some((key.clone(), session));
    Some(MemorySource { session, repository: key.repository(), project, note: None })
}

/// The memories that may be shown, and whether an opt-out excluded any. A deleted session's
/// memories are left out too, as are notes whose entry is hidden.
pub(super) fn visible(
    cx: &Memories,
    records: &Records,
    overview: &Overview,
) -> Result<(Vec<Held>, bool)> {
    let deleted: HashSet<_> = cx.archive.hidden()?.into_iter().collect();
    let (moved, opted_out) = (cx.archive.opted_out_elsewhere()?, Cell::new(false));
    let allows = |collected: bool| {
        opted_out.set(opted_out.get() || !collected);
        collected
    };
    let is_allowed = |key: &CatalogKey| {
        !deleted.contains(key)
            && allows(!moved.contains(key))
            && allows(match overview.sessions.get(key) {
                Some(session) => cx.archive.projects.collects(session.opening.cwd.as_deref()),
                // Without a catalog it has no memories anyway.
                None => cx.archive.catalog(key).map_or(true, |it| cx.indexer.is_collected(&it)),
            })
    };
    let is_shown = |note: &Note| {
        let is_hidden = |key: &CatalogKey| {
            let hidden = overview.hidden.get(key).zip(note.entry.as_ref());
            deleted.contains(key) || hidden.is_some_and(|(hidden, entry)| hidden.has_id(entry))
        };
        !note.session.as_ref().is_some_and(|(key, _)| is_hidden(key))
            && allows(cx.archive.projects.collects(Some(&note.folder)))
    };
    let notes: HashMap<_, _> = records.notes.iter().map(|(id, note)| (*id, note)).collect();
    let mut held = gather(cx, records, overview, is_allowed)?;
    held.retain(|memory| memory.source.note.is_none_or(|id| is_shown(notes[&id])));
    Ok((held, opted_out.get()))
}

fn in_project(note: &Note, project_ids: &HashSet<Digest>) -> bool {
    project_ids.contains(&note.repository) || project_ids.contains(&Digest::of(&note.folder))
}
