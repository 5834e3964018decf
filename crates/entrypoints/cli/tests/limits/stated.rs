//! Each limit is tried at its value and just past it.

use std::{
    fs::{self, File},
    process::Command,
};

use serde_json::json;

use crate::{SESSION, assert_has, header, message, prompt, session, with, world::World};

const SIDECAR: &str = "tmp/pi-bash-0123456789abcdef.log";

/// `text` with its `@` drawn out until that line has `bytes`.
fn stretched(text: &str, bytes: usize) -> String {
    let line = text.lines().find(|line| line.contains('@')).unwrap();
    text.replace('@', &"A".repeat(bytes + 1 - line.len()))
}

fn screenshot() -> serde_json::Value {
    json!([{ "type": "text", "text": "zebra" }, { "type": "image", "data": "@" }])
}

fn with_sidecar(world: &World) -> String {
    let path = world.path(SIDECAR);
    session([message(json!({ "role": "bashExecution", "fullOutputPath": path, "padding": "@" }))])
}

#[test]
fn a_line_is_read_up_to_64_mb_and_archived_at_any_length() {
    let text = session([prompt(screenshot()), prompt("after")]);
    let world = World::with(&stretched(&text, 64_000_000));
    assert_has(&world.says(0, &["search", "zebra"]), "e0");

    let world = World::new();
    assert_has(&world.import(&stretched(&text, 64_000_001)), "line 2: the line is over 64 MB");
    world.says(1, &["search", "zebra"]);
    assert_has(&world.says(0, &["search", "after"]), "e1");
}

#[test]
fn a_first_prompt_of_claude_code_may_be_as_long_as_any_line() {
    let line = json!({
        "type": "user", "uuid": "u", "sessionId": "s", "message": { "content": screenshot() },
    });
    let (world, import) = (World::new(), ["import", "--source", "claude", "--explain-skips"]);
    world.write("home/.claude/projects/w/s.jsonl", stretched(&format!("{line}\n"), 64_000_001));
    assert_has(&world.says(1, &import), "no entry in its first 64 MB");
    world.write("home/.claude/projects/w/s.jsonl", stretched(&format!("{line}\n"), 16_000_001));
    assert_has(&world.says(0, &import), "Archived 1 session");
}

#[test]
fn a_line_is_searched_for_sidecars_up_to_16_mb() {
    for (bytes, report) in [(16_000_000, "1 sidecar"), (16_000_001, "not searched for sidecars")] {
        let world = World::new();
        world.write(SIDECAR, "all of it");
        assert_has(&world.import(&stretched(&with_sidecar(&world), bytes)), report);
    }
}

#[test]
fn a_sidecar_over_4_gb_is_left_with_a_warning() {
    let world = World::new();
    File::create(world.path(SIDECAR)).unwrap().set_len(4_000_000_001).unwrap();
    assert_has(&world.import(&with_sidecar(&world)), "larger than the limit of 4 GB");
}

#[test]
fn a_sidecar_is_indexed_up_to_4_mb_and_grepped_to_its_end() {
    let world = World::new();
    world.write(SIDECAR, format!("{}\ninside beyond", "x".repeat(4_000_000 - "\ninside".len())));
    world.import(&with_sidecar(&world));
    world.says(0, &["search", "inside"]);
    world.says(1, &["search", "beyond"]);
    assert_has(&world.says(0, &["grep", "beyond"]), "inside «beyond»");
}

#[test]
fn an_object_holds_32_mb() {
    let text = session([json!({ "type": "custom", "data": "@" })]);
    for (bytes, objects) in [(32_000_000, 1), (32_000_001, 2)] {
        let world = World::with(&text.replace('@', &"A".repeat(bytes + 1 - text.len())));
        let stored = fs::read_dir(world.path("agent/session-hoarder/objects/sha256")).unwrap();
        assert_eq!(stored.count(), objects);
    }
}

#[test]
fn an_object_is_not_unpacked_beyond_its_length() {
    let world = World::with(&session([prompt("zebra")]));
    let zeros =
        Command::new("gzip").arg("-c").arg(world.write("zeros", vec![0; 10_000_000])).output();
    let mut objects = fs::read_dir(world.path("agent/session-hoarder/objects/sha256")).unwrap();
    // It would unpack to 20 GB.
    fs::write(objects.next().unwrap().unwrap().path(), zeros.unwrap().stdout.repeat(2000)).unwrap();
    for command in [&["verify"][..], &["cat", "s"], &["show", "s"], &["restore", "s"]] {
        assert_has(&world.says(1, command), "corrupt");
    }
    assert!(!world.path(SESSION).exists());
}

#[test]
fn a_sessions_id_has_up_to_1024_bytes() {
    for (bytes, code, report) in [(1024, 0, "Archived 1"), (1025, 1, "longer than 1,024 bytes")] {
        let world = World::new();
        world.write(SESSION, format!("{}\n", with(header(), "id", "i".repeat(bytes))));
        assert_has(&world.says(code, &["import", "--explain-skips"]), report);
    }
}

#[test]
fn an_import_goes_32_folders_deep() {
    for (below, code, report) in [(31, 0, "Archived 1"), (32, 2, "pass its path to")] {
        let world = World::new();
        world.write(format!("agent/sessions/{}s.jsonl", "d/".repeat(below)), session([]));
        assert_has(&world.says(code, &["import"]), report);
    }
}

#[test]
fn settings_have_up_to_1_mb_and_128_levels() {
    let world = World::with(&session([]));
    let cases = [
        (format!("{{}}{}", " ".repeat(999_998)), 0, "s"),
        (format!("{{}}{}", " ".repeat(999_999)), 2, "limit of 1 MB"),
        ("[".repeat(1_000_000), 2, "recursion limit"),
    ];
    for (settings, code, report) in cases {
        world.write("agent/session-hoarder.json", settings);
        assert_has(&world.says(code, &["sessions"]), report);
    }
}

#[test]
fn a_query_has_32_words_or_128_phrases() {
    let words: Vec<_> = (0..10_000).map(|number| format!("w{number:04}")).collect();
    let world = World::with(&session([prompt(words[31].as_str()), prompt(words[32].as_str())]));
    let found = world.capped(&["search", &words.join(" "), "--json"]).exits(0).json();
    let ids: Vec<_> = found.as_array().unwrap().iter().map(|hit| &hit["entryId"]).collect();
    assert_eq!(ids, ["e0"]);

    let fts = |code, query: String| world.says(code, &["search", "--fts", &query]);
    fts(0, words[..128].join(" OR "));
    assert_has(&fts(2, words[..129].join(" OR ")), "more than 128 phrases");
    let nested = |depth| format!("{}w0031{}", "(".repeat(depth), ")".repeat(depth));
    fts(0, nested(90));
    assert_has(&fts(2, nested(60_000)), "Leave out --fts");
}

#[test]
fn a_note_has_up_to_2000_bytes() {
    let world = World::new();
    world.says(0, &["memory", "remember", &"n".repeat(2000)]);
    assert_has(&world.says(2, &["memory", "remember", &"n".repeat(2001)]), "this one is 2001");
}

#[test]
fn a_budget_is_256_tokens_or_any_more() {
    let world = World::with(&session([prompt("Always feed the zebra.")]));
    let compact =
        |code, budget| world.says(code, &["compact", "s", "--keep=0", "--budget", budget]);
    assert_has(&compact(2, "255"), "256 tokens or more");
    assert_has(&compact(0, "256"), "zebra");
    assert_has(&compact(0, "18446744073709551615"), "zebra");
}

#[test]
fn a_message_is_read_up_to_100_000_blocks() {
    let text = |word| json!({ "type": "text", "text": word }).to_string();
    let (before, after) = ("{},".repeat(99_999), ",{}".repeat(2_000_000));
    let blocks = format!("[{before}{},{}{after}]", text("inside"), text("beyond"));
    let world = World::with(&session([prompt("@")]).replace(r#""@""#, &blocks));
    world.says(0, &["search", "inside"]);
    world.says(1, &["search", "beyond"]);
}

#[test]
fn arguments_that_are_too_many_or_too_deep_are_searched_as_text() {
    let call = json!({ "type": "toolCall", "name": "plot", "arguments": ["zebra", "@"] });
    let text = session([message(json!({ "role": "assistant", "content": [call] }))]);
    for arguments in ["[[[[]]]],".repeat(500_000) + "0", "[".repeat(100_000) + &"]".repeat(100_000)]
    {
        let world = World::with(&text.replace(r#""@""#, &arguments));
        assert_has(&world.says(0, &["grep", "zebra"]), "e0");
    }
}

#[test]
fn many_calls_share_the_limit_on_their_arguments() {
    let call = json!({ "type": "toolCall", "name": "plot", "arguments": ["zebra", "@"] });
    let text = session([message(json!({ "role": "assistant", "content": vec![call; 100] }))]);
    let world = World::with(&text.replace(r#""@""#, &("0,".repeat(99_000) + "0")));
    assert_has(&world.says(0, &["grep", "zebra"]), "e0");
}

#[test]
fn an_absurd_cost_does_not_spoil_the_total() {
    let reply =
        |cost| message(json!({ "role": "assistant", "usage": { "cost": { "total": cost } } }));
    let world = World::with(&session([1e308, 0.5, 1.5e308].map(reply)));
    assert_eq!(world.capped(&["stats", "--json"]).exits(0).json()["totalCost"], 0.5);
}

#[test]
fn blame_says_that_a_file_is_over_4_mb() {
    let world = World::with(&session([]));
    let file = world.write("big.js", "line\n".repeat(800_001));
    let blame = |code, line| world.says(code, &["blame", &format!("{}{line}", file.display())]);
    assert_has(&blame(2, ":5"), "big.js is over the limit of 4 MB");
    assert_has(&blame(1, ""), "the file is over the limit of 4 MB");
}
