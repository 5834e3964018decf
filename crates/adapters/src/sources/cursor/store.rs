//! A database of Cursor's command line, which holds one chat. Each message is a blob of JSON, and a
//! root blob in protobuf lists those that the model gets.

use std::{collections::HashMap, path::PathBuf};

use rusqlite::Connection;

use super::reader::Reader;
use crate::sources::{
    containers::{
        Heading, Record, Result, Snapshot,
        database::{self, Rows, Tables, Versions},
        stamp_of, unknown_format,
    },
    jsonl::{lossy, time_of},
    places::read_settings,
    replay::{Dialect, path_after},
};

/// `meta` also has a key.
const META_FIELDS: &str = "agentId name createdAt mode lastUsedModel workspacePath";
/// In protobuf, the start of field 1 with a length of 32 bytes.
const MESSAGE_FIELD: [u8; 2] = [0x0a, 32];

pub struct Chat(pub PathBuf);

impl Chat {
    fn written(&self) -> i64 {
        stamp_of(&database::files(&self.0)).map_or(0, |stamp| stamp.modified_at().millis())
    }
}

impl Tables for Chat {
    fn versions(&self, database: &Connection, versions: &mut Versions) -> Result<()> {
        let sql = format!(
            "SELECT 'chat', {}, value FROM meta WHERE key = '0' AND EXISTS (SELECT 1 FROM blobs)",
            self.written()
        );
        versions.add(database, Rows::Whole, &sql)
    }

    /// The roots do not count, as only the latest is kept.
    fn bytes(&self, database: &Connection, _id: &str) -> Result<u64> {
        let rows = "blobs WHERE CAST(substr(data, 1, 1) AS TEXT) = '{'";
        database::bytes_in(database, "data", rows, [])
    }

    fn snapshot(&self, database: &Connection, _id: &str) -> Result<Snapshot> {
        let meta: String =
            database.query_row("SELECT value FROM meta WHERE key = '0'", [], |row| row.get(0))?;
        let meta = Record::parse(&lossy(&const_hex::decode(meta).map_err(unknown_format)?))?;
        let (mut messages, mut order) = (Vec::new(), HashMap::new());
        let mut query =
            database.prepare("SELECT id, CAST(data AS BLOB) FROM blobs ORDER BY rowid")?;
        for blob in query.query_map([], |row| {
            Ok((row.get::<_, String>(0)?, row.get::<_, Option<Vec<u8>>>(1)?))
        })? {
            let (id, bytes) = blob.map(|(id, bytes)| (id, bytes.unwrap_or_default()))?;
            if Some(&id) == meta.text("latestRootBlobId").as_ref() {
                let fields = bytes
                    .as_chunks::<34>()
                    .0
                    .iter()
                    .take_while(|field| field.starts_with(&MESSAGE_FIELD));
                order = fields
                    .enumerate()
                    .map(|(place, field)| (const_hex::encode(&field[2..]), place))
                    .collect();
            } else if let Some(message) =
                Record::parse(&lossy(&bytes)).ok().filter(|it| it.get("role").is_some())
            {
                messages.push((id, message));
            }
        }
        if messages.is_empty() && !order.is_empty() {
            return Err(unknown_format("its messages are not JSON"));
        }
        // Those that the root does not list were replaced by a summary or an edit, and come first.
        messages.sort_by_key(|(id, _)| order.get(id));

        let noted =
            || read_settings(&self.0.with_file_name("meta.json"))?["cwd"].as_str().map(Into::into);
        let told = || {
            messages
                .iter()
                .find_map(|(_, message)| path_after(&message.text("content")?, "Workspace Path: "))
        };
        let cwd = meta.text("workspacePath").or_else(noted).or_else(told);
        let heading = Heading::new(
            Reader::SOURCE,
            meta.text("agentId").unwrap_or_default(),
            cwd,
            meta.number("createdAt").map(time_of),
        );
        let mut snapshot = Snapshot::new(
            heading,
            Some(time_of(self.written() as f64)),
            meta.clone().only(META_FIELDS),
        );
        (snapshot.title, snapshot.is_partial) =
            (meta.text("name").filter(|name| name != "New Agent"), true);
        messages.iter().try_for_each(|(id, message)| {
            snapshot.push(&format!("{id:.16}"), None, &message.to_string())
        })?;
        Ok(snapshot)
    }
}
