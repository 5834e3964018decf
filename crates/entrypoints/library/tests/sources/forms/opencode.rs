use std::path::{Path, PathBuf};

use rusqlite::Connection;
use serde_json::{Value, json};

use super::{DOWNLOADS, Form, USUAL, database, file, merged, set_rows};
use crate::chat::{Chat, SECRET, Turn};

pub const OPENCODE_1: Form = Form {
    source: "opencode",
    id: "ses_main",
    folder: ".local/share/opencode",
    write: first,
    ..USUAL
};
pub const OPENCODE_2: Form = Form { write: second, ..OPENCODE_1 };
pub const OPENCODE_TREE: Form = Form { write: tree, ..OPENCODE_1 };
pub const OPENCODE_EXPORT: Form = Form { write: export, folder: DOWNLOADS, ..OPENCODE_1 };

fn ids(chat: &Chat) -> (&'static str, Option<&'static str>) {
    if chat.is_child { ("ses_child", Some("ses_main")) } else { ("ses_main", None) }
}

fn spent() -> Value {
    json!({ "cost": 0.25, "tokens": { "input": 100, "output": 10, "reasoning": 0, "cache": { "read": 40, "write": 0 } } })
}

fn edit(turn: &Turn) -> Value {
    json!({ "filePath": turn.file, "oldString": "a", "newString": "b" })
}

fn messages(chat: &Chat) -> Vec<Value> {
    let mut messages = chat.records(|t| {
        let reply = json!({ "id": t.id("b"), "role": "assistant", "modelID": "big", "providerID": "acme", "time": { "created": t.millis(1) } });
        [
            json!({ "info": { "id": t.id("a"), "role": "user", "time": { "created": t.millis(0) } }, "parts": [{ "type": "text", "text": t.prompt }] }),
            json!({ "info": merged(reply, spent()), "parts": [
                { "type": "text", "text": t.reply },
                { "type": "tool", "tool": "bash", "callID": t.id("run"), "state": { "status": "completed", "input": { "command": "make" }, "output": t.output, "metadata": { "exit": 2 } } },
                { "type": "tool", "tool": "edit", "callID": t.id("edit"), "state": { "status": "completed", "input": edit(t), "output": "Done" } },
                merged(json!({ "type": "step-finish" }), spent()),
            ] }),
        ]
    });
    for message in &mut messages {
        let (session, id) = (
            ids(chat).0,
            format!("msg_{}_{}", ids(chat).0, message["info"]["id"].as_str().unwrap()),
        );
        message["info"] = merged(message["info"].take(), json!({ "id": id, "sessionID": session }));
        for (n, part) in message["parts"].as_array_mut().unwrap().iter_mut().enumerate() {
            *part = merged(
                part.take(),
                json!({ "id": format!("prt_{id}_{n}"), "sessionID": session, "messageID": id }),
            );
        }
    }
    messages
}

fn info(chat: &Chat) -> Value {
    let time = json!({ "created": chat.begun * 1000, "updated": chat.updated * 1000 });
    let info = json!({ "id": ids(chat).0, "projectID": "p", "directory": chat.cwd, "title": "Parser", "time": time, "share": { "secret": SECRET } });
    merged(info, ids(chat).1.map_or(json!({}), |parent| json!({ "parentID": parent })))
}

fn open(folder: &Path, chat: &Chat, sessions: &str, more: &str) -> Connection {
    file(folder.join("auth.json"), SECRET);
    let tables = format!(
        "{sessions} (id, project_id, parent_id, directory, title, share_url, time_created, time_updated, time_compacting);
        session_message (id, session_id, type, seq, time_created, time_updated, data);
        account AS SELECT '{SECRET}' AS access_token; session_share AS SELECT '{SECRET}' AS secret{more}"
    );
    let database = database(&folder.join("opencode.db"), &tables);
    let row = json!({ "project_id": "p", "parent_id": ids(chat).1, "directory": chat.cwd, "title": "Parser", "share_url": SECRET, "time_created": chat.begun * 1000, "time_updated": chat.updated * 1000 });
    set_rows(&database, (sessions, "id", ids(chat).0), [row]);
    database
}

fn row(record: &Value, at: &Value) -> Value {
    let mut data = record.as_object().unwrap().clone();
    data.retain(|key, _| !["id", "sessionID", "messageID"].contains(&&**key));
    json!({ "id": record["id"], "time_created": at["time"]["created"], "time_updated": at["time"]["created"], "data": data })
}

fn first(folder: &Path, chat: &Chat) -> PathBuf {
    let tables = "; message (id, session_id, time_created, time_updated, data);
        part (id, message_id, session_id, time_created, time_updated, data)";
    let (database, messages, id) =
        (open(folder, chat, "session", tables), messages(chat), ids(chat).0);
    set_rows(
        &database,
        ("message", "session_id", id),
        messages.iter().map(|it| row(&it["info"], &it["info"])),
    );
    let parts = messages.iter().flat_map(|it| {
        let part = |part| merged(row(part, &it["info"]), json!({ "message_id": it["info"]["id"] }));
        it["parts"].as_array().unwrap().iter().map(part)
    });
    set_rows(&database, ("part", "session_id", id), parts);
    folder.join("opencode.db")
}

fn second(folder: &Path, chat: &Chat) -> PathBuf {
    let messages = chat.records(|t| [
        json!({ "id": t.id("a"), "type": "user", "text": t.prompt, "time": { "created": t.millis(0) } }),
        merged(spent(), json!({ "id": t.id("b"), "type": "assistant", "model": { "id": "big", "providerID": "acme" }, "time": { "created": t.millis(1) }, "content": [
            { "type": "text", "text": t.reply },
            { "type": "tool", "name": "shell", "id": t.id("run"), "state": { "status": "completed", "input": { "command": "make" }, "content": [{ "type": "text", "text": t.output }], "metadata": { "exit": 2 } } },
            { "type": "tool", "name": "edit", "id": t.id("edit"), "state": { "status": "completed", "input": edit(t), "content": [] } },
        ] })),
    ]);
    let rows = messages
        .iter()
        .zip((0..).step_by(3))
        .map(|(it, seq)| merged(row(it, it), json!({ "seq": seq, "type": it["type"] })));
    set_rows(
        &open(folder, chat, "session_v2", ""),
        ("session_message", "session_id", ids(chat).0),
        rows,
    );
    folder.join("opencode.db")
}

fn tree(folder: &Path, chat: &Chat) -> PathBuf {
    let put = |kind, owner: &str, record: &Value| {
        file(
            folder.join(format!(
                "storage/{kind}/{}/{}.json",
                record[owner].as_str().unwrap(),
                record["id"].as_str().unwrap()
            )),
            record,
        )
    };
    drop(std::fs::remove_dir_all(folder.join("storage/message").join(ids(chat).0)));
    file(folder.join("storage/session_share/ses_main.json"), &json!({ "secret": SECRET }));
    for message in messages(chat) {
        put("message", "sessionID", &message["info"]);
        message["parts"]
            .as_array()
            .unwrap()
            .iter()
            .for_each(|part| drop(put("part", "messageID", part)));
    }
    put("session", "projectID", &info(chat))
}

fn export(folder: &Path, chat: &Chat) -> PathBuf {
    file(folder.join("session.json"), &json!({ "info": info(chat), "messages": messages(chat) }))
}
