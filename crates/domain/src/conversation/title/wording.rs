//! Makes a title from a text, and judges how much a title says.

use std::{collections::HashSet, sync::LazyLock};

use crate::search::is_stop_word;

const MAX_CHARS: usize = 100;
/// A longer absolute path is shown by its last part.
const MAX_PATH_CHARS: usize = 40;

/// Greetings, answers and nudges.
const FILLERS: &str = "ahead alright continue cool done go good great hello hey hi let lgtm next no \
    nope not now ok okay please proceed resume retry ship sure thank thanks try y yeah yep yes yo";
/// Words that fit the work of nearly any session.
const GENERIC: &str = "above address against bad base bit branch broken bug change changed check ci \
    code comment commit comparison current debug description diff error everything fail failed \
    failing failure feedback file find fix following get git got help implement investigate issue \
    latest lint linting local look main make master merge need new open opened plan pr problem \
    project pull push read rebase repo repository request respond review right run see staged state take \
    tell test thing think together uncommitted up update want work working wrong";

/// How much a title tells about its session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Clarity {
    /// Nothing, as in "yes", "1" or "/mode".
    Empty,
    /// The kind of work, as in "review the changes".
    Generic,
    /// What the work was on.
    Specific,
}

impl Clarity {
    pub fn of(title: &str) -> Self {
        static LISTS: LazyLock<[HashSet<&str>; 2]> =
            LazyLock::new(|| [FILLERS, GENERIC].map(|list| list.split(' ').collect()));
        let [fillers, generic] = &*LISTS;
        if title.strip_prefix('/').is_some_and(|rest| !rest.contains([' ', '/'])) {
            return Self::Empty;
        }
        let title = title.to_lowercase();
        let of_word = |word: &str| {
            let is_digit = word.len() == 1 && word.bytes().all(|c| c.is_ascii_digit());
            let singulars = [Some(word), word.strip_suffix('s'), word.strip_suffix("es")];
            if word.is_empty() || is_digit || is_stop_word(word) || fillers.contains(word) {
                Self::Empty
            } else if is_hex(word) || singulars.iter().flatten().any(|one| generic.contains(one)) {
                Self::Generic
            } else {
                Self::Specific
            }
        };
        title.split(|c: char| !c.is_alphanumeric()).map(of_word).max().unwrap_or(Self::Empty)
    }
}

/// The first line of a text, and the next lines too if the first only leads up to them.
pub fn title_from(text: &str) -> Option<String> {
    let mut title = String::new();
    let is_markup = |line: &&str| line.starts_with("```") || !line.contains(char::is_alphanumeric);
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty()).peekable();
    let first = *lines.peek()?;
    for line in lines.filter(|line| !is_markup(line)) {
        let heading = line.trim_start_matches('#').strip_prefix(' ');
        for word in heading.unwrap_or(line).split_whitespace().take(MAX_CHARS) {
            title.extend([if title.is_empty() { "" } else { " " }, &shortened(word)]);
        }
        let is_open =
            title.ends_with([':', '\\']) || title.rsplit(' ').next().is_some_and(is_stop_word);
        let is_complete = !is_open && Clarity::of(&title) == Clarity::Specific;
        if is_complete || title.len() > MAX_CHARS {
            break;
        }
    }
    Some(cut(if title.is_empty() { first } else { &title }, MAX_CHARS))
}

/// The first sentence of a generic title, with a branch or a commit's subject after it.
pub fn with_detail(title: &str, detail: &str) -> String {
    let sentence = title.split_once(". ").map_or(title, |(first, _)| first);
    cut(&format!("{} ({detail})", cut(sentence, MAX_CHARS * 3 / 5)), MAX_CHARS)
}

/// Whether a name was made to be unique and not to be read, as `worker-472fe4e5-1` was.
pub fn is_identifier(name: &str) -> bool {
    !name.contains(' ') && name.split(['-', '_', '#']).any(|part| part.len() >= 8 && is_hex(part))
}

fn is_hex(word: &str) -> bool {
    word.len() >= 7 && word.bytes().all(|c| c.is_ascii_hexdigit())
}

fn shortened(word: &str) -> String {
    let is_long_path = word.starts_with(['/', '~']) && word.len() > MAX_PATH_CHARS;
    let last = word.trim_end_matches('/').rsplit_once('/').filter(|_| is_long_path);
    last.map_or_else(|| word.into(), |(_, last)| format!("…/{last}"))
}

fn cut(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.to_owned(),
    }
}
