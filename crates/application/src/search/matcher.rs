//! Asks the index where a query's terms are, and has the matches scored.

use std::collections::HashMap;

use hoarder_domain::search::{
    Closeness, Corpus, Fit, Highlighter, IndexQuery, Matches, PassageKey, Posting, Query, Scored,
    Table, Term, WordQuery, one_edit_from, same_stem, spellings, stem_start,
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
/// A word that this many passages have is taken as whole. Looking for all that starts with it would
/// take several times as long as the rest of the search.
const COMMON_WORD_PASSAGES: usize = 200;
/// How many of the best entries are read to see which have the query just as it was typed.
const LITERAL_CHECKS: usize = 500;

pub const EXACT: Fit = Fit::Words(Closeness::Exact);
pub const PREFIX: Fit = Fit::Words(Closeness::Prefix);

/// Looks for one query, asking the index for nothing twice.
pub struct Matcher<'a> {
    index: &'a dyn IndexReader,
    scope: &'a Scope,
    corpus: &'a Corpus,
    query: &'a Query,
    pub highlighter: Highlighter,
    /// For each term and closeness that was looked for in the conversations, the ways to find it.
    alternatives: HashMap<(usize, Closeness), Vec<IndexQuery>>,
    /// What has been found in the conversations so far, and in how many passages for each term.
    matches: Matches,
    counts: Vec<usize>,
    /// The terms that were too common to be looked for as the starts of words.
    taken_as_whole: Vec<usize>,
    /// What [`Self::exact_output`] gave.
    exact_output: Option<Vec<Posting>>,
}

impl<'a> Matcher<'a> {
    pub fn new(
        index: &'a dyn IndexReader,
        scope: &'a Scope,
        corpus: &'a Corpus,
        query: &'a Query,
    ) -> Self {
        Self {
            index,
            scope,
            corpus,
            query,
            highlighter: Highlighter::default(),
            alternatives: HashMap::new(),
            matches: Matches::for_terms(query.terms.len()),
            counts: vec![0; query.terms.len()],
            taken_as_whole: Vec::new(),
            exact_output: None,
        }
    }

    /// Every entry whose conversation text has any of the terms.
    pub fn conversation(&mut self) -> Result<Vec<Scored>> {
        self.highlighter.prefer(self.query.literal.clone());
        for term in 0..self.query.terms.len() {
            self.look_for(term, Closeness::Exact)?;
            self.look_for(term, Closeness::Prefix)?;
            // A word that nobody said may be misspelt, unless the query is found in output as it is.
            if self.counts[term] == 0 && self.exact_output()?.is_empty() {
                let is_corrected = self.look_for(term, Closeness::Typo)?;
                if !is_corrected && !self.look_for(term, Closeness::Substring)? {
                    self.look_for(term, Closeness::Subsequence)?;
                }
            }
        }
        let mut scored = self.matches.score(self.corpus);
        if let Some(phrase) = &self.query.phrase
            && scored.iter().any(|entry| entry.fit == EXACT)
        {
            let postings = self.matching(Table::Conversation, &phrase.exact())?;
            for entry in scored.iter_mut().filter(|entry| entry.fit == EXACT) {
                if has_entry(&postings, entry) {
                    entry.fit = Fit::Phrase;
                }
            }
        }
        scored.iter_mut().for_each(|entry| entry.score += Scored::bonus(self.query, entry.fit));
        if self.query.literal.is_some() {
            self.reward_literals(&mut scored)?;
        }
        Ok(scored)
    }

    /// The entries whose conversation text has every term, if terms may match as loosely as this.
    pub fn similar(&mut self, closeness: Closeness) -> Result<Vec<Scored>> {
        let mut is_any_found = false;
        for term in 0..self.query.terms.len() {
            is_any_found |= self.look_for(term, closeness)?;
        }
        Ok(if is_any_found { self.with_closeness(closeness) } else { Vec::new() })
    }

    /// The same if common words may be the starts of longer ones too, unless the query has none.
    pub fn longer_words(&mut self) -> Result<Option<Vec<Scored>>> {
        if self.taken_as_whole.is_empty() {
            return Ok(None);
        }
        for number in std::mem::take(&mut self.taken_as_whole) {
            let term = &self.query.terms[number];
            self.matches.add(number, Closeness::Prefix, self.passages(&term.prefix())?);
            self.highlighter.add_term(number, term, true);
            self.alternatives.entry((number, Closeness::Prefix)).or_default().push(term.prefix());
        }
        Ok(Some(self.with_closeness(Closeness::Prefix)))
    }

    /// The output that matches with this fit or better. It follows [`Self::conversation`].
    pub fn output(&mut self, fit: Fit) -> Result<Vec<Scored>> {
        let postings = match (fit, &self.query.phrase) {
            (Fit::Phrase, Some(phrase)) if !self.exact_output()?.is_empty() => {
                self.matching(Table::Output, &phrase.exact())?
            }
            (Fit::Phrase, _) => Vec::new(),
            (EXACT, _) => self.exact_output()?.to_vec(),
            _ => {
                let any_form = |term| {
                    let levels = [Closeness::Exact, Closeness::Prefix].into_iter();
                    let ways = levels.flat_map(|level| &self.alternatives[&(term, level)]);
                    IndexQuery::Or(ways.cloned().collect())
                };
                let all = IndexQuery::And((0..self.query.terms.len()).map(any_form).collect());
                let (mut postings, exact) =
                    (self.matching(Table::Output, &all)?, self.exact_output()?);
                postings.retain(|posting| exact.binary_search(posting).is_err());
                postings
            }
        };
        Ok(Scored::of_output(self.query, fit, &postings, self.corpus))
    }

    /// The output that has any of the terms.
    pub fn partial_output(&self) -> Result<Vec<Scored>> {
        let mut matches = Matches::for_terms(self.query.terms.len());
        for (number, term) in self.query.terms.iter().enumerate() {
            let postings = self.matching(Table::Output, &term.exact())?;
            matches.add(number, Closeness::Exact, postings.into_iter().map(PassageKey::from));
        }
        let scored = matches.score(self.corpus).into_iter();
        Ok(scored.map(|entry| Scored { fit: Fit::Partial, ..entry }).collect())
    }

    /// The matches, in one table, of a query in the index's own syntax.
    pub fn syntax(&mut self, query: &str, table: Table) -> Result<Vec<Scored>> {
        let SyntaxMatches { mut postings, phrases } = self.index.matching_syntax(table, query)?;
        postings.retain(|posting| self.scope.admits(table, *posting));
        for (number, (term, is_prefix)) in phrases.iter().enumerate() {
            self.highlighter.add_term(number, term, *is_prefix);
        }
        if table == Table::Output || postings.is_empty() || phrases.len() > Matches::MAX_TERMS {
            return Ok(Scored::of_equals(EXACT, &postings, self.corpus));
        }
        let mut matches = Matches::for_terms(phrases.len());
        for (number, (term, is_prefix)) in phrases.iter().enumerate() {
            let query = if *is_prefix { term.prefix() } else { term.exact() };
            matches.add(number, Closeness::Exact, self.passages(&query)?);
        }
        let scored = matches.score(self.corpus);
        // A phrase that runs from one passage into the next has no score, but it does match.
        let with_score = |posting: Posting| {
            let found =
                scored.binary_search_by_key(&posting.entry(), |entry| entry.posting.entry());
            Scored { posting, score: found.map_or(0.0, |at| scored[at].score), fit: EXACT }
        };
        Ok(postings.into_iter().map(with_score).collect())
    }

    /// The matches of a query that has only marks, such as `=>`.
    pub fn marks(&mut self) -> Result<Vec<Scored>> {
        self.highlighter.prefer(self.query.literal.clone());
        let mut keys = Vec::new();
        for spelling in self.query.literal.iter().flat_map(|literal| spellings(literal)) {
            keys.extend(self.index.containing(&spelling, self.scope.intermediate)?);
        }
        let keys = keys.into_iter().filter(|key| self.scope.has(*key));
        let postings: Vec<_> = keys.map(|key| Posting::new(key, false, 1)).collect();
        Ok(Scored::of_equals(EXACT, &postings, self.corpus))
    }

    fn with_closeness(&mut self, closeness: Closeness) -> Vec<Scored> {
        let mut scored = self.matches.score(self.corpus);
        scored.retain(|entry| entry.fit == Fit::Words(closeness));
        scored
    }

    fn matching(&self, table: Table, query: &IndexQuery) -> Result<Vec<Posting>> {
        let mut postings = self.index.matching(table, query)?;
        postings.retain(|posting| self.scope.admits(table, *posting));
        Ok(postings)
    }

    fn passages(&self, query: &IndexQuery) -> Result<Vec<PassageKey>> {
        let mut passages = self.index.passages(query)?;
        passages.retain(|passage| self.scope.admits(Table::Conversation, passage.posting()));
        Ok(passages)
    }

    /// The output that has every term as it was typed.
    fn exact_output(&mut self) -> Result<&[Posting]> {
        let all = || IndexQuery::And(self.query.terms.iter().map(Term::exact).collect());
        let known = self.exact_output.take();
        let postings = known.map_or_else(|| self.matching(Table::Output, &all()), Ok)?;
        Ok(self.exact_output.insert(postings))
    }

    fn reward_literals(&self, scored: &mut [Scored]) -> Result<()> {
        let mut exact: Vec<_> = scored.iter_mut().filter(|entry| entry.fit <= EXACT).collect();
        exact.sort_by(|a, b| b.score.total_cmp(&a.score));
        for entry in exact.into_iter().take(LITERAL_CHECKS) {
            let text = self.index.entry(entry.posting.entry())?.text.unwrap_or_default();
            if self.highlighter.literal_in(&text).is_some() {
                entry.score += Scored::LITERAL_BONUS;
            }
        }
        Ok(())
    }

    /// Adds the passages that have a term with just this closeness, and says whether any are new.
    fn look_for(&mut self, number: usize, closeness: Closeness) -> Result<bool> {
        if self.alternatives.contains_key(&(number, closeness)) {
            return Ok(false);
        }
        let ways = self.ways_to_find(number, closeness)?;
        let passages = match ways.is_empty() {
            true => Vec::new(),
            false => self.passages(&IndexQuery::Or(ways.clone()))?,
        };
        let is_found = !passages.is_empty();
        self.counts[number] += passages.len();
        self.matches.add(number, closeness, passages);
        self.alternatives.insert((number, closeness), ways);
        Ok(is_found)
    }

    /// The ways to find a term with just this closeness. There may be none.
    fn ways_to_find(&mut self, number: usize, closeness: Closeness) -> Result<Vec<IndexQuery>> {
        let (query, term) = (self.query, &self.query.terms[number]);
        // The words of a sentence are whole, except for one that is still being typed or is unknown.
        let loose = !query.is_question || self.counts[number] == 0;
        let typing = number + 1 == query.terms.len() && query.is_unfinished;
        let mut as_start = closeness == Closeness::Prefix && (loose || typing) && !term.is_open();
        if as_start && self.counts[number] >= COMMON_WORD_PASSAGES {
            self.taken_as_whole.push(number);
            as_start = false;
        }
        let mut ways = Vec::new();
        match closeness {
            Closeness::Exact => ways.push(term.exact()),
            Closeness::Prefix => {
                ways.extend(as_start.then(|| term.prefix()).into_iter().chain(term.split()));
            }
            _ if !loose => return Ok(ways),
            _ => {}
        }
        self.highlighter.add_term(number, term, as_start);
        let mut words = self.similar_words(term, closeness)?;
        words.retain(|word| !(as_start && word.starts_with(&term.tokens[0])));
        ways.extend(words.iter().map(|word| IndexQuery::Phrase(vec![word.clone()])));
        self.highlighter.add_words(number, words);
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
            Closeness::Typo => words(WordQuery::Among(&one_edit_from(word)), MAX_SIMILAR_WORDS)?,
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

fn has_entry(postings: &[Posting], entry: &Scored) -> bool {
    postings.binary_search_by_key(&entry.posting.entry(), |posting| posting.entry()).is_ok()
}
