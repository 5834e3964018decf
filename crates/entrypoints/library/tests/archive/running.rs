//! An archive over time: restarts, moves to another home, and who can read it.

use std::{fs, os::unix::fs::PermissionsExt};

use hoarder_failpoints::Failpoints;
use session_hoarder::ImportOptions;

use crate::{
    helpers::{assert_all_unchanged, below, edit, mentions, remove, snapshot, to},
    support::{World, append, bash_result, prompt, read, write},
};

#[tokio::test]
async fn an_archive_copied_to_another_home_opens_and_stores_nothing_twice() {
    let old = World::new();
    let (grown, states) = old.three_revisions("grown").await;
    let (rewritten, _) = old.three_revisions("rewritten").await;
    let (headerless, _) = old.three_revisions("headerless").await;
    edit(&rewritten, "first", "a later text");
    write(&headerless, prompt("alone"));
    append(&old.session("spilled"), bash_result("e1", &old.spill(1, "output")));
    old.import().await;

    let new = World::new();
    for (name, bytes) in snapshot(&old.home) {
        write(&new.home.join(name), bytes);
    }
    let (objects, grown) = (old.objects(), new.home.join(grown.strip_prefix(&old.home).unwrap()));
    drop(old);

    let import = new.import().await;
    assert_all_unchanged(&import);
    assert!(import.checkpoints.iter().all(|it| it.warnings.is_empty()), "{import:?}");
    assert_eq!(new.objects(), objects);
    assert_eq!(new.ids().await, ["grown", "headerless", "rewritten", "spilled"]);
    assert_eq!(new.sidecars("spilled").await, ["output"]);
    new.assert_sound().await;

    remove(&grown);
    assert_eq!(new.restore("grown").await.path, grown);
    assert_eq!(read(&grown), states[2]);
}

#[tokio::test]
async fn a_start_with_unchanged_sessions_opens_none_of_them_and_writes_nothing() {
    let world = World::new();
    world.three_revisions("a").await;
    append(&world.session("b"), bash_result("e1", &world.spill(1, "output")));
    append(&world.session("c"), bash_result("e1", &world.home.join("refused")));
    let failpoints = Failpoints::new();
    let start = || world.builder().failpoints(failpoints.clone()).open().unwrap();
    start().import(ImportOptions::default()).await.unwrap();
    assert!(failpoints.steps().contains(&"read the source"));

    failpoints.heal();
    assert_all_unchanged(&start().import(ImportOptions::default()).await.unwrap());
    assert_eq!(start().status().await.unwrap().pending, []);
    let steps = failpoints.steps();
    for step in ["open the source", "read the source", "write", "sync"] {
        assert!(!steps.contains(&step), "{step} is in {steps:?}");
    }
}

#[tokio::test]
async fn status_tells_of_a_failing_file_across_restarts_until_it_is_archived() {
    let world = World::new();
    let path = world.session("a");
    let obstacle = world.archive().join("objects");
    write(&obstacle, "a file where a folder belongs");
    let failures = async || world.hoarder().status().await.unwrap().failures;

    assert_eq!(world.import_with_failures().await.failures.len(), 1);
    world.import_with_failures().await;
    remove(&obstacle);
    let [failure] = &failures().await[..] else { panic!("one file is failing") };
    assert_eq!((&failure.path, failure.attempts), (&path, 2));
    assert!(failure.message.contains("objects"), "{}", failure.message);

    write(&obstacle, "again");
    world.import_with_failures().await;
    remove(&obstacle);
    assert_eq!(failures().await[0].since, failure.since);

    world.import().await;
    assert_eq!(failures().await, []);
}

#[tokio::test]
async fn status_names_what_is_not_archived_yet_and_archives_nothing() {
    let world = World::new();
    let changed = world.session("changed");
    world.session("same");
    assert_eq!(world.hoarder().status().await.unwrap().pending.len(), 2);
    assert!(!world.archive().exists());

    world.import().await;
    append(&changed, prompt("more"));
    let new = world.session("new");
    let status = world.hoarder().status().await.unwrap();
    assert_eq!(status.pending.into_iter().map(|it| it.0).collect::<Vec<_>>(), [changed, new]);
}

#[tokio::test]
async fn only_the_owner_can_read_what_hoarder_writes() {
    let world = World::new();
    append(&world.session("a"), bash_result("e1", &world.spill(1, "output")));
    world.import().await;
    write(&world.records("a").await[0], "damaged");
    world.hoarder().repair().await.unwrap();
    let out = world.home.join("out");
    world.hoarder().restore_all(to(&out)).await.unwrap();

    for path in [below(&world.archive()), below(&out), vec![world.archive(), out]].concat() {
        let mode = fs::metadata(&path).unwrap().permissions().mode() & 0o777;
        assert_eq!(mode, if path.is_dir() { 0o700 } else { 0o600 }, "{}", path.display());
    }
}

#[tokio::test]
async fn catalogs_and_history_logs_hold_no_absolute_path() {
    let world = World::new();
    append(&world.session("a"), bash_result("e1", &world.spill(1, "output")));
    world.import().await;

    let scratch = world.home.file_name().unwrap().to_str().unwrap();
    for folder in ["catalog", "history"].map(|name| world.archive().join(name)) {
        assert!(mentions(&folder, "widget") && !mentions(&folder, scratch));
    }
}
