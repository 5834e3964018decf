//! The sessions of Claude Code and Codex. Both fixtures tell the same story.

use std::fs;

use serde_json::{Value, json};

use crate::world::World;

struct Fixture {
    text: &'static str,
    id: &'static str,
    folder: &'static str,
    prefix: &'static str,
    /// Input, output, and what was read from the cache.
    tokens: [u64; 3],
    /// Prompts and replies on all branches, however many lines each reply takes.
    messages: u64,
}

const CLAUDE: Fixture = Fixture {
    text: include_str!("../../../../adapters/tests/agents/claude.jsonl"),
    id: "11111111-1111-4111-8111-111111111111",
    folder: "home/.claude/projects/-work-my-app",
    prefix: "",
    tokens: [30, 45, 300],
    messages: 7,
};
const CODEX: Fixture = Fixture {
    text: include_str!("../../../../adapters/tests/agents/codex.jsonl"),
    id: "22222222-2222-4222-8222-222222222222",
    folder: "home/.codex/sessions/2026/01/02",
    prefix: "rollout-2026-01-02T03-04-00-",
    tokens: [190, 35, 160],
    messages: 10,
};
const FORK: &str = "33333333-3333-4333-8333-333333333333";

impl Fixture {
    fn path(&self, id: &str) -> String {
        format!("{}/{}{id}.jsonl", self.folder, self.prefix)
    }

    fn imported(&self) -> World {
        world_with(&[(&self.path(self.id), self.text)])
    }
}

fn world_with(files: &[(&str, &str)]) -> World {
    let world = World::new();
    for (path, text) in files {
        world.write(path, text);
    }
    world.hoarder(&["config", "sources", "enable", "claude", "codex"]).exits(0);
    world.hoarder(&["import"]).exits(files.is_empty().into());
    world
}

fn prompts(world: &World, id: &str) -> Vec<Value> {
    let shown = world.json(&["show", id]);
    let prompts = shown["entries"].as_array().unwrap().iter().filter(|it| it["role"] == "user");
    prompts.map(|it| it["body"]["content"][0]["text"].clone()).collect()
}

fn tokens(world: &World) -> [u64; 3] {
    let stats = world.json(&["stats"]);
    assert_eq!(stats["totalCost"], Value::Null);
    ["input", "output", "cacheRead"].map(|it| stats["usage"][it].as_u64().unwrap())
}

#[test]
fn a_claude_code_session_is_shown() {
    let shown = CLAUDE.imported().hoarder(&["show", CLAUDE.id]);
    insta::assert_snapshot!(shown, @r"
    The lock
    Session    11111111-1111-4111-8111-111111111111
    Project    my_app
    Folder     /work/my_app
    Started    2026-01-02 03:04
    Models     claude-x
    Replies    no price; tokens: 30 in, 45 out, 300 cache read
    Changed    lock.rs
    Commits    1a2b3c4 Lock

    user  u1  2026-01-02 03:04
      Fix the lock. Never use unwrap in this project.
      [image/png]

    assistant  a1  2026-01-02 03:04
      [thinking]
      │ Look first

    assistant  a2  2026-01-02 03:04
      → Edit /work/my_app/lock.rs

    assistant  a3  2026-01-02 03:04
      → Bash cargo test

    assistant  a4  2026-01-02 03:04
      → Bash git commit -am Lock
      Edit result  r1  2026-01-02 03:04
        │ Updated
      Bash failed  r2  2026-01-02 03:04
        │ Exit code 101
        │ error: deadlock in walrus
      Bash result  r2.1  2026-01-02 03:04
        │ [main 1a2b3c4] Lock

    user  q1  2026-01-02 03:04
      And the docs

    message from Claude Code  i1  2026-01-02 03:04
      │ [Request interrupted by user]

    command  b2  2026-01-02 03:04
      $ ls
      │ lock.rs

    name: The lock  f9ac0209d8b1

    compaction  c2  2026-01-02 03:04
      The lock was changed.

    message from a slash command  s1  2026-01-02 03:04
      │ /model x

    message from Claude Code  n1  2026-01-02 03:04
      │ Always write in capitals.

    message from Claude Code  n2  2026-01-02 03:04
      │ <task-notification>Done</task-notification>

    user  u3  2026-01-02 03:04
      Go on

    assistant  a6  2026-01-02 03:04
      Finished
    [stderr]
    note: entries on other branches: 2; --all shows them
    [exit status: 0]
    ");
}

#[test]
fn a_codex_session_is_shown() {
    let shown = CODEX.imported().hoarder(&["show", CODEX.id]);
    insta::assert_snapshot!(shown, @r"
    The lock
    Session    22222222-2222-4222-8222-222222222222
    Project    my_app
    Folder     /work/my_app
    Started    2026-01-02 03:04
    Models     openai/gpt-x
               openai/gpt-y
    Replies    no price; tokens: 190 in, 35 out, 160 cache read
    Changed    lock.rs
    Commits    1a2b3c4 Lock

    system  5df0b71ca304  2026-01-02 03:04
      │ Always write in capitals.

    system  84f0f3e6c306  2026-01-02 03:04
      │ # AGENTS.md instructions for /work/my_app
      │ Always answer in French.
      │ <environment_context></environment_context>

    user  3364952d7dd7  2026-01-02 03:04
      Fix the lock. Never use unwrap in this project.

    assistant  04e5cfb552ba  2026-01-02 03:04
      [thinking]
      │ Look first

    assistant  d28b66698bf3  2026-01-02 03:04
      → apply_patch lock.rs
      apply_patch result  45ba4a245bb7  2026-01-02 03:04
        │ Updated

    assistant  9b3525c4bbb7  2026-01-02 03:04
      → apply_patch gone.rs
      apply_patch failed  fd05bc4d70af  2026-01-02 03:04
        │ Exit code 1
        │ No such file

    assistant  edeaa3b47a0f  2026-01-02 03:04
      → exec_command cargo test
      exec_command result  0ade6e3f9503  2026-01-02 03:04
        │ Command still running

    assistant  5f5d1fccc51b  2026-01-02 03:04
      → write_stdin cargo test
      write_stdin failed  2b767d052ec8  2026-01-02 03:04
        │ Exit code 101
        │ error: deadlock in walrus

    assistant  9c5b4c4f7f64  2026-01-02 03:04
      → shell git commit -am Lock
      shell result  b18ef5f502fd  2026-01-02 03:04
        │ [main 1a2b3c4] Lock

    assistant  965876caab90  2026-01-02 03:04
      Changed

    data of a rollback  eb65dc3697fa  2026-01-02 03:04

    command  682b293c7432  2026-01-02 03:04
      $ ls
      │ lock.rs

    name: The lock  e9e9a1f6eb63  2026-01-02 03:04

    compaction  7d804ae23183  2026-01-02 03:04
      The lock was changed.

    user  884231579e6b  2026-01-02 03:04
      Go on

    assistant  6975225ffb07  2026-01-02 03:04
      Finished
    [stderr]
    note: entries on other branches: 2; --all shows them
    [exit status: 0]
    ");
}

#[test]
fn only_the_users_words_become_rules_and_a_failure_stays_open() {
    for it in [CLAUDE, CODEX] {
        let world = it.imported();
        let summary = world.json(&["compact", it.id, "--keep", "0"])["summary"].to_string();
        for kept in ["Never use unwrap", "lock.rs", "1a2b3c4", "cargo test", "deadlock in walrus"] {
            assert!(summary.contains(kept), "{kept}: {summary}");
        }
        for left in ["French", "capitals", "wrong turn"] {
            assert!(!summary.contains(left), "{left}: {summary}");
        }
        world.json(&["memory", "learn", it.id]);
        let recall = |word| world.hoarder(&["memory", "recall", word, "--project", "/work/my_app"]);
        assert!(recall("unwrap").exits(0).to_string().contains("Never use unwrap"));
        recall("French").exits(1);
        recall("capitals").exits(1);
    }
}

#[test]
fn usage_and_replies_count_once_when_a_file_is_indexed_line_by_line() {
    for it in [CLAUDE, CODEX] {
        let world = world_with(&[]);
        for (end, _) in it.text.match_indices('\n') {
            world.write(it.path(it.id), &it.text[..end]);
            world.hoarder(&["import"]);
        }
        for world in [world, it.imported()] {
            assert_eq!(tokens(&world), it.tokens);
            assert_eq!(world.json(&["stats"])["messages"], it.messages);
            assert_eq!(world.json(&["sessions"])[0]["messages"], it.messages);
        }
    }
}

#[test]
fn a_copy_with_new_times_is_a_session_that_adds_no_usage_and_no_hit() {
    let meta = json!({ "id": FORK, "forked_from_id": CODEX.id, "cwd": "/work/my_app" });
    let header = format!("{}\n", json!({ "type": "session_meta", "payload": meta }));
    for (it, header) in [(CLAUDE, ""), (CODEX, header.as_str())] {
        let copy = header.to_owned() + &it.text.replace("2026-01-02T", "2026-01-03T");
        let world = world_with(&[(&it.path(it.id), it.text), (&it.path(FORK), &copy)]);
        assert_eq!(prompts(&world, FORK), prompts(&world, it.id));
        assert_eq!(tokens(&world), it.tokens);
        for words in ["walrus", "unwrap", "cargo test", "git commit"] {
            let hits = world.json(&["search", words]);
            let hits = hits.as_array().unwrap();
            assert!(hits.iter().all(|hit| hit["sessionId"] == it.id), "{hits:?}");
            assert!(hits[0]["snippet"].as_str().unwrap().contains(words), "{hits:?}");
        }
    }
}

#[test]
fn damage_to_lines_hides_no_entry() {
    for it in [CLAUDE, CODEX] {
        let mut lines: Vec<_> = it.text.lines().map(String::from).collect();
        let last = lines.iter().position(|line| line.contains("Go on")).unwrap();
        lines[last] = format!("{}{}", &lines[last][..30], lines[last]);
        let text = format!("\u{feff}{}\0\0", lines.join("\r\n")).replace("Finished", r"\ud83d");
        let world = world_with(&[(&it.path(it.id), &text)]);
        assert_eq!(prompts(&world, it.id).last().unwrap(), "Go on");
        assert_eq!(prompts(&world, it.id), prompts(&it.imported(), it.id));
        assert_eq!(tokens(&world), it.tokens);
        assert_eq!(world.json(&["show", it.id])["problems"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn subagents_are_sessions_of_their_own_and_every_file_returns_to_where_it_is_found() {
    let subagent = |id: &str| {
        let line = json!({
            "isSidechain": true, "agentId": id, "sessionId": CLAUDE.id, "cwd": "/work/my_app",
            "type": "user", "uuid": id, "message": { "content": "Look around" },
        });
        format!("{line}\n")
    };
    let (old, new) = (subagent("a1"), subagent("a2"));
    let nested = format!("{}/{}/subagents/agent-a2.jsonl", CLAUDE.folder, CLAUDE.id);
    let (renamed, flat) = (CLAUDE.path("renamed"), CLAUDE.path("agent-a1"));
    let archived = CODEX.path(CODEX.id).replace("sessions/2026/01/02", "archived_sessions");
    let world = world_with(&[
        (&renamed, CLAUDE.text),
        (&flat, &old),
        (&nested, &new),
        (&archived, CODEX.text),
    ]);
    assert_eq!(world.json(&["show", "agent-a2"])["title"], "Look around");
    assert!(prompts(&world, "agent-a2").is_empty());
    let left = &world.json(&["purge", CLAUDE.id, "--dry-run"])["remains"]["forks"];
    assert_eq!([&left[0]["id"], &left[1]["id"]], ["agent-a1", "agent-a2"]);

    for folder in ["home/.claude", "home/.codex", "agent/session-hoarder/cache"] {
        fs::remove_dir_all(world.path(folder)).unwrap();
    }
    world.json(&["restore", "--all"]);
    assert_eq!([world.read(flat), world.read(nested)], [old, new]);
    assert_eq!(world.read(CLAUDE.path(CLAUDE.id)), CLAUDE.text);
    assert_eq!(world.read(archived), CODEX.text);
}

#[test]
fn other_files_are_skipped_with_their_reasons() {
    let world = world_with(&[]);
    world.write(CLAUDE.path(FORK), CLAUDE.text.lines().next().unwrap());
    world.write(CLAUDE.path("journal"), r#"{"type":"started"}"#);
    let report = world.hoarder(&["import", "--explain-skips"]).to_string();
    for reason in ["no message yet", "not a Claude Code transcript"] {
        assert!(report.contains(reason), "{report}");
    }
}

fn jsonl(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

/// The title, on which the reader and the index must agree.
fn title(world: &World, id: &str) -> Value {
    let listed = world.json(&["sessions"]);
    let listed = listed.as_array().unwrap().iter().find(|it| it["id"] == id).unwrap();
    assert_eq!(listed["title"], world.json(&["show", id])["title"]);
    listed["title"].clone()
}

fn codex_message(role: &str, text: &str) -> Value {
    json!({ "type": "message", "role": role, "content": [{ "type": "input_text", "text": text }] })
}

fn claude_line(role: &str, uuid: &str, parent: &str, text: &str) -> Value {
    json!({
        "type": role, "uuid": uuid, "parentUuid": parent, "sessionId": CLAUDE.id,
        "cwd": "/work/my_app", "message": { "content": text },
    })
}

#[test]
fn a_codex_subagents_instructions_are_found_but_are_not_the_users_words() {
    let id = |time: u8| format!("0199000{time}-0000-7000-8000-000000000000");
    let line = |kind: &str, payload: Value| json!({ "type": kind, "payload": payload });
    let header = |id: &str, source: Value| {
        line("session_meta", json!({ "id": id, "cwd": "/work/my_app", "source": source }))
    };
    let turn = |time: u8, text: &str| {
        jsonl(&[
            line("turn_context", json!({ "turn_id": id(time) })),
            line("response_item", codex_message("user", text)),
            line("response_item", codex_message("assistant", "Done")),
        ])
    };
    let (parent, child) = (id(1), id(3));
    let parents = jsonl(&[header(&parent, json!("cli"))]) + &turn(2, "Fix the walrus");
    let spawned = json!({ "thread_spawn": { "parent_thread_id": parent } });
    let order = "Never use tabs in this project.";
    for (kind, copied) in [(json!("review"), ""), (spawned.clone(), ""), (spawned, &parents)] {
        let own = jsonl(&[header(&child, json!({ "subagent": kind }))]) + copied + &turn(4, order);
        let world = world_with(&[(&CODEX.path(&parent), &parents), (&CODEX.path(&child), &own)]);
        if copied.is_empty() {
            assert_eq!(title(&world, &child), order);
        }
        assert!(!prompts(&world, &child).contains(&json!(order)));
        assert_eq!(world.json(&["search", "tabs"])[0]["snippet"], order);
        assert_eq!(world.json(&["search", "walrus"]).as_array().unwrap().len(), 1);
        world.hoarder(&["memory", "learn", &child]);
        world.hoarder(&["memory", "recall", "tabs", "--project", "/work/my_app"]).exits(1);
    }
}

#[test]
fn a_session_of_slash_commands_is_titled_by_the_first_that_was_answered() {
    let slash = |name: &str| format!("<command-name>/{name}</command-name>");
    let mut lines = vec![
        claude_line("user", "1", "", &slash("clear")),
        claude_line("user", "2", "1", &slash("review")),
        claude_line("assistant", "3", "2", "Fine"),
        claude_line("user", "4", "3", &slash("exit")),
    ];
    let world = world_with(&[(&CLAUDE.path(CLAUDE.id), &jsonl(&lines))]);
    assert_eq!(title(&world, CLAUDE.id), "/review");

    lines.push(claude_line("user", "5", "4", "Fix it"));
    world.write(CLAUDE.path(CLAUDE.id), jsonl(&lines));
    world.json(&["import"]);
    assert_eq!(title(&world, CLAUDE.id), "Fix it");
}

#[test]
fn a_subagents_title_holds_no_part_of_a_secret() {
    let text = format!("{} ghp_{}", "x".repeat(80), "a1B2c3".repeat(6));
    let mut line = claude_line("user", "1", "", &text);
    (line["isSidechain"], line["agentId"]) = (json!(true), json!("a1"));
    let world = world_with(&[(&CLAUDE.path("agent-a1"), &jsonl(&[line]))]);
    assert!(!title(&world, "agent-a1").as_str().unwrap().contains("a1B2c3"));
}

#[test]
fn a_subagents_lines_among_a_sessions_own_are_found_but_off_its_branch() {
    let mut lines = [
        claude_line("user", "1", "", "Fix it"),
        claude_line("user", "s1", "", "Find the walrus"),
        claude_line("assistant", "s2", "s1", "It is asleep"),
        claude_line("assistant", "2", "1", "Fixed"),
    ];
    (lines[1]["isSidechain"], lines[2]["isSidechain"]) = (json!(true), json!(true));
    lines[1]["parentUuid"] = Value::Null;
    let world = world_with(&[(&CLAUDE.path(CLAUDE.id), &jsonl(&lines))]);
    let shown = world.json(&["show", CLAUDE.id]);
    let ids: Vec<_> = shown["entries"].as_array().unwrap().iter().map(|it| &it["id"]).collect();
    assert_eq!(ids, ["1", "2"]);
    assert_eq!(world.json(&["search", "walrus"])[0]["snippet"], "Find the walrus");
    assert_eq!(world.json(&["search", "asleep"])[0]["entryId"], "s2");
}

#[test]
fn the_first_format_of_codex_is_read() {
    let text = jsonl(&[
        json!({ "id": CODEX.id, "timestamp": "2025-05-01T00:00:00Z", "instructions": null }),
        json!({ "record_type": "state" }),
        codex_message("user", "Fix it"),
        json!({
            "type": "function_call", "name": "shell", "call_id": "c",
            "arguments": json!({ "command": ["bash", "-lc", "cargo test"] }).to_string(),
        }),
        json!({ "type": "function_call_output", "call_id": "c", "output": "one walrus" }),
        codex_message("assistant", "Fixed"),
    ]);
    let world = world_with(&[(&CODEX.path(CODEX.id), &text)]);
    assert_eq!(prompts(&world, CODEX.id), ["Fix it"]);
    assert_eq!(world.json(&["show", CODEX.id])["problems"], json!([]));
    assert_eq!(world.json(&["search", "walrus"])[0]["snippet"], "one walrus");
}

#[test]
fn a_rollout_that_codex_compresses_later_stays_archived_and_healthy() {
    let world = CODEX.imported();
    fs::remove_file(world.path(CODEX.path(CODEX.id))).unwrap();
    let packed = zstd::encode_all(CODEX.text.as_bytes(), 3).unwrap();
    world.write(CODEX.path(CODEX.id) + ".zst", packed);
    assert_eq!(world.json(&["import"])["unchanged"], 1);
    assert_eq!(world.json(&["status"])["pending"], json!([]));
    world.json(&["verify"]);
    assert!(world.json(&["search", "walrus"])[0]["snippet"].to_string().contains("walrus"));
    assert_eq!(world.hoarder(&["cat", CODEX.id]).output.stdout, CODEX.text.as_bytes());
}

#[test]
fn a_full_id_is_resolved_without_its_catalog_so_damage_is_called_damage() {
    let world = CLAUDE.imported();
    for folder in ["agent/session-hoarder/catalog", "agent/session-hoarder/history"] {
        let only = |folder| fs::read_dir(folder).unwrap().next().unwrap().unwrap().path();
        fs::write(only(only(world.path(folder))), "{").unwrap();
    }
    for name in [CLAUDE.id.to_owned(), format!("claude:{}", CLAUDE.id)] {
        let report = world.hoarder(&["cat", &name]).to_string();
        assert!(report.contains("damaged"), "{report}");
    }
}
