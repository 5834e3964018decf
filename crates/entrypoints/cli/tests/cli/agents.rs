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
}

const CLAUDE: Fixture = Fixture {
    text: include_str!("../../../../adapters/tests/agents/claude.jsonl"),
    id: "11111111-1111-4111-8111-111111111111",
    folder: "home/.claude/projects/-work-my-app",
    prefix: "",
    tokens: [30, 45, 300],
};
const CODEX: Fixture = Fixture {
    text: include_str!("../../../../adapters/tests/agents/codex.jsonl"),
    id: "22222222-2222-4222-8222-222222222222",
    folder: "home/.codex/sessions/2026/01/02",
    prefix: "rollout-2026-01-02T03-04-00-",
    tokens: [190, 35, 160],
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
    Replies    no cost recorded; tokens: 30 in, 45 out, 300 cache read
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
    note: --all adds what is not on this branch: 2 more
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
    Replies    no cost recorded; tokens: 190 in, 35 out, 160 cache read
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
    note: --all adds what is not on this branch: 2 more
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
fn usage_counts_once_when_a_file_is_indexed_line_by_line() {
    for it in [CLAUDE, CODEX] {
        let world = world_with(&[]);
        for (end, _) in it.text.match_indices('\n') {
            world.write(it.path(it.id), &it.text[..end]);
            world.hoarder(&["import"]);
        }
        assert_eq!(tokens(&world), it.tokens);
        assert_eq!(tokens(&it.imported()), it.tokens);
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

    for folder in ["home/.claude", "home/.codex", "agent/session-hoarder/cache"] {
        fs::remove_dir_all(world.path(folder)).unwrap();
    }
    world.json(&["restore", "--all"]);
    assert_eq!([world.read(flat), world.read(nested)], [old, new]);
    for it in [CLAUDE, CODEX] {
        assert_eq!(world.read(it.path(it.id)), it.text);
    }
}

#[test]
fn other_files_are_skipped_with_their_reasons() {
    let world = world_with(&[]);
    world.write(CLAUDE.path(FORK), CLAUDE.text.lines().next().unwrap());
    world.write(CLAUDE.path("journal"), r#"{"type":"started"}"#);
    world.write(CODEX.path(FORK) + ".zst", [0x28, 0xb5, 0x2f, 0xfd, 0]);
    let report = world.hoarder(&["import", "--explain-skips"]).to_string();
    for reason in ["no message yet", "not a Claude Code transcript", "compressed with Zstandard"] {
        assert!(report.contains(reason), "{report}");
    }
}
