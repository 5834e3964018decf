//! Groups sessions into projects by the best evidence, and never by name alone.
//!
//! From best to worst, the evidence is a remote, a first commit, a known project above a folder
//! that is gone, and the folder itself.

mod folders;
mod names;

use std::collections::{BTreeMap, HashMap};

pub use names::{matches_name, suggestions};

use crate::{Digest, Repository, Time};

/// What is known about where one session worked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Evidence {
    /// The repository's remote. For a session that has no folder, the project that it is filed under.
    pub remote: Option<Repository>,
    /// The top level of the repository's main worktree, or else the working folder.
    pub folder: Option<String>,
    /// Stands for the first commit of a repository that has no remote.
    pub first_commit: Option<Digest>,
    /// The commit that was checked out at the start.
    pub commit: Option<String>,
    /// The folder is known to be in a Git repository, and so can hold worktrees and subfolders.
    pub in_git: bool,
    /// The folder is not on this machine, so Git cannot be asked about it.
    pub is_gone: bool,
    /// When the session began.
    pub at: Option<Time>,
}

/// What makes a project, before it has a name that no other has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Identity<'a> {
    Remote(&'a Repository),
    /// An id, and the folder that the project is named after.
    Folder(Digest, &'a str),
}

/// Each session's project, unless nothing is known about it. No two projects have the same name.
pub fn group(sessions: &[Evidence]) -> Vec<Option<Repository>> {
    let known = Known::of(sessions);
    let identities: Vec<_> = sessions.iter().map(|session| known.identity(session)).collect();
    let names = names::distinct(identities.iter().flatten());
    let project = |identity: Identity<'_>| Repository {
        id: identity.id(),
        name: names[&identity.id()].clone(),
    };
    identities.into_iter().map(|identity| identity.map(project)).collect()
}

impl Identity<'_> {
    fn id(&self) -> Digest {
        match self {
            Self::Remote(repository) => repository.id,
            Self::Folder(id, _) => *id,
        }
    }
}

/// What the sessions of one folder show together.
#[derive(Default)]
struct Folder<'a> {
    /// Those that have a remote, oldest first.
    with_remote: Vec<(Option<Time>, &'a Repository, Option<&'a str>)>,
    first_commit: Option<Digest>,
    in_git: bool,
    is_here: bool,
    sessions: usize,
}

struct Known<'a> {
    folders: BTreeMap<&'a str, Folder<'a>>,
    /// The folder that best stands for each first commit.
    histories: HashMap<Digest, &'a str>,
    /// The later remote of each repository that was renamed or moved to another owner.
    renamed: HashMap<Digest, &'a Repository>,
}

impl<'a> Known<'a> {
    fn of(sessions: &'a [Evidence]) -> Self {
        let mut folders = BTreeMap::<_, Folder<'_>>::new();
        let mut last_used = HashMap::new();
        for session in sessions {
            if let Some(remote) = &session.remote {
                let last: &mut Option<Time> = last_used.entry(remote.id).or_default();
                *last = session.at.max(*last);
            }
            let Some(path) = &session.folder else { continue };
            let folder = folders.entry(folders::trimmed(path)).or_default();
            let commit = session.commit.as_deref();
            folder.with_remote.extend(session.remote.as_ref().map(|it| (session.at, it, commit)));
            folder.first_commit = folder.first_commit.or(session.first_commit);
            folder.in_git |= session.in_git;
            folder.is_here |= !session.is_gone;
            folder.sessions += 1;
        }
        let mut known =
            Self { folders: BTreeMap::new(), histories: HashMap::new(), renamed: HashMap::new() };
        for folder in folders.values_mut() {
            folder.with_remote.sort_by_key(|(at, remote, _)| (*at, remote.id));
            for pair in folder.with_remote.windows(2) {
                let [(_, old, old_commit), (_, new, new_commit)] = [pair[0], pair[1]];
                // A folder can also be reused for another repository.
                let is_same = names::are_alike(&old.name, &new.name)
                    || (old_commit.is_some() && old_commit == new_commit);
                let mut ends = [known.latest(old), known.latest(new)];
                ends.sort_by_key(|remote| (last_used[&remote.id], remote.id));
                if is_same && ends[0].id != ends[1].id {
                    known.renamed.insert(ends[0].id, ends[1]);
                }
            }
        }
        let rank = |path: &str| {
            let folder = &folders[path];
            (!folder.with_remote.is_empty(), folder.is_here, folder.sessions)
        };
        for (path, first) in folders.iter().filter_map(|(path, it)| Some((*path, it.first_commit?)))
        {
            let best = known.histories.entry(first).or_insert(path);
            *best = if rank(path) > rank(best) { path } else { best };
        }
        Self { folders, ..known }
    }

    fn latest(&self, remote: &'a Repository) -> &'a Repository {
        let later = |remote: &&Repository| self.renamed.get(&remote.id).copied();
        std::iter::successors(Some(remote), later).last().unwrap_or(remote)
    }

    fn identity(&self, session: &'a Evidence) -> Option<Identity<'a>> {
        if let Some(remote) = &session.remote {
            return Some(Identity::Remote(self.latest(remote)));
        }
        let mut path = folders::trimmed(session.folder.as_deref()?);
        loop {
            if let Some(identity) = self.by_git(path, session.at) {
                return Some(identity);
            }
            let is_project = |above: &str| self.folders.get(above).is_some_and(|it| it.in_git);
            let is_here = self.folders.get(path).is_some_and(|folder| folder.is_here);
            match folders::project_above(path, is_project).filter(|_| !is_here) {
                Some(above) => path = above,
                None => return Some(Identity::Folder(Repository::outside_git(path).id, path)),
            }
        }
    }

    /// The repository that was in a folder at a time, as far as any session shows.
    fn by_git(&self, path: &str, at: Option<Time>) -> Option<Identity<'a>> {
        let remote_in = |folder: &Folder<'a>| {
            let later = folder.with_remote.partition_point(|(time, ..)| *time <= at);
            let (_, remote, _) = folder.with_remote.get(later.saturating_sub(1))?;
            Some(Identity::Remote(self.latest(remote)))
        };
        let folder = self.folders.get(path)?;
        remote_in(folder).or_else(|| {
            let first = folder.first_commit?;
            let best = self.histories[&first];
            remote_in(&self.folders[best]).or(Some(Identity::Folder(first, best)))
        })
    }
}
