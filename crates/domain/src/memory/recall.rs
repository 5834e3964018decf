//! Finds the memories that match a query, merges their repeats, and marks those that are reversed.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use super::{
    Held, MemoryKind, Speaker,
    fallback::Promise,
    stems::{matches_as_prefix, stems, wanted_stems},
};
use crate::{
    Digest, Time, is_among,
    language::{ALTERNATIVES, Intent},
    search::{Bm25, UNRELATED, rarity},
};

/// Only this many of the most similar texts are checked for repeating or reversing a memory.
const NEIGHBOURS: usize = 100;
/// A match that scores less than this share of the best one is left out.
const CUT_OFF: f32 = 0.25;
/// A memory's length is measured as the bytes of its stems.
const BM25: Bm25 = Bm25 { length_penalty: 0.18, usual_length: 100.0 };
/// The term frequency given to a prefix match. An exact match has 1.
const PREFIX_FREQUENCY: f32 = 0.35;
/// What a memory gains if the query names its kind.
const KIND_BONUS: f32 = 0.2;
/// The fraction by which each level of authority raises a score.
const AUTHORITY_BONUS: f32 = 0.15;
/// How similar in meaning a text must be to match without any of the query's words.
const RELATED: f32 = 0.35;
/// What each point of similarity above that of unrelated texts earns, where all words earn 1.
const MEANING_WEIGHT: f32 = 2.0;
/// The most fallback sentences in an answer.
const MAX_FALLBACKS: usize = 5;

/// The stems of each group of alternatives, so that "Switch to pnpm" is compared with "Use npm".
static ALTERNATIVE_STEMS: LazyLock<Vec<String>> = LazyLock::new(|| ALTERNATIVES.map(stems).into());

/// One memory, however often it was said.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recalled {
    /// The main occurrence: the latest one by the speaker with the most authority.
    pub memory: Held,
    /// The other occurrences, latest first, including copies in forks.
    pub repeats: Vec<Held>,
    /// The later memory that reverses this one. `None` if this one is still current.
    pub reversed_by: Option<Held>,
}

/// Memories that are searched together.
pub struct Recaller<'a> {
    memories: &'a [Held],
    /// Whether all the memories are from one project, which may have had several ids. A memory
    /// never reverses one from another project.
    one_project: bool,
    with_stem: HashMap<&'a str, Vec<u32>>,
    with_hash: HashMap<Digest, Vec<usize>>,
    /// How similar texts are to the query in meaning, by their hashes.
    similarities: HashMap<Digest, f32>,
}

/// The occurrences of one memory, main occurrence first, and the memory that reverses them.
struct Group {
    occurrences: Vec<usize>,
    reverser: Option<usize>,
}

impl<'a> Recaller<'a> {
    /// `memories` must list each session's memories in the order in which they were said.
    pub fn new(memories: &'a [Held], one_project: bool) -> Self {
        let (mut with_stem, mut with_hash) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
        for (index, Held { said, .. }) in memories.iter().enumerate() {
            let indices: &mut Vec<_> = with_hash.entry(said.hash).or_default();
            // The first occurrence of a text stands for all of them.
            for stem in said.stems.split(' ').filter(|_| indices.is_empty()) {
                with_stem.entry(stem).or_default().push(index as u32);
            }
            indices.push(index);
        }
        Self { memories, one_project, with_stem, with_hash, similarities: HashMap::new() }
    }

    /// Also matches by meaning, given how similar texts are to the query, by their hashes.
    #[must_use]
    pub fn with_similarities(self, similarities: HashMap<Digest, f32>) -> Self {
        Self { similarities, ..self }
    }

    /// The best `limit` memories, or the latest if the query is empty. A reversed memory comes
    /// after the one that reverses it, which is included even if it does not match the query.
    pub fn recall(&self, query: &str, kind: Option<MemoryKind>, limit: usize) -> Vec<Recalled> {
        let fits = |index: &usize| kind.is_none_or(|kind| self.memories[*index].said.kind == kind);
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        for candidate in self.ranked(query, &fits) {
            if found.len() >= limit {
                break;
            }
            let is_fallback = |recalled: &&Recalled| recalled.memory.is_fallback();
            if self.memories[candidate].is_fallback()
                && found.iter().filter(is_fallback).count() >= MAX_FALLBACKS
            {
                continue;
            }
            let (mut chain, mut next) = (Vec::new(), Some(candidate));
            while let Some(index) = next.filter(|index| !seen.contains(index)) {
                let mut group = self.group(index);
                group.occurrences.retain(|occurrence| seen.insert(*occurrence));
                next = group.reverser;
                // When filtering by kind, show an occurrence of that kind as the main one.
                if let Some(place) = group.occurrences.iter().position(fits) {
                    group.occurrences[..=place].rotate_right(1);
                    chain.push(self.recalled(&group));
                }
            }
            found.extend(chain.into_iter().rev());
        }
        found.truncate(limit);
        found
    }

    /// Whether a memory has every word of the query. A command does not count, because it does not
    /// say what the user thinks of its topic.
    pub fn has_answer(&self, query: &str) -> bool {
        let each = wanted_stems(query).into_iter().flatten().map(|stem| self.matching(&stem));
        let Some(complete) = in_all(each) else { return true };
        complete.keys().any(|index| self.is_statement(*index) || self.memories[*index].is_note())
    }

    /// Every occurrence of the memory with this hash, including reworded ones.
    pub fn occurrences(&self, hash: Digest) -> Vec<&'a Held> {
        let group = self.with_hash.get(&hash).map(|indices| self.group(indices[0]).occurrences);
        group.into_iter().flatten().map(|index| &self.memories[index]).collect()
    }

    fn ranked(&self, query: &str, fits: &impl Fn(&usize) -> bool) -> Vec<usize> {
        let scores = match query.trim().is_empty() {
            true => self.with_hash.values().map(|indices| (indices[0], 1.0)).collect(),
            false => self.scores(query),
        };
        let weighed = |(first, score): (usize, f32)| {
            let fitting = self.with_same_text(first).filter(fits);
            let best = fitting.max_by_key(|index| self.precedence(*index))?;
            let weight = weight(&self.memories[best]);
            Some((best, if query.trim().is_empty() { score } else { score * weight }))
        };
        let mut ranked: Vec<_> = scores.into_iter().filter_map(weighed).collect();
        let latest = |index: usize| Reverse(self.moment(index));
        ranked.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(latest(a.0).cmp(&latest(b.0))));
        let least = ranked.first().map_or(0.0, |(_, best)| best * CUT_OFF);
        ranked.retain(|(_, score)| *score >= least);
        ranked.into_iter().map(|(index, _)| index).collect()
    }

    fn scores(&self, query: &str) -> HashMap<usize, f32> {
        let mut scores = HashMap::new();
        let mut add = |index: usize, rarity, frequency| {
            let length = self.memories[index].said.stems.len() as f32;
            *scores.entry(index).or_default() += BM25.score(length, [(rarity, frequency)]);
        };
        let mut for_all_terms = 0.0;
        for term in wanted_stems(query) {
            let each = term.iter().map(|stem| self.matching(stem));
            let matches = in_all(each).unwrap_or_default();
            let rarity = self.rarity(matches.len());
            for_all_terms += rarity;
            matches.into_iter().for_each(|(index, frequency)| add(index, rarity, frequency));
            // The query "preferences" finds memories of that kind, even without the word in them.
            let names = |kind: &MemoryKind| term == wanted_stems(kind.name())[0];
            if let Some(kind) = MemoryKind::ALL.into_iter().find(names) {
                for first in self.with_hash.values().map(|indices| indices[0]) {
                    let memory = &self.memories[first];
                    if memory.said.kind == kind && !memory.is_fallback() {
                        add(first, KIND_BONUS, 1.0);
                    }
                }
            }
        }
        for (hash, similarity) in &self.similarities {
            let Some(&[first, ..]) = self.with_hash.get(hash).map(Vec::as_slice) else { continue };
            if *similarity >= RELATED || scores.contains_key(&first) {
                *scores.entry(first).or_default() +=
                    MEANING_WEIGHT * for_all_terms * (similarity - UNRELATED).max(0.0);
            }
        }
        scores
    }

    /// The texts that have `wanted` or a word that starts with it, each with its term frequency.
    fn matching(&self, wanted: &str) -> HashMap<usize, f32> {
        let longer = self.with_stem.iter().filter(|(stem, _)| stem.starts_with(wanted));
        let longer = longer
            .filter(|_| matches_as_prefix(wanted))
            .map(|(_, texts)| (texts, PREFIX_FREQUENCY));
        let all = longer.chain(self.with_stem.get(wanted).map(|texts| (texts, 1.0)));
        all.flat_map(|(texts, frequency)| texts.iter().map(move |text| (*text as usize, frequency)))
            .collect()
    }

    /// A project may have only a few memories, so even a word that all of them have must count.
    fn rarity(&self, texts: usize) -> f32 {
        rarity(texts as u64, self.with_hash.len() as u64)
    }

    fn group(&self, index: usize) -> Group {
        let intent = |index: usize| Intent::of(&self.memories[index].said.text);
        let first = intent(index);
        let neighbours = self.neighbours(index).into_iter().map(|other| (other, intent(other)));
        let (alike, others): (Vec<_>, Vec<_>) = neighbours.partition(|(place, other)| {
            // Commands are not merged by their words, because word order matters in them.
            self.is_statement(index)
                && self.is_statement(*place)
                && first.repeats(other)
                && !first.reverses(other)
                && !other.reverses(&first)
        });
        let texts = alike.into_iter().map(|(other, _)| other).chain([index]);
        let mut occurrences: Vec<_> = texts.flat_map(|text| self.with_same_text(text)).collect();
        occurrences.sort_unstable_by_key(|index| Reverse(self.precedence(*index)));
        let (own, own_intent) = (occurrences[0], intent(occurrences[0]));
        let opposed = others.into_iter().filter(|(_, other)| other.reverses(&own_intent));
        let later = opposed
            .flat_map(|(other, _)| self.with_same_text(other))
            .filter(|other| self.may_reverse(*other, own));
        Group { reverser: later.max_by_key(|other| self.moment(*other)), occurrences }
    }

    /// The other texts that share the most words with this one. Rare words count more.
    fn neighbours(&self, index: usize) -> Vec<usize> {
        let own = &self.memories[index].said;
        let mut shared = vec![0.0f32; self.memories.len()];
        let has = |stem| is_among(&own.stems, stem);
        let families = ALTERNATIVE_STEMS.iter().filter(|family| family.split(' ').any(has));
        let related = families.chain([&own.stems]).flat_map(|stems| stems.split(' '));
        for texts in related.filter_map(|stem| self.with_stem.get(stem)) {
            let rarity = self.rarity(texts.len());
            texts.iter().for_each(|text| shared[*text as usize] += rarity);
        }
        let is_near =
            |other: &usize| shared[*other] > 0.0 && self.memories[*other].said.hash != own.hash;
        let mut near: Vec<_> = (0..shared.len()).filter(is_near).collect();
        if near.len() > NEIGHBOURS {
            near.select_nth_unstable_by(NEIGHBOURS, |a, b| {
                shared[*b].total_cmp(&shared[*a]).then(self.moment(*b).cmp(&self.moment(*a)))
            });
            near.truncate(NEIGHBOURS);
        }
        near
    }

    /// A summary reverses only summaries, and the agent never reverses a user's preference. A
    /// fallback sentence reverses only another.
    fn may_reverse(&self, later: usize, earlier: usize) -> bool {
        let (new, old) = (&self.memories[later], &self.memories[earlier]);
        let one_entry = !new.is_note() && new.said.entry == old.said.entry;
        let follows = new.source == old.source && self.moment(later) > self.moment(earlier);
        let after = new.said.at > old.said.at || (follows && !one_entry);
        let entitled = new.authority() >= old.authority()
            || (new.said.speaker == Speaker::Assistant && old.said.kind != MemoryKind::Preference);
        let is_firm = match new.said.fallback {
            Some(promise) => promise == Promise::Wish && old.is_fallback(),
            None => true,
        };
        after
            && entitled
            && is_firm
            && (new.is_note() || self.is_statement(later))
            && old.said.kind != MemoryKind::Episode
            && (self.one_project || new.source.repository == old.source.repository)
    }

    fn is_statement(&self, index: usize) -> bool {
        !matches!(self.memories[index].said.kind, MemoryKind::Procedure | MemoryKind::Episode)
    }

    fn with_same_text(&self, index: usize) -> impl Iterator<Item = usize> {
        self.with_hash[&self.memories[index].said.hash].iter().copied()
    }

    fn moment(&self, index: usize) -> (Option<Time>, usize) {
        (self.memories[index].said.at, index)
    }

    /// Ranks occurrences. If a fork and its parent tie, the one listed first in `memories` wins.
    fn precedence(&self, index: usize) -> (bool, u8, Option<Time>, Reverse<usize>) {
        let memory = &self.memories[index];
        (!memory.is_fallback(), memory.authority(), memory.said.at, Reverse(index))
    }

    fn recalled(&self, group: &Group) -> Recalled {
        let held = |index: &usize| self.memories[*index].clone();
        let mut repeats: Vec<_> = group.occurrences[1..].iter().map(held).collect();
        repeats.sort_by_key(|repeat| Reverse(repeat.said.at));
        let reversed_by = group.reverser.as_ref().map(held);
        Recalled { memory: held(&group.occurrences[0]), repeats, reversed_by }
    }
}

/// What a match's score is multiplied by.
fn weight(memory: &Held) -> f32 {
    match memory.said.fallback {
        None => 1.0 + AUTHORITY_BONUS * f32::from(memory.authority()),
        Some(Promise::Wish) => 1.2,
        Some(Promise::Statement) => 1.0,
        Some(Promise::Question) => 0.85,
        Some(Promise::Pasted) => 0.5,
    }
}

/// The texts that have every one of these matches. `None` if there are no matches to have.
fn in_all(each: impl Iterator<Item = HashMap<usize, f32>>) -> Option<HashMap<usize, f32>> {
    each.reduce(|mut all, next| {
        all.retain(|index, _| next.contains_key(index));
        all
    })
}
