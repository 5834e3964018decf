//! Crush: one database in each project, and a list of those projects.

mod reader;
mod tables;

use std::{
    io,
    path::{Path, PathBuf},
};

use hoarder_application::sources::{
    Connector, Container, Contents, Format, Habits, Launch, Layout, McpSettings, Resumer,
    SessionFolder, Source,
};
use hoarder_domain::archive::Provider;
use reader::Reader;

use super::{
    Places,
    containers::{LogLayout, database},
    places::{command, flat, provider, read_settings},
    replay::{Dialect, DialectFormat},
};

const DATABASE: &str = "crush.db";

pub struct Crush {
    /// Its `projects.json`.
    list: PathBuf,
    settings: PathBuf,
    layout: LogLayout,
}

impl Crush {
    pub fn new(places: &Places<'_>) -> Self {
        let data = match cfg!(windows) {
            true => places
                .folder("XDG_DATA_HOME")
                .unwrap_or(places.folder_or("LOCALAPPDATA", "AppData/Local")),
            false => places.data_home(),
        };
        let dir = places.folder("CRUSH_GLOBAL_DATA").unwrap_or(data.join("crush"));
        let config =
            places.folder("CRUSH_GLOBAL_CONFIG").unwrap_or(places.config_home().join("crush"));
        Self {
            list: dir.join("projects.json"),
            settings: config.join("crush.json"),
            layout: LogLayout::new(places, Reader::SOURCE),
        }
    }

    /// Each project's working folder, and the folder of its database.
    fn projects(&self) -> Vec<(String, PathBuf)> {
        let list = read_settings(&self.list).unwrap_or_default();
        let project = |project: &serde_json::Value| {
            let cwd = project["path"].as_str()?;
            let data: PathBuf =
                Path::new(cwd).join(project["data_dir"].as_str()?).components().collect();
            data.is_absolute().then(|| (cwd.into(), data))
        };
        list["projects"].as_array().into_iter().flatten().filter_map(project).collect()
    }

    /// The database does not say which project it is for.
    fn working_folder(&self, data: &Path) -> Option<String> {
        let listed = self.projects().into_iter().find(|(_, own)| own == data).map(|(cwd, _)| cwd);
        listed
            .or_else(|| Some(data.parent().filter(|_| data.ends_with(".crush"))?.to_str()?.into()))
    }
}

impl Source for Crush {
    fn name(&self) -> Provider {
        provider(Reader::SOURCE)
    }

    fn title(&self) -> &'static str {
        "Crush"
    }

    fn is_installed(&self) -> bool {
        self.list.exists()
    }

    fn folders(&self) -> Vec<SessionFolder> {
        self.projects().into_iter().map(|(_, data)| flat(data)).collect()
    }

    fn container(&self) -> Option<&dyn Container> {
        Some(self)
    }

    fn format(&self) -> &dyn Format {
        DialectFormat::<Reader>::FORMAT
    }

    fn layout(&self) -> &dyn Layout {
        &self.layout
    }

    fn resumer(&self) -> &dyn Resumer {
        self
    }

    fn connector(&self) -> Option<Connector> {
        let usual = McpSettings::usual(self.settings.clone());
        Some(Connector::Mcp(McpSettings { table: "mcp", entry: Launch::typed_entry, ..usual }))
    }
}

impl Container for Crush {
    fn has_name(&self, path: &Path) -> bool {
        path.ends_with(DATABASE)
    }

    fn recognises(&self, path: &Path, start: &[u8]) -> bool {
        self.has_name(path) || database::has_column(path, start, "sessions", "summary_message_id")
    }

    fn files(&self, path: &Path) -> Vec<PathBuf> {
        database::files(path)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Contents>> {
        Ok(database::open(
            path,
            tables::Sessions { cwd: path.parent().and_then(|data| self.working_folder(data)) },
        ))
    }
}

impl Resumer for Crush {
    /// Crush has no import, so a restored file cannot be resumed.
    fn resume_command(&self, id: &str, file: &Path) -> Option<Vec<String>> {
        command(["crush", "--session", id]).filter(|_| !file.is_file())
    }

    fn habits(&self) -> Habits {
        Habits { moves_sessions: true, ..Habits::default() }
    }
}
