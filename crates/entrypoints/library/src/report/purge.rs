//! Erasing a session.

use super::*;
use crate::{BucketKey, CatalogKey, Digest, Error, Provider, SessionId, Time};

reports! {
    struct Purge(purge: &crate::Purge, purged: bool) {
        /// Whether anything was done. If not, the numbers are those of the preview.
        purged: bool = purged,
        id: String = purge.session.id.clone(),
        provider: Provider = purge.session.provider.clone(),
        catalogs: usize = purge.catalogs,
        revisions: usize = purge.revisions,
        objects: usize = purge.objects,
        bytes: u64 = purge.bytes,
        memories: usize = purge.memories,
        remains: Remains = Remains::of(&purge.remains),
        /// What was deleted from the bucket, if that was asked for.
        #[serde(skip_serializing_if = "Option::is_none")]
        remote: Option<RemotePurge> = None,
    }

    /// What was deleted from a bucket.
    struct RemotePurge(purge: &crate::RemotePurge) {
        target: String = purge.target.to_string(),
        /// How many keys.
        deleted: usize = purge.deleted,
        /// How many objects stay, because other sessions need them.
        shared: usize = purge.shared,
        /// The keys whose content the bucket keeps as an old version.
        old_versions: Vec<String> = purge.old_versions.clone(),
    }

    /// A session that another machine has purged, and that this one still has.
    struct PurgedElsewhere(notice: &crate::PurgeNotice) {
        id: String = notice.session_id.clone(),
        provider: Provider = notice.provider.clone(),
        machine: String = notice.machine.clone(),
        at: Time = notice.at,
    }

    /// What a purge leaves for the user to delete or clean.
    struct Remains(remains: &crate::Remains) {
        files: Vec<String> = each(remains.files.iter().filter(|path| container_of(path).is_none()), path_text),
        /// The databases, rewritten files and exports that have the session inside them.
        containers: Vec<String> =
            each(remains.files.iter().filter_map(|path| container_of(path)), path_text),
        sidecars: Vec<String> = each(&remains.sidecars, path_text),
        forks: Vec<OtherSession> = each(&remains.forks, |key| OtherSession::of(remains, key)),
        dependents: Vec<OtherSession> =
            each(&remains.dependents, |key| OtherSession::of(remains, key)),
        forks_unknown: Option<String> = remains.forks_unknown.as_ref().map(Error::explained),
        shared_objects: Vec<SharedObject> =
            each(&remains.shared_objects, |(digest, keys)| SharedObject::of(remains, *digest, keys)),
        unnamed_objects: Vec<Digest> = remains.unnamed_objects.clone(),
        git_catalogs: Vec<String> = each(&remains.git_catalogs, path_text),
        databases: Vec<FileMessage> =
            each(&remains.databases, |(path, error)| FileMessage::of(path, error.to_string())),
        bucket_keys: Vec<BucketKey> = remains.bucket_keys.clone(),
    }

    struct OtherSession(remains: &crate::Remains, key: &CatalogKey) {
        id: String = remains.id_of(key).into(),
        repository_id: Digest = key.repository(),
    }

    struct SharedObject(remains: &crate::Remains, digest: Digest, keys: &[CatalogKey]) {
        digest: Digest = digest,
        sessions: Vec<OtherSession> = each(keys, |key| OtherSession::of(remains, key)),
    }

    struct Unblocked(session: &SessionId, bucket_keys: &[BucketKey]) {
        unblocked: bool = true,
        id: String = session.id.clone(),
        provider: Provider = session.provider.clone(),
        bucket_keys: Vec<BucketKey> = bucket_keys.to_vec(),
    }
}
