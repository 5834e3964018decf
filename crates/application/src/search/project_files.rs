//! Where a project's sessions worked, and which files they changed.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
};

use hoarder_domain::blame::absolute;
use itertools::Itertools;

use super::with_index;
use crate::{Result, index::Indexer};

/// A project's folders and files.
#[derive(Clone, Debug, Default)]
pub struct ProjectFiles {
    /// Its working folders, with how many sessions began in each, most first.
    pub folders: Vec<(String, usize)>,
    /// The top of the worktree that was last worked in, among those on this machine if there is one.
    pub root: Option<PathBuf>,
    /// The files in its folders that sessions changed, those with the most sessions first.
    pub files: Vec<ChangedFile>,
}

/// A file, in whichever of a project's worktrees it was changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChangedFile {
    /// Its path from the top of the worktree, or from the working folder if that is gone.
    pub path: PathBuf,
    /// How many sessions changed it.
    pub sessions: usize,
}

/// The folders and files of the project with exactly this name.
pub fn project_files(indexer: &Indexer, project: &str) -> Result<ProjectFiles> {
    let projects = &indexer.archive.projects;
    let found = with_index(indexer, |index| {
        let mut sessions = index.sessions()?;
        sessions.retain(|(_, session)| session.project.as_deref() == Some(project));
        sessions.sort_by_key(|(_, session)| Reverse(session.updated_at));
        let cwds = || sessions.iter().filter_map(|(_, session)| session.opening.cwd.as_deref());
        let roots: BTreeMap<_, _> =
            cwds().unique().map(|cwd| (cwd, projects.root_of(Path::new(cwd)))).collect();

        let mut changed = BTreeMap::<_, usize>::new();
        for (number, session) in &sessions {
            let Some(cwd) = session.opening.cwd.as_deref() else { continue };
            let root = absolute(&roots[cwd].to_string_lossy(), "");
            let below = |path: String| {
                Some(Path::new(&absolute(&path, cwd)).strip_prefix(&root).ok()?.to_owned())
            };
            let paths: HashSet<_> =
                index.changed_files(*number)?.into_iter().filter_map(below).collect();
            paths.into_iter().for_each(|path| *changed.entry(path).or_default() += 1);
        }
        let files = changed.into_iter().map(|(path, sessions)| ChangedFile { path, sessions });
        let folders = cwds().counts().into_iter().map(|(cwd, sessions)| (cwd.to_owned(), sessions));
        let mut by_recency = cwds().unique().map(|cwd| &roots[cwd]);
        let here = by_recency.clone().find(|root| projects.folders.exists(root));
        Ok(ProjectFiles {
            folders: folders.sorted_by(|a, b| (b.1, &a.0).cmp(&(a.1, &b.0))).collect(),
            root: here.or(by_recency.next()).cloned(),
            files: files.sorted_by_key(|file| Reverse(file.sessions)).collect(),
        })
    });
    Ok(found?.0)
}
