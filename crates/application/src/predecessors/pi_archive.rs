//! Archives the sessions whose only copy is in a pi-archive database.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use hoarder_domain::archive::SessionId;

use super::{Predecessors, Snapshot};
use crate::{
    Cancel, OrLog, Result,
    archive::{Archive, Checkpoint, Input, Outcome, Saved, Skip},
    sources::{Header, Recognition},
};

/// The pi-archive databases among the files of one import.
pub struct PiArchives(Vec<(PathBuf, Result<Box<dyn Snapshot>>)>);

impl PiArchives {
    /// Takes the databases out of `files`. Only files that the user has `named` are considered.
    pub fn take_from(
        files: &mut Vec<PathBuf>,
        named: &BTreeSet<PathBuf>,
        predecessors: &dyn Predecessors,
        cancel: &Cancel,
    ) -> Self {
        let mut databases = Vec::new();
        files.retain(|path| {
            let snapshot = named.contains(path).then(|| predecessors.snapshot(path, cancel));
            let Some(snapshot) = snapshot.and_then(Result::transpose) else { return true };
            databases.push((path.clone(), snapshot));
            false
        });
        Self(databases)
    }

    /// Returns the result for each session, with its database's path. `import` archives a session's
    /// own file, and `rescue` archives a temp file made from the database's rows.
    pub fn import(
        self,
        archive: &Archive,
        import: impl Fn(&PathBuf) -> Result<Checkpoint>,
        rescue: impl Fn(&Path) -> Result<Checkpoint>,
    ) -> Vec<(PathBuf, Result<Checkpoint>)> {
        let mut results = Vec::new();
        for (path, snapshot) in self.0 {
            let sessions = snapshot
                .and_then(|snapshot| import_database(archive, &path, &*snapshot, &import, &rescue));
            let sessions = sessions.unwrap_or_else(|error| vec![Err(error)]);
            match sessions.iter().find_map(|result| result.as_ref().err()) {
                Some(error) => archive.record_failure(&path, error),
                None => archive.cache.set_failure(&path, None),
            }
            results.extend(sessions.into_iter().map(|result| (path.clone(), result)));
        }
        results
    }
}

fn import_database(
    archive: &Archive,
    path: &Path,
    snapshot: &dyn Snapshot,
    import: impl Fn(&PathBuf) -> Result<Checkpoint>,
    rescue: impl Fn(&Path) -> Result<Checkpoint>,
) -> Result<Vec<Result<Checkpoint>>> {
    let keys = archive.keys()?;
    let report = |outcome| Ok(Checkpoint { path: path.into(), outcome, warnings: Vec::new() });
    let one = |(header, file): (Header, Option<PathBuf>)| {
        archive.task.cancel.check()?;
        if let Some(folder) = &archive.projects.policy(header.cwd.as_deref())?.opted_out {
            return report(Outcome::Skipped(Skip::OptedOut(folder.clone())));
        }
        // Prefer the session's file, since the database may not have its exact bytes.
        if let Some(file) = file.filter(|file| is_file_of(archive, file, &header)) {
            return import(&file);
        }
        let session = SessionId::pi(&header.id);
        if let Some(key) = keys.iter().find(|key| key.fits(&session)) {
            let catalog = archive.catalog(key)?;
            return report(Outcome::Unchanged(Saved::new(&catalog, catalog.current())));
        }
        let name = archive.sources.pi().layout().default_file_name(&header);
        match snapshot.extract(&header.id, name.as_str())? {
            Some(file) => {
                let rescued = rescue(&file);
                archive.cache.forget(&file).or_log("write the cache");
                rescued.map(|it| Checkpoint { path: path.into(), ..it })
            }
            None => report(Outcome::Skipped(Skip::NoSession(
                "a session in this database has no entries",
            ))),
        }
    };
    Ok(snapshot.sessions()?.into_iter().map(one).collect())
}

fn is_file_of(archive: &Archive, file: &Path, header: &Header) -> bool {
    let recognise = || Input::session(archive, file)?.recognise(archive.sources.pi());
    file.is_absolute() && matches!(recognise(), Ok(Recognition::Session(it)) if it.id == header.id)
}
