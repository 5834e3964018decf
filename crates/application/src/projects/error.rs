use std::path::PathBuf;

use hoarder_domain::settings::Problem;

crate::error::subject_errors! {
    /// Why the settings do not allow archiving.
    enum ProjectError, variants {
        Settings(problem: Problem)
            => message("{problem}"),
               hint("Correct the file. Until then, the sessions that it applies to are not archived");

        Disabled(file: PathBuf)
            => message("archiving is off: {} says \"enabled\": false", file.display()),
               hint("Remove that key to archive again");

        OptedOut(folder: PathBuf)
            => message("the project in {} set \"enabled\": false", folder.display()),
               hint("Remove that key to archive again");
    }
}
