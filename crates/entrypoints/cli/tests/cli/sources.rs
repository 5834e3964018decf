//! Other agents and account exports beside Pi.

use std::{fs, path::Path};

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::{
    fixtures::{ARCHIVE, SETTINGS},
    world::{HOARDER, World},
};

const CLAUDE: &str = "home/.claude/projects/-projects-widget/c1.jsonl";
const CODEX: &str = "home/.codex/sessions/2026/03/01/rollout-2026-03-01T09-00-00-x1.jsonl";
const ONLY_PI: &str = r#"{ "sources": ["pi"] }"#;
const AT: &str = "2026-03-01T09:00:00.000Z";

fn claude_line(cwd: &Path, id: &str, number: u32, text: &str) -> String {
    let parent = (number > 1).then(|| format!("u{}", number - 1));
    let line = json!({
        "parentUuid": parent, "cwd": cwd, "sessionId": id, "type": "user", "uuid": format!("u{number}"),
        "message": { "role": "user", "content": text }, "timestamp": format!("2026-03-01T09:0{number}:00.000Z"),
    });
    format!("{line}\n")
}

fn claude(text: &str) -> String {
    claude_line(Path::new("/projects/widget"), "c1", 1, text)
}

fn codex(cwd: &Path, text: &str) -> String {
    let content = [json!({ "type": "input_text", "text": text })];
    [
        ("session_meta", json!({ "id": "x1", "timestamp": AT, "cwd": cwd })),
        ("response_item", json!({ "type": "message", "role": "user", "content": content })),
        ("event_msg", json!({ "type": "user_message", "message": text })),
    ]
    .map(|(kind, payload)| {
        format!("{}\n", json!({ "timestamp": AT, "type": kind, "payload": payload }))
    })
    .concat()
}

/// One session of each agent, none of them archived.
fn three_agents() -> World {
    let world = World::new();
    world.add("p1", &["A walrus in Pi"]);
    world.write_on(
        "2026-03-02",
        CLAUDE,
        &claude("A walrus in Claude. Always use tabs in this project."),
    );
    world.write_on("2026-03-03", CODEX, &codex(Path::new("/projects/widget"), "A walrus in Codex"));
    world
}

fn all_archived() -> World {
    let world = three_agents();
    world.json(&["import"]);
    world
}

fn providers(list: &Value) -> Vec<&str> {
    let mut names: Vec<_> =
        list.as_array().unwrap().iter().map(|it| it["provider"].as_str().unwrap()).collect();
    names.sort_unstable();
    names
}

#[test]
fn every_installed_agent_is_collected_by_default() {
    let world = three_agents();
    assert_eq!(world.json(&["status"])["pending"].as_array().unwrap().len(), 3);
    assert_eq!(providers(&world.json(&["import"])["revisions"]), ["claude", "codex", "pi"]);
    assert_eq!(world.json(&["config", "get", "sources"]), "auto");
    world.json(&["config", "sources", "enable", "codex"]);
    assert_eq!(world.json(&["config", "get", "sources"]), json!(["pi", "claude", "codex"]));
}

#[test]
fn only_the_listed_sources_are_collected() {
    let world = three_agents();
    world.json(&["config", "set", "sources", "pi"]);
    let first = world.json(&["import"]);
    assert_eq!(providers(&first["revisions"]), ["pi"]);
    assert_eq!(first["sourcesOff"], json!(["claude", "codex"]));
    assert_eq!(world.json(&["status"])["pending"], json!([]));

    assert_snapshot!(world.hoarder(&["config", "sources", "enable", "claude"]), @r"
    SOURCE  STATE  INSTALLED  FOLDER
    pi      on     yes        $WORLD/agent/sessions
    claude  on     yes        $WORLD/home/.claude/projects
    codex   off    yes        $WORLD/home/.codex/sessions
    Not installed: gemini, opencode, goose, crush, copilot, cursor, cline, qwen, omp
    Exports, for `hoarder import FILE`: chatgpt, claude-ai, gemini-apps, notebooklm
    `hoarder import` archives the sessions of Claude Code now
    [exit status: 0]
    ");
    assert_eq!(providers(&world.json(&["import"])["revisions"]), ["claude"]);
    assert_snapshot!(world.hoarder(&["import"]), @r"
    2 sessions already archived
    Codex is installed but not archived. To add it, run `hoarder config sources enable codex`
    [exit status: 0]
    ");
    assert_snapshot!(world.hoarder(&["sessions"]), @r"
    SESSION  SOURCE  WRITTEN           MSGS  ~COST  PROJECT  TITLE
    c1       claude  2026-03-01 09:01     1      -  widget   A walrus in Claude. Always use tabs in this project.
    p1       pi      2026-03-01 09:00     1      -  widget   A walrus in Pi
    [exit status: 0]
    ");
}

#[test]
fn a_source_that_is_off_is_no_longer_collected_and_stays_readable() {
    let world = all_archived();
    world.json(&["config", "sources", "disable", "claude", "pi"]);
    assert_eq!(world.json(&["config", "get", "sources"]), json!(["codex"]));
    world.write(CLAUDE, claude("Rewritten"));
    world.add("p2", &["Later"]);
    assert_eq!(world.json(&["import"])["archived"], 0);
    assert_eq!(providers(&world.json(&["search", "walrus"])), ["claude", "codex", "pi"]);
}

#[test]
fn naming_a_source_or_a_file_imports_it_once() {
    let world = three_agents();
    world.write(SETTINGS, ONLY_PI);
    assert_eq!(providers(&world.json(&["import", "--source", "claude"])["revisions"]), ["claude"]);
    world.write("copy.txt", world.read(CODEX));
    world.hoarder(&["import", "--source", "pi", "copy.txt"]).exits(1);
    assert_eq!(providers(&world.json(&["import", "copy.txt"])["revisions"]), ["codex"]);
    assert_eq!(world.read(SETTINGS), ONLY_PI);
}

#[test]
fn neither_an_extra_root_nor_a_project_enables_a_source() {
    let world = World::new();
    world.write(SETTINGS, ONLY_PI);
    let (root, project) = (world.path("mount"), world.path("project"));
    world
        .write("agent/extensions/session-search.json", json!({ "extraRoots": [root] }).to_string());
    world.write("project/.pi/session-hoarder.json", r#"{ "sources": "auto" }"#);
    world.write("mount/c1.jsonl", claude_line(&project, "c1", 1, "Hello"));
    world.write(CODEX, codex(&project, "Hello"));
    let import =
        world.run(world.command(HOARDER, &["import", "--json"]).current_dir(project)).json();
    assert_eq!(import["archived"], 0);
    assert!(import["skips"][0]["message"].as_str().unwrap().contains("sources enable claude"));
}

#[test]
fn a_projects_opt_out_holds_for_every_agent() {
    let (world, off) = (World::new(), r#"{ "enabled": false }"#);
    world.write("project/.pi/session-hoarder.json", off);
    world.write(CLAUDE, claude_line(&world.path("project"), "c1", 1, "Private"));
    world.write(CODEX, codex(&world.path("project"), "Private"));
    world.json(&["config", "set", "sources", "claude,codex"]);
    for import in [&["import"][..], &["import", CLAUDE, CODEX]] {
        let import = world.json(import);
        assert_eq!([&import["archived"], &import["skipped"]], [0, 2]);
    }
}

fn with_bucket(sources: &Value) -> World {
    let world = three_agents();
    let bucket = json!({ "targetId": "backup", "bucket": "b", "region": "r", "endpoint": "http://127.0.0.1:9", "profile": "absent" });
    world.write(
        SETTINGS,
        json!({ "sources": sources, "storageTarget": "s3", "s3": bucket, "autoPull": false })
            .to_string(),
    );
    world
}

#[test]
fn collecting_a_source_says_whether_it_is_uploaded() {
    let world = with_bucket(&json!(["pi"]));
    let said = |args: &[&str]| world.hoarder(args).exits(0).to_string();
    assert!(said(&["import", "--source", "claude"]).contains("`hoarder storage allow claude`"));
    assert!(said(&["import", CODEX]).contains("`hoarder storage allow codex`"));
    assert!(said(&["config", "sources", "enable", "codex"]).contains("Codex stay local"));
    world.json(&["storage", "allow", "claude"]);
    assert!(said(&["config", "sources", "auto"]).contains("Claude Code are uploaded to"));
}

#[test]
fn status_and_sync_say_what_stays_local_and_call_the_bucket_no_more_than_it_is() {
    let world = with_bucket(&json!("auto"));
    world.json(&["storage", "deny", "pi"]);
    for command in ["sync", "status"] {
        let said = world.hoarder(&[command]).exits(0).to_string();
        assert!(said.contains("of Codex stays local; `hoarder storage allow codex`"), "{said}");
        assert!(!said.contains("up to date"), "{said}");
    }
    assert_eq!(providers(&world.json(&["status"])["s3"]["local"]), ["claude", "codex", "pi"]);
    assert_eq!(world.json(&["sync"])["local"][2]["denied"], true);
}

#[test]
fn a_script_names_its_sources_and_a_denial_outlasts_it() {
    let world = with_bucket(&json!(["pi"]));
    let agreed = |flags: &[&str]| world.json(&[&["storage"], flags].concat())["sources"].take();
    assert_eq!(agreed(&["s3", "--yes"]), json!(["pi"]));
    world.json(&["config", "sources", "auto"]);
    assert_eq!(agreed(&["s3"]), json!(["pi"]));
    assert_eq!(agreed(&["s3", "--sources", "claude,codex"]), json!(["claude", "codex"]));
    assert_eq!(agreed(&["deny", "codex"]), json!(["claude"]));
    assert_eq!(agreed(&["s3", "--bucket", "other", "--yes"]), json!(["claude"]));
    world.hoarder(&["storage", "allow", "nobody"]).exits(2);

    let refusal = World::new().hoarder(&["storage", "allow", "pi"]).exits(2).to_string();
    assert!(refusal.contains("`hoarder storage s3`"), "{refusal}");
}

#[test]
fn the_variables_select_the_folders_and_auto_follows_what_is_installed() {
    let world = World::new();
    world.json(&["config", "sources", "auto"]);
    let import = || {
        let mut command = world.command(HOARDER, &["import", "--json"]);
        world.run(command.env("CLAUDE_CONFIG_DIR", "c").env("CODEX_HOME", "~/x")).json()
    };
    world.write("c/projects/-projects-widget/c1.jsonl", claude("Hello"));
    assert_eq!(providers(&import()["revisions"]), ["claude"]);
    world.write("home/x/sessions/rollout-x1.jsonl", codex(Path::new("/w"), "Hello"));
    assert_eq!(providers(&import()["revisions"]), ["codex"]);
}

#[cfg(unix)]
#[test]
fn what_cannot_be_read_or_told_is_skipped_with_its_reason() {
    let world = all_archived();
    world.write("home/.claude/projects/-x/notes.jsonl", "{}\n");
    world.write("home/.claude/projects/-x/sessions-index.json", "{}\n");
    // Unlike a mode, this stops root too.
    std::os::unix::fs::symlink("knot", world.path("home/.claude/projects/knot")).unwrap();
    let import = world.json(&["import", "--explain-skips"]);
    assert_eq!([&import["unchanged"], &import["skipped"], &import["failed"]], [3, 3, 0]);
    assert!(world.hoarder(&["import"]).to_string().contains("knot: it cannot be read"));
}

#[test]
fn a_session_grows_by_its_new_bytes_and_returns_to_its_own_agent() {
    let world = all_archived();
    let more = claude_line(Path::new("/projects/widget"), "c1", 2, "An ibis");
    world.write(CLAUDE, world.read(CLAUDE) + &more);
    assert_eq!(world.json(&["import"])["addedBytes"], more.len());
    assert_eq!(world.json(&["search", "ibis"])[0]["entryId"], "u2");

    let texts = [CLAUDE, CODEX].map(|file| world.read(file));
    // As on another machine, which has neither the files nor any note of where they were.
    for folder in ["home/.claude", "home/.codex", &format!("{ARCHIVE}/cache")] {
        fs::remove_dir_all(world.path(folder)).unwrap();
    }
    world.json(&["restore", "--all"]);
    assert_eq!([CLAUDE, CODEX].map(|file| world.read(file)), texts);
    assert_eq!(world.json(&["import"])["unchanged"], 3);

    world.write(CLAUDE, "mine");
    assert_eq!(world.json(&["restore", "claude:c1"])["placement"], "beside");
    assert_eq!(world.read(CLAUDE), "mine");
    let copy = world.json(&["restore", "codex:x1", "--to", "out"]);
    let copy = copy["path"].as_str().unwrap();
    assert!(Path::new(copy).starts_with(world.path("out")));
    assert_eq!(world.read(copy), texts[1]);
}

#[test]
fn every_reading_command_takes_another_agents_session() {
    let world = all_archived();
    assert_eq!(providers(&world.json(&["search", "walrus", "--source", "codex"])), ["codex"]);
    assert_eq!(providers(&world.json(&["grep", "*walrus*", "--source", "claude"])), ["claude"]);
    assert_eq!(world.json(&["stats", "--source", "codex"])["messages"], 1);
    assert_eq!(world.json(&["show", CODEX])["title"], "A walrus in Codex");
    world.json(&["memory", "learn", "claude:c1"]);
    assert_eq!(providers(&world.json(&["memory", "recall", "tabs", "--all-projects"])), ["claude"]);
}

#[test]
fn one_id_in_two_agents_is_two_sessions() {
    let world = all_archived();
    let own = world.archive("c1", &["Pi's own"]);
    let error = world.hoarder(&["log", "c1", "--json"]).exits(2).json().to_string();
    assert!(error.contains("claude:c1") && error.contains("pi:c1"), "{error}");

    let more = claude_line(Path::new("/projects/widget"), "c1", 2, "An ibis");
    world.write(CLAUDE, world.read(CLAUDE) + &more);
    world.json(&["import"]);
    assert_eq!(world.json(&["purge", "claude:c1", "--yes"])["objects"], 2);
    assert_eq!(world.json(&["import"])["skipped"], 1);
    assert_eq!(providers(&world.json(&["search", "walrus"])), ["codex", "pi"]);
    assert_eq!(world.hoarder(&["cat", "c1"]).exits(0).output.stdout, own.as_bytes());
    world.json(&["verify"]);
}

#[test]
fn hoarders_own_files_do_not_make_pi_installed() {
    let world = World::new();
    world.write(CLAUDE, claude("Hello"));
    world.json(&["config", "sources", "enable", "claude"]);
    world.json(&["import"]);
    let installed = || world.json(&["config", "sources", "list"])["sources"][0]["installed"].take();
    assert_eq!(installed(), false);
    world.write("agent/auth.json", "{}");
    assert_eq!(installed(), true);
}

#[test]
fn errors_name_another_agents_session_by_its_id() {
    let world = all_archived();
    let catalog = |folder: &str| {
        let projects = fs::read_dir(world.path(format!("{ARCHIVE}/{folder}"))).unwrap();
        let mut files = projects.flat_map(|it| fs::read_dir(it.unwrap().path()).unwrap());
        let is_claudes = |path: &Path| path.to_str().unwrap().contains("claude-c1~");
        files.find_map(|it| Some(it.unwrap().path()).filter(|it| is_claudes(it))).unwrap()
    };
    fs::write(catalog("catalog"), "{").unwrap();
    fs::remove_file(catalog("history")).unwrap();

    for command in [&["restore", "--all"][..], &["verify"], &["sessions"], &["index", "rebuild"]] {
        let said = world.hoarder(command).to_string();
        assert!(said.contains("claude:c1") && !said.contains("claude-c1~"), "{said}");
    }
    assert_eq!(world.hoarder(&["restore", "--all", "--json"]).json()["failures"][0]["id"], "c1");
    let affected = &world.hoarder(&["verify", "--json"]).json()["damage"][0]["affects"][0];
    assert_eq!([&affected["provider"], &affected["id"]], ["claude", "c1"]);
}

/// Writes a ChatGPT export with the conversations `g1` and `g2`.
fn write_export(world: &World) {
    let conversation = |id: &str| {
        let content = json!({ "content_type": "text", "parts": [format!("A walrus in {id}")] });
        let message = json!({ "author": { "role": "user" }, "content": content });
        let mapping = json!({ "n1": { "id": "n1", "parent": null, "message": message } });
        json!({ "title": id, "create_time": 1_772_355_600, "mapping": mapping, "id": id })
    };
    world.write("conversations.json", json!([conversation("g1"), conversation("g2")]).to_string());
}

#[test]
fn the_sources_that_are_off_or_absent_take_one_line() {
    let world = three_agents();
    world.write(SETTINGS, ONLY_PI);
    let said = world.hoarder(&["import"]).exits(0).to_string();
    let advice = "Claude Code and Codex are installed but not archived. To add them, run `hoarder \
                  config sources enable claude codex`";
    assert!(said.contains(advice), "{said}");
    let said = world.hoarder(&["import", "--source", "goose"]).exits(1).to_string();
    assert!(said.contains("Goose has no session folder here"), "{said}");
}

#[test]
fn an_export_is_never_on() {
    let world = World::new();
    for command in [
        &["config", "sources", "enable", "chatgpt"][..],
        &["config", "sources", "disable", "chatgpt"],
        &["config", "set", "sources", "pi,notebooklm"],
        &["import", "--source", "claude-ai"],
    ] {
        let said = world.hoarder(command).exits(2).to_string();
        assert!(said.contains("is read from an export") && said.contains("import FILE"), "{said}");
    }
    world.write(SETTINGS, r#"{ "sources": ["pi", "chatgpt"] }"#);
    assert_eq!(world.json(&["status"])["sources"], json!(["pi"]));
    let mut sources = world.json(&["config", "sources", "list"])["sources"].take();
    sources.as_array_mut().unwrap().retain(|it| it["export"] == true && it["enabled"] == false);
    assert_eq!(providers(&sources), ["chatgpt", "claude-ai", "gemini-apps", "notebooklm"]);
}

#[test]
fn an_exports_sessions_stay_local_until_they_are_allowed() {
    for sources in [json!("auto"), json!(["pi", "chatgpt"])] {
        let world = with_bucket(&sources);
        write_export(&world);
        let said = |args: &[&str]| world.hoarder(args).exits(0).to_string();
        let hint = "ChatGPT stay local; `hoarder storage allow chatgpt`";
        assert!(said(&["import", "conversations.json"]).contains(hint));
        assert!(said(&["storage", "s3", "--yes"]).contains(hint));
        world.json(&["storage", "deny", "pi,claude,codex"]);
        for command in [&["status"][..], &["sync"], &["config", "sources"]] {
            assert!(said(command).contains(hint), "{command:?}");
        }
        assert_eq!(world.json(&["status"])["s3"]["waiting"]["sessions"], 0);
        assert_eq!(world.json(&["storage", "allow", "chatgpt"])["sources"], json!(["chatgpt"]));
        assert_eq!(world.json(&["status"])["s3"]["waiting"]["sessions"], 2);
    }
}

#[test]
fn no_message_gives_a_path_inside_a_file() {
    let world = World::new();
    write_export(&world);
    world.json(&["import", "conversations.json"]);
    let remains = world.json(&["purge", "g1", "--dry-run"])["remains"].take();
    assert_eq!(remains["files"], json!([]));
    assert_eq!(remains["containers"], json!([world.path("conversations.json")]));
    let purge = world.hoarder(&["purge", "g1", "--yes"]).exits(0).to_string();
    assert!(purge.contains("may hold other sessions too") && !purge.contains(".json/"), "{purge}");
    let import = world.hoarder(&["import", "conversations.json", "--explain-skips"]).to_string();
    assert!(import.contains("1 session skipped") && !import.contains(".json/"), "{import}");
    assert!(import.contains(" in $WORLD/conversations.json: blocked by a purge"), "{import}");
}

#[test]
fn restoring_many_sessions_of_gemini_warns_once() {
    let world = World::new();
    for id in ["aaaaaaaa", "bbbbbbbb", "cccccccc"] {
        let header = json!({ "sessionId": id, "projectHash": "0".repeat(64), "startTime": AT, "lastUpdated": AT });
        let prompt =
            json!({ "id": "m1", "timestamp": AT, "type": "user", "content": [{ "text": id }] });
        let file = format!("home/.gemini/tmp/widget/chats/session-2026-03-01T09-00-{id}.jsonl");
        world.write(file, format!("{header}\n{prompt}\n"));
    }
    world.json(&["import"]);
    fs::remove_dir_all(world.path("home/.gemini")).unwrap();
    let said = world.hoarder(&["restore", "--all"]).exits(0).to_string();
    assert_eq!(said.matches("over 30 days old").count(), 1, "{said}");
    assert!(said.contains("3 sessions of Gemini CLI"), "{said}");
}

#[test]
fn a_restore_names_the_file_that_still_has_the_session_inside() {
    let world = World::new();
    let prompt = json!({ "id": "m1", "timestamp": AT, "type": "user", "content": "Hello" });
    let chat = json!({ "sessionId": "aaaaaaaa", "projectHash": "0".repeat(64), "startTime": AT, "lastUpdated": AT, "messages": [prompt] });
    let file = "home/.gemini/tmp/widget/chats/session-2026-03-01T09-00-aaaaaaaa.json";
    world.write(file, chat.to_string());
    world.json(&["import"]);
    let said = world.hoarder(&["restore", "aaaaaaaa"]).exits(0).to_string();
    assert!(said.contains(&format!("The session is still in $WORLD/{file}\n")), "{said}");
}

#[cfg(target_os = "linux")]
#[test]
fn the_wizard_asks_about_an_export_that_has_sessions() {
    use std::io::Write;

    let world = with_bucket(&json!(["pi"]));
    write_export(&world);
    world.json(&["import", "conversations.json"]);
    let (mut user, terminal) = crate::pty::terminal();
    let mut wizard = world.command(HOARDER, &["storage", "s3", "--json"]);
    wizard.stdin(terminal.try_clone().unwrap()).stderr(terminal);
    // "Do not encrypt", "Upload them", "Save without a test", and the end of input for any further question.
    user.write_all(b"3\n2\n2\n\x04").unwrap();
    assert_eq!(world.run(&mut wizard).json()["sources"], json!(["pi", "chatgpt"]));
}
