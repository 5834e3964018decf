//! Goose: its database, the `.jsonl` files that it kept before version 1.10, and its export files.
//!
//! None of them is archived as it is, as each has the settings of extensions, which can hold keys.

mod reader;
mod records;
mod tables;

use std::{
    io,
    path::{Path, PathBuf},
};

use hoarder_application::archive::shell;
use hoarder_application::sources::{
    Connector, Container, Contents, Format, Habits, Layout, Resumer, SERVER_NAME, SessionFolder,
    Source,
};
use hoarder_domain::archive::{FileName, Provider};
use itertools::Itertools;
use reader::Reader;

use super::{
    Places,
    containers::{LogLayout, OneSession, database, first_keys},
    places::{any_exists, base_name, command, flat, provider, stem},
    replay::{Dialect, DialectFormat},
};
use crate::filesystem::read_small;

const DATABASE: &str = "sessions.db";

pub struct Goose {
    /// The folder of its sessions.
    dir: PathBuf,
    settings: PathBuf,
    layout: LogLayout,
}

impl Goose {
    pub fn new(places: &Places<'_>) -> Self {
        let below = |root: PathBuf| [root.join("data"), root.join("config")];
        let usual = match cfg!(windows) {
            true => below(places.folder_or("APPDATA", "AppData/Roaming").join("Block/goose")),
            false => [places.data_home(), places.config_home()].map(|home| home.join("goose")),
        };
        let [data, config] = places.folder("GOOSE_PATH_ROOT").map_or(usual, below);
        Self {
            dir: data.join("sessions"),
            settings: config.join("config.yaml"),
            layout: LogLayout::new(places, Reader::SOURCE),
        }
    }
}

impl Source for Goose {
    fn name(&self) -> Provider {
        provider(Reader::SOURCE)
    }

    fn title(&self) -> &'static str {
        "Goose"
    }

    fn is_installed(&self) -> bool {
        any_exists(&self.folders())
    }

    fn folders(&self) -> Vec<SessionFolder> {
        vec![flat(self.dir.clone())]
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

    /// Its settings are YAML, and it has no command that adds a server without a terminal.
    fn connector(&self) -> Option<Connector> {
        let settings = read_small(&self.settings).ok().flatten().unwrap_or_default();
        let is_ours = |line: &str| line.trim().strip_suffix(':') == Some(SERVER_NAME);
        Some(Connector::Manual {
            is_connected: String::from_utf8_lossy(&settings).lines().any(is_ours),
            instructions: |launch| {
                let program =
                    shell::quoted(&launch.program).unwrap_or_else(|| launch.program.clone());
                let variables = launch.assignments().map(|it| format!(", and {it}")).join("");
                format!(
                    "in `goose configure`, add a command-line extension named {SERVER_NAME}, with the command `{program} mcp`{variables}"
                )
            },
        })
    }
}

impl Container for Goose {
    fn has_name(&self, path: &Path) -> bool {
        base_name(path) == DATABASE || base_name(path).ends_with(".jsonl")
    }

    fn recognises(&self, path: &Path, start: &[u8]) -> bool {
        database::has_column(path, start, "sessions", "extension_data")
            || first_keys(start).has("working_dir message_count")
    }

    fn files(&self, path: &Path) -> Vec<PathBuf> {
        if database::is_one(path) { database::files(path) } else { Vec::new() }
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Contents>> {
        Ok(match base_name(path) == DATABASE || database::is_one(path) {
            true => database::open(path, tables::Sessions),
            false => OneSession::open(path, stem(path), &[path.into()], records::snapshot_of_file),
        })
    }

    fn export(&self, _place: &Path, log: &[u8]) -> Vec<(FileName, Vec<u8>)> {
        LogLayout::export(log, records::export)
    }
}

impl Resumer for Goose {
    /// An import gives the session a new id, and makes it the latest, which is resumed by default.
    fn resume_command(&self, id: &str, file: &Path) -> Option<Vec<String>> {
        match file.is_file() {
            true => command(["goose", "session", "--resume"]),
            false => command(["goose", "session", "--resume", "--session-id", records::own_id(id)]),
        }
    }

    fn before_resume(&self, _id: &str, file: &Path) -> Option<Vec<String>> {
        command(["goose", "session", "import", file.to_str().filter(|_| file.is_file())?])
    }

    fn start_command(&self, prompt: &str) -> Option<Vec<String>> {
        command(["goose", "run", "--interactive", "--text", prompt])
    }

    fn habits(&self) -> Habits {
        Habits { moves_sessions: true, ..Habits::default() }
    }
}
