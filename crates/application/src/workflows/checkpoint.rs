//! Archives one file, and updates what is derived from it.

use std::path::Path;

use super::App;
use crate::{
    Error, Result,
    archive::{self, Checkpoint},
    git_catalog, index, project_database,
};

/// Archives the file at the absolute `path`, even if its source is off.
pub fn checkpoint(app: &App, path: &Path) -> Result<Checkpoint> {
    let mut checkpoint = archive::checkpoint_named(&app.archive, path)?;
    git_catalog::record(&app.git, &mut checkpoint);
    index::record(&app.indexer, &mut checkpoint);
    update_databases_inside_pi(app, [path]);
    Ok(checkpoint)
}

/// Updates the databases of these files' projects, unless pi-archive is installed. It may have one
/// open in this process with its own SQLite, and even reading the header would drop its locks.
pub(super) fn update_databases_inside_pi<'a>(
    app: &App,
    files: impl IntoIterator<Item = &'a Path>,
) -> Vec<Error> {
    let is_shared = || app.predecessors.installed().iter().any(|tool| tool.name == "pi-archive");
    if app.task.settings.project_database && !is_shared() {
        project_database::keep_current(&app.databases, files)
    } else {
        Vec::new()
    }
}
