//! The handle's methods that keep archiving as sessions are written.

use hoarder_application::workflows;

use crate::{Following, Hoarder, LiveEvent, LiveSession, Result, WatchEvent};

/// Continuous archiving.
impl Hoarder {
    /// Archives a session as its agent writes it, and sweeps up all others, in the background.
    ///
    /// The sweep covers only Pi unless the user has set `sources`.
    ///
    /// It returns at once. `on_event` is called from any thread, and must not block.
    pub fn follow(
        &self,
        mut following: Following,
        on_event: impl Fn(LiveEvent) + Send + Sync + 'static,
    ) -> LiveSession {
        following.file = following.file.map(|file| self.environment.absolute(file));
        following.cwd = self.environment.absolute(following.cwd);
        LiveSession::start(&self.job, following, on_event)
    }

    /// Keeps archive, index and bucket current until `stop` is ready, and then saves what waits.
    ///
    /// It needs a runtime with I/O and timers. `on_event` must not block. An archive has one watcher
    /// at a time, and a second fails with [`Error::AlreadyWatched`](crate::Error::AlreadyWatched).
    pub async fn watch(
        &self,
        stop: impl Future<Output = ()>,
        on_event: impl Fn(WatchEvent) + Send + Sync + 'static,
    ) -> Result<()> {
        workflows::watch(&self.job, stop, on_event).await
    }
}
