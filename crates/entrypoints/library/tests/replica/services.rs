//! How real services differ and fail: no conditional PUT, versioning, regions and slow uplinks.

use std::{env, sync::Arc, time::Duration};

use futures_util::future::{join, join_all};
use hoarder_adapters::s3::{S3Buckets, StoreBucket};
use hoarder_application::replica::{Bucket, Buckets, Deleted};
use hoarder_domain::replica::Target;
use session_hoarder::{
    BucketFault, Error, TargetDraft,
    object_store::{
        memory::InMemory,
        throttle::{ThrottleConfig, ThrottledStore},
    },
};
use tokio::time::{Instant, sleep};

use crate::{
    agent::PATIENCE,
    minio::{self, BUCKET, KEY, SECRET},
    proxy::Answer,
    support::write,
    wire::{Rig, with_dummy_keys},
};

with_dummy_keys! {
    without_conditional_put_a_key_is_still_not_overwritten
    without_conditional_put_a_session_makes_the_round_trip
    a_server_that_implements_no_upload_is_not_called_unreachable
    each_request_names_the_true_cause_and_the_next_step
    new_credentials_are_used_as_soon_as_the_old_ones_have_expired
    a_redirect_is_not_followed
    a_conflict_is_retried_and_never_taken_for_an_existing_key
    a_denied_delete_names_its_permission
    a_delete_says_whether_the_bucket_keeps_a_version
}

const NOT_IMPLEMENTED: Answer = Answer::Error(501, "NotImplemented");

fn target(bucket: &str, endpoint: Option<String>) -> Target {
    let (bucket, region) = (Some(bucket.into()), Some("us-east-1".into()));
    TargetDraft { bucket, region, endpoint, ..Default::default() }.finish().unwrap()
}

/// Hoarder's own client, and a key that no other test uses.
async fn open(rig: &Rig, bucket: &str) -> (Arc<dyn Bucket>, String) {
    let target = target(bucket, Some(format!("http://{}", rig.proxy.address)));
    let key = format!("services-{}/key", std::process::id());
    (S3Buckets::new(PATIENCE).open(&target).await.unwrap(), key)
}

fn requests_with(rig: &Rig, text: &str) -> usize {
    rig.proxy.heads().iter().filter(|head| head.contains(text)).count()
}

#[track_caller]
fn assert_told<T>(result: Result<T, Error>, fault: BucketFault, parts: &[&str]) {
    let error = result.err().expect("the request fails");
    assert!(matches!(&error, Error::Bucket(it) if it.fault == fault), "{error:?}");
    let told = error.explained();
    assert!(parts.iter().all(|part| told.contains(part)) && !told.contains(KEY), "{told}");
}

async fn without_conditional_put_a_key_is_still_not_overwritten(rig: Rig) {
    let (bucket, key) = open(&rig, BUCKET).await;
    rig.proxy.answer_if("if-none-match", &[NOT_IMPLEMENTED]);
    let stored = bucket.create(&key, b"first".to_vec()).await.unwrap().unwrap();
    assert_eq!(bucket.create(&key, b"second".to_vec()).await.unwrap(), None);
    assert_eq!(requests_with(&rig, "if-none-match"), 1, "it is neither retried nor tried again");

    let (other, _) = open(&rig, BUCKET).await;
    assert_eq!(other.create(&key, b"third".to_vec()).await.unwrap(), None);
    let fetched = bucket.get(&key, 100).await.unwrap().unwrap();
    assert_eq!((fetched.bytes, fetched.stored), (b"first".to_vec(), stored));

    rig.proxy.answer(&[Answer::Error(403, "AccessDenied"), Answer::Forward]);
    assert_told(bucket.create(&key, b"unseen".to_vec()).await, BucketFault::Denied, &["403"]);
    assert_eq!(bucket.get(&key, 100).await.unwrap().unwrap().bytes, b"first");
}

async fn without_conditional_put_a_session_makes_the_round_trip(rig: Rig) {
    rig.proxy.answer_if("if-none-match", &[NOT_IMPLEMENTED]);
    rig.assert_round_trip(&rig.world.hoarder()).await;
    assert!(rig.proxy.spoiled().contains(&NOT_IMPLEMENTED));
}

async fn a_server_that_implements_no_upload_is_not_called_unreachable(rig: Rig) {
    let (bucket, key) = open(&rig, BUCKET).await;
    rig.proxy.answer_if("put /", &[NOT_IMPLEMENTED]);
    assert_told(bucket.create(&key, vec![1]).await, BucketFault::Refused, &["501 NotImplemented"]);
}

async fn each_request_names_the_true_cause_and_the_next_step(rig: Rig) {
    let (bucket, key) = open(&rig, BUCKET).await;
    let skewed = "<Error><Code>RequestTimeTooSkewed</Code></Error>";
    let malformed =
        "<Error><Code>AuthorizationHeaderMalformed</Code><Region>eu-west-1</Region></Error>";
    let moved = ["in eu-west-1, not us-east-1", "`hoarder storage s3 --region eu-west-1`"];
    for (answer, fault, parts) in [
        (Answer::Error(400, "ExpiredToken"), BucketFault::Expired, ["expired", "aws sso login"]),
        (
            Answer::Reply(403, "Date: Thu, 01 Jan 2015 00:00:00 GMT", skewed),
            BucketFault::Clock,
            ["days ahead of the server's", "Set this machine's date"],
        ),
        (Answer::Reply(301, "x-amz-bucket-region: eu-west-1", ""), BucketFault::WrongRegion, moved),
        (Answer::Reply(400, "Server: S3", malformed), BucketFault::WrongRegion, moved),
        (
            Answer::Error(301, "PermanentRedirect"),
            BucketFault::WrongRegion,
            ["another region or at another endpoint", "must be the bucket's"],
        ),
    ] {
        rig.proxy.answer(&[answer]);
        assert_told(bucket.create(&key, vec![1]).await, fault, &parts);
        assert_told(bucket.head(&key).await, fault, &parts);
        assert_told(bucket.get(&key, 1).await, fault, &parts);
        assert_told(bucket.list("a/", None).await, fault, &parts);
        assert_told(bucket.delete(&key).await, fault, &parts);
    }
}

async fn new_credentials_are_used_as_soon_as_the_old_ones_have_expired(rig: Rig) {
    let file = env::home_dir().unwrap().join(".aws/credentials");
    let log_in = |key| {
        write(
            &file,
            format!("[work]\naws_access_key_id = {key}\naws_secret_access_key = {SECRET}"),
        );
    };
    let target = target(BUCKET, Some(format!("http://{}", rig.proxy.address)));
    let target = Target { profile: Some("work".into()), ..target };
    let bucket = S3Buckets::new(PATIENCE).open(&target).await.unwrap();
    rig.proxy.answer_if("credential=old", &[Answer::Error(400, "ExpiredToken")]);
    log_in("old");
    assert_told(bucket.get("a/absent", 1).await, BucketFault::Expired, &["expired"]);
    log_in(KEY);
    assert_eq!(bucket.get("a/absent", 1).await.unwrap(), None);
}

async fn a_redirect_is_not_followed(rig: Rig) {
    let (bucket, key) = open(&rig, BUCKET).await;
    rig.proxy.answer(&[Answer::Reply(307, "Location: /elsewhere", ""), Answer::Forward]);
    assert_told(bucket.create(&key, vec![1]).await, BucketFault::WrongRegion, &["(307)"]);
    assert_eq!(requests_with(&rig, "elsewhere"), 0);
}

async fn a_conflict_is_retried_and_never_taken_for_an_existing_key(rig: Rig) {
    let (bucket, key) = open(&rig, BUCKET).await;
    let conflict = Answer::Error(409, "ConditionalRequestConflict");
    let parts = ["409 ConditionalRequestConflict", "Try again"];
    rig.proxy.answer(&[conflict]);
    assert_told(bucket.create(&key, vec![1]).await, BucketFault::Conflict, &parts);
    rig.proxy.answer(&[conflict, conflict, Answer::Forward]);
    assert!(bucket.create(&key, vec![1]).await.unwrap().is_some());
    rig.proxy.answer(&[conflict, Answer::Forward]);
    assert_eq!(bucket.overwrite(&key, vec![1, 2]).await.unwrap().bytes, 2);
}

async fn a_denied_delete_names_its_permission(rig: Rig) {
    let (bucket, key) = open(&rig, BUCKET).await;
    rig.proxy.answer(&[Answer::Error(403, "AccessDenied")]);
    assert_told(bucket.delete(&key).await, BucketFault::DeleteDenied, &["s3:DeleteObject"]);
    assert_told(bucket.list("a/", None).await, BucketFault::Denied, &["403 AccessDenied"]);
    rig.proxy.answer(&[Answer::Error(403, "InvalidAccessKeyId")]);
    assert_told(bucket.delete(&key).await, BucketFault::Denied, &["InvalidAccessKeyId"]);
}

async fn a_delete_says_whether_the_bucket_keeps_a_version(rig: Rig) {
    assert!(minio::put(rig.proxy.address, "versioned", ""));
    let (bucket, _) = open(&rig, "versioned").await;
    let set_versioning = |status| {
        let xml =
            format!("<VersioningConfiguration><Status>{status}</Status></VersioningConfiguration>");
        assert!(minio::put(rig.proxy.address, "versioned?versioning=", &xml));
    };
    let assert_deleted = async |key, expected| {
        for attempt in ["first", "repeated"] {
            assert_eq!(bucket.delete(key).await.unwrap(), expected, "{attempt} delete of {key}");
            assert_eq!(bucket.head(key).await.unwrap(), None);
        }
    };
    let create = async |key| bucket.create(key, vec![1]).await.unwrap().unwrap();

    create("a/plain").await;
    create("a/earlier").await;
    assert_deleted("a/plain", Deleted::Gone).await;
    set_versioning("Enabled");
    create("a/versioned").await;
    create("a/suspended").await;
    assert_deleted("a/earlier", Deleted::VersionKept).await;
    assert_deleted("a/versioned", Deleted::VersionKept).await;
    set_versioning("Suspended");
    assert_deleted("a/suspended", Deleted::VersionKept).await;
    // Those would need other permissions.
    assert_eq!(requests_with(&rig, "?delete") + requests_with(&rig, "versionid"), 0);
}

/// A bucket in memory that takes `seconds` over each upload, and times out after 30 s of silence.
fn slow_bucket(seconds: u64) -> StoreBucket {
    let wait_put_per_call = Duration::from_secs(seconds);
    let config = ThrottleConfig { wait_put_per_call, ..Default::default() };
    let store = Arc::new(ThrottledStore::new(InMemory::new(), config));
    StoreBucket::new(store, &target("b", None), Duration::from_secs(30))
}

#[tokio::test(start_paused = true)]
async fn uploads_that_share_a_slow_uplink_do_not_time_out() {
    // At 256 kbit/s, 32 uploads of 100 kB take 100 s. The first starts alone.
    let bucket = slow_bucket(100);
    let upload = async |index| bucket.create(&format!("a/{index}"), vec![0; 100_000]).await;
    let others = async {
        sleep(Duration::from_secs(1)).await;
        join_all((1..32).map(upload)).await
    };
    let (first, others) = join(upload(0), others).await;
    assert!(first.is_ok() && others.iter().all(Result::is_ok), "{first:?} {others:?}");
}

#[tokio::test(start_paused = true)]
async fn an_upload_that_hangs_gets_time_only_for_those_that_run_with_it() {
    let bucket = slow_bucket(1_000_000);
    for (uploads, seconds) in [(32, 110), (1, 40)] {
        let start = Instant::now();
        for upload in join_all((0..uploads).map(|_| bucket.create("a/key", vec![0; 80_000]))).await
        {
            assert_told(upload, BucketFault::Unavailable, &["does not answer"]);
        }
        assert_eq!(start.elapsed().as_secs(), seconds);
    }
}
