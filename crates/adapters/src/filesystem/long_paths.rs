//! Paths for libraries that call Windows directly, where a plain path may have only 259 characters.
//! The standard library lifts that limit by itself.

use std::path::{self, Path, PathBuf};

/// `path` in a form that may have any length.
pub fn unlimited(path: &Path) -> PathBuf {
    // Windows takes a verbatim path as it is, so `/` and `..` have to be resolved first.
    let absolute = cfg!(windows).then(|| path::absolute(path).ok()).flatten();
    absolute.and_then(|it| it.to_str().map(verbatim)).map_or_else(|| path.into(), Into::into)
}

/// The verbatim form of an absolute Windows path.
fn verbatim(absolute: &str) -> String {
    match absolute.strip_prefix(r"\\") {
        Some(rest) if rest.starts_with(r"?\") || rest.starts_with(r".\") => absolute.into(),
        Some(share) => format!(r"\\?\UNC\{share}"),
        None => format!(r"\\?\{absolute}"),
    }
}

#[cfg(test)]
mod tests {
    use super::verbatim;

    #[test]
    fn a_drive_and_a_share_get_their_prefix_once() {
        for (path, expected) in [
            (r"C:\a\b", r"\\?\C:\a\b"),
            (r"\\server\share\a", r"\\?\UNC\server\share\a"),
            (r"\\.\nul", r"\\.\nul"),
        ] {
            assert_eq!([verbatim(path), verbatim(expected)], [expected; 2]);
        }
    }
}
