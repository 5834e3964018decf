//! Gemini CLI: its chats, which it appends to as `.jsonl`. Older versions rewrote a `.json` file.

mod projects;
mod reader;
mod whole_file;

use std::{
    io,
    path::{Path, PathBuf},
};

use hoarder_application::sources::{
    Connector, Container, Contents, Format, Habits, Header, Layout, McpCommands, McpSettings,
    Resumer, SERVER_NAME, SessionFolder, SmallSidecar, Source,
};
use hoarder_domain::{
    Digest,
    archive::{FileName, Provider},
};
use reader::Reader;

use super::{
    Places,
    containers::first_keys,
    jsonl::id_in_name,
    places::{any_exists, base_name, command, nested, parent_of_folder, provider},
    replay::{Dialect, DialectFormat},
};

const CHATS: &str = "chats";

pub struct Gemini {
    /// Its folder, which is usually `~/.gemini`.
    dir: PathBuf,
}

impl Gemini {
    pub fn new(places: &Places<'_>) -> Self {
        Self { dir: places.folder_or("GEMINI_CLI_HOME", "").join(".gemini") }
    }
}

impl Source for Gemini {
    fn name(&self) -> Provider {
        provider(Reader::SOURCE)
    }

    fn title(&self) -> &'static str {
        "Gemini CLI"
    }

    fn is_installed(&self) -> bool {
        any_exists(&self.folders())
    }

    fn folders(&self) -> Vec<SessionFolder> {
        vec![nested(self.dir.join("tmp"))]
    }

    fn container(&self) -> Option<&dyn Container> {
        Some(self)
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

    fn connector(&self) -> Option<Connector> {
        let commands = Some(McpCommands {
            program: "gemini",
            add: |launch| launch.arguments(&["mcp", "add", "--scope", "user"], &[SERVER_NAME]),
            remove: None,
        });
        let usual = McpSettings::usual(self.dir.join("settings.json"));
        Some(Connector::Mcp(McpSettings { commands, ..usual }))
    }
}

impl Container for Gemini {
    fn has_name(&self, path: &Path) -> bool {
        base_name(path).ends_with(".json") && project_of(path).is_some()
    }

    fn recognises(&self, _path: &Path, start: &[u8]) -> bool {
        first_keys(start).has("sessionId projectHash messages")
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Contents>> {
        Ok(whole_file::open(path))
    }

    fn export(&self, place: &Path, log: &[u8]) -> Vec<(FileName, Vec<u8>)> {
        let name = FileName::from_parts([base_name(&place.with_extension("json"))]);
        Vec::from_iter(whole_file::export(log).map(|json| (name, json.into_bytes())))
    }
}

impl Layout for Gemini {
    /// A subagent's file is in a folder that has its parent's id.
    fn file_name(&self, path: &Path) -> FileName {
        let chats = project_of(path).map(|project| project.join(CHATS));
        let below = chats.and_then(|chats| path.strip_prefix(chats).ok()?.parent().map(base_name));
        let parent = below.filter(|name| !name.is_empty() && !name.ends_with(".json"));
        FileName::from_parts(parent.into_iter().chain([base_name(path)]))
    }

    fn default_file_name(&self, header: &Header) -> FileName {
        let minute =
            header.started_at.map(|time| time.to_string().replace(':', "-")).unwrap_or_default();
        FileName::from_parts([
            format!("session-{minute:.16}-{:.8}.jsonl", id_in_name(&header.id)).as_str()
        ])
    }

    fn project_folder(&self, cwd: Option<&str>) -> FileName {
        FileName::from_parts([projects::slug(cwd.unwrap_or("unknown")).as_str()])
    }

    fn place_for(&self, cwd: Option<&str>, file: &FileName) -> PathBuf {
        projects::folder_for(&self.dir, cwd).join(CHATS).join(file.as_str())
    }

    fn missing_marker(&self, cwd: &str) -> Option<PathBuf> {
        Some(projects::folder_for(&self.dir, Some(cwd)).join(projects::MARKER))
            .filter(|marker| !marker.exists())
    }

    fn may_be_session(&self, path: &Path) -> bool {
        base_name(path).ends_with(".jsonl") && project_of(path).is_some()
    }

    fn shares_folders(&self) -> bool {
        true
    }

    fn may_fall_under(&self, path: &Path, folder: &Path) -> bool {
        project_of(path).is_some_and(|project| {
            base_name(project) == Digest::of(&*folder.to_string_lossy()).to_string()
        })
    }

    fn would_find(&self, file: &FileName) -> bool {
        let name = file.as_str();
        name.ends_with(".jsonl") && (name.starts_with("session-") || name.contains('/'))
    }

    fn small_sidecars(&self, path: &Path) -> Vec<SmallSidecar> {
        let cwd = project_of(path).and_then(projects::working_folder);
        Vec::from_iter(cwd.map(SmallSidecar::working_folder))
    }

    fn sidecar_place(&self, path: &Path, name: &FileName) -> Option<PathBuf> {
        Some(project_of(path)?.join(Reader::output_name(name.as_str())?))
    }
}

impl Resumer for Gemini {
    fn resume_command(&self, id: &str, file: &Path) -> Option<Vec<String>> {
        command(["gemini", "--resume", id]).filter(|_| !self.file_name(file).as_str().contains('/'))
    }

    fn start_command(&self, prompt: &str) -> Option<Vec<String>> {
        command(["gemini", "--prompt-interactive", prompt])
    }

    /// Its `sessionRetention` goes by the times inside a chat.
    fn habits(&self) -> Habits {
        Habits { expires_sessions: true, ..Habits::default() }
    }
}

/// The folder that has the `chats` folder in which `path` is.
fn project_of(path: &Path) -> Option<&Path> {
    parent_of_folder(path, 3, &[CHATS])
}
