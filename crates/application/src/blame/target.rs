//! Works out what is being asked about, from the worktree and from Git.

use std::{
    collections::BTreeSet,
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use hoarder_domain::{
    Time,
    blame::{Commit, Version, split_lines},
};
use itertools::Itertools;

use super::{
    Blame, Blamer,
    ports::{FileAdditions, FileCommit, Origin},
    report::Gap,
};
use crate::{Error, Result, task::both};

/// How many files of a commit are matched.
const MAX_FILES: usize = 100;
/// Git is also asked about this many lines on each side of those that are wanted.
const MARGIN: usize = 50;
/// Git takes no shorter hash.
const MIN_HASH: usize = 4;

pub struct Target {
    pub kind: Kind,
    pub label: String,
    /// The top level of its worktree, or outside Git, the folder that stands for the project.
    pub root: PathBuf,
    pub files: Vec<File>,
    /// The safe names of the sessions whose Git catalogs are in its commit.
    pub catalogs: Vec<String>,
    pub gaps: Vec<Gap>,
}

pub enum Kind {
    File,
    Lines,
    /// The commit is `None` if the repository has lost it, as after a rebase.
    Commit {
        hash: String,
        commit: Option<Commit>,
    },
}

pub struct File {
    /// Its paths from the root, the present one first, each with when it was renamed away.
    pub names: Vec<(String, Option<Time>)>,
    pub version: Version,
}

impl Target {
    /// A file that exists comes first, then a line, then a commit, and last a file that is gone.
    pub fn of(cx: &Blamer, asked: &Blame) -> Result<Self> {
        let (projects, text) = (&cx.indexer.archive.projects, asked.target.as_str());
        let folder = projects.host.current_dir().join(&asked.folder);
        let path = |text: &str| cx.in_home(text).unwrap_or_else(|| folder.join(text));
        let root = projects.root_of(&folder);
        let lines = split_lines(text).map(|(file, lines)| {
            // A compiler prints `PATH:LINE:COLUMN`.
            split_lines(file).filter(|_| !cx.history.is_file(&path(file))).unwrap_or((file, lines))
        });
        let is_inside = |text| {
            projects.folders.real_path(&path(text)).starts_with(projects.folders.real_path(&root))
        };
        if asked.for_model && !(is_inside(text) && lines.as_ref().is_none_or(|it| is_inside(it.0)))
        {
            return Err(Error::Refused("that path is outside this project".into()));
        }
        if cx.history.is_file(&path(text)) {
            return Self::of_file(cx, &folder, &path(text), None);
        }
        if let Some((file, lines)) = lines {
            return Self::of_file(cx, &folder, &path(file), Some(lines));
        }
        let is_hash = text.len() >= MIN_HASH && text.bytes().all(|c| c.is_ascii_hexdigit());
        match cx.history.commit(&root, text) {
            Some(commit) => Ok(Self::of_commit(cx, root, commit)),
            None if is_hash => {
                let kind = Kind::Commit { hash: text.to_lowercase(), commit: None };
                Ok(Self {
                    gaps: vec![Gap::Unknown],
                    ..Self::new(kind, format!("commit {text}"), root)
                })
            }
            None => Self::of_file(cx, &folder, &path(text), None),
        }
    }

    fn new(kind: Kind, label: String, root: PathBuf) -> Self {
        Self { kind, label, root, files: Vec::new(), catalogs: Vec::new(), gaps: Vec::new() }
    }

    fn of_commit(cx: &Blamer, root: PathBuf, commit: Commit) -> Self {
        let (hash, times) = (commit.hash.clone(), commit.times);
        let (additions, catalogs) =
            both(|| cx.history.additions(&root, &hash), || cx.history.catalogs(&root, &hash));
        let gap = match &additions {
            Some(all) if all.files.len() > MAX_FILES => Some(Gap::TooManyFiles),
            Some(all) => all.is_cut.then_some(Gap::DiffTooLarge),
            None => Some(Gap::NoHistory),
        };
        let file = |FileAdditions { names, text, added }| {
            let asked = BTreeSet::from_iter(added);
            let origin = |line| (line, asked.contains(&line).then_some(times));
            let origins = (0..text.lines().count()).map(origin).collect();
            let names = names.into_iter().map(|name| (name, None)).collect();
            File { names, version: Version { text, asked, origins, history: Vec::new() } }
        };
        let files =
            additions.unwrap_or_default().files.into_iter().take(MAX_FILES).map(file).collect();
        let (label, kind) =
            (format!("commit {hash:.12}"), Kind::Commit { hash, commit: Some(commit) });
        Self { files, catalogs, gaps: Vec::from_iter(gap), ..Self::new(kind, label, root) }
    }

    fn of_file(
        cx: &Blamer,
        folder: &Path,
        path: &Path,
        lines: Option<RangeInclusive<usize>>,
    ) -> Result<Self> {
        let (folders, git) = (&cx.indexer.archive.projects.folders, &cx.history);
        let (path, folder) = (folders.real_path(path), folders.real_path(folder));
        let parent = path.parent().filter(|_| !folders.exists(&path));
        let parent = parent.ok_or_else(|| Error::NotAFile(path.clone()))?;
        let worktree = folders.worktree_root(parent);
        let above = if path.starts_with(&folder) { &folder } else { parent };
        let root = worktree.as_deref().unwrap_or(above).to_owned();
        let name = path
            .strip_prefix(&root)
            .unwrap_or(&path)
            .iter()
            .map(|it| it.to_string_lossy())
            .join("/");

        let (mut text, mut gaps, exists) = (git.text(&path)?, Vec::new(), git.is_file(&path));
        let around = lines
            .as_ref()
            .map(|it| it.start().saturating_sub(MARGIN).max(1)..=it.end().saturating_add(MARGIN));
        let origins_at = |revision| git.origins(&root, &name, revision, around.as_ref());
        let (log, mut origins) = match worktree {
            Some(_) => {
                both(|| git.log(&root, &name), || text.as_ref().and_then(|_| origins_at(None)))
            }
            None => (Some(Vec::new()), None),
        };
        gaps.extend(log.is_none().then_some(Gap::NoHistory));
        let log = log.unwrap_or_default();
        match log.first() {
            _ if exists => gaps.extend(text.is_none().then_some(Gap::FileTooLarge)),
            Some(last) => {
                let revision =
                    if last.deletes { format!("{}^", last.hash) } else { last.hash.clone() };
                (text, origins) = both(
                    || git.text_at(&root, &name, &revision),
                    || git.origins(&root, &name, Some(&revision), around.as_ref()),
                );
                gaps.push(if text.is_some() { Gap::Deleted } else { Gap::DeletedUnread });
            }
            None => gaps.push(Gap::Unknown),
        }
        if lines.is_some() && text.is_none() {
            return Err(match log.first() {
                _ if exists => Error::TextTooLarge(path),
                Some(_) => Error::LastTextUnread(path),
                None => Error::NoText(path),
            });
        }
        let (text, origins) = (text.unwrap_or_default(), origins.unwrap_or_default());
        let count = text.lines().count();
        let (kind, label, asked) = match lines.map(RangeInclusive::into_inner) {
            None => (Kind::File, name.clone(), 0..count),
            Some((first, last)) if first == 0 || first > last || last > count => {
                return Err(Error::NoSuchLine { path, lines: count });
            }
            Some((first, last)) if first == last => {
                (Kind::Lines, format!("line {first} of {name}"), first - 1..last)
            }
            Some((first, last)) => {
                (Kind::Lines, format!("lines {first}-{last} of {name}"), first - 1..last)
            }
        };
        let own =
            origins.iter().filter(|it| it.lines.start < asked.end && asked.start < it.lines.end);
        let catalogs = match (&kind, own.map(|origin| &origin.hash).all_equal_value()) {
            (Kind::Lines, Ok(hash)) => git.catalogs(&root, hash),
            _ => Vec::new(),
        };
        let mut version = Version {
            text,
            origins: (asked.start.saturating_sub(MARGIN)..asked.end + MARGIN)
                .map(|line| (line, None))
                .collect(),
            asked: asked.collect(),
            history: log.iter().map(|commit| commit.times).collect(),
        };
        for Origin { lines, times, .. } in &origins {
            version.origins.range_mut(lines.clone()).for_each(|(_, origin)| *origin = Some(*times));
        }
        let files = vec![File { names: names(name, &log, &origins), version }];
        Ok(Self { files, catalogs, gaps, ..Self::new(kind, label, root) })
    }
}

/// Only the origins know of a rename that is not committed yet.
fn names(name: String, log: &[FileCommit], origins: &[Origin]) -> Vec<(String, Option<Time>)> {
    let renamed = |it: &FileCommit| Some((it.renamed_from.clone()?, Some(it.times.committed)));
    let of_lines = origins.iter().map(|origin| (origin.name.clone(), None));
    let all = [(name, None)].into_iter().chain(log.iter().filter_map(renamed)).chain(of_lines);
    all.unique_by(|(name, _)| name.clone()).collect()
}
