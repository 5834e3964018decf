//! `show`, `export`, `get` and `grep`, and `sessions` without its index.

use std::{
    io::{BufRead, BufReader, Write},
    path::Path,
    process::Stdio,
    time::{Duration, Instant},
};

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::{
    fixtures::{ARCHIVE, file, session_in},
    world::World,
};

/// A session with an edit, a commit, an abandoned branch, a context edit and a torn line.
pub fn story(cwd: &Path, id: &str) -> String {
    let said = |message: Value| json!({ "type": "message", "message": message });
    let call = json!({ "type": "toolCall", "id": "c", "name": "edit", "arguments": { "path": "src/main.rs", "newText": "x" } });
    let usage = json!({ "input": 1200, "output": 0, "cost": { "total": 0.25 } });
    let result = json!([{ "type": "text", "text": "1\n2\n3\n4\n5\nraised the timeout" }]);
    let commit = "[main 1a2b3c4] Wait longer";
    let entries = [
        (
            "s1",
            None,
            said(json!({ "role": "system", "content": "", "sections": { "rules": null } })),
        ),
        (
            "u1",
            Some("s1"),
            said(json!({ "role": "user", "content": "Fix the <b>timeout\n```\n\u{1b}[2J" })),
        ),
        (
            "a1",
            Some("u1"),
            said(
                json!({ "role": "assistant", "content": [call], "provider": "p", "model": "m", "responseModel": "m-1", "usage": usage }),
            ),
        ),
        (
            "r1",
            Some("a1"),
            said(
                json!({ "role": "toolResult", "toolCallId": "c", "toolName": "edit", "content": result }),
            ),
        ),
        ("u2", Some("r1"), said(json!({ "role": "user", "content": "a dead end" }))),
        (
            "b1",
            Some("r1"),
            said(json!({ "role": "bashExecution", "command": "git commit", "output": commit })),
        ),
        (
            "e1",
            Some("b1"),
            json!({ "type": "context_edit", "targetId": "r1", "replacement": null }),
        ),
        ("x1", Some("e1"), json!({ "type": "novel", "answer": 42 })),
    ];
    let mut text = session_in(cwd, id, &[]);
    for (minute, (id, parent, mut entry)) in entries.into_iter().enumerate() {
        (entry["id"], entry["parentId"]) = (json!(id), json!(parent));
        entry["timestamp"] = json!(format!("2026-03-01T09:0{minute}:00.000Z"));
        text += &format!("{entry}\n");
    }
    text + "{\"type\":\"mess\n"
}

fn world() -> World {
    let world = World::new();
    world.write_on("2026-03-01", &file("one"), &story(Path::new("/projects/widget"), "one"));
    world.json(&["import"]);
    world
}

pub fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

#[test]
fn show_gives_an_overview_and_the_resumed_branch() {
    let world = world();
    assert_snapshot!(world.hoarder(&["show", "one"]), @r"
    Fix the <b>timeout
    Session    one
    Project    widget
    Folder     /projects/widget
    Started    2026-03-01 09:00
    Models     p/m
    Replies    $0.25 (estimate); tokens: 1,200 in, 0 out
    Changed    src/main.rs
    Commits    1a2b3c4 Wait longer
    Problems   line 10: skipped, because it is cut off or is not a JSON object

    system  s1  2026-03-01 09:00
      [section rules cleared]

    user  u1  2026-03-01 09:01
      Fix the <b>timeout
      ```
      \u001b[2J

    assistant  a1  2026-03-01 09:02
      → edit src/main.rs
      edit result  r1  2026-03-01 09:03
        │ 1
        │ 2
        │ 3
        │ 4
        │ … 2 more lines
        [now hidden from the model]

    command  b1  2026-03-01 09:05
      $ git commit
      │ [main 1a2b3c4] Wait longer

    context edit of r1  e1  2026-03-01 09:06
      [now hidden from the model]

    unknown: novel  x1  2026-03-01 09:07
    [stderr]
    note: entries on other branches: 1; --all shows them
    [exit status: 0]
    ");
    assert!(world.hoarder(&["show", "one", "--all"]).to_string().contains("user  (abandoned)  u2"));
}

#[test]
fn markdown_keeps_session_text_as_text() {
    let text = world().hoarder(&["export", "one"]).exits(0).to_string();
    assert!(text.starts_with("# Fix the \\<b\\>timeout\n"), "{text}");
    assert!(text.contains("````text\nFix the <b>timeout\n```\n\\u001b[2J\n````\n"), "{text}");
    assert!(text.contains("raised the timeout") && !text.contains("dead end"), "{text}");
}

#[test]
fn json_keeps_what_is_unknown_cleared_zero_or_missing() {
    let document = world().hoarder(&["export", "one", "--format", "json", "--all"]).json();
    let entries = &document["entries"];
    assert_eq!(entries[0]["body"]["sections"], json!({ "rules": null }));
    let reply = &entries[2];
    assert_eq!(
        [&reply["usage"]["output"], &reply["usage"]["cacheRead"]],
        [&json!(0), &Value::Null]
    );
    assert_eq!([&reply["requestedModel"]["id"], &reply["responseModel"]], ["m", "m-1"]);
    assert_eq!(entries[4]["standing"], "abandoned");
    assert_eq!(entries[7]["raw"]["answer"], 42);
}

#[test]
fn get_takes_ids_and_unique_starts() {
    let world = world();
    assert_eq!(
        column(&world.json(&["get", "one", "r", "u2"]), "standing"),
        json!(["active", "abandoned"])
    );
    assert!(world.hoarder(&["get", "one", "r1"]).to_string().contains("5\nraised the timeout\n"));
    assert!(world.hoarder(&["get", "one", "u"]).exits(2).to_string().contains("u1, u2"));
    world.hoarder(&["get", "one", "absent"]).exits(1);
}

#[test]
fn get_and_grep_read_the_whole_of_a_sidecar() {
    let world = World::new();
    let output = "日本語 \"\u{9b}\n".repeat(30_000) + "the last word";
    world.add_with_sidecar("one", &output);
    world.json(&["import"]);
    assert!(world.json(&["get", "one", "e1"])[0]["sidecar"]["text"] == output);
    let text = world.hoarder(&["get", "one", "e1"]).to_string();
    assert!(text.contains("\nthe last word\n") && !text.contains('\u{9b}'));
    assert_eq!(column(&world.json(&["grep", "LAST*w?rd"]), "line"), json!([30_001]));
}

#[test]
fn grep_gives_what_a_fork_copied_once_and_in_the_original() {
    let world = world();
    let fork = story(Path::new("/projects/widget"), "fork").replacen("T09:00", "T11:00", 1);
    world.write_on("2026-03-02", &file("fork"), &fork);
    world.json(&["import"]);
    assert_snapshot!(world.hoarder(&["grep", "time?ut"]), @r"
    one  widget
      u1  user
        1: Fix the <b>«timeout»
      r1  tool result
        6: raised the «timeout»
    [exit status: 0]
    ");
    let sessions =
        |more: &[&str]| column(&world.json(&[&["grep", "timeout"], more].concat()), "sessionId");
    assert_eq!(sessions(&["--session", "fork"]), json!(["fork", "fork"]));
    assert_eq!(sessions(&["--limit", "1"]), json!(["one"]));
    assert_eq!(sessions(&["--since", "2026-03-01T09:02"]), json!(["one"]));
    world.hoarder(&["grep", "timeout", "--project", "tmp"]).exits(1);
}

#[test]
fn sessions_are_listed_at_once_when_the_index_is_locked_or_broken() {
    let (world, index) = (world(), format!("{ARCHIVE}/index.db"));
    assert_eq!(world.json(&["sessions"])[0]["estimatedCost"], 0.25);

    let mut command = world.command("sqlite3", &[&index]);
    let mut holder = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let lock = b"BEGIN; COMMIT; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE;\nSELECT 1;\n";
    holder.stdin.as_mut().unwrap().write_all(lock).unwrap();
    BufReader::new(holder.stdout.as_mut().unwrap()).lines().find(|it| it.as_ref().unwrap() == "1");
    let start = Instant::now();
    assert_eq!(column(&world.json(&["sessions"]), "title"), json!([null]));
    assert!(start.elapsed() < Duration::from_secs(4));
    holder.wait().unwrap();

    world.write(&index, "not a database".repeat(100));
    assert_eq!(column(&world.json(&["sessions"]), "id"), json!(["one"]));
}
