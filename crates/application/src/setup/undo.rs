//! Removes what the records say that setup added.

use std::collections::BTreeSet;

use super::{
    Installer, LOCK, SetupAction, SetupStep,
    ports::{Owner, Record},
};
use crate::{Error, Result, sources::Connector};

/// What [`disconnect`] would do. It changes nothing.
pub fn plan_disconnect(installer: &Installer) -> Result<Vec<SetupStep>> {
    Ok(remove_all(installer, true)?.0)
}

/// Removes each entry that is still as setup wrote it, and what setup created around it.
pub fn disconnect(installer: &Installer) -> Result<Vec<SetupStep>> {
    // Taking the lock would create an archive.
    if installer.records.all()?.is_empty() {
        return Ok(Vec::new());
    }
    let _lock = installer.locks.lock(LOCK, &installer.task.cancel)?;
    let (steps, done) = remove_all(installer, false)?;
    // Two entries can share a folder, so folders go last, and the innermost first.
    let folders: BTreeSet<_> = done.iter().flat_map(|record| &record.added.folders).collect();
    folders.iter().rev().for_each(|folder| installer.machine.remove_if_empty(folder));
    done.iter().try_for_each(|record| installer.records.forget(&record.file))?;
    Ok(steps)
}

/// The steps, and the records of those that did not fail.
fn remove_all(installer: &Installer, dry_run: bool) -> Result<(Vec<SetupStep>, Vec<Record>)> {
    let (mut steps, mut done) = (Vec::new(), Vec::new());
    for record in installer.records.all()? {
        installer.task.cancel.check()?;
        let record = match record {
            Ok(record) => record,
            Err(error) => {
                steps.push(SetupStep::new("Unknown", SetupAction::Failed).after(Err(error))?);
                continue;
            }
        };
        let step = SetupStep::of(installer, &record.owner, Some(record.file.clone()));
        let step = step.after(remove(installer, &record, dry_run))?;
        done.extend(step.error.is_none().then_some(record));
        steps.push(step);
    }
    steps.sort_by_key(|step| (step.source.is_none(), step.title.clone()));
    Ok((steps, done))
}

/// Goes by the recorded file, since the variable that chose it may no longer be set.
fn remove(installer: &Installer, record: &Record, dry_run: bool) -> Result<SetupAction> {
    let place = match &record.owner {
        Owner::Service(manager) => installer.machine.service(*manager, Some(&record.file)),
        Owner::Agent(name) => match installer.sources.named(name)?.connector() {
            Some(Connector::Mcp(settings)) => installer.machine.agent(settings, Some(&record.file)),
            _ => return Err(Error::Refused("only a newer Hoarder can remove this entry".into())),
        },
    };
    let action = match place.read()? {
        None => SetupAction::Gone,
        Some(entry) if record.wrote(&entry) => SetupAction::Remove,
        Some(_) => return Ok(SetupAction::Keep),
    };
    if !dry_run {
        place.remove(&record.added, &installer.task.cancel)?;
    }
    Ok(action)
}
