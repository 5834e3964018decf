//! What is held whole is copied only a few times, and is not read at all if it is too large.

use std::fs::File;

use rusqlite::Connection;
use serde_json::{Map, json};

use crate::{assert_has, world::World};

/// Each `HUGE` column gives 600 MB for a row, and takes no space.
#[test]
fn a_session_over_1_gb_in_a_database_is_refused_unread() {
    for schema in [
        "CREATE TABLE session AS SELECT 's' id, 1 time_updated, 1 time_compacting;
        CREATE TABLE message (session_id, time_updated, data HUGE);
        CREATE TABLE part (session_id, time_updated, data HUGE);
        INSERT INTO message VALUES ('s', 1); INSERT INTO part VALUES ('s', 1)",
        "CREATE TABLE session_v2 AS SELECT 's' id, 1 time_updated, 1 time_compacting;
        CREATE TABLE session_message (session_id, time_updated, data HUGE);
        INSERT INTO session_message VALUES ('s', 1), ('s', 2)",
        "CREATE TABLE sessions AS SELECT 's' id, 1 updated_at, 1 extension_data;
        CREATE TABLE messages (session_id, id, created_timestamp, content_json HUGE);
        INSERT INTO messages VALUES ('s', 1, 1), ('s', 2, 2)",
        "CREATE TABLE sessions AS SELECT 's' id, 1 updated_at, '' title, 0 cost, 1 summary_message_id;
        CREATE TABLE messages (session_id, updated_at, parts HUGE);
        INSERT INTO messages VALUES ('s', 1), ('s', 2)",
        r#"CREATE TABLE cursorDiskKV (key, small, value AS (coalesce(small, zeroblob(600000000))));
        INSERT INTO cursorDiskKV
        VALUES ('composerData:s', '{"bubbleId":1}'), ('bubbleId:s:a', NULL), ('bubbleId:s:b', NULL)"#,
    ] {
        let world = World::new();
        // Cursor's is known by its place, as its generated column is hidden.
        let is_cursor = schema.contains("cursor");
        let name = if is_cursor { "home/.config/Cursor/User/globalStorage/state.vscdb" } else { "a.db" };
        let (path, schema) = (world.write(name, ""), schema.replace("HUGE", "AS (zeroblob(600000000))"));
        Connection::open(&path).unwrap().execute_batch(&schema).unwrap();
        assert_has(&world.says(2, &["import", path.to_str().unwrap()]), "limit of 1 GB");
    }
}

#[test]
fn a_file_or_a_tree_of_files_over_1_gb_is_refused_unread() {
    let world = World::new();
    let grow = |path, bytes| File::create(world.write(path, "")).unwrap().set_len(bytes).unwrap();
    let import = |path: &str| world.says(2, &["import", world.path(path).to_str().unwrap()]);
    grow("home/.gemini/tmp/w/chats/session-1.json".into(), 1_000_000_001);
    let printed = import("home/.gemini/tmp");
    assert_has(&printed, "session-1.json: it is larger than the limit of 1 GB");
    assert!(!printed.contains(".jsonl"), "{printed}");

    let storage = "home/.local/share/opencode/storage";
    world.write(format!("{storage}/session/p/ses_1.json"), r#"{"id":"ses_1"}"#);
    world.write(format!("{storage}/message/ses_1/msg_1.json"), r#"{"id":"msg_1"}"#);
    (0..3).for_each(|part| grow(format!("{storage}/part/msg_1/prt_{part}.json"), 400_000_000));
    assert_has(&import(&format!("{storage}/session")), "limit of 1 GB");
}

#[test]
fn a_conversation_of_an_export_is_restored_in_four_times_its_size() {
    let world = World::new();
    let node = |number: u32| (number.to_string(), json!({ "padding": "x".repeat(500_000) }));
    let mapping: Map<_, _> = (0..60).map(node).collect();
    let conversation = json!({ "id": "big", "create_time": 1, "mapping": mapping });
    let file = world.write("conversations.json", format!("[{conversation}]"));
    world.capped(&["import", file.to_str().unwrap()]).exits(0);
    world.capped_at(120, &["restore", "big", "--to", world.path("out").to_str().unwrap()]).exits(0);
    assert!(world.read("out/big.json") == format!("{conversation}\n"));
}

#[test]
fn setup_edits_settings_of_many_small_objects_in_little_memory() {
    let world = World::new();
    let text = format!(r#"{{"history":[{}0]}}"#, r#"{"display":"a","pasted":{}},"#.repeat(200_000));
    world.write("home/.cursor/mcp.json", &text);
    world.capped_at(80, &["setup", "--yes", "--no-service"]).exits(0);
    assert_has(&world.read("home/.cursor/mcp.json"), "mcpServers");
    world.capped_at(80, &["setup", "--undo", "--yes"]).exits(0);
    assert!(world.read("home/.cursor/mcp.json") == text);
}
