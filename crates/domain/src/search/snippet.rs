//! The part of a text that shows why it was found.

use std::{collections::HashMap, ops::Range};

use super::{
    Term,
    composed::{find_composed, map_to_original},
    tokenizer::{escape_length, tokenize},
};
use crate::affects_terminal;

/// About how many bytes a snippet has.
const WIDTH: usize = 180;
/// A snippet is chosen from at most this many matches.
const MAX_MATCHES: usize = 2000;

/// One line of text, free of control codes, with its matches.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snippet {
    /// The text, with `…` where it was cut.
    pub text: String,
    /// The bytes of it that match, in order.
    pub highlights: Vec<Range<usize>>,
}

impl Snippet {
    /// The text with each match between two marks.
    pub fn marked(&self, open: &str, close: &str) -> String {
        let (mut marked, mut end) = (String::new(), 0);
        for range in &self.highlights {
            marked.extend([&self.text[end..range.start], open, &self.text[range.clone()], close]);
            end = range.end;
        }
        marked + &self.text[end..]
    }

    /// The part of `text` around the first of `matches`, which are in order.
    pub fn around(text: &str, matches: &[Range<usize>]) -> Self {
        let first = matches.first().map_or(0, |range| range.start);
        let start = first.saturating_sub(WIDTH / 4).min(text.len().saturating_sub(WIDTH));
        let mut start = text.floor_char_boundary(start);
        let mut end = text.ceil_char_boundary(start + WIDTH);
        if start > 0 {
            start += text[start..first].find(char::is_whitespace).unwrap_or(0);
        }
        let last =
            matches.iter().map(|range| range.end).rfind(|at| *at <= end).unwrap_or(end).max(start);
        if end < text.len() {
            end = text[last..end].rfind(char::is_whitespace).map_or(end, |space| last + space);
        }

        let mut snippet = Self::default();
        snippet.text.extend((start > 0).then_some('…'));
        let mut at = start;
        for range in matches.iter().filter(|range| range.start < end) {
            let (from, to) = (range.start.max(at), range.end.clamp(at, end));
            snippet.push(&text[at..from]);
            let before = snippet.text.len();
            snippet.push(&text[from..to]);
            match snippet.highlights.last_mut() {
                Some(previous) if previous.end == before => previous.end = snippet.text.len(),
                _ => snippet.highlights.push(before..snippet.text.len()),
            }
            at = to;
        }
        snippet.push(&text[at..end]);
        let highlighted = snippet.highlights.last().map_or(0, |range| range.end);
        snippet.text.truncate(snippet.text.trim_end().len().max(highlighted));
        snippet.text.extend((!text[end..].trim_start().is_empty()).then_some('…'));
        snippet
    }

    /// What was `found` in `line` with what surrounds it, cut to a few hundred characters.
    pub fn of_line(line: &str, found: Range<usize>) -> Self {
        let indent = (line.len() - line.trim_start().len()).min(found.start);
        let start = line[..found.start].char_indices().rev().nth(80).map_or(0, |(at, _)| at);
        let (start, rest) = (start.max(indent), &line[found.start..]);
        let end = found.start + rest.char_indices().nth(240).map_or(rest.len(), |(at, _)| at);
        let mark = |cut| if cut { "…" } else { "" };
        let (before, after) = (mark(start > indent), mark(end < line.len()));
        let moved = |at: usize| at.min(end) - start + before.len();
        let highlight =
            Some(moved(found.start)..moved(found.end)).filter(|range| !range.is_empty());
        let text = format!("{before}{}{after}", &line[start..end]);
        Self { text, highlights: highlight.into_iter().collect() }
    }

    /// Adds text, with terminal codes dropped and all white space as one space.
    fn push(&mut self, mut text: &str) {
        while let Some(c) = text.chars().next() {
            if !(c.is_whitespace() || affects_terminal(c)) {
                self.text.push(c);
            } else if c != '\x1b' && !self.text.is_empty() && !self.text.ends_with([' ', '…']) {
                self.text.push(' ');
            }
            text = &text[if c == '\x1b' { escape_length(text.as_bytes()) } else { c.len_utf8() }..];
        }
    }
}

/// Finds a query's words in a text.
#[derive(Clone, Debug, Default)]
pub struct Highlighter {
    /// Each with the number of its term.
    words: HashMap<String, usize>,
    starts: Vec<(String, usize)>,
    /// Terms of several tokens, which count only in a row.
    phrases: Vec<(Vec<String>, usize)>,
    literal: Option<String>,
}

impl Highlighter {
    /// Looks for a term, and with `as_start` for whatever starts with it.
    pub fn add_term(&mut self, number: usize, term: &Term, as_start: bool) {
        match term.tokens.as_slice() {
            [word] if as_start || term.is_open() => self.starts.push((word.clone(), number)),
            [word] => self.add_words(number, [word.clone()]),
            tokens => self.phrases.push((tokens.to_vec(), number)),
        }
        if !term.parts.is_empty() {
            self.phrases.push((term.parts.clone(), number));
        }
    }

    /// Looks for other words that stand for a term.
    pub fn add_words(&mut self, number: usize, words: impl IntoIterator<Item = String>) {
        self.words.extend(words.into_iter().map(|word| (word, number)));
    }

    /// Prefers a place where the query stands exactly as it was typed.
    pub fn prefer(&mut self, literal: Option<String>) {
        self.literal = literal;
    }

    /// Where `text` has the query exactly as it was typed, but for case and composition.
    pub fn literal_in(&self, text: &str) -> Option<Range<usize>> {
        let literal = self.literal.as_ref()?.to_ascii_lowercase();
        find_composed(text, |text| {
            text.to_ascii_lowercase().find(&literal).map(|start| start..start + literal.len())
        })
    }

    /// The stretch of `text` with the most terms in it.
    pub fn snippet(&self, text: &str) -> Snippet {
        if let Some(literal) = self.literal_in(text) {
            return Snippet::around(text, &[literal]);
        }
        let matches = self.matches(text);
        let terms_from = |index: usize| {
            let reach = matches[index].0.start + WIDTH * 3 / 4;
            let near = matches[index..].iter().take_while(|(range, _)| range.end <= reach);
            near.fold(0u64, |terms, (_, term)| terms | 1 << (term % 64)).count_ones()
        };
        let best = (0..matches.len()).rev().max_by_key(|&index| terms_from(index)).unwrap_or(0);
        let ranges: Vec<_> = matches.into_iter().skip(best).map(|(range, _)| range).collect();
        Snippet::around(text, &ranges)
    }

    fn matches(&self, text: &str) -> Vec<(Range<usize>, usize)> {
        let mut matches = Vec::new();
        // For each phrase, where the tokens that have matched so far begin and how many they are.
        let mut begun = vec![Vec::<(usize, usize, usize)>::new(); self.phrases.len()];
        tokenize(text, |token, _, range| {
            if matches.len() >= MAX_MATCHES {
                return;
            }
            let start = || {
                self.starts.iter().find(|(start, _)| token.starts_with(start)).map(|(_, term)| term)
            };
            matches.extend(self.words.get(token).or_else(start).map(|term| (range.clone(), *term)));
            for ((tokens, term), begun) in self.phrases.iter().zip(&mut begun) {
                begun.push((range.start, range.end, 0));
                begun.retain_mut(|(start, end, count)| {
                    let is_last = *count + 1 == tokens.len();
                    if !(token == tokens[*count] || (is_last && token.starts_with(&tokens[*count])))
                    {
                        // The parts of a word come between it and the next word.
                        return *count > 0 && range.end <= *end;
                    }
                    matches.extend(is_last.then_some((*start..range.end, *term)));
                    (*end, *count) = (range.end, *count + 1);
                    !is_last
                });
            }
        });
        map_to_original(text, matches.iter_mut().map(|(range, _)| range));
        matches.sort_by_key(|(range, _)| (range.start, range.end));
        matches
    }
}
