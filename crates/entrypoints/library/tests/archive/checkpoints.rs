//! Revisions, and the objects that each adds.

use std::{
    fs::File,
    io::Read,
    time::{Duration, SystemTime},
};

use flate2::read::GzDecoder;
use hoarder_failpoints::Failpoints;
use session_hoarder::{Change, Digest, Outcome, Warning};

use crate::{
    helpers::{assert_all_unchanged, edit, remove},
    support::{World, append, header, prompt, read, write},
};

#[tokio::test]
async fn a_session_captured_in_one_go_is_one_plain_gzip_named_by_its_digest() {
    let world = World::new();
    let path = world.session("a");
    world.checkpoint(&path).await;

    let mut bytes = Vec::new();
    let gzip = read(&world.object(Digest::of(read(&path))));
    GzDecoder::new(&gzip[..]).read_to_end(&mut bytes).unwrap();
    assert_eq!(bytes, read(&path));
    assert_eq!(world.objects().len(), 1);
}

#[tokio::test]
async fn an_append_stores_only_the_new_bytes_and_every_revision_restores() {
    let world = World::new();
    let (_, states) = world.three_revisions("a").await;

    let catalog = world.catalog("a").await;
    assert_eq!(catalog.head().change, Change::Appended(Digest::of(&states[1])));
    assert!(world.object(Digest::of(&states[2][states[1].len()..])).exists());
    assert_eq!(world.objects().len(), 3);
    for (number, state) in (1..).zip(&states) {
        assert_eq!(&world.cat("a", Some(number)).await, state);
    }
}

#[tokio::test]
async fn the_same_bytes_add_no_revision_even_if_written_again_or_the_cache_is_lost() {
    let world = World::new();
    let (path, states) = world.three_revisions("a").await;

    assert_all_unchanged(&world.import().await);
    remove(&path);
    write(&path, &states[2]);
    assert_all_unchanged(&world.import().await);
    world.lose_cache();
    assert_all_unchanged(&world.import().await);
    assert_eq!(world.catalog("a").await.revisions().len(), 3);
}

#[tokio::test]
async fn a_rewrite_that_also_grows_is_not_taken_for_an_append() {
    let world = World::new();
    let (path, states) = world.three_revisions("a").await;
    edit(&path, "first", "FIRST");
    append(&path, prompt("more"));
    world.checkpoint(&path).await;

    assert_eq!(world.catalog("a").await.head().change, Change::Rewritten(Digest::of(&states[2])));
    assert_eq!(world.cat("a", None).await, read(&path));
    assert_eq!(world.cat("a", Some(3)).await, states[2]);
}

#[tokio::test]
async fn a_file_that_goes_back_to_an_earlier_state_is_that_state_again() {
    let world = World::new();
    let path = world.session("a");
    for (from, to) in [("first", "first"), ("first", "second"), ("second", "first")] {
        edit(&path, from, to);
        world.checkpoint(&path).await;
        assert_eq!(world.cat("a", None).await, read(&path));
    }
    assert_eq!(world.objects().len(), 2);

    append(&path, prompt("more"));
    world.checkpoint(&path).await;
    assert_eq!(world.cat("a", None).await, read(&path));
    world.assert_sound().await;
}

#[tokio::test]
async fn half_a_line_is_archived_and_its_rest_follows_as_an_append() {
    let world = World::new();
    let path = world.session("a");
    let line = prompt("slow");
    for part in [&line[..20], &line[20..]] {
        append(&path, part);
        world.checkpoint(&path).await;
        assert_eq!(world.cat("a", None).await, read(&path));
    }
    assert!(world.object(Digest::of(&line[20..])).exists());
}

#[tokio::test]
async fn a_line_finished_just_after_the_first_look_is_in_the_same_revision() {
    let line = prompt("slow");
    // A busy machine can make the writer miss the moment, so it gets many tries.
    for _ in 0..50 {
        let (world, failpoints) = (World::new(), Failpoints::new());
        let path = world.session("a");
        append(&path, &line[..20]);
        let hoarder = world.builder().failpoints(failpoints.clone()).open().unwrap();
        let checkpoint = tokio::spawn({
            let path = path.clone();
            async move { hoarder.checkpoint(path).await }
        });
        let has_looked = || {
            let mut locked = failpoints.steps().into_iter().skip_while(|step| *step != "lock");
            locked.any(|step| step == "read the source")
        };
        while !has_looked() && !checkpoint.is_finished() {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
        append(&path, &line[20..]);
        checkpoint.await.unwrap().unwrap();
        if world.cat("a", Some(1)).await == read(&path) {
            return;
        }
    }
    panic!("the checkpoint never looked again");
}

#[tokio::test]
async fn a_checkpoint_leaves_the_file_as_it_was() {
    let world = World::new();
    let path = world.session("a");
    append(&path, "{\"torn");
    let written = SystemTime::UNIX_EPOCH + Duration::from_secs(1_700_000_000);
    File::open(&path).unwrap().set_modified(written).unwrap();
    let before = read(&path);

    world.checkpoint(&path).await;
    assert_eq!((read(&path), path.metadata().unwrap().modified().unwrap()), (before, written));
}

#[tokio::test]
async fn a_missing_object_is_stored_again_whether_or_not_the_file_has_grown() {
    for (growth, revisions) in [(String::new(), 3), (prompt("more"), 4)] {
        let world = World::new();
        let (path, _) = world.three_revisions("a").await;
        remove(&world.segment("a", 1).await);
        write(&world.segment("a", 3).await, "");
        append(&path, growth);

        assert_eq!(world.checkpoint(&path).await.warnings, [Warning::StoredAgain(2)]);
        assert_eq!(world.catalog("a").await.revisions().len(), revisions);
        world.assert_sound().await;
    }
}

#[tokio::test]
async fn no_segment_holds_more_than_32_mb() {
    let world = World::new();
    let path = world.session("a");
    append(&path, prompt(&"x".repeat(100_000)).repeat(330));
    world.checkpoint(&path).await;

    let catalog = world.catalog("a").await;
    let lengths: Vec<_> = catalog.head().segments.iter().map(|it| it.bytes).collect();
    assert_eq!(lengths, [32_000_000, path.metadata().unwrap().len() - 32_000_000]);
    assert!(world.cat("a", None).await == read(&path));
}

#[tokio::test]
async fn a_copy_that_is_only_a_prefix_adds_nothing() {
    let world = World::new();
    let (_, states) = world.three_revisions("a").await;
    let at_a_revision = states[0].clone();
    let within_a_revision = header("a", &world.project()).into_bytes();

    for (name, prefix) in [("one.jsonl", at_a_revision), ("two.jsonl", within_a_revision)] {
        write(&world.home.join(name), prefix);
        let outcome = world.checkpoint(&world.home.join(name)).await.outcome;
        assert!(matches!(outcome, Outcome::Unchanged(_)), "{name}: {outcome:?}");
    }
    assert_eq!(world.cat("a", None).await, states[2]);
    assert_eq!(world.objects().len(), 3);
}

#[tokio::test]
async fn a_copy_of_the_first_part_is_stored_once_the_whole_is_lost() {
    let world = World::new();
    let whole = world.session("a");
    let part = read(&whole);
    append(&whole, prompt("second"));
    world.import().await;
    let copy = whole.with_file_name("copy.jsonl");
    write(&copy, &part);
    world.import().await;

    std::fs::remove_file(world.segment("a", 1).await).unwrap();
    std::fs::remove_file(&whole).unwrap();
    world.import().await;
    assert_eq!(world.cat("a", Some(2)).await, part);
}
