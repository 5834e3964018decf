//! Ways to look into an archive, and to damage it.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;
use session_hoarder::{
    Catalog, Checkpoint, Digest, Import, ImportOptions, Outcome, RestoreOptions, Restored,
    SessionFilter, SessionSummary,
};

use crate::support::{World, append, prompt, read, write};

impl World {
    pub async fn checkpoint(&self, path: &Path) -> Checkpoint {
        self.hoarder().checkpoint(path).await.unwrap()
    }

    /// Archives a session as three revisions, and gives its path and its bytes at each.
    pub async fn three_revisions(&self, id: &str) -> (PathBuf, [Vec<u8>; 3]) {
        let path = self.session(id);
        let mut states = [const { Vec::new() }; 3];
        for (index, state) in states.iter_mut().enumerate() {
            append(&path, prompt(&format!("{id} {index}")));
            self.checkpoint(&path).await;
            *state = read(&path);
        }
        (path, states)
    }

    pub async fn import_with_failures(&self) -> Import {
        self.hoarder().import(ImportOptions::default()).await.unwrap()
    }

    pub async fn catalog(&self, session: &str) -> Catalog {
        self.hoarder().catalog(session).await.unwrap()
    }

    pub async fn sessions(&self) -> Vec<SessionSummary> {
        let listing = self.hoarder().sessions(SessionFilter::default()).await.unwrap();
        assert!(listing.unreadable.is_empty(), "{:?}", listing.unreadable);
        listing.sessions
    }

    /// The ids of the archived sessions, in order.
    pub async fn ids(&self) -> Vec<String> {
        let mut ids: Vec<_> = self.sessions().await.into_iter().map(|it| it.session.id).collect();
        ids.sort();
        ids
    }

    pub async fn restore(&self, session: &str) -> Restored {
        self.hoarder().restore(session, None, RestoreOptions::default()).await.unwrap()
    }

    /// What a restore gives for each sidecar of a session, in order.
    pub async fn sidecars(&self, session: &str) -> Vec<String> {
        let folder = tempfile::tempdir_in(&self.home).unwrap();
        let restored = self.hoarder().restore(session, None, to(folder.path())).await.unwrap();
        assert!(restored.gaps.is_empty(), "{:?}", restored.gaps);
        let mut texts: Vec<_> = restored.sidecars.iter().map(|path| text(path)).collect();
        texts.sort();
        texts
    }

    pub fn object(&self, digest: Digest) -> PathBuf {
        self.archive().join(format!("objects/sha256/{digest}.gz"))
    }

    pub fn objects(&self) -> Snapshot {
        snapshot(&self.archive().join("objects"))
    }

    /// The file of the first object that a revision added.
    pub async fn segment(&self, session: &str, revision: u32) -> PathBuf {
        self.object(self.catalog(session).await.revision(revision).unwrap().segments[0].digest)
    }

    /// The files of a session's catalog and of its history log.
    pub async fn records(&self, session: &str) -> [PathBuf; 2] {
        let key = self.catalog(session).await.key().clone();
        [format!("catalog/{key}.json"), format!("history/{key}.jsonl")]
            .map(|name| self.archive().join(name))
    }

    /// The ids of the sessions that `status` calls damaged.
    pub async fn damaged(&self) -> Vec<String> {
        let status = self.hoarder().status().await.unwrap();
        assert!(status.damage.is_empty() || status.needs_attention());
        status.damage.into_iter().map(|damage| damage.id.unwrap_or_default()).collect()
    }

    pub fn lose_cache(&self) {
        fs::remove_dir_all(self.archive().join("cache")).unwrap();
    }

    /// Writes the user's settings, and gives their path.
    pub fn configure(&self, settings: &Value) -> PathBuf {
        let file = self.agent().join("session-hoarder.json");
        write(&file, settings.to_string());
        file
    }

    pub fn folder(&self, name: &str) -> PathBuf {
        let folder = self.home.join(name);
        fs::create_dir_all(&folder).unwrap();
        folder
    }
}

pub fn to(folder: &Path) -> RestoreOptions {
    RestoreOptions { to: Some(folder.to_owned()), ..RestoreOptions::default() }
}

pub fn text(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

pub fn remove(path: &Path) {
    if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
}

/// Changes the first `from` in a file.
pub fn edit(path: &Path, from: &str, to: &str) {
    let before = text(path);
    assert!(before.contains(from), "{from} is not in {before}");
    write(path, before.replacen(from, to, 1));
}

#[track_caller]
pub fn assert_all_unchanged(import: &Import) {
    let unchanged = |it: &Checkpoint| matches!(it.outcome, Outcome::Unchanged(_));
    assert!(
        !import.checkpoints.is_empty() && import.checkpoints.iter().all(unchanged),
        "{import:?}"
    );
}

/// Every file and folder below `folder`.
pub fn below(folder: &Path) -> Vec<PathBuf> {
    let children = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    children.flat_map(|child| below(&child).into_iter().chain([child])).collect()
}

/// The bytes of each file in a folder, by its relative name.
pub type Snapshot = BTreeMap<PathBuf, Vec<u8>>;

pub fn snapshot(folder: &Path) -> Snapshot {
    let files = below(folder).into_iter().filter(|path| path.is_file());
    files.map(|path| (path.strip_prefix(folder).unwrap().to_owned(), read(&path))).collect()
}

/// Whether any file in `folder` has `needle` in its name or its bytes.
pub fn mentions(folder: &Path, needle: &str) -> bool {
    snapshot(folder).iter().any(|(name, bytes)| {
        name.to_string_lossy().contains(needle) || String::from_utf8_lossy(bytes).contains(needle)
    })
}

/// Runs `git` in `folder`, without the tester's own configuration or repository.
pub fn git(folder: &Path, arguments: &[&str]) {
    let output = Command::new("git")
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .args(["-c", "user.name=Tester", "-c", "user.email=tester@example.com"])
        .args(arguments)
        .current_dir(folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
}
