//! Crush's database. Its times are seconds.

use rusqlite::Connection;

use super::reader::Reader;
use crate::sources::{
    containers::{
        Heading, Record, Result, Snapshot,
        database::{Rows, Tables, Versions, bytes_in, each_row, gone, row},
    },
    jsonl::time_of,
    replay::Dialect,
};

const SESSION_COLUMNS: &str = "id parent_session_id title prompt_tokens completion_tokens cost summary_message_id todos created_at updated_at";

pub struct Sessions {
    pub cwd: Option<String>,
}

impl Tables for Sessions {
    /// Crush makes a session of its own to write a title.
    fn versions(&self, database: &Connection, versions: &mut Versions) -> Result<()> {
        versions.add(
            database,
            Rows::Sessions,
            "SELECT id, updated_at, title, cost FROM sessions WHERE id NOT LIKE 'title-%'",
        )?;
        versions.add(
            database,
            Rows::Messages,
            "SELECT session_id, updated_at, octet_length(parts) FROM messages",
        )
    }

    fn bytes(&self, database: &Connection, id: &str) -> Result<u64> {
        bytes_in(database, "parts", "messages WHERE session_id = ?", [id])
    }

    fn snapshot(&self, database: &Connection, id: &str) -> Result<Snapshot> {
        let session = row(database, "SELECT * FROM sessions WHERE id = ?", id, "todos")?
            .ok_or_else(gone)?
            .only(SESSION_COLUMNS);
        let time = |row: &Record, key| row.number(key).map(time_of);
        let heading =
            Heading::new(Reader::SOURCE, id, self.cwd.clone(), time(&session, "created_at"));
        let mut snapshot = Snapshot::new(
            heading.below(session.text("parent_session_id")),
            time(&session, "updated_at"),
            &session,
        );
        snapshot.title = session.text("title").filter(|title| {
            !matches!(&**title, "New Session" | "Untitled Session" | "New Agent Session")
        });
        each_row(
            database,
            "SELECT * FROM messages WHERE session_id = ? ORDER BY created_at, rowid",
            [id],
            "parts",
            |row| {
                snapshot.push(
                    &row.text("id").unwrap_or_default(),
                    time(&row, "updated_at"),
                    &row.to_string(),
                )
            },
        )?;
        // A subagent's cost is added to its parent's.
        if !snapshot.heading.subagent {
            snapshot.push(
                "totals",
                None,
                &format!(r#"{{"totals":{}}}"#, session.only("cost updated_at")),
            )?;
        }
        Ok(snapshot)
    }
}
