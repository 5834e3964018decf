//! Each way in which a source keeps a chat. A new one needs a constant here and a word in `contract`.

mod accounts;
mod cline;
mod copilot;
mod crush;
mod cursor;
mod gemini;
mod goose;
mod omp;
mod opencode;
mod qwen;

use std::{
    fs,
    path::{Path, PathBuf},
};

pub use accounts::*;
pub use cline::*;
pub use copilot::*;
pub use crush::*;
pub use cursor::*;
pub use gemini::*;
pub use goose::*;
pub use omp::*;
pub use opencode::*;
pub use qwen::*;
use rusqlite::{Connection, params_from_iter, types};
use serde_json::Value;

use crate::{
    chat::{Chat, ID},
    support::{World, write},
};

#[derive(Clone, Copy)]
pub struct Form {
    pub source: &'static str,
    /// The chat's id in the archive.
    pub id: &'static str,
    /// The folder, in the home folder, that has all that the agent keeps.
    pub folder: &'static str,
    /// Makes the agent's state that of the chat, and gives the main file.
    pub write: fn(&Path, &Chat) -> PathBuf,
    /// The words for what it records: `project`, `output`, `failures`, `edits`, `tokens`, `cache`, `cost`.
    pub records: &'static str,
}

/// Where files are that no import finds by itself.
const DOWNLOADS: &str = "Downloads";
const USUAL: Form = Form {
    source: "",
    id: ID,
    folder: DOWNLOADS,
    write: |_, _| PathBuf::new(),
    records: "project output failures edits tokens cache cost",
};

impl Form {
    pub fn has(&self, word: &str) -> bool {
        self.records.split(' ').any(|own| own == word)
    }

    pub fn is_download(&self) -> bool {
        self.folder == DOWNLOADS
    }

    pub fn name(&self) -> String {
        format!("{}:{}", self.source, self.id)
    }

    pub fn put(&self, world: &World, chat: &Chat) -> PathBuf {
        (self.write)(&world.home.join(self.folder), chat)
    }
}

pub fn file(path: PathBuf, text: impl ToString + Copy) -> PathBuf {
    write(&path, text.to_string());
    path
}

pub fn lines(path: PathBuf, records: impl IntoIterator<Item = Value>) -> PathBuf {
    file(path, &records.into_iter().map(|record| format!("{record}\n")).collect::<String>())
}

/// `record` with the fields of `more`.
pub fn merged(mut record: Value, more: Value) -> Value {
    let Value::Object(more) = more else { panic!("{more} is not an object") };
    record.as_object_mut().unwrap().extend(more);
    record
}

/// Opens a database in WAL mode, with these tables, which are separated by semicolons.
pub fn database(path: &Path, tables: &str) -> Connection {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let database = Connection::open(path).unwrap();
    database.execute_batch("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL").unwrap();
    for table in tables.split(';') {
        database.execute_batch(&format!("CREATE TABLE IF NOT EXISTS {table}")).unwrap();
    }
    database
}

/// Replaces the rows whose `column` is `id`. Lists and objects are stored as JSON.
pub fn set_rows(
    database: &Connection,
    (table, column, id): (&str, &str, &str),
    rows: impl IntoIterator<Item = Value>,
) {
    database.execute(&format!("DELETE FROM {table} WHERE {column} = ?"), [id]).unwrap();
    for mut row in rows {
        row[column] = id.into();
        let (columns, values): (Vec<_>, Vec<_>) =
            row.as_object().unwrap().clone().into_iter().unzip();
        let values = values.into_iter().map(|value| match value {
            Value::Null => types::Value::Null,
            Value::String(text) => text.into(),
            Value::Number(n) => n.as_i64().map_or_else(|| n.as_f64().into(), Into::into),
            json => json.to_string().into(),
        });
        let (names, marks) = (columns.join(","), vec!["?"; columns.len()].join(","));
        let sql = format!("INSERT INTO {table} ({names}) VALUES ({marks})");
        database.execute(&sql, params_from_iter(values)).unwrap();
    }
}
