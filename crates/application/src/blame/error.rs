use std::path::PathBuf;

crate::error::subject_errors! {
    /// Why there is nothing to blame.
    enum BlameError, variants {
        NotAFile(path: PathBuf)
            => message("{} is a folder", path.display()),
               hint("Name a file, a line as PATH:LINE, or a commit");

        NoText(path: PathBuf)
            => message("{} does not exist here or in Git's history", path.display()),
               hint("Check the path, or leave out the line to find the sessions that changed the file");

        TextTooLarge(path: PathBuf)
            => message("{} is over the limit of 4 MB, so its lines cannot be matched", path.display()),
               hint("Leave out the line to find the sessions that changed the file");

        LastTextUnread(path: PathBuf)
            => message("{} is gone, and its last version in Git is over the limit of 4 MB or cannot be read", path.display()),
               hint("Leave out the line to find the sessions that changed the file");

        NoSuchLine { path: PathBuf, lines: usize }
            => message("{} has {}", path.display(), crate::words::count(*lines as u64, "line")),
               hint("Lines count from 1, and a range is written FIRST-LAST");
    }
}
