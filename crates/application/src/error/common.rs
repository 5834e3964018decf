use std::{
    io::{self, ErrorKind},
    path::PathBuf,
};

crate::error::subject_errors! {
    /// A failure that any subject can have.
    enum CommonError, variants {
        Io { action: &'static str, path: PathBuf, cause: io::Error }
            => message("cannot {action} {}: {cause}", path.display()),
               hint(io_hint(cause));

        /// Any other failure of a store, including one that you plugged in.
        Store(cause: io::Error)
            => message("cannot read or write Hoarder's data: {cause}"),
               hint(io_hint(cause));

        Output(cause: io::Error)
            => message("cannot write the output: {cause}"),
               hint(io_hint(cause));

        NewerFormat { what: String, version: u64 }
            => message("{what} has format version {version}, which is newer than this Hoarder"),
               hint("Update Hoarder");

        Busy(what: String)
            => message("another process has held {what} for too long"),
               hint("Resume or end any stopped `hoarder` or Pi process, then try again");

        /// A tool or command refused the request, for the reason given.
        Refused(reason: String)
            => message("{reason}");

        NoHome
            => message("the home folder is unknown"),
               hint("Set HOME or PI_CODING_AGENT_DIR");

        Bug(panic: String)
            => message("Hoarder hit a bug: {panic}"),
               hint("The archive is intact. Please report this");

        Cancelled
            => message("cancelled");
    }
}

pub(crate) fn io_hint(cause: &io::Error) -> Option<&'static str> {
    Some(match cause.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
            "Free some disk space. The archive is intact, and the next run catches up"
        }
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
            "Check who owns that path and whether it can be read and written"
        }
        ErrorKind::NotFound | ErrorKind::NotADirectory => "Check the path",
        _ => return None,
    })
}
