//! A home whose settings select a test's bucket.

use std::{fs, ops::Deref, path::PathBuf, sync::Arc, time::Duration};

use serde_json::{Value, json};
use session_hoarder::{
    Builder, Error, Hoarder, Pruned, Pull, Search, Setup, SetupOptions, TargetDraft, Upload,
};

use crate::{
    agent::NEVER,
    bucket::Bucket,
    helpers::{snapshot, to},
    support::{World, append, bash_result, prompt, read, write},
    wizard::Script,
};

pub const OUTPUT: &str = "the whole output";

pub struct Machine {
    world: World,
    pub bucket: Bucket,
}

impl Deref for Machine {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl Machine {
    pub fn new() -> Self {
        Self::on(&Bucket::new())
    }

    pub fn on(bucket: &Bucket) -> Self {
        let machine = Self { world: World::new(), bucket: bucket.clone() };
        // No such profile exists, so a handle without the test's bucket can make no request.
        machine.configure(&json!({
            "storageTarget": "s3",
            "s3": {
                "targetId": "backup", "bucket": "first", "region": "us-east-1",
                "endpoint": "http://127.0.0.1:1", "profile": "hoarder-tests-absent",
            },
        }));
        machine
    }

    /// One of each format of bucket.
    pub async fn of_each_format() -> [Self; 2] {
        let encrypted = Self::new();
        encrypted.encrypt(None).await.unwrap();
        [Self::new(), encrypted]
    }

    /// Another machine with the same bucket and recovery key.
    pub fn beside(&self, name: &str) -> Self {
        let other = Self::on(&self.bucket);
        other.set("s3", self.settings()["s3"].take());
        other.set("machineName", name);
        if self.key_file().exists() {
            write(&other.key_file(), read(&self.key_file()));
        }
        other
    }

    pub fn key_file(&self) -> PathBuf {
        self.agent().join("session-hoarder.key")
    }

    /// As `storage s3 --yes --encrypt`.
    pub async fn encrypt(&self, prefix: Option<&str>) -> Result<Setup, Error> {
        let draft = TargetDraft { prefix: prefix.map(Into::into), ..Default::default() };
        let options = SetupOptions { draft, encrypt: true, live: None, unattended: Some(false) };
        Ok(self.hoarder().select_s3(&Script::new(&[]), options).await?.unwrap())
    }

    pub async fn pull_new(&self) -> Pull {
        let pull = self.hoarder().pull_new().await.unwrap().unwrap();
        assert!(pull.failures.is_empty() && pull.unreadable.is_empty(), "{pull:?}");
        pull
    }

    /// The ids of the sessions in which a search finds `word`.
    pub async fn finds(&self, word: &str) -> Vec<String> {
        let found = self.hoarder().search(Search::for_text(word)).await.unwrap();
        found.hits.iter().map(|hit| hit.session.session.id.clone()).collect()
    }

    /// Archives and uploads one more prompt of the session `id`.
    pub async fn say(&self, id: &str, text: &str) {
        let path = self.path_in(&self.project(), id);
        append(&if path.exists() { path.clone() } else { self.session(id) }, prompt(text));
        self.checkpoint(&path).await;
        self.upload().await;
    }

    /// One that has uploaded the session `a` in three revisions, with its path and their bytes.
    pub async fn uploaded() -> (Self, PathBuf, [Vec<u8>; 3]) {
        let machine = Self::new();
        let (path, states) = machine.three_revisions("a").await;
        machine.upload().await;
        machine.bucket.take_requests();
        (machine, path, states)
    }

    /// Archives a session in two revisions, the second with a sidecar, and gives their bytes.
    pub async fn with_sidecar(&self, id: &str) -> [Vec<u8>; 2] {
        let path = self.session(id);
        self.checkpoint(&path).await;
        let first = read(&path);
        append(&path, bash_result("e1", &self.spill(1, OUTPUT)));
        self.checkpoint(&path).await;
        [first, read(&path)]
    }

    pub fn settings(&self) -> Value {
        serde_json::from_slice(&read(&self.agent().join("session-hoarder.json"))).unwrap()
    }

    pub fn set(&self, key: &str, value: impl Into<Value>) {
        let mut settings = self.settings();
        settings[key] = value.into();
        self.configure(&settings);
    }

    /// Names another, empty bucket under the same target id.
    pub fn change_bucket(&mut self) {
        let mut s3 = self.settings()["s3"].take();
        s3["bucket"] = "second".into();
        self.set("s3", s3);
        self.bucket = Bucket::new();
    }

    pub fn builder(&self) -> Builder {
        self.with_patience(Duration::from_millis(NEVER))
    }

    pub fn with_patience(&self, patience: Duration) -> Builder {
        self.world.builder().bucket_for_tests(Some(Arc::new(self.bucket.clone())), patience)
    }

    pub fn hoarder(&self) -> Hoarder {
        self.builder().open().unwrap()
    }

    pub async fn cat(&self, session: &str, revision: Option<u32>) -> Vec<u8> {
        self.hoarder().cat(session, revision, Vec::new()).await.unwrap().0
    }

    pub async fn upload(&self) -> Upload {
        let upload = self.hoarder().upload().await.unwrap();
        assert!(upload.failures.is_empty() && upload.warnings.is_empty(), "{upload:?}");
        upload
    }

    pub async fn pull(&self) -> Pull {
        let pull = self.hoarder().pull(false).await.unwrap();
        assert!(pull.failures.is_empty(), "{pull:?}");
        pull
    }

    pub async fn prune(&self) -> Pruned {
        let hoarder = self.hoarder();
        hoarder.prune(hoarder.preview_prune().await.unwrap()).await.unwrap()
    }

    pub fn receipts(&self) -> Vec<String> {
        receipts_in(&self.archive())
    }

    pub async fn assert_both_sound(&self) {
        let verification = self.hoarder().verify_remote().await.unwrap();
        assert!(verification.is_sound(), "{verification:?}");
    }

    /// The bytes of each session file and sidecar that restoring everything gives, sorted.
    pub async fn everything(&self) -> Vec<Vec<u8>> {
        let folder = tempfile::tempdir_in(&self.home).unwrap();
        let all = self.hoarder().restore_all(to(folder.path())).await.unwrap();
        assert!(all.failures.is_empty() && all.unfetched.is_none(), "{all:?}");
        let files = all.restored.iter().flat_map(|it| it.sidecars.iter().chain([&it.path]));
        sorted(files.map(|file| fs::read(file).unwrap()))
    }

    /// The same on an empty machine that has only the bucket.
    pub async fn recoverable(&self) -> Vec<Vec<u8>> {
        let other = self.beside("empty");
        other.pull().await;
        other.assert_sound().await;
        other.everything().await
    }
}

pub fn sorted(files: impl IntoIterator<Item = impl Into<Vec<u8>>>) -> Vec<Vec<u8>> {
    let mut files: Vec<_> = files.into_iter().map(Into::into).collect();
    files.sort();
    files
}

/// The JSON of each receipt that this version wrote in an archive.
pub fn receipts_in(archive: &std::path::Path) -> Vec<String> {
    let text = snapshot(&archive.join("receipts")).into_values().collect::<Vec<_>>().concat();
    String::from_utf8_lossy(&text)
        .lines()
        .filter_map(|line| Some(line.split_once('\t')?.1.into()))
        .collect()
}
