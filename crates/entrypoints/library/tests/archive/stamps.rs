//! Writes that leave a file's size and times as they were, because its clock has not ticked.

use std::{
    fs::File,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use hoarder_failpoints::Failpoints;
use serde_json::Value;
use session_hoarder::ImportOptions;

use crate::{
    helpers::{assert_all_unchanged, below, edit},
    support::{World, read, write},
};

const SECOND: Duration = Duration::from_secs(1);

/// Archives a session that was written in this second of a disk that keeps whole seconds.
async fn archived_within_its_tick() -> (World, PathBuf, SystemTime) {
    // A busy machine can let the tick pass, so it gets many tries.
    for _ in 0..50 {
        let world = World::new();
        let path = world.session("a");
        let tick = SystemTime::UNIX_EPOCH
            + Duration::from_secs(SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs());
        File::open(&path).unwrap().set_modified(tick).unwrap();
        world.checkpoint(&path).await;
        if SystemTime::now() < tick + SECOND * 3 / 2 {
            return (world, path, tick);
        }
    }
    panic!("no checkpoint came within the tick");
}

/// No program can set a ctime back, so the note's is moved on instead.
fn make_note_match(world: &World, path: &Path) {
    let (file, now) = (&below(&world.archive().join("cache/sources"))[0], path.metadata().unwrap());
    let text = String::from_utf8(read(file)).unwrap();
    let (key, json) = text.lines().last().unwrap().split_once('\t').unwrap();
    let mut note: Value = serde_json::from_str(json).unwrap();
    note["archived"]["stamp"]["changed"] = (now.ctime() * 1_000_000_000 + now.ctime_nsec()).into();
    write(file, format!("\n{key}\t{note}"));
}

#[tokio::test]
async fn an_edit_of_the_same_size_within_the_tick_of_a_checkpoint_is_archived() {
    let (world, path, tick) = archived_within_its_tick().await;
    edit(&path, "first", "FIRST");
    File::open(&path).unwrap().set_modified(tick).unwrap();
    make_note_match(&world, &path);

    world.import().await;
    assert_eq!(world.cat("a", None).await, read(&path));
}

#[tokio::test]
async fn a_file_that_was_read_within_its_tick_is_opened_once_more_and_then_no_longer() {
    let (world, ..) = archived_within_its_tick().await;
    tokio::time::sleep(SECOND * 21 / 10).await;
    for opens in [true, false] {
        let failpoints = Failpoints::new();
        let hoarder = world.builder().failpoints(failpoints.clone()).open().unwrap();
        assert_all_unchanged(&hoarder.import(ImportOptions::default()).await.unwrap());
        assert_eq!(failpoints.steps().contains(&"open the source"), opens);
    }
}
