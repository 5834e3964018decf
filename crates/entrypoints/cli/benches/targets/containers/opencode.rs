//! Writes sessions to a database as OpenCode does.

use std::path::Path;

use rusqlite::{Connection, params};
use serde_json::{Value, json};

use super::turns::{Call, Turn, hash, json_of, time};

/// Its place in a home folder.
pub const FILE: &str = ".local/share/opencode/opencode.db";

pub struct Database(pub Connection);

impl Database {
    pub fn create(path: &Path) -> Self {
        let database = Self::open(path);
        database.0.execute_batch(include_str!("opencode.sql")).unwrap();
        database
    }

    pub fn open(path: &Path) -> Self {
        let connection = Connection::open(path).unwrap();
        connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF").unwrap();
        Self(connection)
    }

    /// Writes a session's turns, each with its number, over any earlier rows of theirs. If
    /// `is_finished` is false, the last is still being written.
    pub fn write<'a>(
        &self,
        session: usize,
        turns: impl IntoIterator<Item = (usize, &'a Turn)>,
        is_finished: bool,
    ) {
        let transaction = self.0.unchecked_transaction().unwrap();
        let (mut turns, mut latest) = (turns.into_iter().peekable(), 0);
        while let Some((number, turn)) = turns.next() {
            latest = self.message(session, number, turn, is_finished || turns.peek().is_some());
        }
        let sql = "INSERT INTO session (id, project_id, slug, directory, title, version, agent, model, time_created, time_updated)
            VALUES (?1, 'global', 'silent-eagle', ?2, ?3, '1.18.13', 'build', ?4, ?5, ?6)
            ON CONFLICT DO UPDATE SET time_updated = ?6, cost = cost + 0.1371,
                tokens_input = tokens_input + 2050, tokens_output = tokens_output + 163";
        let values = params![
            id("ses", session, 0, 0),
            format!("/bench/project{}", session % 40),
            format!("Session {session}"),
            json!({ "id": "claude-opus-4-5", "providerID": "anthropic" }).to_string(),
            time(session, 0),
            latest,
        ];
        self.0.execute(sql, values).unwrap();
        transaction.commit().unwrap();
    }

    /// Returns the time of the writing.
    fn message(&self, session: usize, number: usize, turn: &Turn, is_finished: bool) -> i64 {
        let (session_id, message_id) = (id("ses", session, 0, 0), id("msg", session, number, 0));
        let created = time(session, number);
        let updated = created + if is_finished { 4_000 } else { 1_000 };
        let (info, parts) = match turn.is_prompt {
            true => prompt(turn, created),
            false => reply(turn, [created, updated], is_finished),
        };
        let run = |table, marks, values: &[&dyn rusqlite::ToSql]| {
            let sql = format!(
                "INSERT INTO {table} VALUES ({marks})
                ON CONFLICT DO UPDATE SET time_updated = excluded.time_updated, data = excluded.data"
            );
            self.0.prepare_cached(&sql).unwrap().execute(values).unwrap();
        };
        let info = info.to_string();
        run("message", "?, ?, ?, ?, ?", params![message_id, session_id, created, updated, info]);
        for (position, part) in parts.iter().enumerate() {
            let (id, data) = (id("prt", session, number, position), json_of(part, session));
            let values = params![id, message_id, session_id, created, updated, data];
            run("part", "?, ?, ?, ?, ?, ?", values);
        }
        updated
    }

    /// The JSON of all messages, as `opencode export` has them but without indentation.
    pub fn export(&self) -> String {
        let sql = "SELECT json_group_array(json_object(
                'info', json_set(data, '$.id', id, '$.sessionID', session_id),
                'parts', (
                    SELECT json_group_array(json_set(data, '$.id', id, '$.sessionID', session_id, '$.messageID', message_id))
                    FROM part WHERE message_id = message.id
                )
            )) FROM message";
        self.0.query_row(sql, [], |row| row.get(0)).unwrap()
    }

    pub fn number(&self, sql: &str) -> u64 {
        self.0.query_row(sql, [], |row| row.get(0)).unwrap()
    }
}

/// OpenCode's ids begin with the time, and end in 14 random characters.
fn id(kind: &str, session: usize, turn: usize, part: usize) -> String {
    let random = hash((kind, session, turn, part)) >> 8;
    format!("{kind}_{session:04x}{turn:05x}{part:03x}{random:014x}")
}

fn prompt(turn: &Turn, created: i64) -> (Value, Vec<Value>) {
    let info = json!({
        "role": "user", "time": { "created": created }, "agent": "build",
        "model": { "providerID": "anthropic", "modelID": "claude-opus-4-5" },
        "summary": { "diffs": [] },
    });
    (info, vec![json!({ "type": "text", "text": turn.text })])
}

fn reply(turn: &Turn, [start, end]: [i64; 2], is_finished: bool) -> (Value, Vec<Value>) {
    let (time, output) = (json!({ "start": start, "end": end }), hash(start) % 900);
    let tokens = json!({
        "total": 2050 + output, "input": 2050, "output": output, "reasoning": 0,
        "cache": { "write": 0, "read": 0 },
    });
    let mut info = json!({
        "role": "assistant", "mode": "build", "agent": "build",
        "path": { "cwd": "/bench", "root": "/bench" }, "cost": 0, "tokens": tokens,
        "modelID": "claude-opus-4-5", "providerID": "anthropic", "time": { "created": start },
    });
    let snapshot = format!("{:040x}", hash(start / 60_000));
    let mut parts = vec![json!({ "snapshot": snapshot, "type": "step-start" })];
    for (kind, text) in [("reasoning", &turn.thinking), ("text", &turn.text)] {
        if !text.is_empty() {
            parts.push(json!({ "type": kind, "text": text, "time": time }));
        }
    }
    parts.extend(turn.calls.iter().map(|call| tool(call, &time, is_finished)));
    if is_finished {
        (info["time"]["completed"], info["finish"]) = (end.into(), "stop".into());
        parts.push(json!({
            "reason": "stop", "snapshot": snapshot, "type": "step-finish", "tokens": tokens, "cost": 0,
        }));
    }
    (info, parts)
}

fn tool(call: &Call, time: &Value, is_finished: bool) -> Value {
    let mut state = json!({ "status": "running", "input": call.input, "time": time });
    if is_finished {
        (state["status"], state["output"]) = ("completed".into(), call.output.as_str().into());
        state["metadata"] = json!({ "truncated": false });
    }
    json!({ "type": "tool", "tool": call.tool, "callID": call.id, "state": state })
}
