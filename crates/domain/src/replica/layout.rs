//! The keys of a bucket.
//!
//! Every key is named after its content. A plain bucket uses the content's digest. An encrypted one
//! uses an HMAC of it, which hides the digest, and which nobody can compute without the secret. So
//! a reader who checks that a key fits its content has also authenticated that content.

use std::fmt::Display;

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::{Digest, Time, archive::CatalogKey};

/// The secret from which an encrypted bucket's names are derived.
#[derive(Clone)]
pub struct NameKey(Hmac<Sha256>);

impl NameKey {
    /// The one that belongs to a recovery key, such as `AGE-SECRET-KEY-1...`.
    pub fn new(secret: &str) -> Self {
        Self(Hmac::new_from_slice(secret.as_bytes()).expect("HMAC takes a key of any length"))
    }

    /// Identifies the secret without revealing it.
    pub fn id(&self) -> Digest {
        self.name("key", "")
    }

    fn name(&self, kind: &str, plain: &str) -> Digest {
        let mac = self.0.clone().chain_update(format!("session-hoarder {kind} {plain}"));
        <[u8; 32]>::from(mac.finalize().into_bytes()).into()
    }
}

/// Where each thing is stored under one prefix.
#[derive(Clone)]
pub struct Layout {
    /// The prefix with a final slash, or nothing.
    root: String,
    name_key: Option<NameKey>,
}

const LASTING: &str = ".lasting";

impl Layout {
    /// The keys of a bucket that is encrypted if there is a `name_key`.
    pub fn new(prefix: &str, name_key: Option<NameKey>) -> Self {
        let root = if prefix.is_empty() { String::new() } else { format!("{prefix}/") };
        Self { root, name_key }
    }

    /// The key that only an encrypted bucket has.
    pub fn marker_key(&self) -> String {
        format!("{}encryption.json", self.root)
    }

    /// What the key of every object starts with.
    pub fn objects_prefix(&self) -> String {
        format!("{}objects/{}", self.root, if self.name_key.is_some() { "" } else { "sha256/" })
    }

    /// The key of an object. In a plain bucket, pi-session-hoarder uses the same keys.
    pub fn object_key(&self, digest: Digest) -> String {
        self.objects_prefix() + &self.name("object", digest) + self.suffix(".gz")
    }

    /// The name in an object's key. In a plain bucket, that is the object's digest.
    pub fn object_at(&self, key: &str) -> Option<Digest> {
        key.strip_prefix(&self.objects_prefix())?.strip_suffix(self.suffix(".gz"))?.parse().ok()
    }

    /// Whether a key is among this prefix's objects, records or notes, encrypted or not.
    pub fn has_data_at(&self, key: &str) -> bool {
        let folder = key.strip_prefix(&self.root).and_then(|rest| rest.split_once('/'));
        matches!(folder, Some(("objects" | "revisions" | "memory", _)))
    }

    /// What the key of every revision's record starts with.
    pub fn records_prefix(&self) -> String {
        format!("{}revisions/", self.root)
    }

    /// What the keys of one session's records start with.
    pub fn folder(&self, session: &CatalogKey) -> String {
        format!("{}{}/", self.records_prefix(), self.name("session", session))
    }

    /// The key of a record. Two machines never write different records to it.
    pub fn record_key(&self, session: &CatalogKey, record: Digest) -> String {
        self.folder(session) + &self.name("record", record) + self.suffix(".json")
    }

    /// The [folder](Self::folder) of a key, if it is the key of a record.
    pub fn folder_at<'a>(&self, key: &'a str) -> Option<&'a str> {
        let rest = key.strip_prefix(&self.records_prefix())?.strip_suffix(self.suffix(".json"))?;
        let (session, name) = rest.rsplit_once('/')?;
        let is_session = match self.name_key {
            Some(_) => session.parse::<Digest>().is_ok(),
            None => CatalogKey::parse(session).is_some(),
        };
        key.get(..=key.rfind('/')?).filter(|_| is_session && name.parse::<Digest>().is_ok())
    }

    /// The session of a folder. An encrypted bucket's folders do not tell.
    pub fn session_in(&self, folder: &str) -> Option<CatalogKey> {
        CatalogKey::parse(folder.strip_prefix(&self.records_prefix())?.strip_suffix('/')?)
    }

    /// What the key of every note and tombstone starts with.
    pub fn memory_prefix(&self) -> String {
        format!("{}memory/", self.root)
    }

    /// The key of a note or a tombstone.
    pub fn memory_key(&self, record: Digest) -> String {
        self.memory_prefix() + &self.name("memory", record) + self.suffix(".json")
    }

    /// The name in the key of a note or a tombstone.
    pub fn memory_at(&self, key: &str) -> Option<Digest> {
        key.strip_prefix(&self.memory_prefix())?.strip_suffix(self.suffix(".json"))?.parse().ok()
    }

    /// What the key of every announcement starts with.
    pub fn changes_prefix(&self) -> String {
        format!("{}changes/", self.root)
    }

    /// Sorts just before the keys of the announcements that were made at `time` or later.
    pub fn changes_from(&self, time: Time) -> String {
        format!("{}{:015}", self.changes_prefix(), time.millis())
    }

    /// The key of an announcement. A `lasting` one says something that no other key does.
    pub fn change_key(&self, at: Time, id: Digest, lasting: bool) -> String {
        let (name, kind) = (self.name("change", id), if lasting { LASTING } else { "" });
        format!("{}-{name}{kind}{}", self.changes_from(at), self.suffix(".json"))
    }

    /// Whether the key is that of a lasting announcement. `None` if it is no announcement's.
    pub fn change_at(&self, key: &str) -> Option<bool> {
        let rest = key.strip_prefix(&self.changes_prefix())?.strip_suffix(self.suffix(".json"))?;
        let (_, name) = rest.split_once('-')?;
        let lasting = name.strip_suffix(LASTING);
        lasting.unwrap_or(name).parse::<Digest>().ok().map(|_| lasting.is_some())
    }

    fn name(&self, kind: &str, plain: impl Display) -> String {
        match &self.name_key {
            Some(key) => key.name(kind, &plain.to_string()).to_string(),
            None => plain.to_string(),
        }
    }

    fn suffix(&self, plain: &'static str) -> &'static str {
        if self.name_key.is_some() { ".age" } else { plain }
    }
}
