//! Learns from sessions, in a model's view of the branch that is resumed.

use std::{collections::HashSet, sync::Arc};

use hoarder_domain::{
    archive::{Catalog, CatalogKey, Change},
    memory::{self, Held, Said, supported},
};

use super::{LEARNER, Memories, ports::Learned, recall::source};
use crate::{
    Error, OrLog, Result,
    conversation::{self, Hidden, Viewed},
    decisions::Decision,
    notes::{Learning, Records},
    search::{self, Overview},
};

/// One session's memories before and after.
struct Update {
    before: Vec<Said>,
    after: Vec<Said>,
}

/// Learns from one session as it is archived. It downloads nothing.
pub fn learn(cx: &Memories, catalog: &Catalog) -> Result<Learning> {
    cx.archive.projects.check_enabled()?;
    if cx.archive.decisions.holds(&Decision::Deleted(catalog.key().clone()))? {
        return Err(Error::Refused("that session was deleted; restore it first".into()));
    }
    let overview = search::overview(&cx.indexer, None)?;
    let update = update_session(cx, catalog, &overview)?;
    report(cx, &overview, vec![(catalog.key(), Ok(Some(update)))])
}

/// Learns from every session of the user's own. It downloads nothing.
pub fn learn_all(cx: &Memories) -> Result<Learning> {
    learn_each(cx, &cx.archive.keys()?)
}

/// Like [`learn_all`], for only these sessions.
pub(crate) fn learn_each(cx: &Memories, keys: &[CatalogKey]) -> Result<Learning> {
    let _span = tracing::debug_span!("learn_all").entered();
    cx.archive.projects.check_enabled()?;
    let overview = search::overview(&cx.indexer, None)?;
    let deleted: HashSet<_> = cx.archive.hidden()?.into_iter().collect();
    let one = |key: &CatalogKey| {
        let catalog = cx.archive.catalog(key)?;
        if deleted.contains(key) || catalog.extra_root().is_some() {
            return Ok(None);
        }
        match update_session(cx, &catalog, &overview) {
            Err(Error::OptedOut(_) | Error::Settings(_)) => Ok(None),
            update => update.map(Some),
        }
    };
    report(cx, &overview, keys.iter().zip(cx.task.each_on_two_threads(keys, one)?).collect())
}

/// Learns again from every session that was learned. One that cannot be read keeps its memories.
pub fn relearn(cx: &Memories) -> Result<()> {
    let marked = cx.learned.marked()?;
    if !marked.is_empty() {
        let overview = search::overview(&cx.indexer, None)?;
        let again = |key: &CatalogKey| learn_again(cx, key, cx.learned.learned(key), &overview);
        cx.task.each_on_two_threads(&marked, again)?;
    }
    Ok(())
}

/// A marked session's `stored` memories, or new ones if those are outdated.
pub(super) fn current(
    cx: &Memories,
    key: &CatalogKey,
    stored: Option<Learned>,
    overview: &Overview,
) -> Learned {
    match stored {
        Some(learned) if is_current(cx, &learned, key, overview) => learned,
        outdated => learn_again(cx, key, outdated, overview),
    }
}

fn is_current(cx: &Memories, learned: &Learned, key: &CatalogKey, overview: &Overview) -> bool {
    learned.learner >= LEARNER && is_safe(cx, learned, key, overview)
}

/// Whether nothing that the memories may quote has since been hidden or removed. The catalog shows
/// a rewrite even if the index is behind, or could not read what was replaced.
fn is_safe(cx: &Memories, learned: &Learned, key: &CatalogKey, overview: &Overview) -> bool {
    let is_known = |hidden: &Hidden| {
        hidden.excluded.is_subset(&learned.excluded)
            && hidden.removed.keys().all(|entry| learned.removed.contains(entry))
    };
    let is_rewritten = |catalog: Catalog| {
        let newest_first = catalog.revisions().iter().rev();
        let mut later = newest_first.take_while(|revision| Some(revision.digest) != learned.head);
        later.any(|revision| matches!(revision.change, Change::Rewritten(_)))
    };
    overview.hidden.get(key).is_none_or(is_known)
        && (learned.memories.is_empty() || !cx.archive.catalog(key).is_ok_and(is_rewritten))
}

/// An empty result that records which entries were hidden.
fn blank(hidden: &Hidden) -> Learned {
    let (excluded, removed) = (hidden.excluded.clone(), hidden.removed.keys().copied().collect());
    Learned { learner: LEARNER, excluded, removed, ..Learned::default() }
}

fn hidden(key: &CatalogKey, overview: &Overview) -> Hidden {
    overview.hidden.get(key).cloned().unwrap_or_default()
}

fn learn_again(
    cx: &Memories,
    key: &CatalogKey,
    earlier: Option<Learned>,
    overview: &Overview,
) -> Learned {
    let learned = match cx.archive.catalog(key).and_then(|catalog| read(cx, &catalog, overview)) {
        Ok(learned) => learned,
        Err(Error::Cancelled) => return Learned::default(),
        Err(error) => {
            // A memory may quote several entries, so after an edit none is known to be safe.
            let kept = earlier.filter(|learned| is_safe(cx, learned, key, overview));
            let kept = kept.unwrap_or_else(|| blank(&hidden(key, overview)));
            Learned { learner: LEARNER, failure: Some(error.to_string()), ..kept }
        }
    };
    // On a full disk, recall still answers.
    store(cx, key, &learned).or_log("store what was learned");
    learned
}

fn update_session(cx: &Memories, catalog: &Catalog, overview: &Overview) -> Result<Update> {
    let key = catalog.key();
    check_policy(cx, catalog)?;
    let earlier = cx.learned.learned(key).unwrap_or_default();
    let unchanged = earlier.head == Some(catalog.head().digest)
        && earlier.failure.is_none()
        && is_current(cx, &earlier, key, overview);
    let learned = if unchanged { None } else { Some(read(cx, catalog, overview)?) };
    cx.learned.set_marked(key, true)?;
    if let Some(learned) = &learned {
        store(cx, key, learned)?;
    }
    let after = learned.map_or_else(|| earlier.memories.clone(), |learned| learned.memories);
    Ok(Update { before: earlier.memories, after })
}

fn check_policy(cx: &Memories, catalog: &Catalog) -> Result<()> {
    Ok(cx.archive.projects.policy(cx.indexer.cwd_of(catalog)?.as_deref())?.check_collects()?)
}

fn read(cx: &Memories, catalog: &Catalog, overview: &Overview) -> Result<Learned> {
    check_policy(cx, catalog)?;
    let hidden = hidden(catalog.key(), overview);
    let blank = blank(&hidden);
    let viewed = Viewed::of(conversation::load(&cx.archive, catalog)?, hidden);
    Ok(Learned { head: Some(catalog.head().digest), memories: said_in(&viewed), ..blank })
}

pub(super) fn said_in(viewed: &Viewed) -> Vec<Said> {
    memory::learn(&viewed.branch(None), viewed.cwd()).into_iter().map(Said::from).collect()
}

fn store(cx: &Memories, key: &CatalogKey, learned: &Learned) -> Result<()> {
    cx.learned.set_learned(key, Some(learned))?;
    // A purge may have erased the session while it was being read.
    if matches!(cx.archive.catalog(key), Err(Error::UnknownSession(_))) {
        cx.learned.set_learned(key, None)?;
        cx.learned.set_marked(key, false)?;
    }
    Ok(())
}

fn report(
    cx: &Memories,
    overview: &Overview,
    updates: Vec<(&CatalogKey, Result<Option<Update>>)>,
) -> Result<Learning> {
    let forgotten = Records::read(&*cx.notes)?.forgotten;
    let (mut report, mut before, mut after) = (Learning::default(), Vec::new(), Vec::new());
    for (key, update) in updates {
        match update {
            Ok(Some(update)) => {
                report.sessions += 1;
                let Some(source) = source(cx, key, overview).map(Arc::new) else { continue };
                let held = |said| Held { said, source: source.clone() };
                before.extend(update.before.into_iter().map(held));
                after.extend(update.after.into_iter().map(held));
            }
            Ok(None) => report.skipped += 1,
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(error) => report.failures.push((key.clone(), error)),
        }
    }
    let [before, after] = [before, after].map(|learned| {
        let shown = forgotten.remaining(supported(learned));
        shown.iter().map(|memory| memory.said.hash).collect::<HashSet<_>>()
    });
    Ok(Learning { memories: after.len(), new: after.difference(&before).count(), ..report })
}
