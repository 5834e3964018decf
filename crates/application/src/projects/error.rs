use std::path::PathBuf;

use hoarder_domain::settings::Problem;

crate::error::subject_errors! {
    /// Why a project cannot be found, or its settings do not allow archiving.
    enum ProjectError, variants {
        Settings(problem: Problem)
            => message("{problem}"),
               hint("Correct the file. Until then, the sessions that it applies to are not archived");

        /// No project has this name or folder, or several have it. `similar` has the closest names.
        UnknownProject { name: String, similar: Vec<String>, is_ambiguous: bool }
            => message("{}", match is_ambiguous {
                   true => format!("{name} matches several projects: {}", similar.join(", ")),
                   false if similar.is_empty() => format!("{name} is neither a folder nor a project"),
                   false => format!("{name} is neither a folder nor a project; did you mean {}?", similar.join(" or ")),
               }),
               hint("`hoarder stats --by project` lists the projects' names");

        Disabled(file: PathBuf)
            => message("archiving is off: {} says \"enabled\": false", file.display()),
               hint("Remove that key to archive again");

        OptedOut(folder: PathBuf)
            => message("the project in {} set \"enabled\": false", folder.display()),
               hint("Remove that key to archive again");
    }
}
