//! An agent's database is read while the agent has it open.

use rusqlite::Connection;
use session_hoarder::{Outcome, Standing::Active};

use crate::{
    forms::{Form, OPENCODE_1, database},
    helpers::remove,
    looking::{for_forms, said},
    support::{World, read},
};

for_forms!([is_read_from_the_wal_while_a_writer_is_busy, is_reported_if_its_tables_are_unknown]:
    OPENCODE_1 OPENCODE_2 GOOSE CRUSH CURSOR_EDITOR CURSOR_STORE);

/// While this connection is open, closing another leaves its rows in the `-wal` file.
fn running_agent(path: &std::path::Path) -> Connection {
    database(path, "scratch (text)")
}

async fn is_read_from_the_wal_while_a_writer_is_busy(world: &World, form: &Form) {
    let path = form.put(world, &world.chat(&[1]));
    let (main_file, agent) = (read(&path), running_agent(&path));
    world.import().await;
    form.put(world, &world.chat(&[1, 2]));
    agent.execute_batch("BEGIN IMMEDIATE; INSERT INTO scratch VALUES ('unfinished')").unwrap();
    world.import().await;
    assert_eq!(said(&world.read(form).await, Active), "quokka1 walrus1 quokka2 walrus2");
    agent.execute_batch("COMMIT").unwrap();
    assert!(read(&path) == main_file);
}

async fn is_reported_if_its_tables_are_unknown(world: &World, form: &Form) {
    let path = form.put(world, &world.chat(&[1]));
    remove(&path);
    drop(database(&path, "threads AS SELECT 'hello' AS text"));
    let checkpoints = world.import().await.checkpoints;
    let [only] = &checkpoints[..] else { panic!("{checkpoints:?}") };
    assert_eq!(only.path, path);
    assert!(matches!(&only.outcome, Outcome::Skipped(why) if why.to_string().contains("format")));
    assert!(world.hoarder().status().await.unwrap().needs_attention());
}

#[tokio::test]
async fn the_watcher_sees_a_write_that_reaches_only_the_wal() {
    let (world, form) = (World::new(), OPENCODE_1);
    world.configure(&serde_json::json!({ "debounceMs": 0 }));
    let (_agent, hoarder) = (running_agent(&form.put(&world, &world.chat(&[1]))), world.hoarder());
    let archived = async |word: &str| {
        let has = |(bytes, _): (Vec<u8>, _)| String::from_utf8_lossy(&bytes).contains(word);
        while !hoarder.cat(&form.name(), None, Vec::new()).await.is_ok_and(has) {
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
        }
    };
    let story = async {
        archived("lemur1").await;
        form.put(&world, &world.chat(&[1, 2]));
        archived("lemur2").await;
    };
    let watch =
        tokio::time::timeout(std::time::Duration::from_secs(25), hoarder.watch(story, drop));
    watch.await.expect("the write is archived").unwrap();
}

#[tokio::test]
async fn a_database_without_messages_is_skipped_unless_they_seem_to_have_moved() {
    let world = World::new();
    let path = OPENCODE_1.put(&world, &world.chat(&[]));
    let import = world.import_path(&path).await;
    assert!(import.skipped().all(|(_, why)| why.to_string().contains("no session with a message")));
    assert_eq!(import.skipped().count(), 1);

    running_agent(&path).execute_batch("INSERT INTO session (id) VALUES ('b'), ('c')").unwrap();
    let failures = world.try_path(&path).await.failures;
    assert!(matches!(&failures[..], [(_, why)] if why.to_string().contains("format")));
}
