use std::path::PathBuf;

use hoarder_domain::{Digest, archive::CatalogKey};

crate::error::subject_errors! {
    /// Why a session could not be found, saved or read back.
    enum ArchiveError, variants {
        UnknownSession(query: String)
            => message("no archived session matches {query:?}"),
               hint("`hoarder sessions` lists them; `hoarder import` adds new ones");

        AmbiguousSession { query: String, candidates: Vec<Candidate> }
            => message("{query:?} matches {} sessions", candidates.len()),
               hint("Use one of these names");

        UnknownRevision { session: String, revision: u32 }
            => message("session {session} has no revision {revision}"),
               hint("`hoarder log` lists a session's revisions");

        ObjectMissing(digest: Digest)
            => message("object {digest} is missing"),
               hint(REPAIR_HINT);

        ObjectCorrupt { digest: Digest, reason: String }
            => message("object {digest} is corrupt: {reason}"),
               hint(REPAIR_HINT);

        ContentMismatch(digest: Digest)
            => message("the stored parts of a file do not match its digest {digest}"),
               hint(REPAIR_HINT);

        ObjectRemote { digest: Digest, target: String, place: String }
            => message("object {digest} is only in the S3 target {target:?}, at {place}"),
               hint("Select that bucket with `hoarder storage s3` so that Hoarder can download \
                     the object");

        RemoteCold { key: String }
            => message("{key} is in cold storage in the bucket, where it cannot be read"),
               hint("Restore that key first, for example with `aws s3api restore-object`");

        RemoteExpires { key: String }
            => message("a lifecycle rule will delete {key} from the bucket, and there is no other copy"),
               hint("Run `hoarder pull` to keep a copy here");

        RemoteRefused { key: String, reply: String }
            => message("the bucket refuses to read {key} ({reply})"),
               hint("Check that the credentials may get that key and use its KMS key");

        CatalogDamaged { key: CatalogKey, reason: String }
            => message("{} is damaged: {reason}", catalog_name(key)),
               hint("Run `hoarder verify --repair`");

        Conflict(key: CatalogKey)
            => message("{} changed during the checkpoint", catalog_name(key)),
               hint("Try again");

        CannotErase
            => message("this store cannot erase a catalog"),
               hint("Implement `UnitOfWork::erase` for it");

        ArchiveMissing { root: PathBuf, record: PathBuf }
            => message("the archive in {} is not there, perhaps because its disk is not mounted. {} records that an archive was created there", root.display(), record.display()),
               hint("Mount the disk, or correct \"storageRoot\". To start an empty archive there instead, delete that record file");
    }
}

pub(crate) const REPAIR_HINT: &str = "`hoarder verify --repair` repairs it if the session's file still exists; \
                                      otherwise `hoarder restore --partial` saves any part that is intact";

/// Names the session if it can, since a hashed key means nothing to the user.
pub(crate) fn catalog_name(key: &CatalogKey) -> String {
    match key.hashed_session() {
        Some(session) => format!("the catalog of {session}"),
        None => format!("catalog {key}"),
    }
}

/// One of the sessions that an ambiguous name matches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    /// A name that matches only this session.
    pub name: String,
    /// Its project, if known.
    pub project: Option<String>,
}
