//! Finds lines by a glob pattern, in the archive itself. It needs no index and downloads nothing.

use std::collections::{HashMap, hash_map};

use hoarder_domain::{
    Time,
    archive::{Catalog, CatalogKey, Sidecar},
    conversation::{Entry, Novelty, Standing, Tracker},
    search::{Glob, Searchable, Snippet},
};

use super::{MAX_ENTRY_BYTES, bytes::read_range, scan::scan, sidecars::Sidecars};
use crate::{
    Error, Result,
    archive::{self, Run, SessionFilter, SessionSummary},
    lines::Lines,
    search::Origin,
};

/// What to look for, and where.
#[derive(Clone, Debug)]
pub struct Grep {
    /// A glob pattern, which matches anywhere in a line and ignores case.
    pub pattern: String,
    /// Only this session.
    pub session: Option<CatalogKey>,
    /// Which sessions to look in. Its time applies to each entry too.
    pub filter: SessionFilter,
    /// The most lines to give.
    pub limit: usize,
}

/// The lines that match.
#[derive(Debug, Default)]
pub struct Grepped {
    /// By session, last written first, and then in order.
    pub lines: Vec<GrepLine>,
    /// The limit cut them short.
    pub more: bool,
    /// Why sessions or sidecars were not read to their end, one error for each such session.
    pub unread: Vec<Error>,
}

/// A line that matches.
#[derive(Clone, Debug, PartialEq)]
pub struct GrepLine {
    /// Its session.
    pub session: SessionSummary,
    /// Its entry's id.
    pub entry_id: String,
    /// Who speaks in the entry, or else its type.
    pub role: String,
    /// When the entry was written.
    pub at: Option<Time>,
    /// Whether the entry is on the branch that is resumed.
    pub standing: Standing,
    /// Which of the entry's texts it is in.
    pub origin: Origin,
    /// Its number in that text, counted from 1.
    pub line: u64,
    /// The match in its surroundings.
    pub snippet: Snippet,
    position: usize,
    fingerprint: i64,
}

/// Reads sessions a few at a time, until it has enough. An entry that a fork copied counts once.
pub fn grep(run: &Run, grep: &Grep) -> Result<Grepped> {
    let mut listing = archive::list(run, &grep.filter)?;
    if let Some(key) = &grep.session {
        listing.sessions.retain(|it| it.key == *key);
        listing.unreadable.clear();
    }
    let mut all = Grepped { unread: listing.unreadable, ..Grepped::default() };
    let (glob, mut seen) = (Glob::new(&grep.pattern), HashMap::new());
    for sessions in listing.sessions.chunks(run.workers * 8) {
        let one = |session: &SessionSummary| {
            let mut reading = Reading { run, grep, glob: &glob, session, lines: Vec::new() };
            let result = run.catalog(&session.key).and_then(|it| reading.session(&it));
            (reading.lines, result.err())
        };
        for (lines, error) in run.each(sessions, one)? {
            all.unread.extend(error);
            lines.into_iter().for_each(|line| add(&mut all.lines, &mut seen, line));
        }
        if all.lines.len() > grep.limit {
            break;
        }
    }
    let order: HashMap<_, _> = listing.sessions.iter().map(|it| &it.key).zip(0..).collect();
    all.lines.sort_by_key(|it| (order[&it.session.key], it.position));
    all.more = all.lines.len() > grep.limit;
    all.lines.truncate(grep.limit);
    Ok(all)
}

/// Of a line and its copy, keeps the one in the session that began first.
fn add(lines: &mut Vec<GrepLine>, seen: &mut HashMap<(i64, u8, u64), usize>, line: GrepLine) {
    match seen.entry((line.fingerprint, line.origin as u8, line.line)) {
        // Without a time, equal text does not show that one is a copy.
        hash_map::Entry::Occupied(known)
            if line.at.is_some() && lines[*known.get()].session.key != line.session.key =>
        {
            let known = &mut lines[*known.get()];
            if line.session.started_at < known.session.started_at {
                *known = line;
            }
        }
        slot => {
            slot.or_insert(lines.len());
            lines.push(line);
        }
    }
}

struct Reading<'a> {
    run: &'a Run,
    grep: &'a Grep,
    glob: &'a Glob,
    session: &'a SessionSummary,
    lines: Vec<GrepLine>,
}

impl Reading<'_> {
    fn session(&mut self, catalog: &Catalog) -> Result<()> {
        let (mut tracker, mut sidecars, mut renamed) = (Tracker::default(), Ok(()), HashMap::new());
        let captures = Sidecars::of(catalog);
        let tree = scan(self.run, catalog, |entry, _, placed, _| {
            let (effect, position) = (tracker.follow(&entry), placed.position);
            if placed.novelty == Novelty::Moved {
                if self.lines.binary_search_by_key(&position, |it| it.position).is_ok() {
                    renamed.insert(position, entry.id);
                }
                return;
            }
            let old = entry.at.zip(self.grep.filter.since).is_some_and(|(at, since)| at < since);
            if old || self.is_full() {
                return;
            }
            let Searchable { conversation, output } = Searchable::of(&entry, &effect);
            for (origin, text) in [(Origin::Conversation, conversation), (Origin::Output, output)] {
                for (line, number) in text.lines().zip(1..) {
                    self.line(&entry, position, origin, number, line);
                }
            }
            if let Some(sidecar) = captures.fullest(&entry).filter(|_| !effect.is_echo)
                && let Err(error) = self.sidecar(&entry, position, sidecar)
            {
                sidecars = Err(error);
            }
        })?;
        for line in &mut self.lines {
            line.standing = tree.nodes()[line.position].standing;
            if let Some(id) = renamed.get(&line.position) {
                line.entry_id.clone_from(id);
            }
        }
        sidecars
    }

    fn sidecar(&mut self, entry: &Entry, position: usize, sidecar: &Sidecar) -> Result<()> {
        let (run, content, mut number) = (self.run, &sidecar.content, 0);
        let mut take = |line: Option<&[u8]>, _| {
            number += 1;
            if let Some(line) = line.map(String::from_utf8_lossy) {
                self.line(entry, position, Origin::Sidecar, number, line.trim_end_matches('\r'));
            }
            Ok(())
        };
        let mut lines = Lines::up_to(MAX_ENTRY_BYTES);
        read_range(run, content, 0..content.bytes(), &mut |piece| lines.feed(piece, &mut take))?;
        let (rest, length) = lines.rest();
        take(rest, length)
    }

    /// One line over the limit shows that there are more.
    fn is_full(&self) -> bool {
        self.lines.len() > self.grep.limit
    }

    fn line(&mut self, entry: &Entry, position: usize, origin: Origin, line: u64, text: &str) {
        if self.is_full() || text.is_empty() {
            return;
        }
        let Some(snippet) = self.glob.snippet(text) else { return };
        self.lines.push(GrepLine {
            session: self.session.clone(),
            entry_id: entry.id.clone(),
            role: entry.role().unwrap_or(&entry.kind).into(),
            at: entry.at,
            standing: Standing::Active,
            origin,
            line,
            snippet,
            position,
            fingerprint: entry.fingerprint(),
        });
    }
}
