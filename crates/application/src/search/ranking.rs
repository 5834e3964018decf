//! Runs a query's stages until its page is full, and puts the results in order.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
};

use hoarder_domain::{
    Time,
    search::{Closeness, Corpus, Highlighter, Query, Scored, Table},
};

use super::{
    Fit, Search, named,
    scope::Scope,
    stages::{Matcher, STAGES},
};
use crate::{Result, archive::Archive, index::ports::IndexReader};

/// How many of a stage's best results are read to see which have the query just as it was typed.
const LITERAL_CHECKS: usize = 500;

/// One result, before anything of it is read.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub scored: Scored,
    pub table: Table,
    pub fit: Fit,
}

pub struct Ranked {
    pub page: Vec<Candidate>,
    pub more: bool,
    pub highlighter: Highlighter,
    /// For each subagent that is folded, the session that it is under.
    pub tops: HashMap<i64, i64>,
}

pub fn rank(
    archive: &Archive,
    index: &dyn IndexReader,
    search: &Search,
    scope: &Scope,
) -> Result<Ranked> {
    let outlines = index.outlines()?;
    let corpus: Corpus = outlines.iter().map(|outline| (outline.number, outline.size)).collect();
    let updated = outlines.iter().map(|outline| (outline.number, outline.updated_at)).collect();
    let tops = outlines.iter().filter_map(|it| Some((it.number, scope.top(it)?))).collect();
    let mut results =
        Results { index, search, updated, tops, taken: HashSet::new(), list: Vec::new() };
    let mut matcher = Matcher::new(index, scope, &corpus);
    let searched = |table| table == Table::Conversation || !search.conversation_only;
    let exact = Fit::Words(Closeness::Exact);
    results.add(named::by_id(index, scope, &search.query)?, Table::Conversation, exact, None)?;

    if search.fts {
        for table in [Table::Conversation, Table::Output] {
            if searched(table) && (search.by_date || !results.is_full()) {
                results.add(matcher.syntax(&search.query, table)?, table, exact, None)?;
            }
        }
        return results.finish(matcher.highlighter);
    }

    let query = Query::parse(&search.query);
    matcher.highlighter.prefer(query.literal.clone());
    if query.terms.is_empty() {
        let marks = query.literal.as_deref().map(|literal| matcher.marks(literal)).transpose()?;
        results.add(marks.unwrap_or_default(), Table::Conversation, exact, None)?;
        return results.finish(matcher.highlighter);
    }
    for (table, fit) in STAGES.into_iter().filter(|(table, _)| searched(*table)) {
        archive.task.cancel.check()?;
        let several = query.terms.len() > 1;
        let due = match fit {
            Fit::Spread => several && search.sessions && (search.by_date || !results.is_full()),
            // By date, every good match may be the newest, and a loose one must not push them down.
            Fit::Phrase | Fit::Words(Closeness::Exact | Closeness::Prefix) if search.by_date => {
                true
            }
            _ if search.by_date => results.list.is_empty() && (several || fit != Fit::Partial),
            Fit::Partial => {
                several && !results.is_full() && (query.is_question || results.list.is_empty())
            }
            _ => !results.is_full(),
        };
        if due {
            let scored = matcher.stage(&query, table, fit)?;
            let literal = query.literal.is_some() && table == Table::Conversation && fit <= exact;
            results.add(scored, table, fit, literal.then_some(&matcher.highlighter))?;
            if (table, fit) == (Table::Conversation, exact) && search.entries.roles.is_empty() {
                results.add(named::by_title(index, scope, &search.query)?, table, fit, None)?;
            }
        }
    }
    results.finish(matcher.highlighter)
}

struct Results<'a> {
    index: &'a dyn IndexReader,
    search: &'a Search,
    updated: HashMap<i64, Option<Time>>,
    tops: HashMap<i64, i64>,
    /// The entries, or the sessions, that are in the list.
    taken: HashSet<i64>,
    list: Vec<Candidate>,
}

impl Results<'_> {
    /// One more than the page needs shows that there is another page.
    fn wanted(&self) -> usize {
        self.search.offset.saturating_add(self.search.limit).saturating_add(1)
    }

    fn is_full(&self) -> bool {
        self.list.len() >= self.wanted()
    }

    fn updated(&self, scored: &Scored) -> Option<Time> {
        self.updated.get(&scored.posting.entry().session()).copied().flatten()
    }

    /// Adds a stage's results, best first, and of equals the newest.
    fn add(
        &mut self,
        scored: Vec<Scored>,
        table: Table,
        fit: Fit,
        literal: Option<&Highlighter>,
    ) -> Result<()> {
        let mut keyed: Vec<_> =
            scored.into_iter().map(|entry| (self.updated(&entry), entry)).collect();
        keyed.sort_unstable_by(|(a_time, a), (b_time, b)| {
            b.score.total_cmp(&a.score).then(b_time.cmp(a_time)).then(b.posting.cmp(&a.posting))
        });
        if let Some(highlighter) = literal {
            let (best, mut lacking) = (keyed.len().min(LITERAL_CHECKS), HashSet::new());
            for (_, Scored { posting, .. }) in &keyed[..best] {
                let text = self.index.entry(posting.entry())?.text.unwrap_or_default();
                lacking.extend(highlighter.literal_in(&text).is_none().then_some(posting.0));
            }
            keyed[..best].sort_by_key(|(_, entry)| lacking.contains(&entry.posting.0));
        }
        for (_, scored) in keyed {
            let entry = scored.posting.entry();
            if !self.search.by_date && self.is_full() {
                break;
            }
            let top = self.tops.get(&entry.session()).copied().unwrap_or(entry.session());
            if self.taken.insert(if self.search.sessions { top } else { entry.0 }) {
                self.list.push(Candidate { scored, table, fit });
            }
        }
        Ok(())
    }

    fn finish(mut self, highlighter: Highlighter) -> Result<Ranked> {
        if self.search.by_date {
            self.list = self.newest()?;
        }
        let more = self.is_full();
        let page = self.list.into_iter().skip(self.search.offset).take(self.search.limit).collect();
        Ok(Ranked { page, more, highlighter, tops: self.tops })
    }

    /// No entry is newer than its session, so only the newest sessions' times need to be read.
    fn newest(&self) -> Result<Vec<Candidate>> {
        let dated = |candidate: &Candidate| (self.updated(&candidate.scored), *candidate);
        let mut list: Vec<_> = self.list.iter().map(dated).collect();
        list.sort_by_key(|(updated, candidate)| Reverse((*updated, candidate.scored.posting)));
        if !self.search.sessions {
            let mut timed = Vec::new();
            for group in list.chunk_by(|a, b| a.0 == b.0) {
                if timed.get(self.wanted() - 1).is_some_and(|(time, _)| *time > group[0].0) {
                    break;
                }
                for (_, candidate) in group {
                    timed.push((self.index.time(candidate.scored.posting.entry())?, *candidate));
                }
                timed.sort_by_key(|(time, _)| Reverse(*time));
                timed.truncate(self.wanted());
            }
            list = timed;
        }
        Ok(list.into_iter().map(|(_, candidate)| candidate).collect())
    }
}
