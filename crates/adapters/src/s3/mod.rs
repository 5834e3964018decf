//! Buckets through the `object_store` crate: Amazon S3, compatible services, and any other store.

mod bucket;
mod client;
mod connector;
mod credential_requests;
mod credentials;
mod encryption;
mod errors;
mod lifecycle;
mod listing;
mod network;
mod refusals;
mod uplink;
mod versions;

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
pub use bucket::StoreBucket;
pub use encryption::AgeKeyFiles;
use hoarder_application::{
    Result,
    replica::{Bucket, Buckets},
};
use hoarder_domain::replica::Target;
pub use object_store;
use object_store::ObjectStore;
use tokio::sync::Mutex;

/// How long a server may stay silent before a request times out.
pub const PATIENCE: Duration = Duration::from_secs(30);

/// Opens the settings' buckets. The latest client is reused, with its connections and credentials.
pub struct S3Buckets {
    patience: Duration,
    latest: Mutex<Option<(Target, Arc<dyn Bucket>)>>,
}

impl S3Buckets {
    /// Buckets whose requests time out after `patience` of silence.
    pub fn new(patience: Duration) -> Self {
        Self { patience, latest: Mutex::default() }
    }
}

#[async_trait]
impl Buckets for S3Buckets {
    async fn open(&self, target: &Target) -> Result<Arc<dyn Bucket>> {
        let mut latest = self.latest.lock().await;
        if let Some((_, bucket)) = latest.as_ref().filter(|(known, _)| known == target) {
            return Ok(bucket.clone());
        }
        let bucket =
            Arc::new(StoreBucket::new(client::connect(target).await?, target, self.patience));
        Ok(latest.insert((target.clone(), bucket)).1.clone())
    }
}

/// One store that serves as the bucket for every target.
pub struct StoreBuckets {
    /// The store.
    pub store: Arc<dyn ObjectStore>,
    /// How long the store may stay silent before a request times out.
    pub patience: Duration,
    /// Whether the embedding program chose the store, instead of the user's settings.
    pub fixed: bool,
}

#[async_trait]
impl Buckets for StoreBuckets {
    async fn open(&self, target: &Target) -> Result<Arc<dyn Bucket>> {
        Ok(Arc::new(StoreBucket::new(self.store.clone(), target, self.patience)))
    }

    fn is_fixed(&self) -> bool {
        self.fixed
    }
}
