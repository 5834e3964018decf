//! Keeps a tool's output from becoming a memory through a model that repeats it.

use std::collections::{HashMap, HashSet};

use super::learn::Candidate;
use crate::{
    conversation::{Body, Seen},
    language::sentences,
    search::{fold, is_stop_word},
};

/// Drops each candidate of which four words in five stand on one line of earlier output, unless the
/// user said as much before.
pub fn without_echoes(candidates: Vec<Candidate>, branch: &[Seen<'_>]) -> Vec<Candidate> {
    let (mut holders, mut sizes) = (HashMap::<String, Vec<usize>>::new(), Vec::new());
    for (number, candidate) in candidates.iter().enumerate() {
        let words = words(&candidate.text);
        sizes.push(words.len());
        words.into_iter().for_each(|word| holders.entry(word).or_default().push(number));
    }
    let end = candidates.iter().map(|it| it.position).max().unwrap_or(0);
    let (mut in_output, mut by_user) = (HashSet::new(), HashSet::new());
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
            let mut shared = HashMap::<usize, usize>::new();
            for number in words(line).iter().filter_map(|word| holders.get(word)).flatten() {
                *shared.entry(*number).or_default() += 1;
            }
            let is_echo = |(number, count): &(usize, usize)| {
                count * 5 >= sizes[*number] * 4 && position < candidates[*number].position
            };
            found.extend(shared.into_iter().filter(is_echo).map(|(number, _)| number));
        }
    }
    let is_own =
        |(number, _): &(usize, Candidate)| !in_output.contains(number) || by_user.contains(number);
    candidates.into_iter().enumerate().filter(is_own).map(|(_, candidate)| candidate).collect()
}

/// The starts of the words that carry meaning, less those with which a model frames a quote.
fn words(text: &str) -> HashSet<String> {
    const FRAMING: [&str; 8] =
        ["decid", "decis", "recom", "sugge", "propo", "user", "says", "said"];
    let text = fold(text);
    let words =
        text.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty() && !is_stop_word(it));
    words
        .map(|word| word.chars().take(5).collect::<String>())
        .filter(|it| !FRAMING.contains(&it.as_str()))
        .collect()
}
