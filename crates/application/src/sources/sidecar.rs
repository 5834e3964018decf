//! References to sidecars: the files in which an agent keeps long output and other companions of a session.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use hoarder_domain::archive::{Sidecar, SidecarField};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// An entry's reference to the file that holds its full output. The path is untrusted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SidecarRef {
    /// The path as the entry gives it, or one below `within`.
    pub path: String,
    /// The agent's folder that the file must be below. `None` means a temp folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<PathBuf>,
    /// The entry's id.
    pub entry_id: Option<String>,
    /// The entry's line, counted from 1, or 0 if no entry names it.
    pub line: u64,
    /// Where in the entry the path stands.
    pub field: SidecarField,
}

impl SidecarRef {
    /// The path below `within`, or else its last part.
    pub fn name(&self) -> &str {
        let below =
            self.within.as_ref().and_then(|folder| Path::new(&self.path).strip_prefix(folder).ok());
        let last = || self.path.rsplit(['/', '\\']).next();
        below.and_then(Path::to_str).or_else(last).unwrap_or_default()
    }

    /// The labels that a capture of this sidecar can have.
    pub(crate) fn labels(&self) -> impl Iterator<Item = &str> {
        [self.name()].into_iter().chain(self.entry_id.as_deref())
    }

    /// The fullest capture of this sidecar among `captures`.
    pub fn best_of<'a>(&self, captures: impl Iterator<Item = &'a Sidecar>) -> Option<&'a Sidecar> {
        let (name, entry_id) = (self.name(), self.entry_id.as_deref());
        captures.filter(|it| it.captures(name, entry_id)).max_by_key(|it| it.content.bytes())
    }
}

/// A few lines about a session that are kept outside its file. Unlike other sidecars, it is archived
/// again whenever it changes, and not only when it grows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SmallSidecar {
    /// Its name in the archive.
    pub name: &'static str,
    /// All of its text.
    pub text: Arc<str>,
}

impl SmallSidecar {
    /// The name of the one that gives the working folder of a session whose file does not.
    pub const WORKING_FOLDER: &str = "working-folder.txt";

    /// The sidecar that gives this working folder.
    pub fn working_folder(cwd: String) -> Self {
        Self { name: Self::WORKING_FOLDER, text: cwd.into() }
    }
}

/// Captures by their labels, so that looking one up does not go through them all.
pub(crate) struct Captures<'a>(HashMap<&'a str, Vec<&'a Sidecar>>);

impl<'a> Captures<'a> {
    pub fn of(captures: impl IntoIterator<Item = &'a Sidecar>) -> Self {
        Self(captures.into_iter().into_group_map_by(|&capture| capture.label()))
    }

    /// The fullest capture of `reference`.
    pub fn best(&self, reference: &SidecarRef) -> Option<&'a Sidecar> {
        let labelled = reference.labels().filter_map(|label| self.0.get(label));
        reference.best_of(labelled.flatten().copied())
    }
}
