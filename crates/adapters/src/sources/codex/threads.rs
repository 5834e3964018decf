//! Looks up a thread's rollout in Codex's database, which Codex trusts over the files.

use std::{
    fs,
    path::{Path, PathBuf},
};

use rusqlite::{Connection, OpenFlags};

/// `None` if the database is missing, locked or has another schema.
pub fn rollout_of(codex_dir: &Path, thread: &str) -> Option<PathBuf> {
    let version = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        let number: u32 = name.strip_prefix("state_")?.strip_suffix(".sqlite")?.parse().ok()?;
        Some((number, entry.path()))
    };
    let (_, newest) = fs::read_dir(codex_dir).ok()?.flatten().filter_map(version).max()?;
    let database = Connection::open_with_flags(&newest, OpenFlags::SQLITE_OPEN_READ_ONLY)
        .inspect_err(|_| tracing::warn!(file = ?newest, "could not open Codex's list of threads"))
        .ok()?;
    let query = "SELECT rollout_path FROM threads WHERE id = ?";
    database.query_one(query, [thread], |row| row.get::<_, String>(0)).ok().map(PathBuf::from)
}
