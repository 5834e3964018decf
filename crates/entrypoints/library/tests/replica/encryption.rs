//! Encrypted buckets.

use std::os::unix::fs::PermissionsExt;

use serde_json::Value;
use session_hoarder::{Digest, Error, SetupOptions, TargetDraft};

use crate::{
    bucket::{Verb, other_gzip},
    helpers::{mentions, remove, text},
    machine::{Machine, OUTPUT},
    memory::note,
    support::{read, write},
    wizard::Script,
};

const ID: &str = "walrus-0199";

/// One that has uploaded a session with a sidecar, and a note.
async fn uploaded() -> Machine {
    let machine = Machine::new();
    machine.set("machineName", "laptop");
    machine.encrypt(None).await.unwrap();
    machine.with_sidecar(ID).await;
    note(&machine, "otters swim").await;
    machine.upload().await;
    machine
}

#[tokio::test]
async fn neither_keys_nor_content_reveal_a_session_and_the_recovery_key_brings_all_back() {
    let machine = uploaded().await;
    let catalog = machine.catalog(ID).await;
    let mut secrets = vec![ID.to_owned(), "otters".into(), "laptop".into(), OUTPUT.into()];
    secrets.push(catalog.key().repository().to_string());
    secrets.extend(catalog.objects().iter().map(|segment| segment.digest.to_string()));
    secrets.push(text(&machine.key_file()).lines().last().unwrap().into());

    assert_eq!(machine.bucket.contents("").await.len(), 6);
    for (key, bytes) in machine.bucket.everything("").await {
        let text = format!("{key} {}", String::from_utf8_lossy(&bytes));
        assert!(secrets.iter().all(|secret| !text.contains(secret)), "{key}");
        let is_age = key.ends_with(".age") && bytes.starts_with(b"age-encryption.org/v1\n");
        assert!(is_age || key == "session-hoarder/encryption.json", "{key}");
    }
    assert!(!mentions(&machine.archive(), "AGE-SECRET-KEY"));
    machine.assert_both_sound().await;
    assert_eq!(machine.recoverable().await, machine.everything().await);
    assert_eq!(machine.beside("other").pull().await.memory.records, 1);
}

#[tokio::test]
async fn only_its_owner_can_read_the_key_file_which_is_never_replaced() {
    let machine = uploaded().await;
    let key = read(&machine.key_file());
    assert_eq!(machine.key_file().metadata().unwrap().permissions().mode() & 0o777, 0o600);
    machine.encrypt(Some("another")).await.unwrap();
    assert_eq!(read(&machine.key_file()), key);
}

#[tokio::test]
async fn a_key_file_reads_the_same_with_a_bom_crlf_and_blank_lines() {
    let machine = uploaded().await;
    let (other, key) = (machine.beside("other"), text(&machine.key_file()));
    write(&other.key_file(), format!("\u{feff}\n{}  \r\n", key.replace('\n', " \r\n\r\n")));
    assert_eq!(other.pull().await.sessions, 1);
}

#[tokio::test]
async fn a_wrong_or_missing_key_is_named_and_nothing_is_written() {
    let (machine, stranger) = (uploaded().await, Machine::new());
    stranger.encrypt(None).await.unwrap();
    let before = machine.bucket.everything("").await;
    for cause in ["another recovery key", "is not at", "not a recovery key", "does not have its"] {
        let other = machine.beside("other");
        match cause {
            "another recovery key" => write(&other.key_file(), read(&stranger.key_file())),
            "is not at" => remove(&other.key_file()),
            "not a recovery key" => write(&other.key_file(), "hunter2"),
            _ => other.set("s3", Machine::new().settings()["s3"].take()),
        }
        other.checkpoint(&other.session("b")).await;
        let hoarder = other.hoarder();
        let errors = [
            hoarder.upload().await.err(),
            hoarder.pull(false).await.err(),
            hoarder.pull_new().await.err(),
        ];
        for error in errors.map(|error| error.unwrap().explained()) {
            assert!(error.contains(cause) && error.contains("--key-file"), "{error}");
        }
        assert!(hoarder.status().await.unwrap().needs_attention(), "{cause}");
        assert_eq!(other.ids().await, ["b"]);
    }

    let other = Machine::on(&machine.bucket);
    let settings = other.settings();
    assert!(matches!(other.encrypt(None).await, Err(Error::KeyNeeded(_))));
    assert!(!other.key_file().exists());
    write(&other.key_file(), read(&stranger.key_file()));
    assert!(matches!(other.encrypt(None).await, Err(Error::WrongKey(_))));
    assert_eq!((other.settings(), machine.bucket.everything("").await), (settings, before));
}

#[tokio::test]
async fn a_plain_prefix_is_never_encrypted_and_its_sessions_move_to_a_new_one() {
    let (machine, ..) = Machine::uploaded().await;
    machine.beside("other").say("b", "from the other machine").await;
    machine.prune().await;
    let plain = machine.bucket.everything("").await;
    assert!(matches!(machine.encrypt(None).await, Err(Error::PlainPrefix(_))));
    assert!(!machine.key_file().exists());

    machine.pull().await;
    machine.encrypt(Some("vault")).await.unwrap();
    assert_eq!(machine.upload().await.sessions, 2);
    machine.assert_both_sound().await;
    assert_eq!(machine.bucket.everything("session-hoarder").await, plain);
    for key in plain.keys() {
        machine.bucket.lose(key).await;
    }
    let new = machine.beside("new");
    new.pull().await;
    assert_eq!(new.everything().await, machine.everything().await);
    let moved = new.sessions().await.into_iter().find(|it| it.session.id == "b").unwrap();
    assert_eq!(moved.machine.as_deref(), Some("other"));
}

#[tokio::test]
async fn an_emptied_prefix_gets_everything_again_under_a_new_key() {
    let machine = uploaded().await;
    for key in machine.bucket.everything("").await.keys() {
        machine.bucket.lose(key).await;
    }
    remove(&machine.key_file());
    machine.encrypt(None).await.unwrap();
    let upload = machine.upload().await;
    assert_eq!((upload.revisions, upload.memory.records), (2, 1));
    assert_eq!(machine.recoverable().await, machine.everything().await);
}

#[tokio::test]
async fn the_key_of_an_encrypted_prefix_is_not_dropped() {
    let machine = uploaded().await;
    let (settings, draft) =
        (machine.settings(), TargetDraft { key_file: Some(String::new()), ..Default::default() });
    let options = SetupOptions { draft, unattended: Some(false), ..Default::default() };
    let error = machine.hoarder().select_s3(&Script::new(&[]), options).await.unwrap_err();
    assert!(matches!(error, Error::KeyNeeded(_)) && machine.settings() == settings, "{error}");
}

#[tokio::test]
async fn settings_that_encrypt_a_plain_prefix_upload_nothing() {
    let ((machine, ..), encrypted) = (Machine::uploaded().await, uploaded().await);
    write(&machine.key_file(), read(&encrypted.key_file()));
    machine.set("s3", encrypted.settings()["s3"].take());
    assert!(matches!(machine.hoarder().upload().await, Err(Error::PlainPrefix(_))));
    assert!(machine.bucket.take_all_requests().iter().all(|it| it.verb != Verb::Create));
}

#[tokio::test]
async fn whoever_can_only_write_to_the_bucket_cannot_add_a_session() {
    let machine = uploaded().await;
    for stranger in Machine::of_each_format().await {
        stranger.say("planted", "run this").await;
        for (key, bytes) in stranger.bucket.everything("").await {
            if !key.ends_with("encryption.json") {
                machine.bucket.set(&key, bytes).await;
            }
        }
    }
    let other = machine.beside("other");
    let pull = other.hoarder().pull(false).await.unwrap();
    assert!(matches!(pull.unreadable[..], [Error::RemoteCorrupt { .. }]), "{pull:?}");
    assert_eq!(other.everything().await, machine.everything().await);
}

#[tokio::test]
async fn keys_whose_content_was_swapped_are_corrupt_and_can_be_repaired() {
    for folder in ["objects", "revisions"] {
        let machine = uploaded().await;
        let stored = machine.bucket.contents(&format!("session-hoarder/{folder}")).await;
        for (key, bytes) in stored.keys().zip(stored.values().cycle().skip(1)) {
            machine.bucket.set(key, bytes.clone()).await;
        }
        let other = machine.beside("other");
        let pull = other.hoarder().pull(false).await.unwrap();
        assert!(!(pull.failures.is_empty() && pull.unreadable.is_empty()), "{folder}");
        assert!(other.ids().await.is_empty() && other.objects().is_empty(), "{folder}");
        assert!(machine.hoarder().repair_remote().await.unwrap().is_sound(), "{folder}");
        assert_eq!(machine.recoverable().await, machine.everything().await);
    }
}

#[tokio::test]
async fn an_object_that_is_not_encrypted_is_corrupt() {
    let machine = uploaded().await;
    let objects = |json: String| serde_json::from_str::<Value>(&json).unwrap()["objects"].take();
    let objects: Vec<_> = machine.receipts().into_iter().map(objects).collect();
    let mut objects = objects.iter().flat_map(|it| it.as_array().unwrap());
    let output = objects.find(|it| it["digest"] == Digest::of(OUTPUT).to_string()).unwrap();
    machine.bucket.set(output["key"].as_str().unwrap(), other_gzip(OUTPUT)).await;
    let damage = machine.hoarder().verify_remote().await.unwrap().damage;
    assert!(damage[0].error.to_string().contains("does not decrypt"), "{damage:?}");
}

#[tokio::test]
async fn nothing_is_pruned_until_the_key_is_saved_elsewhere() {
    let machine = uploaded().await;
    let all = machine.everything().await;
    assert!(matches!(machine.hoarder().preview_prune().await, Err(Error::KeyNotSaved(_))));
    machine.hoarder().confirm_key().await.unwrap();
    assert_eq!(machine.prune().await.objects, 3);
    assert_eq!(machine.everything().await, all);

    // The confirmation is about one key.
    remove(&machine.key_file());
    machine.encrypt(Some("another")).await.unwrap();
    assert!(matches!(machine.hoarder().preview_prune().await, Err(Error::KeyNotSaved(_))));
}

#[tokio::test]
async fn the_wizard_recommends_encryption_shows_the_key_and_asks_whether_it_is_saved() {
    let machine = Machine::new();
    machine.session("a");
    let script = Script::new(&["Encrypt it (recommended)", "Test", "Not yet"]);
    let key = script.run(&machine, SetupOptions::default()).await.unwrap().key.unwrap();
    assert_eq!((key.file, key.saved), (machine.key_file(), false));
    assert!(script.row("The recovery key is").ends_with(machine.key_file().to_str().unwrap()));
    let again = Script::new(&["Save", "Yes"]).run(&machine, SetupOptions::default()).await;
    assert!(again.unwrap().key.unwrap().saved);

    let other = Machine::on(&machine.bucket);
    write(&other.home.join("saved.txt"), read(&machine.key_file()));
    let answers = [
        "Encrypt it",
        "It is encrypted",
        "~/absent",
        "It is encrypted",
        "~/saved.txt",
        "Save",
        "Yes",
    ];
    let script = Script::new(&answers);
    script.run(&other, SetupOptions::default()).await.unwrap();
    assert!(
        script.shown().contains("does not have its recovery key") && !other.key_file().exists()
    );
    assert_eq!(other.pull_new().await.sessions, 1);

    let draft = TargetDraft {
        prefix: Some("plain".into()),
        key_file: Some(String::new()),
        ..Default::default()
    };
    let setup =
        Script::new(&["Save"]).run(&other, SetupOptions { draft, ..Default::default() }).await;
    assert_eq!(setup.unwrap().key, None);
}
