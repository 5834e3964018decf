//! OpenCode's database. It also holds login tokens, so only the tables of sessions are read.

use std::collections::HashMap;

use hoarder_domain::Time;
use rusqlite::Connection;

use super::export;
use crate::sources::{
    containers::{
        Record, Result, Snapshot,
        database::{Rows, Tables, Versions, bytes_in, each_row, gone, has_table, row},
        json_list, unknown_format,
    },
    jsonl::time_of,
};

pub struct Sessions;

impl Tables for Sessions {
    fn versions(&self, database: &Connection, versions: &mut Versions) -> Result<()> {
        let mut is_known = false;
        for (table, kind, columns) in [
            ("session", Rows::Sessions, "id, time_updated, *"),
            ("session_v2", Rows::Sessions, "id, time_updated, *"),
            ("message", Rows::Messages, "session_id, time_updated, octet_length(data)"),
            ("session_message", Rows::Messages, "session_id, time_updated, octet_length(data)"),
            ("part", Rows::Other, "session_id, time_updated, octet_length(data)"),
        ] {
            if has_table(database, table)? {
                versions.add(database, kind, &format!("SELECT {columns} FROM {table}"))?;
                is_known |= kind == Rows::Messages;
            }
        }
        if is_known { Ok(()) } else { Err(unknown_format("it has no table of messages")) }
    }

    fn bytes(&self, database: &Connection, id: &str) -> Result<u64> {
        let of = |table| match has_table(database, table)? {
            true => bytes_in(database, "data", &format!("{table} WHERE session_id = ?"), [id]),
            false => Ok(0),
        };
        Ok((of("message")? + of("part")?).max(of("session_message")?))
    }

    /// A session can be in both generations. The one that was written last counts.
    fn snapshot(&self, database: &Connection, id: &str) -> Result<Snapshot> {
        let both = [first_generation(database, id)?, second_generation(database, id)?];
        let both = both.into_iter().flatten().filter(|snapshot| !snapshot.messages.is_empty());
        Ok(both.max_by_key(|snapshot| snapshot.at).ok_or_else(gone)?)
    }
}

fn first_generation(database: &Connection, id: &str) -> Result<Option<Snapshot>> {
    let Some(session) = session(database, "session", id)? else { return Ok(None) };
    if !has_table(database, "message")? {
        return Ok(None);
    }
    let mut snapshot = export::begin(info(&session).with(&session, &[("directory", "directory")]));
    let mut parts = HashMap::<_, (Vec<_>, _)>::new();
    each_row(
        database,
        "SELECT * FROM part WHERE session_id = ? ORDER BY id",
        [id],
        "data",
        |row| {
            let (all, at) = parts.entry(row.text("message_id")).or_default();
            all.push(data(
                &row,
                &[("id", "id"), ("session_id", "sessionID"), ("message_id", "messageID")],
            ));
            *at = written(&row).max(*at);
            Ok(())
        },
    )?;
    each_row(
        database,
        "SELECT * FROM message WHERE session_id = ? ORDER BY time_created, id",
        [id],
        "data",
        |row| {
            let (parts, at) = parts.remove(&row.text("id")).unwrap_or_default();
            let info = data(&row, &[("id", "id"), ("session_id", "sessionID")]);
            export::add(
                &mut snapshot,
                &format!(r#"{{"info":{info},"parts":{}}}"#, json_list(parts)),
                written(&row).max(at),
            )
        },
    )?;
    Ok(Some(snapshot))
}

fn second_generation(database: &Connection, id: &str) -> Result<Option<Snapshot>> {
    let table = if has_table(database, "session_v2")? { "session_v2" } else { "session" };
    let Some(session) = session(database, table, id)? else { return Ok(None) };
    if !has_table(database, "session_message")? {
        return Ok(None);
    }
    let mut info = info(&session);
    info.set(
        "location",
        Record::default().with(&session, &[("directory", "directory")]).to_string(),
    );
    let mut snapshot = export::begin(info);
    each_row(
        database,
        "SELECT * FROM session_message WHERE session_id = ? ORDER BY seq",
        [id],
        "data",
        |row| {
            export::add(
                &mut snapshot,
                &data(&row, &[("id", "id"), ("type", "type")]).to_string(),
                written(&row),
            )
        },
    )?;
    Ok(Some(snapshot))
}

fn session(database: &Connection, table: &str, id: &str) -> Result<Option<Record>> {
    match has_table(database, table)? {
        true => row(
            database,
            &format!("SELECT * FROM {table} WHERE id = ?"),
            id,
            "model permission revert",
        ),
        false => Ok(None),
    }
}

/// A session's row as an export has it, without its folder.
fn info(row: &Record) -> Record {
    let pick = |keys| Record::default().with(row, keys);
    let mut info = pick(&[("id", "id"), ("project_id", "projectID"), ("parent_id", "parentID")]);
    let same = row.clone().only("slug title version agent model permission revert cost");
    info.0.extend(same.0.into_iter().filter(|(_, json)| json != "null"));
    if row.get("tokens_input").is_some() {
        let mut tokens = pick(&[
            ("tokens_input", "input"),
            ("tokens_output", "output"),
            ("tokens_reasoning", "reasoning"),
        ]);
        tokens.set(
            "cache",
            pick(&[("tokens_cache_read", "read"), ("tokens_cache_write", "write")]).to_string(),
        );
        info.set("tokens", tokens.to_string());
    }
    info.set(
        "time",
        pick(&[
            ("time_created", "created"),
            ("time_updated", "updated"),
            ("time_archived", "archived"),
        ])
        .to_string(),
    );
    info
}

/// A row's `data` with its `ids`. A row whose `data` is damaged is kept as it is.
fn data(row: &Record, ids: &[(&str, &str)]) -> Record {
    let data = row.get("data").and_then(|json| Record::parse(json).ok());
    data.unwrap_or_else(|| row.clone()).with(row, ids)
}

fn written(row: &Record) -> Option<Time> {
    row.number("time_updated").map(time_of)
}
