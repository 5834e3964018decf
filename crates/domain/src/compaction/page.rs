//! Shares a budget among the parts of a summary, and lays the page out.

use std::{cmp::Reverse, collections::BTreeMap};

use super::{
    Item, Part,
    from_rules::EXCERPT,
    part::Section,
    quote::plain,
    size::{UNIT, clip, clip_middle, size},
};
use crate::conversation::Seen;

const GAP: &str = "- (requests left out)";
/// An item is left out rather than cut shorter than this.
const MIN_CLIP: usize = 16 * UNIT;

pub struct Page<'a> {
    entries: &'a [Seen<'a>],
    /// The position at which the work in hand begins.
    present: usize,
    /// Each part's items, in the order in which they get room.
    parts: BTreeMap<Part, Vec<Item>>,
}

/// What one part shows.
#[derive(Default)]
struct Filled {
    /// Each line, with the position of the entry that it cites.
    lines: Vec<(usize, String)>,
    /// The positions of the entries whose items did not fit.
    left_out: Vec<usize>,
    used: usize,
    /// No item was left out or shortened for lack of room.
    is_whole: bool,
}

impl<'a> Page<'a> {
    pub fn new(entries: &'a [Seen<'a>], present: usize, mut items: Vec<Item>) -> Self {
        items.retain(|item| !item.text.is_empty());
        items.sort_by_key(|item| Reverse((item.rank, item.position)));
        let mut parts = BTreeMap::<_, Vec<_>>::new();
        items.into_iter().for_each(|item| parts.entry(item.part).or_default().push(item));
        Self { entries, present, parts }
    }

    /// Renders the page under `head`, within `budget` tokens. The note on what was left out takes room
    /// too, and its size is known only after rendering, so this retries with less room until it fits.
    pub fn fit(&self, head: &str, budget: usize) -> String {
        let limit = budget.saturating_mul(UNIT);
        let mut room = limit.saturating_sub(size(head));
        loop {
            let page = self.render(head, &self.share(room));
            match size(&page).checked_sub(limit) {
                None | Some(0) => return page,
                Some(_) if room == 0 => return clip(&page, limit),
                Some(excess) => room = room.saturating_sub(excess.max(UNIT)),
            }
        }
    }

    fn share(&self, mut spare: usize) -> BTreeMap<Part, Filled> {
        let mut filled = BTreeMap::<Part, Filled>::new();
        let mut whole = spare;
        for first_round in [true, false] {
            for &part in self.parts.keys() {
                // More room cannot change a part that is shown in full.
                if filled.get(&part).is_some_and(|part| part.is_whole) {
                    continue;
                }
                let had = filled.remove(&part).map_or(0, |part| part.used);
                let more = if first_round { spare.min(whole / 100 * part.share()) } else { spare };
                let now = match part {
                    Part::Names => self.fill_names(had + more, &filled),
                    _ => self.fill(part, had + more),
                };
                spare = spare + had - now.used;
                whole = if part <= Part::Rules { spare } else { whole };
                filled.insert(part, now);
            }
        }
        filled
    }

    fn fill(&self, part: Part, room: usize) -> Filled {
        let mut filled = Filled { is_whole: true, ..Filled::default() };
        for item in &self.parts[&part] {
            let heading = if filled.lines.is_empty() { heading_size(part) } else { 0 };
            let cite = match part.cites() {
                true => format!("- [{}] ", self.entries[item.position].id()),
                false => "- ".into(),
            };
            let left = room.saturating_sub(filled.used + heading + size(&cite) + size("\n"));
            // An old message must not slip in without those that came after it.
            let is_closed = part.section() == Section::History
                && item.clip_at.is_some()
                && !filled.left_out.is_empty();
            let left = if is_closed { 0 } else { left };
            filled.is_whole &= item.clip_at.is_none_or(|most| left >= most * UNIT);
            let text = match item.clip_at {
                Some(most) if left >= MIN_CLIP => clip_middle(&item.text, left.min(most * UNIT)),
                _ if item.text.len() <= left && size(&item.text) <= left => item.text.clone(),
                _ => {
                    filled.left_out.push(item.position);
                    filled.is_whole = false;
                    continue;
                }
            };
            filled.used += heading + size(&cite) + size(&text) + size("\n");
            filled.lines.push((item.position, cite + &text));
        }
        filled
    }

    /// The names that no other part mentions, on one line.
    fn fill_names(&self, room: usize, rest: &BTreeMap<Part, Filled>) -> Filled {
        let shown: String =
            rest.values().flat_map(|part| &part.lines).map(|(_, line)| line.as_str()).collect();
        let (mut line, mut used) = (String::new(), heading_size(Part::Names) + size("\n-"));
        for item in self.parts[&Part::Names].iter().filter(|item| !shown.contains(&item.text)) {
            let name = format!(" {}", item.text);
            if used + size(&name) <= room {
                used += size(&name);
                line += &name;
            }
        }
        match line.is_empty() {
            true => Filled::default(),
            false => Filled { used, lines: vec![(0, format!("-{line}"))], ..Filled::default() },
        }
    }

    fn render(&self, head: &str, filled: &BTreeMap<Part, Filled>) -> String {
        let mut sections = BTreeMap::<_, Vec<(usize, &str)>>::new();
        let mut left_out = BTreeMap::<_, Vec<usize>>::new();
        let mut quoted = BTreeMap::<usize, String>::new();
        for (position, line) in filled.values().flat_map(|part| &part.lines) {
            quoted.entry(*position).or_default().push_str(&plain(line));
        }
        let is_repeated = |position: &usize, line: &str| {
            let sentence = line.split_once(EXCERPT).map(|(_, sentence)| plain(sentence));
            sentence.is_some_and(|sentence| quoted[position].matches(&sentence).count() > 1)
        };
        for (part, filled) in filled {
            for (position, line) in filled.lines.iter().filter(|(at, line)| !is_repeated(at, line))
            {
                let section = match part.section() {
                    Section::History if *position >= self.present => Section::Present,
                    section => section,
                };
                sections.entry(section).or_default().push((*position, line));
            }
            left_out.entry(part.noun()).or_default().extend(&filled.left_out);
        }
        if let (Some(history), Some(requests)) =
            (sections.get_mut(&Section::History), filled.get(&Part::Requests))
        {
            history.extend(requests.left_out.iter().map(|position| (*position, GAP)));
        }
        let mut page = head.to_owned();
        for (section, mut lines) in sections {
            // A request comes before the sentences that are quoted from its middle.
            lines.sort_by_key(|(position, line)| (*position, line.contains(EXCERPT)));
            lines.dedup_by(|(_, line), (_, previous)| *line == GAP && *previous == GAP);
            page += &format!("\n\n## {}", section.heading());
            lines.into_iter().for_each(|(_, line)| page += &format!("\n{line}"));
        }
        let counts = left_out.into_iter().filter_map(|(noun, positions)| {
            let (noun, latest) = (noun?, *positions.iter().max()?);
            Some(format!("{noun}: {} [{}]", positions.len(), self.entries[latest].id()))
        });
        match counts.collect::<Vec<_>>().join(", ") {
            counts if counts.is_empty() => page,
            counts => format!("{page}\n\n## Left out for space, with the latest of each\n{counts}"),
        }
    }
}

fn heading_size(part: Part) -> usize {
    size("\n\n## ") + size(part.section().heading())
}
