//! Finds the memories that a query asks for, merges their repeats, and tells which are reversed.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use super::{
    Held, MemoryKind, Speaker,
    stems::{is_open_stem, stems, wanted_stems},
};
use crate::{
    Digest, Time,
    language::{ALTERNATIVES, Stance},
    search::{Bm25, rarity},
};

/// How many different texts, of those most like a memory, may repeat or reverse it.
const NEIGHBOURS: usize = 100;
/// A match that scores less than this share of the best one is left out.
const CUT_OFF: f32 = 0.25;
/// A memory's length is the bytes of its stems.
const BM25: Bm25 = Bm25 { length_penalty: 0.18, usual_length: 100.0 };
/// How much of an occurrence a word is that only starts with the wanted one.
const PREFIX_FREQUENCY: f32 = 0.35;
/// What a memory gains if the query names its kind.
const KIND_BONUS: f32 = 0.2;
/// The share by which each level of authority raises a score.
const AUTHORITY_BONUS: f32 = 0.15;

/// The stems of things that take each other's place. "Switch to pnpm" has no word of "Use npm".
static RIVALS: LazyLock<Vec<String>> = LazyLock::new(|| ALTERNATIVES.map(stems).into());

/// One memory, however often it was said.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recalled {
    /// The saying that counts: the latest by whoever has most authority.
    pub memory: Held,
    /// Its other sayings, latest first. What a fork copied is among them.
    pub repeats: Vec<Held>,
    /// The later memory that reverses it. It is current only if there is none.
    pub reversed_by: Option<Held>,
}

/// Memories that are searched together.
pub struct Recaller<'a> {
    held: &'a [Held],
    /// They are of one project, whatever ids it has had. Nothing reverses across projects.
    one_project: bool,
    with_stem: HashMap<&'a str, Vec<u32>>,
    with_hash: HashMap<Digest, Vec<usize>>,
}

/// The sayings of one memory, the one that counts first, and what reverses them.
struct Group {
    sayings: Vec<usize>,
    reverser: Option<usize>,
}

impl<'a> Recaller<'a> {
    /// `held` has each session's memories in the order in which they were said.
    pub fn new(held: &'a [Held], one_project: bool) -> Self {
        let (mut with_stem, mut with_hash) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
        for (index, Held { said, .. }) in held.iter().enumerate() {
            let same: &mut Vec<_> = with_hash.entry(said.hash).or_default();
            // The first saying of a text stands for all of them.
            for stem in said.stems.split(' ').filter(|_| same.is_empty()) {
                with_stem.entry(stem).or_default().push(index as u32);
            }
            same.push(index);
        }
        Self { held, one_project, with_stem, with_hash }
    }

    /// The best `limit` memories, or with an empty query the latest. One that was reversed comes
    /// after what reverses it, even if the query does not match that.
    pub fn recall(&self, query: &str, kind: Option<MemoryKind>, limit: usize) -> Vec<Recalled> {
        let fits = |index: &usize| kind.is_none_or(|kind| self.held[*index].said.kind == kind);
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        for candidate in self.ranked(query, &fits) {
            if found.len() >= limit {
                break;
            }
            let (mut line, mut next) = (Vec::new(), Some(candidate));
            while let Some(index) = next.filter(|index| !seen.contains(index)) {
                let mut group = self.group(index);
                group.sayings.retain(|saying| seen.insert(*saying));
                next = group.reverser;
                // Under a filter, the memory is shown by a saying of that type.
                if let Some(place) = group.sayings.iter().position(fits) {
                    group.sayings[..=place].rotate_right(1);
                    line.push(self.recalled(&group));
                }
            }
            found.extend(line.into_iter().rev());
        }
        found.truncate(limit);
        found
    }

    /// Every saying of the memory with this hash, also in other words.
    pub fn sayings(&self, hash: Digest) -> Vec<&'a Held> {
        let group = self.with_hash.get(&hash).map(|same| self.group(same[0]).sayings);
        group.into_iter().flatten().map(|index| &self.held[index]).collect()
    }

    fn ranked(&self, query: &str, fits: &impl Fn(&usize) -> bool) -> Vec<usize> {
        let scores = match query.trim().is_empty() {
            true => self.with_hash.values().map(|same| (same[0], 1.0)).collect(),
            false => self.scores(query),
        };
        let weighed = |(first, score): (usize, f32)| {
            let best = self.same(first).filter(fits).max_by_key(|index| self.standing(*index))?;
            let weight = 1.0 + AUTHORITY_BONUS * f32::from(self.held[best].authority());
            Some((best, if query.trim().is_empty() { score } else { score * weight }))
        };
        let mut ranked: Vec<_> = scores.into_iter().filter_map(weighed).collect();
        let latest = |index: usize| Reverse(self.moment(index));
        ranked.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(latest(a.0).cmp(&latest(b.0))));
        let least = ranked.first().map_or(0.0, |(_, best)| best * CUT_OFF);
        ranked.into_iter().take_while(|(_, score)| *score >= least).map(|it| it.0).collect()
    }

    fn scores(&self, query: &str) -> HashMap<usize, f32> {
        let mut terms = HashMap::<usize, Vec<_>>::new();
        for term in wanted_stems(query) {
            let each = term.iter().map(|stem| self.matching(stem));
            let all = each.reduce(|mut all, next| {
                all.retain(|index, _| next.contains_key(index));
                all
            });
            let matches = all.unwrap_or_default();
            let rarity = self.rarity(matches.len());
            for (index, frequency) in matches {
                terms.entry(index).or_default().push((rarity, frequency));
            }
            // "Preferences" asks for those, though none has the word.
            let names = |kind: &MemoryKind| term == wanted_stems(kind.name())[0];
            if let Some(kind) = MemoryKind::ALL.into_iter().find(names) {
                for first in self.with_hash.values().map(|same| same[0]) {
                    if self.held[first].said.kind == kind {
                        terms.entry(first).or_default().push((KIND_BONUS, 1.0));
                    }
                }
            }
        }
        let length = |index: usize| self.held[index].said.stems.len() as f32;
        terms.into_iter().map(|(index, terms)| (index, BM25.score(length(index), terms))).collect()
    }

    /// The texts that have `wanted` or a word that starts with it, and how much that counts.
    fn matching(&self, wanted: &str) -> HashMap<usize, f32> {
        let longer = self.with_stem.iter().filter(|(stem, _)| stem.starts_with(wanted));
        let longer =
            longer.filter(|_| is_open_stem(wanted)).map(|(_, texts)| (texts, PREFIX_FREQUENCY));
        let all = longer.chain(self.with_stem.get(wanted).map(|texts| (texts, 1.0)));
        all.flat_map(|(texts, frequency)| texts.iter().map(move |text| (*text as usize, frequency)))
            .collect()
    }

    /// A project may have only a few memories, so even a word that all of them have must count.
    fn rarity(&self, texts: usize) -> f32 {
        rarity(texts as u64, self.with_hash.len() as u64)
    }

    fn group(&self, index: usize) -> Group {
        let stance = |index: usize| Stance::of(&self.held[index].said.text);
        let first = stance(index);
        let neighbours = self.neighbours(index).into_iter().map(|other| (other, stance(other)));
        let (alike, others): (Vec<_>, Vec<_>) = neighbours.partition(|(place, other)| {
            // In a command, the order of the words matters.
            self.is_statement(index)
                && self.is_statement(*place)
                && first.repeats(other)
                && !first.reverses(other)
                && !other.reverses(&first)
        });
        let texts = alike.into_iter().map(|(other, _)| other).chain([index]);
        let mut sayings: Vec<_> = texts.flat_map(|it| self.same(it)).collect();
        sayings.sort_unstable_by_key(|index| Reverse(self.standing(*index)));
        let (own, own_stance) = (sayings[0], stance(sayings[0]));
        let opposed = others.into_iter().filter(|(_, other)| other.reverses(&own_stance));
        let later = opposed.flat_map(|it| self.same(it.0)).filter(|it| self.may_reverse(*it, own));
        Group { reverser: later.max_by_key(|it| self.moment(*it)), sayings }
    }

    /// The other texts that share most with this one, counting rare words more.
    fn neighbours(&self, index: usize) -> Vec<usize> {
        let own = &self.held[index].said;
        let mut shared = vec![0.0f32; self.held.len()];
        let has = |stem| own.stems.split(' ').any(|it| it == stem);
        let families = RIVALS.iter().filter(|family| family.split(' ').any(has));
        let related = families.chain([&own.stems]).flat_map(|it| it.split(' '));
        for texts in related.filter_map(|stem| self.with_stem.get(stem)) {
            let rarity = self.rarity(texts.len());
            texts.iter().for_each(|text| shared[*text as usize] += rarity);
        }
        let is_near =
            |other: &usize| shared[*other] > 0.0 && self.held[*other].said.hash != own.hash;
        let mut near: Vec<_> = (0..shared.len()).filter(is_near).collect();
        if near.len() > NEIGHBOURS {
            near.select_nth_unstable_by(NEIGHBOURS, |a, b| {
                shared[*b].total_cmp(&shared[*a]).then(self.moment(*b).cmp(&self.moment(*a)))
            });
            near.truncate(NEIGHBOURS);
        }
        near
    }

    /// A summary overrules only summaries, and what the agent says in passing no user's preference.
    fn may_reverse(&self, later: usize, earlier: usize) -> bool {
        let (new, old) = (&self.held[later], &self.held[earlier]);
        let one_entry = !new.is_note() && new.said.entry == old.said.entry;
        let after = new.said.at > old.said.at
            || (new.source == old.source
                && !one_entry
                && self.moment(later) > self.moment(earlier));
        let entitled = new.authority() >= old.authority()
            || (new.said.speaker == Speaker::Assistant && old.said.kind != MemoryKind::Preference);
        after
            && entitled
            && (new.is_note() || self.is_statement(later))
            && old.said.kind != MemoryKind::Episode
            && (self.one_project || new.source.repository == old.source.repository)
    }

    fn is_statement(&self, index: usize) -> bool {
        !matches!(self.held[index].said.kind, MemoryKind::Procedure | MemoryKind::Episode)
    }

    fn same(&self, index: usize) -> impl Iterator<Item = usize> {
        self.with_hash[&self.held[index].said.hash].iter().copied()
    }

    fn moment(&self, index: usize) -> (Option<Time>, usize) {
        (self.held[index].said.at, index)
    }

    /// Of a fork and its parent, the one that is given first is cited.
    fn standing(&self, index: usize) -> (u8, Option<Time>, Reverse<usize>) {
        (self.held[index].authority(), self.held[index].said.at, Reverse(index))
    }

    fn recalled(&self, group: &Group) -> Recalled {
        let held = |index: &usize| self.held[*index].clone();
        let mut repeats: Vec<_> = group.sayings[1..].iter().map(held).collect();
        repeats.sort_by_key(|it| Reverse(it.said.at));
        Recalled {
            memory: held(&group.sayings[0]),
            repeats,
            reversed_by: group.reverser.as_ref().map(held),
        }
    }
}
