//! The state of the whole archive, and of the files that should be in it.

use std::{
    path::PathBuf,
    sync::{Mutex, PoisonError},
};

use foldhash::HashMap;
use hoarder_domain::{
    Time,
    archive::Provider,
    settings::{Effect, Problem},
};
use itertools::Itertools;

use super::{App, health::with_other_damage};
use crate::{
    Result,
    archive::{
        Examination, KnownDamage, Listing,
        discover::{discover, source_folders},
        file_state, is_unchanged_in, list_visiting,
        ports::{Failure, PurgeNotice},
    },
    locked,
    projects::ports::OptOut,
    replica::ReplicaStatus,
    setup::{Connection, connections},
    sources::Source,
};

/// What the archive holds, and what it should hold but does not.
#[derive(Debug)]
pub struct Status {
    /// Every session.
    pub listing: Listing,
    /// How many objects are stored here.
    pub objects: usize,
    /// The space that they take.
    pub stored_bytes: u64,
    /// How many objects are only in a bucket, according to the receipts.
    pub remote_objects: usize,
    /// Missing objects, and any damage that a command has found and that is not repaired yet.
    pub damage: Vec<KnownDamage>,
    /// When the last full verification began. It covered every session archived before then. Later
    /// corruption is not in `damage` until something reads the corrupt data.
    pub verified_at: Option<Time>,
    /// The sources whose sessions are collected: none while archiving is off.
    pub sources: Vec<Provider>,
    /// The space that the search index takes.
    pub index_bytes: u64,
    /// Session files that are new or changed since their last checkpoint, with when they were
    /// last written.
    pub pending: Vec<(PathBuf, Time)>,
    /// Files and folders that could not be archived, longest failing first.
    pub failures: Vec<Failure>,
    /// The state of the bucket, if one is configured.
    pub replica: Option<ReplicaStatus>,
    /// The sessions that were purged on another machine, and that this one still has.
    pub purged_elsewhere: Vec<PurgeNotice>,
    /// Projects whose sessions are left out.
    pub opt_outs: Vec<OptOut>,
    /// What is wrong in the user's and the projects' settings.
    pub problems: Vec<Problem>,
    /// Which installed agents have Hoarder's tools, and the watcher's service if there is one.
    pub connections: Vec<Connection>,
}

impl Status {
    /// Whether something is damaged, failing or switched off. Pending files do not count.
    pub fn needs_attention(&self) -> bool {
        !(self.damage.is_empty() && self.failures.is_empty() && self.listing.unreadable.is_empty())
            || self.sources.is_empty()
            || self.problems.iter().any(|problem| problem.effect != Effect::Ignored)
            || self.replica.as_ref().is_some_and(ReplicaStatus::is_failing)
            || !self.purged_elsewhere.is_empty()
    }
}

/// Looks at the archive and at the sources' folders, and archives nothing.
pub fn status(app: &App) -> Result<Status> {
    let _span = tracing::debug_span!("status").entered();
    let examination = Examination::begin(&app.archive)?;
    let (cached, unchanged) = (app.archive.files_by_key()?, Mutex::new(HashMap::default()));
    let listing = list_visiting(&app.archive, |catalog| {
        examination.look_at(catalog);
        for file in cached.get(catalog.key()).into_iter().flatten() {
            if is_unchanged_in(&app.archive, file, catalog).unwrap_or(false) {
                let mut unchanged = locked(&unchanged);
                unchanged.insert(file.path.as_os_str(), file.cwd.as_deref());
            }
        }
    })?;
    let unchanged = unchanged.into_inner().unwrap_or_else(PoisonError::into_inner);
    let (objects, stored_bytes) = (examination.sizes.len(), examination.sizes.values().sum());
    let found = examination.finish()?;

    let mut unread = Vec::new();
    let mut files = discover(&app.archive, &source_folders(&app.archive), &mut unread);
    let mut problems = app.task.settings.problems.clone();
    for cwd in files.iter().filter_map(|path| unchanged.get(path.as_os_str())).unique() {
        problems.extend(
            app.archive.projects.policy(*cwd).into_iter().flat_map(|it| it.problems.clone()),
        );
    }
    files.retain(|path| {
        !unchanged.contains_key(path.as_os_str()) && app.archive.sources.may_be_session(path)
    });
    let mut pending = Vec::new();
    let states = app.task.each(&files, |path| file_state(&app.archive, path))?;
    for (path, state) in files.iter().zip(states) {
        let (waiting, own_problems) = state.unwrap_or((true, Vec::new()));
        problems.extend(own_problems);
        if waiting && let Ok(Some(stamp)) = app.archive.sources.stamp(path) {
            pending.push((path.clone(), stamp.modified_at()));
        }
    }
    problems.sort();
    problems.dedup();

    let mut failures = app.archive.failures();
    unread.retain(|(path, _)| failures.iter().all(|failure| failure.path != *path));
    failures.extend(unread.iter().map(|(path, error)| Failure::after(None, path, error)));
    // A full or read-only disk cannot record the failures that it causes, so try a write.
    if let Some((path, _)) = pending.first().filter(|_| failures.is_empty() && objects > 0)
        && let Err(error) =
            app.archive.objects.store.draft().and_then(|mut draft| Ok(draft.write_all(b"test")?))
    {
        failures.push(Failure::after(None, path, &error));
    }
    let sources = app.archive.sources.collected();
    let sources = sources.filter(|_| app.task.settings.enabled);
    let mut opt_outs = app.archive.projects.opt_outs.all()?;
    opt_outs.sort_by(|a, b| a.folder.cmp(&b.folder));
    let replica = ReplicaStatus::of(&app.replica)?;
    Ok(Status {
        replica,
        purged_elsewhere: app.archive.purged_elsewhere()?,
        listing,
        objects,
        stored_bytes,
        remote_objects: found.remote.len(),
        damage: with_other_damage(app, found.damage)?,
        verified_at: app.archive.objects.verified_at(),
        sources: sources.map(Source::name).collect(),
        index_bytes: app.indexer.store.bytes(),
        pending,
        failures,
        opt_outs,
        problems,
        connections: connections(&app.installer),
    })
}
