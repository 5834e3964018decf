//! Words for lists of sources, and for sessions that are not files of their own.

use std::path::Path;

/// The file that has the session at `path` inside it. Such a session's path is `<file>/<name>`.
pub fn container_of(path: &Path) -> Option<&Path> {
    path.parent().filter(|parent| parent.is_file())
}

/// Where a session is: its path, or `<name> in <file>`.
pub fn place_text(path: &Path) -> String {
    match container_of(path).zip(path.file_name()) {
        Some((file, name)) => format!("{} in {}", name.display(), file.display()),
        None => path.display().to_string(),
    }
}

/// `Pi`, `Pi and Codex`, `Pi, Codex and Goose`.
pub fn listed(names: &[&str]) -> String {
    match names {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}
