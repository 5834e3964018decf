//! Groups sessions into projects by the best evidence, and never by name alone.
//!
//! From best to worst, the evidence is a remote, a first commit, a known project above a folder
//! that is gone, and the folder itself.

mod folders;
mod history;
mod names;

use std::collections::{BTreeMap, HashMap};

pub use history::History;
pub use names::{matches_name, suggestions};

use self::folders::Standing;
use crate::{Digest, Repository, Time};

/// What is known about where one session worked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Evidence {
    /// The repository's remote. For a session that has no folder, the project that it is filed under.
    pub remote: Option<Repository>,
    /// The top level of the repository's main worktree, or else the working folder.
    pub folder: Option<String>,
    /// Stands for the first commit of a repository that had no remote.
    pub first_commit: Option<Digest>,
    /// The commit that was checked out at the start.
    pub commit: Option<String>,
    /// The ids of an old and a new remote, if a server said that the repository has moved.
    pub moved: Option<(Digest, Digest)>,
    /// The folder is known to be in a Git repository, and so can hold worktrees and subfolders.
    pub in_git: bool,
    /// The folder is not on this machine, so Git cannot be asked about it.
    pub is_gone: bool,
    /// When the session began.
    pub at: Option<Time>,
}

/// What identifies a project, before it is given a unique name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Identity<'a> {
    Remote(&'a Repository),
    /// An id, and the folder that the project is named after.
    Folder(Digest, &'a str),
}

/// Each session's project, unless nothing is known about it. No two projects have the same name.
pub fn group(sessions: &[Evidence], home: Option<&str>) -> Vec<Option<Repository>> {
    let known = Known::of(sessions);
    let identities: Vec<_> = sessions.iter().map(|session| known.identity(session, home)).collect();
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
    /// The sessions that have a remote or a first commit, oldest first.
    in_repository: Vec<&'a Evidence>,
    in_git: bool,
    is_here: bool,
}

#[derive(Default)]
struct Known<'a> {
    folders: BTreeMap<&'a str, Folder<'a>>,
    /// The session that best stands for each first commit.
    histories: HashMap<Digest, &'a Evidence>,
    /// The later remote of each repository that was renamed or moved to another owner.
    renamed: HashMap<Digest, &'a Repository>,
}

impl<'a> Known<'a> {
    fn of(sessions: &'a [Evidence]) -> Self {
        let (mut known, mut by_time) = (Self::default(), sessions.iter().collect::<Vec<_>>());
        by_time.sort_by_key(|session| {
            (session.at, &session.folder, session.remote.as_ref().map(|it| it.id))
        });
        let mut starts = HashMap::new();
        for session in by_time {
            let Some(path) = session.folder.as_deref().map(folders::trimmed) else { continue };
            let folder = known.folders.entry(path).or_default();
            folder.in_git |= session.in_git;
            folder.is_here |= !session.is_gone;
            if session.remote.is_some() || session.first_commit.is_some() {
                folder.in_repository.push(session);
            }
            if let Some(first) = session.first_commit {
                let rank = |session: &Evidence| (session.remote.is_some(), !session.is_gone);
                let best = known.histories.entry(first).or_insert(session);
                *best = if rank(session) >= rank(best) { session } else { best };
            }
            // Two remotes in one folder at one commit are one repository.
            if let Some((remote, commit)) = session.remote.as_ref().zip(session.commit.as_ref())
                && let Some(earlier) = starts.insert((path, commit), remote)
            {
                known.rename(earlier, remote);
            }
        }
        for session in sessions {
            // A server can claim anything, so the folder must have gone on to use the new remote.
            let (Some((old, new)), Some(path)) = (session.moved, &session.folder) else { continue };
            let in_folder = &known.folders[folders::trimmed(path)].in_repository;
            let used =
                |id| in_folder.iter().flat_map(|it| &it.remote).find(|remote| remote.id == id);
            if let (Some(old), Some(new)) = (used(old), used(new)) {
                known.rename(old, new);
            }
        }
        known
    }

    fn rename(&mut self, old: &'a Repository, new: &'a Repository) {
        let [old, new] = [old, new].map(|remote| self.latest(remote));
        if old.id != new.id {
            self.renamed.insert(old.id, new);
        }
    }

    fn latest(&self, remote: &'a Repository) -> &'a Repository {
        let later = |remote: &&Repository| self.renamed.get(&remote.id).copied();
        std::iter::successors(Some(remote), later).last().unwrap_or(remote)
    }

    fn identity(&self, session: &'a Evidence, home: Option<&str>) -> Option<Identity<'a>> {
        if let Some(identity) = self.by_git(session) {
            return Some(identity);
        }
        let standing = |path: &str| match self.folders.get(path) {
            _ if Some(path) == home => Standing::Home,
            Some(folder) if folder.in_git => Standing::InGit,
            Some(_) => Standing::Used,
            None => Standing::Unknown,
        };
        let mut path = folders::trimmed(session.folder.as_deref()?);
        loop {
            let folder = self.folders.get(path);
            if let Some(identity) = folder.and_then(|it| self.by_git(it.neighbour(session.at)?)) {
                return Some(identity);
            }
            let is_here = folder.is_some_and(|folder| folder.is_here);
            match folders::project_above(path, standing).filter(|_| !is_here) {
                Some(above) => path = above,
                None => return Some(Identity::Folder(Repository::outside_git(path).id, path)),
            }
        }
    }

    /// A session's project by its own remote or first commit.
    fn by_git(&self, session: &'a Evidence) -> Option<Identity<'a>> {
        let by_remote =
            |session: &'a Evidence| Some(Identity::Remote(self.latest(session.remote.as_ref()?)));
        by_remote(session).or_else(|| {
            let first = session.first_commit?;
            let best = self.histories.get(&first)?;
            by_remote(best)
                .or(Some(Identity::Folder(first, folders::trimmed(best.folder.as_deref()?))))
        })
    }
}

impl<'a> Folder<'a> {
    /// Of the sessions that show the folder's repository, the last up to `at`, or else the first.
    fn neighbour(&self, at: Option<Time>) -> Option<&'a Evidence> {
        let later = self.in_repository.partition_point(|session| session.at <= at);
        self.in_repository.get(later.saturating_sub(1)).copied()
    }
}
