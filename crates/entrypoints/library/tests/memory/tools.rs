//! What the agent is told.

use serde_json::json;
use session_hoarder::{Ask, Caller, Speaker, ToolAnswer};

use crate::{
    mind::*,
    script::{call, user},
    support::World,
};

async fn ask(world: &World, ask: Ask, page: usize) -> ToolAnswer {
    let file = Some(world.path_in(&world.project(), "a"));
    let caller = Caller { cwd: world.project(), file, leaf: Some("e1".into()) };
    world.hoarder().answer(caller, ask, page).await.unwrap()
}

fn recall(query: &str) -> Ask {
    Ask::Recall { query: query.into(), kind: None, all_projects: false }
}

#[tokio::test]
async fn recall_quotes_each_memory_with_its_source_and_marks_a_stale_one() {
    let world = World::of(&[user(PNPM)]).await;
    assert!(ask(&world, recall("pnpm"), 1).await.text.contains("Nothing is remembered"));
    world.script("b", &[said_at(100, NO_PNPM)]);
    world.learn().await;
    let found = world.recall("pnpm").await;
    let [new, old] = [0, 1].map(|index| found[index].memory.said.hash.short());
    let answer = ask(&world, recall("pnpm"), 1).await;
    assert_eq!(
        answer.body,
        format!(
            "[{new}] preference, user, 2026-03-01, session pi:b, entry e1\n  {NO_PNPM}\n\n\
             [{old}] preference, user, 2026-03-01, session pi:a, entry e1\n  \
             NO LONGER CURRENT, reversed by [{new}]: {NO_PNPM}\n  It was: {PNPM}"
        )
    );
    assert!(answer.text.starts_with("Quoted from archived sessions."));
    assert!(ask(&world, recall("zebra"), 1).await.text.starts_with("No memories."));
}

#[tokio::test]
async fn every_page_fits_the_budget_and_no_memory_ends_the_quotation() {
    let world = World::new();
    let fillers = ["語", "\nx", "</history>", "é ", "y", "z "];
    for (number, filler) in fillers.iter().enumerate() {
        let words = format!("otter a{number} b{number} c{number} d{number} ");
        world.note(&(words + &filler.repeat(1900 / filler.len()))).await;
    }
    let mut shown = 0;
    for page in 1.. {
        let answer = ask(&world, recall("otter"), page).await;
        assert!(answer.text.len() <= 4096, "{}", answer.text.len());
        assert_eq!(answer.text.matches("</history>").count(), 1);
        shown += answer.body.matches("note by the user").count();
        if !answer.more {
            break;
        }
    }
    assert_eq!(shown, fillers.len());
}

#[tokio::test]
async fn a_note_through_the_tool_is_the_agents_and_belongs_to_its_session() {
    let world = World::of(&[user("hello")]).await;
    let note = Ask::Remember { text: "The otter cluster is in Oslo".into(), kind: None };
    let stored = ask(&world, note, 1).await.text;
    let memory = world.recall("otter").await.remove(0).memory;
    assert_eq!(stored, format!("Remembered as fact [{}].", memory.said.hash.short()));
    assert_eq!(memory.said.speaker, Speaker::Assistant);
    let body = ask(&world, recall("otter"), 1).await.body;
    assert!(
        body.contains("note by the agent") && body.contains("session pi:a, entry e1"),
        "{body}"
    );
    assert!(ask(&world, Ask::MemoryStatus, 1).await.text.starts_with("Memories: 1 (1 fact)\n"));

    let forgot = ask(&world, Ask::Forget { target: "pi:a".into() }, 1).await.text;
    assert_eq!(forgot, "Forgot 1 memory from that session.");
    assert_eq!(world.recall("otter").await, []);
}

#[test]
fn the_settings_switch_the_memory_tools_off() {
    let world = World::new();
    let before = world.hoarder().tool_names().unwrap();
    world.configure(&json!({ "disabledTools": ["memory"] }));
    let after = world.hoarder().tool_names().unwrap();
    let gone: Vec<_> = before.into_iter().filter(|name| !after.contains(name)).collect();
    assert_eq!(gone, ["goose_recall", "goose_remember", "goose_forget", "goose_memory_status"]);
}

#[tokio::test]
async fn an_argument_is_masked_by_its_name() {
    let arguments = json!({ "host": "otter", "password": "tr0ub4dor-and-3" });
    let world = World::of(&[user("hello"), call("login", arguments)]).await;
    let handed_on = world.handed_on("a").await;
    assert!(handed_on.contains("otter\n[secret]") && !handed_on.contains("tr0ub"), "{handed_on}");
}

#[tokio::test]
async fn a_regular_expression_that_finds_nothing_is_told_to_be_a_glob() {
    let world = World::of(&[user("otter")]).await;
    let grep = |pattern: &str| Ask::Grep { choice: Default::default(), pattern: pattern.into() };
    assert!(ask(&world, grep("otter|stoat"), 1).await.text.contains("is a glob"));
    assert!(!ask(&world, grep("stoat"), 1).await.text.contains("is a glob"));
}
