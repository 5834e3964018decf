//! The layout of a source whose agent would not find a restored file in any folder.

use std::path::{Path, PathBuf};

use hoarder_application::sources::{Header, Layout};
use hoarder_domain::archive::FileName;

use super::log::Log;
use crate::sources::{Places, jsonl::id_in_name, places::stem};

type OutputName = fn(&str) -> Option<String>;

pub struct LogLayout {
    source: &'static str,
    /// Where its restored sessions go.
    pub folder: PathBuf,
    /// The agent's folder, if it keeps long output there, and how it names such a file below that.
    pub outputs: Option<(PathBuf, OutputName)>,
}

impl LogLayout {
    pub fn new(places: &Places<'_>, source: &'static str) -> Self {
        Self { source, folder: places.restored.join(source), outputs: None }
    }

    /// The name of a session's file.
    pub fn name(id: &str, extension: &str) -> FileName {
        FileName::from_parts([format!("{}.{extension}", id_in_name(id)).as_str()])
    }

    /// The one JSON file that `write` makes of a log, if it makes any.
    pub fn export(
        log: &[u8],
        write: impl FnOnce(&Log<'_>) -> Option<String>,
    ) -> Vec<(FileName, Vec<u8>)> {
        let file =
            |log: Log<'_>| Some((Self::name(&log.heading.id, "json"), write(&log)?.into_bytes()));
        Vec::from_iter(Log::parse(log).and_then(file))
    }
}

impl Layout for LogLayout {
    fn file_name(&self, path: &Path) -> FileName {
        Self::name(stem(path), "jsonl")
    }

    fn default_file_name(&self, header: &Header) -> FileName {
        Self::name(&header.id, "jsonl")
    }

    fn project_folder(&self, _cwd: Option<&str>) -> FileName {
        FileName::from_parts([self.source])
    }

    fn place_for(&self, _cwd: Option<&str>, file: &FileName) -> PathBuf {
        self.folder.join(file.as_str())
    }

    fn may_be_session(&self, _path: &Path) -> bool {
        false
    }

    fn shares_folders(&self) -> bool {
        true
    }

    fn would_find(&self, _file: &FileName) -> bool {
        false
    }

    /// A session that is restored to a folder of the user's choice takes its sidecars along.
    fn sidecar_place(&self, path: &Path, name: &FileName) -> Option<PathBuf> {
        let (dir, output_name) = self.outputs.as_ref()?;
        let is_for_agent = path.starts_with(&self.folder) || path.starts_with(dir);
        Some(dir.join(output_name(name.as_str()).filter(|_| is_for_agent)?))
    }
}
