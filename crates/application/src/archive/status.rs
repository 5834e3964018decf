//! The state of the whole archive, and of the files that should be in it.

use std::path::PathBuf;

use hoarder_domain::{Time, settings::Problem};

use super::{
    Listing, Run, SessionFilter,
    checkpoint::{Subject, is_blocked, unchanged},
    discover::{agent_folders, discover},
    list,
    ports::{Failure, OptOut},
};
use crate::{Result, replica::ReplicaStatus};

/// What the archive holds, and what it should hold but does not.
#[derive(Debug)]
pub struct Status {
    /// Every session.
    pub listing: Listing,
    /// How many objects are stored here.
    pub objects: usize,
    /// The space that they take.
    pub stored_bytes: u64,
    /// The space that the search index takes.
    pub index_bytes: u64,
    /// Session files that are new or changed since their last checkpoint, with when they were
    /// last written.
    pub pending: Vec<(PathBuf, Time)>,
    /// Files whose last checkpoint failed, longest failing first.
    pub failures: Vec<Failure>,
    /// How the bucket stands, if one is configured.
    pub replica: Option<ReplicaStatus>,
    /// Projects whose sessions are left out.
    pub opt_outs: Vec<OptOut>,
    /// What is wrong in the user's and the projects' settings.
    pub problems: Vec<Problem>,
}

/// Looks at the archive and at the sources' folders, and archives nothing.
pub fn status(run: &Run) -> Result<Status> {
    let listing = list(run, &SessionFilter::default())?;
    let (objects, stored_bytes) = run.stored_objects()?;

    let mut files = discover(run, &agent_folders(run), &mut Vec::new());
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

    let failures = run.failures();
    let mut opt_outs = run.opt_outs.all()?;
    opt_outs.sort_by(|a, b| a.folder.cmp(&b.folder));
    let replica = ReplicaStatus::of(run)?;
    let index_bytes = run.index.bytes();
    Ok(Status {
        replica,
        listing,
        objects,
        stored_bytes,
        index_bytes,
        pending,
        failures,
        opt_outs,
        problems,
    })
}

impl Run {
    /// How many objects are here, and the space that they take.
    pub(crate) fn stored_objects(&self) -> Result<(usize, u64)> {
        let sizes =
            self.each(&self.objects.list()?, |digest| self.objects.stored_bytes(*digest))?;
        let sizes: Vec<_> =
            sizes.into_iter().filter_map(Result::transpose).collect::<Result<_>>()?;
        Ok((sizes.len(), sizes.iter().sum()))
    }

    /// The sources' files that still exist and whose last checkpoint failed, longest failing first.
    pub(crate) fn failures(&self) -> Vec<Failure> {
        let mut failures = self.notes.failures();
        failures.retain(|failure| self.collects(self.agent_at(&failure.path)));
        failures.retain(|failure| !self.is_gone(&failure.path));
        failures.sort_by(|a, b| (a.since, &a.path).cmp(&(b.since, &b.path)));
        failures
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
