//! Puts results in order, each entry or session once, and cuts out the page.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap, HashSet},
};

use hoarder_domain::{
    Time,
    search::{Fit, Scored, Table},
};

use super::Search;
use crate::{Result, index::ports::IndexReader};

/// One result, before anything of it is read.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub scored: Scored,
    pub table: Table,
}

impl Candidate {
    pub fn all(table: Table, scored: Vec<Scored>) -> impl Iterator<Item = Self> {
        scored.into_iter().map(move |scored| Self { scored, table })
    }

    fn session(&self) -> i64 {
        self.scored.posting.entry().session()
    }
}

pub struct Results<'a> {
    search: &'a Search,
    /// When each session was last written.
    updated: &'a foldhash::HashMap<i64, Option<Time>>,
    /// For each subagent that is folded, the session that it is under.
    tops: &'a HashMap<i64, i64>,
    /// The entries, or the sessions, that are in the list.
    taken: HashSet<i64>,
    list: Vec<Candidate>,
}

impl<'a> Results<'a> {
    pub fn new(
        search: &'a Search,
        updated: &'a foldhash::HashMap<i64, Option<Time>>,
        tops: &'a HashMap<i64, i64>,
    ) -> Self {
        Self { search, updated, tops, taken: HashSet::new(), list: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn has_match_by_words(&self) -> bool {
        self.list.iter().any(|candidate| candidate.scored.fit != Fit::Meaning)
    }

    pub fn is_full(&self) -> bool {
        self.room() == 0
    }

    /// Whether `best` would fill the list with results that have at least this score.
    pub fn is_filled_by(&self, best: &[Candidate], score: f32) -> bool {
        let is_enough =
            best.len() >= self.room() && !self.search.by_date && !self.search.exact_first;
        is_enough && best.last().is_none_or(|last| last.scored.score >= score)
    }

    /// Adds the best of `scored` after the results so far.
    pub fn add(&mut self, table: Table, scored: Vec<Scored>) {
        self.extend(self.best(Candidate::all(table, scored)));
    }

    /// Adds what [`Self::best`] gave.
    pub fn extend(&mut self, best: Vec<Candidate>) {
        for candidate in best {
            self.taken.insert(self.identity(&candidate));
            self.list.push(candidate);
        }
    }

    /// Those of `candidates` that the list lacks and has room for: best first, and of equals the
    /// newest. A list by date has room for all.
    pub fn best(&self, candidates: impl Iterator<Item = Candidate>) -> Vec<Candidate> {
        let candidates: Vec<_> = candidates.collect();
        let mut keys = Vec::with_capacity(candidates.len());
        for session in candidates.chunk_by(|a, b| a.session() == b.session()) {
            let updated = self.updated(&session[0]);
            for Candidate { scored, .. } in session {
                // No score is negative, so their bits are in the same order as they are.
                keys.push((
                    self.search.exact_first && scored.fit.is_exact(),
                    scored.score.to_bits(),
                    updated,
                    scored.posting,
                    keys.len(),
                ));
            }
        }
        let (mut heap, mut seen) = (BinaryHeap::from(keys), self.taken.clone());
        std::iter::from_fn(|| heap.pop())
            .map(|(.., index)| candidates[index])
            .filter(|candidate| seen.insert(self.identity(candidate)))
            .take(if self.search.by_date { usize::MAX } else { self.room() })
            .collect()
    }

    /// The page that was asked for, and whether there is another.
    pub fn page(mut self, index: &dyn IndexReader) -> Result<(Vec<Candidate>, bool)> {
        if self.search.by_date {
            self.list = self.newest(index)?;
        }
        let more = self.is_full();
        Ok((self.list.into_iter().skip(self.search.offset).take(self.search.limit).collect(), more))
    }

    /// One more than the page needs shows that there is another page.
    fn wanted(&self) -> usize {
        self.search.offset.saturating_add(self.search.limit).saturating_add(1)
    }

    fn room(&self) -> usize {
        self.wanted().saturating_sub(self.list.len())
    }

    /// What the list has only once.
    fn identity(&self, candidate: &Candidate) -> i64 {
        match self.search.sessions {
            true => self.tops.get(&candidate.session()).copied().unwrap_or(candidate.session()),
            false => candidate.scored.posting.entry().0,
        }
    }

    fn updated(&self, candidate: &Candidate) -> Option<Time> {
        self.updated.get(&candidate.session()).copied().flatten()
    }

    /// No entry is newer than its session, so only the newest sessions' times need to be read.
    fn newest(&self, index: &dyn IndexReader) -> Result<Vec<Candidate>> {
        let dated = |candidate: &Candidate| (self.updated(candidate), *candidate);
        let mut list: Vec<_> = self.list.iter().map(dated).collect();
        list.sort_by_key(|(updated, candidate)| Reverse((*updated, candidate.scored.posting)));
        if !self.search.sessions {
            let mut timed = Vec::new();
            for group in list.chunk_by(|a, b| a.0 == b.0) {
                if timed.get(self.wanted() - 1).is_some_and(|(time, _)| *time > group[0].0) {
                    break;
                }
                for (_, candidate) in group {
                    timed.push((index.time(candidate.scored.posting.entry())?, *candidate));
                }
                timed.sort_by_key(|(time, _)| Reverse(*time));
                timed.truncate(self.wanted());
            }
            list = timed;
        }
        Ok(list.into_iter().map(|(_, candidate)| candidate).collect())
    }
}
