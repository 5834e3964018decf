//! Hoarder's own S3 client, against MinIO and a network that fails.

use std::{env, process::Command, time::Duration};

use serde_json::json;
use session_hoarder::{BucketFault, Digest, Error, Hoarder, KeptObjects, Risk};

use crate::{
    agent::PATIENCE,
    helpers::{mentions, remove, to},
    minio::{BUCKET, CHOICE, KEY, MINIO, SECRET},
    proxy::{Answer, Proxy},
    support::{World, read},
};

const SERVER: &str = "HOARDER_TEST_MINIO";

/// The client takes its keys from the environment, so each test runs again in a process that has
/// only dummy ones.
macro_rules! with_dummy_keys {
    ($($test:ident)+) => {
        mod isolated {$(
            #[tokio::test]
            async fn $test() {
                let test = concat!(module_path!(), "::", stringify!($test));
                if let Some(rig) = super::Rig::or_run_child(test).await {
                    super::$test(rig).await;
                }
            }
        )+}
    };
}
pub(crate) use with_dummy_keys;

with_dummy_keys! {
    every_upload_is_conditional_and_has_a_checksum_and_no_encryption_header
    a_passing_server_error_is_retried
    a_lost_reply_harms_nothing
    a_foreign_key_with_a_control_character_is_passed_over
    each_refusal_is_named_without_quoting_the_reply_and_prunes_nothing
    a_missing_bucket_is_named_and_is_not_taken_for_missing_objects
    a_request_or_a_download_that_hangs_is_given_up
    prune_keeps_what_the_bucket_will_not_give_back_and_says_why
    an_object_that_cannot_be_read_fails_only_its_own_session
}

/// The archived session `a`, with a proxy between it and MinIO.
pub struct Rig {
    pub world: World,
    pub proxy: Proxy,
    bytes: Vec<u8>,
}

impl Rig {
    pub async fn or_run_child(test: &str) -> Option<Self> {
        let Ok(server) = env::var(SERVER) else {
            let (server, home) = (MINIO.as_ref()?.address, tempfile::tempdir().unwrap());
            let output = Command::new(env::current_exe().unwrap())
                .args(["--exact", test.trim_start_matches("replica::")])
                .env_clear()
                .envs(env::vars_os().filter(|(name, _)| name == "PATH" || name == CHOICE))
                .env("HOME", home.path())
                .env(SERVER, server.to_string())
                .envs([("AWS_ACCESS_KEY_ID", KEY), ("AWS_SECRET_ACCESS_KEY", SECRET)])
                .env("AWS_EC2_METADATA_DISABLED", "true")
                .env("AWS_SERVER_SIDE_ENCRYPTION", "AES256")
                .output()
                .unwrap();
            let report = String::from_utf8_lossy(&output.stdout);
            assert!(output.status.success() && report.contains(" 1 passed"), "{report}");
            return None;
        };
        let (world, proxy) = (World::new(), Proxy::to(server.parse().unwrap()));
        let rig = Self { bytes: read(&world.session("a")), world, proxy };
        rig.select(BUCKET);
        rig.world.import().await;
        Some(rig)
    }

    fn select(&self, bucket: &str) {
        let s3 = json!({
            "targetId": "backup", "bucket": bucket, "region": "us-east-1",
            "endpoint": format!("http://{}", self.proxy.address),
            "prefix": format!("wire {} ü", std::process::id()),
        });
        self.world.configure(&json!({ "storageTarget": "s3", "s3": s3 }));
    }

    fn hoarder(&self, patience: Duration) -> Hoarder {
        self.world.builder().bucket_for_tests(None, patience).open().unwrap()
    }

    pub async fn assert_round_trip(&self, hoarder: &Hoarder) {
        assert!(hoarder.upload().await.unwrap().failures.is_empty());
        assert_eq!(prune(hoarder).await.unwrap(), 1);
        assert_eq!(hoarder.pull(false).await.unwrap().objects, 1);
        assert!(hoarder.verify_remote().await.unwrap().is_sound());
        assert_eq!(self.world.cat("a", None).await, self.bytes);
    }
}

async fn prune(hoarder: &Hoarder) -> Result<usize, Error> {
    Ok(hoarder.prune(hoarder.preview_prune().await?).await?.objects)
}

#[track_caller]
fn assert_fault<T>(result: Result<T, Error>, fault: BucketFault) {
    let error = result.err();
    assert!(matches!(&error, Some(Error::Bucket(it)) if it.fault == fault), "{error:?}");
    assert!(!format!("{error:?}").contains(KEY), "{error:?}");
}

async fn every_upload_is_conditional_and_has_a_checksum_and_no_encryption_header(rig: Rig) {
    rig.assert_round_trip(&rig.world.hoarder()).await;
    let heads = rig.proxy.heads();
    let puts: Vec<_> = heads.iter().filter(|head| head.starts_with("put ")).collect();
    assert_eq!(puts.len(), 3, "an object, a record and an announcement");
    for put in puts {
        assert!(
            put.contains("if-none-match: *") && put.contains("x-amz-checksum-sha256: "),
            "{put}"
        );
    }
    assert!(!heads.concat().contains("-encryption"));
    assert!(!mentions(&rig.world.home, KEY) && !mentions(&rig.world.home, SECRET));
}

async fn a_passing_server_error_is_retried(rig: Rig) {
    let errors = [Answer::Error(500, "InternalError"), Answer::Error(503, "SlowDown")];
    rig.proxy.answer(&[errors[0], errors[1], Answer::Forward]);
    rig.assert_round_trip(&rig.hoarder(PATIENCE)).await;
}

async fn a_foreign_key_with_a_control_character_is_passed_over(rig: Rig) {
    rig.proxy.answer(&[Answer::WithOddKey]);
    rig.assert_round_trip(&rig.hoarder(PATIENCE)).await;
}

async fn a_lost_reply_harms_nothing(rig: Rig) {
    let hoarder = rig.hoarder(PATIENCE);
    // The marker and the announcements are read first.
    rig.proxy.answer(&[Answer::Forward, Answer::Forward, Answer::Lost]);
    assert_fault(hoarder.upload().await, BucketFault::Unavailable);
    rig.proxy.answer(&[Answer::Forward]);
    assert_eq!(prune(&hoarder).await.unwrap(), 0);
    rig.assert_round_trip(&hoarder).await;
}

async fn each_refusal_is_named_without_quoting_the_reply_and_prunes_nothing(rig: Rig) {
    let hoarder = rig.hoarder(PATIENCE);
    let refusals = [
        (403, "AccessDenied", BucketFault::Denied),
        (400, "ExpiredToken", BucketFault::Expired),
        (400, "AuthorizationHeaderMalformed", BucketFault::Refused),
        (404, "NoSuchBucket", BucketFault::NoBucket),
        (503, "SlowDown", BucketFault::Unavailable),
    ];
    for (status, code, fault) in refusals {
        rig.proxy.answer(&[Answer::Error(status, code)]);
        assert_fault(hoarder.upload().await, fault);
        assert!(!mentions(&rig.world.home, KEY));
    }
    rig.proxy.answer(&[Answer::Forward]);
    hoarder.upload().await.unwrap();
    for (status, code, fault) in refusals {
        rig.proxy.answer(&[Answer::Error(status, code)]);
        match code {
            // This may be about the one key that was asked for.
            "AccessDenied" => assert_eq!(prune(&hoarder).await.unwrap_or(0), 0),
            _ => assert_fault(prune(&hoarder).await, fault),
        }
        assert_fault(hoarder.pull(false).await, fault);
    }
    rig.proxy.answer(&[Answer::Forward]);
    rig.assert_round_trip(&hoarder).await;
}

async fn a_missing_bucket_is_named_and_is_not_taken_for_missing_objects(rig: Rig) {
    let hoarder = rig.hoarder(PATIENCE);
    rig.select("absent");
    // SeaweedFS creates a bucket when an administrator uploads to it.
    if env::var(CHOICE).as_deref() != Ok("seaweedfs") {
        assert_fault(hoarder.upload().await, BucketFault::NoBucket);
    }
    assert_fault(hoarder.pull(false).await, BucketFault::NoBucket);
    assert_fault(hoarder.verify_remote().await, BucketFault::NoBucket);
    let damage = hoarder.status().await.unwrap().damage;
    assert!(damage[0].message.contains("the bucket does not exist"), "{damage:?}");
    rig.select(BUCKET);
    rig.assert_round_trip(&hoarder).await;
}

async fn a_request_or_a_download_that_hangs_is_given_up(rig: Rig) {
    let (hoarder, impatient) = (rig.hoarder(PATIENCE), rig.hoarder(Duration::from_millis(500)));
    rig.proxy.answer(&[Answer::Hang]);
    assert_fault(impatient.upload().await, BucketFault::Unavailable);
    rig.proxy.answer(&[Answer::Forward]);
    hoarder.upload().await.unwrap();
    prune(&hoarder).await.unwrap();
    rig.proxy.answer(&[Answer::Stall]);
    assert_fault(impatient.cat("a", None, Vec::new()).await, BucketFault::Unavailable);
    rig.world.assert_sound().await;
}

const EXPIRES: &str =
    r#"x-amz-expiration: expiry-date="Sun, 23 Dec 2035 00:00:00 GMT", rule-id="r""#;
const DEEP: Answer = Answer::WithHeaders("x-amz-storage-class: DEEP_ARCHIVE");
const COLD: Answer = Answer::Error(403, "InvalidObjectState");

async fn prune_keeps_what_the_bucket_will_not_give_back_and_says_why(rig: Rig) {
    let (hoarder, key) = (rig.hoarder(PATIENCE), format!("{}.gz", Digest::of(&rig.bytes)));
    hoarder.upload().await.unwrap();
    let tiered = Answer::WithHeaders("x-amz-archive-status: ARCHIVE_ACCESS");
    let disabled = Answer::Error(400, "KMS.DisabledException");
    for (head, get, risk) in [
        (DEEP, COLD, Risk::Cold),
        // A restore makes it readable for some days.
        (DEEP, DEEP, Risk::Cold),
        (tiered, COLD, Risk::Cold),
        (Answer::Forward, COLD, Risk::Cold),
        (Answer::WithHeaders(EXPIRES), Answer::WithHeaders(EXPIRES), Risk::Expires),
        (Answer::Forward, disabled, Risk::Refused("400 KMS.DisabledException".into())),
    ] {
        rig.proxy.answer_for_key(&key, head, get);
        let pruned = hoarder.prune(hoarder.preview_prune().await.unwrap()).await.unwrap();
        assert_eq!((pruned.objects, pruned.requeued.len()), (0, 0));
        assert_eq!(pruned.kept, [KeptObjects { objects: 1, risk }]);
    }
    let instant = Answer::WithHeaders("x-amz-storage-class: GLACIER_IR");
    rig.proxy.answer_for_key(&key, instant, instant);
    assert_eq!(prune(&hoarder).await.unwrap(), 1);
    assert!(rig.world.damaged().await.is_empty());

    // A rule that comes after the prune.
    rig.proxy.answer_for_key(&key, Answer::Forward, Answer::WithHeaders(EXPIRES));
    assert!(!hoarder.verify_remote().await.unwrap().is_sound());
    assert_eq!(rig.world.damaged().await, ["a"]);
    hoarder.pull(false).await.unwrap();
    assert!(hoarder.verify_remote().await.unwrap().is_sound());

    rig.proxy.answer_for_key(&key, Answer::Forward, COLD);
    assert!(!hoarder.verify_remote().await.unwrap().is_sound());
    assert_eq!(rig.world.damaged().await, ["a"], "though it has a copy here");
}

async fn an_object_that_cannot_be_read_fails_only_its_own_session(rig: Rig) {
    let (hoarder, key) = (rig.hoarder(PATIENCE), format!("{}.gz", Digest::of(&rig.bytes)));
    rig.world.session("b");
    rig.world.import().await;
    hoarder.upload().await.unwrap();
    remove(&rig.world.agent().join("sessions"));

    let refusals =
        [(COLD, "cold storage"), (Answer::Error(403, "AccessDenied"), "403 AccessDenied")];
    for (get, cause) in refusals {
        let is_told =
            |error: &Error| error.to_string().contains(&key) && error.to_string().contains(cause);
        assert_eq!(prune(&hoarder).await.unwrap(), 2);
        rig.proxy.answer_for_key(&key, Answer::Forward, get);

        let verified = hoarder.verify_remote().await.unwrap();
        let [damage] = &verified.damage[..] else { panic!("{verified:?}") };
        assert!(is_told(&damage.error) && damage.affects[0].session.id == "a", "{damage:?}");
        assert_eq!(rig.world.damaged().await, ["a"]);

        let all = hoarder.restore_all(to(&rig.world.folder(cause))).await.unwrap();
        let ([restored], [(_, error)]) = (&all.restored[..], &all.failures[..]) else {
            panic!("{all:?}")
        };
        assert!(restored.session.id == "b" && is_told(error), "{all:?}");

        let other = World::new();
        crate::support::write(
            &other.agent().join("session-hoarder.json"),
            read(&hoarder.settings().file),
        );
        for partial in [false, true] {
            let pull = other.hoarder().pull(partial).await.unwrap();
            let [(_, error)] = &pull.failures[..] else { panic!("{pull:?}") };
            assert!(is_told(error) && pull.unreadable.is_empty(), "{pull:?}");
            assert_eq!(other.cat("b", None).await, read(&restored.path));
            assert_eq!(other.damaged().await, ["a"]);
        }

        rig.proxy.answer_for_key(&key, Answer::Forward, Answer::Forward);
        assert!(hoarder.pull(false).await.unwrap().failures.is_empty());
        assert!(rig.world.damaged().await.is_empty());
    }
}
