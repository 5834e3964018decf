//! Uploads and downloads content. All that is downloaded is checked against its key.

use hoarder_domain::{
    Digest,
    archive::{CatalogKey, Segment},
    replica::{Layout, MAX_RECORD_BYTES, Record, RemoteObject},
};

use super::Remote;
use crate::{
    Error, Result,
    replica::{Fetched, Replica, Stored},
};

impl Remote {
    /// Stores `plain` unless the key exists, in which case it returns `None`.
    pub async fn create(&self, key: &str, plain: Vec<u8>) -> Result<Option<Stored>> {
        tracing::debug!(key, "create");
        let bytes = self.encode(plain).await?;
        self.request(async { self.for_writing().await?.create(key, bytes).await }).await
    }

    pub async fn overwrite(&self, key: &str, plain: Vec<u8>) -> Result<Stored> {
        tracing::debug!(key, "overwrite");
        let bytes = self.encode(plain).await?;
        self.request(async { self.for_writing().await?.overwrite(key, bytes).await }).await
    }

    async fn encode(&self, plain: Vec<u8>) -> Result<Vec<u8>> {
        let format = self.format.clone();
        tokio::task::spawn_blocking(move || format.encode(plain)).await?
    }

    /// Downloads and decrypts a key whose plain content is at most `limit` bytes.
    async fn fetch(&self, key: &str, limit: u64, too_large: &str) -> Result<Fetched> {
        let corrupt =
            |reason: &str| Error::RemoteCorrupt { key: key.into(), reason: reason.into() };
        let (format, limit) = (self.format.clone(), self.format.encoded_limit(limit));
        let fetched = self.get(key, limit).await?;
        let fetched = fetched.ok_or_else(|| Error::RemoteMissing { key: key.into() })?;
        if fetched.stored.bytes > limit {
            return Err(corrupt(too_large));
        }
        let plain = tokio::task::spawn_blocking(move || format.decode(fetched.bytes)).await?;
        let bytes = plain.ok_or_else(|| corrupt("it does not decrypt with the recovery key"))?;
        Ok(Fetched { bytes, ..fetched })
    }

    /// Downloads an object and checks its decoded bytes, as gzip output can vary between machines.
    pub async fn fetch_object(&self, segment: Segment) -> Result<RemoteObject> {
        self.fetch_checked(segment, false).await.map(|(object, _)| object)
    }

    /// Checks the bucket's copy of an object. If it is the only copy, it must not be set to expire.
    pub async fn check_object(&self, segment: Segment) -> Result<()> {
        let (RemoteObject { key, .. }, expires) = self.fetch_checked(segment, false).await?;
        let is_here = move |replica: &Replica| replica.archive.objects.has(segment.digest);
        if expires && !self.job.run(is_here).await? {
            Err(Error::RemoteExpires { key })
        } else {
            Ok(())
        }
    }

    /// Downloads and checks an object, and stores it in the archive in place of any local copy.
    pub async fn download(&self, segment: Segment) -> Result<RemoteObject> {
        self.fetch_checked(segment, true).await.map(|(object, _)| object)
    }

    /// Also returns whether a lifecycle rule will delete the object.
    async fn fetch_checked(&self, segment: Segment, keep: bool) -> Result<(RemoteObject, bool)> {
        let (Segment { digest, bytes }, _room) = (segment, self.room_for(segment).await);
        let key = self.layout().object_key(digest);
        // Gzip makes incompressible data only slightly larger.
        let limit = bytes + bytes / 100 + 1024;
        let too_large = "it is too large for the content that it should hold";
        let Fetched { bytes: gzip, stored, expires } = self.fetch(&key, limit, too_large).await?;
        let checked = self.job.run(move |Replica { archive, .. }| match keep {
            true => archive.objects.store_gzip(&gzip, digest, Some(bytes)).map(drop),
            false => archive.objects.check_gzip(&*gzip, digest, Some(bytes)).map(drop),
        });
        match checked.await {
            Ok(()) => Ok((self.object(digest, stored), expires)),
            Err(Error::ObjectCorrupt { reason, .. }) => Err(Error::RemoteCorrupt { key, reason }),
            Err(error) => Err(error),
        }
    }

    pub fn object(&self, digest: Digest, stored: Stored) -> RemoteObject {
        let key = self.layout().object_key(digest);
        RemoteObject { digest, key, stored_bytes: stored.bytes, etag: stored.etag }
    }

    /// Checks that the bucket has a record.
    pub async fn check_record(&self, session: &CatalogKey, id: Digest) -> Result<()> {
        self.fetch_record(&self.layout().record_key(session, id), Some(session)).await.map(drop)
    }

    /// Downloads the record at `key`. Also returns its session, which need not be `known`.
    pub async fn fetch_record(
        &self,
        key: &str,
        known: Option<&CatalogKey>,
    ) -> Result<(CatalogKey, Record)> {
        let read = |layout: &Layout, id, json| {
            let record = Record { id, json };
            let sessions = known.map_or_else(|| record.sessions(), |known| vec![known.clone()]);
            Some((sessions.into_iter().find(|it| layout.record_key(it, id) == key)?, record))
        };
        self.fetch_named(key, read).await
    }

    /// Downloads the note or the tombstone at `key`, and returns its id and its bytes.
    pub async fn fetch_memory(&self, key: &str) -> Result<(Digest, Vec<u8>)> {
        self.fetch_named(key, |layout, id, json| {
            (layout.memory_key(id) == key).then_some((id, json))
        })
        .await
    }

    /// Downloads a small record, and gives its digest and its bytes to `read`, which returns `None`
    /// unless they belong at `key`.
    pub async fn fetch_named<T>(
        &self,
        key: &str,
        read: impl FnOnce(&Layout, Digest, Vec<u8>) -> Option<T>,
    ) -> Result<T> {
        let json = self.fetch(key, MAX_RECORD_BYTES, "it is over the limit of 32 MB").await?.bytes;
        read(self.layout(), Digest::of(&json), json).ok_or_else(|| Error::RemoteCorrupt {
            key: key.into(),
            reason: "its content does not match its digest".into(),
        })
    }
}
