//! Brings sessions back, byte for byte, without ever replacing a file.

mod place;
mod write;

use std::{
    collections::HashSet,
    fmt,
    io::Write,
    ops::Range,
    path::{Path, PathBuf},
};

use hoarder_domain::archive::{Catalog, CatalogKey, FileName, Revision, SessionId, Sidecar};
use place::Places;
use write::Wanted;

use super::{
    Notice, Run, SessionFilter, SessionSummary, list,
    ports::{Archived, Decision, Scan, SourceNote},
    sessions::stored_header,
};
use crate::{Error, Result};

/// What to restore, and where.
#[derive(Clone, Debug, Default)]
pub struct RestoreOptions {
    /// A folder to use in place of the one where the agent finds the session.
    pub to: Option<PathBuf>,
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
    /// How it came to be there.
    pub placement: Placement,
    /// Whether the file starts with a header, without which its agent cannot open it.
    pub openable: bool,
    /// Where its sidecars are.
    pub sidecars: Vec<PathBuf>,
    /// What could not be restored.
    pub gaps: Vec<Gap>,
    /// Other revisions that hold something this one lacks.
    pub notices: Vec<Notice>,
}

/// How a restored file came to be at its path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Placement {
    /// It was written under its own name.
    Written,
    /// It was written beside this different file, which has its name.
    Beside(PathBuf),
    /// It was there already.
    Present,
    /// It was there already, with later entries that are not archived yet.
    Ahead,
}

/// A part that could not be restored.
#[derive(Debug)]
pub struct Gap {
    /// The sidecar that it belongs to, or none for the session file itself.
    pub sidecar: Option<String>,
    /// The bytes of the original file that are absent.
    pub bytes: Range<u64>,
    /// Why.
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
    /// One file for each line of history.
    pub restored: Vec<Restored>,
    /// The sessions that could not be restored. None of them stopped the others.
    pub failures: Vec<(CatalogKey, Error)>,
    /// Why the objects that are only in the bucket could not be fetched.
    pub unfetched: Option<Error>,
}

/// Writes a revision's exact bytes to `out`, and nothing at all if they are damaged.
pub fn cat(
    run: &Run,
    catalog: &Catalog,
    number: Option<u32>,
    out: &mut dyn Write,
) -> Result<Vec<Notice>> {
    let (revision, notices) = choose(catalog, number)?;
    let content = catalog.content(revision);
    write::stream(run, &content, &mut |_| Ok(()))?;
    write::stream(run, &content, &mut |bytes| out.write_all(bytes).map_err(Error::Output))?;
    out.flush().map_err(Error::Output)?;
    Ok(notices)
}

/// Restores one revision, by default the last that the agent can open, with its sidecars.
pub fn restore(
    run: &Run,
    catalog: &Catalog,
    number: Option<u32>,
    options: &RestoreOptions,
) -> Result<Restored> {
    let (revision, notices) = choose(catalog, number)?;
    let places = Places::for_one(run, options.to.as_deref());
    let restored = put(run, &places, catalog, revision, options.partial)?;
    if options.to.is_none() {
        run.decisions.set(&Decision::Deleted(catalog.key().clone()), false)?;
    }
    Ok(Restored { notices, ..restored })
}

/// Restores the end of every line of history of every session.
pub fn restore_all(run: &Run, options: &RestoreOptions) -> Result<Restoration> {
    let places = Places::for_all(run, options.to.as_deref());
    let (mut keys, deleted) = (run.keys()?, run.decisions.deleted()?);
    keys.retain(|key| !deleted.contains(key));
    keys.sort_by(|a, b| a.name().cmp(b.name()));
    // Catalogs of one id may want one path, and the one that was written last should get it.
    let namesakes: Vec<_> = keys.chunk_by(|a, b| a.name() == b.name()).collect();
    let results = run.each(&namesakes, |keys| {
        let restore = |key: CatalogKey| match run.catalog(&key) {
            Ok(catalog) => (key, restore_lines(run, &places, &catalog, options.partial)),
            Err(error) => (key, vec![Err(error)]),
        };
        run.last_written_first(keys.to_vec()).into_iter().map(restore).collect::<Vec<_>>()
    })?;
    let mut restoration = Restoration::default();
    for (key, results) in results.into_iter().flatten() {
        for result in results {
            match result {
                Ok(restored) => restoration.restored.push(restored),
                Err(error) => restoration.failures.push((key.clone(), error)),
            }
        }
    }
    Ok(restoration)
}

/// The sessions of which no file is left, though the user did not delete them, last written first.
pub fn lost(run: &Run) -> Result<Vec<SessionSummary>> {
    let notes = run.notes.sources().into_iter().filter(|note| !run.is_gone(&note.path));
    let present = notes.filter_map(|note| Some(note.archived?.key));
    let present: HashSet<_> = present.chain(run.decisions.deleted()?).collect();
    let places = Places::for_one(run, None);
    let mut sessions = list(run, &SessionFilter::default())?.sessions;
    // Without a note, as in an adopted archive, the file would be where a restore puts it.
    let in_place = |catalog: Catalog| {
        let revision = catalog.current();
        let header = stored_header(run, &catalog, revision);
        places.path(run, &catalog, revision, header.as_ref()).is_ok_and(|path| !run.is_gone(&path))
    };
    sessions.retain(|it| !present.contains(&it.key) && !run.catalog(&it.key).is_ok_and(in_place));
    Ok(sessions)
}

pub(crate) fn choose(catalog: &Catalog, number: Option<u32>) -> Result<(&Revision, Vec<Notice>)> {
    let Some(number) = number else {
        let revision = catalog.current();
        return Ok((revision, Notice::all(catalog, revision)));
    };
    let unknown =
        || Error::UnknownRevision { session: catalog.session().id.clone(), revision: number };
    Ok((catalog.revision(number).ok_or_else(unknown)?, Vec::new()))
}

/// The line that was written last goes first, so that it gets the file's own name.
fn restore_lines(
    run: &Run,
    places: &Places,
    catalog: &Catalog,
    partial: bool,
) -> Vec<Result<Restored>> {
    let mut covered = HashSet::new();
    let mut results = Vec::new();
    for revision in catalog.openable_tips() {
        if covered.contains(&revision.digest) {
            continue;
        }
        covered.extend(catalog.prefixes(revision).map(|each| each.digest));
        let mut notices = Notice::all(catalog, revision);
        notices.retain(|notice| !matches!(notice, Notice::OtherLine(_)));
        let restored = put(run, places, catalog, revision, partial);
        results.push(restored.map(|restored| Restored { notices, ..restored }));
    }
    results
}

fn put(
    run: &Run,
    places: &Places,
    catalog: &Catalog,
    revision: &Revision,
    partial: bool,
) -> Result<Restored> {
    let header = stored_header(run, catalog, catalog.last_openable(revision));
    let wanted = Wanted {
        path: places.path(run, catalog, revision, header.as_ref())?,
        content: &catalog.content(revision),
        revision,
        partial,
        may_be_ahead: places.is_for_all(),
    };
    let written = wanted.write(run)?;
    let mut restored = Restored {
        session: catalog.session().clone(),
        revision: revision.number,
        path: written.path,
        placement: written.placement,
        openable: !revision.headerless && written.gaps.iter().all(|gap| gap.bytes.start > 0),
        sidecars: Vec::new(),
        gaps: written.gaps,
        notices: Vec::new(),
    };
    if matches!(restored.placement, Placement::Written | Placement::Beside(_)) {
        let cwd = header.and_then(|header| header.cwd);
        note(run, catalog, revision, &restored, cwd)?;
    }

    let folder = sidecar_folder(&restored.path);
    for sidecar in catalog.sidecars(revision) {
        put_sidecar(run, &folder, sidecar, &wanted, &mut restored)?;
    }
    Ok(restored)
}

/// Tells the next import that the new file is a copy, and not a change to the session.
fn note(
    run: &Run,
    catalog: &Catalog,
    revision: &Revision,
    restored: &Restored,
    cwd: Option<String>,
) -> Result<()> {
    let exact = restored.gaps.is_empty();
    let stamp = run.files.stamp(&restored.path)?;
    let archived = stamp.filter(|stamp| !exact || stamp.bytes == revision.bytes).map(|stamp| {
        let (key, id) = (catalog.key().clone(), catalog.session().id.clone());
        Archived {
            key,
            id,
            stamp,
            // Its time of writing was set back, so any write changes that.
            racy: false,
            digest: revision.digest,
            exact,
            salvaged: !exact,
            scan: Scan::default(),
        }
    });
    run.notes.set_source(&SourceNote { path: restored.path.clone(), cwd, archived });
    Ok(())
}

/// Where the sidecars of a restored session go.
pub(super) fn sidecar_folder(session: &Path) -> PathBuf {
    session.with_extension("sidecars")
}

/// A damaged sidecar is a gap, and does not stop its session from coming back.
fn put_sidecar(
    run: &Run,
    folder: &Path,
    sidecar: &Sidecar,
    session: &Wanted<'_>,
    restored: &mut Restored,
) -> Result<()> {
    let name = match &sidecar.name {
        Some(name) => name.as_str().to_owned(),
        None => format!("entry-{:.64}.log", sidecar.entry_id.as_deref().unwrap_or_default()),
    };
    let path = folder.join(FileName::from_parts([name.as_str()]).as_str());
    let wanted = Wanted { path, content: &sidecar.content, may_be_ahead: false, ..*session };
    let gaps = match wanted.write(run) {
        Ok(written) => {
            restored.sidecars.push(written.path);
            written.gaps
        }
        Err(error) if error.is_unavailable() => {
            vec![Gap { sidecar: None, bytes: 0..sidecar.content.bytes(), error }]
        }
        Err(error) => return Err(error),
    };
    restored.gaps.extend(gaps.into_iter().map(|gap| Gap { sidecar: Some(name.clone()), ..gap }));
    Ok(())
}
