use std::path::PathBuf;

crate::error::subject_errors! {
    /// Why a project's worktree could not be used.
    enum WorktreeError, variants {
        NoWorktree(folder: PathBuf)
            => message("{} is not in a Git worktree", folder.display()),
               hint("Run this inside the project's checkout");

        Untrusted(folder: PathBuf)
            => message("Pi does not trust the project in {}", folder.display()),
               hint("Trust it with /trust in Pi first");

        LeavesWorktree(path: PathBuf)
            => message("{} is a link to somewhere outside the worktree", path.display()),
               hint("Replace that symlink with a real file or folder");

        NoCatalog { path: PathBuf, reason: String }
            => message("{} is not a valid session catalog: {reason}", path.display()),
               hint("Check it out again, or name the session by its id");
    }
}
