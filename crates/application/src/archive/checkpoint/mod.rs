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
pub(super) use identify::{Subject, known_key};
pub use report::{Checkpoint, Outcome, Saved, Skip, Warning};
pub(super) use unchanged::unchanged;

use super::{Policy, Run, ports::SourceNote};
use crate::{Error, Result};

/// How often a file may be rewritten under a checkpoint before it gives up.
const ATTEMPTS: usize = 3;

/// Archives the file at the absolute `path`, if its agent is a source. A failure is remembered
/// until the next success.
pub fn checkpoint(run: &Run, path: &Path) -> Result<Checkpoint> {
    patiently(run, path, false)
}

/// The same for a file that the user has named, whatever sources are enabled.
pub fn checkpoint_named(run: &Run, path: &Path) -> Result<Checkpoint> {
    patiently(run, path, true)
}

fn patiently(run: &Run, path: &Path, named: bool) -> Result<Checkpoint> {
    Policy::check_global(&run.settings)?;
    let mut result = attempt(run, path, named);
    for _ in 1..ATTEMPTS {
        if matches!(result, Err(Error::SourceChanged(_) | Error::Conflict(_))) {
            result = attempt(run, path, named);
        }
    }
    match &result {
        Ok(_) => run.notes.set_failure(path, None),
        Err(error) => run.note_failure(path, error),
    }
    result
}

fn attempt(run: &Run, path: &Path, named: bool) -> Result<Checkpoint> {
    let report = |outcome, warnings| {
        if matches!(outcome, Outcome::Unchanged(_)) {
            run.sync_found_objects()?;
        }
        Ok(Checkpoint { path: path.to_owned(), outcome, warnings })
    };
    let note = run.notes.source(path);

    if let Some(note) = &note
        && let Some(saved) = unchanged(run, note)?
    {
        let agent = run.agents.named(&saved.session.provider)?;
        if let Some(skip) = run.leaves_out(agent, named) {
            return report(Outcome::Skipped(skip), Vec::new());
        }
        let (skip, warnings) = consult_project(run, note.folders())?;
        return report(skip.map_or(Outcome::Unchanged(saved), Outcome::Skipped), warnings);
    }

    let subject = match Subject::of(run, path, note.as_ref())? {
        Ok(subject) => subject,
        Err(skip) => return report(Outcome::Skipped(skip), Vec::new()),
    };
    if let Some(skip) = run.leaves_out(subject.agent, named) {
        return report(Outcome::Skipped(skip), Vec::new());
    }
    // It may be in an extra root that allows no uploads, and would pass for the user's own for good.
    if let Some(problem) = run.settings.search.unknown_roots.clone()
        && named
        && !subject.is_in_agents_folders()
    {
        return Err(Error::Settings(Problem { effect: Effect::StopsCollection, ..problem }));
    }
    let placed_in = note.as_ref().and_then(|note| note.placed_in.as_deref());
    let folders = subject.header.cwd.as_deref().into_iter().chain(placed_in);
    let (skip, mut warnings) = consult_project(run, folders)?;
    if let Some(skip) = skip {
        if note.is_none() {
            // Should the file lose its header, its project is still known.
            let cwd = subject.header.cwd;
            run.notes.set_source(&SourceNote {
                path: path.to_owned(),
                cwd,
                placed_in: None,
                archived: None,
            });
        }
        return report(Outcome::Skipped(skip), warnings);
    }

    let key = identify::key(run, &subject, note.as_ref())?;
    let _no_purge = run.hold_off_purges()?;
    if run.is_blocked(&key, subject.beginning())? {
        return report(Outcome::Skipped(Skip::Purged), warnings);
    }
    let outcome = save::save(run, &subject, &key, &mut warnings)?;
    report(outcome, warnings)
}

/// Whether a checkpoint would leave the file out because its session was purged.
pub(super) fn is_blocked(
    run: &Run,
    subject: &Subject<'_>,
    note: Option<&SourceNote>,
) -> Result<bool> {
    let was_purged = run.purges.read(&subject.session.safe_name())?.is_some();
    Ok(was_purged && run.is_blocked(&identify::key(run, subject, note)?, subject.beginning())?)
}

/// A session is left out if any of the folders that it works in has opted out.
fn consult_project<'a>(
    run: &Run,
    folders: impl IntoIterator<Item = &'a str>,
) -> Result<(Option<Skip>, Vec<Warning>)> {
    let mut warnings = Vec::new();
    for folder in folders {
        let policy = run.policy(Some(folder))?;
        warnings.extend(policy.problems.iter().cloned().map(Warning::Settings));
        match &policy.opted_out {
            Some(folder) => return Ok((Some(Skip::OptedOut(folder.clone())), warnings)),
            None => policy.check()?,
        }
    }
    Ok((None, warnings))
}
