//! Times out an upload, whose progress cannot be seen, once the slowest uplink would have sent it.

use std::{pin::pin, sync::Arc, time::Duration};

use tokio::time::timeout;

/// 256 kbit/s.
const SLOWEST_BYTES_PER_SECOND: u64 = 32_000;
/// An upload never counts on more than this share, since other programs use the uplink too.
const FEWEST_SHARES: u64 = 4;

/// The uplink that a client's uploads share. Each running upload holds a clone of the `Arc`.
#[derive(Default)]
pub struct Uplink(Arc<()>);

impl Uplink {
    /// Runs `upload`, or gives `None` if it has no reply `idle_timeout` after its `bytes` should
    /// have been sent. Its share changes as other uploads start and end.
    pub async fn send<T>(
        &self,
        bytes: u64,
        idle_timeout: Duration,
        upload: impl Future<Output = T>,
    ) -> Option<T> {
        let (_running, mut upload, mut unsent) = (self.0.clone(), pin!(upload), bytes);
        while unsent > 0 {
            let shares = (Arc::strong_count(&self.0) as u64 - 1).max(FEWEST_SHARES);
            let per_second = (SLOWEST_BYTES_PER_SECOND / shares).max(1);
            let sent = unsent.min(per_second);
            match timeout(Duration::from_millis(1000 * sent / per_second), &mut upload).await {
                Ok(reply) => return Some(reply),
                Err(_) => unsent -= sent,
            }
        }
        timeout(idle_timeout, upload).await.ok()
    }
}
