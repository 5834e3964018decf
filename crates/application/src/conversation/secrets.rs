//! Lists where secrets sit in the archive. It needs no index and downloads nothing.

use std::{
    collections::{HashMap, HashSet},
    hash::{BuildHasher, RandomState},
};

use hoarder_domain::{
    Time,
    archive::{Catalog, SessionId},
    conversation::{EntrySpeaker, Inspected, Masker, ModelView, Standing},
};

use super::{
    Origin,
    matches::{Match, Matches},
    texts::each_text,
};
use crate::{
    Error, Result,
    archive::{Archive, Listing, SessionSummary},
    sources::LineString,
};

/// Where the secrets in some sessions are. The secrets themselves are not included.
#[derive(Debug, Default)]
pub struct Secrets {
    /// By session, last written first, and then in order. A fork's copies are listed too, since a fork
    /// needs its own purge.
    pub found: Vec<FoundSecret>,
    /// How many different secrets were found.
    pub different: usize,
    /// How many sessions were read to their end.
    pub sessions: usize,
    /// Why each other session was not read to its end. An unreadable catalog has no session id.
    pub unread: Vec<(Option<SessionId>, Error)>,
}

/// A secret in one entry.
#[derive(Clone, Debug, PartialEq)]
pub struct FoundSecret {
    /// Its session.
    pub session: SessionSummary,
    /// Its entry's id, or `None` if that line of the file is not an entry.
    pub entry_id: Option<String>,
    /// Who speaks in the entry.
    pub speaker: Option<EntrySpeaker>,
    /// That speaker's name in JSON and SQL, or else the entry's type.
    pub role: Option<String>,
    /// When the entry was written.
    pub at: Option<Time>,
    /// Whether it is on the branch that is resumed, and still in the file.
    pub standing: Standing,
    /// Which of the entry's texts has it first.
    pub origin: Origin,
    /// A revision that has the secret, and the line's number in that revision.
    pub in_file: (u32, u64),
    /// What it is, such as `github-token`.
    pub kind: &'static str,
    /// Its mask, with a little of its line.
    pub preview: String,
    /// Numbers the different secrets from 1, in list order. Repeats of a secret share its number.
    pub number: usize,
}

/// Looks at all the text of the listed sessions.
pub fn secrets(archive: &Archive, listing: Listing) -> Result<Secrets> {
    let unread = listing.unreadable.into_iter().map(|error| (None, error)).collect();
    let (mut all, mut numbers) = (Secrets { unread, ..Secrets::default() }, HashMap::new());
    let results = archive.task.each(&listing.sessions, |session| in_session(archive, session))?;
    for (session, result) in listing.sessions.iter().zip(results) {
        let (found, unread) = result.unwrap_or_else(|error| (Vec::new(), Some(error)));
        for (value, secret) in found {
            let next = numbers.len() + 1;
            all.found.push(FoundSecret { number: *numbers.entry(value).or_insert(next), ..secret });
        }
        all.sessions += usize::from(unread.is_none());
        all.unread.extend(unread.map(|error| (Some(session.session.clone()), error)));
    }
    let mut masker = Masker::default();
    numbers.keys().for_each(|value: &String| masker.remember(value));
    if let Some(mut repeats) = masker.repeats() {
        all.found.iter_mut().for_each(|secret| _ = repeats.text(&mut secret.preview));
    }
    Ok(Secrets { different: numbers.len(), ..all })
}

/// Looks at all the text of one session.
pub fn secrets_in(archive: &Archive, catalog: &Catalog) -> Result<Secrets> {
    let sessions = vec![SessionSummary::of(archive, catalog)];
    secrets(archive, Listing { sessions, unreadable: Vec::new() })
}

/// A session's secrets with their values, and why part of the session could not be read.
type InSession = (Vec<(String, FoundSecret)>, Option<Error>);

fn in_session(archive: &Archive, session: &SessionSummary) -> Result<InSession> {
    let (mut matches, hasher, mut harmless) =
        (Matches::up_to(usize::MAX), RandomState::new(), HashSet::new());
    let mut read = each_text(archive, &archive.catalog(&session.key)?, &mut |text| {
        // Most text comes two or three times, and hashing it is far quicker than inspecting it.
        let LineString { text: string, field, lead, .. } = text.string;
        let field = field.filter(|_| !string.contains('\n'));
        let hash = hasher.hash_one((field, lead, string));
        if string.is_empty() || harmless.contains(&hash) {
            return;
        }
        let inspected = Inspected::in_json(field, lead, string);
        harmless.extend(inspected.secrets.is_empty().then_some(hash));
        for (index, value) in inspected.values().enumerate() {
            matches.add(text, (), (value, value), || {
                let name = field.map(|field| format!("{}: ", ModelView::masked(field)));
                let preview = name.unwrap_or_default() + &inspected.preview(index);
                (value.to_owned(), inspected.secrets[index].kind, preview)
            });
        }
    })?;
    let mut session = session.clone();
    session.project.as_mut().map(|name| Masker::default().text(name));
    let secret = |(found, standing): (Match<_>, _)| {
        let Match { value: (value, kind, preview), origin, source } = found;
        let speaker = source.entry.as_ref().and_then(|entry| entry.speaker);
        let (entry_id, role) = source.entry.map(|entry| (entry.id, entry.role)).unzip();
        let secret = FoundSecret {
            session: session.clone(),
            entry_id,
            speaker,
            role,
            at: source.at,
            standing,
            origin,
            in_file: (source.revision, source.line),
            kind,
            preview,
            number: 0,
        };
        (value, secret)
    };
    Ok((matches.finish(&read).map(secret).collect(), read.unread.take()))
}
