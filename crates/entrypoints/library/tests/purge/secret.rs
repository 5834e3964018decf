//! A session with a secret in it, and a search of raw bytes for that.

use std::{
    io::{Read, Write},
    path::{Path, PathBuf},
};

use flate2::{Compression, read::MultiGzDecoder, write::GzEncoder};
use serde_json::json;
use session_hoarder::{Ask, Caller, Digest, Hoarder, Purge, Result};

use crate::{
    helpers::snapshot,
    script::{call, reply, result, user},
    support::{World, append, bash_result, write},
};

/// A full-text table stores only the end of a word that begins like the one before, so each secret
/// has a beginning of its own and this end.
const END: &str = "qzxwvkjq";

pub fn secret(beginning: &str) -> String {
    format!("{beginning}7{END}")
}

/// The files below `folder` that have a secret in their bytes, as they are or gunzipped.
pub fn traces(folder: &Path) -> Vec<PathBuf> {
    let has = |bytes: &[u8]| String::from_utf8_lossy(bytes).contains(END);
    let mut files = snapshot(folder);
    files.retain(|_, bytes| {
        let mut plain = Vec::new();
        drop(MultiGzDecoder::new(&bytes[..]).read_to_end(&mut plain));
        has(bytes) || has(&plain)
    });
    files.into_keys().collect()
}

pub async fn purge(hoarder: &Hoarder, session: &str) -> Result<Purge> {
    hoarder.purge(hoarder.preview_purge(session).await?).await
}

impl World {
    /// Archives a session in two revisions, with a secret in each place where text can be, and
    /// in its memories.
    pub async fn leak(&self, id: &str) -> PathBuf {
        let path = self.script(
            id,
            &[
                user(&format!("Always use {} for installing packages.", secret("prompt"))),
                reply(&secret("reply")),
                call("read", json!({ "path": secret("path") })),
                result("read", &secret("output")),
                json!({ "type": "session_info", "name": secret("title") }),
            ],
        );
        self.checkpoint(&path).await;
        self.hoarder().learn(id).await.unwrap();
        append(&path, bash_result("e6", &self.spill(1, secret("sidecar"))));
        self.checkpoint(&path).await;
        let caller = Caller { cwd: self.project(), file: Some(path.clone()), leaf: None };
        let note =
            Ask::Remember { text: format!("The cluster is called {}", secret("note")), kind: None };
        self.hoarder().answer(caller, note, 1).await.unwrap();
        path
    }

    pub async fn purge(&self, session: &str) -> Purge {
        purge(&self.hoarder(), session).await.unwrap()
    }

    /// Stores an object that no catalog names.
    pub fn store(&self, bytes: impl AsRef<[u8]>) -> Digest {
        let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
        gzip.write_all(bytes.as_ref()).unwrap();
        let digest = Digest::of(bytes);
        write(&self.object(digest), gzip.finish().unwrap());
        digest
    }

    #[track_caller]
    pub fn assert_no_trace(&self) {
        assert_eq!(traces(&self.archive()), [] as [PathBuf; 0]);
    }
}
