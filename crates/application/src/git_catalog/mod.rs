//! Catalogs in a project's worktree, which tie a commit to the session that produced it.

pub(crate) mod error;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use hoarder_domain::{
    archive::{Catalog, Revision, SessionId},
    replica::Record,
    settings::Edit,
    worktree::{GitCatalog, GitState},
};
use serde::Serialize;

use crate::{
    Error, Result,
    archive::{Archive, Checkpoint, Warning},
    decisions::Decision,
};
pub use error::WorktreeError;

/// Git worktrees. No method touches Git's index, hooks or commits, or follows a symlink outside.
pub trait Worktrees: Send + Sync {
    /// The Git folder that all worktrees of this repository share.
    fn git_folder(&self, root: &Path) -> Option<PathBuf>;

    /// The worktree's commit, branch and dirty flag.
    fn state(&self, root: &Path) -> Option<GitState>;

    /// Changes Hoarder's settings in `folder` of the worktree, and returns the file's path.
    fn edit_settings(&self, root: &Path, folder: &Path, edit: &Edit) -> Result<PathBuf>;

    /// Where a session's catalog goes.
    fn catalog_path(&self, root: &Path, session: &SessionId) -> PathBuf;

    /// Reads a catalog file. `None` if the file is missing or does not look like a catalog.
    fn read_catalog(&self, path: &Path) -> Result<Option<GitCatalog>>;

    /// Writes a session's catalog atomically.
    fn write_catalog(&self, root: &Path, catalog: &GitCatalog) -> Result<()>;

    /// Where the project's database goes. The project need not be in Git.
    fn database_path(&self, root: &Path) -> Result<PathBuf>;

    /// Makes the database's folder, and has Git ignore the database. Fails if Git tracks it.
    fn ignore_database(&self, root: &Path) -> Result<()>;
}

/// The ports needed to write and read Git catalogs.
pub struct GitCatalogWriter {
    pub(crate) archive: Arc<Archive>,
    pub(crate) worktrees: Arc<dyn Worktrees>,
}

/// Turns catalogs on or off in the worktree around `folder`, and returns its settings file.
pub fn set_git_catalog(git: &GitCatalogWriter, folder: &Path, enabled: bool) -> Result<PathBuf> {
    let folder = git.archive.projects.folders.real_path(folder);
    let root = git.archive.projects.folders.worktree_root(&folder);
    let found = root.and_then(|root| Some((git.worktrees.git_folder(&root)?, root)));
    let (git_folder, root) = found.ok_or_else(|| Error::NoWorktree(folder.clone()))?;
    if enabled && git.archive.projects.host.trusts(&folder) == Some(false) {
        return Err(Error::Untrusted(root));
    }
    let edit = Edit::GitCatalog(enabled);
    let file = git.worktrees.edit_settings(&root, &root, &edit)?;
    // The folder's own settings override the root's, so change them too if they disagree.
    if git.archive.projects.folders.settings(&folder).git_catalog == Some(!enabled) {
        git.worktrees.edit_settings(&root, &folder, &edit)?;
    }
    git.archive.decisions.set(&Decision::GitCatalog(git_folder), enabled)?;
    Ok(file)
}

/// Whether catalogs are written for sessions in `cwd`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum GitCatalogs {
    /// The project does not ask for Git catalogs.
    Off,
    /// The project asks for Git catalogs, but the user has neither trusted it nor enabled them.
    Unconfirmed,
    /// Git catalogs are written in this worktree.
    On(#[serde(skip)] PathBuf),
}

impl GitCatalogs {
    /// The setting alone is not enough: it may be committed in a fresh clone, which Pi reports as
    /// trusted without asking the user.
    pub(crate) fn of(git: &GitCatalogWriter, cwd: &str) -> Result<Self> {
        let Some(root) = git.archive.projects.policy(Some(cwd))?.git_catalog.clone() else {
            return Ok(Self::Off);
        };
        let confirmed = git.archive.projects.is_trusted(Path::new(cwd)) == Some(true)
            || match git.worktrees.git_folder(&root) {
                Some(folder) => git.archive.decisions.holds(&Decision::GitCatalog(folder))?,
                None => false,
            };
        Ok(if confirmed { Self::On(root) } else { Self::Unconfirmed })
    }
}

/// Writes the catalog of a finished checkpoint, if its project wants one. A failure is a warning.
pub fn record(git: &GitCatalogWriter, checkpoint: &mut Checkpoint) {
    let cwd = git.archive.cache.file(&checkpoint.path).and_then(|cached| cached.cwd);
    let Some((saved, cwd)) = checkpoint.saved().zip(cwd) else { return };
    let write = || {
        let GitCatalogs::On(root) = GitCatalogs::of(git, &cwd)? else { return Ok(()) };
        let catalog = git.archive.catalog(&saved.key)?;
        catalog.revision(saved.revision).map_or(Ok(()), |it| write(git, &root, &catalog, it))
    };
    if let Err(error) = write() {
        checkpoint.warnings.push(Warning::GitCatalog(error.explained()));
    }
}

/// Writes the catalog of a session that has just been uploaded, if its project wants one.
pub(crate) fn record_upload(git: &GitCatalogWriter, catalog: &Catalog, cwd: &str) -> Result<()> {
    let GitCatalogs::On(root) = GitCatalogs::of(git, cwd)? else { return Ok(()) };
    write(git, &root, catalog, catalog.current())
}

/// While S3 is selected, the catalog is written only once the revision is in the bucket.
fn write(
    git: &GitCatalogWriter,
    root: &Path,
    catalog: &Catalog,
    revision: &Revision,
) -> Result<()> {
    let mut new = GitCatalog::of(catalog, revision);
    if let Some(target) = git.archive.task.settings.selected_target() {
        let ledger = git.archive.objects.ledger(target, catalog.key())?;
        if !ledger.has(&Record::of(catalog, revision), revision) {
            return Ok(());
        }
        // The keys of an encrypted bucket do not follow from the digests.
        new.s3 = target.key_file.is_none().then(|| target.into());
    }
    match git.worktrees.read_catalog(&git.worktrees.catalog_path(root, &new.session)) {
        Ok(Some(old)) if !new.supersedes(&old) => Ok(()),
        Err(newer @ Error::NewerFormat { .. }) => Err(newer),
        _ => {
            git.worktrees.write_catalog(root, &GitCatalog { git: git.worktrees.state(root), ..new })
        }
    }
}

/// The session and the revision that the catalog file at `path` names, if it is one.
///
/// Revisions are matched by digest, since another machine may number them differently.
pub fn named_by(git: &GitCatalogWriter, path: &Path) -> Result<Option<(Catalog, u32)>> {
    let Some(named) = git.worktrees.read_catalog(path)? else { return Ok(None) };
    for key in git.archive.keys_of(&named.session)? {
        let Ok(catalog) = git.archive.catalog(&key) else { continue };
        let same_text = catalog.revisions().iter().filter(|it| it.digest == named.content.digest);
        let best = same_text.max_by_key(|revision| revision.captured_at == named.captured_at);
        if let Some(number) = best.map(|revision| revision.number) {
            return Ok(Some((catalog, number)));
        }
    }
    let number = named.revision;
    let catalog = named.standalone();
    let invalid = |reason| Error::NoCatalog { path: path.to_owned(), reason: format!("{reason}") };
    Ok(Some((catalog.map_err(invalid)?, number)))
}
