//! Reads what a page of results shows.
//!
//! The index stores conversation text but not output, which is ten times as much. A match in output
//! is read from its one line, in the session's file if that still has it and else in the archive.

use std::slice;

use hoarder_domain::{
    Time,
    archive::Catalog,
    conversation::{Effect, Entry, EntrySpeaker, Masker, ModelView, Standing},
    search::{Searchable, Snippet, Table},
    secrets::MASK,
};

use super::{Fit, entries::read_entries, ranking::Ranked, results::Candidate, scope::Scope};
use crate::{
    Result,
    archive::Archive,
    conversation::{Origin, read_sidecar},
    index::{
        MAX_SIDECAR_TEXT_BYTES,
        ports::{IndexReader, IndexedEntry, IndexedSession},
    },
};

/// One result.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    /// Its session.
    pub session: IndexedSession,
    /// If that session is a subagent, the session that lists show it under.
    pub under: Option<IndexedSession>,
    /// Its entry's id.
    pub entry_id: String,
    /// Who speaks in the entry.
    pub speaker: Option<EntrySpeaker>,
    /// That speaker's name in JSON and SQL, or else the entry's type.
    pub role: String,
    /// The tool whose result it is, or the tools that it calls.
    pub tool: Option<String>,
    /// When it was written.
    pub at: Option<Time>,
    /// Whether it is on the branch that is resumed.
    pub standing: Standing,
    /// Which of its texts matches.
    pub origin: Origin,
    /// How it matches.
    pub fit: Fit,
    /// The match in its surroundings. Empty if that text is only in a bucket.
    pub snippet: Snippet,
}

impl Hit {
    /// The tool's name for a tool's result, or else the [`role`](Self::role).
    pub fn label(&self) -> &str {
        let is_result = self.speaker == Some(EntrySpeaker::Tool);
        self.tool.as_deref().filter(|_| is_result).unwrap_or(&self.role)
    }
}

pub fn describe(
    archive: &Archive,
    index: &dyn IndexReader,
    ranked: &Ranked,
    scope: &Scope,
) -> Result<Vec<Hit>> {
    let mut found = Vec::new();
    for candidate in &ranked.page {
        let key = candidate.scored.posting.entry();
        let progress = (candidate.table == Table::Output).then(|| index.progress(key.session()));
        let session = scope.titles.session(index, key.session())?;
        let under = ranked.tops.get(&key.session()).map(|top| scope.titles.session(index, *top));
        let (under, entry) = (under.transpose()?, index.entry(key)?);
        found.push(Row {
            candidate: *candidate,
            session,
            under,
            entry,
            progress: progress.transpose()?,
        });
    }
    let hit = |row: &Row| hit(archive, row, ranked, scope.for_model);
    Ok(archive.task.each_on_two_threads(&found, hit)?.into_iter().flatten().collect())
}

/// What the index has of a result.
struct Row {
    candidate: Candidate,
    session: IndexedSession,
    under: Option<IndexedSession>,
    entry: IndexedEntry,
    /// For a match in output, its session's progress.
    progress: Option<String>,
}

/// Returns `None` if the hit is for a model and only a secret matched.
fn hit(archive: &Archive, row: &Row, ranked: &Ranked, for_model: bool) -> Option<Hit> {
    let Row { candidate, session, under, entry, progress } = row;
    let origin = match candidate.table {
        Table::Conversation => Origin::Conversation,
        Table::Output if candidate.scored.posting.is_marked() => Origin::Sidecar,
        Table::Output => Origin::Output,
    };
    let is_by_meaning = candidate.scored.fit == Fit::Meaning;
    let snippet_of = |text: &str| {
        if !is_by_meaning {
            return ranked.highlighter.snippet(text);
        }
        // The passages were cut from masked text.
        let (key, masked) = (candidate.scored.posting.entry(), ModelView::masked(text));
        ranked.highlighter.snippet(ranked.meaning.closest_passage(key, &masked))
    };
    let read = |lookbehind| {
        let text = match progress {
            Some(progress) => output(archive, row, progress, lookbehind, origin, for_model),
            None => entry.text.clone(),
        };
        let shown = if for_model { text.as_deref().map(ModelView::masked) } else { text.clone() };
        let snippet = shown.as_deref().map(snippet_of).unwrap_or_default();
        (text, shown, snippet)
    };
    let (mut text, mut shown, mut snippet) = read(0);
    if origin == Origin::Output
        && snippet.highlights.is_empty()
        && let Ok(source) = archive.sources.named(&session.session.provider)
        && let lookbehind @ 1.. = source.format().lookbehind()
    {
        (text, shown, snippet) = read(lookbehind);
    }
    let is_altered = || shown != text || text.is_none_or(|text| text.contains(MASK));
    if for_model && !is_by_meaning && snippet.highlights.is_empty() && is_altered() {
        return None;
    }
    let is_injected = origin == Origin::Output && entry.speaker == Some(EntrySpeaker::Person);
    let injector = is_injected.then_some(EntrySpeaker::Software);
    let role = injector.map(|speaker| speaker.role().into()).or(entry.role.clone());
    Some(Hit {
        session: session.clone(),
        under: under.clone(),
        entry_id: entry.id.clone(),
        speaker: injector.or(entry.speaker),
        role: role.unwrap_or_else(|| entry.kind.clone()),
        tool: entry.tool.clone(),
        at: entry.at,
        standing: entry.standing,
        origin,
        fit: candidate.scored.fit,
        snippet,
    })
}

fn output(
    archive: &Archive,
    Row { session, entry: row, .. }: &Row,
    progress: &str,
    lookbehind: u64,
    origin: Origin,
    for_model: bool,
) -> Option<String> {
    let mut entry =
        read_entries(archive, session, progress, slice::from_ref(row), lookbehind).pop()??;
    if origin == Origin::Sidecar {
        return sidecar(archive, &archive.catalog(&session.key).ok()?, &entry);
    }
    // Mask first: some secrets are recognised by argument names, which the text leaves out.
    if for_model && entry.calls().next().is_some() {
        Masker::default().entry(&mut entry);
    }
    // Read alone, a parent's instruction looks like a prompt.
    if row.speaker == Some(EntrySpeaker::Agent) {
        return Some(entry.full_text());
    }
    Some(Searchable::of(&entry, &Effect::default()).output)
}

fn sidecar(archive: &Archive, catalog: &Catalog, entry: &Entry) -> Option<String> {
    let name = entry.sidecar()?;
    let capture = catalog.captures().rfind(|capture| capture.captures(name, Some(&entry.id)))?;
    let mut text = read_sidecar(archive, &capture.content, MAX_SIDECAR_TEXT_BYTES).ok()?;
    if capture.content.bytes() > MAX_SIDECAR_TEXT_BYTES {
        // A word that the limit cut could be half a secret.
        text.truncate(text.rfind(char::is_whitespace).unwrap_or(text.len()));
    }
    Some(text)
}
