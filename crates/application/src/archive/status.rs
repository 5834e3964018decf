//! The state of the whole archive, and of the files that should be in it.

use std::{collections::HashMap, path::PathBuf};

use hoarder_domain::{
    Digest, Time,
    archive::Provider,
    settings::{Effect, Problem},
};

use super::{
    Listing, Run, SessionFilter,
    checkpoint::{Subject, is_blocked, unchanged},
    discover::{agent_folders, discover},
    ports::{Agent, Failure, OptOut},
    sessions::list_visiting,
};
use crate::{
    Result,
    health::{Examination, KnownDamage},
    replica::ReplicaStatus,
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
    /// How many objects are only in a bucket, by their receipts.
    pub remote_objects: usize,
    /// What is missing, and what any command has found damaged and is not mended yet.
    pub damage: Vec<KnownDamage>,
    /// Every session that was here at this time has been verified since. Corruption that came later
    /// is not among `damage` until something reads it.
    pub verified_at: Option<Time>,
    /// The agents whose sessions are collected: none while archiving is off.
    pub sources: Vec<Provider>,
    /// The space that the search index takes.
    pub index_bytes: u64,
    /// Session files that are new or changed since their last checkpoint, with when they were
    /// last written.
    pub pending: Vec<(PathBuf, Time)>,
    /// Files and folders that could not be archived, longest failing first.
    pub failures: Vec<Failure>,
    /// How the bucket stands, if one is configured.
    pub replica: Option<ReplicaStatus>,
    /// Projects whose sessions are left out.
    pub opt_outs: Vec<OptOut>,
    /// What is wrong in the user's and the projects' settings.
    pub problems: Vec<Problem>,
}

impl Status {
    /// Whether something is damaged, failing or switched off. Files that only wait do not count.
    pub fn needs_attention(&self) -> bool {
        !(self.damage.is_empty() && self.failures.is_empty() && self.listing.unreadable.is_empty())
            || self.sources.is_empty()
            || self.problems.iter().any(|problem| problem.effect != Effect::Ignored)
            || self.replica.as_ref().is_some_and(|replica| replica.failure.is_some())
    }
}

/// Looks at the archive and at the sources' folders, and archives nothing.
pub fn status(run: &Run) -> Result<Status> {
    let examination = Examination::begin(run)?;
    let listing = list_visiting(run, &SessionFilter::default(), |it| examination.look_at(it))?;
    let (objects, stored_bytes) = (examination.sizes.len(), examination.sizes.values().sum());
    let found = examination.finish()?;

    let mut unread = Vec::new();
    let mut files = discover(run, &agent_folders(run), &mut unread);
    files.retain(|path| run.may_be_session(path));
    let mut problems = run.settings.problems.clone();
    let mut pending = Vec::new();
    for (path, state) in files.iter().zip(run.each(&files, |path| file_state(run, path))?) {
        let (waiting, own_problems) = state.unwrap_or((true, Vec::new()));
        problems.extend(own_problems);
        if waiting && let Ok(Some(stamp)) = run.files.stamp(path) {
            pending.push((path.clone(), stamp.modified_at()));
        }
    }
    problems.sort();
    problems.dedup();

    let mut failures = run.failures();
    unread.retain(|(path, _)| failures.iter().all(|failure| failure.path != *path));
    failures.extend(unread.iter().map(|(path, error)| Failure::after(None, path, error)));
    // A full or read-only disk takes no note of the failures that it causes.
    if let Some((path, _)) = pending.first().filter(|_| failures.is_empty() && objects > 0)
        && let Err(error) = run.objects.draft().and_then(|mut draft| Ok(draft.write_all(b"test")?))
    {
        failures.push(Failure::after(None, path, &error));
    }
    let sources = run.agents.all().filter(|agent| run.settings.enabled && run.collects(*agent));
    let mut opt_outs = run.opt_outs.all()?;
    opt_outs.sort_by(|a, b| a.folder.cmp(&b.folder));
    let replica = ReplicaStatus::of(run)?;
    let index_bytes = run.index.bytes();
    Ok(Status {
        replica,
        listing,
        objects,
        stored_bytes,
        remote_objects: found.remote.len(),
        damage: found.damage,
        verified_at: run.findings.coverage().and_then(|coverage| coverage.verified_at),
        sources: sources.map(Agent::provider).collect(),
        index_bytes,
        pending,
        failures,
        opt_outs,
        problems,
    })
}

impl Run {
    /// The space that each object here takes.
    pub(crate) fn object_sizes(&self) -> Result<HashMap<Digest, u64>> {
        let size =
            |digest: &Digest| Ok(self.objects.stored_bytes(*digest)?.map(|it| (*digest, it)));
        self.each(&self.objects.list()?, size)?.into_iter().filter_map(Result::transpose).collect()
    }
}

/// Whether a file waits for a checkpoint, and what is wrong in its project's settings.
fn file_state(run: &Run, path: &std::path::Path) -> Result<(bool, Vec<Problem>)> {
    let note = run.notes.source(path);
    let (changed, cwd) = match &note {
        Some(note) if unchanged(run, note)?.is_some() => (false, note.cwd.clone()),
        _ => match Subject::of(run, path, note.as_ref())? {
            Ok(subject) if !run.collects(subject.agent) => (false, None),
            Ok(subject) => (!is_blocked(run, &subject, note.as_ref())?, subject.header.cwd),
            Err(_) => (false, None),
        },
    };
    let policy = run.policy(cwd.as_deref())?;
    Ok((changed && policy.opted_out.is_none(), policy.problems.clone()))
}
