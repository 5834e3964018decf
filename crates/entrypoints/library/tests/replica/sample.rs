//! The daily look at the bucket.

use crate::{
    agent::until,
    bucket::{OBJECTS, Verb},
    helpers::{below, remove},
    machine::{Machine, sorted},
    wizard::confirm,
};

async fn checked_at(machine: &Machine) -> Option<session_hoarder::Time> {
    machine.hoarder().status().await.unwrap().replica.unwrap().checked_at
}

#[tokio::test]
async fn keys_that_a_lifecycle_rule_deleted_are_found_and_uploaded_again() {
    let (machine, _, states) = Machine::uploaded().await;
    confirm(&machine).await;
    let all = machine.bucket.contents("").await;
    for key in all.keys() {
        machine.bucket.lose(key).await;
    }
    let story = until("the upload", async || machine.bucket.contents("").await.len() == all.len());
    machine.hoarder().watch(story, drop).await.unwrap();
    assert_eq!(machine.recoverable().await, sorted([states[2].clone()]));
    assert!(machine.damaged().await.is_empty());
}

#[tokio::test]
async fn a_pruned_object_that_is_gone_or_corrupt_in_the_bucket_is_reported() {
    for corrupt in [false, true] {
        let (machine, path, _) = Machine::uploaded().await;
        machine.prune().await;
        remove(&path);
        let key = machine.bucket.contents(OBJECTS).await.into_keys().next().unwrap();
        match corrupt {
            true => machine.bucket.set(&key, "not gzip").await,
            false => machine.bucket.lose(&key).await,
        }
        assert!(machine.damaged().await.is_empty());

        let story = until("the check", async || checked_at(&machine).await.is_some());
        machine.hoarder().watch(story, drop).await.unwrap();
        assert_eq!(machine.damaged().await, ["a"]);
    }
}

#[tokio::test]
async fn the_check_costs_three_listings_and_a_few_downloads_however_much_there_is() {
    let machine = Machine::new();
    (0..20).for_each(|number| drop(machine.session(&format!("s{number}"))));
    machine.import().await;
    machine.upload().await;
    machine.assert_both_sound().await;
    machine.set("autoPull", false);
    let findings = below(&machine.archive().join("cache/health/buckets")).remove(0);
    machine.let_days_pass(&findings, 1);
    let before = checked_at(&machine).await;
    machine.bucket.take_requests();

    let story = until("the check", async || checked_at(&machine).await > before);
    machine.hoarder().watch(story, drop).await.unwrap();
    assert_eq!(machine.bucket.take_verbs(), [&[Verb::List; 3][..], &[Verb::Get; 8]].concat());
}

#[tokio::test]
async fn what_verify_or_pull_found_in_the_bucket_is_reported_until_it_is_mended() {
    let (machine, ..) = Machine::uploaded().await;
    let other = Machine::on(&machine.bucket);
    let key = machine.bucket.contents(OBJECTS).await.into_keys().next().unwrap();
    machine.bucket.lose(&key).await;

    assert!(!other.hoarder().pull(false).await.unwrap().failures.is_empty());
    assert!(!machine.hoarder().verify_remote().await.unwrap().is_sound());
    assert_eq!([machine.damaged().await, other.damaged().await], [["a"], ["a"]]);

    machine.upload().await;
    other.pull().await;
    assert!(machine.damaged().await.is_empty() && other.damaged().await.is_empty());
}
