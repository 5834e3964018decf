//! Projects as folders, identified by asking the `git` program.

mod checkouts;
mod command;
mod diff;
mod history;
mod worktrees;

use std::path::{Path, PathBuf};

use hoarder_application::projects::ports::{Checkouts, ProjectFolders};
use hoarder_domain::{
    Repository,
    settings::{Effect, Problem, ProjectSettings},
};

use crate::filesystem::read_small;

const SETTINGS: &str = ".pi/session-hoarder.json";

/// The projects on this machine.
#[derive(Debug, Default)]
pub struct GitProjects;

impl ProjectFolders for GitProjects {
    fn repository(&self, cwd: &str) -> Repository {
        // A header's folder may be a path from another operating system, which means nothing here.
        let real = Path::new(cwd).is_absolute().then(|| dunce::canonicalize(cwd));
        let Some(Ok(real)) = real else { return Repository::outside_git(cwd) };
        let text = real.to_string_lossy();
        // Unlike `git config`, `remote get-url` applies `insteadOf`, as pi-session-hoarder's ids do.
        if let Some(url) = command::answer(&real, &["remote", "get-url", "origin"]) {
            return Repository::with_origin(&url, &text);
        }
        match command::answer(&real, &["rev-parse", "--show-toplevel"]) {
            Some(root) => Repository::at_root(&self.real_path(Path::new(&root)).to_string_lossy()),
            None => Repository::outside_git(&text),
        }
    }

    /// Follows only first parents, since merging an unrelated history adds a second root commit.
    fn first_commit(&self, folder: &Path) -> Option<String> {
        command::answer(folder, &["rev-list", "--first-parent", "--max-parents=0", "HEAD", "--"])
    }

    /// The hash comes from a session, so it is checked first. Without `--missing`, a partial clone
    /// would fetch the commit.
    fn has_commit(&self, folder: &Path, hash: &str) -> bool {
        let is_hash = matches!(hash.len(), 40 | 64) && hash.bytes().all(|c| c.is_ascii_hexdigit());
        let arguments = ["rev-list", "--missing=allow-any", "--max-count=1", hash, "--"];
        is_hash && command::answer(folder, &arguments).is_some()
    }

    fn real_path(&self, folder: &Path) -> PathBuf {
        let resolve = |above: &Path| {
            let rest = folder.strip_prefix(above).ok()?;
            Some(dunce::canonicalize(above).ok()?.join(rest).components().collect())
        };
        folder.ancestors().find_map(resolve).unwrap_or_else(|| folder.to_owned())
    }

    fn exists(&self, folder: &Path) -> bool {
        folder.is_dir()
    }

    /// Does not run `git`, so that opt-outs work even if `git` is missing or refuses to run.
    fn worktree_root(&self, folder: &Path) -> Option<PathBuf> {
        folder.ancestors().find(|above| above.join(".git").exists()).map(Path::to_owned)
    }

    fn checkouts(&self, folder: &Path) -> Option<Checkouts> {
        checkouts::of(folder)
    }

    fn settings(&self, folder: &Path) -> ProjectSettings {
        let file = folder.join(SETTINGS);
        let cause = match read_small(&file) {
            Ok(Some(text)) => return ProjectSettings::parse(&file, &text),
            Ok(None) if !file.is_symlink() => return ProjectSettings::default(),
            Ok(None) => "it is a broken symlink".to_owned(),
            Err(error) => error.to_string(),
        };
        // Another user's folder is unreadable too, and is no evidence that settings exist.
        let doubtful = folder.join(".pi").symlink_metadata().is_ok();
        let message = format!("it cannot be read ({cause})");
        let problem = Problem { file, message, effect: Effect::StopsCollection };
        ProjectSettings::unreadable(problem, doubtful)
    }
}
