use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use async_trait::async_trait;
use futures_util::TryStreamExt;
use hoarder_application::{
    Error, Result,
    archive::Risk,
    replica::{Bucket, BucketFault, Deleted, Fetched, Listed, Stored},
};
use hoarder_domain::{Time, replica::Target};
use object_store::{
    GetOptions, GetResult, ObjectMeta, ObjectStore, ObjectStoreExt, PutMode, PutPayload, path::Path,
};

use super::{errors, uplink::Uplink, versions};

/// What the store answered.
type Reply<T> = object_store::Result<T>;

const UPLOAD: &str = "upload to";
const READ: &str = "read from";
const DELETE: &str = "delete from";

/// Any `object_store` store as a bucket.
///
/// If it cannot create a key conditionally, as on Backblaze B2, `create` looks for the key and then
/// writes it. Two clients that do so at the same moment can both succeed.
pub struct StoreBucket {
    store: Arc<dyn ObjectStore>,
    address: String,
    idle_timeout: Duration,
    uplink: Uplink,
    lacks_conditional_put: AtomicBool,
}

impl StoreBucket {
    /// Requests time out when `store` is silent for `idle_timeout`. An upload, whose progress
    /// cannot be seen, gets extra time for its size and for the other uploads that are running.
    pub fn new(store: Arc<dyn ObjectStore>, target: &Target, idle_timeout: Duration) -> Self {
        Self {
            store,
            address: target.to_string(),
            idle_timeout,
            uplink: Uplink::default(),
            lacks_conditional_put: AtomicBool::new(false),
        }
    }

    async fn timed<T>(&self, action: &'static str, request: impl Future<Output = T>) -> Result<T> {
        tokio::time::timeout(self.idle_timeout, request).await.map_err(|_| self.silent(action))
    }

    fn silent(&self, action: &'static str) -> Error {
        errors::failed(
            action,
            &self.address,
            BucketFault::Unavailable,
            "the server does not answer",
        )
    }

    fn explained<T>(&self, action: &'static str, result: Reply<T>) -> Result<T> {
        result.map_err(|error| errors::explain(action, &self.address, &error))
    }

    /// The reply to a GET or a HEAD, or `None` if the key does not exist.
    async fn read(&self, key: &str, options: GetOptions) -> Result<Option<GetResult>> {
        let (path, is_head) = (self.path(READ, key)?, options.head);
        let mut error = match self.timed(READ, self.store.get_opts(&path, options)).await? {
            Ok(reply) => return Ok(Some(reply)),
            Err(error) if errors::is_missing_key(&error) => return Ok(None),
            Err(error) => error,
        };
        // Only the reply to a GET can say that the token has expired or the clock is wrong.
        if is_head && errors::is_unexplained(&error) {
            let again = self.timed(READ, self.store.get_opts(&path, first_byte())).await?;
            error = again.err().filter(|told| errors::known_cause(told).is_some()).unwrap_or(error);
        }
        Err(errors::about_key(key, &error)
            .unwrap_or_else(|| errors::explain(READ, &self.address, &error)))
    }

    /// `Path::from` would percent-encode some characters, and so change the key.
    fn path(&self, action: &'static str, key: &str) -> Result<Path> {
        self.explained(action, Path::parse(key).map_err(Into::into))
    }

    async fn put(&self, key: &str, bytes: PutPayload, mode: PutMode) -> Result<Reply<Stored>> {
        let (path, length) = (self.path(UPLOAD, key)?, bytes.content_length() as u64);
        let request = self.store.put_opts(&path, bytes, mode.into());
        let put = self.uplink.send(length, self.idle_timeout, request).await;
        let put = put.ok_or_else(|| self.silent(UPLOAD))?;
        Ok(put.map(|put| Stored { bytes: length, etag: put.e_tag }))
    }
}

fn first_byte() -> GetOptions {
    GetOptions::new().with_range(Some(0..1))
}

fn stored(meta: &ObjectMeta) -> Stored {
    Stored { bytes: meta.size, etag: meta.e_tag.clone() }
}

#[async_trait]
impl Bucket for StoreBucket {
    async fn create(&self, key: &str, bytes: Vec<u8>) -> Result<Option<Stored>> {
        let bytes = PutPayload::from(bytes);
        if !self.lacks_conditional_put.load(Relaxed) {
            match self.put(key, bytes.clone(), PutMode::Create).await? {
                Err(object_store::Error::AlreadyExists { .. }) => return Ok(None),
                Err(error) if errors::is_not_implemented(&error) => {
                    self.lacks_conditional_put.store(true, Relaxed);
                }
                result => return self.explained(UPLOAD, result).map(Some),
            }
        }
        if self.head(key).await?.is_some() {
            return Ok(None);
        }
        self.explained(UPLOAD, self.put(key, bytes, PutMode::Overwrite).await?).map(Some)
    }

    async fn overwrite(&self, key: &str, bytes: Vec<u8>) -> Result<Stored> {
        self.explained(UPLOAD, self.put(key, bytes.into(), PutMode::Overwrite).await?)
    }

    async fn head(&self, key: &str) -> Result<Option<Stored>> {
        Ok(self.read(key, GetOptions::new().with_head(true)).await?.map(|it| stored(&it.meta)))
    }

    async fn probe(&self, key: &str) -> Result<Option<(Stored, Option<Risk>)>> {
        let Some(head) = self.read(key, GetOptions::new().with_head(true)).await? else {
            return Ok(None);
        };
        let found = (stored(&head.meta), head.extensions.get::<Risk>().cloned());
        if found.1.is_some() || found.0.bytes == 0 {
            return Ok(Some(found));
        }
        // A HEAD also succeeds for an object whose KMS key is denied or disabled.
        let Some(first) = self.read(key, first_byte()).await? else {
            return Ok(None);
        };
        self.explained(READ, self.timed(READ, first.bytes()).await?)?;
        Ok(Some(found))
    }

    async fn get(&self, key: &str, limit: u64) -> Result<Option<Fetched>> {
        let Some(reply) = self.read(key, GetOptions::new()).await? else { return Ok(None) };
        let expires = reply.extensions.get() == Some(&Risk::Expires);
        let (stored, mut body, mut bytes) = (stored(&reply.meta), reply.into_stream(), Vec::new());
        while let Some(piece) = self.explained(READ, self.timed(READ, body.try_next()).await?)? {
            let room = (limit - bytes.len() as u64).min(piece.len() as u64) as usize;
            bytes.extend_from_slice(&piece[..room]);
            if room < piece.len() {
                break;
            }
        }
        Ok(Some(Fetched { bytes, stored, expires }))
    }

    async fn list(&self, prefix: &str, after: Option<&str>) -> Result<Vec<Listed>> {
        let prefix = self.path(READ, prefix)?;
        let mut entries = match after {
            Some(key) => self.store.list_with_offset(Some(&prefix), &self.path(READ, key)?),
            None => self.store.list(Some(&prefix)),
        };
        let mut listed = Vec::new();
        while let Some(meta) =
            self.explained("list", self.timed("list", entries.try_next()).await?)?
        {
            let modified_at = Time::from_millis(meta.last_modified.timestamp_millis());
            listed.push(Listed { key: meta.location.to_string(), bytes: meta.size, modified_at });
        }
        Ok(listed)
    }

    async fn delete(&self, key: &str) -> Result<Deleted> {
        let path = self.path(DELETE, key)?;
        match self.timed(DELETE, versions::after(self.store.delete(&path))).await? {
            (Err(error), _) if !errors::is_missing_key(&error) => {
                Err(errors::explain_delete(DELETE, &self.address, &error))
            }
            (_, Deleted::VersionKept) => Ok(Deleted::VersionKept),
            // Once versioning is suspended, MinIO shows its delete marker only to a read.
            (_, Deleted::Gone) => {
                let (head, deleted) = versions::after(self.head(key)).await;
                head.map(|_| deleted)
            }
        }
    }
}
