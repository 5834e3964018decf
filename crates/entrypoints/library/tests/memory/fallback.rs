//! The user's own sentences, when no memory fits.

use session_hoarder::{Ask, MemoryKind, Recall};

use crate::{
    mind::*,
    script::{reply, user},
    support::{World, write},
};

const REMARK: &str = "The otter backend is in the next folder.";

async fn world() -> World {
    let prompt = format!("Look at the logs. {REMARK}");
    let world = World::of(&[user(&prompt), reply("The otter is asleep."), user(PNPM)]).await;
    world.learn().await;
    world
}

#[tokio::test]
async fn only_the_users_matching_sentence_is_given_and_it_is_marked() {
    let world = world().await;
    let found = world.recall("where is the otter backend").await;
    assert_eq!(texts(&found), [REMARK]);
    assert!(found[0].memory.is_fallback());
    assert_eq!(found[0].memory.said.entry.as_deref(), Some("e1"));
    let ask = Ask::Recall { query: "otter".into(), kind: None, all_projects: false };
    let answer = world.ask(ask).await;
    assert!(answer.contains("] quote, user") && answer.contains("not a standing rule"), "{answer}");

    assert_eq!(world.recalled("").await, [PNPM]);
    assert_eq!(world.recall_in(&world.folder("other"), "otter").await, []);
    let facts = Recall { kind: Some(MemoryKind::Fact), ..Recall::of("otter") };
    assert_eq!(world.hoarder().recall(facts).await.unwrap().memories, []);
}

#[tokio::test]
async fn a_memory_with_every_word_is_the_whole_answer() {
    let world = world().await;
    world.note("The otter is shy").await;
    assert_eq!(world.recalled("otter").await, ["The otter is shy"]);
    assert_eq!(world.recalled("otter backend").await, [REMARK, "The otter is shy"]);
}

#[tokio::test]
async fn there_are_at_most_five_and_secrets_are_masked() {
    let token = format!("ghp_{}", "a1".repeat(18));
    let prompts = (0..8).map(|number| user(&format!("The otter k{number} logs in with {token}")));
    let world = World::of(&prompts.collect::<Vec<_>>()).await;
    world.learn().await;
    let found = world.recalled("otter").await;
    assert!(found.len() == 5 && found.iter().all(|text| text.ends_with("[secret]")), "{found:?}");
    assert_eq!(world.recall(&token).await, []);
}

#[tokio::test]
async fn a_sentence_can_be_forgotten_by_its_hash() {
    let world = world().await;
    let hash = world.hash("otter").await;
    assert_eq!(world.hoarder().forget(&hash[..12]).await.unwrap().hashes.len(), 1);
    assert_eq!(world.recall("otter").await, []);
    assert_eq!(world.recalled("logs").await, ["Look at the logs."]);
}

#[tokio::test]
async fn forgetting_a_sentence_covers_its_repeats() {
    let world = world().await;
    world.script("b", &[user("Otter backend is in the next folder")]);
    world.learn().await;
    let hash = world.hash("otter").await;
    assert_eq!(world.hoarder().forget(&hash).await.unwrap().hashes.len(), 2);
    assert_eq!(world.recall("otter").await, []);
}

#[tokio::test]
async fn a_forgotten_sessions_sentences_do_not_come_back_through_its_fork() {
    let world = World::new();
    let parent = world.script("a", &[user(REMARK)]);
    world.fork(&parent, "b", &[user(REMARK), user("The otter has a new pond.")]);
    world.learn().await;
    world.hoarder().forget("pi:a").await.unwrap();
    assert_eq!(world.recalled("otter").await, ["The otter has a new pond."]);

    let preview = world.hoarder().preview_purge("pi:a").await.unwrap();
    world.hoarder().purge(preview).await.unwrap();
    assert!(!world.recalled("otter").await.contains(&REMARK.to_owned()));
}

#[tokio::test]
async fn nothing_comes_from_a_hidden_entry_a_deleted_session_or_an_opted_out_project() {
    let hidden = World::of(&[user(REMARK), hiding("e1")]).await;
    hidden.learn().await;
    assert_eq!(hidden.recall("otter").await, []);

    let deleted = world().await;
    deleted.hoarder().delete("a", None).await.unwrap();
    assert_eq!(deleted.recall("otter").await, []);

    let opted_out = world().await;
    write(&opted_out.project().join(".pi/session-hoarder.json"), r#"{"enabled": false}"#);
    assert_eq!(opted_out.recall("otter").await, []);
}

#[tokio::test]
async fn lines_of_a_log_or_of_an_http_message_are_not_quoted() {
    let said = ["The otter fails at 20:37:05 each day", "Server: the otter is down"];
    let pasted = [
        "20:37:05.990581 http.c:849 => Send header. otter",
        "2026-01-19T02:12:07Z otter started",
        "2026/01/19 02:12:07 otter stopped",
        "GET /otter HTTP/1.1",
        "HTTP/2 401 otter",
        "User-Agent: otter/2.1",
        "host: otter",
    ];
    let world = World::of(&[user(&[&said[..], &pasted].concat().join("\n"))]).await;
    world.learn().await;
    let mut found = world.recalled("otter").await;
    found.sort();
    assert_eq!(found, [said[1], said[0]]);
}
