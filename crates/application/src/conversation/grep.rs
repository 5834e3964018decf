//! Finds lines by a pattern, in the archive itself. It needs no index and downloads nothing.

use std::{
    collections::{HashMap, hash_map},
    ops::Range,
};

use hoarder_domain::{
    Time,
    archive::CatalogKey,
    conversation::{EntrySpeaker, Standing},
    search::{Pattern, RequiredWords, Snippet},
};

use super::{
    Origin,
    matches::{Match, Matches},
    sieve,
    texts::each_text,
};
use crate::{
    Error, Result,
    archive::{Archive, Listing, SessionFilter, SessionSummary},
    sources::{FieldKind, LineString},
};

/// What to look for, and where.
#[derive(Clone, Debug)]
pub struct Grep {
    /// A glob or a regular expression, which matches anywhere in a line and ignores case.
    pub pattern: String,
    /// Only this session.
    pub session: Option<CatalogKey>,
    /// Which sessions to look in. Its `since` applies to each entry too.
    pub filter: SessionFilter,
    /// The most lines to give.
    pub limit: usize,
}

impl Grep {
    /// Whether its pattern, if it finds nothing as a glob, was probably meant as a regular expression.
    pub fn looks_like_regex(&self) -> bool {
        Pattern::looks_like_regex(&self.pattern)
    }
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
    /// Its entry's id, or empty if that line of the file is not an entry.
    pub entry_id: String,
    /// Who speaks in the entry.
    pub speaker: Option<EntrySpeaker>,
    /// That speaker's name in JSON and SQL, or else the entry's type.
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
    /// A revision that has the match, and the line's number in that revision.
    pub in_file: (u32, u64),
    fingerprint: Option<i64>,
}

/// Finds the lines that match a glob.
pub fn grep(archive: &Archive, grep: &Grep, listing: Listing) -> Result<Grepped> {
    find(archive, grep, listing, &Pattern::glob(&grep.pattern).map_err(Error::Refused)?)
}

/// Finds the lines that match a regular expression.
pub fn grep_regex(archive: &Archive, grep: &Grep, listing: Listing) -> Result<Grepped> {
    let pattern = Pattern::regex(&grep.pattern).map_err(|reason| {
        Error::Refused(format!(
            "the pattern is not a valid regular expression: {reason}. Without --regex it is \
             treated as plain text or a glob"
        ))
    })?;
    find(archive, grep, listing, &pattern)
}

/// Reads sessions a few at a time, until it has enough lines. An entry that a fork copied counts
/// once.
fn find(
    archive: &Archive,
    grep: &Grep,
    mut listing: Listing,
    pattern: &Pattern,
) -> Result<Grepped> {
    let _span = tracing::debug_span!("grep").entered();
    if let Some(key) = &grep.session {
        listing.sessions.retain(|it| it.key == *key);
        listing.unreadable.clear();
    }
    let mut all = Grepped { unread: listing.unreadable, ..Grepped::default() };
    let (mut seen, words) = (HashMap::new(), pattern.required_words());
    let search = |session: &_| in_session(archive, grep, pattern, words.as_ref(), session);
    for sessions in listing.sessions.chunks(archive.task.workers * 8) {
        for found in archive.task.each(sessions, search)? {
            let (lines, unread) = found.unwrap_or_else(|error| (Vec::new(), Some(error)));
            all.unread.extend(unread);
            lines.into_iter().for_each(|line| add(&mut all.lines, &mut seen, line));
        }
        if all.lines.len() > grep.limit {
            break;
        }
    }
    let order: HashMap<_, _> = listing.sessions.iter().map(|it| &it.key).zip(0..).collect();
    all.lines.sort_by_key(|it| (order[&it.session.key], it.in_file.1));
    all.more = all.lines.len() > grep.limit;
    all.lines.truncate(grep.limit);
    Ok(all)
}

/// Of a line and its copy, keeps the one in the session that began first.
fn add(lines: &mut Vec<GrepLine>, seen: &mut HashMap<LineKey, usize>, line: GrepLine) {
    // Without a time, equal text does not prove that a line is a copy.
    let Some(fingerprint) = line.at.and(line.fingerprint) else { return lines.push(line) };
    match seen.entry((fingerprint, line.origin, line.line, line.snippet.text.clone())) {
        hash_map::Entry::Occupied(known) if lines[*known.get()].session.key != line.session.key => {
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

/// What a line shares with its copy in a fork.
type LineKey = (i64, Origin, u64, String);

/// A session's matching lines, and why part of the session could not be read.
fn in_session(
    archive: &Archive,
    grep: &Grep,
    pattern: &Pattern,
    words: Option<&RequiredWords>,
    session: &SessionSummary,
) -> Result<(Vec<GrepLine>, Option<Error>)> {
    let catalog = archive.catalog(&session.key)?;
    if words.is_some_and(|words| sieve::lacks(archive, &catalog, words)) {
        return Ok((Vec::new(), None));
    }
    // Threads that share one pattern would take a lock for every line.
    let pattern = pattern.clone();
    // One line over the limit shows that there are more.
    let mut matches = Matches::up_to(grep.limit.saturating_add(1));
    let mut read = each_text(archive, &catalog, &mut |text| {
        let at = text.source.at.or(session.started_at);
        if at.zip(grep.filter.since).is_some_and(|(at, since)| at < since) {
            return;
        }
        for (index, line, found) in pattern.find_lines(text.string.text) {
            if !line.is_empty() && !is_noise(text.string, &found) {
                let number = text.first_line + index as u64;
                // A copy can lack what stood before it, such as a line number.
                let words = (&line[found.clone()], &line[found.start..]);
                let value = || (number, Snippet::of_line(line, found.clone()));
                matches.add(text, (text.origin, number), words, value);
            }
        }
    })?;
    let line = |(found, standing): (Match<_>, _)| {
        let Match { value: (line, snippet), origin, source } = found;
        let fingerprint = source.entry.as_ref().map(|entry| entry.fingerprint);
        let speaker = source.entry.as_ref().and_then(|entry| entry.speaker);
        let (entry_id, role) = source.entry.map(|it| (it.id, it.role)).unwrap_or_default();
        GrepLine {
            session: session.clone(),
            entry_id,
            speaker,
            role,
            at: source.at,
            standing,
            origin,
            line,
            snippet,
            in_file: (source.revision, source.line),
            fingerprint,
        }
    };
    Ok((matches.finish(&read).map(line).collect(), read.unread.take()))
}

/// Whether a match is in a time or a type, or is short and in an id or a number.
fn is_noise(LineString { text, field, kind, .. }: LineString<'_>, found: &Range<usize>) -> bool {
    let is_id = kind == FieldKind::Id || text.bytes().all(|c| c.is_ascii_digit());
    field.is_some()
        && !text.contains(char::is_whitespace)
        && (kind == FieldKind::Structure || (found.len() < 6 && is_id))
}
