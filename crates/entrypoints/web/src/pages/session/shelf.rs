//! The sessions that were last looked at, so that a click does not read one again.

use std::sync::Arc;

use session_hoarder::{Catalog, Conversation, Hoarder, Result};
use tokio::sync::Mutex;

use super::branches::Forks;

const MAX_SESSIONS: usize = 4;
/// Of their files. The last one is kept whatever its size.
const MAX_BYTES: u64 = 200_000_000;

pub struct Session {
    pub catalog: Catalog,
    pub all: Conversation,
    pub forks: Forks,
}

/// The last used comes first.
#[derive(Default)]
pub struct Shelf(Mutex<Vec<Arc<Session>>>);

impl Shelf {
    /// The catalog is read each time, so a session that has grown or was purged is never shown as it was.
    pub async fn get(&self, hoarder: &Hoarder, name: &str) -> Result<Arc<Session>> {
        let catalog = hoarder.catalog(name).await?;
        let known = self.0.lock().await.iter().find(|it| it.catalog == catalog).cloned();
        let session = match known {
            Some(session) => session,
            None => {
                let all = hoarder.conversation(name).await?;
                Arc::new(Session { catalog, forks: Forks::of(&all), all })
            }
        };
        let (mut kept, mut bytes) = (self.0.lock().await, session.all.summary.bytes);
        kept.retain(|it| it.catalog.key() != session.catalog.key());
        kept.truncate(MAX_SESSIONS - 1);
        kept.retain(|it| {
            bytes += it.all.summary.bytes;
            bytes <= MAX_BYTES
        });
        kept.insert(0, session.clone());
        Ok(session)
    }
}
