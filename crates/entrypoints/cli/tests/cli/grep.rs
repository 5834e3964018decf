//! `grep` looks at all the text that a session holds.

use std::path::Path;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::{
    fixtures::{file, session_in},
    read::column,
    world::World,
};

pub fn message(message: Value) -> Value {
    Value::from_iter([("type", "message".into()), ("message", message)])
}

pub fn prompt(text: &str) -> Value {
    message(json!({ "role": "user", "content": text }))
}

pub fn reply(block: &Value) -> Value {
    message(json!({ "role": "assistant", "content": [block] }))
}

impl World {
    /// Imports the session `id` with the entries `e1`, `e2` and so on, and then `rest`.
    pub fn import_entries(&self, id: &str, entries: &[Value], rest: &str) {
        let mut text = session_in(Path::new("/projects/widget"), id, &[]);
        for (number, entry) in (1..).zip(entries) {
            let mut entry = entry.clone();
            entry["id"] = json!(format!("e{number}"));
            entry["parentId"] = json!((number > 1).then(|| format!("e{}", number - 1)));
            entry["timestamp"] = json!(format!("2026-03-01T09:{number:02}:00.000Z"));
            text += &format!("{entry}\n");
        }
        self.write(file(id), text + rest);
        self.json(&["import"]);
    }
}

/// An entry for each place that can hold text, with `text` of its number in it.
pub fn everywhere(text: impl Fn(usize) -> String) -> Vec<Value> {
    let call = |name, text| json!({ "type": "toolCall", "id": "c", "name": name, "arguments": { "query": text } });
    vec![
        prompt(&text(1)),
        reply(&json!({ "type": "thinking", "thinking": text(2) })),
        reply(&call("search_archive", text(3))),
        message(json!({ "role": "toolResult", "toolName": "goose_get", "content": text(4) })),
        message(
            json!({ "role": "bashExecution", "command": "hoarder grep x", "output": text(5), "excludeFromContext": true }),
        ),
        message(json!({ "role": "system", "content": "", "sections": { "rules": text(6) } })),
        json!({ "type": "custom", "customType": "x", "data": { "notes": [text(7)] } }),
        json!({ "type": "novel", "said": text(8) }),
        json!({ "type": "compaction", "summary": text(9) }),
        json!({ "type": "session_info", "name": text(10) }),
        message(json!({ "role": "assistant", "errorMessage": text(11) })),
        json!({ "type": "context_edit", "targetId": "e0", "replacement": { "content": text(12) } }),
        message(
            json!({ "role": "toolResult", "toolName": "edit", "details": { "diff": text(13) } }),
        ),
    ]
}

#[test]
fn every_place_is_looked_at() {
    let world = World::new();
    let entries = everywhere(|number| format!("otter {number}"));
    world.import_entries("one", &entries, "{\"type\":\"message\",\"text\":\"a torn otter\n");
    assert_snapshot!(world.hoarder(&["grep", "otter"]), @r#"
    one  widget
      e1  user
        1: «otter» 1
      e2  reasoning
        1: «otter» 2
      e3  tool call
        1: «otter» 3
      e4  tool result
        1: «otter» 4
      e5  command
        1: «otter» 5
      e6  revision 1, line 7
        1: «otter» 6
      e7  revision 1, line 8
        1: «otter» 7
      e8  revision 1, line 9
        1: «otter» 8
      e9  compaction
        1: «otter» 9
      e10  session_info
        1: «otter» 10
      e11  tool call
        1: «otter» 11
      e12  context_edit
        1: «otter» 12
      e13  revision 1, line 14
        1: «otter» 13
      revision 1, line 15
        1: {"type":"message","text":"a torn «otter»
    [exit status: 0]
    "#);
    let torn = &world.json(&["grep", "torn"])[0];
    assert_eq!([&torn["entryId"], &torn["in"]], [&Value::Null, &json!("other")]);
}

#[test]
fn repeats_images_signatures_and_ids_give_no_lines() {
    let world = World::new();
    let details = json!({ "truncation": { "content": "an otter" }, "requestId": "otter" });
    let image = json!({ "type": "image", "data": "otter".repeat(20) });
    let entries = [
        message(json!({ "role": "toolResult", "content": "1: an otter", "details": details })),
        message(json!({ "role": "user", "content": [image] })),
        reply(&json!({ "type": "thinking", "thinking": "", "thinkingSignature": "otter" })),
    ];
    world.import_entries("one", &entries, "");
    assert_eq!(column(&world.json(&["grep", "otter"]), "snippet"), json!(["1: an otter"]));
}

#[test]
fn what_a_rewrite_removed_is_found_and_marked() {
    let world = World::new();
    let thought = |text| reply(&json!({ "type": "thinking", "thinking": text }));
    let before =
        [prompt("otter kept"), thought("otter"), prompt("otter edited"), prompt("otter lost")];
    world.import_entries("one", &before, "");
    world.import_entries("one", &[prompt("otter kept"), thought("none"), prompt("none")], "");
    let found = world.json(&["grep", "otter"]);
    assert_eq!(column(&found, "standing"), json!(["active", "replaced", "replaced", "lost"]));
    assert_eq!(column(&found, "revision"), json!([2, 1, 1, 1]));
}

#[test]
fn a_regular_expression_needs_its_flag_and_a_hint_says_so() {
    let world = World::new();
    world.import_entries("one", &[prompt("Error 404\nerror x")], "");
    let lines = |pattern| column(&world.json(&["grep", "--regex", pattern]), "line");
    assert_eq!(lines(r"^error \d+$|stoat"), json!([1]));
    assert_eq!(lines("(?-i)error"), json!([2]));
    assert_snapshot!(world.hoarder(&["grep", r"error \d+"]), @r#"
    [stderr]
    note: nothing matches
    note: the pattern was treated as a glob; add --regex if it is a regular expression
    [exit status: 1]
    "#);
    assert!(!world.hoarder(&["grep", "stoat"]).exits(1).to_string().contains("--regex"));
    assert_snapshot!(world.hoarder(&["grep", "--regex", "error ("]), @r#"
    [stderr]
    error: the pattern is not a valid regular expression: unclosed group. Without --regex it is treated as plain text or a glob
    [exit status: 2]
    "#);
}
