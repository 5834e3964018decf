//! The user's own sentences, which recall gives when no memory fits.

use super::{
    Condition, Memory, MemoryKind, Said, Speaker,
    prompt::{Prompt, Setting, TEMPLATE_SESSIONS},
    stems::{matches_as_prefix, stems, wanted_stems},
    wording::Wording,
};
use crate::{
    Digest, Time, is_among,
    language::{Firmness, Intent, one_line},
    search::is_stop_word,
};

/// A longer sentence is too long to quote.
const MAX_SENTENCE_CHARS: usize = 500;
/// A longer prompt is mostly a plan or a template.
const SHORT_PROMPT_SENTENCES: usize = 12;

/// How likely a fallback sentence is to say something that lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Promise {
    /// Someone else may have written it.
    Pasted,
    /// It asks something.
    Question,
    /// It states or requests something.
    Statement,
    /// It says how things should be.
    Wish,
}

/// Picks the sentences of prompts that may answer one query.
pub struct Fallback {
    terms: Vec<Vec<String>>,
    by_meaning: bool,
}

impl Fallback {
    /// For this query.
    pub fn to(query: &str) -> Self {
        Self { terms: wanted_stems(query), by_meaning: false }
    }

    /// With `by_meaning`, a short prompt's sentences need none of the query's words.
    #[must_use]
    pub fn by_meaning(self, by_meaning: bool) -> Self {
        Self { by_meaning, ..self }
    }

    /// The matching sentences of a prompt, whose `text` must be masked already.
    pub fn sentences(&self, text: &str, entry: &str, at: Option<Time>) -> Vec<Said> {
        let prompt = Prompt::of(text, false);
        let said = |sentence: &str| {
            let intent = Intent::of(sentence);
            let promise = match prompt.setting(sentence) {
                Some(Setting::Pasted) => Promise::Pasted,
                _ if intent.is_question => Promise::Question,
                _ if intent.firmness == Firmness::None => Promise::Statement,
                _ => Promise::Wish,
            };
            let mut condition = prompt.condition(sentence);
            // A long prompt that was only sent again should still be found.
            if let Condition::NoTemplate { sessions, .. } = &mut condition {
                *sessions = TEMPLATE_SESSIONS;
            }
            let memory = Memory {
                kind: MemoryKind::Fact,
                text: one_line(sentence),
                speaker: Speaker::User,
                entry: entry.to_owned(),
                at,
                condition,
                former: None,
            };
            Said { fallback: Some(promise), ..memory.into() }
        };
        let takes_all = self.by_meaning && prompt.sentences.len() <= SHORT_PROMPT_SENTENCES;
        let is_worth_quoting = |sentence: &&str| {
            sentence.chars().count() <= MAX_SENTENCE_CHARS
                && !is_output(sentence)
                && (takes_all || self.matches(&stems(sentence)))
                && Wording::of(sentence).topic_words() > 0
        };
        prompt.sentences.iter().copied().filter(is_worth_quoting).map(said).collect()
    }

    /// Every sentence that a fallback could give from the masked prompt `text`, with its hash.
    pub fn all(text: &str) -> impl Iterator<Item = (Digest, &str)> {
        Prompt::of(text, false).sentences.into_iter().map(|it| (Memory::hash_of(it), it))
    }

    fn matches(&self, stems: &str) -> bool {
        let has = |wanted: &String| {
            let is_prefix = matches_as_prefix(wanted);
            stems.split(' ').any(|stem| stem == wanted || (is_prefix && stem.starts_with(wanted)))
        };
        self.terms.iter().any(|term| term.iter().all(has))
    }
}

/// Whether it is a line of a log, such as `level=INFO msg=done`, or a label, such as `Flags:`.
fn is_output(sentence: &str) -> bool {
    let settings = sentence.split(' ').filter(|word| word.contains('=')).count();
    settings > 1 || (sentence.ends_with(':') && !sentence.contains(' ')) || is_http(sentence)
}

/// Whether it is the first line or a header of an HTTP message.
fn is_http(line: &str) -> bool {
    /// The first words of the names of common headers.
    const HEADERS: &str = "accept access authorization cache connection content cookie date etag \
        expires host location pragma referrer server set strict transfer user vary www x";
    let is_version = |word: &str| word.starts_with("HTTP/");
    let is_header = line.split_once(": ").is_some_and(|(name, value)| {
        let first_word = name.split('-').next().unwrap_or_default().to_lowercase();
        let is_prose = !name.contains('-') && value.split(' ').any(is_stop_word);
        !name.contains(' ') && is_among(HEADERS, &first_word) && !is_prose
    });
    let is_status = |word: &str| word.len() == 3 && word.parse::<u16>().is_ok();
    let words: Vec<_> = line.split(' ').collect();
    is_header
        || matches!(words[..], [version, status, ..] if is_version(version) && is_status(status))
        || matches!(words[..], [_, path, version] if is_version(version) && path.starts_with('/'))
}
