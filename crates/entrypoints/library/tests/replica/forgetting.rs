//! Purges and forgotten notes travel through the bucket, and `purge --remote` deletes their keys.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use session_hoarder::{Ask, Caller, Error, Recall, RemotePurge};

use crate::{
    agent::until,
    bucket::{Bucket, Fate, RECORDS, Verb::*},
    helpers::{edit, mentions},
    machine::{Machine, OUTPUT, sorted},
    memory::note,
    purge::purge,
    support::{append, prompt, read, write},
};

async fn purge_remote(machine: &Machine, session: &str) -> Result<RemotePurge, Error> {
    machine.hoarder().purge_remote(purge(machine, session).await.session).await
}

async fn waiting(machine: &Machine) -> Vec<(String, String)> {
    let notices = machine.hoarder().status().await.unwrap().purged_elsewhere;
    notices.into_iter().map(|notice| (notice.session_id, notice.machine)).collect()
}

/// Two machines that both have the session `a` with a secret, and its file.
async fn shared(one: Machine) -> (Machine, Machine) {
    one.set("machineName", "laptop");
    one.say("a", "hunter2").await;
    let two = one.beside("desktop");
    two.pull_new().await;
    write(&two.path_in(&one.project(), "a"), one.cat("a", None).await);
    (one, two)
}

#[tokio::test]
async fn another_machine_neither_misses_nor_uploads_nor_serves_it_and_keeps_its_copy() {
    for one in Machine::of_each_format().await {
        let (one, two) = shared(one).await;
        let purged = purge_remote(&one, "a").await.unwrap();
        assert_eq!((purged.deleted, purged.shared, purged.old_versions.len()), (2, 0, 0));

        two.assert_both_sound().await;
        assert!(two.hoarder().repair_remote().await.unwrap().is_sound());
        let copy = two.path_in(&one.project(), "a");
        append(&copy, prompt("more"));
        two.checkpoint(&copy).await;
        two.upload().await;
        assert!(one.bucket.contents("").await.is_empty() && two.damaged().await.is_empty());

        assert_eq!(waiting(&two).await, [("a".into(), "laptop".into())]);
        assert!(two.finds("hunter2").await.is_empty() && two.everything().await.is_empty());
        assert!(two.hoarder().recall(Recall::of("hunter2")).await.unwrap().memories.is_empty());
        let refusal = two.hoarder().handoff("a", Default::default()).await.unwrap_err();
        assert!(refusal.to_string().contains("purged"), "{refusal}");
        assert_eq!(two.cat("a", None).await, read(&copy));

        purge(&two, "a").await;
        assert!(waiting(&two).await.is_empty() && !mentions(&two.archive(), "hunter2"));
    }
}

#[tokio::test]
async fn a_purge_travels_with_the_next_upload_even_if_the_user_deletes_the_keys() {
    let (one, two) = shared(Machine::new()).await;
    let copy = two.path_in(&one.project(), "a");
    append(&copy, prompt("not uploaded yet"));
    two.checkpoint(&copy).await;
    for key in purge(&one, "a").await.remains.bucket_keys {
        one.bucket.lose(&key.key).await;
    }
    one.upload().await;

    assert_eq!(two.upload().await.revisions, 0);
    two.assert_both_sound().await;
    assert!(one.bucket.contents("").await.is_empty());
}

#[tokio::test]
async fn a_new_machine_leaves_it_out_and_no_machine_prunes_it() {
    let (one, two) = shared(Machine::new()).await;
    let preview = two.hoarder().preview_prune().await.unwrap();
    purge(&one, "a").await;
    one.upload().await;
    assert_eq!(two.hoarder().prune(preview).await.unwrap().objects, 0);

    assert_eq!(one.hoarder().verify_remote().await.unwrap().bucket.unwrap().foreign, 0);
    let new = one.beside("new");
    assert_eq!((new.pull_new().await.sessions, new.pull().await.purged), (0, 1));
    assert!(new.objects().is_empty() && waiting(&new).await.is_empty());
}

#[tokio::test]
async fn a_bucket_is_not_told_of_a_session_that_it_never_had() {
    let machine = Machine::new();
    machine.checkpoint(&machine.session("a")).await;
    assert_eq!(purge_remote(&machine, "a").await.unwrap().deleted, 0);
    machine.upload().await;
    assert!(machine.bucket.everything("").await.is_empty());
}

#[tokio::test]
async fn it_deletes_other_machines_revisions_too_and_keeps_what_their_sessions_need() {
    for one in Machine::of_each_format().await {
        let two = one.beside("two");
        one.with_sidecar("a").await;
        one.upload().await;
        let copy = two.path_in(&one.project(), "a");
        two.pull_new().await;
        write(&copy, [one.cat("a", None).await, prompt("continued").into()].concat());
        two.checkpoint(&copy).await;
        let [_, other] = two.with_sidecar("b").await;
        two.upload().await;

        let purged = purge_remote(&one, "a").await.unwrap();
        assert_eq!((purged.deleted, purged.shared), (6, 1));
        assert_eq!(one.bucket.contents("").await.len(), 5);
        assert_eq!(one.recoverable().await, sorted([other, OUTPUT.into()]));
        assert!(purge(&one, "a").await.remains.bucket_keys.is_empty());
    }
}

#[tokio::test]
async fn nothing_is_deleted_while_another_sessions_record_cannot_be_read() {
    let one = Machine::new();
    one.beside("two").say("b", "narwhal").await;
    let record = one.bucket.contents(RECORDS).await.into_keys().next().unwrap();
    one.bucket.set(&record, "{}").await;
    one.say("a", "hunter2").await;
    let error = purge_remote(&one, "a").await.unwrap_err();
    assert!(matches!(error, Error::RemoteSharingUnknown(_)) && error.to_string().contains(&record));
    assert!(one.bucket.take_verbs().iter().all(|verb| *verb != Delete));
}

#[tokio::test]
async fn a_failure_at_any_request_deletes_nothing_unannounced_and_a_second_purge_finishes() {
    for failing in 0.. {
        let (one, two) = shared(Machine::on(&Bucket::in_memory())).await;
        let made = AtomicUsize::new(0);
        one.bucket.rule_for_all(move |_| {
            (made.fetch_add(1, SeqCst) == failing).then_some(Fate::LoseReply)
        });
        let first = purge_remote(&one, "a").await;
        one.bucket.heal();
        two.assert_both_sound().await;
        purge_remote(&one, "a").await.unwrap();
        assert!(one.bucket.contents("").await.is_empty(), "request {failing}");
        if first.is_ok() {
            return assert!(failing > 5);
        }
    }
}

#[tokio::test]
async fn a_cleaned_session_reaches_new_machines_but_releases_no_old_copy() {
    let (one, two) = shared(Machine::new()).await;
    purge_remote(&one, "a").await.unwrap();
    let path = one.path_in(&one.project(), "a");
    edit(&path, "hunter2", "removed");
    one.hoarder().unblock("a").await.unwrap();
    one.checkpoint(&path).await;
    one.upload().await;

    two.pull_new().await;
    two.assert_both_sound().await;
    assert_eq!((two.upload().await.revisions, waiting(&two).await.len()), (0, 1));
    assert_eq!(one.recoverable().await, [read(&path)]);

    purge(&two, "a").await;
    two.hoarder().unblock("a").await.unwrap();
    two.pull_new().await;
    assert_eq!(two.finds("removed").await, ["a"]);
}

#[tokio::test]
async fn after_an_unblock_the_old_text_in_the_bucket_comes_back_only_by_a_pull() {
    let (one, two) = shared(Machine::new()).await;
    let copy = two.path_in(&one.project(), "a");
    purge(&one, "a").await;
    append(&copy, prompt("continued"));
    two.checkpoint(&copy).await;
    two.upload().await;
    let path = one.path_in(&one.project(), "a");
    edit(&path, "hunter2", "removed");
    one.hoarder().unblock("a").await.unwrap();
    one.say("a", "cleaned").await;

    for machine in [&one, &one.beside("new")] {
        machine.pull_new().await;
        assert_eq!(machine.everything().await, [read(&path)]);
        assert!(machine.finds("hunter2").await.is_empty());
    }
    let new = one.beside("new");
    new.pull().await;
    assert!(new.finds("hunter2").await.is_empty());
    assert_eq!(one.pull().await.revisions, 2);
}

/// Purges the session `a`, removes `secret` from its file, and uploads it again.
async fn clean(machine: &Machine, secret: &str) {
    purge(machine, "a").await;
    edit(&machine.path_in(&machine.project(), "a"), secret, "removed");
    machine.hoarder().unblock("a").await.unwrap();
    machine.say("a", "cleaned").await;
}

#[tokio::test]
async fn following_a_purge_late_deletes_the_old_revisions_and_not_the_cleaned_ones() {
    for has_heard_of_unblock in [false, true] {
        let (one, two) = shared(Machine::new()).await;
        purge(&one, "a").await;
        one.upload().await;
        two.pull_new().await;
        clean(&one, "hunter2").await;
        if has_heard_of_unblock {
            two.pull_new().await;
        }
        assert_eq!(purge_remote(&two, "a").await.unwrap().deleted, 2);
        one.assert_both_sound().await;
        assert_eq!(one.recoverable().await, [read(&one.path_in(&one.project(), "a"))]);
        assert!(waiting(&one).await.is_empty());
    }
}

#[tokio::test]
async fn a_second_purge_counts_although_the_first_was_unblocked() {
    let one = Machine::new();
    one.say("a", "hunter2").await;
    clean(&one, "hunter2").await;
    one.say("a", "swordfish").await;
    let two = one.beside("two");
    two.pull_new().await;
    assert_eq!(two.finds("swordfish").await, ["a"]);
    clean(&one, "swordfish").await;
    two.pull_new().await;
    assert!(two.finds("swordfish").await.is_empty() && waiting(&two).await.len() == 1);
}

#[tokio::test]
async fn a_purge_follows_the_user_to_a_new_prefix() {
    for is_sent_first in [false, true] {
        let (one, two) = shared(Machine::new()).await;
        purge(&one, "a").await;
        if is_sent_first {
            one.upload().await;
        }
        one.encrypt(Some("vault")).await.unwrap();
        one.upload().await;
        write(&two.key_file(), read(&one.key_file()));
        two.encrypt(Some("vault")).await.unwrap();
        assert_eq!((two.upload().await.revisions, waiting(&two).await.len()), (0, 1));
    }
}

#[tokio::test]
async fn a_machine_that_never_had_the_session_can_delete_its_keys() {
    let one = Machine::new();
    one.say("a", "hunter2").await;
    purge(&one, "a").await;
    one.upload().await;
    let two = one.beside("two");
    two.pull_new().await;
    assert_eq!(purge_remote(&two, "a").await.unwrap().deleted, 2);
}

#[tokio::test]
async fn a_session_that_stays_local_loses_no_shared_object_to_a_prune_and_a_purge() {
    let one = Machine::new();
    one.with_sidecar("a").await;
    one.upload().await;
    let two = one.beside("two");
    two.pull_new().await;
    let [_, own] = one.with_sidecar("b").await;
    assert_eq!(one.prune().await.objects, 1);
    purge_remote(&two, "a").await.unwrap();
    one.pull_new().await;
    assert_eq!(one.everything().await, sorted([own, OUTPUT.into()]));
}

#[tokio::test]
async fn a_session_that_is_purged_while_it_is_pulled_is_no_damage() {
    let one = Machine::new();
    one.say("a", "hunter2").await;
    let two = one.beside("two");
    one.bucket.rule(|it| (it.verb == Get && it.key.ends_with(".gz")).then_some(Fate::Hold));
    let purge = async {
        let is_held = || {
            one.bucket.take_requests().iter().any(|it| it.verb == Get && it.key.ends_with(".gz"))
        };
        until("the download", async || is_held()).await;
        purge_remote(&one, "a").await.unwrap();
        one.bucket.heal();
    };
    assert_eq!(tokio::join!(two.pull_new(), purge).0.sessions, 0);
    assert!(two.damaged().await.is_empty());
}

#[tokio::test]
async fn the_user_can_keep_this_machines_copy() {
    let (one, two) = shared(Machine::new()).await;
    purge_remote(&one, "a").await.unwrap();
    two.pull_new().await;
    two.hoarder().unblock("a").await.unwrap();
    two.lose_cache();
    two.pull_new().await;
    assert!(waiting(&two).await.is_empty());
    assert_eq!(two.finds("hunter2").await, ["a"]);

    assert_eq!(two.upload().await.revisions, 1);
    let new = two.beside("new");
    new.pull_new().await;
    assert_eq!(new.everything().await, two.everything().await);
    assert_eq!((one.pull_new().await.sessions, one.objects().len()), (0, 0));
}

#[tokio::test]
async fn a_forgotten_note_and_a_purged_sessions_note_are_deleted_and_do_not_come_back() {
    for one in Machine::of_each_format().await {
        one.say("a", "hello").await;
        let file = Some(one.path_in(&one.project(), "a"));
        let caller = Caller { cwd: one.project(), file, leaf: None };
        one.hoarder()
            .answer(caller, Ask::Remember { text: "otters swim".into(), kind: None }, 1)
            .await
            .unwrap();
        let unwanted = note(&one, "walruses dive").await;
        note(&one, "seals stay").await;
        one.upload().await;
        let two = one.beside("two");
        assert_eq!(two.pull_new().await.memory.records, 3);

        one.hoarder().forget(&unwanted.said.hash.short()).await.unwrap();
        assert_eq!(one.hoarder().purge_remote_notes().await.unwrap().deleted, 1);
        assert_eq!(purge_remote(&one, "a").await.unwrap().deleted, 3);

        assert!(two.hoarder().repair_remote().await.unwrap().is_sound());
        assert_eq!(two.upload().await.memory.records, 0);
        let new = one.beside("new");
        new.pull().await;
        for machine in [&one, &two, &new] {
            let has = |text| mentions(&machine.archive().join("memory"), text);
            assert_eq!([has("otters"), has("walruses"), has("seals")], [false, false, true]);
        }
        assert_eq!(one.bucket.contents("").await.len(), 3, "a note and two tombstones");
    }
}
