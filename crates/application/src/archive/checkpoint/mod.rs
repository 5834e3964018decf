//! Saves one session file as it is now.

mod change;
mod identify;
mod report;
mod save;
pub(super) mod scan;
mod sidecars;
mod unchanged;

use std::path::Path;

use hoarder_domain::settings::{Effect, Problem};
pub(super) use identify::{SessionFile, known_key};
pub use report::{Checkpoint, Outcome, Saved, Skip, Warning};
pub(crate) use unchanged::is_unchanged_in;
use unchanged::unchanged;

use super::{Archive, ports::CachedFile};
use crate::{
    Error, Result,
    sources::{Collecting, Source},
};

/// How many times to try if the file is rewritten during the checkpoint.
const ATTEMPTS: usize = 3;

/// Archives the file at the absolute `path`, if its source is enabled. A failure is remembered
/// until the next success.
pub fn checkpoint(archive: &Archive, path: &Path) -> Result<Checkpoint> {
    with_retries(archive, path, false)
}

/// Like [`checkpoint`] for a file that the user has named, even if its source is off.
pub fn checkpoint_named(archive: &Archive, path: &Path) -> Result<Checkpoint> {
    with_retries(archive, path, true)
}

fn with_retries(archive: &Archive, path: &Path, named: bool) -> Result<Checkpoint> {
    archive.projects.check_enabled()?;
    let _span = tracing::debug_span!("checkpoint", ?path).entered();
    let mut result = attempt(archive, path, named);
    for _ in 1..ATTEMPTS {
        if matches!(result, Err(Error::SourceChanged(_) | Error::Conflict(_))) {
            result = attempt(archive, path, named);
        }
    }
    match &result {
        Ok(_) => archive.clear_failure(path),
        Err(error) => archive.record_failure(path, error),
    }
    result
}

fn attempt(archive: &Archive, path: &Path, named: bool) -> Result<Checkpoint> {
    let report = |outcome, warnings| {
        if matches!(outcome, Outcome::Unchanged(_)) {
            archive.objects.sync_found()?;
        }
        Ok(Checkpoint { path: path.to_owned(), outcome, warnings })
    };
    if let Some(cached) = &archive.last_known(path)
        && let Some(saved) = unchanged(archive, cached)?
    {
        let source = archive.sources.named(&saved.session.provider)?;
        if let Some(skip) = skip_reason(archive, source, named) {
            return report(Outcome::Skipped(skip), Vec::new());
        }
        let (skip, warnings) = check_opt_outs(archive, cached.folders())?;
        return report(skip.map_or(Outcome::Unchanged(saved), Outcome::Skipped), warnings);
    }

    let cached = archive.cache.file(path);
    let file = match SessionFile::of(archive, path, cached.as_ref())? {
        Ok(file) => file,
        Err(skip) => return report(Outcome::Skipped(skip), Vec::new()),
    };
    if let Some(skip) = skip_reason(archive, file.source, named) {
        return report(Outcome::Skipped(skip), Vec::new());
    }
    // The extra roots are unknown. If the file is in one that forbids uploads, it would wrongly be
    // recorded as the user's own.
    if let Some(problem) = archive.task.settings.search.unknown_roots.clone()
        && named
        && !file.is_in_source_folders(archive)
    {
        return Err(Error::Settings(Problem { effect: Effect::StopsCollection, ..problem }));
    }
    let placed_in = cached.as_ref().and_then(|cached| cached.placed_in.as_deref());
    let folders = file.header.cwd.as_deref().into_iter().chain(placed_in);
    let (skip, mut warnings) = check_opt_outs(archive, folders)?;
    if let Some(skip) = skip {
        if cached.is_none() {
            // Cache the working folder, so that the project is known even if the header is lost.
            let (path, cwd) = (path.to_owned(), file.header.cwd);
            archive.cache.set_file(&CachedFile { path, cwd, placed_in: None, archived: None });
        }
        return report(Outcome::Skipped(skip), warnings);
    }

    let key = identify::key(archive, &file, cached.as_ref())?;
    let _no_purge = archive.purges.lock_shared()?;
    if archive.is_blocked(&key, file.beginning())? {
        return report(Outcome::Skipped(Skip::Purged), warnings);
    }
    let outcome = save::save(archive, &file, &key, &mut warnings)?;
    report(outcome, warnings)
}

/// Whether a file needs a checkpoint, and what is wrong in its project's settings.
pub(crate) fn file_state(archive: &Archive, path: &Path) -> Result<(bool, Vec<Problem>)> {
    let cached = archive.cache.file(path);
    let (changed, cwd) = match &cached {
        Some(cached) if unchanged(archive, cached)?.is_some() => (false, cached.cwd.clone()),
        _ => match SessionFile::of(archive, path, cached.as_ref())? {
            Ok(file) if !archive.sources.collects(file.source) => (false, None),
            Ok(file) => (!is_blocked(archive, &file, cached.as_ref())?, file.header.cwd),
            Err(_) => (false, None),
        },
    };
    let policy = archive.projects.policy(cwd.as_deref())?;
    let is_left_out = || {
        check_opt_outs(archive, cached.iter().flat_map(CachedFile::folders))
            .is_ok_and(|(skip, _)| skip.is_some())
    };
    Ok((changed && policy.opted_out.is_none() && !is_left_out(), policy.problems.clone()))
}

/// Why the sessions of `source` are left out, if they are. A file that the user has `named` is
/// archived even if its source is off.
pub(crate) fn skip_reason(archive: &Archive, source: &dyn Source, named: bool) -> Option<Skip> {
    match &archive.sources.collecting {
        _ if archive.sources.collects(source) => None,
        Collecting::Only(_) => Some(Skip::NoSession("it is another agent's session")),
        _ if named => None,
        _ if source.is_export() => {
            Some(Skip::NoSession("an export is archived only by `hoarder import FILE`"))
        }
        _ => Some(Skip::SourceOff(source.name())),
    }
}

/// Whether a checkpoint would leave the file out because its session was purged.
fn is_blocked(
    archive: &Archive,
    file: &SessionFile<'_>,
    cached: Option<&CachedFile>,
) -> Result<bool> {
    let was_purged = archive.purges.records.read(&file.session.safe_name())?.is_some();
    Ok(was_purged
        && archive.is_blocked(&identify::key(archive, file, cached)?, file.beginning())?)
}

/// A session is left out if any of the folders that it works in has opted out.
fn check_opt_outs<'a>(
    archive: &Archive,
    folders: impl IntoIterator<Item = &'a str>,
) -> Result<(Option<Skip>, Vec<Warning>)> {
    let mut warnings = Vec::new();
    for folder in folders {
        let policy = archive.projects.policy(Some(folder))?;
        warnings.extend(policy.problems.iter().cloned().map(Warning::Settings));
        match &policy.opted_out {
            Some(folder) => return Ok((Some(Skip::OptedOut(folder.clone())), warnings)),
            None => policy.check()?,
        }
    }
    Ok((None, warnings))
}
