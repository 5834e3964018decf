//! Cline: its sessions, and the task folders of its editor extension, which Roo Code and Kilo share.

mod reader;
mod sessions;
mod tasks;

use std::{
    io,
    path::{Path, PathBuf},
};

use hoarder_application::sources::{
    Connector, Container, Contents, Format, Habits, Header, Layout, McpSettings, Resumer,
    SERVER_NAME, SessionFolder, Source,
};
use hoarder_domain::archive::{FileName, Provider};
use itertools::iproduct;
use reader::Reader;

use super::{
    Places,
    containers::{LogLayout, first_keys},
    jsonl::id_in_name,
    places::{any_exists, base_name, children, command, nested, provider, read_settings, stem},
    replay::{Dialect, DialectFormat},
};

const EDITORS: [&str; 5] = ["Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"];
const EXTENSIONS: [&str; 3] =
    ["saoudrizwan.claude-dev", "rooveterinaryinc.roo-cline", "kilocode.kilo-code"];

pub struct Cline {
    sessions: PathBuf,
    /// The folders that may have tasks.
    tasks: Vec<PathBuf>,
    /// The list of MCP servers, which its command line and its extensions share.
    servers: PathBuf,
    /// For tasks, which no extension would list if they were put back.
    restored: LogLayout,
}

impl Cline {
    pub fn new(places: &Places<'_>) -> Self {
        let data = places
            .folder("CLINE_DATA_DIR")
            .unwrap_or(places.folder_or("CLINE_DIR", ".cline").join("data"));
        let sessions = places.folder("CLINE_SESSION_DATA_DIR").unwrap_or(data.join("sessions"));
        let servers = places
            .folder("CLINE_MCP_SETTINGS_PATH")
            .unwrap_or(data.join("settings/cline_mcp_settings.json"));
        let in_editors = iproduct!(EDITORS, EXTENSIONS)
            .map(|(editor, name)| places.editor(editor).join("globalStorage").join(name));
        let tasks = in_editors.chain([data]).map(|folder| folder.join("tasks")).collect();
        Self { sessions, tasks, servers, restored: LogLayout::new(places, Reader::SOURCE) }
    }
}

impl Source for Cline {
    fn name(&self) -> Provider {
        provider(Reader::SOURCE)
    }

    fn title(&self) -> &'static str {
        "Cline"
    }

    fn is_installed(&self) -> bool {
        any_exists(&self.folders())
    }

    fn folders(&self) -> Vec<SessionFolder> {
        let tasks = self.tasks.iter().filter(|folder| folder.is_dir());
        [&self.sessions].into_iter().chain(tasks).cloned().map(nested).collect()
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

    /// Roo Code, Kilo and older versions of Cline have a list of their own in each editor.
    fn connector(&self) -> Option<Connector> {
        Some(match self.servers.exists() || self.sessions.is_dir() {
            true => Connector::Mcp(McpSettings::usual(self.servers.clone())),
            false => Connector::Manual {
                is_connected: self
                    .tasks
                    .iter()
                    .any(|tasks| has_server(&tasks.with_file_name("settings"))),
                instructions: |launch| {
                    format!(
                        "add \"{SERVER_NAME}\" to the extension's MCP servers, as {}",
                        launch.entry()
                    )
                },
            },
        })
    }
}

impl Container for Cline {
    fn has_name(&self, path: &Path) -> bool {
        base_name(path).ends_with(sessions::MESSAGES) || tasks::is_main_file(path)
    }

    fn recognises(&self, path: &Path, start: &[u8]) -> bool {
        tasks::is_main_file(path) || first_keys(start).has("version sessionId messages")
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Contents>> {
        Ok(if tasks::is_main_file(path) { tasks::open(path) } else { sessions::open(path) })
    }

    fn export(&self, place: &Path, log: &[u8]) -> Vec<(FileName, Vec<u8>)> {
        sessions::export(place, log).unwrap_or_default()
    }
}

impl Layout for Cline {
    fn file_name(&self, path: &Path) -> FileName {
        self.restored.file_name(path)
    }

    fn default_file_name(&self, header: &Header) -> FileName {
        self.restored.default_file_name(header)
    }

    fn project_folder(&self, cwd: Option<&str>) -> FileName {
        self.restored.project_folder(cwd)
    }

    /// A subagent's id begins with its parent's, in whose folder it is.
    fn place_for(&self, cwd: Option<&str>, file: &FileName) -> PathBuf {
        match stem(Path::new(file.as_str())) {
            id if id.starts_with(tasks::PREFIX) => self.restored.place_for(cwd, file),
            id => self
                .sessions
                .join(id_in_name(id.split("__").next().unwrap_or(id)))
                .join(file.as_str()),
        }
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
}

impl Resumer for Cline {
    fn resume_command(&self, id: &str, _file: &Path) -> Option<Vec<String>> {
        command(["cline", "--id", id])
            .filter(|_| !id.starts_with(tasks::PREFIX) && !id.contains("__"))
    }

    fn habits(&self) -> Habits {
        Habits { moves_sessions: true, ..Habits::default() }
    }
}

/// Whether a file in an extension's `settings` folder lists Hoarder's MCP server.
fn has_server(folder: &Path) -> bool {
    let mut files = children(folder).into_iter().filter_map(|file| read_settings(&file));
    files.any(|settings| settings["mcpServers"][SERVER_NAME].is_object())
}
