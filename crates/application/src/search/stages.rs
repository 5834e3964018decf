//! The ways in which a query can match, from the best to the loosest.
//!
//! All results of a stage come before those of the next, so a search stops as soon as its page is
//! full, and the costly stages seldom run.

use std::collections::{HashMap, HashSet};

use hoarder_domain::search::{
    Closeness, Corpus, Highlighter, IndexQuery, Matches, Posting, Query, Scored, Table, Term,
    WordQuery, same_stem, spellings, stem_start,
};

use super::scope::Scope;
use crate::{
    Result,
    index::ports::{IndexReader, SyntaxMatches},
};

/// How many words of the conversations one term may stand for.
const MAX_SIMILAR_WORDS: usize = 64;
/// How many words that start like a term are checked for being other forms of it.
const MAX_STEM_CANDIDATES: usize = 2000;

/// How a result matches the query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// All its words, in a row.
    Phrase,
    /// All its words, each at least this closely.
    Words(Closeness),
    /// All its words, in different entries of the session.
    Spread,
    /// Only some of its words.
    Partial,
}

impl Fit {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Phrase => "phrase",
            Self::Words(Closeness::Exact) => "exact",
            Self::Words(Closeness::Prefix) => "prefix",
            Self::Words(Closeness::Substring) => "substring",
            Self::Words(Closeness::Subsequence) => "subsequence",
            Self::Spread => "spread",
            Self::Partial => "partial",
        }
    }
}

/// The stages of a plain query.
pub const STAGES: [(Table, Fit); 11] = [
    (Table::Conversation, Fit::Phrase),
    (Table::Conversation, Fit::Words(Closeness::Exact)),
    (Table::Conversation, Fit::Words(Closeness::Prefix)),
    (Table::Conversation, Fit::Spread),
    (Table::Output, Fit::Phrase),
    (Table::Output, Fit::Words(Closeness::Exact)),
    (Table::Output, Fit::Words(Closeness::Prefix)),
    (Table::Conversation, Fit::Words(Closeness::Substring)),
    (Table::Conversation, Fit::Words(Closeness::Subsequence)),
    (Table::Conversation, Fit::Partial),
    (Table::Output, Fit::Partial),
];

/// Runs the stages of one query, asking the index for nothing twice.
pub struct Matcher<'a> {
    index: &'a dyn IndexReader,
    scope: &'a Scope,
    corpus: &'a Corpus,
    pub highlighter: Highlighter,
    /// For each term and closeness, what [`Self::alternatives`] gave.
    alternatives: HashMap<(usize, Closeness), Vec<IndexQuery>>,
    /// The conversation's matches, up to the closeness that has been looked for, and their scores.
    found: Option<(Closeness, Matches, Vec<Scored>)>,
    /// The terms that have been found in the conversations so far.
    known: HashSet<usize>,
}

impl<'a> Matcher<'a> {
    pub fn new(index: &'a dyn IndexReader, scope: &'a Scope, corpus: &'a Corpus) -> Self {
        let (highlighter, alternatives, known) = Default::default();
        Self { index, scope, corpus, highlighter, alternatives, found: None, known }
    }

    pub fn stage(&mut self, query: &Query, table: Table, fit: Fit) -> Result<Vec<Scored>> {
        let only = |scored: &[Scored], keep: &dyn Fn(&Scored) -> bool| {
            scored.iter().filter(|entry| keep(entry)).copied().collect()
        };
        Ok(match (table, fit) {
            (_, Fit::Phrase) => {
                let Some(phrase) = &query.phrase else { return Ok(Vec::new()) };
                let postings = self.matching(table, &phrase.exact())?;
                match table {
                    _ if postings.is_empty() => Vec::new(),
                    Table::Output => self.score_as_one_term(&postings),
                    Table::Conversation => {
                        only(self.conversation(query, Closeness::Exact)?, &|entry| {
                            postings.binary_search(&entry.posting).is_ok()
                        })
                    }
                }
            }
            (Table::Conversation, Fit::Words(closeness)) => {
                only(self.conversation(query, closeness)?, &|entry| {
                    entry.whole.is_some_and(|worst| worst <= closeness)
                })
            }
            (Table::Conversation, Fit::Spread) => {
                only(self.conversation(query, Closeness::Prefix)?, &|entry| entry.whole_session)
            }
            (Table::Conversation, _) => self.conversation(query, Closeness::Prefix)?.to_vec(),
            (Table::Output, Fit::Words(closeness)) => {
                let each = (0..query.terms.len()).map(|term| self.any_of(query, term, closeness));
                let all = IndexQuery::And(each.collect::<Result<_>>()?);
                let postings = self.matching(table, &all)?;
                self.score_as_one_term(&postings)
            }
            (Table::Output, _) => {
                let mut matches = Matches::for_terms(query.terms.len());
                for (number, term) in query.terms.iter().enumerate() {
                    matches.add(number, Closeness::Exact, &self.matching(table, &term.exact())?);
                }
                matches.score(self.corpus)
            }
        })
    }

    /// The only stage, in one table, of a query in the index's own syntax.
    pub fn syntax(&mut self, query: &str, table: Table) -> Result<Vec<Scored>> {
        let SyntaxMatches { mut postings, phrases } = self.index.matching_syntax(table, query)?;
        postings.retain(|posting| self.scope.admits(table, *posting));
        for (number, (term, is_prefix)) in phrases.iter().enumerate() {
            self.highlighter.add_term(number, term, *is_prefix);
        }
        if table == Table::Output || postings.is_empty() || phrases.len() > Matches::MAX_TERMS {
            return Ok(self.score_as_one_term(&postings));
        }
        let mut matches = Matches::for_terms(phrases.len());
        for (number, (term, is_prefix)) in phrases.iter().enumerate() {
            let query = if *is_prefix { term.prefix() } else { term.exact() };
            matches.add(number, Closeness::Exact, &self.matching(table, &query)?);
        }
        let mut scored = matches.score(self.corpus);
        scored.retain(|entry| postings.binary_search(&entry.posting).is_ok());
        Ok(scored)
    }

    /// The stage of a query that has only marks, such as `=>`.
    pub fn marks(&self, literal: &str) -> Result<Vec<Scored>> {
        let mut keys = Vec::new();
        for spelling in spellings(literal) {
            keys.extend(self.index.containing(&spelling, self.scope.intermediate)?);
        }
        let keys = keys.into_iter().filter(|key| self.scope.has(*key));
        Ok(self.score_as_one_term(&keys.map(|key| Posting::new(key, false, 1)).collect::<Vec<_>>()))
    }

    fn matching(&self, table: Table, query: &IndexQuery) -> Result<Vec<Posting>> {
        let mut postings = self.index.matching(table, query)?;
        postings.retain(|posting| self.scope.admits(table, *posting));
        Ok(postings)
    }

    /// Scores documents that match equally well. Short ones and those near others score higher.
    fn score_as_one_term(&self, postings: &[Posting]) -> Vec<Scored> {
        let mut matches = Matches::for_terms(1);
        matches.add(0, Closeness::Exact, postings);
        matches.score(self.corpus)
    }

    /// The conversation's scores, with each term looked for at least as loosely as `wanted`.
    fn conversation(&mut self, query: &Query, wanted: Closeness) -> Result<&[Scored]> {
        // In a sentence, which form of a word was used says little, so they are scored together.
        let wanted = if query.is_question { wanted.max(Closeness::Prefix) } else { wanted };
        let levels =
            [Closeness::Exact, Closeness::Prefix, Closeness::Substring, Closeness::Subsequence];
        let (done, mut matches, mut scored) = match self.found.take() {
            Some((done, matches, scored)) => (Some(done), matches, scored),
            None => (None, Matches::for_terms(query.terms.len()), Vec::new()),
        };
        let mut added = false;
        for closeness in levels.into_iter().filter(|level| Some(*level) > done && *level <= wanted)
        {
            for term in 0..query.terms.len() {
                let alternatives = self.alternatives(query, term, closeness)?;
                if alternatives.is_empty() {
                    continue;
                }
                let postings = self.matching(Table::Conversation, &IndexQuery::Or(alternatives))?;
                self.known.extend((!postings.is_empty()).then_some(term));
                added |= !postings.is_empty();
                matches.add(term, closeness, &postings);
            }
        }
        if added {
            scored = matches.score(self.corpus);
        }
        Ok(&self.found.insert((done.map_or(wanted, |done| done.max(wanted)), matches, scored)).2)
    }

    /// Finds a term as it was typed, or with this closeness.
    fn any_of(&mut self, query: &Query, term: usize, closeness: Closeness) -> Result<IndexQuery> {
        let mut alternatives = self.alternatives(query, term, Closeness::Exact)?;
        if closeness != Closeness::Exact {
            alternatives.extend(self.alternatives(query, term, closeness)?);
        }
        Ok(IndexQuery::Or(alternatives))
    }

    /// The ways to find a term with just this closeness. There may be none.
    fn alternatives(
        &mut self,
        query: &Query,
        number: usize,
        closeness: Closeness,
    ) -> Result<Vec<IndexQuery>> {
        if let Some(known) = self.alternatives.get(&(number, closeness)) {
            return Ok(known.clone());
        }
        let term = &query.terms[number];
        // The words of a sentence are whole, except for one that is still being typed or is unknown.
        let loose = !query.is_question || !self.known.contains(&number);
        let typing = number + 1 == query.terms.len() && query.is_unfinished;
        let mut ways = Vec::new();
        match closeness {
            Closeness::Exact => ways.push(term.exact()),
            Closeness::Prefix => {
                let as_start = (loose || typing) && !term.is_open();
                ways.extend(as_start.then(|| term.prefix()).into_iter().chain(term.split()));
            }
            _ if !loose => return Ok(ways),
            _ => {}
        }
        self.highlighter.add_term(number, term, ways.contains(&term.prefix()));
        let words = self.similar_words(term, closeness)?;
        ways.extend(words.iter().map(|word| IndexQuery::Phrase(vec![word.clone()])));
        self.highlighter.add_words(number, words);
        self.alternatives.insert((number, closeness), ways.clone());
        Ok(ways)
    }

    /// The words of the conversations that a term stands for with this closeness.
    fn similar_words(&self, term: &Term, closeness: Closeness) -> Result<Vec<String>> {
        let Some(word) = term.word().filter(|word| word.chars().count() >= 3) else {
            return Ok(Vec::new());
        };
        let words = |query: WordQuery<'_>, limit| self.index.words(query, limit);
        Ok(match closeness {
            Closeness::Exact => Vec::new(),
            Closeness::Prefix => match stem_start(word) {
                Some(start) => {
                    same_stem(word, words(WordQuery::Prefix(&start), MAX_STEM_CANDIDATES)?)
                }
                None => Vec::new(),
            },
            Closeness::Substring => words(WordQuery::Substring(word), MAX_SIMILAR_WORDS)?,
            // An abbreviation starts as its word does, and keeps a fair part of it.
            Closeness::Subsequence => {
                let mut words = words(WordQuery::Subsequence(word), MAX_SIMILAR_WORDS)?;
                words.retain(|other| other.len() <= 4 * word.len());
                words
            }
        })
    }
}
