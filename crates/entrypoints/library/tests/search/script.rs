//! Made-up sessions, and short ways to ask about them.

use std::path::PathBuf;

use rusqlite::{Connection, types::Value as Cell};
use serde_json::{Value, json};
use session_hoarder::{Conversation, Found, Hit, Search, Stats, Time, Within};

use crate::support::{START, World, header, write};

/// So many seconds after [`START`].
pub fn time(seconds: usize) -> Time {
    Time::from_millis(START.parse::<Time>().unwrap().millis() + 1000 * seconds as i64)
}

/// `base` with the fields of `more`.
pub fn with(mut base: Value, more: Value) -> Value {
    let Value::Object(more) = more else { panic!("{more} is no object") };
    base.as_object_mut().unwrap().extend(more);
    base
}

pub fn message(message: Value) -> Value {
    Value::from_iter([("type", "message".into()), ("message", message)])
}

pub fn user(text: &str) -> Value {
    message(json!({ "role": "user", "content": text }))
}

/// A reply of the model `acme/big`, with other or more fields.
pub fn reply_with(more: Value) -> Value {
    message(with(json!({ "role": "assistant", "provider": "acme", "model": "big" }), more))
}

pub fn reply(text: &str) -> Value {
    reply_with(json!({ "content": [{ "type": "text", "text": text }] }))
}

pub fn spent(cost: f64) -> Value {
    json!({ "input": 10, "output": 5, "cacheRead": 0, "cacheWrite": 0, "cost": { "total": cost } })
}

pub fn paid(text: &str, cost: f64) -> Value {
    reply_with(json!({ "content": text, "usage": spent(cost) }))
}

pub fn call(tool: &str, arguments: Value) -> Value {
    let mut call = json!({ "type": "toolCall", "id": "call", "name": tool });
    call["arguments"] = arguments;
    reply_with(json!({ "content": [call] }))
}

pub fn result_with(tool: &str, text: &str, more: Value) -> Value {
    let result =
        json!({ "role": "toolResult", "toolCallId": "call", "toolName": tool, "content": text });
    message(with(result, more))
}

pub fn result(tool: &str, text: &str) -> Value {
    result_with(tool, text, json!({ "isError": false }))
}

/// A line for each entry: `e1`, `e2` and so on, a second apart and each below the one before, unless
/// it says otherwise.
pub fn tree(entries: &[Value]) -> Vec<String> {
    let line = |(index, entry): (usize, &Value)| {
        let (id, parent) = (format!("e{}", index + 1), (index > 0).then(|| format!("e{index}")));
        let base =
            json!({ "type": "", "id": id, "parentId": parent, "timestamp": time(index + 1) });
        format!("{}\n", with(base, entry.clone()))
    };
    entries.iter().enumerate().map(line).collect()
}

/// The same without ids, as Pi wrote them at first.
pub fn linear(entries: &[Value]) -> Vec<String> {
    let line = |(index, entry): (usize, &Value)| {
        format!("{}\n", with(json!({ "type": "", "timestamp": time(index + 1) }), entry.clone()))
    };
    entries.iter().enumerate().map(line).collect()
}

pub fn texts(conversation: &Conversation) -> Vec<String> {
    conversation.branch(None).iter().map(|step| step.entry.text()).collect()
}

/// Each hit as `session/entry`.
pub fn names(hits: &[Hit]) -> Vec<String> {
    hits.iter().map(|hit| format!("{}/{}", hit.session.session.id, hit.entry_id)).collect()
}

impl World {
    /// Writes a session in the newest format.
    pub fn script(&self, id: &str, entries: &[Value]) -> PathBuf {
        self.lines(id, &tree(entries).concat())
    }

    pub fn lines(&self, id: &str, lines: &str) -> PathBuf {
        let path = self.path_in(&self.project(), id);
        write(&path, header(id, &self.project()) + lines);
        path
    }

    /// Writes a session whose header has no version, unless that is among `fields`.
    pub fn headed(&self, id: &str, fields: Value, lines: &[String]) -> PathBuf {
        let path = self.path_in(&self.project(), id);
        let header =
            json!({ "type": "session", "id": id, "timestamp": START, "cwd": self.project() });
        write(&path, format!("{}\n{}", with(header, fields), lines.concat()));
        path
    }

    /// A world in which these entries are archived as the session `a`.
    pub async fn of(entries: &[Value]) -> Self {
        let world = Self::new();
        world.script("a", entries);
        world.index().await;
        world
    }

    /// Imports, and expects the index to take it all.
    pub async fn index(&self) {
        let import = self.import().await;
        assert!(import.index_failure.is_none() && import.index.unread.is_empty(), "{import:?}");
    }

    pub async fn search(&self, search: Search) -> Found {
        self.hoarder().search(search).await.unwrap()
    }

    pub async fn hits(&self, query: &str) -> Vec<Hit> {
        let found = self.search(Search::for_text(query)).await;
        assert!(!found.incomplete);
        found.hits
    }

    pub async fn find(&self, query: &str) -> Vec<String> {
        names(&self.hits(query).await)
    }

    pub async fn conversation(&self, session: &str) -> Conversation {
        self.hoarder().conversation(session).await.unwrap()
    }

    pub async fn stats(&self) -> Stats {
        self.hoarder().stats(Within::default(), None).await.unwrap()
    }

    pub fn index_file(&self) -> PathBuf {
        self.archive().join("index.db")
    }

    pub fn database(&self) -> Connection {
        Connection::open(self.index_file()).unwrap()
    }

    /// Each row of a query, with `|` between its columns and `-` for null.
    pub fn sql(&self, query: &str) -> Vec<String> {
        let database = self.database();
        let mut query = database.prepare(query).unwrap();
        let columns = query.column_count();
        let cell = |cell| match cell {
            Cell::Integer(number) => number.to_string(),
            Cell::Real(number) => number.to_string(),
            Cell::Text(text) => text,
            _ => "-".into(),
        };
        let rows = query.query_map([], |row| {
            Ok((0..columns).map(|it| cell(row.get_unwrap(it))).collect::<Vec<_>>().join("|"))
        });
        rows.unwrap().map(Result::unwrap).collect()
    }
}
