//! What a sync sends, in which order, and what it leaves out.

use std::{sync::Arc, time::Duration};

use serde_json::json;
use session_hoarder::{BucketFault, Error, Hoarder};

use crate::{
    agent::until,
    bucket::{Bucket, Fate, OBJECTS, RECORDS, Verb::*, object_key, other_gzip},
    helpers::{git, remove},
    machine::{Machine, OUTPUT, sorted},
    support::{World, append, bash_result, prompt, read, write},
};

#[tokio::test]
async fn objects_go_first_then_the_record_and_only_then_is_there_a_receipt() {
    let machine = Machine::new();
    machine.with_sidecar("a").await;
    let archive = machine.archive();
    machine.bucket.rule(move |request| {
        let written = crate::machine::receipts_in(&archive).len();
        (written != usize::from(request.index >= 2)).then_some(Fate::Fail)
    });
    let upload = machine.upload().await;

    let requests = machine.bucket.take_requests();
    let is_record: Vec<_> = requests.iter().map(|it| it.key.starts_with(RECORDS)).collect();
    assert_eq!(is_record, [false, true, false, false, true]);
    assert!(requests.iter().all(|it| it.verb == Create), "{requests:?}");
    assert_eq!((upload.sessions, upload.revisions, machine.receipts().len()), (1, 2, 2));
    assert_eq!(upload.bytes, machine.bucket.bytes().await);
    let remote = machine.bucket.contents(OBJECTS).await;
    assert!(remote.values().eq(machine.objects().values()));
}

#[tokio::test]
async fn with_nothing_new_there_is_no_request_and_a_new_revision_takes_two() {
    let (machine, path, _) = Machine::uploaded().await;
    let receipts = machine.receipts();
    machine.lose_cache();
    machine.import().await;
    assert_eq!(machine.upload().await.revisions, 0);
    assert_eq!(machine.bucket.take_verbs(), []);

    append(&path, prompt("more"));
    machine.checkpoint(&path).await;
    machine.upload().await;
    assert_eq!(machine.bucket.take_verbs(), [Create, Create]);
    assert!(machine.receipts().iter().take(3).eq(&receipts), "a receipt has changed");
}

#[tokio::test]
async fn an_object_that_is_there_in_another_gzip_form_is_accepted_and_left() {
    let machine = Machine::new();
    let bytes = read(&machine.session("a"));
    machine.import().await;
    machine.bucket.set(&object_key(&bytes), other_gzip(&bytes)).await;
    machine.upload().await;
    assert_eq!(machine.bucket.contents(OBJECTS).await[&object_key(&bytes)], other_gzip(&bytes));
    assert_eq!(machine.prune().await.objects, 1);
    assert_eq!(machine.cat("a", None).await, bytes);
}

#[tokio::test]
async fn a_large_object_that_is_there_is_not_sent_again() {
    let machine = Machine::new();
    append(&machine.session("a"), prompt(&"long ".repeat(300_000)));
    machine.import().await;
    machine.bucket.rule(|it| (it.index == 1).then_some(Fate::LoseReply));
    machine.hoarder().upload().await.unwrap_err();
    machine.upload().await;
    assert_eq!(machine.bucket.take_verbs(), [Head, Create, Head, Get, Create]);
}

#[tokio::test]
async fn a_damaged_local_object_is_not_sent_and_holds_up_only_its_own_session() {
    let machine = Machine::new();
    machine.three_revisions("a").await;
    let (_, [.., b]) = machine.three_revisions("b").await;
    write(&machine.segment("a", 1).await, other_gzip("something else"));
    let upload = machine.hoarder().upload().await.unwrap();
    assert!(matches!(upload.failures[..], [(_, Error::ObjectCorrupt { .. })]), "{upload:?}");
    assert_eq!(machine.recoverable().await, [b]);

    assert!(machine.hoarder().repair().await.unwrap().is_sound());
    assert_eq!(machine.upload().await.revisions, 3);
    machine.assert_both_sound().await;
}

#[tokio::test]
async fn thirty_two_requests_run_at_once_and_no_more() {
    let machine = Machine::new();
    for id in 0..40 {
        machine.session(&format!("s{id}"));
    }
    machine.import().await;
    machine.bucket.rule(|_| Some(Fate::Hold));
    let release = async {
        until("32 requests", async || machine.bucket.running() >= 32).await;
        machine.bucket.heal();
    };
    assert_eq!(tokio::join!(machine.upload(), release).0.sessions, 40);
    machine.prune().await;
    machine.pull().await;
    assert_eq!(machine.bucket.busiest(), 32);
}

#[tokio::test]
async fn a_failure_shows_after_a_restart_and_the_upload_resumes_where_it_stopped() {
    let machine = Machine::new();
    machine.three_revisions("a").await;
    machine.bucket.rule(|request| (request.index == 4).then_some(Fate::Hold));
    let hoarder = machine.hoarder();
    tokio::select! {
        ended = hoarder.upload() => panic!("{ended:?}"),
        () = until("two receipts", async || machine.receipts().len() == 2) => {}
    }
    machine.bucket.rule(|_| Some(Fate::Hold));
    let impatient = machine.with_patience(Duration::from_millis(50)).open().unwrap();
    let error = impatient.upload().await.unwrap_err();
    assert!(matches!(&error, Error::Bucket(it) if it.fault == BucketFault::Unavailable), "{error}");
    let status = async || machine.hoarder().status().await.unwrap().replica.unwrap();
    assert!(status().await.failure.is_some());

    machine.bucket.heal();
    machine.bucket.take_requests();
    assert_eq!(machine.upload().await.revisions, 1);
    assert_eq!(machine.bucket.take_verbs(), [Create, Create]);
    assert!(status().await.failure.is_none());
}

#[tokio::test]
async fn a_project_that_has_opted_out_since_is_withheld() {
    let machine = Machine::new();
    let open = read(&machine.session("open"));
    let private = machine.folder("private");
    machine.session_in(&private, "private");
    machine.import().await;
    write(&private.join(".pi/session-hoarder.json"), r#"{ "enabled": false }"#);
    machine.lose_cache();
    let upload = machine.upload().await;
    assert_eq!((upload.sessions, upload.withheld), (1, 1));
    assert_eq!(machine.recoverable().await, [open]);
}

#[tokio::test]
async fn an_opt_out_holds_for_a_session_that_was_restored_for_its_folder() {
    let machine = Machine::new();
    let (path, private) = (machine.session("a"), machine.folder("private"));
    machine.import().await;
    remove(&path);
    let options =
        session_hoarder::RestoreOptions { cwd: Some(private.clone()), ..Default::default() };
    let path = machine.hoarder().restore("a", None, options).await.unwrap().path;
    append(&path, prompt("secret"));
    machine.import().await;
    write(&private.join(".pi/session-hoarder.json"), r#"{ "enabled": false }"#);

    let upload = machine.upload().await;
    assert_eq!((upload.sessions, upload.withheld), (0, 1));
    let search =
        session_hoarder::Search { for_model: true, ..session_hoarder::Search::for_text("secret") };
    assert_eq!(machine.hoarder().search(search).await.unwrap().hits, []);
    machine.hoarder().handoff("a", Default::default()).await.unwrap_err();
    append(&path, prompt("more"));
    assert_eq!(machine.hoarder().status().await.unwrap().pending, []);
}

#[tokio::test]
async fn an_opt_out_holds_for_a_session_whose_header_is_pruned_and_whose_note_is_lost() {
    for index_is_lost in [false, true] {
        let machine = Machine::new();
        let private = machine.folder("private");
        let (path, settings) =
            (machine.session_in(&private, "private"), private.join(".pi/session-hoarder.json"));
        machine.import().await;
        machine.upload().await;
        machine.prune().await;
        append(&path, prompt("secret"));
        machine.checkpoint(&path).await;
        write(&settings, r#"{ "enabled": false }"#);
        if index_is_lost {
            remove(&machine.archive().join("index.db"));
        }
        remove(&path);
        machine.lose_cache();
        let upload = machine.upload().await;
        assert_eq!((upload.sessions, upload.withheld), (0, 1));

        remove(&settings);
        machine.pull().await;
        assert_eq!(machine.upload().await.sessions, 1);
    }
}

#[tokio::test]
async fn a_fault_in_the_buckets_settings_stops_uploads_and_not_archiving() {
    let machine = Machine::new();
    machine.set("s3", json!({ "targetId": "backup", "bucket": "first" }));
    machine.three_revisions("a").await;
    assert!(matches!(machine.hoarder().upload().await, Err(Error::NotSelected)));
    assert_eq!((machine.revisions("a").await, machine.bucket.take_verbs()), (3, vec![]));
}

#[tokio::test]
async fn a_sidecar_that_was_pruned_for_one_session_still_goes_up_for_another() {
    let machine = Machine::new();
    let [_, a] = machine.with_sidecar("a").await;
    machine.upload().await;
    let (path, preview) = (machine.session("b"), machine.hoarder().preview_prune().await.unwrap());
    append(&path, bash_result("e1", &machine.spill(1, OUTPUT)));
    machine.checkpoint(&path).await;
    assert_eq!(machine.hoarder().prune(preview).await.unwrap().objects, 3);
    machine.assert_sound().await;
    machine.upload().await;
    assert_eq!(machine.recoverable().await, sorted([a, read(&path), OUTPUT.into(), OUTPUT.into()]));
}

#[tokio::test]
async fn a_git_catalog_is_written_after_publication_and_names_the_bucket() {
    let machine = Machine::new();
    git(&machine.project(), &["init"]);
    machine.hoarder().set_git_catalog(machine.project(), true).await.unwrap();
    let (_, [.., bytes]) = machine.three_revisions("a").await;
    machine.bucket.rule(|it| (it.index == 5).then_some(Fate::Fail));
    machine.hoarder().upload().await.unwrap_err();
    let file = machine.project().join(".pi/session-hoarder/catalog/a.json");
    assert!(!file.exists());

    machine.upload().await;
    let catalog: serde_json::Value = serde_json::from_slice(&read(&file)).unwrap();
    assert_eq!(
        (&catalog["revision"], &catalog["locations"][1]["bucket"]),
        (&json!(3), &json!("first"))
    );
    // A colleague needs only that file and the bucket.
    assert_eq!(Machine::on(&machine.bucket).cat(file.to_str().unwrap(), None).await, bytes);
}

#[tokio::test]
async fn a_programs_own_store_serves_as_the_replica_without_any_settings() {
    let (bucket, world, other) = (Bucket::new(), World::new(), World::new());
    let open = |world: &World| -> Hoarder {
        world.builder().replica("../my store", Arc::new(bucket.clone())).open().unwrap()
    };
    git(&world.project(), &["init"]);
    let hoarder = open(&world);
    hoarder.set_git_catalog(world.project(), true).await.unwrap();
    let path = world.session("a");
    hoarder.checkpoint(&path).await.unwrap();
    let status = hoarder.status().await.unwrap().replica.unwrap();
    assert_eq!((status.waiting.sessions, status.unconfirmed.sessions), (1, 0));

    assert_eq!(hoarder.upload().await.unwrap().revisions, 1);
    assert_eq!(crate::machine::receipts_in(&world.archive()).len(), 1);
    assert_eq!(hoarder.prune(hoarder.preview_prune().await.unwrap()).await.unwrap().objects, 1);
    let file = world.project().join(".pi/session-hoarder/catalog/a.json");
    let (bytes, _) = hoarder.cat(file.to_str().unwrap(), None, Vec::new()).await.unwrap();
    assert_eq!(bytes, read(&path));
    open(&other).pull(false).await.unwrap();
    assert_eq!(other.cat("a", None).await, bytes);
}

#[tokio::test]
async fn a_pruned_session_whose_folder_only_the_index_knows_is_still_uploaded() {
    let machine = Machine::new();
    let path = machine.session("a");
    machine.import().await;
    machine.upload().await;
    machine.prune().await;
    append(&path, prompt("later"));
    machine.checkpoint(&path).await;
    remove(&path);
    machine.lose_cache();
    let upload = machine.upload().await;
    assert_eq!((upload.sessions, upload.withheld), (1, 0));
}
