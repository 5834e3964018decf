//! Decides which matches of a query are results.
//!
//! Matches in conversation, titles and output compete by one score. Loose matches, which are costly
//! to find, only fill a page that has room left.

use std::collections::HashMap;

use hoarder_domain::search::{Closeness, Corpus, Fit, Highlighter, Query, Scored, Table};

use super::{
    Search,
    matcher::{EXACT, Matcher, PREFIX},
    named,
    results::{Candidate, Results},
    scope::Scope,
};
use crate::{Cancel, Result, archive::Archive, index::ports::IndexReader};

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
    let query = Query::parse(&search.query);
    let mut ranking = Ranking {
        search,
        query: &query,
        cancel: &archive.task.cancel,
        matcher: Matcher::new(index, scope, &corpus, &query),
        results: Results::new(search, &updated, &tops),
    };
    ranking.results.add(Table::Conversation, named::by_id(index, scope, &search.query)?);
    if search.fts {
        ranking.add_syntax_matches()?;
    } else if query.terms.is_empty() {
        ranking.results.add(Table::Conversation, ranking.matcher.marks()?);
    } else {
        // A score of another kind, such as one for meaning, would be added to these.
        let mut scored = ranking.matcher.conversation()?;
        if search.entries.roles.is_empty() {
            let score = Scored::OF_TITLE + Scored::bonus(&query, EXACT);
            scored.extend(named::by_title(index, scope, &search.query, score)?);
        }
        ranking.add_plain_matches(scored)?;
    }
    let Ranking { matcher, results, .. } = ranking;
    let (page, more) = results.page(index)?;
    Ok(Ranked { page, more, highlighter: matcher.highlighter, tops })
}

struct Ranking<'a> {
    search: &'a Search,
    query: &'a Query,
    cancel: &'a Cancel,
    matcher: Matcher<'a>,
    results: Results<'a>,
}

impl Ranking<'_> {
    fn add_syntax_matches(&mut self) -> Result<()> {
        for table in [Table::Conversation, Table::Output] {
            let is_searched = table == Table::Conversation || !self.search.conversation_only;
            if is_searched && (self.search.by_date || !self.results.is_full()) {
                self.results.add(table, self.matcher.syntax(&self.search.query, table)?);
            }
        }
        Ok(())
    }

    fn add_plain_matches(&mut self, mut conversation: Vec<Scored>) -> Result<()> {
        let Search { sessions, by_date, conversation_only, .. } = *self.search;
        for entry in conversation.iter_mut().filter(|entry| entry.fit == Fit::Spread && !sessions) {
            entry.fit = Fit::Partial;
        }
        // Two keywords are both meant. By date, a loose match must not push a good one down.
        let takes_partial = self.query.is_question && !by_date;
        let is_weak = |entry: &mut Scored| match entry.fit {
            Fit::Partial => !takes_partial,
            Fit::Words(closeness) => by_date && closeness > Closeness::Prefix,
            Fit::Phrase | Fit::Spread => false,
        };
        let weak = conversation.extract_if(.., is_weak);
        let (partial, corrected) = weak.partition(|entry| entry.fit == Fit::Partial);
        self.add_with_output(conversation, &[Fit::Phrase, EXACT, PREFIX])?;
        if (by_date || self.has_room()?)
            && let Some(longer) = self.matcher.longer_words()?
        {
            self.add_with_output(longer, &[PREFIX])?;
        }

        if self.has_room()? {
            self.results.add(Table::Conversation, corrected);
        }
        for closeness in [Closeness::Substring, Closeness::Subsequence] {
            if self.has_room()? {
                self.results.add(Table::Conversation, self.matcher.similar(closeness)?);
            }
        }
        if self.results.is_empty() {
            self.results.add(Table::Conversation, partial);
        }
        let wants_more = self.results.is_empty() || takes_partial;
        if wants_more && self.query.terms.len() > 1 && !conversation_only && self.has_room()? {
            self.results.add(Table::Output, self.matcher.partial_output()?);
        }
        Ok(())
    }

    /// Output is ten times as much to search, so it is left alone if it cannot reach the page.
    fn add_with_output(&mut self, conversation: Vec<Scored>, fits: &[Fit]) -> Result<()> {
        let mut best = self.results.best(Candidate::all(Table::Conversation, conversation));
        for &fit in fits {
            let limit = Scored::output_limit(self.query, fit);
            if self.search.conversation_only || self.results.is_filled_by(&best, limit) {
                break;
            }
            self.cancel.check()?;
            let output = Candidate::all(Table::Output, self.matcher.output(fit)?);
            best = self.results.best(best.into_iter().chain(output));
        }
        self.results.extend(best);
        Ok(())
    }

    /// Whether looser matches are wanted.
    fn has_room(&self) -> Result<bool> {
        self.cancel.check()?;
        Ok(if self.search.by_date { self.results.is_empty() } else { !self.results.is_full() })
    }
}
