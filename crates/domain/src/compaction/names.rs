//! The identifiers and file names that the work is about.

use std::collections::{HashMap, HashSet};

use super::{Branch, Item, Part};
use crate::{
    conversation::{Argument, Entry, ToolCall},
    language::names,
};

/// Names are taken from this many of the last prompts and replies. Older ones weigh a little less.
const NAMING_ENTRIES: usize = 200;
const AGE_DECAY: f64 = 0.98;
const MAX_NAMES: usize = 80;

/// The names that the user and the agent used most in recent messages.
pub fn items(branch: Branch<'_>) -> Vec<Item> {
    let messages = branch.entries[..branch.dropped].iter().enumerate().rev();
    let messages = messages.filter(|(_, seen)| seen.is_prompt() || seen.is_reply());
    let unmasked = |entry: &Entry| {
        let calls = entry.calls().filter(|call| call.argument(Argument::Script).is_none());
        calls.flat_map(arguments).fold(entry.text(), |text, argument| text + "\n" + argument)
    };
    let texts: Vec<_> =
        messages.take(NAMING_ENTRIES).map(|(at, seen)| (at, unmasked(seen.entry()))).collect();
    let names_by_entry: Vec<(usize, HashSet<&str>)> = texts
        .iter()
        .map(|(at, text)| (*at, without_attributes(text).flat_map(names).collect()))
        .collect();

    let (mut scores, mut weight) = (HashMap::<&str, f64>::new(), 1.0);
    for (_, names) in &names_by_entry {
        names.iter().for_each(|name| *scores.entry(name).or_default() += weight);
        weight *= AGE_DECAY;
    }
    let mut best: Vec<_> = scores.into_iter().collect();
    best.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0)));
    best.truncate(MAX_NAMES);

    // A name is shown only if it survives masking. That is slow, so entries with many names go first.
    let mut holders: Vec<_> = names_by_entry.iter().collect();
    holders.sort_by_cached_key(|(_, names)| {
        usize::MAX - best.iter().filter(|(name, _)| names.contains(name)).count()
    });
    let mut masked = HashMap::new();
    let item = |(place, (name, _)): (usize, &(&str, f64))| {
        let (position, _) = holders.iter().find(|(_, names)| names.contains(name))?;
        let text =
            masked.entry(*position).or_insert_with(|| branch.entries[*position].text(|| None));
        let item = Item::new(Part::Names, *position, (*name).to_owned());
        text.as_ref()?.contains(name).then(|| item.ranked(MAX_NAMES - place))
    };
    best.iter().enumerate().filter_map(item).collect()
}

/// A call's arguments, without the tool's own settings, such as `in_progress`.
fn arguments(call: &ToolCall) -> impl Iterator<Item = &str> {
    let topic = call.argument(Argument::Topic);
    let is_setting =
        |text: &str| text.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    call.strings().filter(move |text| !is_setting(text) || Some(*text) == topic)
}

/// The pieces of `text` around the attributes of its markup, such as `className` in `className="a"`.
fn without_attributes(text: &str) -> impl Iterator<Item = &str> {
    let mut pieces = text.split('=').peekable();
    std::iter::from_fn(move || {
        let piece = pieces.next()?;
        let has_value = pieces.peek().is_some_and(|value| value.starts_with(['"', '{']));
        let before = piece.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        Some(if has_value && before.ends_with(char::is_whitespace) { before } else { piece })
    })
}
