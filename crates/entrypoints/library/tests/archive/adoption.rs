//! An archive that pi-session-hoarder wrote lists, restores and continues in place.

use std::{io::Write, path::PathBuf};

use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};
use session_hoarder::{Change, Digest, Environment, Error, Hoarder, RestoreOptions, Warning};

use crate::{
    helpers::{assert_all_unchanged, edit, git, remove, snapshot, text},
    support::{START, World, append, bash_result, prompt, read, write},
};

const VERSIONS: [u8; 2] = [1, 3];

/// A session at its seventh revision, with one sidecar that was captured and is now gone.
struct Old {
    world: World,
    path: PathBuf,
    bytes: Vec<u8>,
    repository: Digest,
    session_object: Value,
}

impl Old {
    fn new(version: u8, id: &str) -> Self {
        let world = World::new();
        let (path, spill) = (world.session(id), world.spill(1, "output"));
        append(&path, bash_result("e1", &spill));
        remove(&spill);
        let bytes = read(&path);
        let repository = Digest::of(format!("cwd\0{}", world.project().display()));
        let session_object = store(&world, version, &bytes);
        store(&world, version, b"an earlier revision, which no catalog names");

        let artifact = |entry: &str, object: Option<Value>| {
            let mut artifact = match (version, &object) {
                (1, Some(_)) => json!({ "state": "captured" }),
                (1, None) => json!({ "state": "missing" }),
                (_, Some(_)) => json!({ "sourceState": "missing", "archiveState": "captured" }),
                (_, None) => json!({ "sourceState": "missing", "archiveState": "unavailable" }),
            };
            artifact["kind"] = "pi-bash-full-output".into();
            artifact["sourceEntryId"] = entry.into();
            artifact["sourceField"] = "message.details.fullOutputPath".into();
            match object {
                Some(object) => artifact["object"] = object,
                None => artifact["warning"] = "It is gone".into(),
            }
            artifact
        };
        let catalog = json!({
            "schemaVersion": version, "repositoryId": repository, "sessionId": id, "revision": 7,
            "source": { "size": bytes.len(), "mtimeMs": 1_772_359_200_000.5, "sha256": Digest::of(&bytes) },
            "sessionObject": session_object,
            "artifacts": [artifact("e1", Some(store(&world, version, b"output"))), artifact("e2", None)],
            "capturedAt": START, "lastVerifiedAt": START,
        });
        let file = world.archive().join(format!("catalog/{repository}/{id}.json"));
        write(&file, format!("{catalog:#}\n"));
        Self { world, path, bytes, repository, session_object }
    }

    /// Leaves only a receipt, under `name`, for the session's object.
    fn prune(&self, target: &str, name: &str) {
        let digest = Digest::of(&self.bytes);
        let key = format!("session-hoarder/objects/sha256/{digest}.gz");
        let receipt = json!({
            "schemaVersion": 1, "targetId": target, "repositoryId": self.repository,
            "sessionId": "a", "revision": 7, "verifiedAt": START,
            "objects": [{ "object": self.session_object, "key": key, "etag": "\"tag\"" }],
        });
        let file =
            self.world.archive().join(format!("replicas/{target}/{}/{name}", self.repository));
        write(&file, format!("{receipt:#}\n"));
        remove(&self.world.object(digest));
    }
}

/// Writes an object, and gives its reference.
fn store(world: &World, version: u8, bytes: &[u8]) -> Value {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    let (digest, gzip) = (Digest::of(bytes), encoder.finish().unwrap());
    write(&world.object(digest), &gzip);
    let mut reference = json!({
        "algorithm": "sha256", "digest": digest, "encoding": "gzip",
        "logicalBytes": bytes.len(), "storedBytes": gzip.len(),
    });
    if version == 1 {
        reference["relativePath"] = format!("objects/sha256/{digest}.gz").into();
    }
    reference
}

#[tokio::test]
async fn an_old_session_lists_verifies_and_restores_where_pi_finds_it() {
    for version in VERSIONS {
        let Old { world, path, bytes, .. } = Old::new(version, "a");
        remove(&path);

        let [session] = &world.sessions().await[..] else { panic!("there is one session") };
        assert_eq!((session.revision, session.project.as_deref()), (7, Some("widget")));
        let verification = world.hoarder().verify().await.unwrap();
        assert!(verification.is_sound() && verification.unnamed_objects == 1, "{verification:?}");
        let restored = world.restore("a").await;
        assert_eq!((&restored.path, read(&path)), (&path, bytes));
        assert_eq!(restored.sidecars.iter().map(|it| text(it)).collect::<Vec<_>>(), ["output"]);
    }
}

#[tokio::test]
async fn an_unchanged_old_session_keeps_its_catalog_as_it_was_written() {
    for version in VERSIONS {
        let Old { world, .. } = Old::new(version, "a");
        let stored = || (snapshot(&world.archive().join("catalog")), world.objects());
        let before = stored();
        assert_all_unchanged(&world.import().await);
        world.hoarder().repair().await.unwrap();
        assert_eq!(stored(), before);
    }
}

#[tokio::test]
async fn an_old_session_continues_with_only_its_new_bytes() {
    for (version, id, project_gone) in [(1, "a", false), (3, "a", true), (3, "Upper", false)] {
        let Old { world, path, bytes, .. } = Old::new(version, id);
        if project_gone {
            remove(&world.project());
        }
        append(&path, prompt("more"));
        assert_eq!(world.checkpoint(&path).await.warnings, []);

        let catalog = world.catalog(id).await;
        assert_eq!(catalog.head().change, Change::Appended(Digest::of(&bytes)));
        assert_eq!(world.cat(id, Some(7)).await, bytes);
        assert_eq!(world.cat(id, Some(8)).await, read(&path));
        assert_eq!(world.sidecars(id).await, ["output"]);
        world.assert_sound().await;
    }
}

#[tokio::test]
async fn an_old_session_that_was_rewritten_meanwhile_keeps_both_states_and_its_sidecar() {
    let Old { world, path, bytes, .. } = Old::new(3, "a");
    edit(&path, "first", "migrated");
    world.import().await;

    assert_eq!(world.cat("a", Some(7)).await, bytes);
    assert_eq!(world.cat("a", None).await, read(&path));
    assert_eq!(world.sidecars("a").await, ["output"]);
}

#[tokio::test]
async fn an_old_session_keeps_its_catalog_after_its_project_got_another_id() {
    let Old { world, path, .. } = Old::new(3, "a");
    git(&world.project(), &["init"]);
    append(&path, prompt("more"));
    assert_eq!(world.checkpoint(&path).await.saved().unwrap().revision, 8);
}

#[tokio::test]
async fn a_fork_of_an_old_session_inherits_its_capture() {
    let Old { world, path, .. } = Old::new(3, "a");
    let fork = world.path_in(&world.project(), "fork");
    write(&fork, read(&path));
    edit(&fork, r#""id":"a""#, r#""id":"fork","parentSession":"a.jsonl""#);
    assert_eq!(world.checkpoint(&fork).await.warnings, []);
    assert_eq!(world.sidecars("fork").await, ["output"]);
}

#[tokio::test]
async fn a_corrupt_old_catalog_does_not_stop_its_session() {
    let Old { world, path, .. } = Old::new(3, "a");
    write(&world.records("a").await[0], "{");
    world.import().await;
    assert_eq!(world.cat("a", None).await, read(&path));
    world.assert_sound().await;
}

#[tokio::test]
async fn a_pruned_object_is_in_the_bucket_by_either_form_of_receipt_and_is_not_damage() {
    for name in ["a/00007.json", "a.json"] {
        let old = Old::new(3, "a");
        old.prune("backup", name);

        let verification = old.world.hoarder().verify().await.unwrap();
        assert!(verification.is_sound() && verification.remote_objects == 1, "{verification:?}");
        assert_eq!(old.world.ids().await, ["a"]);
        let error = old.world.hoarder().cat("a", None, Vec::new()).await.unwrap_err();
        assert!(matches!(&error, Error::ObjectRemote { target, .. } if target == "backup"));
    }
}

#[tokio::test]
async fn a_pruned_object_is_stored_again_unless_the_configured_bucket_has_it() {
    for (configured, warnings) in [("backup", vec![]), ("other", vec![Warning::StoredAgain(1)])] {
        let old = Old::new(3, "a");
        old.prune("backup", "a/00007.json");
        let s3 = json!({ "targetId": configured, "bucket": "bucket", "region": "region" });
        old.world.configure(&json!({ "s3": s3 }));
        assert_eq!(old.world.checkpoint(&old.path).await.warnings, warnings);
    }
}

#[tokio::test]
async fn the_receipt_of_the_wizards_test_upload_proves_nothing() {
    let old = Old::new(3, "a");
    old.prune(&format!("setup-{}", "0".repeat(32)), "a/00007.json");
    assert!(!old.world.hoarder().verify().await.unwrap().is_sound());
    assert!(old.world.hoarder().repair().await.unwrap().is_sound());
}

#[tokio::test]
async fn an_archive_at_the_old_place_is_mentioned_until_it_is_chosen() {
    let Old { world, .. } = Old::new(3, "a");
    let agent_dir = world.folder("other-agent");
    let environment = Environment { agent_dir: agent_dir.clone(), ..world.environment() };
    let open = || Hoarder::builder(environment.clone()).open().unwrap();
    assert_eq!(world.hoarder().archive_at_old_place(), None);
    assert_eq!(open().archive_at_old_place(), Some(world.archive()));

    let settings = json!({ "storageRoot": world.archive() });
    write(&agent_dir.join("session-hoarder.json"), settings.to_string());
    assert_eq!(open().archive_at_old_place(), None);
    assert_eq!(open().catalog("a").await.unwrap().head().number, 7);
}

#[tokio::test]
async fn an_old_session_keeps_its_catalog_after_both_its_file_and_its_project_changed() {
    for text in ["longer than before", "less"] {
        let Old { world, path, bytes, .. } = Old::new(3, "a");
        edit(&path, "first", text);
        git(&world.project(), &["init"]);
        world.import().await;

        assert_eq!(world.ids().await, ["a"]);
        assert_eq!(world.cat("a", Some(7)).await, bytes);
        assert_eq!(world.sidecars("a").await, ["output"]);
    }
}

#[tokio::test]
async fn of_two_old_catalogs_of_one_session_the_later_one_restores_and_continues() {
    let Old { world, path, bytes, repository, .. } = Old::new(3, "a");
    let (earlier, first) = (&bytes[..bytes.len() - 1], "0".repeat(64));
    let catalog = json!({
        "schemaVersion": 3, "repositoryId": first, "sessionId": "a", "revision": 1,
        "source": { "size": earlier.len(), "mtimeMs": 1, "sha256": Digest::of(earlier) },
        "sessionObject": store(&world, 3, earlier), "artifacts": [],
        "capturedAt": START, "lastVerifiedAt": START,
    });
    write(&world.archive().join(format!("catalog/{first}/a.json")), catalog.to_string());
    remove(&path);

    world.hoarder().restore_all(RestoreOptions::default()).await.unwrap();
    assert_eq!(read(&path), bytes);
    assert!(!path.with_extension("revision-1.jsonl").exists());

    world.lose_cache();
    append(&path, prompt("more"));
    world.checkpoint(&path).await;
    assert_eq!(world.cat(&format!("a@{repository}"), Some(8)).await, read(&path));
}
