use std::path::PathBuf;

crate::error::subject_errors! {
    /// Why there is nothing to blame.
    enum BlameError, variants {
        NotAFile(path: PathBuf)
            => message("{} is a folder", path.display()),
               hint("Name a file, a line as PATH:LINE, or a commit");

        NoText(path: PathBuf)
            => message("{} does not exist here or in Git's history, or is over 4 MB", path.display()),
               hint("Check the path, or leave out the line to find the sessions that changed the file");

        NoSuchLine { path: PathBuf, lines: usize }
            => message("{} has {}", path.display(), crate::words::count(*lines as u64, "line")),
               hint("Lines count from 1, and a range is written FIRST-LAST");
    }
}
