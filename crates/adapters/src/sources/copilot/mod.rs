//! GitHub Copilot CLI: a folder for each session, with its events and its `workspace.yaml`.

mod reader;
mod usage;

use std::path::{Path, PathBuf};

use hoarder_application::sources::{
    Connector, Format, Header, Launch, Layout, McpSettings, Resumer, SessionFolder, SmallSidecar,
    Source,
};
use hoarder_domain::archive::{FileName, Provider};
use reader::{Reader, WORKSPACE};

use super::{
    Places,
    jsonl::{id_in_name, lossy},
    places::{any_exists, base_name, command, nested, provider},
    replay::{Dialect, DialectFormat},
};
use crate::filesystem::read_small;

const EVENTS: &str = "events.jsonl";

pub struct Copilot {
    /// The folder of its sessions, which is usually `~/.copilot/session-state`.
    dir: PathBuf,
}

impl Copilot {
    pub fn new(places: &Places<'_>) -> Self {
        Self { dir: places.folder_or("COPILOT_HOME", ".copilot").join("session-state") }
    }
}

impl Source for Copilot {
    fn name(&self) -> Provider {
        provider(Reader::SOURCE)
    }

    fn title(&self) -> &'static str {
        "Copilot CLI"
    }

    fn is_installed(&self) -> bool {
        any_exists(&self.folders())
    }

    fn folders(&self) -> Vec<SessionFolder> {
        vec![nested(self.dir.clone())]
    }

    fn format(&self) -> &dyn Format {
        DialectFormat::<Reader>::FORMAT
    }

    fn layout(&self) -> &dyn Layout {
        self
    }

    fn resumer(&self) -> &dyn Resumer {
        self
    }

    /// `tools` says which tools the model is offered. It approves no call.
    fn connector(&self) -> Option<Connector> {
        let entry = |launch: &Launch| {
            let mut entry = launch.typed_entry();
            entry["tools"] = vec!["*"].into();
            entry
        };
        let usual = McpSettings::usual(self.dir.with_file_name("mcp-config.json"));
        Some(Connector::Mcp(McpSettings { entry, ..usual }))
    }
}

impl Layout for Copilot {
    /// Older versions wrote `<id>.jsonl`, with no folder.
    fn file_name(&self, path: &Path) -> FileName {
        let folder =
            path.parent().map(base_name).filter(|_| base_name(path).starts_with("events."));
        FileName::from_parts(folder.into_iter().chain([base_name(path)]))
    }

    fn default_file_name(&self, header: &Header) -> FileName {
        FileName::from_parts([&id_in_name(&header.id), EVENTS])
    }

    fn project_folder(&self, _cwd: Option<&str>) -> FileName {
        FileName::from_parts([Reader::SOURCE])
    }

    fn place_for(&self, _cwd: Option<&str>, file: &FileName) -> PathBuf {
        self.dir.join(file.as_str())
    }

    fn may_be_session(&self, path: &Path) -> bool {
        let depth = path.strip_prefix(&self.dir).map(|below| below.iter().count());
        (depth == Ok(2) && path.ends_with(EVENTS))
            || (depth == Ok(1) && base_name(path).ends_with(".jsonl"))
    }

    fn shares_folders(&self) -> bool {
        true
    }

    /// A copy's folder may have any name.
    fn would_find(&self, _file: &FileName) -> bool {
        false
    }

    fn small_sidecars(&self, path: &Path) -> Vec<SmallSidecar> {
        let bytes = read_small(&path.with_file_name(WORKSPACE))
            .ok()
            .flatten()
            .filter(|it| path.ends_with(EVENTS) && !it.is_empty());
        Vec::from_iter(
            bytes.map(|bytes| SmallSidecar { name: WORKSPACE, text: lossy(&bytes).into() }),
        )
    }

    fn sidecar_place(&self, path: &Path, name: &FileName) -> Option<PathBuf> {
        (name.as_str() == WORKSPACE).then(|| path.with_file_name(WORKSPACE))
    }

    fn is_spill_name(&self, name: &str) -> bool {
        Reader::output_name(name).is_some()
    }
}

impl Resumer for Copilot {
    fn resume_command(&self, id: &str, _file: &Path) -> Option<Vec<String>> {
        command(["copilot", "--resume", id])
    }

    fn start_command(&self, prompt: &str) -> Option<Vec<String>> {
        command(["copilot", "--interactive", prompt])
    }
}
