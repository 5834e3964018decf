use std::path::PathBuf;

use super::BucketError;
use crate::Error;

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

        KeyMissing(file: PathBuf)
            => message("the bucket's recovery key is not at {}", file.display()),
               hint("Put your saved copy there, or name it with `hoarder storage s3 --key-file FILE`");

        KeyInvalid(file: PathBuf)
            => message("{} is not a recovery key", file.display()),
               hint("It must have one line that starts with AGE-SECRET-KEY-1. Name your saved copy \
                     with `hoarder storage s3 --key-file FILE`");

        WrongKey(target: String)
            => message("{target} is encrypted with another recovery key"),
               hint("Name its key with `hoarder storage s3 --key-file FILE`, or choose another --prefix");

        KeyNeeded(target: String)
            => message("{target} is encrypted, and this machine does not have its recovery key"),
               hint("Copy the key here, and name it with `hoarder storage s3 --key-file FILE`");

        PlainPrefix(target: String)
            => message("{target} has sessions that are not encrypted, and the two kinds cannot be mixed"),
               hint("Choose another --prefix to encrypt, or pass --no-encrypt to `hoarder storage s3`");

        KeyNotSaved(file: PathBuf)
            => message("you have not confirmed that the recovery key {} is saved elsewhere, and \
                        without it the bucket cannot be read", file.display()),
               hint("Copy it to a password manager or another machine, then run `hoarder storage confirm-key`");

        RemoteMissing { key: String }
            => message("{key} is missing from the bucket"),
               hint(REPAIR_REMOTE_HINT);

        RemoteCorrupt { key: String, reason: String }
            => message("{key} is corrupt in the bucket: {reason}"),
               hint(REPAIR_REMOTE_HINT);

        RemoteChanged { key: String }
            => message("{key} has changed in the bucket since it was uploaded"),
               hint("The next `hoarder sync` checks its content");

        RemoteSharingUnknown(cause: Box<Error>)
            => message("nothing was deleted from the bucket, because another session there may need \
                        the same objects: {cause}"),
               hint("Repair that key with `hoarder verify --remote --repair` on a machine that has \
                     its session, or delete it. Then run the same purge again");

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
