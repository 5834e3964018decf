use std::path::PathBuf;

crate::error::subject_errors! {
    /// Why a project's database could not be used.
    enum DatabaseError, variants {
        ProjectDatabase { path: PathBuf, reason: String }
            => message("cannot use the database {}: {reason}", path.display()),
               hint("The archive is not affected");

        ForeignDatabase(path: PathBuf)
            => message("{} is not a database that Hoarder wrote, so it was not changed", path.display()),
               hint("`hoarder import` archives the sessions in a pi-archive database. After that, \
                     move the file elsewhere");

        TrackedDatabase(path: PathBuf)
            => message("Git tracks {}, so private text in it would be committed", path.display()),
               hint("Untrack it with `git rm --cached`");
    }
}
