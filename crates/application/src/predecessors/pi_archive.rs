//! Archives the sessions of which a pi-archive database has the only copy.

use std::path::{Path, PathBuf};

use hoarder_domain::archive::SessionId;

use super::Snapshot;
use crate::{
    Result,
    archive::{Archive, Checkpoint, Input, Outcome, Saved, Skip},
    sources::{Header, Recognition},
};

/// What became of each session in the database at `path`. `import` imports one file, and
/// `rescue` one that was made from the database and is about to be deleted.
pub fn import_database(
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
        // The file has the exact bytes, which the database may not.
        if let Some(file) = file.filter(|file| holds(archive, file, &header)) {
            return import(&file);
        }
        let session = SessionId::pi(&header.id);
        if let Some(key) = keys.iter().find(|key| key.fits(&session)) {
            let catalog = archive.catalog(key)?;
            return report(Outcome::Unchanged(Saved::new(&catalog, catalog.current())));
        }
        match snapshot.extract(
            &header.id,
            archive.sources.pi().layout().default_file_name(&header).as_str(),
        )? {
            Some(file) => {
                let rescued = rescue(&file);
                archive.cache.forget(&file);
                rescued.map(|it| Checkpoint { path: path.into(), ..it })
            }
            None => report(Outcome::Skipped(Skip::NoSession("a session in it has no entries"))),
        }
    };
    Ok(snapshot.sessions()?.into_iter().map(one).collect())
}

fn holds(archive: &Archive, file: &Path, header: &Header) -> bool {
    let recognise = || Input::session(archive, file)?.recognise(archive.sources.pi());
    file.is_absolute() && matches!(recognise(), Ok(Recognition::Session(it)) if it.id == header.id)
}
