//! Recovery from the bucket alone, shared buckets, and buckets that hold what they should not.

use serde_json::{Value, json};
use session_hoarder::{Digest, Error, Rebuild, RestoreOptions, Search};

use crate::{
    bucket::{Fate, OBJECTS, RECORDS, Verb::*, object_key, other_gzip},
    helpers::{mentions, to},
    machine::{Machine, OUTPUT, sorted},
    support::{append, header, prompt, read, write},
};

#[tokio::test]
async fn an_empty_machine_gets_every_revision_and_sidecar_and_sends_nothing_back() {
    let (machine, path, [first, second, third]) = Machine::uploaded().await;
    write(&path, &first);
    append(&path, prompt("rewritten"));
    machine.checkpoint(&path).await;
    machine.with_sidecar("../B").await;
    machine.upload().await;

    let other = Machine::on(&machine.bucket);
    let pull = other.pull().await;
    assert_eq!((pull.found, pull.sessions, pull.revisions), (2, 2, 6));
    machine.bucket.take_requests();
    for (revision, bytes) in (1..).zip([first, second, third, read(&path)]) {
        assert_eq!(other.cat("a", Some(revision)).await, bytes);
    }
    assert_eq!(other.everything().await, machine.everything().await);
    assert!(other.everything().await.contains(&OUTPUT.into()));
    other.upload().await;
    assert_eq!(machine.bucket.take_verbs(), []);
    assert_eq!(other.pull().await.revisions, 0);
    assert_eq!(machine.bucket.take_verbs(), [List; 3]);
    assert_eq!(other.prune().await.objects, pull.objects);
}

#[tokio::test]
async fn another_agents_session_is_pulled_and_restored_where_its_source_is_off() {
    let (machine, name) = (Machine::new(), "projects/-gone/c1.jsonl");
    let line = json!({
        "parentUuid": null, "cwd": "/gone", "sessionId": "c1", "type": "user", "uuid": "u1",
        "message": { "role": "user", "content": "A walrus" }, "timestamp": "2026-03-01T09:00:00.000Z",
    });
    let path = machine.environment().claude_dir.join(name);
    write(&path, format!("{line}\n"));
    machine.checkpoint(&path).await;
    crate::consent::allow(&machine, "claude", true).await;
    machine.upload().await;

    let other = Machine::on(&machine.bucket);
    other.pull().await;
    let found = other.hoarder().search(session_hoarder::Search::for_text("walrus")).await.unwrap();
    assert_eq!(found.hits[0].session.session.to_string(), "claude:c1");
    assert_eq!(other.hoarder().resume_command("claude:c1").await.unwrap(), "claude --resume c1");
    assert_eq!(read(&other.environment().claude_dir.join(name)), read(&path));
}

/// Lets both machines sync and pull, after which neither has more to send or to take.
async fn converge(one: &Machine, two: &Machine) {
    for machine in [one, two, one] {
        machine.upload().await;
        machine.pull().await;
    }
    one.bucket.take_requests();
    for machine in [one, two] {
        machine.import().await;
        assert_eq!((machine.upload().await.revisions, machine.pull().await.revisions), (0, 0));
    }
    assert_eq!(one.bucket.take_verbs(), [List; 6]);
}

#[tokio::test]
async fn when_two_machines_continue_one_session_both_histories_survive() {
    let (one, here, _) = Machine::uploaded().await;
    let two = Machine::on(&one.bucket);
    two.pull().await;
    let there = two.hoarder().restore("a", None, RestoreOptions::default()).await.unwrap().path;
    for round in 0..2 {
        for (machine, path, name) in [(&one, &here, "one"), (&two, &there, "two")] {
            append(path, prompt(&format!("{name} {round}")));
            machine.checkpoint(path).await;
        }
        converge(&one, &two).await;
        let both = sorted([read(&here), read(&there)]);
        for files in [one.everything().await, two.everything().await, one.recoverable().await] {
            assert_eq!(files, both);
        }
    }
    assert_eq!(one.bucket.contents(RECORDS).await.len(), 7);
}

#[tokio::test]
async fn two_machines_that_each_archived_a_copy_end_with_one_history() {
    let (one, here, [_, second, _]) = Machine::uploaded().await;
    let two = Machine::on(&one.bucket);
    write(&two.path_in(&one.project(), "a"), second);
    two.import().await;
    converge(&one, &two).await;
    for files in [one.everything().await, two.everything().await, one.recoverable().await] {
        assert_eq!(files, [read(&here)]);
    }
}

#[tokio::test]
async fn a_pull_in_the_middle_of_another_machines_first_upload_splits_no_history() {
    let one = Machine::new();
    let (_, [first, _, last]) = one.three_revisions("a").await;
    one.bucket.rule(|it| (it.index == 1).then_some(Fate::Fail));
    one.hoarder().upload().await.unwrap_err();
    one.bucket.heal();
    let two = Machine::on(&one.bucket);
    two.pull().await;
    assert_eq!(two.cat("a", None).await, first);
    converge(&one, &two).await;
    for files in [one.everything().await, two.everything().await, one.recoverable().await] {
        assert_eq!(files, std::slice::from_ref(&last));
    }
}

#[tokio::test]
async fn a_history_stops_before_a_lost_object_unless_the_pull_is_partial() {
    let (machine, _, [first, second, third]) = Machine::uploaded().await;
    machine.bucket.lose(&object_key(&second[first.len()..])).await;
    let other = Machine::on(&machine.bucket);
    let pull = other.hoarder().pull(false).await.unwrap();
    assert!(matches!(pull.failures[..], [(_, Error::RemoteMissing { .. })]), "{pull:?}");
    other.assert_sound().await;
    assert_eq!(other.cat("a", None).await, first);

    other.hoarder().pull(true).await.unwrap();
    let options = RestoreOptions { partial: true, ..to(&other.folder("out")) };
    let restored = other.hoarder().restore("a", None, options).await.unwrap();
    assert!(restored.gaps.len() == 1 && read(&restored.path).ends_with(&third[second.len()..]));
}

#[tokio::test]
async fn damage_to_one_session_is_reported_and_spares_the_others() {
    for damaged_record in [false, true] {
        let (machine, _, [first, second, _]) = Machine::uploaded().await;
        let key = match damaged_record {
            true => machine.bucket.record(2).await.0,
            false => object_key(&second[first.len()..]),
        };
        let [_, b] = machine.with_sidecar("b").await;
        machine.upload().await;
        machine.bucket.set(&key, other_gzip("rot")).await;
        let other = Machine::on(&machine.bucket);
        let pull = other.hoarder().pull(false).await.unwrap();
        assert!(matches!(pull.failures[..], [(_, Error::RemoteCorrupt { .. })]), "{pull:?}");
        other.assert_sound().await;
        assert_eq!(other.everything().await, sorted([first, b, OUTPUT.into()]));
    }
}

/// The text of a record with other values, under a checksum that fits them.
fn forged(mut json: Value, values: &[(&str, Value)]) -> String {
    for (field, value) in values {
        *json.pointer_mut(field).unwrap() = value.clone();
    }
    let record = &mut json["record"];
    record.as_object_mut().unwrap().remove("checksum");
    record["checksum"] = format!("{:.16}", Digest::of(format!("{record}\n"))).into();
    format!("{json}\n")
}

#[tokio::test]
async fn a_record_that_lies_is_refused_and_the_true_ones_are_taken() {
    let (machine, _, [.., last]) = Machine::uploaded().await;
    let (key, honest) = machine.bucket.record(1).await;
    let folder = key.rsplit_once('/').unwrap().0;
    assert_eq!(forged(honest.clone(), &[]), format!("{honest}\n"));
    let length = honest["record"]["logicalBytes"].as_u64().unwrap();
    let of_length = |length: u64, field, value| {
        let lengths = ["/record/logicalBytes", "/record/segments/0/logicalBytes"];
        vec![(lengths[0], json!(length)), (lengths[1], json!(length)), (field, value)]
    };
    let lies = [
        vec![("/sessionId", json!("../../escaped"))],
        vec![("/repositoryId", json!(Digest::of("another")))],
        vec![("/schemaVersion", json!(99))],
        vec![("/record/source/file", json!("../../escaped.jsonl"))],
        vec![("/record/revision", json!(u32::MAX))],
        vec![("/record/digest", json!(Digest::of("another")))],
        vec![("/record/segments/0/digest", json!(Digest::of("absent")))],
        of_length(1 << 40, "/record/revision", json!(1)),
        // Read before the true record, and after it.
        of_length(length + 1, "/record/capturedAt", json!("2001-01-01T00:00:00.000Z")),
        of_length(length + 1, "/record/revision", json!(9)),
    ];
    for lie in lies {
        let json = forged(honest.clone(), &lie);
        let key = format!("{folder}/{}.json", Digest::of(&json));
        machine.bucket.set(&key, json).await;

        let other = Machine::on(&machine.bucket);
        for _ in 0..2 {
            let pull = other.hoarder().pull(false).await.unwrap();
            assert_eq!(
                (pull.failures.len(), other.revisions("a").await),
                (1, 3),
                "{lie:?} {pull:?}"
            );
        }
        other.assert_sound().await;
        assert_eq!(other.everything().await, std::slice::from_ref(&last), "{lie:?}");
        // The reason for the failure is remembered there, and quotes the lie.
        other.lose_cache();
        assert!(!mentions(&other.home, "escaped"));
        assert_eq!(other.upload().await.revisions, 0, "{lie:?}");
        machine.bucket.lose(&key).await;
    }
}

#[tokio::test]
async fn keys_that_are_not_hoarders_are_passed_over() {
    let (machine, _, [.., last]) = Machine::uploaded().await;
    for key in ["README", &format!("{RECORDS}notes.txt"), &format!("{RECORDS}x/y/z.json")] {
        machine.bucket.set(key, "text").await;
    }
    machine.bucket.set(&object_key("no gzip"), "no gzip").await;
    assert_eq!(machine.recoverable().await, [last]);
}

#[tokio::test]
async fn a_search_finds_what_a_pull_brought_before_it_failed() {
    let (machine, ..) = Machine::uploaded().await;
    let other = Machine::on(&machine.bucket);
    other.session("own");
    other.import().await;
    // The objects are listed last, when every session is in the archive.
    let is_last = |key: &str| OBJECTS.starts_with(key);
    other.bucket.rule(move |it| (it.verb == List && is_last(&it.key)).then_some(Fate::Fail));
    other.hoarder().pull(false).await.unwrap_err();
    assert_eq!(other.ids().await, ["a", "own"]);

    let found = other.hoarder().search(Search::for_text("first")).await.unwrap();
    assert_eq!((found.hits.len(), found.incomplete), (2, false));
}

#[tokio::test]
async fn text_that_a_pulled_rewrite_removed_reaches_no_model_before_it_is_indexed() {
    let (machine, path, _) = Machine::uploaded().await;
    let other = Machine::on(&machine.bucket);
    other.pull().await;
    let for_model = async || {
        let search = Search { for_model: true, ..Search::for_text("first") };
        other.hoarder().search(search).await.unwrap().hits.len()
    };
    assert_eq!(for_model().await, 1);

    write(&path, header("a", &machine.project()) + &prompt("rewritten"));
    machine.checkpoint(&path).await;
    append(&path, prompt("and continued"));
    machine.checkpoint(&path).await;
    machine.upload().await;
    let is_last = |key: &str| OBJECTS.starts_with(key);
    other.bucket.rule(move |it| (it.verb == List && is_last(&it.key)).then_some(Fate::Fail));
    other.hoarder().pull(false).await.unwrap_err();
    let indexing = std::fs::File::create(other.archive().join("locks/index.lock")).unwrap();
    indexing.lock().unwrap();
    assert_eq!(for_model().await, 0);
}

#[tokio::test]
async fn rows_that_were_carried_on_while_pruned_are_made_again_after_a_pull() {
    let (machine, path, [.., common]) = Machine::uploaded().await;
    let other = Machine::on(&machine.bucket);
    let copy = other.path_in(&machine.project(), "a");
    write(&copy, &common);
    append(&copy, prompt("there"));
    other.import().await;
    other.upload().await;
    append(&path, prompt("here"));
    machine.import().await;
    machine.pull().await;
    machine.upload().await;
    machine.prune().await;
    write(&path, header("a", &machine.project()) + &prompt("rewritten"));
    machine.import().await;
    machine.pull().await;

    let hoarder = machine.hoarder();
    let standing =
        async || hoarder.search(Search::for_text("first")).await.unwrap().hits[0].standing;
    let lived = standing().await;
    hoarder.rebuild_index(Rebuild::default()).await.unwrap();
    assert_eq!(lived, standing().await);
}
