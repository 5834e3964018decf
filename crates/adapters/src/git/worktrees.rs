use std::{
    fs,
    io::Read,
    path::{Path, PathBuf},
};

use hoarder_application::{Error, Result, git_catalog::Worktrees, projects::ports::ProjectFolders};
use hoarder_domain::{
    archive::SessionId,
    format::{self, FormatError},
    settings::Edit,
    worktree::{GitCatalog, GitState},
};

use super::{GitProjects, SETTINGS, command};
use crate::filesystem::{open_regular, read_small, replace_file};

pub const CATALOGS: &str = ".pi/session-hoarder/catalog";
const DATABASE: &str = ".pi/archive.db";
/// The pattern covers the database's WAL too.
const IGNORE_DATABASE: &str = "/archive.db*";
/// Room for a session of over 200,000 segments.
const MAX_CATALOG_BYTES: u64 = 32_000_000;

impl Worktrees for GitProjects {
    fn git_folder(&self, root: &Path) -> Option<PathBuf> {
        let folder = command::answer(root, &["rev-parse", "--git-common-dir"])?;
        Some(self.real_path(&root.join(folder)))
    }

    fn state(&self, root: &Path) -> Option<GitState> {
        // Without the first options, `git status` rewrites the index and runs a hook.
        let (quiet, exclude) = ("core.fsmonitor=false", format!(":(exclude){CATALOGS}"));
        let status = ["status", "--porcelain=v2", "--branch", "--no-ahead-behind", "-unormal"];
        let arguments =
            [&["--no-optional-locks", "-c", quiet], &status[..], &["--", ".", &exclude]];
        let text = command::answer(root, &arguments.concat())?;
        let field = |name, absent| {
            let value = text.lines().find_map(|line| line.strip_prefix(name));
            value.filter(|value| *value != absent).map(Into::into)
        };
        Some(GitState {
            head: field("# branch.oid ", "(initial)"),
            branch: field("# branch.head ", "(detached)"),
            dirty: text.lines().any(|line| !line.starts_with('#')),
        })
    }

    fn edit_settings(&self, root: &Path, folder: &Path, edit: &Edit) -> Result<PathBuf> {
        let file = self.inside(root, &folder.join(SETTINGS))?;
        let text = read_small(&file).map_err(Error::io("read", &file))?;
        replace_file(&file, &edit.apply(&file, text.as_deref()).map_err(Error::Settings)?)?;
        Ok(file)
    }

    fn catalog_path(&self, root: &Path, session: &SessionId) -> PathBuf {
        root.join(CATALOGS).join(format!("{}.json", session.safe_name()))
    }

    fn read_catalog(&self, path: &Path) -> Result<Option<GitCatalog>> {
        let named_so = path.extension().is_some_and(|extension| extension == "json");
        let Some(Ok(file)) = named_so.then(|| open_regular(path)) else { return Ok(None) };
        let mut json = Vec::new();
        file.take(MAX_CATALOG_BYTES).read_to_end(&mut json).map_err(Error::io("read", path))?;
        let in_place = path.parent().is_some_and(|folder| folder.ends_with(CATALOGS));
        match format::worktree::decode(&json) {
            Ok(catalog) => Ok(Some(catalog)),
            // Outside the catalog folder, the file may be a session whose name ends in `.json`.
            Err(_) if !in_place => Ok(None),
            Err(FormatError::Invalid(reason)) => {
                Err(Error::NoCatalog { path: path.into(), reason })
            }
            Err(FormatError::Newer(version)) => {
                Err(Error::NewerFormat { what: path.display().to_string(), version })
            }
        }
    }

    fn write_catalog(&self, root: &Path, catalog: &GitCatalog) -> Result<()> {
        // The file itself may be a symlink: the rename replaces it, and does not follow it.
        self.inside(root, &root.join(CATALOGS))?;
        replace_file(&self.catalog_path(root, &catalog.session), &format::worktree::encode(catalog))
    }

    fn database_path(&self, root: &Path) -> Result<PathBuf> {
        Ok(self.inside(root, &root.join(".pi"))?.join("archive.db"))
    }

    fn ignore_database(&self, root: &Path) -> Result<()> {
        let path = self.database_path(root)?;
        let folder = path.parent().unwrap_or(root);
        fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
        let tracked = ["-c", "core.fsmonitor=false", "ls-files", "--", "archive.db"];
        if command::answer(folder, &tracked).is_some() {
            return Err(Error::TrackedDatabase(root.join(DATABASE)));
        }
        // Git does not follow a `.gitignore` that is a symlink.
        let file = folder.join(".gitignore");
        if file.is_symlink() {
            return Err(Error::LeavesWorktree(file));
        }
        // A `.gitignore` that Hoarder creates ignores itself, which leaves the worktree clean.
        let known = read_small(&file).map_err(Error::io("read", &file))?;
        let mut text = known.unwrap_or_else(|| b"/.gitignore\n".into());
        if String::from_utf8_lossy(&text).lines().any(|line| line == IGNORE_DATABASE) {
            return Ok(());
        }
        text.extend(text.last().is_some_and(|last| *last != b'\n').then_some(b'\n'));
        text.extend(IGNORE_DATABASE.bytes().chain(*b"\n"));
        replace_file(&file, &text)
    }
}

impl GitProjects {
    /// The real path of `path`. Fails if it is outside the worktree or inside `.git`.
    fn inside(&self, root: &Path, path: &Path) -> Result<PathBuf> {
        let real = self.real_path(path);
        let below = real.strip_prefix(self.real_path(root));
        let inside = below.is_ok_and(|it| !it.iter().any(|part| part.eq_ignore_ascii_case(".git")));
        if inside { Ok(real) } else { Err(Error::LeavesWorktree(path.to_owned())) }
    }
}
