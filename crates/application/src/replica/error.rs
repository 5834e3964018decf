use super::BucketError;

crate::error::subject_errors! {
    /// Why the bucket could not be used.
    enum ReplicaError, variants {
        NotSelected
            => message("S3 is not the selected storage"),
               hint("Run `hoarder storage s3`");

        InvalidTarget(faults: String)
            => message("the bucket's settings are not valid: {faults}"),
               hint("See `hoarder storage s3 --help`");

        Bucket(error: BucketError)
            => message("{error}"),
               hint(error.fault.hint());

        RemoteMissing { key: String }
            => message("{key} is missing from the bucket"),
               hint(REPAIR_REMOTE_HINT);

        RemoteCorrupt { key: String, reason: String }
            => message("{key} is corrupt in the bucket: {reason}"),
               hint(REPAIR_REMOTE_HINT);

        RemoteChanged { key: String }
            => message("{key} has changed in the bucket since it was uploaded"),
               hint("The next `hoarder sync` checks its content");

        RecordTooLarge(revision: u32)
            => message("revision {revision} has too many sidecars to upload: its record would be over 32 MB"),
               hint("It stays in this archive; `hoarder restore --to` makes a copy to keep elsewhere");

        /// The caller should ask the user, and then retry on a handle that allows large downloads.
        LargeDownload { bytes: u64 }
            => message("this needs a download of {} from S3", crate::words::size(*bytes)),
               hint("Pass --yes to the `hoarder` command, or raise \"retrievalConfirmationBytes\"");

        DownloadDeclined
            => message("the download was declined, and the data is only in S3");
    }
}

pub(crate) const REPAIR_REMOTE_HINT: &str =
    "Run `hoarder verify --remote --repair` on a machine that still has the session";
