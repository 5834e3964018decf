//! The exports of chat accounts.

use std::{
    io::{Cursor, Write},
    path::{Path, PathBuf},
};

use serde_json::{Map, Value, json};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::{Form, USUAL, file, merged};
use crate::{
    chat::{Chat, SECRET, iso},
    support::write,
};

pub const CHATGPT: Form = Form { source: "chatgpt", write: chatgpt, records: "output", ..USUAL };
pub const CLAUDE_AI: Form =
    Form { source: "claude-ai", write: claude, records: "output failures", ..USUAL };
pub const TAKEOUT_JSON: Form =
    Form { source: "gemini-apps", id: "c0ffee12", write: activity, records: "", ..USUAL };
pub const TAKEOUT_HTML: Form = Form { write: page, ..TAKEOUT_JSON };
pub const NOTEBOOKLM: Form =
    Form { source: "notebooklm", id: "bf392ff2b60c6f46", write: notebook, records: "", ..USUAL };

const LINK: &str = "https://gemini.google.com/app/c0ffee12";

pub fn zip(method: CompressionMethod, files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, SimpleFileOptions::default().compression_method(method)).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn zipped(folder: &Path, name: &str, text: &str) -> PathBuf {
    let account = json!({ "email": SECRET, "phone_number": SECRET });
    let (user, users) = (account.to_string(), json!([account]).to_string());
    let files =
        [("user.json", &*user), ("users.json", &users), ("chat.html", SECRET), (name, text)];
    write(
        &folder.join("export.zip"),
        zip(CompressionMethod::Deflated, &files.map(|(name, text)| (name, text.as_bytes()))),
    );
    folder.join("export.zip")
}

pub fn node(id: &str, role: &str, at: i64, text: &str) -> Value {
    let content = json!({ "content_type": "text", "parts": [text] });
    json!({ "id": id, "message": { "id": id, "author": { "role": role }, "create_time": at as f64 + 0.5, "content": content, "recipient": "all" } })
}

/// Each node follows the one before, unless it names a parent.
pub fn chatgpt_conversation(chat: &Chat) -> Value {
    let nodes = chat.records(|t| {
        let mut call = node(&t.id("run"), "assistant", t.at, "make()");
        call["message"]["recipient"] = "python".into();
        [
            node(&t.id("a"), "user", t.at, &t.prompt),
            call,
            node(&t.id("c"), "tool", t.at, &t.output),
            node(&t.id("b"), "assistant", t.at, &t.reply),
        ]
    });
    let (mut mapping, mut last) = (Map::new(), Value::Null);
    for node in [json!({ "id": "root", "message": null })].into_iter().chain(nodes) {
        let parent = std::mem::replace(&mut last, node["id"].clone());
        mapping.insert(last.as_str().unwrap().into(), merged(json!({ "parent": parent }), node));
    }
    json!({ "title": "Parser", "create_time": chat.begun, "update_time": chat.updated, "mapping": mapping, "current_node": last, "conversation_id": chat.id() })
}

pub fn claude_conversation(chat: &Chat) -> Value {
    let mut last = json!("00000000-0000-4000-8000-000000000000");
    let messages = chat.records(|t| [
        json!({ "uuid": t.id("a"), "sender": "human", "created_at": t.iso(0), "text": t.prompt, "content": [{ "type": "text", "text": t.prompt }] }),
        json!({ "uuid": t.id("b"), "sender": "assistant", "created_at": t.iso(0), "text": t.reply, "content": [
            { "type": "tool_use", "id": t.id("run"), "name": "bash_tool", "input": { "command": "make" } },
            { "type": "tool_result", "tool_use_id": t.id("run"), "content": [{ "type": "text", "text": t.output }], "is_error": true },
            { "type": "text", "text": t.reply },
        ] }),
    ]);
    let link = |it: Value| {
        merged(
            json!({ "parent_message_uuid": std::mem::replace(&mut last, it["uuid"].clone()) }),
            it,
        )
    };
    let messages: Vec<_> = messages.into_iter().map(link).collect();
    json!({ "uuid": chat.id(), "name": "Parser", "created_at": iso(chat.begun), "updated_at": iso(chat.updated), "account": { "uuid": "me" }, "chat_messages": messages })
}

fn chatgpt(folder: &Path, chat: &Chat) -> PathBuf {
    zipped(folder, "conversations.json", &json!([chatgpt_conversation(chat)]).to_string())
}

fn claude(folder: &Path, chat: &Chat) -> PathBuf {
    file(folder.join("users.json"), &json!([{ "email_address": SECRET }]));
    file(folder.join("conversations.json"), &json!([claude_conversation(chat)]))
}

fn activity(folder: &Path, chat: &Chat) -> PathBuf {
    let mut items = chat.records(|t| [
        json!({ "header": "Search", "title": format!("Searched for {SECRET}"), "time": t.iso(0) }),
        json!({ "header": "Gemini Apps", "title": format!("Prompted {}", t.prompt), "time": t.iso(0), "details": [{ "url": LINK }], "safeHtmlItem": [{ "html": format!("<p>{}</p>", t.reply) }] }),
    ]);
    items.reverse();
    file(folder.join("Takeout/My Activity/Gemini Apps/MyActivity.json"), &json!(items))
}

fn page(folder: &Path, chat: &Chat) -> PathBuf {
    let cells = chat.turns.iter().rev().map(|t| format!(
        "<div class=\"outer-cell mdl-cell\"><div class=\"mdl-grid\"><div class=\"header-cell mdl-cell\"><p>Gemini Apps<br></p></div>\
        <div class=\"content-cell mdl-cell\">Prompted\u{a0}{}<br>Mar 1, 2026, 2:{:02}:00\u{202f}AM PST<br><p>{}</p></div>\
        <div class=\"content-cell mdl-cell\"><a href=\"{LINK}\">{LINK}</a></div></div></div>\n",
        t.prompt, t.n, t.reply
    ));
    let html = format!(
        "<html><body><div class=\"mdl-grid\">{}</div></body></html>",
        cells.collect::<String>()
    );
    zipped(folder, "Takeout/My Activity/Gemini Apps/MyActivity.html", &html)
}

fn notebook(folder: &Path, chat: &Chat) -> PathBuf {
    let turns =
        chat.turns.iter().rev().map(|t| format!("MODEL: <p>{}</p>\nUSER: {}\n", t.reply, t.prompt));
    file(
        folder.join("Takeout/NotebookLM/Parser/Chat History/Chat Session - 1.html"),
        &turns.collect::<String>(),
    )
}
