//! Finds the folder on this machine in which a session goes on.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use hoarder_domain::{
    Digest,
    archive::{Catalog, Revision},
};

use crate::{
    Error, Result,
    archive::{
        Run,
        memo::Once,
        objects,
        ports::{Agent, MAX_LINE_BYTES},
        stored_header,
    },
    lines::Lines,
};

/// How many folders of a path from another machine are looked at.
const MAX_DEPTH: usize = 64;

/// A session's working folder.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Folder {
    /// As the session gives it.
    pub own: Option<String>,
    /// Whether that is on this machine.
    pub own_exists: bool,
    /// The folder that stands for it here, which exists.
    pub here: Option<PathBuf>,
}

impl Folder {
    /// The folder here, if it is not the session's own.
    pub fn other(&self) -> Option<&str> {
        self.here.as_ref()?.to_str().filter(|here| Some(*here) != self.own.as_deref())
    }
}

/// What one restore knows of the folders here.
#[derive(Default)]
pub struct Folders {
    /// The one that the user chose.
    chosen: Option<PathBuf>,
    /// The worktrees that sessions here have worked in, by repository, the likeliest first.
    clones: Once<HashMap<Digest, Vec<PathBuf>>>,
}

impl Folders {
    pub fn new(run: &Run, chosen: Option<&Path>) -> Result<Self> {
        if let Some(folder) = chosen.filter(|folder| !run.projects.exists(folder)) {
            return Err(Error::Refused(format!(
                "{} is not a folder; name the one in which the session should go on",
                folder.display()
            )));
        }
        Ok(Self { chosen: chosen.map(|folder| run.projects.real_path(folder)), ..Self::default() })
    }

    pub fn is_chosen(&self) -> bool {
        self.chosen.is_some()
    }

    /// The chosen folder, the one chosen earlier, the session's own, or a clone of its repository.
    pub fn of(&self, run: &Run, catalog: &Catalog, revision: &Revision) -> Result<Folder> {
        let agent = run.agents.named(&catalog.session().provider)?;
        let notes = run.notes_of(catalog.key())?;
        let own = match moved_to(run, agent, catalog, revision)? {
            Some(folder) => Some(folder),
            None => match stored_header(run, catalog, catalog.last_openable(revision)) {
                Some(header) => header.cwd,
                None => run.cwd_of(catalog)?,
            },
        };
        let earlier = notes.iter().filter_map(|note| note.placed_in.as_ref());
        let mut known = earlier.chain(&own).map(PathBuf::from);
        let exists = |folder: &PathBuf| folder.is_absolute() && run.projects.exists(folder);
        let here = match (self.chosen.clone().or_else(|| known.find(exists)), &own) {
            (None, Some(own)) => self.in_clone(run, catalog.key().repository(), own)?,
            (here, _) => here,
        };
        let own_exists = own.as_ref().is_some_and(|own| exists(&own.into()));
        Ok(Folder { own, own_exists, here })
    }

    /// The folder that matches `own` in a clone: the one that the user is in, one at the same path
    /// below the home, or one that another session has worked in.
    fn in_clone(&self, run: &Run, repository: Digest, own: &str) -> Result<Option<PathBuf>> {
        let parts = own.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | ".."));
        let parts: Vec<_> = parts.filter(|part| !part.contains(':')).take(MAX_DEPTH).collect();
        let ends = || (0..=parts.len()).map(|start| parts[start..].iter().collect::<PathBuf>());
        let at_home = run.host.home().into_iter().flat_map(|home| ends().map(|end| home.join(end)));
        let mut root = None;
        for folder in [run.host.current_dir().to_owned()].into_iter().chain(at_home) {
            if root.is_none() {
                root = repository_at(run, &folder)?.filter(|(id, _)| *id == repository);
            }
        }
        let root = match root {
            Some((_, root)) => root,
            None => match self.clones(run)?.get(&repository).and_then(|roots| roots.first()) {
                Some(root) => root.clone(),
                None => return Ok(None),
            },
        };
        // Where the other clone has this one's name, that tells which part of the path is inside it.
        let is_named_alike = |at: &usize| root.file_name().is_some_and(|name| name == parts[*at]);
        let first = (0..parts.len()).find(is_named_alike).map_or(0, |at| at + 1);
        let mut inside =
            ends().skip(first).map(|end| root.join(end).components().collect::<PathBuf>());
        Ok(inside.find(|folder| run.projects.exists(folder)))
    }

    fn clones(&self, run: &Run) -> Result<&HashMap<Digest, Vec<PathBuf>>> {
        self.clones.get(|| {
            let mut notes = run.notes.sources();
            notes.sort_by_key(|note| Reverse(note.archived.as_ref().map(|it| it.stamp.modified)));
            let mut clones = HashMap::<_, Vec<_>>::new();
            let mut seen = HashSet::new();
            for folder in notes.iter().flat_map(|note| note.folders()).filter(|it| seen.insert(*it))
            {
                if let Some((id, root)) = repository_at(run, Path::new(folder))? {
                    clones.entry(id).or_default().push(root);
                }
            }
            // A linked worktree is often an agent's, and soon gone.
            for roots in clones.values_mut() {
                roots.sort_by_cached_key(|root| !run.projects.exists(&root.join(".git")));
            }
            Ok(clones)
        })
    }
}

/// The id and the top level of the repository in or above `folder`.
fn repository_at(run: &Run, folder: &Path) -> Result<Option<(Digest, PathBuf)>> {
    let real = Some(folder).filter(|it| it.is_absolute()).map(|it| run.projects.real_path(it));
    let Some(root) = real.and_then(|real| run.projects.worktree_root(&real)) else {
        return Ok(None);
    };
    Ok(Some((run.repository(&root.to_string_lossy())?.id, root)))
}

/// The last folder to which a line of the session has moved it.
pub fn moved_to(
    run: &Run,
    agent: &dyn Agent,
    catalog: &Catalog,
    revision: &Revision,
) -> Result<Option<String>> {
    if !agent.habits().moves_sessions {
        return Ok(None);
    }
    let mut scanned = run.notes_of(catalog.key())?.iter().filter_map(|note| note.archived.as_ref());
    let same =
        scanned.find(|it| it.digest == revision.digest && it.scan.version == agent.scan_version());
    if let Some(archived) = same {
        return Ok(archived.scan.moved_to.clone());
    }
    let (content, mut lines, mut folder) =
        (catalog.content(revision), Lines::up_to(MAX_LINE_BYTES), None);
    // Damage is for the restore itself to report.
    objects::peek_start(
        &*run.objects,
        &content.segments,
        revision.bytes,
        &run.cancel,
        &mut |bytes| {
            lines.feed(bytes, |line, _| {
                folder = line.and_then(|line| agent.moved_to(line)).or(folder.take());
                Ok(())
            })
        },
    );
    run.cancel.check().map(|()| folder)
}
