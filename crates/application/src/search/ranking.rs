//! Decides which matches of a query are results.
//!
//! Matches in conversation, titles and output, by words and by meaning, compete by one score. Loose
//! matches, which are costly to find, only fill a page that has room left.

use std::collections::HashMap;

use hoarder_domain::search::{Closeness, Corpus, Fit, Highlighter, Query, Scored, Table};

use super::{
    Search,
    matcher::{EXACT, Matcher, PREFIX},
    meaning::{Meaning, Semantic},
    named,
    results::{Candidate, Results},
    scope::Scope,
};
use crate::{
    Result,
    index::{Indexer, ports::IndexReader},
};

/// How many matches by meaning are listed when they are not listed by relevance.
const LAST_RESORT_MATCHES: usize = 20;

pub struct Ranked {
    pub page: Vec<Candidate>,
    pub more: bool,
    pub highlighter: Highlighter,
    pub meaning: Meaning,
    /// For each subagent that is folded, the session that it is under.
    pub tops: HashMap<i64, i64>,
}

pub fn rank(
    indexer: &Indexer,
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
        indexer,
        index,
        scope,
        search,
        query: &query,
        meaning: Meaning::default(),
        matcher: Matcher::new(index, scope, &corpus, &query),
        results: Results::new(search, &updated, &tops),
    };
    ranking.results.add(Table::Conversation, named::by_id(index, scope, &search.query)?);
    if search.fts {
        ranking.add_syntax_matches()?;
    } else if query.terms.is_empty() {
        ranking.results.add(Table::Conversation, ranking.matcher.marks()?);
    } else {
        let mut scored = ranking.matcher.conversation()?;
        if search.entries.roles.is_empty() {
            let score = Scored::OF_TITLE + Scored::bonus(&query, EXACT);
            scored.extend(named::by_title(index, scope, &search.query, score)?);
        }
        ranking.add_plain_matches(scored)?;
    }
    if ranking.results.is_empty() && ranking.semantic() == Semantic::LastResort {
        ranking.add_related()?;
    }
    let Ranking { matcher, meaning, results, .. } = ranking;
    let (page, more) = results.page(index)?;
    Ok(Ranked { page, more, highlighter: matcher.highlighter, meaning, tops })
}

struct Ranking<'a> {
    indexer: &'a Indexer,
    index: &'a dyn IndexReader,
    scope: &'a Scope,
    search: &'a Search,
    query: &'a Query,
    matcher: Matcher<'a>,
    meaning: Meaning,
    results: Results<'a>,
}

impl Ranking<'_> {
    /// How much of semantic search suits this search.
    fn semantic(&self) -> Semantic {
        let Search { query, fts, forgiving, by_date, .. } = self.search;
        let is_operator = |word| matches!(word, "AND" | "OR" | "NOT");
        let has_syntax = query.contains(['"', '*', '(']) || query.split(' ').any(is_operator);
        let most = if !self.query.has_meaning() || (*fts && (has_syntax || !forgiving)) {
            Semantic::Off
        } else if *fts || *by_date {
            Semantic::LastResort
        } else if self.query.terms.len() == 1 {
            Semantic::Quick
        } else {
            Semantic::Reranked
        };
        most.min(self.search.semantic)
    }

    fn compare_meaning(&mut self) -> Result<()> {
        let (query, semantic) = (&self.search.query, self.semantic());
        self.meaning = Meaning::of(self.indexer, self.index, self.scope, query, semantic)?;
        Ok(())
    }

    fn add_related(&mut self) -> Result<()> {
        self.compare_meaning()?;
        let related = Candidate::all(Table::Conversation, self.meaning.similarities.related());
        let mut best = self.results.best(related);
        best.truncate(LAST_RESORT_MATCHES);
        self.results.extend(best);
        Ok(())
    }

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
        if self.semantic() >= Semantic::Quick {
            self.compare_meaning()?;
            self.meaning.similarities.join(&mut conversation);
        }
        // Two keywords are both meant. By date, a loose match must not push a good one down.
        let takes_partial = self.query.is_question && !by_date;
        let is_weak = |entry: &mut Scored| match entry.fit {
            Fit::Partial => !takes_partial,
            Fit::Words(closeness) => by_date && closeness > Closeness::Prefix,
            Fit::Phrase | Fit::Spread | Fit::Meaning => false,
        };
        let weak = conversation.extract_if(.., is_weak);
        let (partial, corrected) = weak.partition(|entry| entry.fit == Fit::Partial);
        let Self { indexer, index, scope, search, .. } = *self;
        self.meaning.rerank(indexer, index, scope, &search.query, &mut conversation)?;
        self.add_with_output(conversation, &[Fit::Phrase, EXACT, PREFIX])?;
        if (by_date || self.has_room()?)
            && let Some(mut longer) = self.matcher.longer_words()?
        {
            self.meaning.similarities.reward(&mut longer);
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
        if !self.results.has_match_by_words() {
            self.results.add(Table::Conversation, partial);
        }
        let wants_more = !self.results.has_match_by_words() || takes_partial;
        if wants_more && self.query.terms.len() > 1 && !conversation_only && self.has_room()? {
            self.results.add(Table::Output, self.matcher.partial_output()?);
        }
        Ok(())
    }

    /// Output is ten times as much to search, so it is left alone if it cannot reach the page.
    fn add_with_output(&mut self, conversation: Vec<Scored>, fits: &[Fit]) -> Result<()> {
        let mut best = self.results.best(Candidate::all(Table::Conversation, conversation));
        for &fit in fits {
            let limit =
                Scored::output_limit(self.query, fit) + self.meaning.similarities.most_reward();
            if self.search.conversation_only || self.results.is_filled_by(&best, limit) {
                break;
            }
            self.indexer.task.cancel.check()?;
            let mut output = self.matcher.output(fit)?;
            self.meaning.similarities.reward(&mut output);
            best = self.results.best(best.into_iter().chain(Candidate::all(Table::Output, output)));
        }
        self.results.extend(best);
        Ok(())
    }

    /// Whether looser matches are wanted.
    fn has_room(&self) -> Result<bool> {
        self.indexer.task.cancel.check()?;
        Ok(if self.search.by_date { self.results.is_empty() } else { !self.results.is_full() })
    }
}
