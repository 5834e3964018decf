//! What was archived before a project opted out goes to no model.

use std::path::PathBuf;

use session_hoarder::{Ask, MemoryKind};

use crate::{
    helpers::remove,
    script::user,
    support::{World, write},
};

/// A world with a session, a memory and a note in [`World::project`], and that project's settings.
async fn world() -> (World, PathBuf) {
    let world = World::of(&[user("Always feed the otter some swordfish.")]).await;
    world.learn().await;
    world.note("The otter likes swordfish").await;
    let settings = world.project().join(".pi/session-hoarder.json");
    (world, settings)
}

async fn answers(world: &World) -> Vec<String> {
    [world.across_sessions().await, world.within_session("a").await].concat()
}

#[tokio::test]
async fn no_tool_gives_it_until_the_project_opts_in_again() {
    for setting in [r#"{"enabled": false}"#, r#"{"enabled": "no"}"#, "{"] {
        let (world, settings) = world().await;
        write(&settings, setting);
        for answer in answers(&world).await {
            assert!(!answer.contains("swordfish"), "{setting}: {answer}");
            assert!(answer.contains("opted out") || answer.contains("Which of these"), "{answer}");
        }
        assert_eq!(world.recall("otter").await, []);
        assert!(world.ask(Ask::MemoryStatus).await.starts_with("Memories: 0"));
        assert_eq!(world.find("swordfish").await, ["a/e1"]);

        remove(&settings);
        for answer in answers(&world).await {
            assert!(answer.contains("swordfish") && !answer.contains("opted out"), "{answer}");
        }
        assert_eq!(world.recall("otter").await.len(), 2);
    }
}

#[tokio::test]
async fn it_takes_no_room_on_a_page() {
    let (world, settings) = world().await;
    let open = world.folder("open");
    let prompt = format!("{} an otter in the open", "many words before ".repeat(20));
    world.script_in(&open, "open", &[user(&prompt)]);
    world.note_in(&open, MemoryKind::Fact, "An otter lives in the open").await;
    for number in 0..25 {
        world.script(&format!("s{number}"), &[user("otter"), user("otter")]);
    }
    world.import().await;
    write(&settings, r#"{"enabled": false}"#);
    let [messages, sessions, _, recall, reranking] = &world.across_sessions().await[..] else {
        panic!("there are five answers");
    };
    for answer in [messages, sessions, recall, reranking] {
        assert!(answer.contains("in the open") && !answer.contains("There is more"), "{answer}");
    }
}

#[tokio::test]
async fn its_memories_can_still_be_forgotten() {
    let (world, settings) = world().await;
    write(&settings, r#"{"enabled": false}"#);
    assert_eq!(world.hoarder().forget("pi:a").await.unwrap().hashes.len(), 1);
}
