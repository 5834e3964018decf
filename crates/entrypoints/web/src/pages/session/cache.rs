//! Keeps the most recently viewed sessions, so that a click does not parse one again.

use std::sync::Arc;

use session_hoarder::{Catalog, Conversation, Hoarder, Result};
use tokio::sync::Mutex;

use super::branches::Tree;

const MAX_SESSIONS: usize = 4;
/// The total size of their files. The latest session is kept whatever its size.
const MAX_BYTES: u64 = 200_000_000;

pub struct Session {
    pub catalog: Catalog,
    pub conversation: Conversation,
    pub tree: Tree,
}

/// The most recently used session comes first.
#[derive(Default)]
pub struct SessionCache(Mutex<Vec<Arc<Session>>>);

impl SessionCache {
    /// The catalog is read each time, so a session that grew or was purged is never shown stale.
    pub async fn get(&self, hoarder: &Hoarder, name: &str) -> Result<Arc<Session>> {
        let catalog = hoarder.catalog(name).await?;
        let known = self.0.lock().await.iter().find(|cached| cached.catalog == catalog).cloned();
        let session = match known {
            Some(session) => session,
            None => {
                let conversation = hoarder.conversation(name).await?;
                Arc::new(Session { catalog, tree: Tree::of(&conversation), conversation })
            }
        };
        let (mut kept, mut bytes) = (self.0.lock().await, session.conversation.summary.bytes);
        kept.retain(|cached| cached.catalog.key() != session.catalog.key());
        kept.truncate(MAX_SESSIONS - 1);
        kept.retain(|cached| {
            bytes += cached.conversation.summary.bytes;
            bytes <= MAX_BYTES
        });
        kept.insert(0, session.clone());
        Ok(session)
    }
}
