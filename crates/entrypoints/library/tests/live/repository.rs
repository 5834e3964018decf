//! A project in Git, and the catalogs in it.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::{
    helpers::git,
    support::{World, read},
};

pub const SETTINGS: &str = ".pi/session-hoarder.json";

impl World {
    /// A world whose project is a repository without a commit.
    pub fn with_repository() -> Self {
        let world = Self::new();
        git(&world.project(), &["init", "--initial-branch=main"]);
        world
    }

    /// The same, after `hoarder git enable`.
    pub async fn with_catalogs() -> Self {
        let world = Self::with_repository();
        world.hoarder().set_git_catalog(world.project(), true).await.unwrap();
        world
    }

    pub fn commit_all(&self) {
        git(&self.project(), &["add", "--all"]);
        git(&self.project(), &["commit", "--allow-empty", "--message=Work"]);
    }
}

pub fn catalog_file(worktree: &Path, id: &str) -> PathBuf {
    worktree.join(format!(".pi/session-hoarder/catalog/{id}.json"))
}

pub fn json_in(file: &Path) -> Value {
    serde_json::from_slice(&read(file)).unwrap()
}
