//! Brings sessions back, byte for byte, without ever replacing a file.

mod advice;
pub(super) mod age;
pub(super) mod export;
pub(super) mod folder;
pub(super) mod place;
pub(super) mod put;
pub(super) mod write;

use std::{collections::HashSet, fmt, io::Write, ops::Range, path::PathBuf};

pub use advice::Advice;
use folder::Folder;
use hoarder_domain::archive::{Catalog, CatalogKey, Precedence, Revision, SessionId};
use itertools::Itertools;
use place::Places;
use put::RevisionRestore;
use serde::Serialize;

use super::{
    Archive, ArchiveError, Notice, SessionSummary, checkpoint, delete::live_files, list,
    stored_header,
};
use crate::{Error, Result, decisions::Decision};

/// What to restore, and where.
#[derive(Clone, Debug, Default)]
pub struct RestoreOptions {
    /// A folder to restore into, instead of the one where the agent looks for the session.
    pub to: Option<PathBuf>,
    /// The working folder in which to resume the session, instead of its own. For one session only.
    pub cwd: Option<PathBuf>,
    /// Save what is intact of a damaged session, and name the gaps.
    pub partial: bool,
}

/// One restored session file.
#[derive(Debug)]
pub struct Restored {
    /// The session.
    pub session: SessionId,
    /// The revision that the file holds.
    pub revision: u32,
    /// Where the file is.
    pub path: PathBuf,
    /// How the file got there.
    pub placement: Placement,
    /// Whether the file starts with a header, without which its agent cannot open it.
    pub openable: bool,
    /// The paths of the session's sidecars.
    pub sidecars: Vec<PathBuf>,
    /// The earlier files that hold the session's first turns, oldest first.
    pub ancestors: Vec<PathBuf>,
    /// The folder on this machine in which the session will be resumed, if one is known.
    pub folder: Option<PathBuf>,
    /// What to know or do before resuming the session.
    pub advice: Vec<Advice>,
    /// What could not be restored.
    pub gaps: Vec<Gap>,
    /// Other revisions that hold something this one lacks.
    pub notices: Vec<Notice>,
}

/// How a restored file came to be at its path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Placement {
    /// The file was written under its own name.
    Written,
    /// The file was written under another name, because this different file already has its name.
    Beside(#[serde(skip)] PathBuf),
    /// The file's first part was already there, and the rest was appended.
    Appended,
    /// The file was already there.
    Present,
    /// The file was already there, with later entries that are not archived yet.
    Ahead,
}

/// A part that could not be restored.
#[derive(Debug)]
pub struct Gap {
    /// The sidecar that has the gap, or `None` for the session file itself.
    pub sidecar: Option<String>,
    /// The bytes of the original file that are absent.
    pub bytes: Range<u64>,
    /// Why the bytes could not be restored.
    pub error: Error,
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.sidecar.as_deref().unwrap_or("the session");
        let (first, last) = (self.bytes.start, self.bytes.end.saturating_sub(1));
        write!(f, "gap in {file}, bytes {first}-{last}: {}", self.error)
    }
}

/// The result of restoring every session.
#[derive(Debug, Default)]
pub struct Restoration {
    /// One file for each version of each session.
    pub restored: Vec<Restored>,
    /// The sessions that could not be restored. None of them stopped the others.
    pub failures: Vec<(CatalogKey, Error)>,
    /// Why the objects that are only in the bucket could not be fetched.
    pub unfetched: Option<Error>,
}

/// Writes a revision's exact bytes to `out`, and nothing at all if they are damaged.
pub fn cat(
    archive: &Archive,
    catalog: &Catalog,
    number: Option<u32>,
    out: &mut dyn Write,
) -> Result<Vec<Notice>> {
    let (revision, notices) = choose(catalog, number)?;
    let content = catalog.content(revision);
    write::stream(archive, &content, &mut |_| Ok(()))?;
    write::stream(archive, &content, &mut |bytes| out.write_all(bytes).map_err(Error::Output))?;
    out.flush().map_err(Error::Output)?;
    Ok(notices)
}

/// Restores one revision with its sidecars and ancestors. The default revision is the latest that
/// the agent can open.
pub fn restore(
    archive: &Archive,
    catalog: &Catalog,
    number: Option<u32>,
    options: &RestoreOptions,
) -> Result<Restored> {
    let _span = tracing::debug_span!("restore").entered();
    let (places, partial) = (&Places::for_one(archive, options)?, options.partial);
    // Before a move to another folder, archive any turns that are only in the local file.
    let fresh =
        options.cwd.as_ref().map(|_| checkpoint_live_files(archive, catalog)).transpose()?;
    let catalog = fresh.as_ref().unwrap_or(catalog);
    let (revision, notices) = choose(catalog, number)?;
    let restored =
        RevisionRestore { archive, places, catalog, revision, partial, is_exact: number.is_some() }
            .run()?;
    if places.is_for_agents() {
        // A file that was already in place gets a recent time too.
        let files = [std::slice::from_ref(&restored.path), &restored.sidecars].concat();
        age::refresh_mtimes(archive, archive.source_of(catalog)?, &files)?;
        archive.decisions.set(&Decision::Deleted(catalog.key().clone()), false)?;
    }
    Ok(Restored { notices, ..restored })
}

/// Archives the session's files on this machine, and returns its updated catalog.
pub(crate) fn checkpoint_live_files(archive: &Archive, catalog: &Catalog) -> Result<Catalog> {
    for path in live_files(archive, catalog)? {
        // Ignore failures: a file that is not archived, as after an opt-out, can still be resumed.
        drop(checkpoint(archive, &path));
    }
    // A session known only from a Git catalog is not in the archive.
    Ok(archive.catalog(catalog.key()).unwrap_or_else(|_| catalog.clone()))
}

/// Restores the latest revision of every session, and of each version of one that has diverged.
pub fn restore_all(archive: &Archive, options: &RestoreOptions) -> Result<Restoration> {
    let _span = tracing::debug_span!("restore_all").entered();
    let places = Places::for_all(archive, options)?;
    let (mut keys, deleted) = (archive.keys()?, archive.hidden()?);
    keys.retain(|key| !deleted.contains(key));
    keys.sort_by(|a, b| a.name().cmp(b.name()));
    // Catalogs with the same id may compete for one path. The last written should get it.
    let namesakes: Vec<_> = keys.chunk_by(|a, b| a.name() == b.name()).collect();
    let restore = |catalog: &Catalog| restore_versions(archive, &places, catalog, options.partial);
    // Subagents and sessions with ancestors depend on other files, so they wait for round two.
    let round = |is_first: bool, keys: &&[CatalogKey]| {
        let mut results = Vec::new();
        for key in archive.last_written_first(keys.to_vec()) {
            match archive.catalog(&key) {
                Ok(catalog) if is_first && depends_on_another(archive, &catalog) => return None,
                Ok(catalog) => results.push((key, restore(&catalog))),
                Err(error) => results.push((key, vec![Err(error)])),
            }
        }
        Some(results)
    };
    let mut results = archive.task.each(&namesakes, |keys| round(true, keys))?;
    for (keys, result) in namesakes.iter().zip(&mut results).filter(|(_, it)| it.is_none()) {
        archive.task.cancel.check()?;
        *result = round(false, keys);
    }
    let mut all = Restoration::default();
    for (key, versions) in results.into_iter().flatten().flatten() {
        let (restored, errors): (Vec<_>, Vec<_>) = versions.into_iter().partition_result();
        all.restored.extend(restored);
        all.failures.extend(errors.into_iter().map(|error| (key.clone(), error)));
    }
    Ok(all)
}

/// Whether the session is a subagent, which goes beside its parent, or needs an earlier file.
fn depends_on_another(archive: &Archive, catalog: &Catalog) -> bool {
    let is_nested =
        catalog.source(catalog.current()).is_some_and(|info| info.file.as_str().contains('/'));
    is_nested
        || stored_header(archive, catalog, catalog.current()).is_some_and(|it| it.base.is_some())
}

/// The sessions whose files are all gone though the user did not delete them, last written first.
pub fn lost(archive: &Archive) -> Result<Vec<SessionSummary>> {
    let cached_files =
        archive.cache.files().into_iter().filter(|cached| !archive.sources.is_gone(&cached.path));
    let present = cached_files.filter_map(|cached| Some(cached.archived?.key));
    let present: HashSet<_> = present.chain(archive.hidden()?).collect();
    let places = Places::for_one(archive, &RestoreOptions::default())?;
    let mut sessions = list(archive)?.sessions;
    // With no cache record, as in an adopted archive, look where a restore would put the file.
    let in_place = |catalog: Catalog| {
        let revision = catalog.current();
        let own = stored_header(archive, &catalog, revision).and_then(|header| header.cwd);
        let place = places.of(archive, &catalog, revision, &Folder { own, ..Folder::default() });
        place.is_ok_and(|place| !archive.sources.is_gone(&place.path))
    };
    // An export is deleted once it has been imported, and no agent misses it.
    let has_agent = |summary: &SessionSummary| {
        !archive.sources.named(&summary.session.provider).is_ok_and(|it| it.is_export())
    };
    sessions.retain(|summary| {
        has_agent(summary)
            && !present.contains(&summary.key)
            && !archive.catalog(&summary.key).is_ok_and(in_place)
    });
    Ok(sessions)
}

pub(crate) fn choose(
    catalog: &Catalog,
    number: Option<u32>,
) -> Result<(&Revision, Vec<Notice>), ArchiveError> {
    let Some(number) = number else {
        let revision = catalog.current();
        return Ok((revision, Notice::all(catalog, revision)));
    };
    let unknown = || ArchiveError::UnknownRevision {
        session: catalog.session().id.clone(),
        revision: number,
    };
    Ok((catalog.revision(number).ok_or_else(unknown)?, Vec::new()))
}

/// Restores each version. The last written goes first, so that it gets the file's own name.
fn restore_versions(
    archive: &Archive,
    places: &Places,
    catalog: &Catalog,
    partial: bool,
) -> Vec<Result<Restored>> {
    let mut covered = HashSet::new();
    let mut results = Vec::new();
    for revision in catalog.openable_tips() {
        let is_superseded =
            !results.is_empty() && catalog.precedence(revision) == Precedence::Superseded;
        if is_superseded || covered.contains(&revision.digest) {
            continue;
        }
        covered.extend(catalog.prefixes(revision).map(|each| each.digest));
        let mut notices = Notice::all(catalog, revision);
        notices.retain(|notice| !matches!(notice, Notice::OtherLine(_)));
        let restored =
            RevisionRestore { archive, places, catalog, revision, partial, is_exact: false }.run();
        results.push(restored.map(|restored| Restored { notices, ..restored }));
    }
    results
}
