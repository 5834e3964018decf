//! Reads an agent's SQLite database without changing it, or making a file beside it.

use std::{
    collections::BTreeMap,
    fs,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    io::{self, Read},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use foldhash::HashMap;
use hoarder_application::sources::{Contents, Stamp};
use hoarder_domain::{Time, is_among};
use rusqlite::{Connection, OpenFlags, Params, types::ValueRef};
use serde_json::{Value, value::RawValue};
use url::Url;

use super::{
    Record, Result, Snapshot, check_size, id_of, io_error, log, name_of, one_line, unknown_format,
};
use crate::{
    filesystem::{open_regular, stamp},
    sources::jsonl::{lossy, time_of},
    sqlite::project::beside,
};

const MAGIC: &[u8] = b"SQLite format 3\0";
/// An agent that has been started, but never used, has a few sessions without messages.
const MAX_UNUSED_SESSIONS: usize = 2;
/// The longest wait for a file's time to become one that any further write would change.
const MAX_WAIT: Duration = Duration::from_millis(50);

/// How one agent keeps sessions in its database.
pub trait Tables: Send + Sync + 'static {
    /// Adds every row that a session is made of.
    fn versions(&self, database: &Connection, versions: &mut Versions) -> Result<()>;

    /// The size of a session's messages, found without holding them. One that is too large is not read.
    fn bytes(&self, database: &Connection, id: &str) -> Result<u64>;

    fn snapshot(&self, database: &Connection, id: &str) -> Result<Snapshot>;
}

pub fn open(path: &Path, tables: impl Tables) -> Box<dyn Contents> {
    Box::new(Database(path.to_owned(), tables))
}

struct Database<T>(PathBuf, T);

impl<T: Tables> Contents for Database<T> {
    fn list(&self) -> io::Result<BTreeMap<String, Stamp>> {
        let list = |database: &Connection| {
            let mut versions = Versions::default();
            self.1.versions(database, &mut versions)?;
            let sessions = versions.0.values().filter(|it| it.has_session).count();
            if sessions > MAX_UNUSED_SESSIONS && !versions.0.values().any(|it| it.has_message) {
                return Err(unknown_format(
                    "it has sessions, but no messages where they used to be",
                ));
            }
            let whole = versions.0.into_iter().filter(|(_, it)| it.has_session && it.has_message);
            Ok(whole.map(|(id, it)| (name_of(&id), Stamp::of_version(it.latest, it.sum))).collect())
        };
        read(&self.0, list).map_err(io_error)
    }

    fn read(&self, name: &str, archived: &[u8]) -> io::Result<Vec<u8>> {
        let id = id_of(name);
        let snapshot = read(&self.0, |database| {
            check_size(self.1.bytes(database, &id)?)?;
            self.1.snapshot(database, &id)
        });
        snapshot.and_then(|snapshot| log::update(archived, &snapshot)).map_err(io_error)
    }
}

/// The files that hold a database.
pub fn files(path: &Path) -> Vec<PathBuf> {
    let real = dunce::canonicalize(path).unwrap_or_else(|_| path.into());
    ["", "-wal", "-journal"].map(|suffix| beside(&real, suffix)).into()
}

/// Whether the file at `path` is an SQLite database.
pub fn is_one(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    // Closing a file drops this process's locks on it, so one that may be in use is not opened.
    files(path)[1].exists()
        || open_regular(path)
            .and_then(|mut file| file.read_exact(&mut start))
            .is_ok_and(|()| start == MAGIC)
}

/// Whether the file that begins with `start` is a database whose `table` has this `column`.
pub fn has_column(path: &Path, start: &[u8], table: &str, column: &str) -> bool {
    let sql = "SELECT 1 FROM pragma_table_info(?) WHERE name = ?";
    start.starts_with(MAGIC)
        && read(path, |database| Ok(database.prepare(sql)?.exists([table, column])?))
            .unwrap_or(false)
}

pub fn has_table(database: &Connection, table: &str) -> Result<bool> {
    let sql = "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?";
    Ok(database.prepare(sql)?.exists([table])?)
}

/// Calls `take` within one read transaction.
///
/// Even a read-only connection creates the `-wal` and `-shm` files, and cannot remove them. Without
/// a `-wal` or a journal no program is writing, so the file is then read as immutable, and read
/// again in the usual way if it has changed meanwhile. An existing `-shm` file is only read.
pub fn read<T>(path: &Path, take: impl Fn(&Connection) -> Result<T>) -> Result<T> {
    let files = files(path);
    let attempt = |options| {
        let url = Url::from_file_path(&files[0]).map_err(|()| "its path is not absolute")?;
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
            | OpenFlags::SQLITE_OPEN_URI
            | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let database = Connection::open_with_flags(format!("{url}{options}"), flags)?;
        // A view could be a query that never ends.
        database.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
        database.execute_batch("BEGIN")?;
        take(&database).map_err(|error| match error.to_string() {
            text if text.starts_with("no such ") => {
                unknown_format(text.split(" in ").next().unwrap_or_default())
            }
            _ => error,
        })
    };
    let at_rest = || {
        let is_open = files[1..].iter().any(|path| path.exists());
        fs::metadata(&files[0]).ok().filter(|_| !is_open).map(|metadata| stamp(&metadata))
    };
    if let Some(before) = at_rest()
        && let wait = before.racy_for(SystemTime::now())
        && wait <= MAX_WAIT
    {
        std::thread::sleep(wait);
        let result = attempt("?immutable=1");
        if at_rest() == Some(before) {
            return result;
        }
    }
    attempt(if beside(&files[0], "-shm").exists() { "?readonly_shm=1" } else { "" })
}

/// Sums up each session's rows, so that an edit or a deletion changes its stamp.
#[derive(Default)]
pub struct Versions(HashMap<String, Version>);

struct Version {
    latest: Time,
    sum: u64,
    has_session: bool,
    has_message: bool,
}

/// What a table's rows are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rows {
    Sessions,
    Messages,
    /// Sessions that are known to have a message.
    Whole,
    Other,
}

impl Versions {
    /// Adds the rows of a query. Its columns are a session's id, the row's time as a number, and any
    /// others that change with the row. It is not grouped, so that the table is read in order.
    pub fn add(&mut self, database: &Connection, kind: Rows, sql: &str) -> Result<()> {
        let mut query = database.prepare(sql)?;
        let (columns, mut rows) = (query.column_count(), query.query([])?);
        // A session's rows mostly follow each other, so it is looked up once for each such run.
        let (mut id, mut current) = (Vec::new(), None);
        while let Some(row) = rows.next()? {
            let ValueRef::Text(own) = row.get_ref(0)? else { continue };
            let time = row.get_ref(1)?;
            let at = time_of(match time {
                ValueRef::Integer(number) => number as f64,
                other => other.as_f64().unwrap_or_default(),
            });
            if current.is_none() || id != own {
                let Ok(text) = str::from_utf8(own) else { continue };
                let new = Version { latest: at, sum: 0, has_session: false, has_message: false };
                own.clone_into(&mut id);
                current = Some(self.0.entry(text.into()).or_insert(new));
            }
            let mut hash = hash_with((kind as u64) << 56, time);
            for column in 2..columns {
                hash = hash_with(hash, row.get_ref(column)?);
            }
            let version = current.as_mut().expect("it was just set");
            (version.latest, version.sum) =
                (version.latest.max(at), version.sum.wrapping_add(hash));
            version.has_session |= matches!(kind, Rows::Sessions | Rows::Whole);
            version.has_message |= matches!(kind, Rows::Messages | Rows::Whole);
        }
        Ok(())
    }
}

/// Adds a value to a hash with one step of SplitMix64, which gives each number another result.
fn hash_with(hash: u64, value: ValueRef<'_>) -> u64 {
    let number = match value {
        ValueRef::Null => u64::MAX,
        ValueRef::Integer(number) => number.cast_unsigned(),
        ValueRef::Real(number) => number.to_bits(),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
            BuildHasherDefault::<DefaultHasher>::new().hash_one(bytes)
        }
    };
    let mixed = (hash ^ number).wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ (mixed >> 31)
}

/// Calls `take` with each row of a query. The text in the columns among the words of `json_columns`
/// is taken as JSON if it is valid.
pub fn each_row(
    database: &Connection,
    sql: &str,
    parameters: impl Params,
    json_columns: &str,
    mut take: impl FnMut(Record) -> Result<()>,
) -> Result<()> {
    let mut query = database.prepare_cached(sql)?;
    let names: Vec<_> = query.column_names().map(str::to_owned).collect();
    let mut rows = query.query(parameters)?;
    while let Some(row) = rows.next()? {
        let mut record = Record::default();
        for (column, name) in names.iter().enumerate() {
            record
                .0
                .push((name.clone(), json_of(row.get_ref(column)?, is_among(json_columns, name))));
        }
        take(record)?;
    }
    Ok(())
}

/// The row of a query for one session, if it has one.
pub fn row(
    database: &Connection,
    sql: &str,
    id: &str,
    json_columns: &str,
) -> Result<Option<Record>> {
    let mut found = None;
    each_row(database, sql, [id], json_columns, |row| {
        found = Some(row);
        Ok(())
    })?;
    Ok(found)
}

/// The bytes in `column` of some `rows`, which are a table and a condition. SQLite knows a value's
/// length without reading the value.
pub fn bytes_in(
    database: &Connection,
    column: &str,
    rows: &str,
    parameters: impl Params,
) -> Result<u64> {
    let sql = format!("SELECT total(octet_length({column})) FROM {rows}");
    Ok(database.query_row(&sql, parameters, |row| row.get::<_, f64>(0))? as u64)
}

/// The error for a session that its agent deleted after it was listed.
pub fn gone() -> io::Error {
    io::ErrorKind::NotFound.into()
}

fn json_of(value: ValueRef<'_>, is_json: bool) -> String {
    match value {
        ValueRef::Null => "null".into(),
        ValueRef::Integer(number) => number.to_string(),
        ValueRef::Real(number) => Value::from(number).to_string(),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
            let text = lossy(bytes);
            let json = is_json.then(|| serde_json::from_str::<&RawValue>(&text).ok()).flatten();
            json.map_or_else(|| Value::from(&*text).to_string(), |json| one_line(json.get()))
        }
    }
}
