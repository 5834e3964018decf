//! Text that a rewrite removed goes to no model, title, summary or memory.

use serde_json::{Value, json};
use session_hoarder::{Ask, Browse, Caller, ImportOptions, Standing, Within};

use crate::{
    helpers::{mentions, remove},
    mind::*,
    script::*,
    support::{World, append, write},
};

/// No rule could recognise it.
const WORD: &str = "swordfish";
const LEAK: &str = "Always log in to otter with swordfish.";
const CLEAN: &str = "Always log in to otter with the vault.";

#[track_caller]
fn assert_clean(text: &str) {
    assert!(!text.contains(WORD), "{text}");
}

/// The titles that a person is shown, by each route.
async fn titles(world: &World) -> Vec<String> {
    let hoarder = world.hoarder();
    let glance = hoarder.sessions_at_a_glance().await.unwrap().into_values().map(|it| it.title);
    let details = hoarder.session_details().await.unwrap().into_values().map(|it| it.0.title);
    let recent = hoarder.recent(Within::default(), 9).await.unwrap().0.into_iter();
    let listed = hoarder.browse(Browse { limit: 9, ..Browse::default() }).await.unwrap().sessions;
    let sessions = recent.chain(listed.into_iter().map(|it| it.session));
    let mut titles: Vec<_> =
        glance.chain(details).chain(sessions.map(|it| it.title)).flatten().collect();
    titles.sort();
    titles.dedup();
    titles
}

async fn learned(entries: &[Value]) -> World {
    let world = World::of(entries).await;
    world.learn().await;
    assert!(world.handed_on("a").await.contains(WORD));
    world
}

#[tokio::test]
async fn an_edited_prompt_is_handed_on_only_as_it_now_is() {
    let entries = |first| [vec![user(first)], vec![user("otter again"); 6]].concat();
    let world = learned(&entries(LEAK)).await;
    world.script("a", &entries(CLEAN));
    world.import().await;

    assert_clean(&world.handed_on("a").await);
    assert!(world.within_session("a").await.iter().all(|answer| answer.contains("the vault")));
    assert_eq!(world.recalled("").await, [CLEAN]);
    assert!(!mentions(&world.archive().join("cache/memories"), WORD));
    assert_eq!(titles(&world).await, [CLEAN]);
    assert_eq!(world.sql("SELECT title FROM sessions"), [CLEAN]);
    assert_eq!(world.conversation("a").await.title().unwrap(), CLEAN);

    assert_eq!(world.hits(WORD).await[0].standing, Standing::Replaced);
    assert_eq!(world.conversation("a").await.steps[0].entry.text(), LEAK);
}

#[tokio::test]
async fn deleted_lines_of_every_kind_are_not_handed_on() {
    let entries = [
        user(LEAK),
        call("read", json!({ "path": "otter/swordfish" })),
        result("read", LEAK),
        json!({ "type": "session_info", "name": LEAK }),
        json!({ "type": "context_edit", "targetId": "e6", "replacement": { "content": LEAK } }),
        user("otter edited"),
        user("otter stays"),
    ];
    let world = learned(&entries).await;
    world.lines("a", &tree(&entries)[5..].concat());
    world.import().await;
    let handed_on = world.handed_on("a").await;
    assert_clean(&handed_on);
    assert!(handed_on.contains("otter stays"), "{handed_on}");
    assert_eq!(titles(&world).await, ["otter edited"]);
    assert_eq!(world.sql("SELECT value FROM facts"), [""; 0]);
    assert_eq!(world.hoarder().export("a", true).await.unwrap().removed, 5);
}

#[tokio::test]
async fn a_command_that_claude_code_wrote_apart_from_its_output_can_be_edited() {
    let world = World::new();
    let line = |uuid, text: String| {
        let message = json!({ "role": "user", "content": text });
        let line = json!({ "type": "user", "uuid": uuid, "sessionId": "c", "cwd": world.project(), "timestamp": time(1), "message": message });
        format!("{line}\n")
    };
    let path = world.home.join(".claude/projects/widget/c.jsonl");
    for command in [LEAK, CLEAN] {
        let input = line("e1", format!("<bash-input>{command}</bash-input>"));
        write(&path, input + &line("e2", "<bash-stdout>welcome</bash-stdout>".into()));
        let options = ImportOptions { paths: vec![path.clone()], ..ImportOptions::default() };
        world.hoarder().import(options).await.unwrap();
    }
    let handed_on = world.handed_on("c").await;
    assert_clean(&handed_on);
    assert!(handed_on.contains(CLEAN), "{handed_on}");
    assert_eq!(world.hits("welcome").await[0].snippet.text, "welcome");
}

#[tokio::test]
async fn a_fact_follows_its_edited_call() {
    let entries = |path| [user("otter"), call("read", json!({ "path": path })), result("read", "")];
    let world = World::of(&entries(WORD)).await;
    world.checkpoint(&world.script("a", &entries("notes"))).await;
    assert_eq!(world.sql("SELECT value FROM facts"), ["notes"]);
}

#[tokio::test]
async fn the_sidecar_of_an_edited_result_is_withheld() {
    let world = World::new();
    let details = json!({ "details": { "fullOutputPath": world.spill(1, LEAK) } });
    for text in [LEAK, CLEAN] {
        let entries = [user("otter"), result_with("bash", text, details.clone())];
        world.checkpoint(&world.script("a", &entries)).await;
    }
    let handed_on = world.handed_on("a").await;
    assert_clean(&handed_on);
    assert!(handed_on.contains(CLEAN), "{handed_on}");
}

#[tokio::test]
async fn a_copy_is_not_handed_on_whichever_session_was_cleaned() {
    for cleaned in ["a", "b"] {
        let world = World::new();
        let entries = |first| [user(first), user("otter stays")];
        let parent = world.script("a", &entries(LEAK));
        world.fork(&parent, "b", &entries(LEAK));
        world.learn().await;
        match cleaned {
            "a" => world.script("a", &entries(CLEAN)),
            _ => world.fork(&parent, "b", &entries(CLEAN)),
        };
        world.import().await;
        for session in ["a", "b"] {
            assert_clean(&world.handed_on(session).await);
        }
        assert!(world.within_session(cleaned).await[2].contains(CLEAN));
        assert_eq!(titles(&world).await, [CLEAN, "otter stays"]);
    }
}

#[tokio::test]
async fn an_entry_that_only_got_another_id_is_still_seen() {
    let world = World::of(&[user(LEAK)]).await;
    world.checkpoint(&world.script("a", &[with(user(LEAK), json!({ "id": "e2" }))])).await;
    assert!(world.within_session("a").await.iter().all(|answer| answer.contains(WORD)));
}

#[tokio::test]
async fn a_note_goes_with_the_entry_at_which_it_was_stored() {
    let entries = |text| [user("otter"), call("goose_remember", json!({ "text": text }))];
    let world = World::of(&entries(LEAK)).await;
    let file = Some(world.path_in(&world.project(), "a"));
    let caller = Caller { cwd: world.project(), file, leaf: Some("e2".into()) };
    let note = Ask::Remember { text: LEAK.into(), kind: None };
    world.hoarder().answer(caller, note, 1).await.unwrap();
    world.checkpoint(&world.script("a", &entries(CLEAN))).await;
    assert_eq!(world.recall("").await, []);
}

#[tokio::test]
async fn memories_are_learned_again_though_the_old_revision_and_the_index_are_gone() {
    let world = learned(&[user(LEAK)]).await;
    world.checkpoint(&world.script("a", &[user(CLEAN)])).await;
    remove(&world.segment("a", 1).await);
    remove(&world.index_file());
    assert_eq!(world.recalled("").await, [CLEAN]);
}

#[tokio::test]
async fn an_index_that_cannot_catch_up_gives_nothing_of_a_rewritten_session() {
    let world = learned(&[user(LEAK)]).await;
    let refuse =
        "CREATE TRIGGER refuse BEFORE UPDATE ON session BEGIN SELECT RAISE(FAIL, 'no'); END";
    world.database().execute_batch(refuse).unwrap();
    world.checkpoint(&world.script("a", &[user(CLEAN)])).await;
    assert_clean(&world.handed_on("a").await);
}

/// Parser 4 kept the first prompt for the whole session, and took the title from it.
fn as_of_parser_4(world: &World, title: &str) {
    let sql = format!(
        "DROP INDEX entry_removed; UPDATE pass SET parser = 4;
         UPDATE session SET title = '{title}', mark = json_set(mark, '$.parser', 4);
         UPDATE progress SET state = json_set(
             json_remove(state, '$.files[0].first_prompt', '$.files[1].first_prompt'),
             '$.first_prompt', '{title}')"
    );
    world.database().execute_batch(&sql).unwrap();
}

#[tokio::test]
async fn an_older_index_gives_no_removed_title_even_if_its_rows_cannot_be_made_again() {
    for is_readable in [true, false] {
        let world = World::of(&[user(LEAK)]).await;
        world.checkpoint(&world.script("a", &[user(CLEAN)])).await;
        as_of_parser_4(&world, LEAK);
        if !is_readable {
            remove(&world.segment("a", 1).await);
        }
        assert_eq!(titles(&world).await, [CLEAN]);
        assert_clean(&world.handed_on("a").await);
    }
}

#[tokio::test]
async fn older_rows_that_go_on_keep_their_title() {
    let world = World::of(&[user(PNPM)]).await;
    as_of_parser_4(&world, PNPM);
    let path = world.path_in(&world.project(), "a");
    append(&path, &tree(&[user(PNPM), user(LOCKFILE)])[1]);
    let index = world.index_file().with_extension("aside");
    std::fs::copy(world.index_file(), &index).unwrap();
    world.checkpoint(&path).await;
    std::fs::rename(&index, world.index_file()).unwrap();
    remove(&path);
    remove(&world.segment("a", 1).await);
    assert_eq!(world.find("lockfile").await, ["a/e2"]);
    assert_eq!(titles(&world).await, [PNPM]);
}

#[tokio::test]
async fn a_project_database_keeps_no_trace() {
    let world = World::new();
    let padding = " padding".repeat(5000);
    for text in [format!("{padding} {LEAK} {padding}"), CLEAN.into()] {
        world.checkpoint(&world.script("a", &[user(&text)])).await;
        world.hoarder().write_project_database(world.project()).await.unwrap();
    }
    let folder = world.project().join(".pi");
    assert!(mentions(&folder, CLEAN) && !mentions(&folder, WORD));
}

#[tokio::test]
async fn a_file_that_was_moved_and_edited_between_two_imports_counts_as_edited() {
    let world = learned(&[user(LEAK)]).await;
    let file = world.script("a", &[user(CLEAN)]);
    let moved = file.parent().unwrap().with_file_name("--new--").join(file.file_name().unwrap());
    write(&moved, std::fs::read(&file).unwrap());
    std::fs::remove_file(file).unwrap();
    world.import().await;
    assert_clean(&world.handed_on("a").await);
    assert_eq!(world.recalled("").await, [CLEAN]);
}

#[tokio::test]
async fn an_error_that_was_edited_in_the_parent_is_not_handed_on_from_a_fork() {
    let entries = |error: &str| {
        let message = json!({ "role": "assistant", "content": [], "errorMessage": error });
        [user("otter stays"), json!({ "type": "message", "message": message })]
    };
    let world = World::new();
    let parent = world.script("a", &entries(LEAK));
    world.fork(&parent, "b", &entries(LEAK));
    world.learn().await;
    assert!(world.handed_on("b").await.contains(WORD));
    world.script("a", &entries(CLEAN));
    world.import().await;
    assert_clean(&world.handed_on("b").await);
}
