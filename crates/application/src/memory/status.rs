//! How much is remembered, and whether that is up to date.

use std::{collections::HashMap, path::Path};

use hoarder_domain::{
    archive::CatalogKey,
    memory::{Held, MemoryKind},
};
use itertools::Itertools;

use super::{Memories, recall::visible};
use crate::{
    Error, Result,
    notes::Records,
    search,
    words::{count, number},
};

/// The state of memory. The same text counts once, wherever it was said.
#[derive(Debug, Default)]
pub struct MemoryStatus {
    /// How many memories can be recalled, notes included.
    pub memories: usize,
    /// Those by type, in the order of [`MemoryKind::ALL`].
    pub by_kind: Vec<(MemoryKind, usize)>,
    /// How many of them are notes.
    pub notes: usize,
    /// How many of them are of the project that was asked about.
    pub in_project: Option<usize>,
    /// How many hashes have a tombstone.
    pub forgotten: usize,
    /// How many sessions are archived.
    pub sessions: usize,
    /// How many of those have been learned.
    pub learned: usize,
    /// How many of the learned ones have grown since.
    pub behind: usize,
    /// The learned sessions that could not be read again, and why.
    pub unread: Vec<(CatalogKey, String)>,
    /// The notes and tombstones that cannot be read.
    pub damaged: Vec<Error>,
    /// The index is still being built, so that recall may miss sessions.
    pub indexing: bool,
    /// Projects that have opted out have memories, which are not counted.
    pub opted_out: bool,
}

/// Counts memories, after learning again what was lost.
pub fn status(cx: &Memories, project: Option<&Path>) -> Result<MemoryStatus> {
    let records = Records::read(&*cx.notes)?;
    let held_in = |project| {
        let overview = search::overview(&cx.indexer, project)?;
        let (held, opted_out) = visible(cx, &records, &overview)?;
        Ok::<_, Error>((held, overview.incomplete, opted_out))
    };
    let (held, indexing, opted_out) = held_in(None)?;
    let kinds: HashMap<_, _> = held.iter().map(|it| (it.said.hash, it.said.kind)).collect();
    let of_kind = |kind| (kind, kinds.values().filter(|it| **it == kind).count());
    let keys = cx.archive.keys()?;
    let mut status = MemoryStatus {
        memories: kinds.len(),
        by_kind: MemoryKind::ALL.map(of_kind).into(),
        notes: count_distinct(held.iter().filter(|memory| memory.is_note())),
        forgotten: records.forgotten.hashes().len(),
        sessions: keys.len(),
        indexing,
        opted_out,
        ..MemoryStatus::default()
    };
    if project.is_some() {
        status.in_project = Some(count_distinct(held_in(project)?.0.iter()));
    }
    let mut marked = cx.learned.marked()?;
    marked.retain(|key| keys.binary_search(key).is_ok());
    for (learned, key) in cx.learned.learned_from(&marked).into_iter().zip(marked) {
        let learned = learned.unwrap_or_default();
        let head = cx.archive.catalog(&key).ok().map(|catalog| catalog.head().digest);
        status.learned += 1;
        match learned.failure {
            Some(reason) => status.unread.push((key, reason)),
            None => status.behind += usize::from(learned.head != head),
        }
    }
    status.unread.sort();
    status.damaged = records.unreadable.into_iter().map(|(_, error)| error).collect();
    Ok(status)
}

fn count_distinct<'a>(held: impl Iterator<Item = &'a Held>) -> usize {
    held.map(|memory| memory.said.hash).unique().count()
}

impl MemoryStatus {
    /// The counts and the health in words, each with its label. They quote no memory.
    pub fn lines(&self) -> Vec<(&'static str, String)> {
        let kinds = self.by_kind.iter().filter(|(_, n)| *n > 0);
        let kinds = kinds.map(|(kind, n)| count(*n as u64, kind.name())).join(", ");
        let mut memories = number(self.memories);
        if !kinds.is_empty() {
            memories = format!("{memories} ({kinds})");
        }
        if self.opted_out {
            memories.push_str(", not counting projects that have opted out");
        }
        let mut learned =
            format!("{} of {}", number(self.learned), count(self.sessions as u64, "session"));
        if self.behind > 0 {
            learned = format!("{learned}; {} of them changed since", number(self.behind));
        }
        let faults = [
            (self.unread.len(), "session", "could not be read"),
            (self.damaged.len(), "memory record", "damaged"),
        ];
        let faults = faults.into_iter().filter(|(n, ..)| *n > 0);
        let faults = faults.map(|(n, noun, what)| format!("{} {what}", count(n as u64, noun)));
        let indexing = self.indexing.then(|| "the index is still being built".to_owned());
        let health = faults.chain(indexing).join("; ");

        let mut lines = vec![("Memories", memories)];
        lines.extend(self.in_project.map(|n| ("This project", number(n))));
        lines.extend([
            ("Notes", number(self.notes)),
            ("Forgotten", number(self.forgotten)),
            ("Learned", learned),
            ("Health", if health.is_empty() { "good".into() } else { health }),
        ]);
        lines
    }
}
