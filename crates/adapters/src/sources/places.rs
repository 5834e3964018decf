//! The folders from which agents work out where to keep their sessions, and helpers to look in them.

use std::{
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

use hoarder_application::sources::SessionFolder;
use hoarder_domain::{archive::Provider, format::without_bom};
use serde_json::Value;

use crate::filesystem::{expand_home, read_small};

/// The user's folders and environment variables.
pub struct Places<'a> {
    /// The home folder.
    pub home: &'a Path,
    /// The folder at which relative paths start.
    pub current_dir: &'a Path,
    /// The folder for temp files.
    pub temp_dir: &'a Path,
    /// The folder for restored sessions that their agents would not find in any folder.
    pub restored: &'a Path,
    /// An environment variable, unless it is empty.
    pub variable: &'a dyn Fn(&str) -> Option<OsString>,
}

impl Places<'_> {
    /// The folder that an environment variable names.
    pub(super) fn folder(&self, variable: &str) -> Option<PathBuf> {
        let path = expand_home((self.variable)(variable)?, Some(self.home))?;
        Some(self.current_dir.join(path).components().collect())
    }

    /// The folder that an environment variable names, or else `usual` in the home folder.
    pub(super) fn folder_or(&self, variable: &str, usual: &str) -> PathBuf {
        self.folder(variable).unwrap_or_else(|| self.home.join(usual))
    }

    /// Where programs that follow XDG keep their data, on any system.
    pub(super) fn data_home(&self) -> PathBuf {
        self.folder_or("XDG_DATA_HOME", ".local/share")
    }

    /// Where programs that follow XDG keep their settings, on any system.
    pub(super) fn config_home(&self) -> PathBuf {
        self.folder_or("XDG_CONFIG_HOME", ".config")
    }

    /// Where an editor that is based on VS Code keeps its user's data.
    pub(super) fn editor(&self, name: &str) -> PathBuf {
        let settings = if cfg!(target_os = "macos") {
            self.home.join("Library/Application Support")
        } else if cfg!(windows) {
            self.folder_or("APPDATA", "AppData/Roaming")
        } else {
            self.config_home()
        };
        settings.join(name).join("User")
    }
}

pub fn provider(name: &str) -> Provider {
    name.to_owned().try_into().expect("the name is plain")
}

/// A folder of sessions, with those below it.
pub fn nested(path: PathBuf) -> SessionFolder {
    SessionFolder { path, nested: true, live: true }
}

/// A folder with a database. It is watched whole, since a write may reach only the `-wal` file.
pub fn flat(path: PathBuf) -> SessionFolder {
    SessionFolder { path, nested: false, live: true }
}

pub fn any_exists(folders: &[SessionFolder]) -> bool {
    folders.iter().any(|folder| folder.path.exists())
}

/// What is in a folder, in order. An unreadable folder counts as empty.
pub fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The last part of a path, or nothing if that is not Unicode.
pub fn base_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// The last part of a path, up to its first dot.
pub fn stem(path: &Path) -> &str {
    base_name(path).split('.').next().unwrap_or_default()
}

/// The existing folder whose parts, each given to `encode` and joined by dashes, make `encoded`. An
/// agent's encoding loses which dashes were slashes, so only the disk can tell.
pub fn existing_folder(encoded: &str, encode: fn(&str) -> String) -> Option<PathBuf> {
    let (root, rest) = if cfg!(windows) { split_drive(encoded)? } else { ("/".into(), encoded) };
    folder_below(Path::new(&root), rest, encode)
}

/// The root of an encoded Windows path, and the rest. Not every agent keeps a dash for the colon.
fn split_drive(encoded: &str) -> Option<(String, &str)> {
    let (drive, rest) = encoded.split_once('-')?;
    let is_letter = matches!(drive.as_bytes(), [letter] if letter.is_ascii_alphabetic());
    is_letter
        .then(|| (format!(r"{}:\", drive.to_uppercase()), rest.strip_prefix('-').unwrap_or(rest)))
}

fn folder_below(above: &Path, encoded: &str, encode: fn(&str) -> String) -> Option<PathBuf> {
    fs::read_dir(above).ok()?.flatten().find_map(|entry| {
        let rest = encoded.strip_prefix(&encode(entry.file_name().to_str()?))?;
        let path = Some(entry.path()).filter(|path| path.is_dir())?;
        if rest.is_empty() {
            Some(path)
        } else {
            folder_below(&path, rest.strip_prefix('-')?, encode)
        }
    })
}

pub fn command<const N: usize>(words: [&str; N]) -> Option<Vec<String>> {
    Some(words.map(Into::into).into())
}

/// Reads one of an agent's own settings files. Errors are ignored, since the agent reports them.
pub fn read_settings(path: &Path) -> Option<Value> {
    serde_json::from_slice(without_bom(&read_small(path).ok()??)).ok()
}

/// The parent of the nearest folder that has one of these `names`, at most `levels` above `path`.
pub fn parent_of_folder<'a>(path: &'a Path, levels: usize, names: &[&str]) -> Option<&'a Path> {
    let is_named = |folder: &&Path| names.iter().any(|name| folder.ends_with(name));
    path.ancestors().skip(1).take(levels).find(is_named)?.parent()
}

#[cfg(test)]
mod tests {
    use super::split_drive;

    #[test]
    fn an_encoded_windows_path_begins_with_its_drive() {
        for encoded in ["C--Users-me", "c-Users-me"] {
            assert_eq!(split_drive(encoded), Some((r"C:\".into(), "Users-me")));
        }
        assert_eq!(split_drive("home-me"), None);
    }
}
