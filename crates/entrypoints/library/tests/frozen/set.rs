//! A frozen set, copied into a scratch home and a bucket in memory.

use std::{io::Read, path::Path, sync::Arc, time::Duration};

use flate2::read::GzDecoder;
use serde_json::Value;
use session_hoarder::{
    Digest, Hoarder,
    object_store::{ObjectStoreExt, memory::InMemory, path::Path as Key},
};

use crate::support::{World, read, write};

pub const SETTINGS: &str = "session-hoarder.json";

pub struct Set {
    pub world: World,
    pub expected: Value,
    bucket: Arc<InMemory>,
}

impl Set {
    pub async fn thaw(name: &str) -> Self {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frozen").join(name);
        let (world, bucket) = (World::new(), Arc::new(InMemory::new()));
        for line in String::from_utf8(read(&folder.join("layout.txt"))).unwrap().lines() {
            let (digest, path) = line.split_once("  ").unwrap();
            let extension = Path::new(path).extension().unwrap_or_default();
            let bytes = read(&folder.join("files").join(&digest[..12]).with_extension(extension));
            assert_eq!(Digest::of(&bytes).to_string(), digest, "{path} was changed");
            match path.split_once('/').unwrap() {
                ("bucket", key) => {
                    bucket.put(&Key::parse(key).unwrap(), bytes.into()).await.unwrap();
                }
                (_, name) if name.ends_with(".db.gz") => {
                    write(&world.home.join(name).with_extension(""), gunzip(&bytes));
                }
                (_, name) => write(&world.home.join(name), bytes),
            }
        }
        let expected = serde_json::from_slice(&read(&folder.join("expected.json"))).unwrap();
        Self { world, expected, bucket }
    }

    /// Another machine, which has only the settings, the recovery key if there is one, and the bucket.
    pub fn empty_machine(&self) -> Self {
        let world = World::new();
        let mut settings: Value =
            serde_json::from_slice(&read(&self.world.agent().join(SETTINGS))).unwrap();
        settings["machineName"] = "new".into();
        write(&world.agent().join(SETTINGS), settings.to_string());
        if let Some(key) = settings["s3"]["keyFile"].as_str() {
            write(&world.agent().join(key), read(&self.world.agent().join(key)));
        }
        Self { world, expected: self.expected.clone(), bucket: self.bucket.clone() }
    }

    /// A new handle. It never asks the endpoint in the settings.
    pub fn hoarder(&self) -> Hoarder {
        let (bucket, patience) = (self.bucket.clone(), Duration::from_secs(600));
        self.world.builder().bucket_for_tests(Some(bucket), patience).open().unwrap()
    }

    /// Whether a second machine used the bucket, and announcements and purges went through it.
    pub fn is_shared(&self) -> bool {
        self.expected.get("withdrawn").is_some()
    }

    /// Each session, with the digests of its revisions in order.
    pub fn sessions(&self) -> impl Iterator<Item = (&str, Vec<Digest>)> {
        let sessions = self.expected["revisions"].as_object().unwrap();
        sessions.iter().map(|(session, revisions)| (session.as_str(), digests(revisions)))
    }
}

pub fn digest(text: &Value) -> Digest {
    text.as_str().unwrap().parse().unwrap()
}

pub fn digests(list: &Value) -> Vec<Digest> {
    list.as_array().unwrap().iter().map(digest).collect()
}

fn gunzip(bytes: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    GzDecoder::new(bytes).read_to_end(&mut plain).unwrap();
    plain
}
