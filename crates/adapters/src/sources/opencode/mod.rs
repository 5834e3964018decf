//! OpenCode: its database in both generations, its older tree of JSON files, and its export files.
//!
//! All of them are archived in the form of an export, which is what OpenCode can import.

mod export;
mod mcp;
mod reader;
mod tables;
mod tree;

use std::{
    io,
    path::{Path, PathBuf},
};

use hoarder_application::sources::{
    Connector, Container, Contents, Format, Habits, Layout, Resumer, SessionFolder, Source,
};
use hoarder_domain::archive::{FileName, Provider};
use reader::Reader;

use super::{
    Places,
    containers::{LogLayout, OneSession, database, first_keys},
    places::{any_exists, base_name, command, flat, nested, provider, stem},
    replay::{Dialect, DialectFormat},
};

pub struct OpenCode {
    /// Its folder, which is usually `~/.local/share/opencode`.
    dir: PathBuf,
    /// The database that `OPENCODE_DB` names.
    chosen: Option<PathBuf>,
    /// The folder of its settings, which is usually `~/.config/opencode`.
    config: PathBuf,
    layout: LogLayout,
}

impl OpenCode {
    pub fn new(places: &Places<'_>) -> Self {
        let dir = places.data_home().join("opencode");
        let chosen = (places.variable)("OPENCODE_DB").map(|name| dir.join(name));
        let mut layout = LogLayout::new(places, Reader::SOURCE);
        layout.outputs = Some((dir.clone(), Reader::output_name));
        Self { dir, chosen, config: places.config_home().join("opencode"), layout }
    }

    fn is_database(&self, path: &Path) -> bool {
        let name = base_name(path);
        (name.starts_with("opencode") && name.ends_with(".db"))
            || self.chosen.as_deref() == Some(path)
    }
}

impl Source for OpenCode {
    fn name(&self) -> Provider {
        provider(Reader::SOURCE)
    }

    fn title(&self) -> &'static str {
        "OpenCode"
    }

    fn is_installed(&self) -> bool {
        any_exists(&self.folders())
    }

    fn folders(&self) -> Vec<SessionFolder> {
        let own = [flat(self.dir.clone()), nested(self.dir.join("storage/session"))];
        own.into_iter().chain(self.chosen.clone().map(flat)).collect()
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
        Some(mcp::connector(&self.config))
    }
}

impl Container for OpenCode {
    fn has_name(&self, path: &Path) -> bool {
        self.is_database(path) || tree::storage_of(path).is_some()
    }

    fn recognises(&self, path: &Path, start: &[u8]) -> bool {
        self.is_database(path)
            || ["session", "session_v2"]
                .iter()
                .any(|table| database::has_column(path, start, table, "time_compacting"))
            || (tree::storage_of(path).is_some() && first_keys(start).has("id time"))
            || export::recognises(start)
    }

    fn files(&self, path: &Path) -> Vec<PathBuf> {
        if database::is_one(path) { database::files(path) } else { Vec::new() }
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Contents>> {
        Ok(match tree::storage_of(path) {
            _ if self.is_database(path) || database::is_one(path) => {
                database::open(path, tables::Sessions)
            }
            Some(_) => {
                OneSession::open(path, stem(path), &tree::changing_files(path), tree::snapshot)
            }
            None => OneSession::open(path, stem(path), &[path.into()], export::snapshot),
        })
    }

    fn export(&self, _place: &Path, log: &[u8]) -> Vec<(FileName, Vec<u8>)> {
        LogLayout::export(log, |log| Some(export::write(log)))
    }
}

impl Resumer for OpenCode {
    fn resume_command(&self, id: &str, _file: &Path) -> Option<Vec<String>> {
        command(["opencode", "--session", id])
    }

    /// A session that is still in the database has no file.
    fn before_resume(&self, _id: &str, file: &Path) -> Option<Vec<String>> {
        let path = file.to_str().filter(|_| file.is_file())?;
        match export::is_second_generation(file) {
            true => command(["opencode", "session", "import", path]),
            false => command(["opencode", "import", path]),
        }
    }

    fn delete_command(&self, id: &str) -> Option<Vec<String>> {
        command(["opencode", "session", "delete", id])
    }

    fn start_command(&self, prompt: &str) -> Option<Vec<String>> {
        command(["opencode", "--prompt", prompt])
    }

    /// An import moves a session to the folder in which it is run.
    fn habits(&self) -> Habits {
        Habits { moves_sessions: true, ..Habits::default() }
    }
}
