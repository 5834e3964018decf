//! The handle's methods for erasing a session.

use hoarder_application::{replica, workflows};

use crate::{BucketKey, Hoarder, Purge, PurgeNotice, PurgePreview, RemotePurge, Result, SessionId};

/// Erasing a session, as for a secret that was pasted into it. Only the two `remote` ones make
/// requests.
impl Hoarder {
    /// Reports what [`Hoarder::purge`] would erase and what it would leave. The session may be one
    /// that was purged before, or whose purge was interrupted.
    ///
    /// Fails with [`Error::SharingUnknown`](crate::Error::SharingUnknown) while another session's
    /// catalog is damaged.
    pub async fn preview_purge(&self, session: &str) -> Result<PurgePreview> {
        let (query, path) = (session.to_owned(), self.environment.absolute(session));
        let folder = self.environment.absolute(".");
        self.job.run(move |app| workflows::preview_purge(app, &query, &path, &folder)).await
    }

    /// Erases the previewed session from the archive, the index, the memories and the project
    /// databases, for good. It is then not archived, uploaded or pulled until [`Hoarder::unblock`].
    ///
    /// Its own files and what a bucket has are left, and listed. The next upload tells the other
    /// machines. If this fails or is dropped, the
    /// archive still verifies, and another preview and purge finish the work.
    pub async fn purge(&self, preview: PurgePreview) -> Result<Purge> {
        self.job.run(move |app| workflows::purge(app, preview)).await
    }

    /// Deletes a purged session's keys from the selected bucket, except those that other sessions
    /// need. It can be repeated.
    pub async fn purge_remote(&self, session: SessionId) -> Result<RemotePurge> {
        workflows::purge_remote(&self.job, session).await
    }

    /// Deletes the forgotten notes from the selected bucket.
    pub async fn purge_remote_notes(&self) -> Result<RemotePurge> {
        replica::purge_forgotten(&self.job.replica()).await
    }

    /// The sessions that were purged on another machine, and that this archive still has. Each
    /// waits for [`Hoarder::purge`] or [`Hoarder::unblock`].
    pub async fn purged_elsewhere(&self) -> Result<Vec<PurgeNotice>> {
        self.job.run(workflows::purged_elsewhere).await
    }

    /// Lets a purged session be archived and pulled again. Returns it, and the keys that it had in
    /// buckets: unless those are deleted, a pull brings back what was erased.
    pub async fn unblock(&self, session: &str) -> Result<(SessionId, Vec<BucketKey>)> {
        let (query, path) = (session.to_owned(), self.environment.absolute(session));
        self.job.run(move |app| workflows::unblock(app, &query, &path)).await
    }
}
