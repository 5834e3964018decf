//! Lists the sidecars that were deleted before they could be archived.

use std::path::PathBuf;

use super::App;
use crate::{
    Result,
    sources::{Captures, Refusal, SidecarRef},
};

/// Each lost sidecar with the session file that names it, in the order of the files and their
/// lines. An import warns of one only once, so this is the way to see them again.
pub fn lost_sidecars(app: &App) -> Result<Vec<(PathBuf, SidecarRef)>> {
    let (archive, mut lost) = (&app.archive, Vec::new());
    for file in archive.cache.files() {
        app.task.cancel.check()?;
        let Some(archived) = file.archived else { continue };
        let mut gone = archived.scan.sidecars;
        gone.retain(|sidecar| archive.sources.sidecar_bytes(sidecar) == Err(Refusal::Missing));
        if gone.is_empty() {
            continue;
        }
        // A damaged catalog is for `verify` to report.
        let Ok(catalog) = archive.catalog(&archived.key) else { continue };
        let captures = Captures::of(catalog.captures());
        gone.retain(|sidecar| captures.best(sidecar).is_none());
        lost.extend(gone.into_iter().map(|sidecar| (file.path.clone(), sidecar)));
    }
    lost.sort_by(|(one, _), (other, _)| one.cmp(other));
    Ok(lost)
}
