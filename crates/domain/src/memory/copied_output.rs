//! Keeps a tool's output from becoming a memory through a model that repeats it.

use std::collections::{HashMap, HashSet};

use super::learn::Candidate;
use crate::{
    conversation::{Body, Seen},
    language::sentences,
    search::{is_stop_word, whole_words},
};

/// Drops a candidate if 80% of its words are on one line of earlier tool output, unless the user
/// also said it earlier.
pub fn without_copied_output(candidates: Vec<Candidate>, branch: &[Seen<'_>]) -> Vec<Candidate> {
    let quotes: Vec<_> = candidates.iter().map(|candidate| words(&candidate.text)).collect();
    let holders = by_rare_words(&quotes);
    let end = candidates.iter().map(|candidate| candidate.position).max().unwrap_or(0);
    let (mut in_output, mut by_user) = (HashSet::<usize>::new(), HashSet::new());
    for (position, entry) in branch[..end].iter().map(Seen::entry).enumerate() {
        let text = entry.text();
        let (found, lines): (_, Vec<_>) = match entry.body {
            Body::ToolResult { .. } | Body::Command { .. } | Body::Note { .. } => {
                (&mut in_output, text.lines().collect())
            }
            Body::Prompt { .. } => (&mut by_user, sentences(&text).collect()),
            _ => continue,
        };
        for line in lines {
            let line = words(line);
            let is_copy = |number: &&usize| {
                let quote = &quotes[**number];
                position < candidates[**number].position
                    && quote.intersection(&line).count() * 5 >= quote.len() * 4
            };
            let near = line.iter().filter_map(|word| holders.get(word)).flatten();
            found.extend(near.filter(is_copy));
        }
    }
    let is_own =
        |(number, _): &(usize, Candidate)| !in_output.contains(number) || by_user.contains(number);
    candidates.into_iter().enumerate().filter(is_own).map(|(_, candidate)| candidate).collect()
}

/// Indexes each quote by its rarest words: enough of them that any copy must contain at least one.
fn by_rare_words(quotes: &[HashSet<String>]) -> HashMap<&String, Vec<usize>> {
    let mut counts = HashMap::<_, usize>::new();
    quotes.iter().flatten().for_each(|word| *counts.entry(word).or_default() += 1);
    let mut holders = HashMap::<_, Vec<_>>::new();
    for (number, quote) in quotes.iter().enumerate() {
        let mut words: Vec<_> = quote.iter().collect();
        words.sort_by_key(|word| counts[word]);
        for word in words.into_iter().take(quote.len() / 5 + 1) {
            holders.entry(word).or_default().push(number);
        }
    }
    holders
}

/// The first five letters of each word, without stop words and words that only introduce a quote.
fn words(text: &str) -> HashSet<String> {
    const FRAMING: [&str; 8] =
        ["decid", "decis", "recom", "sugge", "propo", "user", "says", "said"];
    let mut words = whole_words(text);
    words.retain(|word| !is_stop_word(word));
    for word in &mut words {
        word.truncate(word.char_indices().nth(5).map_or(word.len(), |(at, _)| at));
    }
    words.into_iter().filter(|start| !FRAMING.contains(&start.as_str())).collect()
}
