//! Erases one session from the archive and all derived data, and blocks it from coming back.
//!
//! The purge record is written first: it blocks the session and lists everything that a retry must
//! find. Data is then erased in the reverse of its write order: a catalog before its objects, and
//! both before what is derived from them.

mod erase;
mod find;
mod objects;
mod places;
mod unnamed;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use hoarder_domain::{
    Digest,
    archive::{CatalogKey, SessionId},
};

use self::objects::SessionObjects;
use super::{App, Jobs};
use crate::{
    Error, OrLog, Result,
    archive::ports::{BucketKey, PurgeRecord},
    index,
    replica::{self, RemotePurge, changes::notice_unblock},
};

/// What a purge would do.
#[derive(Debug)]
pub struct PurgePreview {
    /// What would be erased and what would stay, as of now.
    pub purge: Purge,
    record: PurgeRecord,
}

/// What a purge erases, and what it leaves.
#[derive(Debug)]
#[non_exhaustive]
pub struct Purge {
    /// The session.
    pub session: SessionId,
    /// How many catalogs. pi-session-hoarder made several for some sessions.
    pub catalogs: usize,
    /// How many revisions they have.
    pub revisions: usize,
    /// How many objects.
    pub objects: usize,
    /// The space that they take.
    pub bytes: u64,
    /// The number of memories learned from the session, plus the notes stored in it.
    pub memories: usize,
    /// What only the user can delete.
    pub remains: Remains,
}

/// What may still hold a purged session's text, or refer to it.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Remains {
    /// The session's files.
    pub files: Vec<PathBuf>,
    /// The session's sidecars in temp folders or its agent's folders, and any restored copies.
    pub sidecars: Vec<PathBuf>,
    /// The session's subagents, and the archived sessions that share entries with it: its forks and
    /// its parent.
    pub forks: Vec<CatalogKey>,
    /// The forks that continue from the session's turns without a copy of them. They lose those
    /// turns, and cannot be resumed once the session's files are gone.
    pub dependents: Vec<CatalogKey>,
    /// Why the list of forks may be incomplete.
    pub forks_unknown: Option<Error>,
    /// The session's objects that other sessions also use, each with those sessions.
    pub shared_objects: Vec<(Digest, Vec<CatalogKey>)>,
    /// Objects that no catalog refers to and whose session is unknown.
    pub unnamed_objects: Vec<Digest>,
    /// The session's Git catalogs.
    pub git_catalogs: Vec<PathBuf>,
    /// The project databases that could not be cleared of the session, and why. Empty in a preview.
    pub databases: Vec<(PathBuf, Error)>,
    /// The session's records in buckets, and its objects there that no other local session needs.
    pub bucket_keys: Vec<BucketKey>,
    ids: HashMap<CatalogKey, String>,
}

impl Remains {
    /// The id of one of the sessions that are listed here.
    pub fn id_of<'a>(&'a self, key: &'a CatalogKey) -> &'a str {
        self.ids.get(key).map_or(key.name(), String::as_str)
    }
}

/// Finds the session that `query` names, even if it has been purged before, and erases nothing.
/// `path` is the query as an absolute path, and `folder` is where the user is.
pub fn preview_purge(app: &App, query: &str, path: &Path, folder: &Path) -> Result<PurgePreview> {
    let mut record = find::to_purge(app, query, path)?;
    places::add_files(app, &mut record);
    let stored_objects = SessionObjects::of(app, &mut record)?;
    let forks_unknown = places::add_relatives(app, &mut record, &stored_objects.catalogs, folder)?;
    let mut purge = Purge::of(app, &record, &stored_objects)?;
    purge.remains.forks_unknown = forks_unknown;
    Ok(PurgePreview { purge, record })
}

/// Erases the previewed session, including anything added since. If this is interrupted, the
/// archive still verifies, and a second purge finishes the work.
pub fn purge(app: &App, preview: PurgePreview) -> Result<Purge> {
    let _span = tracing::debug_span!("purge").entered();
    let mut record = PurgeRecord { finished: false, ..preview.record };
    let name = record.session().safe_name();
    let records = &app.archive.purges.records;
    let earlier = records.read(&name)?;
    records.write(&record)?;
    match erase::all(app, &mut record) {
        Ok(mut purge) => {
            purge.remains.forks_unknown = preview.purge.remains.forks_unknown;
            if !purge.remains.dependents.is_empty() {
                // Their index rows were erased too. If this fails, the next search rebuilds them.
                index::catch_up(&app.indexer).or_log("index the forks of a purged session");
            }
            Ok(purge)
        }
        // Nothing has been erased yet, so undo the record, which would block the session.
        Err(refusal @ (Error::CannotErase | Error::SharingUnknown(_))) => {
            earlier.map_or_else(|| records.remove(&name), |earlier| records.write(&earlier))?;
            Err(refusal)
        }
        Err(cause) => {
            Err(Error::PurgeUnfinished { session: record.session_id, cause: cause.into() })
        }
    }
}

/// Deletes from the selected bucket a session that has been purged here.
pub async fn purge_remote(jobs: &Jobs, session: SessionId) -> Result<RemotePurge> {
    let record = jobs.run(move |app| {
        let unpurged = || Error::Refused(format!("purge session {} here first", session.id));
        let record = app.archive.purges.records.read(&session.safe_name())?;
        record.filter(|record| record.finished).ok_or_else(unpurged)
    });
    replica::erase::session(&jobs.replica(), record.await?).await
}

/// Lets a purged session be archived and pulled again. Returns its id, and the bucket keys from
/// which a pull would restore it unless the user has deleted them.
pub fn unblock(app: &App, query: &str, path: &Path) -> Result<(SessionId, Vec<BucketKey>)> {
    let record = match find::purged(app, query, path) {
        Ok(record) => record,
        Err(error) => {
            let session = find::announced(app, query)?.ok_or(error)?.session();
            return notice_unblock(&app.replica, &session).map(|()| (session, Vec::new()));
        }
    };
    if !record.finished {
        let reason =
            format!("the purge of {} is not finished; run it again first", record.session_id);
        return Err(Error::Refused(reason));
    }
    notice_unblock(&app.replica, &record.session())?;
    app.archive.purges.records.remove(&record.session().safe_name())?;
    Ok((record.session(), record.bucket_keys.into_iter().collect()))
}

impl Purge {
    fn of(app: &App, record: &PurgeRecord, stored_objects: &SessionObjects) -> Result<Self> {
        let (mut objects, mut bytes) = (0, 0);
        for digest in &stored_objects.unshared {
            if let Some(stored) = app.archive.objects.store.stored_bytes(*digest)? {
                (objects, bytes) = (objects + 1, bytes + stored);
            }
        }
        let exists = |path: &PathBuf| !app.archive.sources.is_gone(path);
        let session = record.session();
        let git_catalogs =
            record.projects.iter().map(|root| app.git.worktrees.catalog_path(root, &session));
        let listed = record.forks.iter().chain(stored_objects.shared.values().flatten());
        let id = |key: &CatalogKey| {
            Some((key.clone(), app.archive.catalog(key).ok()?.session().id.clone()))
        };
        let remains = Remains {
            ids: listed.filter_map(id).collect(),
            files: record.files.iter().filter(|path| exists(path)).cloned().collect(),
            sidecars: record.sidecars.iter().filter(|path| exists(path)).cloned().collect(),
            forks: record.forks.intersection(&stored_objects.others).cloned().collect(),
            dependents: record.dependents.intersection(&stored_objects.others).cloned().collect(),
            shared_objects: stored_objects.shared.clone().into_iter().collect(),
            unnamed_objects: stored_objects.unnamed.clone(),
            git_catalogs: git_catalogs.filter(exists).collect(),
            bucket_keys: stored_objects.unshared_keys(record).cloned().collect(),
            ..Remains::default()
        };
        let revisions = stored_objects.catalogs.iter().map(|it| it.revisions().len()).sum();
        let (catalogs, memories) = (stored_objects.catalogs.len(), stored_objects.memories);
        Ok(Self { session, catalogs, revisions, objects, bytes, memories, remains })
    }
}
