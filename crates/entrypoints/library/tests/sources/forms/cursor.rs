use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use session_hoarder::Digest;

use super::{Form, USUAL, database, file, lines, set_rows};
use crate::chat::{CHILD, Chat, ID, SECRET, Turn};

const EDITOR: &str =
    if cfg!(target_os = "macos") { "Library/Application Support/Cursor" } else { ".config/Cursor" };
pub const CURSOR_EDITOR: Form = Form {
    source: "cursor",
    folder: EDITOR,
    write: editor,
    records: "project output failures edits tokens",
    ..USUAL
};
pub const CURSOR_STORE: Form =
    Form { folder: ".cursor", write: store, records: "project output edits", ..CURSOR_EDITOR };
pub const CURSOR_TRANSCRIPT: Form =
    Form { write: transcript, records: "project edits", ..CURSOR_STORE };

fn edit(turn: &Turn) -> Value {
    json!({ "path": turn.file, "old_string": "a", "new_string": "b" })
}

fn query(turn: &Turn) -> Value {
    json!([{ "type": "text", "text": format!("<user_query>\n{}\n</user_query>", turn.prompt) }])
}

fn editor(folder: &Path, chat: &Chat) -> PathBuf {
    let path = folder.join("User/globalStorage/state.vscdb");
    let tables = format!(
        "cursorDiskKV (key TEXT UNIQUE, value); ItemTable AS SELECT 'cursorAuth/accessToken' AS key, '{SECRET}' AS value"
    );
    let database = database(&path, &tables);
    let bubbles = chat.records(|t| {
        let tool = |id, name, arguments: Value, result: Value| {
            let params = json!({ "repositoryInfo": { "key": SECRET }, "pathEncryptionKey": SECRET }).to_string();
            let data = json!({ "name": name, "toolCallId": t.id(id), "status": "completed", "rawArgs": arguments.to_string(), "params": params, "result": result.to_string() });
            json!({ "bubbleId": t.id(id), "type": 2, "createdAt": t.iso(2), "toolFormerData": data })
        };
        [
            json!({ "bubbleId": t.id("a"), "type": 1, "createdAt": t.iso(0), "text": t.prompt }),
            json!({ "bubbleId": t.id("b"), "type": 2, "createdAt": t.iso(1), "text": t.reply, "tokenCount": { "inputTokens": 100, "outputTokens": 10 } }),
            tool("run", "run_terminal_cmd", json!({ "command": "make" }), json!({ "output": t.output, "exitCodeV2": 2 })),
            tool("edit", "search_replace", edit(t), json!({ "resultForModel": "Done" })),
        ]
    });
    let put = |key: String, value: &Value| {
        set_rows(&database, ("cursorDiskKV", "key", &key), [json!({ "value": value })]);
    };
    let headers: Vec<_> = bubbles.iter().map(|it| json!({ "bubbleId": it["bubbleId"] })).collect();
    put("composerData:empty".into(), &Value::Null);
    put(
        format!("composerData:{}", chat.id()),
        &json!({
            "composerId": chat.id(), "name": "Parser", "createdAt": chat.begun * 1000, "lastUpdatedAt": chat.updated * 1000,
            "fullConversationHeadersOnly": headers, "workspaceIdentifier": { "uri": { "fsPath": chat.cwd } },
            "blobEncryptionKey": SECRET, "subagentInfo": { "parentComposerId": chat.is_child.then_some(ID) },
        }),
    );
    bubbles.iter().for_each(|it| {
        put(format!("bubbleId:{}:{}", chat.id(), it["bubbleId"].as_str().unwrap()), it);
    });
    path
}

fn store(folder: &Path, chat: &Chat) -> PathBuf {
    let path = folder.join(format!("chats/{}/{ID}/store.db", "ab".repeat(16)));
    let database = database(&path, "blobs (id TEXT PRIMARY KEY, data); meta (key, value)");
    let blob = |bytes: &[u8]| {
        let id = Digest::of(bytes).to_string();
        database.execute("INSERT OR IGNORE INTO blobs VALUES (?, ?)", (&id, bytes)).unwrap();
        id
    };
    let messages = chat.records(|t| [
        json!({ "role": "user", "content": query(t) }),
        json!({ "role": "assistant", "content": [
            { "type": "text", "text": t.reply },
            { "type": "tool-call", "toolCallId": t.id("run"), "toolName": "Shell", "args": { "command": "make" } },
            { "type": "tool-call", "toolCallId": t.id("edit"), "toolName": "StrReplace", "args": edit(t) },
        ] }),
        json!({ "role": "tool", "content": [
            { "type": "tool-result", "toolCallId": t.id("run"), "result": t.output },
            { "type": "tool-result", "toolCallId": t.id("edit"), "result": "Done" },
        ] }),
    ]);
    let fields: String =
        messages.iter().map(|it| format!("0a20{}", blob(it.to_string().as_bytes()))).collect();
    let root: Vec<u8> = database.query_row("SELECT unhex(?)", [fields], |row| row.get(0)).unwrap();
    let meta = json!({ "agentId": ID, "name": "Parser", "createdAt": chat.begun * 1000, "latestRootBlobId": blob(&root), "blobEncryptionKey": SECRET });
    database
        .execute(
            "REPLACE INTO meta (rowid, key, value) VALUES (1, '0', lower(hex(?)))",
            [meta.to_string()],
        )
        .unwrap();
    file(path.with_file_name("meta.json"), &json!({ "cwd": chat.cwd }));
    path
}

fn transcript(folder: &Path, chat: &Chat) -> PathBuf {
    let records = chat.records(|t| {
        [
            json!({ "role": "user", "message": { "content": query(t) } }),
            json!({ "role": "assistant", "message": { "content": [
            { "type": "text", "text": format!("{}\n\n[REDACTED]", t.reply) },
            { "type": "tool_use", "name": "StrReplace", "input": edit(t) },
        ] } }),
            json!({ "type": "turn_ended" }),
        ]
    });
    let words = chat.cwd.to_str().unwrap().split(|c: char| !c.is_ascii_alphanumeric());
    let project = folder
        .join("projects")
        .join(words.filter(|it| !it.is_empty()).collect::<Vec<_>>().join("-"));
    file(project.join("mcp-auth.json"), SECRET);
    let name = if chat.is_child { format!("subagents/{CHILD}") } else { ID.into() };
    lines(project.join(format!("agent-transcripts/{ID}/{name}.jsonl")), records)
}
