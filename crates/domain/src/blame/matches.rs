//! Finds where the text of an edit is in a file.
//!
//! Each line of the edit is looked up in the file, and each hit is extended in both directions into
//! a *run* of text that the two share. Runs ignore line breaks, so they survive a formatter, and a
//! line as common as `}` is placed by the run that it is in.

use std::{cmp::Reverse, ops::Range};

use foldhash::HashMap;
use memchr::memmem;

use super::{
    code::{Code, weight},
    edits::{Edit, Hunk},
};

/// A line that is in the file more often starts no run.
const MAX_COPIES: usize = 32;
/// The least weight of a line that starts a run, and of one that is looked for inside other lines.
const MIN_ANCHOR: usize = 3;
const MIN_FRAGMENT: usize = 6;

/// A file, prepared for looking up lines.
pub struct Haystack<'a> {
    code: &'a Code,
    starts: HashMap<&'a [u8], Vec<usize>>,
}

/// A line of the file whose text an edit has.
#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub line: usize,
    /// The edit added the text, and did not only keep it.
    pub is_added: bool,
    /// The weight of the run, in which a line counts for less the more often the file has it.
    pub weight: usize,
    /// The run has another line with words, or is all of the hunk.
    pub in_context: bool,
    /// The file has the text nowhere else.
    pub is_unique: bool,
    /// The edit has only part of the line.
    pub is_partial: bool,
    /// Git puts the line in one commit with another that only this edit explains.
    pub shares_commit: bool,
    /// Which hunk, and which line of it.
    source: (usize, usize),
}

/// Bytes of a hunk, and the same bytes in the file.
struct Run {
    in_hunk: Range<usize>,
    in_file: Range<usize>,
    /// The lines of the hunk that it has in full.
    lines: Vec<usize>,
    weight: usize,
}

impl<'a> Haystack<'a> {
    pub fn of(code: &'a Code) -> Self {
        let mut starts = HashMap::<_, Vec<_>>::default();
        for (at, line) in code.lines() {
            starts.entry(line).or_default().push(code.span(at).start);
        }
        Self { code, starts }
    }

    /// The best match of each line that the edit has, among those that `sift` leaves.
    pub fn matches(&self, edit: &Edit, sift: impl FnOnce(&mut Vec<Match>)) -> Vec<Match> {
        let (carried, mut all) = (edit.carried_over(), Vec::new());
        for (number, hunk) in edit.hunks.iter().enumerate() {
            let places: Vec<_> =
                (0..hunk.new.line_count()).map(|at| self.places(hunk, at)).collect();
            let runs = self.runs(&hunk.new, &places);
            let added = if runs.is_empty() { Vec::new() } else { edit.added_in(hunk) };
            for run in runs {
                let worded = run.lines.iter().filter(|at| weight(hunk.new.line(**at)) > 0);
                let in_context = worded.count() > 1 || run.in_hunk.len() == hunk.new.bytes.len();
                for &at in &run.lines {
                    all.extend(self.lines_for(hunk, &run, at).map(|(line, is_partial)| Match {
                        line,
                        is_added: added[at] && !carried.contains(hunk.new.line(at)),
                        weight: run.weight,
                        in_context,
                        is_unique: places[at].len() == 1,
                        is_partial,
                        shares_commit: false,
                        source: (number, at),
                    }));
                }
            }
        }
        sift(&mut all);
        // A line of the edit went to the place where most text agrees, or to several such.
        let mut heaviest = HashMap::default();
        all.retain(|found| *heaviest.entry(found.source).or_insert(found.weight) == found.weight);
        all.sort_by_key(|found| (found.line, Reverse((found.weight, found.is_added))));
        all.dedup_by_key(|found| found.line);
        all
    }

    /// The offsets at which the file has a hunk's line, as a line or else within its text.
    fn places(&self, hunk: &Hunk, at: usize) -> Vec<usize> {
        let (line, is_all) = (hunk.new.line(at), hunk.is_fragment && hunk.new.line_count() == 1);
        match self.starts.get(line) {
            Some(starts) => starts.iter().copied().take(MAX_COPIES + 1).collect(),
            None if weight(line) < if is_all { MIN_ANCHOR } else { MIN_FRAGMENT } => Vec::new(),
            None => memmem::find_iter(&self.code.bytes, line).take(MAX_COPIES + 1).collect(),
        }
    }

    /// The runs that `new` shares with the file, the heaviest first.
    fn runs(&self, new: &Code, places: &[Vec<usize>]) -> Vec<Run> {
        let (file, mut runs) = (&self.code.bytes, Vec::new());
        // For each distance between the two offsets, where its last run ended.
        let mut ends = HashMap::default();
        for (at, line) in new.lines() {
            if weight(line) < MIN_ANCHOR || places[at].len() > MAX_COPIES {
                continue;
            }
            let start = new.span(at).start;
            for &place in &places[at] {
                let end = ends.entry(place.wrapping_sub(start)).or_insert(0);
                if *end > start {
                    continue;
                }
                let before = shared(new.bytes[..start].iter().rev(), file[..place].iter().rev());
                let after = shared(new.bytes[start..].iter(), file[place..].iter());
                let in_hunk = start - before..start + after;
                *end = in_hunk.end;
                let lines: Vec<_> =
                    new.lines_in(&in_hunk).filter(|at| covers(&in_hunk, &new.span(*at))).collect();
                let share = |at: &usize| weight(new.line(*at)) / places[*at].len().max(1);
                let (weight, in_file) =
                    (lines.iter().map(share).sum(), place - before..place + after);
                runs.push(Run { in_hunk, in_file, lines, weight });
            }
        }
        runs.sort_by_key(|run| Reverse(run.weight));
        runs
    }

    /// The lines of the file that a run's line `at` became, each with whether that is only part of
    /// it. A line may go on past the run only where a fragment ends.
    fn lines_for(&self, hunk: &Hunk, run: &Run, at: usize) -> impl Iterator<Item = (usize, bool)> {
        let span = hunk.new.span(at);
        let start = run.in_file.start + (span.start - run.in_hunk.start);
        let open_start = hunk.is_fragment && run.in_hunk.start == 0;
        let open_end = hunk.is_fragment && run.in_hunk.end == hunk.new.bytes.len();
        self.code.lines_in(&(start..start + span.len())).filter_map(move |line| {
            let span = self.code.span(line);
            let fits = (open_start || run.in_file.start <= span.start)
                && (open_end || span.end <= run.in_file.end);
            fits.then(|| (line, !covers(&run.in_file, &span)))
        })
    }
}

fn shared<'a>(a: impl Iterator<Item = &'a u8>, b: impl Iterator<Item = &'a u8>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}

fn covers(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}
