//! A purge deletes nothing in a bucket, says what to delete there, and lets nothing come back.

use session_hoarder::{Ask, Caller, Error, Purge};

use crate::{
    adoption::{FORMS, old_session},
    bucket::{object_key, other_gzip},
    helpers::{git, mentions},
    machine::{Machine, OUTPUT},
    support::{append, prompt, read, write},
};

pub async fn purge(machine: &Machine, session: &str) -> Purge {
    let hoarder = machine.hoarder();
    hoarder.purge(hoarder.preview_purge(session).await.unwrap()).await.unwrap()
}

fn keys(purge: &Purge) -> Vec<String> {
    purge.remains.bucket_keys.iter().map(|it| it.key.clone()).collect()
}

#[tokio::test]
async fn it_lists_the_keys_without_a_request_and_nothing_more_goes_up_or_comes_down() {
    let (machine, path, _) = Machine::uploaded().await;
    append(&path, prompt("archived and not yet uploaded"));
    machine.checkpoint(&path).await;
    let listed = keys(&purge(&machine, "a").await);
    machine.upload().await;
    assert_eq!(machine.bucket.take_verbs(), []);
    assert_eq!(listed, machine.bucket.contents("").await.into_keys().collect::<Vec<_>>());
    assert!(machine.receipts().is_empty());

    let pull = machine.pull().await;
    assert_eq!((pull.found, pull.purged, pull.objects), (1, 1, 0));
    assert!(machine.objects().is_empty() && machine.ids().await.is_empty());
    assert_eq!(keys(&purge(&machine, "a").await), listed);
    let replica = machine.hoarder().status().await.unwrap().replica.unwrap();
    assert!(replica.failure.is_none() && replica.waiting.sessions == 0, "{replica:?}");

    assert_eq!(machine.hoarder().unblock("a").await.unwrap().1.len(), listed.len());
    assert_eq!(machine.pull().await.revisions, 3);
}

#[tokio::test]
async fn deleting_the_listed_keys_harms_no_session_that_shares_an_object() {
    let machine = Machine::new();
    machine.with_sidecar("a").await;
    machine.with_sidecar("b").await;
    machine.upload().await;
    for key in keys(&purge(&machine, "a").await) {
        machine.bucket.lose(&key).await;
    }
    machine.assert_both_sound().await;
    assert_eq!(machine.recoverable().await, machine.everything().await);
}

#[tokio::test]
async fn a_shared_object_that_was_pruned_on_its_receipt_is_still_found() {
    let machine = Machine::new();
    machine.with_sidecar("a").await;
    machine.upload().await;
    let preview = machine.hoarder().preview_prune().await.unwrap();
    machine.with_sidecar("b").await;
    assert_eq!(machine.hoarder().prune(preview).await.unwrap().objects, 3);
    assert!(!keys(&purge(&machine, "a").await).contains(&object_key(OUTPUT)));
    machine.assert_sound().await;
    machine.upload().await;
    assert!(machine.everything().await.contains(&OUTPUT.into()));
}

#[tokio::test]
async fn another_machines_copy_under_another_project_id_stays_out() {
    let machine = Machine::new();
    let path = machine.session("a");
    machine.checkpoint(&path).await;
    purge(&machine, "a").await;

    git(&machine.project(), &["init"]);
    let other = Machine::on(&machine.bucket);
    let copy = other.path_in(&machine.project(), "a");
    write(&copy, read(&path));
    append(&copy, prompt("more"));
    other.checkpoint(&copy).await;
    other.upload().await;
    assert_eq!(machine.pull().await.purged, 1);
    assert!(machine.objects().is_empty());
}

#[tokio::test]
async fn what_pi_session_hoarder_uploaded_is_listed_and_stays_out() {
    for form in FORMS {
        let machine = Machine::new();
        let bytes = read(&old_session(&machine, form).await);
        let later = [bytes.clone(), prompt("later").into()].concat();
        machine.bucket.set(&object_key(&later), other_gzip(&later)).await;
        assert_eq!(keys(&purge(&machine, "a").await), [object_key(&bytes)]);
        assert!(machine.receipts().is_empty());
        machine.pull().await;
        assert!(machine.objects().is_empty());
    }
}

#[tokio::test]
async fn a_git_catalog_does_not_fetch_it_again() {
    let machine = Machine::new();
    git(&machine.project(), &["init"]);
    machine.hoarder().set_git_catalog(machine.project(), true).await.unwrap();
    machine.checkpoint(&machine.session("a")).await;
    machine.upload().await;
    let catalog = purge(&machine, "a").await.remains.git_catalogs.remove(0);
    let error =
        machine.hoarder().cat(catalog.to_str().unwrap(), None, Vec::new()).await.unwrap_err();
    assert!(matches!(error, Error::Refused(_)), "{error}");
    assert!(machine.objects().is_empty());
}

#[tokio::test]
async fn its_notes_are_listed_and_stay_out_even_where_they_never_were() {
    let (machine, path, _) = Machine::uploaded().await;
    let other = Machine::on(&machine.bucket);
    other.pull().await;
    let caller = Caller { cwd: machine.project(), file: Some(path), leaf: None };
    let note = Ask::Remember { text: "otters swim".into(), kind: None };
    machine.hoarder().answer(caller, note, 1).await.unwrap();
    machine.upload().await;

    let listed = keys(&purge(&machine, "a").await);
    assert_eq!(listed, machine.bucket.contents("").await.into_keys().collect::<Vec<_>>());
    purge(&other, "a").await;
    for each in [&machine, &other] {
        each.pull().await;
        assert!(!mentions(&each.archive(), "otters"));
    }
}
