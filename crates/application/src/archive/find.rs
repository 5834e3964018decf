//! Finds the session that a person names.

use std::path::Path;

use hoarder_domain::archive::{Catalog, CatalogKey, SessionId};
use itertools::Itertools;

use super::{
    Archive, Candidate, SessionSummary,
    checkpoint::{SessionFile, known_key},
};
use crate::{Error, Result};

/// The session that `query` names: an id, `SOURCE:ID`, a unique start or end of an id, or its
/// file (`path` is the query as an absolute path). Adding `@` and the start of a repository id
/// picks among sessions with one id. A catalog's name, which some errors show, works too.
pub fn find(archive: &Archive, query: &str, path: &Path) -> Result<Catalog> {
    // Every form of query contains part of the id, so few catalogs need to be opened.
    let unscoped = query.rsplit_once('@').map_or(query, |(text, _)| text);
    let core = unscoped.split_once(':').map_or(unscoped, |(_, id)| id);
    let mut keys = archive.keys()?;
    keys.retain(CatalogKey::may_contain(core));
    let ids: Vec<_> = keys.iter().map(|key| (key, session_of(archive, key, core))).collect();
    let matching = |partly| -> Vec<_> {
        ids.iter().filter(|(key, session)| is_named(query, key, session, partly)).collect()
    };

    let mut matches = matching(false);
    if matches.is_empty() {
        if let Some(key) = key_of_file(archive, path) {
            return archive.catalog(&key);
        }
        matches = matching(true);
    }
    match matches.as_slice() {
        [] => Err(Error::UnknownSession(query.into())),
        [(key, _)] => archive.catalog(key),
        _ => {
            let candidate = |(key, session): &&(&CatalogKey, SessionId)| {
                let shared = matches.iter().filter(|(_, other)| other == session).count() > 1;
                let mixed = matches.iter().any(|(_, other)| other.provider != session.provider);
                let name = if mixed { session.to_string() } else { session.id.clone() };
                let suffix = format!("@{}", key.repository().short());
                let catalog = archive.catalog(key).ok();
                Candidate {
                    name: format!("{name}{}", if shared { &suffix } else { "" }),
                    project: catalog.and_then(|it| SessionSummary::of(archive, &it).project),
                }
            };
            let candidates = matches.iter().map(candidate).collect();
            Err(Error::AmbiguousSession { query: query.into(), candidates })
        }
    }
}

/// A Pi key's name is its id. For other sources the catalog is read, unless the id is `guess`.
fn session_of(archive: &Archive, key: &CatalogKey, guess: &str) -> SessionId {
    if let Some(source) = archive.sources.filed_under(key, guess) {
        return SessionId { provider: source.name(), id: guess.into() };
    }
    let catalog = key.name().contains('~').then(|| archive.catalog(key).ok()).flatten();
    catalog.map_or_else(|| SessionId::pi(key.name()), |catalog| catalog.session().clone())
}

/// Whether `query` names the session by its whole id, or else with `partly` by its start or end.
pub(crate) fn is_named(query: &str, key: &CatalogKey, session: &SessionId, partly: bool) -> bool {
    let id = &session.id;
    let is_part = |text: &str| !text.is_empty() && (id.starts_with(text) || id.ends_with(text));
    let fits = |text: &str| id == text || (partly && is_part(text));
    let in_repository = |start: &str| key.repository().to_string().starts_with(start);
    let unscoped = query.rsplit_once('@').filter(|(_, start)| in_repository(start));
    [query].into_iter().chain(unscoped.map(|(text, _)| text)).any(|text| {
        let bare = text.split_once(':').filter(|(name, _)| *name == session.provider.as_str());
        fits(text) || bare.is_some_and(|(_, id)| fits(id))
    })
}

/// The catalog of the file at `path`, even if the file is gone.
fn key_of_file(archive: &Archive, path: &Path) -> Option<CatalogKey> {
    let cached = archive.cache.file(path);
    if let Ok(Ok(file)) = SessionFile::of(archive, path, cached.as_ref()) {
        return known_key(archive, &file, cached.as_ref()).ok()?;
    }
    cached.and_then(|cached| cached.archived).map(|archived| archived.key).or_else(|| {
        let source = archive.sources.at(path);
        let id = source.layout().header_from_path(path)?.id;
        let keys = archive.keys_of(&SessionId { provider: source.name(), id }).ok()?;
        keys.into_iter().exactly_one().ok()
    })
}

/// `SOURCE:ID`, or a longer name if that matches several sessions.
pub(crate) fn unique_name(archive: &Archive, catalog: &Catalog) -> String {
    let name = catalog.session().to_string();
    match find(archive, &name, Path::new("")) {
        Ok(found) if found.key() == catalog.key() => name,
        _ => catalog.key().handle(catalog.session()),
    }
}
