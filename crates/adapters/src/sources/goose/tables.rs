//! Goose's database.

use rusqlite::Connection;

use super::records;
use crate::sources::{
    containers::{
        Record, Result, Snapshot,
        database::{Rows, Tables, Versions, bytes_in, each_row, gone, has_table, row},
    },
    jsonl::{Object, time_of},
};

const LEDGER: &str = "usage_ledger";

pub struct Sessions;

impl Tables for Sessions {
    fn versions(&self, database: &Connection, versions: &mut Versions) -> Result<()> {
        versions.add(
            database,
            Rows::Sessions,
            "SELECT id, unixepoch(updated_at), * FROM sessions",
        )?;
        let messages =
            "SELECT session_id, created_timestamp, id, octet_length(content_json) FROM messages";
        versions.add(database, Rows::Messages, messages)?;
        if has_table(database, LEDGER)? {
            versions.add(
                database,
                Rows::Other,
                "SELECT session_id, created_timestamp FROM usage_ledger",
            )?;
        }
        Ok(())
    }

    fn bytes(&self, database: &Connection, id: &str) -> Result<u64> {
        bytes_in(database, "content_json", "messages WHERE session_id = ?", [id])
    }

    fn snapshot(&self, database: &Connection, id: &str) -> Result<Snapshot> {
        let sql = "SELECT * FROM sessions WHERE id = ?";
        let session = row(database, sql, id, "model_config_json")?.ok_or_else(gone)?;
        let mut snapshot = records::begin(session.clone());
        if let Some(parent) = session.text("parent_session_id") {
            let json = row(database, sql, &parent, "")?.unwrap_or_default().to_string();
            let started_at = Object::parse(&json).and_then(|parent| parent.any_time("created_at"));
            snapshot.heading.parent = Some(records::archived_id(&parent, started_at));
        }
        let sql = "SELECT * FROM messages WHERE session_id = ? ORDER BY created_timestamp, id";
        each_row(database, sql, [id], "content_json metadata_json", |row| {
            let fields = [
                ("message_id", "id"),
                ("role", "role"),
                ("created_timestamp", "created"),
                ("content_json", "content"),
                ("metadata_json", "metadata"),
            ];
            records::add(&mut snapshot, &Record::default().with(&row, &fields).to_string())
        })?;
        let messages = snapshot.messages.len();
        if has_table(database, LEDGER)? {
            each_row(
                database,
                "SELECT * FROM usage_ledger WHERE session_id = ? ORDER BY id",
                [id],
                "",
                |row| {
                    let (id, at) = (
                        format!("usage-{}", row.get("id").unwrap_or_default()),
                        row.number("created_timestamp"),
                    );
                    snapshot.push(&id, at.map(time_of), &format!(r#"{{"usage":{row}}}"#))
                },
            )?;
        }
        if snapshot.messages.len() == messages {
            records::add_totals(&mut snapshot, &session)?;
        }
        Ok(snapshot)
    }
}
