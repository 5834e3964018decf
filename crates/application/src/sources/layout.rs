//! How a source names and places its files.

use std::path::{Path, PathBuf};

use hoarder_domain::archive::FileName;

use super::{Header, SidecarRef, SmallSidecar};

/// What the path of a session says, and where a restore puts one. Only four methods are required.
pub trait Layout: Send + Sync {
    /// The name of a session file below its project's folder, from which it can be placed again.
    fn file_name(&self, path: &Path) -> FileName;

    /// The name that the agent would give this session's file.
    fn default_file_name(&self, header: &Header) -> FileName;

    /// The name of the folder that holds the sessions of the working folder `cwd`.
    fn project_folder(&self, cwd: Option<&str>) -> FileName;

    /// The path at which the agent would find this session.
    fn place_for(&self, cwd: Option<&str>, file: &FileName) -> PathBuf;

    /// Whether a file found in a folder is named as sessions are.
    fn may_be_session(&self, path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension == "jsonl")
    }

    /// Whether the agent keeps other files in its folders too. No import reports those as skipped.
    /// A file that is named like a session and cannot be read as one is then a failure.
    fn shares_folders(&self) -> bool {
        false
    }

    /// Whether the file at `path` is found only from one project or with some option. Hoarder
    /// remembers such files.
    fn needs_remembering(&self, _path: &Path) -> bool {
        false
    }

    /// The id of the session at `path`, for a source that takes it from the file's name.
    fn id_at(&self, _path: &Path, header: &Header) -> String {
        header.id.clone()
    }

    /// What the path of a session says about it, for when its header or the whole file is gone.
    fn header_from_path(&self, _path: &Path) -> Option<Header> {
        None
    }

    /// Whether, by its path alone, a headerless session may have been begun in or below `folder`.
    fn may_fall_under(&self, _path: &Path, _folder: &Path) -> bool {
        false
    }

    /// Whether the agent would find a session by this name. If not, a restore renames the file.
    fn would_find(&self, _file: &FileName) -> bool {
        true
    }

    /// The file that has to name `cwd` before the agent takes a folder of sessions as that of `cwd`,
    /// if there is none yet.
    fn missing_marker(&self, _cwd: &str) -> Option<PathBuf> {
        None
    }

    /// The other paths at which the agent may have put the file that belongs at `path`.
    fn other_places(&self, _path: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Where a second version of the file at `path` can go without getting in the agent's way.
    fn place_for_copy(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }

    /// The file that the agent's own records give for the session `id`, if it keeps any.
    fn registered_file(&self, _id: &str) -> Option<PathBuf> {
        None
    }

    /// The id by which a [`Base`](super::Base) names this file.
    fn file_id<'a>(&self, _file: &'a FileName) -> Option<&'a str> {
        None
    }

    /// The sidecars that lie beside the file at `path`, whether or not an entry names them.
    fn sidecars_beside(&self, _path: &Path) -> Vec<SidecarRef> {
        Vec::new()
    }

    /// What the agent notes about the session at `path` in small files that it rewrites.
    fn small_sidecars(&self, _path: &Path) -> Vec<SmallSidecar> {
        Vec::new()
    }

    /// Where the agent keeps the sidecar `name` of the file at `path`, if that is not a temp folder.
    fn sidecar_place(&self, _path: &Path, _name: &FileName) -> Option<PathBuf> {
        None
    }

    /// Whether a file in its folders is a sidecar.
    fn is_sidecar(&self, _path: &Path) -> bool {
        false
    }

    /// Whether the agent uses such a name for the long output that it saves in a temp folder.
    fn is_spill_name(&self, _name: &str) -> bool {
        false
    }
}
