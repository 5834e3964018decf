//! Cursor: the editor's database, the databases of its command line, and the transcripts of both.
//!
//! A transcript has no results or times, so it is taken only if no database has its chat.

mod bubbles;
mod editor;
mod reader;
mod secrets;
mod store;
mod transcripts;

use std::{
    io,
    path::{Path, PathBuf},
};

use hoarder_application::sources::{
    Connector, Container, Contents, Format, Habits, Header, Launch, Layout, McpSettings, Resumer,
    SessionFolder, SmallSidecar, Source,
};
use hoarder_domain::archive::{FileName, Provider};
use reader::Reader;
use transcripts::TRANSCRIPTS;

use super::{
    Places,
    containers::{LogLayout, database},
    jsonl::id_in_name,
    places::{any_exists, base_name, children, command, flat, nested, provider, stem},
    replay::{Dialect, DialectFormat},
};

const EDITOR_DATABASE: &str = "state.vscdb";
const STORE: &str = "store.db";

pub struct Cursor {
    /// The folder of its command line and its transcripts, which is usually `~/.cursor`.
    dir: PathBuf,
    /// The folder of the editor's database.
    editor: PathBuf,
    /// The list of MCP servers, which the editor and the command line share.
    servers: PathBuf,
    in_editor: editor::Ids,
    /// For the chats from databases, which Cursor cannot take back.
    restored: LogLayout,
}

impl Cursor {
    pub fn new(places: &Places<'_>) -> Self {
        let (dir, editor) = (
            places.folder_or("CURSOR_CONFIG_DIR", ".cursor"),
            places.editor("Cursor").join("globalStorage"),
        );
        Self {
            dir,
            editor,
            servers: places.home.join(".cursor/mcp.json"),
            in_editor: editor::Ids::default(),
            restored: LogLayout::new(places, Reader::SOURCE),
        }
    }

    fn is_in_database(&self, id: &str) -> bool {
        self.in_editor.contains(&self.editor.join(EDITOR_DATABASE), id)
            || children(&self.dir.join("chats"))
                .iter()
                .any(|project| project.join(id).join(STORE).exists())
    }
}

impl Source for Cursor {
    fn name(&self) -> Provider {
        provider(Reader::SOURCE)
    }

    fn title(&self) -> &'static str {
        "Cursor"
    }

    fn is_installed(&self) -> bool {
        any_exists(&self.folders())
    }

    fn folders(&self) -> Vec<SessionFolder> {
        vec![
            flat(self.editor.clone()),
            nested(self.dir.join("chats")),
            nested(self.dir.join("projects")),
        ]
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
        let usual = McpSettings::usual(self.servers.clone());
        Some(Connector::Mcp(McpSettings { entry: Launch::typed_entry, ..usual }))
    }
}

impl Container for Cursor {
    fn has_name(&self, path: &Path) -> bool {
        path.ends_with(EDITOR_DATABASE) || path.ends_with(STORE)
    }

    fn recognises(&self, path: &Path, start: &[u8]) -> bool {
        database::has_column(path, start, editor::TABLE, "value")
            || (database::has_column(path, start, "blobs", "data")
                && database::has_column(path, start, "meta", "value"))
    }

    fn files(&self, path: &Path) -> Vec<PathBuf> {
        database::files(path)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Contents>> {
        let is_store = path.ends_with(STORE)
            || database::read(path, |it| database::has_table(it, "blobs")).unwrap_or(false);
        Ok(if is_store {
            database::open(path, store::Chat(path.into()))
        } else {
            database::open(path, editor::Chats::at(path))
        })
    }
}

impl Layout for Cursor {
    /// A transcript's name begins with its folder, and a log's has none.
    fn file_name(&self, path: &Path) -> FileName {
        match transcripts::project_of(path).and_then(|project| path.strip_prefix(project).ok()) {
            Some(below) => FileName::from_parts(below.iter().filter_map(|part| part.to_str())),
            None => self.restored.file_name(path),
        }
    }

    fn default_file_name(&self, header: &Header) -> FileName {
        let id = id_in_name(&header.id);
        match header.is_log {
            true => self.restored.default_file_name(header),
            false => FileName::from_parts([TRANSCRIPTS, &id, &format!("{id}.jsonl")]),
        }
    }

    fn project_folder(&self, cwd: Option<&str>) -> FileName {
        FileName::from_parts([
            format!("{:.240}", transcripts::slug(cwd.unwrap_or("unknown"))).as_str()
        ])
    }

    fn place_for(&self, cwd: Option<&str>, file: &FileName) -> PathBuf {
        match self.would_find(file) {
            true => self
                .dir
                .join("projects")
                .join(self.project_folder(cwd).as_str())
                .join(file.as_str()),
            false => self.restored.place_for(cwd, file),
        }
    }

    fn may_be_session(&self, path: &Path) -> bool {
        base_name(path).ends_with(".jsonl")
            && transcripts::project_of(path).is_some()
            && !self.is_in_database(stem(path))
    }

    fn shares_folders(&self) -> bool {
        true
    }

    /// A transcript has no id of its own. A copy under another name goes by its first line.
    fn id_at(&self, path: &Path, header: &Header) -> String {
        let is_named =
            transcripts::project_of(path).is_some() || super::claude::is_uuid(stem(path));
        if is_named && !header.is_log { stem(path).into() } else { header.id.clone() }
    }

    fn may_fall_under(&self, path: &Path, folder: &Path) -> bool {
        let rest = transcripts::project_of(path).and_then(|project| {
            base_name(project).strip_prefix(&transcripts::slug(folder.to_str()?))
        });
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
    }

    fn would_find(&self, file: &FileName) -> bool {
        file.as_str().starts_with(TRANSCRIPTS) && file.as_str().contains('/')
    }

    fn small_sidecars(&self, path: &Path) -> Vec<SmallSidecar> {
        let cwd = transcripts::project_of(path).and_then(transcripts::working_folder);
        Vec::from_iter(cwd.map(SmallSidecar::working_folder))
    }
}

impl Resumer for Cursor {
    /// Only a chat that is still in a database of the command line can be resumed.
    fn resume_command(&self, id: &str, file: &Path) -> Option<Vec<String>> {
        let is_in_store = file.parent().is_none_or(|database| database.ends_with(STORE));
        command(["cursor-agent", "--resume", id]).filter(|_| is_in_store)
    }

    fn start_command(&self, prompt: &str) -> Option<Vec<String>> {
        command(["cursor-agent", prompt])
    }

    fn habits(&self) -> Habits {
        Habits { moves_sessions: true, ..Habits::default() }
    }
}
