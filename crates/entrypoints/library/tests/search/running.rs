//! The index heals itself, is shared, and never stands in the archive's way.

use std::{collections::HashSet, fs::File};

use hoarder_failpoints::{Failpoints, Fault};
use session_hoarder::{Digest, Provider, Rebuild, Search, Warning};

use crate::{
    helpers::remove,
    script::*,
    support::{World, read, write},
};

pub fn as_of_an_older_parser(world: &World) {
    let age = "UPDATE pass SET parser = 0; UPDATE session SET mark = json_set(mark, '$.parser', 0)";
    world.database().execute_batch(age).unwrap();
}

const HARMS: [fn(&World); 5] = [
    |world| remove(&world.index_file()),
    |world| write(&world.index_file(), "no database ".repeat(500)),
    |world| write(&world.index_file(), &read(&world.index_file())[..5000]),
    |world| {
        let mut bytes = read(&world.index_file());
        bytes[8192..].fill(0x55);
        write(&world.index_file(), bytes);
    },
    |world| world.database().execute_batch("DROP TABLE conversation_fts").unwrap(),
];

#[tokio::test]
async fn a_deleted_or_corrupt_index_stops_no_archiving_and_is_made_again() {
    for (number, harm) in HARMS.into_iter().enumerate() {
        for next in ["search", "checkpoint", "import"] {
            let world = World::of(&[user("otter")]).await;
            remove(&world.agent().join("sessions"));
            harm(&world);
            let path = world.script("b", &[user("walrus")]);
            match next {
                "checkpoint" => assert!(world.checkpoint(&path).await.saved().is_some()),
                "import" => world.index().await,
                _ => {}
            }
            assert_eq!(world.find("otter").await, ["a/e1"], "harm {number}, then {next}");
            assert_eq!(world.find("walrus").await.len(), usize::from(next != "search"));
        }
    }
}

#[tokio::test]
async fn a_locked_index_is_searched_and_catches_up_once_it_is_free() {
    let world = World::of(&[user("otter")]).await;
    let holder = world.database();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_eq!(world.find("otter").await, ["a/e1"]);
    let checkpoint = world.checkpoint(&world.script("b", &[user("walrus")])).await;
    assert!(checkpoint.saved().is_some() && matches!(checkpoint.warnings[..], [Warning::Index(_)]));
    drop(holder);
    assert_eq!(world.find("walrus").await, ["b/e1"]);
}

#[tokio::test]
async fn after_a_crash_at_any_step_of_a_checkpoint_a_search_finds_just_what_was_archived() {
    for step in 0.. {
        let (world, failpoints) = (World::of(&[user("otter")]).await, Failpoints::new());
        let path = world.script("a", &[user("otter"), user("walrus")]);
        failpoints.fail_at(step, Fault::Crash);
        drop(
            world.builder().failpoints(failpoints.clone()).open().unwrap().checkpoint(&path).await,
        );
        let archived = world.catalog("a").await.revisions().len() - 1;
        let found = world.search(Search::for_text("walrus")).await;
        assert_eq!((found.hits.len(), found.incomplete), (archived, false), "step {step}");
        if failpoints.fired().is_none() {
            break;
        }
    }
}

#[tokio::test]
async fn results_say_that_they_are_incomplete_while_another_process_builds_the_index() {
    let world = World::of(&[user("otter")]).await;
    remove(&world.index_file());
    let builder = File::open(world.archive().join("locks/index.lock")).unwrap();
    builder.lock().unwrap();
    assert!(
        world.search(Search::for_text("otter")).await.incomplete && world.stats().await.incomplete
    );
    assert!(world.hoarder().recent(session_hoarder::Within::default(), 10).await.unwrap().1);
    builder.unlock().unwrap();
    assert_eq!(world.find("otter").await, ["a/e1"]);
}

#[tokio::test]
async fn a_newer_parser_reads_every_session_again() {
    let world = World::of(&[user("otter")]).await;
    world.database().execute_batch("UPDATE text SET content = 'misread'").unwrap();
    as_of_an_older_parser(&world);
    assert_eq!(world.hits("otter").await[0].snippet.text, "otter");
}

#[tokio::test(flavor = "multi_thread")]
async fn eight_handles_write_search_and_rebuild_at_once() {
    let world = World::new();
    let work = async |number: usize| {
        let entries = ["one", "two", "three"].map(|it| user(&format!("otter {number} {it}")));
        for count in 1..=3 {
            let checkpoint =
                world.checkpoint(&world.script(&format!("s{number}"), &entries[..count])).await;
            assert!(checkpoint.warnings.is_empty(), "{checkpoint:?}");
            world.search(Search::for_text("otter")).await;
            if number == count {
                world.hoarder().rebuild_index(Rebuild::default()).await.unwrap();
            }
        }
    };
    futures_util::future::join_all((0..8).map(work)).await;
    let found = world.search(Search { limit: 100, ..Search::for_text("otter") }).await;
    assert_eq!((found.hits.len(), found.incomplete), (24, false));
}

#[tokio::test]
async fn an_index_that_is_both_behind_and_corrupt_is_made_again() {
    let world = World::of(&[user("otter")]).await;
    world.database().execute_batch("DELETE FROM pass; DROP TABLE conversation_fts").unwrap();
    assert_eq!(world.find("otter").await, ["a/e1"]);
}

#[tokio::test]
async fn a_rebuild_reads_only_the_sessions_that_it_is_asked_to() {
    let world = World::of(&[user("otter")]).await;
    let all = Rebuild::default;
    for (which, sessions) in [
        (Rebuild { provider: Some("other".to_owned().try_into().unwrap()), ..all() }, 0),
        (Rebuild { since: Some("2999-01-01T00:00:00Z".parse().unwrap()), ..all() }, 0),
        (Rebuild { provider: Some(Provider::pi()), ..all() }, 1),
    ] {
        assert_eq!(world.hoarder().rebuild_index(which).await.unwrap().sessions, sessions);
        assert_eq!(world.find("otter").await, ["a/e1"]);
    }
}

#[tokio::test]
async fn a_file_that_is_rewritten_at_any_step_of_a_checkpoint_is_indexed_as_it_was_archived() {
    let mut outcomes = HashSet::new();
    for step in 0.. {
        let (world, failpoints) = (World::new(), Failpoints::new());
        let later = read(&world.script("a", &[user("heron")]));
        let path = world.script("a", &[user("otter")]);
        let (file, bytes) = (path.clone(), later.clone());
        failpoints.before(step, move || write(&file, bytes));
        let hoarder = world.builder().failpoints(failpoints).open().unwrap();
        hoarder.checkpoint(&path).await.unwrap();
        if read(&path) != later {
            break;
        }
        let in_time = world.catalog("a").await.head().digest == Digest::of(&later);
        let found = (world.find("heron").await.len(), world.find("otter").await.len());
        assert_eq!(found, if in_time { (1, 0) } else { (0, 1) }, "step {step}");
        outcomes.insert(in_time);
    }
    assert_eq!(outcomes.len(), 2);
}

#[tokio::test]
async fn long_sessions_that_take_turns_at_the_index_are_whole() {
    let world = World::new();
    let entries: Vec<_> = (1..=7000).map(|number| user(&format!("w{number:04}x"))).collect();
    for id in ["a", "b"] {
        world.script(id, &entries);
    }
    world.index().await;
    for number in [1, 3000, 6000, 7000] {
        let mut found = world.find(&format!("w{number:04}x")).await;
        found.sort();
        assert_eq!(found, [format!("a/e{number}"), format!("b/e{number}")]);
    }
    let active = "SELECT count(*) FROM entries WHERE standing = 'active'";
    assert_eq!(world.database().query_one(active, [], |row| row.get(0)), Ok(14_000));
}
