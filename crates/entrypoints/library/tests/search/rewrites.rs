//! A session stays one session through rewrites, copies and the loss of its file.

use std::{
    fs::File,
    path::Path,
    time::{Duration, SystemTime},
};

use serde_json::json;
use session_hoarder::{Rebuild, Standing};

use crate::{
    helpers::remove,
    script::*,
    support::{World, append, header, write},
};

/// Archives a file as written at this second, which decides the copy that is resumed.
pub async fn save_at(world: &World, path: &Path, second: u64) {
    let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1_800_000_000 + second);
    File::options().append(true).open(path).unwrap().set_modified(time).unwrap();
    world.checkpoint(path).await;
}

#[tokio::test]
async fn entries_that_a_rewrite_lost_or_changed_stay_searchable() {
    let world = World::of(&[user("question"), paid("draft", 1.0), paid("tail", 2.0)]).await;
    world.checkpoint(&world.script("a", &[user("question"), paid("final", 1.0)])).await;
    for _ in 0..2 {
        for (word, standing) in [
            ("question", Standing::Active),
            ("final", Standing::Active),
            ("draft", Standing::Replaced),
            ("tail", Standing::Lost),
        ] {
            assert_eq!(
                world.hits(word).await.iter().map(|it| it.standing).collect::<Vec<_>>(),
                [standing]
            );
        }
        assert_eq!(world.stats().await.totals.usage.cost, Some(3.0));
        world.hoarder().rebuild_index(Rebuild::default()).await.unwrap();
    }
}

#[tokio::test]
async fn the_resumed_branch_ends_where_a_rewrite_took_a_parent_away() {
    let entries = [user("one"), user("two"), user("three")];
    let (world, lines) = (World::of(&entries).await, tree(&entries));
    world.checkpoint(&world.lines("a", &format!("{}{}", lines[0], lines[2]))).await;
    assert_eq!(texts(&world.conversation("a").await), ["three"]);
    assert_eq!(world.hits("one").await[0].standing, Standing::Abandoned);
}

#[tokio::test]
async fn a_linear_file_and_its_migration_count_once_whichever_is_newer() {
    let entries = [user("question"), paid("answer", 1.0)];
    for migrated in [[false, true], [true, false]] {
        let world = World::new();
        for (second, migrated) in (0..).zip(migrated) {
            let path = match migrated {
                true => world.script("a", &entries),
                false => world.headed("a", json!({}), &linear(&entries)),
            };
            save_at(&world, &path, second).await;
        }
        let resumed = world.conversation("a").await.leaf.unwrap();
        assert_eq!(world.find("answer").await, [format!("a/{resumed}")]);
        assert_eq!(world.stats().await.totals.usage.cost, Some(1.0));
    }
}

#[tokio::test]
async fn what_one_copy_loses_is_not_lost_while_another_has_it() {
    let world = World::new();
    let (first, second) =
        (world.script("a", &[user("shared"), user("left")]), world.home.join("copy.jsonl"));
    let other = with(user("right"), json!({ "id": "r" }));
    save_at(&world, &first, 1).await;
    write(&second, header("a", &world.project()) + &tree(&[user("shared"), other]).concat());
    save_at(&world, &second, 2).await;
    assert_eq!(world.hits("left").await[0].standing, Standing::Abandoned);
    write(&second, header("a", &world.project()) + &linear(&[user("anew")])[0]);
    save_at(&world, &second, 3).await;
    append(&first, &tree(&[user(""), user(""), user("onward")])[2]);
    save_at(&world, &first, 4).await;
    assert_eq!(texts(&world.conversation("a").await), ["shared", "left", "onward"]);
    assert_eq!(world.hits("shared").await[0].standing, Standing::Active);
}

#[tokio::test]
async fn a_file_recreated_without_its_header_is_searched_as_the_same_session() {
    let entries = [user("before"), user("after")];
    let world = World::of(&entries[..1]).await;
    let path = world.path_in(&world.project(), "a");
    remove(&path);
    write(&path, &tree(&entries)[1]);
    world.checkpoint(&path).await;
    assert_eq!([world.find("before").await, world.find("after").await].concat(), ["a/e1", "a/e2"]);
}

#[tokio::test]
async fn a_deleted_session_is_found_with_its_output() {
    let world = World::of(&[result("bash", "linker exploded")]).await;
    remove(&world.agent().join("sessions"));
    world.index().await;
    assert_eq!(world.hits("linker").await[0].snippet.text, "linker exploded");
}

#[tokio::test]
async fn a_corrupt_earlier_revision_does_not_hide_the_current_one() {
    let world = World::of(&[user("before")]).await;
    world.checkpoint(&world.script("a", &[user("after")])).await;
    let object = world.segment("a", 1).await;
    remove(&object);
    write(&object, "not gzip");
    assert_eq!(world.hoarder().rebuild_index(Rebuild::default()).await.unwrap().unread.len(), 1);
    assert_eq!(world.find("after").await, ["a/e1"]);
}

#[tokio::test]
async fn a_corrupt_session_keeps_its_rows_through_a_rebuild_and_a_newer_parser() {
    let world = World::of(&[user("otter")]).await;
    let object = world.segment("a", 1).await;
    remove(&object);
    write(&object, "not gzip");
    let report = world.hoarder().rebuild_index(Rebuild::default()).await.unwrap();
    assert!(matches!(&report.unread[..], [(_, error)] if error.is_damage()), "{report:?}");
    assert_eq!(world.find("otter").await, ["a/e1"]);
    crate::running::as_of_an_older_parser(&world);
    assert_eq!(world.find("otter").await, ["a/e1"]);
}
