//! Buckets through the `object_store` crate: Amazon S3, its look-alikes, and any other store.

mod client;
mod connector;
mod credentials;
mod errors;
mod lifecycle;
mod listing;
mod replica;

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use hoarder_application::{
    Result,
    replica::{Bucket, Buckets},
};
use hoarder_domain::replica::Target;
pub use object_store;
use object_store::ObjectStore;
pub use replica::StoreReplica;
use tokio::sync::Mutex;

/// How long a server may say nothing.
pub const PATIENCE: Duration = Duration::from_secs(30);

/// The buckets that settings name. The latest client is kept, with its connections and credentials.
pub struct S3Buckets {
    patience: Duration,
    latest: Mutex<Option<(Target, Arc<dyn Bucket>)>>,
}

impl S3Buckets {
    /// Buckets whose servers may say nothing for `patience`.
    pub fn new(patience: Duration) -> Self {
        Self { patience, latest: Mutex::default() }
    }
}

#[async_trait]
impl Buckets for S3Buckets {
    async fn open(&self, target: &Target) -> Result<Arc<dyn Bucket>> {
        let mut latest = self.latest.lock().await;
        if let Some((_, replica)) = latest.as_ref().filter(|(known, _)| known == target) {
            return Ok(replica.clone());
        }
        let replica =
            Arc::new(StoreReplica::new(client::connect(target).await?, target, self.patience));
        Ok(latest.insert((target.clone(), replica)).1.clone())
    }
}

/// One store that stands for whatever target is opened.
pub struct StoreBuckets {
    /// The store.
    pub store: Arc<dyn ObjectStore>,
    /// How long it may say nothing.
    pub patience: Duration,
    /// Whether the program chose it, and not the user's settings.
    pub fixed: bool,
}

#[async_trait]
impl Buckets for StoreBuckets {
    async fn open(&self, target: &Target) -> Result<Arc<dyn Bucket>> {
        Ok(Arc::new(StoreReplica::new(self.store.clone(), target, self.patience)))
    }

    fn is_fixed(&self) -> bool {
        self.fixed
    }
}
