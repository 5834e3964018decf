//! Finds the project that a person or an agent asks for, by a folder or by its name.

use std::{
    collections::{BTreeSet, HashSet},
    path::{Component, Path, PathBuf},
};

use hoarder_domain::{Digest, projects};
use itertools::Itertools;

use super::with_index;
use crate::{
    Error, Result,
    archive::Archive,
    index::{
        Indexer,
        ports::{IndexReader, IndexedSession},
    },
};

type Sessions = [(i64, IndexedSession)];

/// One project.
#[derive(Debug, Default)]
pub struct Project {
    /// The folder by which it was asked for, as an absolute path.
    pub folder: Option<PathBuf>,
    /// Every id that its sessions and notes can be filed under.
    pub ids: HashSet<Digest>,
    /// Its sessions' numbers in the index.
    pub sessions: HashSet<i64>,
}

impl Project {
    /// `asked` is a folder, or a project's whole name, or the end of only one project's name. A bare
    /// word that is both counts as the name, unless the folder is a project itself.
    pub fn find(archive: &Archive, sessions: &Sessions, asked: &Path) -> Result<Self> {
        let folder = absolute(archive, asked);
        let exists = archive.projects.folders.exists(&folder);
        let has_sessions = || worked_in(sessions, &folder);
        let is_root = || archive.projects.folders.worktree_root(&folder).as_ref() == Some(&folder);
        if let Some(name) = as_name(asked).filter(|_| !(exists && (is_root() || has_sessions()))) {
            let all = names(sessions);
            let fitting = all.iter().filter(|known| !exists && projects::matches_name(name, known));
            let fitting: Vec<_> =
                all.get(name).map_or_else(|| fitting.collect(), |name| vec![name]);
            match fitting[..] {
                [] => {}
                [name] => {
                    return Self::of(archive, sessions, |it| it.project.as_deref() == Some(name));
                }
                _ => {
                    let similar = fitting.into_iter().map(ToString::to_string).collect();
                    return Err(Error::UnknownProject {
                        name: name.into(),
                        similar,
                        is_ambiguous: true,
                    });
                }
            }
        }
        if asked.is_relative() && !exists && !has_sessions() {
            return Err(unknown(sessions, asked));
        }
        Self::in_folder(archive, sessions, folder)
    }

    /// The sessions that [`find`](Self::find) gives. It reads only one of those that ran in one place.
    pub fn sessions_in(
        archive: &Archive,
        index: &dyn IndexReader,
        asked: &Path,
    ) -> Result<HashSet<i64>> {
        let places = index.by_place()?;
        let first = |numbers: &Vec<i64>| Ok((numbers[0], index.session(numbers[0])?));
        let firsts = places.iter().map(first).collect::<Result<Vec<_>>>()?;
        let found = Self::find(archive, &firsts, asked)?.sessions;
        Ok(places.into_iter().filter(|numbers| found.contains(&numbers[0])).flatten().collect())
    }

    fn in_folder(archive: &Archive, sessions: &Sessions, folder: PathBuf) -> Result<Self> {
        let ids: HashSet<_> = archive.projects.ids(&folder)?.into_iter().collect();
        let real = archive.projects.folders.real_path(&folder);
        let own = archive.projects.repository(&real.to_string_lossy())?.id;
        let (is_gone, was_reused) =
            (!archive.projects.folders.exists(&real), archive.projects.was_reused(&own)?);
        let leads_here = |session: &&IndexedSession| {
            let remote = session.opening.remote.as_ref().map(|remote| remote.id);
            // A session may be from before the repository that is in the folder now.
            let is_filed =
                own == session.key.repository() && (is_gone || !(remote.is_some() || was_reused));
            is_filed
                || remote == Some(own)
                || session.project_id.is_some_and(|id| ids.contains(&id))
        };
        let all = || sessions.iter().map(|(_, session)| session);
        let groups: HashSet<_> = all().filter(leads_here).filter_map(|it| it.project_id).collect();
        let mut project =
            Self::of(archive, sessions, |it| it.project_id.is_some_and(|id| groups.contains(&id)))?;

        // Whatever was filed under the folder belongs too, and so does all that was done beside it.
        let is_filed = |session: &IndexedSession| {
            ids.contains(&session.key.repository())
                || session.opening.cwd.as_ref().is_some_and(|cwd| ids.contains(&Digest::of(cwd)))
        };
        let cwds: HashSet<_> =
            all().filter(|it| is_filed(it)).flat_map(|it| &it.opening.cwd).collect();
        let filed = sessions.iter().filter(|(_, session)| {
            is_filed(session) || session.opening.cwd.as_ref().is_some_and(|cwd| cwds.contains(cwd))
        });
        project.sessions.extend(filed.map(|(number, _)| number));
        project.ids.extend(&ids);
        Ok(Self { folder: Some(folder), ..project })
    }

    fn of(
        archive: &Archive,
        sessions: &Sessions,
        belongs: impl Fn(&IndexedSession) -> bool,
    ) -> Result<Self> {
        let mut project = Self::default();
        for (number, session) in sessions.iter().filter(|(_, session)| belongs(session)) {
            project.sessions.insert(*number);
            // What else was filed under a folder that changed hands may be another project's.
            let id = session.key.repository();
            let is_other = session.opening.remote.is_some() && session.project_id != Some(id);
            project.ids.extend((!is_other && !archive.projects.was_reused(&id)?).then_some(id));
        }
        Ok(project)
    }
}

/// A folder of the project that `asked` names: that folder itself, or else where the project was
/// last worked on. Fails if there is no such folder and never was.
pub fn project_folder(indexer: &Indexer, asked: &Path) -> Result<PathBuf> {
    let (archive, folders) = (&indexer.archive, &indexer.archive.projects.folders);
    if as_name(asked).is_none() && folders.exists(&absolute(archive, asked)) {
        return Ok(absolute(archive, asked));
    }
    let (sessions, _) = with_index(indexer, |index| index.sessions())?;
    let project = Project::find(archive, &sessions, asked)?;
    let own = sessions.iter().filter(|(number, _)| project.sessions.contains(number));
    let cwds = own.sorted_by_key(|(_, session)| session.updated_at).rev();
    let cwds: Vec<_> =
        cwds.flat_map(|(_, session)| &session.opening.cwd).map(PathBuf::from).collect();
    let found = match project.folder {
        Some(folder) => Some(folder).filter(|it| folders.exists(it) || !cwds.is_empty()),
        None => cwds.iter().find(|cwd| folders.exists(cwd)).or(cwds.first()).cloned(),
    };
    found.ok_or_else(|| unknown(&sessions, asked))
}

/// `asked` as a project's name, unless it starts as only a path does.
pub fn as_name(asked: &Path) -> Option<&str> {
    let is_bare = matches!(asked.components().next(), Some(Component::Normal(_)));
    asked.to_str().filter(|_| is_bare).map(|name| name.trim_end_matches('/'))
}

fn absolute(archive: &Archive, asked: &Path) -> PathBuf {
    archive.projects.host.current_dir().join(asked).components().collect()
}

fn worked_in(sessions: &Sessions, folder: &Path) -> bool {
    sessions
        .iter()
        .flat_map(|(_, session)| &session.opening.cwd)
        .any(|cwd| Path::new(cwd) == folder)
}

fn names(sessions: &Sessions) -> BTreeSet<&str> {
    sessions.iter().filter_map(|(_, session)| session.project.as_deref()).collect()
}

fn unknown(sessions: &Sessions, asked: &Path) -> Error {
    let name = asked.to_string_lossy().into_owned();
    let similar = projects::suggestions(&name, names(sessions).into_iter());
    Error::UnknownProject { name, similar, is_ambiguous: false }
}
