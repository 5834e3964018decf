//! The ways in which a query can match, from the best to the loosest.
//!
//! All results of a stage come before those of the next, so a search stops as soon as its page is
//! full, and the costly stages seldom run.

use std::collections::{HashMap, HashSet};

use hoarder_domain::search::{
    Closeness, Corpus, FtsQuery, Highlighter, Matches, Posting, Query, Scored, Table, Term,
    same_stem, stem_start,
};

use super::scope::Scope;
use crate::{Result, index::ports::IndexReader};

/// How many words of the conversations one term may stand for.
const MAX_STAND_INS: usize = 64;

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
    /// For each term and closeness, the expression that finds it so.
    expressions: HashMap<(usize, Closeness), Option<String>>,
    /// The conversation's matches, up to the closeness that has been looked for, and their scores.
    found: Option<(Closeness, Matches, Vec<Scored>)>,
    /// For each term, whether the conversations have it at all so far.
    known: HashSet<usize>,
}

impl<'a> Matcher<'a> {
    pub fn new(index: &'a dyn IndexReader, scope: &'a Scope, corpus: &'a Corpus) -> Self {
        let (highlighter, expressions, known) = Default::default();
        Self { index, scope, corpus, highlighter, expressions, found: None, known }
    }

    pub fn stage(&mut self, query: &Query, table: Table, fit: Fit) -> Result<Vec<Scored>> {
        let only = |scored: &[Scored], keep: &dyn Fn(&Scored) -> bool| {
            scored.iter().filter(|it| keep(it)).copied().collect()
        };
        Ok(match (table, fit) {
            (_, Fit::Phrase) => {
                let Some(phrase) = &query.phrase else { return Ok(Vec::new()) };
                let postings = self.matching(table, &phrase.exact())?;
                match table {
                    _ if postings.is_empty() => Vec::new(),
                    Table::Output => self.alike(&postings),
                    Table::Conversation => {
                        only(self.conversation(query, Closeness::Exact)?, &|it| {
                            postings.binary_search(&it.posting).is_ok()
                        })
                    }
                }
            }
            (Table::Conversation, Fit::Words(closeness)) => {
                only(self.conversation(query, closeness)?, &|it| {
                    it.whole.is_some_and(|it| it <= closeness)
                })
            }
            (Table::Conversation, Fit::Spread) => {
                only(self.conversation(query, Closeness::Prefix)?, &|it| it.whole_session)
            }
            (Table::Conversation, _) => self.conversation(query, Closeness::Prefix)?.to_vec(),
            (Table::Output, Fit::Words(closeness)) => {
                let each: Result<Vec<_>> = (0..query.terms.len())
                    .map(|term| self.any_of(query, term, closeness))
                    .collect();
                let postings = self.matching(table, &each?.join(" AND "))?;
                self.alike(&postings)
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

    /// The one stage of an FTS5 query in a table.
    pub fn fts(&mut self, query: &FtsQuery, table: Table) -> Result<Vec<Scored>> {
        let postings = self.matching(table, &query.expression)?;
        for (number, (term, starred)) in query.phrases.iter().enumerate() {
            self.highlighter.add_term(number, term, *starred);
        }
        if table == Table::Output || postings.is_empty() || query.phrases.len() > 64 {
            return Ok(self.alike(&postings));
        }
        let mut matches = Matches::for_terms(query.phrases.len());
        for (number, (term, starred)) in query.phrases.iter().enumerate() {
            let expression = if *starred { term.prefix() } else { term.exact() };
            matches.add(number, Closeness::Exact, &self.matching(table, &expression)?);
        }
        let mut scored = matches.score(self.corpus);
        scored.retain(|it| postings.binary_search(&it.posting).is_ok());
        Ok(scored)
    }

    /// The stage of a query that has only marks, such as `=>`.
    pub fn marks(&self, literal: &str) -> Result<Vec<Scored>> {
        let keys = self
            .index
            .containing(literal, self.scope.intermediate)?
            .into_iter()
            .filter(|key| self.scope.has(*key));
        Ok(self.alike(&keys.map(|key| Posting::new(key, false, 1)).collect::<Vec<_>>()))
    }

    fn matching(&self, table: Table, expression: &str) -> Result<Vec<Posting>> {
        let mut postings = self.index.matching(table, expression)?;
        postings.retain(|posting| self.scope.admits(table, *posting));
        Ok(postings)
    }

    /// Scores documents that all match alike: the shorter, and the more of them together, the better.
    fn alike(&self, postings: &[Posting]) -> Vec<Scored> {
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
        for closeness in levels.into_iter().filter(|it| Some(*it) > done && *it <= wanted) {
            for term in 0..query.terms.len() {
                let Some(expression) = self.expression(query, term, closeness)? else { continue };
                let postings = self.matching(Table::Conversation, &expression)?;
                self.known.extend((!postings.is_empty()).then_some(term));
                added |= !postings.is_empty();
                matches.add(term, closeness, &postings);
            }
        }
        if added {
            scored = matches.score(self.corpus);
        }
        Ok(&self.found.insert((done.map_or(wanted, |it| it.max(wanted)), matches, scored)).2)
    }

    /// The expression that finds a term at least this closely.
    fn any_of(&mut self, query: &Query, term: usize, closeness: Closeness) -> Result<String> {
        let exact = self.expression(query, term, Closeness::Exact)?;
        let looser = if closeness == Closeness::Exact {
            None
        } else {
            self.expression(query, term, closeness)?
        };
        Ok(format!("({})", exact.into_iter().chain(looser).collect::<Vec<_>>().join(" OR ")))
    }

    /// The expression that finds a term with just this closeness, if it has one.
    fn expression(
        &mut self,
        query: &Query,
        number: usize,
        closeness: Closeness,
    ) -> Result<Option<String>> {
        if let Some(known) = self.expressions.get(&(number, closeness)) {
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
            _ if !loose => return Ok(None),
            _ => {}
        }
        self.highlighter.add_term(number, term, ways.contains(&term.prefix()));
        let words = self.stand_ins(term, closeness)?;
        ways.extend(words.iter().map(|word| format!("\"{word}\"")));
        self.highlighter.add_words(number, words);

        let expression = (!ways.is_empty()).then(|| ways.join(" OR "));
        self.expressions.insert((number, closeness), expression.clone());
        Ok(expression)
    }

    /// The words of the conversations that a term stands for with this closeness.
    fn stand_ins(&self, term: &Term, closeness: Closeness) -> Result<Vec<String>> {
        let Some(word) = term.word().filter(|word| word.chars().count() >= 3) else {
            return Ok(Vec::new());
        };
        Ok(match closeness {
            Closeness::Exact => Vec::new(),
            Closeness::Prefix => match stem_start(word) {
                Some(start) => same_stem(word, self.index.words(&format!("{start}*"), 2000)?),
                None => Vec::new(),
            },
            Closeness::Substring => self.index.words(&format!("?*{word}*"), MAX_STAND_INS)?,
            // An abbreviation starts as its word does, and keeps a fair part of it.
            Closeness::Subsequence => {
                let pattern: String = word.chars().flat_map(|letter| [letter, '*']).collect();
                let mut words = self.index.words(&pattern, MAX_STAND_INS)?;
                words.retain(|other| other.len() <= 4 * word.len());
                words
            }
        })
    }
}
