//! No file of Hoarder's keeps anything that the session said.

use std::{fs, path::PathBuf};

use rusqlite::Connection;
use serde_json::json;
use session_hoarder::{Digest, Error};

use crate::{
    helpers::{below, edit, git, mentions, remove, text},
    script::{paid, tree, user},
    secret::{purge, secret, traces},
    support::{START, World, append, header, prompt, read, write},
};

#[tokio::test]
async fn no_file_in_the_archive_has_the_text_or_its_words() {
    let world = World::new();
    world.script("before", &[user("an ordinary prompt")]);
    world.index().await;
    // While a connection is open, as in a running Pi, the WAL is not removed.
    let running = world.database();
    running.execute_batch("SELECT * FROM session").unwrap();
    let path = world.leak("leaky").await;
    world.script("after", &[user("another ordinary prompt")]);
    world.index().await;
    let [catalog, _] = world.records("leaky").await;
    edit(&catalog, "\"revisions\"", &format!("\"{}\"", secret("damage")));
    world.hoarder().repair().await.unwrap();
    write(&world.archive().join("tmp/crashed.tmp"), secret("work"));
    let before = traces(&world.archive());
    for place in ["objects", "damaged", "tmp", "index.db-wal", "cache/memories", "memory/records"] {
        assert!(before.iter().any(|it| it.starts_with(place)), "{place} is not in {before:?}");
    }

    let purge = world.purge("leaky").await;
    world.assert_no_trace();
    assert_eq!((purge.catalogs, purge.revisions, purge.objects, purge.memories), (1, 2, 3, 2));
    assert_eq!(purge.remains.files, [path]);
    assert_eq!(purge.remains.sidecars, below(&world.temp()));
    for folder in ["catalog", "history", "damaged", "cache"] {
        assert!(!mentions(&world.archive().join(folder), "leaky"), "{folder}");
    }
    assert_eq!(world.ids().await, ["after", "before"]);
    assert_eq!(world.find("ordinary").await.len(), 2);
    assert_eq!(world.sql("SELECT word FROM word WHERE word LIKE 'ordin%'").len(), 1);
    world.assert_sound().await;
}

#[tokio::test]
async fn a_secret_that_was_edited_out_of_the_file_goes_too() {
    let world = World::new();
    world.leak("a").await;
    world.checkpoint(&world.script("a", &[user("clean")])).await;
    world.purge("a").await;
    world.assert_no_trace();
}

#[tokio::test]
async fn a_corrupt_index_is_emptied_and_made_again() {
    let world = World::new();
    world.leak("a").await;
    world.checkpoint(&world.script("b", &[user("ordinary")])).await;
    let preview = world.hoarder().preview_purge("a").await.unwrap();
    let mut bytes = read(&world.index_file());
    bytes[..100].fill(7);
    write(&world.index_file(), bytes);

    world.hoarder().purge(preview).await.unwrap();
    world.assert_no_trace();
    assert_eq!(world.find("ordinary").await, ["b/e1"]);
}

#[tokio::test]
async fn a_reader_of_the_old_index_leaves_the_purge_unfinished() {
    let world = World::new();
    world.leak("a").await;
    let reader = world.database();
    reader.execute_batch("BEGIN; SELECT * FROM session").unwrap();
    let error = purge(&world.hoarder(), "a").await.unwrap_err();
    assert!(matches!(error, Error::PurgeUnfinished { .. }), "{error}");
    assert!(matches!(world.hoarder().unblock("a").await, Err(Error::Refused(_))));

    reader.execute_batch("COMMIT").unwrap();
    world.purge("a").await;
    world.assert_no_trace();
}

#[tokio::test]
async fn forks_are_named_and_stay_searchable_and_costed() {
    let world = World::new();
    world.script("parent", &[paid("inherited", 100.0), user(&secret("late")), paid("own", 10.0)]);
    for id in ["fork1", "fork2"] {
        let lines = tree(&[paid("inherited", 100.0), paid(id, 1.0)]);
        world.headed(id, json!({ "version": 3, "parentSession": "parent.jsonl" }), &lines);
    }
    world.script("unrelated", &[user("something else")]);
    world.index().await;
    assert_eq!(world.find("inherited").await, ["parent/e1"]);
    remove(&world.index_file());

    let forks = world.purge("parent").await.remains.forks;
    assert_eq!(forks.iter().map(|it| it.name()).collect::<Vec<_>>(), ["fork1", "fork2"]);
    world.assert_no_trace();
    assert_eq!(world.find("inherited").await, ["fork1/e1"]);
    assert_eq!(world.stats().await.totals.usage.cost, Some(102.0));
}

#[tokio::test]
async fn the_databases_of_all_the_projects_clones_are_scrubbed_and_git_catalogs_named() {
    let world = World::new();
    let clones = [world.project(), world.folder("clone")];
    for clone in &clones {
        git(clone, &["init"]);
        git(clone, &["remote", "add", "origin", "https://example.com/acme/widget.git"]);
    }
    world.hoarder().set_git_catalog(world.project(), true).await.unwrap();
    world.leak("a").await;
    world.checkpoint(&world.session_in(&clones[1], "b")).await;
    for clone in &clones {
        world.hoarder().write_project_database(clone).await.unwrap();
        assert_eq!(traces(clone), [PathBuf::from(".pi/archive.db")]);
    }

    let remains = world.purge("a").await.remains;
    assert!(remains.databases.is_empty(), "{remains:?}");
    assert_eq!(remains.git_catalogs, [world.project().join(".pi/session-hoarder/catalog/a.json")]);
    for clone in &clones {
        assert_eq!(traces(clone), [] as [PathBuf; 0]);
        let database = Connection::open(clone.join(".pi/archive.db")).unwrap();
        let sql =
            "SELECT session_id FROM entries_fts('first') f JOIN entries e ON e.rowid = f.rowid";
        assert_eq!(database.query_one(sql, [], |row| row.get::<_, String>(0)).unwrap(), "b");
    }
}

#[tokio::test]
async fn somebody_elses_database_is_named_and_left_alone() {
    let world = World::new();
    world.leak("a").await;
    let database = world.project().join(".pi/archive.db");
    write(&database, "theirs");
    let remains = world.purge("a").await.remains;
    assert!(
        matches!(&remains.databases[..], [(path, Error::ForeignDatabase(_))] if *path == database)
    );
    assert_eq!(text(&database), "theirs");
}

/// Archives `bytes` as pi-session-hoarder did, under a project id of its own.
fn old_catalog(world: &World, project: &str, bytes: &str) {
    let (repository, digest) = (Digest::of(project), world.store(bytes));
    let object = json!({
        "algorithm": "sha256", "digest": digest, "encoding": "gzip",
        "logicalBytes": bytes.len(), "storedBytes": fs::metadata(world.object(digest)).unwrap().len(),
    });
    let catalog = json!({
        "schemaVersion": 3, "sessionId": "a", "repositoryId": repository, "revision": 7,
        "source": { "size": bytes.len(), "mtimeMs": 1, "sha256": digest },
        "sessionObject": object, "artifacts": [], "capturedAt": START, "lastVerifiedAt": START,
    });
    write(&world.archive().join(format!("catalog/{repository}/a.json")), catalog.to_string());
}

#[tokio::test]
async fn twin_catalogs_and_the_unnamed_revisions_of_pi_session_hoarder_go_too() {
    let world = World::new();
    let first = header("a", &world.project()) + &prompt(&secret("first"));
    world.store(&first);
    old_catalog(&world, "before origin", &(first.clone() + &prompt("second")));
    old_catalog(&world, "after origin", &(first + &prompt("second") + &prompt("third")));
    let anothers = world.store(header("b", &world.project()));
    let unknown = world.store("a sidecar of an earlier revision");
    assert_eq!(world.ids().await, ["a", "a"]);

    let purge = world.purge("a").await;
    assert_eq!((purge.catalogs, purge.objects), (2, 3));
    assert_eq!(purge.remains.unnamed_objects, [unknown]);
    world.assert_no_trace();
    assert!(world.object(anothers).exists() && world.object(unknown).exists());
}

#[tokio::test]
async fn a_segment_that_a_killed_checkpoint_left_goes_too() {
    let world = World::new();
    let path = world.leak("a").await;
    append(&path, prompt(&secret("uncommitted")));
    world.store(prompt(&secret("uncommitted")));
    world.purge("a").await;
    world.assert_no_trace();
}
