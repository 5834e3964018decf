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

use hoarder_application::sources::{
    Container, Contents, Format, Habits, Layout, Resumer, SessionFolder, Source,
};
use hoarder_domain::archive::{FileName, Provider};
use reader::Reader;

use super::{
    Places,
    containers::{LogLayout, OneSession, database, first_keys, log::Log},
    places::{any_exists, base_name, command, flat, provider, stem},
    replay::{Dialect, DialectFormat},
};

const DATABASE: &str = "sessions.db";

pub struct Goose {
    /// The folder of its sessions.
    dir: PathBuf,
    layout: LogLayout,
}

impl Goose {
    pub fn new(places: &Places<'_>) -> Self {
        let usual = match cfg!(windows) {
            true => places.folder_or("APPDATA", "AppData/Roaming").join("Block/goose/data"),
            false => places.data_home().join("goose"),
        };
        let data = places.folder("GOOSE_PATH_ROOT").map_or(usual, |root| root.join("data"));
        Self { dir: data.join("sessions"), layout: LogLayout::new(places, Reader::SOURCE) }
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
        let file = |log: Log<'_>| {
            Some((LogLayout::name(&log.heading.id, "json"), records::export(&log)?.into_bytes()))
        };
        Vec::from_iter(Log::parse(log).and_then(file))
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
