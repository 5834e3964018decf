//! A plain query: any text at all, with no syntax to get wrong.

use super::{
    compose,
    stop_words::is_stop_word,
    tokenizer::{Kind, english_stem, tokenize},
};

/// More terms would only make a search slower.
const MAX_TERMS: usize = 32;
const MAX_TOKENS: usize = 64;
const MIN_TYPO_LETTERS: usize = 4;

/// How well a word was matched, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Closeness {
    /// As it was typed.
    Exact,
    /// As the start of a word, or in another form such as its plural.
    Prefix,
    /// With one letter added, dropped or changed, or two swapped.
    Typo,
    /// Inside a word.
    Substring,
    /// As letters of a word, in order.
    Subsequence,
}

impl Closeness {
    pub(super) const ALL: [Self; 5] =
        [Self::Exact, Self::Prefix, Self::Typo, Self::Substring, Self::Subsequence];
}

/// What one word of a query must match. `src/a.rs` is one term of three tokens.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    /// Its tokens, which must stand together.
    pub tokens: Vec<String>,
    /// The parts of a lone identifier, by which `parseConfig` also finds `parse_config`.
    pub parts: Vec<String>,
    /// It ends in a single unspaced character, which may begin a pair.
    open: bool,
    /// It is in a script without spaces, where every match is already a substring.
    unspaced: bool,
}

impl Term {
    /// The term for `text`, if that has a word in it.
    pub fn of(text: &str) -> Option<Self> {
        let (mut tokens, mut parts, mut kinds) = (Vec::new(), Vec::new(), Vec::new());
        tokenize(text, |token, kind, _| match kind {
            Kind::Part => parts.push(token.to_owned()),
            _ if tokens.len() == MAX_TOKENS => {}
            _ => {
                tokens.push(token.to_owned());
                kinds.push(kind);
            }
        });
        // In the text, more may follow the last pair.
        if kinds.ends_with(&[Kind::Pair, Kind::Last]) {
            tokens.pop();
            kinds.pop();
        }
        let last = *kinds.last()?;
        parts.retain(|_| tokens.len() == 1);
        Some(Self { tokens, parts, open: last == Kind::Last, unspaced: last != Kind::Word })
    }

    /// Its one word, if it is one and other forms of it could be looked for.
    pub fn word(&self) -> Option<&str> {
        match self.tokens.as_slice() {
            [word] if !self.unspaced => Some(word),
            _ => None,
        }
    }

    /// Whether its last token may be the start of a longer one.
    pub fn is_open(&self) -> bool {
        self.open
    }

    /// Finds it as it was typed.
    pub fn exact(&self) -> IndexQuery {
        if self.open { self.prefix() } else { IndexQuery::Phrase(self.tokens.clone()) }
    }

    /// Finds whatever starts with it.
    pub fn prefix(&self) -> IndexQuery {
        IndexQuery::Prefix(self.tokens.clone())
    }

    /// Finds its parts in a row, if it has parts.
    pub fn split(&self) -> Option<IndexQuery> {
        (!self.parts.is_empty()).then(|| IndexQuery::Phrase(self.parts.clone()))
    }
}

/// Asks the index for documents. None of its lists is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum IndexQuery {
    /// These tokens in a row.
    Phrase(Vec<String>),
    /// These tokens in a row, where the last may be the start of a longer one.
    Prefix(Vec<String>),
    /// All of these.
    And(Vec<IndexQuery>),
    /// Any of these.
    Or(Vec<IndexQuery>),
}

impl IndexQuery {
    /// The words of `text` in a row, if it has any.
    pub fn phrase(text: &str) -> Option<Self> {
        Some(super::whole_words(text)).filter(|words| !words.is_empty()).map(Self::Phrase)
    }

    /// The same, but the tokens of a phrase may stand anywhere.
    pub fn in_any_order(&self) -> Self {
        let each = |queries: &[Self]| queries.iter().map(Self::in_any_order).collect();
        let alone = |token: &String| Self::Phrase(vec![token.clone()]);
        match self {
            Self::Phrase(tokens) | Self::Prefix(tokens) if tokens.len() == 1 => self.clone(),
            Self::Phrase(tokens) => Self::And(tokens.iter().map(alone).collect()),
            Self::Prefix(tokens) => {
                let (whole, last) = tokens.split_at(tokens.len() - 1);
                Self::And(whole.iter().map(alone).chain([Self::Prefix(last.to_vec())]).collect())
            }
            Self::And(queries) => Self::And(each(queries)),
            Self::Or(queries) => Self::Or(each(queries)),
        }
    }
}

/// Asks the index for the words that resemble a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordQuery<'a> {
    /// Those that start with it.
    Prefix(&'a str),
    /// Those that have it anywhere after their first letter.
    Substring(&'a str),
    /// Those that start with its first letter, and have its other letters in order.
    Subsequence(&'a str),
    /// Those that are in this list.
    Among(&'a [String]),
}

/// A plain query.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Query {
    /// What must match. Words such as "the" are left out, unless there are no others.
    pub terms: Vec<Term>,
    /// All of it in a row, if it has several words.
    pub phrase: Option<Term>,
    /// It reads as a sentence, of which the answer may hold only a part.
    pub is_question: bool,
    /// Its last word may be only the start of one.
    pub is_unfinished: bool,
    /// The whole query, composed, if it has marks that tokens drop, as in `--force` and `c++`.
    pub literal: Option<String>,
}

impl Query {
    /// Never fails. A query of nothing but marks has no terms, only a literal.
    pub fn parse(text: &str) -> Self {
        let text = &*compose(text.trim());
        let words = text.split_whitespace().map(without_contraction).filter_map(Term::of);
        let words: Vec<_> = words.take(4 * MAX_TERMS).collect();
        let is_filler = |term: &Term| term.word().is_some_and(is_stop_word);
        let mut terms = Vec::<Term>::new();
        for term in words.iter().filter(|term| !is_filler(term) || words.iter().all(is_filler)) {
            if terms.len() < MAX_TERMS && !terms.iter().any(|known| known.tokens == term.tokens) {
                terms.push(term.clone());
            }
        }
        let asks = text.ends_with(['?', '？']);
        let marked = text.chars().any(|c| !c.is_alphanumeric() && !c.is_whitespace());
        Self {
            is_question: terms.len() > 1 && (asks || terms.len() > 2 || terms.len() < words.len()),
            is_unfinished: text.ends_with(char::is_alphanumeric),
            phrase: Term::of(text).filter(|_| words.len() > 1),
            literal: (marked && !(asks && words.len() > 1)).then(|| text.to_owned()),
            terms,
        }
    }

    /// Whether a model of English can tell what it means. To such a model, every hash is like any
    /// other, and so is all text in another script.
    pub fn has_meaning(&self) -> bool {
        let is_plain = |word: &&str| word.bytes().all(|byte| byte.is_ascii_alphabetic());
        let plain = self.terms.iter().filter_map(Term::word).filter(is_plain).count();
        plain > 0 && 2 * plain >= self.terms.len()
    }
}

/// `Ada's` and `didn't` as `Ada` and `didn`.
fn without_contraction(word: &str) -> &str {
    const ENDINGS: [&str; 7] = ["s", "t", "d", "m", "ll", "re", "ve"];
    let is_contraction = |end: &str| ENDINGS.contains(&end.trim_end_matches(['?', '.', ',', '!']));
    word.rsplit_once(['\'', '’'])
        .filter(|(start, end)| !start.is_empty() && is_contraction(end))
        .map_or(word, |(start, _)| start)
}

/// What all the English forms of `word` start with, if it can have others.
pub fn stem_start(word: &str) -> Option<String> {
    if word.len() < 3 || !word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return None;
    }
    // A stem can end in a letter that some forms lack: `studi` of `study`, `make` of `making`.
    let stem = english_stem(word);
    Some(stem.strip_suffix(['i', 'e']).filter(|start| start.len() > 1).unwrap_or(&stem).to_owned())
}

/// What `word` may be a typo of. Nearly every short word is one edit from another, and a number that
/// differs by a digit is another number, so those have none.
pub fn one_edit_from(word: &str) -> Vec<String> {
    let letters: Vec<_> = word.chars().collect();
    if letters.len() < MIN_TYPO_LETTERS || !letters.iter().all(|letter| letter.is_alphabetic()) {
        return Vec::new();
    }
    let alphabet = if matches!(letters[0], 'а'..='я') { 'а'..='я' } else { 'a'..='z' };
    let mut edits = Vec::new();
    for at in 0..=letters.len() {
        let (before, after) = letters.split_at(at);
        let mut add = |middle: &[char], skipped: usize| {
            let rest = after.get(skipped..);
            edits.extend(rest.map(|rest| before.iter().chain(middle).chain(rest).collect()));
        };
        add(&[], 1);
        if let [first, second, ..] = after {
            add(&[*second, *first], 2);
        }
        for letter in alphabet.clone() {
            add(&[letter], 0);
            add(&[letter], 1);
        }
    }
    edits.retain(|edit: &String| edit != word);
    edits
}

/// Those of `candidates` that are other English forms of `word`.
pub fn same_stem(word: &str, mut candidates: Vec<String>) -> Vec<String> {
    let stem = english_stem(word);
    candidates.retain(|other| {
        other != word && other.len() <= stem.len() + 8 && english_stem(other) == stem
    });
    candidates
}
