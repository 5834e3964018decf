use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use futures_util::TryStreamExt;
use hoarder_application::{
    Result,
    archive::Risk,
    replica::{Bucket, BucketFault, Deleted, Fetched, Listed, Stored},
};
use hoarder_domain::{Time, replica::Target};
use object_store::{
    GetOptions, GetResult, ObjectMeta, ObjectStore, ObjectStoreExt, PutMode, path::Path,
};

use super::errors;

/// The slowest upload speed that does not time out: a 256 kbit/s uplink shared by four transfers.
const SLOWEST_BYTES_PER_SECOND: u64 = 8000;

/// What the store answered.
type Reply<T> = object_store::Result<T>;

const UPLOAD: &str = "upload to";
const READ: &str = "read from";
const DELETE: &str = "delete from";

/// Any `object_store` store as a bucket. It must support conditional creation.
pub struct StoreBucket {
    store: Arc<dyn ObjectStore>,
    address: String,
    idle_timeout: Duration,
}

impl StoreBucket {
    /// Requests time out when `store` is silent for `idle_timeout`. An upload, whose progress
    /// cannot be seen, gets extra time for its size.
    pub fn new(store: Arc<dyn ObjectStore>, target: &Target, idle_timeout: Duration) -> Self {
        Self { store, address: target.to_string(), idle_timeout }
    }

    /// Runs `request` with a timeout that allows for sending `bytes`.
    async fn timed<T>(
        &self,
        action: &'static str,
        bytes: u64,
        request: impl Future<Output = T>,
    ) -> Result<T> {
        let limit = self.idle_timeout + Duration::from_secs(bytes / SLOWEST_BYTES_PER_SECOND);
        let silent = "the server does not answer";
        let reply = tokio::time::timeout(limit, request).await;
        reply.map_err(|_| errors::failed(action, &self.address, BucketFault::Unavailable, silent))
    }

    fn explained<T>(&self, action: &'static str, result: Reply<T>) -> Result<T> {
        result.map_err(|error| errors::explain(action, &self.address, &error))
    }

    /// The reply to a GET or a HEAD, or `None` if the key does not exist.
    async fn read(&self, key: &str, options: GetOptions) -> Result<Option<GetResult>> {
        match self.timed(READ, 0, self.store.get_opts(&self.path(READ, key)?, options)).await? {
            Ok(reply) => Ok(Some(reply)),
            Err(error) if errors::is_missing_key(&error) => Ok(None),
            Err(error) => Err(errors::about_key(key, &error)
                .unwrap_or_else(|| errors::explain(READ, &self.address, &error))),
        }
    }

    /// `Path::from` would percent-encode some characters, and so change the key.
    fn path(&self, action: &'static str, key: &str) -> Result<Path> {
        self.explained(action, Path::parse(key).map_err(Into::into))
    }

    async fn put(&self, key: &str, bytes: Vec<u8>, mode: PutMode) -> Result<Reply<Stored>> {
        let (path, length) = (self.path(UPLOAD, key)?, bytes.len() as u64);
        let request = self.store.put_opts(&path, bytes.into(), mode.into());
        let put = self.timed(UPLOAD, length, request).await?;
        Ok(put.map(|put| Stored { bytes: length, etag: put.e_tag }))
    }
}

fn stored(meta: &ObjectMeta) -> Stored {
    Stored { bytes: meta.size, etag: meta.e_tag.clone() }
}

#[async_trait]
impl Bucket for StoreBucket {
    async fn create(&self, key: &str, bytes: Vec<u8>) -> Result<Option<Stored>> {
        match self.put(key, bytes, PutMode::Create).await? {
            Err(object_store::Error::AlreadyExists { .. }) => Ok(None),
            result => self.explained(UPLOAD, result).map(Some),
        }
    }

    async fn overwrite(&self, key: &str, bytes: Vec<u8>) -> Result<Stored> {
        self.explained(UPLOAD, self.put(key, bytes, PutMode::Overwrite).await?)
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
        let Some(first) = self.read(key, GetOptions::new().with_range(Some(0..1))).await? else {
            return Ok(None);
        };
        self.explained(READ, self.timed(READ, 0, first.bytes()).await?)?;
        Ok(Some(found))
    }

    async fn get(&self, key: &str, limit: u64) -> Result<Option<Fetched>> {
        let Some(reply) = self.read(key, GetOptions::new()).await? else { return Ok(None) };
        let expires = reply.extensions.get() == Some(&Risk::Expires);
        let (stored, mut body, mut bytes) = (stored(&reply.meta), reply.into_stream(), Vec::new());
        while let Some(piece) = self.explained(READ, self.timed(READ, 0, body.try_next()).await?)? {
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
            self.explained("list", self.timed("list", 0, entries.try_next()).await?)?
        {
            let modified_at = Time::from_millis(meta.last_modified.timestamp_millis());
            listed.push(Listed { key: meta.location.to_string(), bytes: meta.size, modified_at });
        }
        Ok(listed)
    }

    async fn delete(&self, key: &str) -> Result<Deleted> {
        match self.timed(DELETE, 0, self.store.delete(&self.path(DELETE, key)?)).await? {
            Err(error) if errors::is_missing_key(&error) => Ok(Deleted::Gone),
            result => self.explained(DELETE, result).map(|()| Deleted::Gone),
        }
    }
}
