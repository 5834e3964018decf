//! Prune removes exactly what the bucket is shown to hold.

use std::thread;

use hoarder_failpoints::Failpoints;
use serde_json::{Value, json};
use session_hoarder::{Change, Error, RestoreOptions, Warning};
use tokio::runtime::Handle;

use crate::{
    agent::until,
    bucket::{Bucket, Fate, Verb::*, object_key, other_gzip},
    consent::allow,
    helpers::{remove, snapshot},
    machine::{Machine, OUTPUT, sorted},
    support::{append, bash_result, prompt, read, write},
};

#[tokio::test]
async fn exactly_the_previewed_objects_go_and_nothing_else_changes() {
    let (machine, path, _) = Machine::uploaded().await;
    let uploaded = machine.objects();
    append(&path, prompt("not uploaded"));
    machine.checkpoint(&path).await;
    let (mut expected, remote) = (snapshot(&machine.home), machine.bucket.contents("").await);

    let preview = machine.hoarder().preview_prune().await.unwrap();
    let bytes = uploaded.values().map(|it| it.len() as u64).sum();
    assert_eq!((preview.objects, preview.bytes), (3, bytes));
    assert_eq!(machine.bucket.take_verbs(), []);
    let pruned = machine.hoarder().prune(preview).await.unwrap();
    assert_eq!((pruned.objects, pruned.bytes), (3, bytes));

    expected.retain(|file, _| !uploaded.keys().any(|it| file.ends_with(it)));
    let mut now = snapshot(&machine.home);
    for files in [&mut now, &mut expected] {
        files.retain(|file, _| !file.to_string_lossy().contains("cache/changes"));
    }
    assert!(now == expected && machine.bucket.contents("").await == remote);
    let verification = machine.hoarder().verify().await.unwrap();
    assert!(verification.is_sound() && verification.remote_objects == 3, "{verification:?}");
}

#[tokio::test]
async fn what_is_uploaded_after_the_preview_stays() {
    let (machine, ..) = Machine::uploaded().await;
    let preview = machine.hoarder().preview_prune().await.unwrap();
    machine.three_revisions("b").await;
    machine.upload().await;
    assert_eq!(machine.hoarder().prune(preview).await.unwrap().objects, 3);
    assert!(machine.segment("b", 1).await.exists());
}

#[tokio::test]
async fn nothing_is_pruned_unless_the_previewed_bucket_is_still_selected() {
    let (mut machine, ..) = Machine::uploaded().await;
    let hoarder = machine.hoarder();
    let previews = [hoarder.preview_prune().await, hoarder.preview_prune().await];
    let [first, second] = previews.map(Result::unwrap);
    hoarder.select_local().await.unwrap();
    assert!(matches!(hoarder.preview_prune().await, Err(Error::NotSelected)));
    assert!(matches!(hoarder.prune(first).await, Err(Error::NotSelected)));
    machine.set("storageTarget", "s3");
    machine.change_bucket();
    assert!(matches!(hoarder.prune(second).await, Err(Error::NotSelected)));
    assert_eq!(machine.objects().len(), 3);
}

#[tokio::test]
async fn an_object_that_the_bucket_lost_stays_and_goes_up_again() {
    let (machine, _, [first, _, last]) = Machine::uploaded().await;
    machine.bucket.lose(&object_key(first)).await;
    let pruned = machine.prune().await;
    assert!(matches!(pruned.requeued[..], [Error::RemoteMissing { .. }]), "{pruned:?}");
    assert!(machine.segment("a", 1).await.exists());
    machine.upload().await;
    assert_eq!(machine.prune().await.objects, 1);
    assert_eq!(machine.recoverable().await, [last]);
}

#[tokio::test]
async fn an_object_that_was_altered_without_a_change_of_length_stays() {
    let (machine, _, [first, ..]) = Machine::uploaded().await;
    let local = machine.segment("a", 1).await;
    machine.bucket.set(&object_key(first), vec![0; read(&local).len()]).await;
    let pruned = machine.prune().await;
    assert!(matches!(pruned.requeued[..], [Error::RemoteChanged { .. }]), "{pruned:?}");
    let upload = machine.hoarder().upload().await.unwrap();
    assert!(matches!(upload.failures[..], [(_, Error::RemoteCorrupt { .. })]), "{upload:?}");
    machine.prune().await;
    assert!(local.exists());
}

#[tokio::test]
async fn an_object_in_a_new_gzip_form_is_pruned_once_a_sync_has_checked_it() {
    let (machine, _, [first, ..]) = Machine::uploaded().await;
    machine.bucket.set(&object_key(&first), other_gzip(&first)).await;
    assert_eq!(machine.prune().await.objects, 2);
    machine.upload().await;
    assert_eq!(machine.prune().await.objects, 1);
}

#[tokio::test]
async fn without_its_record_neither_a_revision_nor_a_later_one_is_pruned() {
    let (machine, _, [.., last]) = Machine::uploaded().await;
    machine.bucket.lose(&machine.bucket.record(2).await.0).await;
    assert_eq!(machine.prune().await.objects, 1);
    assert_eq!(machine.prune().await.objects, 0);
    machine.upload().await;
    assert_eq!(machine.prune().await.objects, 2);
    assert_eq!(machine.recoverable().await, [last]);
}

#[tokio::test]
async fn receipts_for_another_bucket_under_the_same_name_count_for_nothing() {
    let (mut machine, _, [.., last]) = Machine::uploaded().await;
    machine.change_bucket();
    assert_eq!(machine.prune().await.objects, 0);
    assert_eq!(machine.upload().await.revisions, 3);
    assert_eq!(machine.prune().await.objects, 3);
    assert_eq!(machine.recoverable().await, [last]);
}

#[tokio::test]
async fn what_was_pruned_to_an_earlier_bucket_is_said_to_be_there() {
    let (mut machine, path, _) = Machine::uploaded().await;
    machine.prune().await;
    remove(&path);
    machine.change_bucket();
    let upload = machine.hoarder().upload().await.unwrap();
    assert!(upload.failures[0].1.to_string().contains("s3://first/"), "{upload:?}");
    let error = machine.hoarder().cat("a", None, Vec::new()).await.unwrap_err();
    assert!(error.to_string().contains("s3://first/"), "{error}");
    assert!(machine.bucket.contents("").await.is_empty());
}

#[tokio::test]
async fn a_session_that_grows_after_a_change_of_bucket_reaches_the_new_one_whole() {
    let (mut machine, path, _) = Machine::uploaded().await;
    machine.prune().await;
    machine.change_bucket();
    append(&path, prompt("more"));
    machine.hoarder().checkpoint(&path).await.unwrap();
    machine.hoarder().upload().await.unwrap();
    assert_eq!(machine.recoverable().await, [read(&path)]);
}

#[tokio::test]
async fn a_pruned_session_grows_without_a_download_or_a_second_copy() {
    let machine = Machine::new();
    machine.with_sidecar("a").await;
    machine.upload().await;
    machine.prune().await;
    machine.lose_cache();
    machine.bucket.take_requests();

    let path = machine.path_in(&machine.project(), "a");
    append(&path, prompt("more"));
    machine.hoarder().checkpoint(&path).await.unwrap();
    assert!(matches!(machine.catalog("a").await.head().change, Change::Appended(_)));
    assert_eq!(machine.objects().len(), 1);
    machine.upload().await;
    assert_eq!(machine.bucket.take_verbs(), [Create, Create]);
    assert_eq!(machine.recoverable().await, sorted([read(&path), OUTPUT.into()]));
}

#[tokio::test]
async fn a_checkpoint_does_not_wait_for_a_prune() {
    let (machine, path, _) = Machine::uploaded().await;
    machine.bucket.rule(|it| (it.index == 3).then_some(Fate::Hold));
    let checkpoint = async {
        until("the prune", async || machine.objects().len() == 2).await;
        append(&path, prompt("more"));
        machine.checkpoint(&path).await;
        machine.bucket.heal();
    };
    assert_eq!(tokio::join!(machine.prune(), checkpoint).0.objects, 3);
    assert_eq!(machine.cat("a", None).await, read(&path));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_prune_at_any_step_of_a_checkpoint_that_shares_its_objects_loses_nothing() {
    let machine = Machine::new();
    machine.with_sidecar("a").await;
    machine.upload().await;
    let (path, before) = (machine.path_in(&machine.project(), "a"), snapshot(&machine.archive()));
    append(&path, bash_result("e2", &machine.spill(2, OUTPUT)));
    for step in 0.. {
        remove(&machine.archive());
        before.iter().for_each(|(file, bytes)| write(&machine.archive().join(file), bytes));
        let (failpoints, other) = (Failpoints::new(), machine.hoarder());
        let runtime = tokio::runtime::Handle::current();
        failpoints.before(step, move || {
            let prune = async { other.prune(other.preview_prune().await?).await };
            // Once the new revision is committed, the sidecar stays until that is uploaded.
            assert!(matches!(runtime.block_on(prune).unwrap().objects, 2 | 3));
        });
        let hoarder = machine.builder().failpoints(failpoints.clone()).open().unwrap();
        hoarder.checkpoint(&path).await.unwrap();
        if failpoints.steps().len() <= step {
            break;
        }
        machine.assert_sound().await;
        let expected = sorted([read(&path), OUTPUT.into(), OUTPUT.into()]);
        assert_eq!(machine.everything().await, expected, "step {step}");
    }
}

#[tokio::test]
async fn a_grown_session_gets_back_the_segment_that_was_lost_and_not_those_that_were_pruned() {
    let (machine, path, _) = Machine::uploaded().await;
    machine.prune().await;
    append(&path, prompt("only here"));
    machine.checkpoint(&path).await;
    remove(&machine.segment("a", 4).await);

    append(&path, prompt("more"));
    assert_eq!(machine.checkpoint(&path).await.warnings, [Warning::StoredAgain(1)]);
    assert_eq!(machine.objects().len(), 2);
    assert_eq!(machine.cat("a", None).await, read(&path));
}

#[tokio::test(flavor = "multi_thread")]
async fn what_is_uploaded_and_pruned_at_any_step_of_a_verify_is_not_called_missing() {
    for step in 0.. {
        let machine = Machine::on(&Bucket::in_memory());
        let path = machine.session("a");
        machine.checkpoint(&path).await;
        machine.upload().await;
        machine.prune().await;
        append(&path, prompt("more"));
        machine.checkpoint(&path).await;

        let (failpoints, other, runtime) =
            (Failpoints::new(), machine.hoarder(), Handle::current());
        failpoints.before(step, move || {
            let prune = async move {
                other.upload().await?;
                other.prune(other.preview_prune().await?).await
            };
            thread::spawn(move || runtime.block_on(prune)).join().unwrap().unwrap();
        });
        let hoarder = machine.builder().failpoints(failpoints.clone()).open().unwrap();
        let verification = hoarder.verify().await.unwrap();
        assert!(verification.is_sound(), "at step {step}: {verification:?}");
        if failpoints.steps().len() <= step {
            return assert!(step > 3);
        }
        assert!(machine.objects().is_empty());
    }
}

#[tokio::test]
async fn a_pruned_fork_comes_back_with_the_thread_that_it_goes_on_from() {
    let machine = Machine::new();
    let id = |number: u32| format!("019f0000-0000-7000-8000-{number:012}");
    let rollout = |number, base: Value, text: &str| {
        let content = [json!({ "type": "input_text", "text": text })];
        let (header, message) = (
            json!({ "id": id(number), "cwd": "/work", "history_base": base }),
            json!({ "type": "message", "role": "user", "content": content }),
        );
        let text = format!(
            "{{\"type\":\"session_meta\",\"payload\":{header}}}\n{{\"type\":\"response_item\",\"payload\":{message}}}\n"
        );
        let name = format!("sessions/2026/12/01/rollout-2026-12-01T00-00-00-{}.jsonl", id(number));
        let path = machine.environment().codex_dir.join(name);
        write(&path, &text);
        (path, text)
    };
    let first = rollout(1, Value::Null, "pelican");
    let base = json!({ "thread_id": id(1), "end_byte_offset": first.1.len() });
    let files = [first, rollout(2, base, "walrus")];
    allow(&machine, "codex", true).await;
    machine.import().await;
    machine.upload().await;

    let refusal = machine.hoarder().delete(&id(1), None).await.unwrap_err().to_string();
    assert!(refusal.contains(&format!("session {} continues", id(2))), "{refusal}");
    files.iter().for_each(|(path, _)| remove(path));
    assert_eq!(machine.prune().await.objects, 2);
    assert_eq!(machine.hoarder().conversation(&id(2)).await.unwrap().steps.len(), 2);
    assert_eq!(machine.prune().await.objects, 2);
    machine.hoarder().restore(&id(2), None, RestoreOptions::default()).await.unwrap();
    files.iter().for_each(|(path, text)| assert_eq!(read(path), text.as_bytes()));
}
