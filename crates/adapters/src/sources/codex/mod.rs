//! OpenAI's Codex: its folders, and its session files, which it calls rollouts.

mod agents;
mod calls;
mod events;
mod header;
mod lineage;
mod message;
mod names;
mod output;
mod part;
mod reader;
mod scripts;
mod shell_patch;
mod shown;
mod spelling;
mod threads;
mod titles;
mod tools;
mod usage;

use std::{
    io::{self, BufRead},
    path::{Path, PathBuf},
};

use hoarder_application::sources::{
    Connector, Format, Habits, Header, Layout, LineReader, McpCommands, McpSettings, Recognition,
    Resumer, SERVER_NAME, SessionFolder, Source, Spelling, TitleList, WorksIn,
};
use hoarder_domain::archive::{FileName, Provider};

use titles::SessionIndex;

use crate::sources::{
    jsonl::resume,
    places::{command, nested, provider},
};

const LIVE: &str = "sessions";
const ARCHIVED: &str = "archived_sessions";

/// One installation of Codex.
#[derive(Clone, Debug)]
pub struct Codex {
    /// Its folder, which is usually `~/.codex`.
    pub dir: PathBuf,
}

impl Codex {
    /// The two paths of the rollout `name`: while its thread is in use, and once Codex archives it.
    fn places(&self, name: &str) -> [PathBuf; 2] {
        let day = names::day_folder(name).unwrap_or_default();
        [self.dir.join(LIVE).join(day).join(name), self.dir.join(ARCHIVED).join(name)]
    }
}

impl Source for Codex {
    fn name(&self) -> Provider {
        provider("codex")
    }

    fn title(&self) -> &'static str {
        "Codex"
    }

    fn is_installed(&self) -> bool {
        self.folders().iter().any(|folder| folder.path.is_dir())
    }

    fn folders(&self) -> Vec<SessionFolder> {
        [LIVE, ARCHIVED].map(|name| nested(self.dir.join(name))).into()
    }

    fn titles(&self) -> Option<&dyn TitleList> {
        Some(&SessionIndex)
    }

    fn format(&self) -> &dyn Format {
        &CodexFormat
    }

    fn layout(&self) -> &dyn Layout {
        self
    }

    fn resumer(&self) -> &dyn Resumer {
        self
    }

    fn connector(&self) -> Option<Connector> {
        let commands = Some(McpCommands {
            program: "codex",
            add: |launch| launch.arguments(&["mcp", "add", SERVER_NAME], &["--"]),
            remove: Some(&["mcp", "remove", SERVER_NAME]),
        });
        let usual = McpSettings::usual(self.dir.join("config.toml"));
        Some(Connector::Mcp(McpSettings { table: "mcp_servers", commands, ..usual }))
    }
}

struct CodexFormat;

impl Format for CodexFormat {
    fn recognise(&self, file: &mut dyn BufRead) -> io::Result<Recognition> {
        header::recognise(file)
    }

    fn reader(&self, state: Option<&str>) -> Box<dyn LineReader> {
        resume::<reader::Reader>(state)
    }

    fn spelling(&self) -> Option<Spelling> {
        Some(spelling::SPELLING)
    }

    fn title_in(&self, name: &str, read: &dyn Fn() -> Option<String>) -> Option<String> {
        let line = (name == SessionIndex.sidecar_name()).then(read)??;
        SessionIndex.parse(&line).map(|(_, title)| title)
    }

    /// A result takes its text from the event before it, if the event's text is longer. The events
    /// of parallel calls come between the two, and each holds up to 64 kB of output.
    fn lookbehind(&self) -> u64 {
        1_000_000
    }

    fn scan_version(&self) -> u32 {
        1
    }
}

impl Layout for Codex {
    fn file_name(&self, path: &Path) -> FileName {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let folder = is_archived(path).then_some(ARCHIVED);
        FileName::from_parts(folder.into_iter().chain([name.strip_suffix(".zst").unwrap_or(&name)]))
    }

    fn default_file_name(&self, header: &Header) -> FileName {
        names::default_file_name(header)
    }

    /// Codex has one folder for all projects.
    fn project_folder(&self, _cwd: Option<&str>) -> FileName {
        FileName::from_parts(["codex"])
    }

    fn place_for(&self, _cwd: Option<&str>, file: &FileName) -> PathBuf {
        let [live, archived] = self.places(file.base_name());
        if is_archived(Path::new(file.as_str())) { archived } else { live }
    }

    fn may_be_session(&self, path: &Path) -> bool {
        let name = path.to_string_lossy();
        name.ends_with(".jsonl") || name.ends_with(".jsonl.zst")
    }

    fn header_from_path(&self, path: &Path) -> Option<Header> {
        let id = names::id_in(path.file_name()?.to_str()?)?.into();
        Some(Header { id, ..Header::default() })
    }

    fn would_find(&self, file: &FileName) -> bool {
        let name = file.base_name();
        names::id_in(name).is_some() && name.split_once('.').is_some_and(|(_, end)| end == "jsonl")
    }

    /// Codex moves a thread when it is archived, and compresses one that is not in use.
    fn other_places(&self, path: &Path) -> Vec<PathBuf> {
        let plain = self.places(self.file_name(path).base_name());
        let compressed = plain.clone().map(|path| path.with_added_extension("zst"));
        plain.into_iter().chain(compressed).collect()
    }

    /// Codex cannot resume a thread at all if a renamed copy lies among its rollouts.
    fn place_for_copy(&self, path: &Path) -> PathBuf {
        self.dir.join("restored_copies").join(self.file_name(path).base_name())
    }

    fn registered_file(&self, id: &str) -> Option<PathBuf> {
        threads::rollout_of(&self.dir, id)
    }

    fn file_id<'a>(&self, file: &'a FileName) -> Option<&'a str> {
        names::rollout_id(file.base_name())
    }
}

impl Resumer for Codex {
    fn resume_command(&self, id: &str, _file: &Path) -> Option<Vec<String>> {
        command(["codex", "resume", id])
    }

    fn before_resume(&self, id: &str, file: &Path) -> Option<Vec<String>> {
        command(["codex", "unarchive", id]).filter(|_| is_archived(file))
    }

    fn delete_command(&self, id: &str) -> Option<Vec<String>> {
        command(["codex", "delete", id])
    }

    fn start_command(&self, prompt: &str) -> Option<Vec<String>> {
        command(["codex", prompt])
    }

    /// Without `-C`, Codex uses the folder of the latest turn, which may be another machine's.
    fn habits(&self) -> Habits {
        Habits { works_in: WorksIn::Option("-C"), ..Habits::default() }
    }
}

fn is_archived(path: &Path) -> bool {
    path.parent().is_some_and(|folder| folder.ends_with(ARCHIVED))
}
