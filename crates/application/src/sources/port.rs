//! What Hoarder needs from a source.

use std::path::{Component, Path, PathBuf};

use hoarder_domain::archive::Provider;

use super::{Connector, Container, Format, Layout, Resumer, TitleList};

/// A program, or an export of one, whose sessions Hoarder archives.
///
/// `hoarder_test_contracts::source_contract!` checks the promises that the archive relies on.
pub trait Source: Send + Sync {
    /// Its name, as people type it.
    fn name(&self) -> Provider;

    /// Its name in a sentence, such as "Claude Code".
    fn title(&self) -> &'static str;

    /// Whether it has been used on this machine.
    fn is_installed(&self) -> bool;

    /// Whether it is an account's export. That has no program or folder here, so it is never on,
    /// and is imported only when the user names its file.
    fn is_export(&self) -> bool {
        false
    }

    /// The folders, or the containers, that hold its sessions. They need not exist.
    fn folders(&self) -> Vec<SessionFolder>;

    /// How to list and open its sessions. `None` means that each session is a file that grows, and
    /// is stamped by the file's length and times.
    fn container(&self) -> Option<&dyn Container> {
        None
    }

    /// Where it keeps its sessions' titles, if not in the sessions.
    fn titles(&self) -> Option<&dyn TitleList> {
        None
    }

    /// How to read a session's bytes.
    fn format(&self) -> &dyn Format;

    /// How its files are named, and so where a session and its sidecars are put back.
    fn layout(&self) -> &dyn Layout;

    /// How to continue a session in the program itself.
    fn resumer(&self) -> &dyn Resumer;

    /// How the program gets Hoarder's tools, if it can.
    fn connector(&self) -> Option<Connector> {
        None
    }
}

/// A folder to look for sessions in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SessionFolder {
    /// Its absolute path.
    pub path: PathBuf,
    /// Whether to look in the folders below it.
    pub nested: bool,
    /// Whether the agent still manages the sessions in it, so that a restore puts them back there.
    pub live: bool,
}

impl SessionFolder {
    /// Whether a search of this folder would come to `path`.
    pub fn holds(&self, path: &Path) -> bool {
        let below = path.strip_prefix(&self.path).map(|rest| rest.components().collect::<Vec<_>>());
        below.is_ok_and(|parts| {
            (self.nested || parts.len() <= 1) && !parts.contains(&Component::ParentDir)
        })
    }
}
