//! Reads a pi-archive database from a copy. In WAL mode even a read-only connection creates files
//! beside the database, and an `immutable` connection misses what is only in the WAL.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use hoarder_application::{
    Error, Result, predecessors::Snapshot, project_database::DatabaseError, sources::Header,
};
use hoarder_domain::Time;
use rusqlite::{Connection, Row};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    filesystem::open_regular,
    sqlite::project::{beside, failed},
};

/// How many times to try if the database changes while it is being copied.
const ATTEMPTS: usize = 3;

pub struct Copied {
    connection: Connection,
    original: PathBuf,
    folder: TempDir,
}

impl Copied {
    pub fn of(path: &Path, temp_dir: &Path) -> Result<Self> {
        // The WAL of a database behind a symlink is beside the real file.
        let real = dunce::canonicalize(path).map_err(Error::source(path))?;
        let suffixes = ["", "-wal", "-journal"];
        let stamp =
            |suffix| fs::metadata(beside(&real, suffix)).map(|it| (it.len(), it.modified().ok()));
        let stamps = || suffixes.map(|suffix| stamp(suffix).ok());
        for _ in 0..ATTEMPTS {
            let folder = private_folder(temp_dir).map_err(Error::io("write in", temp_dir))?;
            let (before, copy) = (stamps(), folder.path().join("copy.db"));
            let mut present = suffixes.iter().zip(before).filter(|(_, stamp)| stamp.is_some());
            let copied = present.try_for_each(|(suffix, _)| {
                let mut from = open_regular(&beside(&real, suffix))?;
                io::copy(&mut from, &mut File::create(beside(&copy, suffix))?).map(drop)
            });
            if stamps() == before {
                copied.map_err(Error::io("copy", path))?;
                let connection = Connection::open(copy).map_err(failed(path))?;
                let known = connection.prepare("SELECT raw_json FROM entries").map(drop);
                known.map_err(|error| {
                    failed(path)(format!(
                        "it is damaged, or not a database of an agent or of pi-archive ({error})"
                    ))
                })?;
                return Ok(Self { connection, original: path.into(), folder });
            }
        }
        Err(Error::SourceChanged(path.into()))
    }

    fn header_line(&self, id: &str) -> rusqlite::Result<Value> {
        let sql =
            "SELECT version, created_at, cwd, parent_session FROM sessions WHERE session_id = ?";
        self.connection.query_row(sql, [id], |row| {
            let text = |column| row.get::<_, Option<String>>(column);
            let fields = [
                ("type", json!("session")),
                ("version", json!(row.get::<_, Option<i64>>(0)?)),
                ("id", json!(id)),
                ("timestamp", json!(text(1)?)),
                ("cwd", json!(text(2)?)),
                ("parentSession", json!(text(3)?)),
            ];
            Ok(fields.into_iter().filter(|(_, value)| !value.is_null()).collect())
        })
    }

    /// Returns whether the session had any entries.
    fn write_session(&self, id: &str, path: &Path) -> Result<bool, Box<dyn std::error::Error>> {
        let mut out = BufWriter::new(File::create(path)?);
        writeln!(out, "{}", self.header_line(id)?)?;
        let sql = "SELECT raw_json, timestamp FROM entries \
                   WHERE session_id = ? AND entry_type <> 'session' ORDER BY rowid";
        let mut statement = self.connection.prepare(sql)?;
        let (mut rows, mut any, mut last) = (statement.query([id])?, false, None);
        while let Some(row) = rows.next()? {
            let line = row.get_ref(0)?.as_bytes()?;
            out.write_all(line.strip_suffix(b"\n").unwrap_or(line))?;
            out.write_all(b"\n")?;
            (any, last) = (true, last.max(time(row, 1)));
        }
        let file = out.into_inner()?;
        if let Some(last) = last {
            file.set_modified(last.into())?;
        }
        Ok(any)
    }
}

impl Snapshot for Copied {
    fn sessions(&self) -> Result<Vec<(Header, Option<PathBuf>)>, DatabaseError> {
        let session = |row: &Row<'_>| {
            let (id, cwd, forked) = (row.get(0)?, row.get(1)?, row.get(3)?);
            let file = row.get::<_, Option<String>>(4)?.map(Into::into);
            Ok((Header { id, cwd, started_at: time(row, 2), forked, ..Header::default() }, file))
        };
        let sql = "SELECT session_id, cwd, created_at, parent_session IS NOT NULL, session_file \
                   FROM sessions ORDER BY created_at";
        let all =
            self.connection.prepare(sql).and_then(|mut it| it.query_map([], session)?.collect());
        all.map_err(failed(&self.original))
    }

    fn extract(&self, id: &str, name: &str) -> Result<Option<PathBuf>, DatabaseError> {
        let path = self.folder.path().join(name);
        Ok(self.write_session(id, &path).map_err(failed(&self.original))?.then_some(path))
    }
}

fn time(row: &Row<'_>, column: usize) -> Option<Time> {
    row.get::<_, String>(column).ok()?.parse().ok()
}

fn private_folder(temp_dir: &Path) -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("hoarder-import-").tempdir_in(temp_dir)
}
