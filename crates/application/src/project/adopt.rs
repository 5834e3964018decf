//! Archives the sessions of which a pi-archive database has the only copy.

use std::path::{Path, PathBuf};

use hoarder_domain::archive::SessionId;

use super::ports::Snapshot;
use crate::{
    Result,
    archive::{
        Checkpoint, Input, Outcome, Run, Saved, Skip,
        ports::{Header, Recognition},
    },
};

/// What became of each session in the database at `path`. `archive` imports one file, and
/// `rescue` one that was made from the database and is about to be deleted.
pub fn adopt(
    run: &Run,
    path: &Path,
    snapshot: &dyn Snapshot,
    archive: impl Fn(&PathBuf) -> Result<Checkpoint>,
    rescue: impl Fn(&Path) -> Result<Checkpoint>,
) -> Result<Vec<Result<Checkpoint>>> {
    let keys = run.keys()?;
    let report = |outcome| Ok(Checkpoint { path: path.into(), outcome, warnings: Vec::new() });
    let one = |(header, file): (Header, Option<PathBuf>)| {
        run.cancel.check()?;
        if let Some(folder) = &run.policy(header.cwd.as_deref())?.opted_out {
            return report(Outcome::Skipped(Skip::OptedOut(folder.clone())));
        }
        // The file has the exact bytes, which the database may not.
        if let Some(file) = file.filter(|file| holds(run, file, &header)) {
            return archive(&file);
        }
        let session = SessionId::pi(&header.id);
        if let Some(key) = keys.iter().find(|key| key.fits(&session)) {
            let catalog = run.catalog(key)?;
            return report(Outcome::Unchanged(Saved::new(&catalog, catalog.current())));
        }
        match snapshot.extract(&header.id, run.agents.pi().default_file_name(&header).as_str())? {
            Some(file) => {
                let rescued = rescue(&file);
                run.notes.forget(&file);
                rescued.map(|it| Checkpoint { path: path.into(), ..it })
            }
            None => report(Outcome::Skipped(Skip::NoSession("a session in it has no entries"))),
        }
    };
    Ok(snapshot.sessions()?.into_iter().map(one).collect())
}

fn holds(run: &Run, file: &Path, header: &Header) -> bool {
    let recognise = || Input::session(run, file)?.recognise(run.agents.pi());
    file.is_absolute() && matches!(recognise(), Ok(Recognition::Session(it)) if it.id == header.id)
}
