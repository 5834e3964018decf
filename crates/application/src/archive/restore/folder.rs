//! Finds the folder on this machine in which to resume a session.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use hoarder_domain::{
    Digest,
    archive::{Catalog, Revision},
};
use itertools::Itertools;

use crate::{
    Error, Result,
    archive::{Archive, stored_header},
    lines::Lines,
    memo::Once,
    sources::MAX_LINE_BYTES,
};

/// The most components of a path from another machine that are examined.
const MAX_DEPTH: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Folder {
    /// The folder that the session records.
    pub own: Option<String>,
    /// Whether `own` exists on this machine.
    pub own_exists: bool,
    /// The existing folder on this machine in which to resume the session.
    pub here: Option<PathBuf>,
}

impl Folder {
    /// The folder on this machine, if it differs from the one that the session records.
    pub fn other(&self) -> Option<&str> {
        self.here.as_ref()?.to_str().filter(|here| Some(*here) != self.own.as_deref())
    }
}

/// What one restore knows about the folders on this machine.
#[derive(Default)]
pub struct Folders {
    chosen: Option<PathBuf>,
    /// For each repository, the worktrees that local sessions have used, most likely first.
    clones: Once<HashMap<Digest, Vec<PathBuf>>>,
}

impl Folders {
    pub fn new(archive: &Archive, chosen: Option<&Path>) -> Result<Self> {
        let folders = &archive.projects.folders;
        if let Some(folder) = chosen.filter(|folder| !folders.exists(folder)) {
            return Err(Error::Refused(format!(
                "{} is not a folder; name the folder in which to resume the session",
                folder.display()
            )));
        }
        Ok(Self { chosen: chosen.map(|folder| folders.real_path(folder)), ..Self::default() })
    }

    pub fn is_chosen(&self) -> bool {
        self.chosen.is_some()
    }

    /// The folder to resume in. It is the first that exists of: the one chosen now, one chosen
    /// earlier, the session's own, and a clone of its repository.
    pub fn of(&self, archive: &Archive, catalog: &Catalog, revision: &Revision) -> Result<Folder> {
        let cached_files = archive.files_of(catalog.key())?;
        let own = match moved_to(archive, catalog, revision)? {
            Some(folder) => Some(folder),
            None => match stored_header(archive, catalog, catalog.last_openable(revision)) {
                Some(header) => header.cwd,
                None => archive.cwd_of(catalog)?,
            },
        };
        let earlier = cached_files.iter().filter_map(|cached| cached.placed_in.as_ref());
        let mut known = earlier.chain(&own).map(PathBuf::from);
        let exists =
            |folder: &PathBuf| folder.is_absolute() && archive.projects.folders.exists(folder);
        let here = match (self.chosen.clone().or_else(|| known.find(exists)), &own) {
            (None, Some(own)) => self.in_clone(archive, catalog.key().repository(), own)?,
            (here, _) => here,
        };
        let own_exists = own.as_ref().is_some_and(|own| exists(&own.into()));
        Ok(Folder { own, own_exists, here })
    }

    /// The folder that matches `own` in a clone of the repository. It tries the current directory,
    /// then the same path under the home folder, then the worktrees that other sessions have used.
    fn in_clone(
        &self,
        archive: &Archive,
        repository: Digest,
        own: &str,
    ) -> Result<Option<PathBuf>> {
        let parts = own.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | ".."));
        let parts: Vec<_> = parts.filter(|part| !part.contains(':')).take(MAX_DEPTH).collect();
        let ends = || (0..=parts.len()).map(|start| parts[start..].iter().collect::<PathBuf>());
        let host = &archive.projects.host;
        let at_home = host.home().into_iter().flat_map(|home| ends().map(|end| home.join(end)));
        let mut root = None;
        for folder in [host.current_dir().to_owned()].into_iter().chain(at_home) {
            if root.is_none() {
                root = repository_at(archive, &folder)?.filter(|(id, _)| *id == repository);
            }
        }
        let root = match root {
            Some((_, root)) => root,
            None => match self.clones(archive)?.get(&repository).and_then(|roots| roots.first()) {
                Some(root) => root.clone(),
                None => return Ok(None),
            },
        };
        // If the path contains the clone's name, only the part after that is inside the clone.
        let is_named_alike = |at: &usize| root.file_name().is_some_and(|name| name == parts[*at]);
        let first = (0..parts.len()).find(is_named_alike).map_or(0, |at| at + 1);
        let mut inside =
            ends().skip(first).map(|end| root.join(end).components().collect::<PathBuf>());
        Ok(inside.find(|folder| archive.projects.folders.exists(folder)))
    }

    fn clones(&self, archive: &Archive) -> Result<&HashMap<Digest, Vec<PathBuf>>> {
        self.clones.get(|| {
            let cached_files: Vec<_> = archive.cached_files().collect();
            let mut clones = HashMap::<_, Vec<_>>::new();
            for folder in cached_files.iter().flat_map(|cached| cached.folders()).unique() {
                if let Some((id, root)) = repository_at(archive, Path::new(folder))? {
                    clones.entry(id).or_default().push(root);
                }
            }
            // Sort linked worktrees last, as agents often create them and soon remove them.
            let is_linked = |root: &PathBuf| !archive.projects.folders.exists(&root.join(".git"));
            clones.values_mut().for_each(|roots| roots.sort_by_cached_key(is_linked));
            Ok(clones)
        })
    }
}

/// The id and the top level of the repository in or above `folder`.
fn repository_at(archive: &Archive, folder: &Path) -> Result<Option<(Digest, PathBuf)>> {
    let folders = &archive.projects.folders;
    let real = folder.is_absolute().then(|| folders.real_path(folder));
    let Some(root) = real.and_then(|real| folders.worktree_root(&real)) else { return Ok(None) };
    Ok(Some((archive.projects.repository(&root.to_string_lossy())?.id, root)))
}

/// The last folder to which a line of the session has moved it.
pub fn moved_to(
    archive: &Archive,
    catalog: &Catalog,
    revision: &Revision,
) -> Result<Option<String>> {
    let source = archive.source_of(catalog)?;
    if !source.resumer().habits().moves_sessions {
        return Ok(None);
    }
    let mut scanned =
        archive.files_of(catalog.key())?.iter().filter_map(|cached| cached.archived.as_ref());
    let same = scanned.find(|archived| {
        archived.digest == revision.digest
            && archived.scan.version == source.format().scan_version()
    });
    if let Some(archived) = same {
        return Ok(archived.scan.moved_to.clone());
    }
    let (content, mut lines, mut folder) =
        (catalog.content(revision), Lines::up_to(MAX_LINE_BYTES), None);
    // Ignore damage here. The restore itself reports it.
    archive.objects.peek_start(&content.segments, revision.bytes, &mut |bytes| {
        lines.feed(bytes, |line, _| {
            folder = line.and_then(|line| source.format().moved_to(line)).or(folder.take());
            Ok(())
        })
    });
    archive.task.cancel.check().map(|()| folder)
}
