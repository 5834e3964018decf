//! Erasing a session.

use super::*;
use crate::{BucketKey, CatalogKey, Digest, Error, Provider, SessionId};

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
