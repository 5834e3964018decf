//! Matches a long glob by the Shift-And algorithm, which advances 64 of its characters in one step.
//! A regular expression takes a step for each, once its states no longer fit in its cache.

use std::ops::Range;

use regex_syntax::{
    ParserBuilder,
    hir::{Class, HirKind},
};

/// The characters that one place in a glob accepts.
type Set = Vec<Range<u32>>;

/// The parts between a glob's stars.
#[derive(Debug)]
pub struct LongGlob(Vec<Part>);

impl LongGlob {
    /// `expression` is a glob's translation, so it has only characters, classes and `.*?`.
    pub fn new(expression: &str) -> Self {
        let mut parser =
            ParserBuilder::new().case_insensitive(true).dot_matches_new_line(true).build();
        let parsed = parser.parse(expression).expect("every glob translates to a valid expression");
        let pieces = match parsed.kind() {
            HirKind::Concat(pieces) => pieces,
            _ => std::slice::from_ref(&parsed),
        };
        let span = |first: char, last: char| u32::from(first)..u32::from(last) + 1;
        let (mut parts, mut sets) = (Vec::new(), Vec::<Set>::new());
        for piece in pieces {
            match piece.kind() {
                HirKind::Repetition(_) => parts.push(Part::new(&std::mem::take(&mut sets))),
                HirKind::Literal(text) => {
                    sets.extend(String::from_utf8_lossy(&text.0).chars().map(|c| vec![span(c, c)]));
                }
                HirKind::Class(Class::Unicode(class)) => {
                    sets.push(class.iter().map(|range| span(range.start(), range.end())).collect());
                }
                // The parser's form of a class that is empty.
                HirKind::Class(Class::Bytes(_)) => sets.push(Set::new()),
                _ => {}
            }
        }
        parts.push(Part::new(&sets));
        parts.retain(|part| part.length > 0);
        Self(parts)
    }

    /// The first match. A star takes as little as it can, so each part is found once.
    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        let Some((first, others)) = self.0.split_first() else { return Some(0..0) };
        let end = first.end_in(text)?;
        let (start, _) = text[..end].char_indices().nth_back(first.length - 1)?;
        Some(
            start
                ..others
                    .iter()
                    .try_fold(end, |end, part| Some(end + part.end_in(&text[end..])?))?,
        )
    }
}

#[derive(Debug)]
struct Part {
    /// In characters.
    length: usize,
    /// Where each run of characters starts that all its places treat alike.
    starts: Vec<u32>,
    /// For each run, a bit for each place that accepts it.
    masks: Vec<Vec<u64>>,
}

impl Part {
    fn new(sets: &[Set]) -> Self {
        let edges = sets.iter().flatten().flat_map(|range| [range.start, range.end]);
        let mut starts: Vec<_> = edges.chain([0]).collect();
        starts.sort_unstable();
        starts.dedup();
        let mut masks = vec![vec![0; sets.len().div_ceil(64)]; starts.len()];
        let run_at = |edge| starts.partition_point(|start| *start < edge);
        for (place, set) in sets.iter().enumerate() {
            for run in set.iter().flat_map(|range| run_at(range.start)..run_at(range.end)) {
                masks[run][place / 64] |= 1 << (place % 64);
            }
        }
        Self { length: sets.len(), starts, masks }
    }

    /// The byte at which its first match ends.
    fn end_in(&self, text: &str) -> Option<usize> {
        if text.len() < self.length {
            return None;
        }
        // Bit N is set if the text so far ends with a match of the first N + 1 places.
        let (mut matched, last) = (vec![0u64; self.length.div_ceil(64)], self.length - 1);
        for (at, character) in text.char_indices() {
            let run = self.starts.partition_point(|start| *start <= u32::from(character)) - 1;
            let mut carry = 1;
            for (word, mask) in matched.iter_mut().zip(&self.masks[run]) {
                (*word, carry) = (((*word << 1) | carry) & mask, *word >> 63);
            }
            if matched[last / 64] & (1 << (last % 64)) != 0 {
                return Some(at + character.len_utf8());
            }
        }
        None
    }
}
