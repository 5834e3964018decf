//! Claude Code: its folders and its transcripts.

mod content;
mod feedback;
mod header;
mod names;
mod queue;
mod reader;
mod reply;
mod sidecars;
mod titles;
mod usage;
mod user;

use std::{
    fs,
    io::{self, BufRead},
    path::{Path, PathBuf},
};

pub(super) use header::subagent;
use hoarder_application::sources::{
    Connector, Format, Habits, Header, Launch, Layout, LineReader, McpCommands, McpSettings,
    Recognition, Resumer, SERVER_NAME, SessionFolder, SidecarRef, Source, Spelling,
};
use hoarder_domain::archive::{FileName, Provider};
pub(super) use names::{dashed, is_uuid};

use crate::sources::{
    jsonl::{Object, SPELLING, id_in_name, resume},
    places::{command, nested, provider},
};

/// One installation of Claude Code.
#[derive(Clone, Debug)]
pub struct Claude {
    /// Its folder, which is usually `~/.claude`.
    pub dir: PathBuf,
    /// The file with its MCP servers, which is usually `~/.claude.json`.
    state_file: PathBuf,
}

impl Claude {
    /// Claude Code in `dir`. If `CLAUDE_CONFIG_DIR` chose that, `.claude.json` is in it and not beside it.
    pub fn new(dir: PathBuf, is_chosen: bool) -> Self {
        let name = ".claude.json";
        Self { state_file: if is_chosen { dir.join(name) } else { dir.with_file_name(name) }, dir }
    }

    fn projects(&self) -> PathBuf {
        self.dir.join("projects")
    }

    /// The folder that holds a subagent's parent. The two may have different working folders.
    fn folder_of_parent(&self, file: &FileName) -> Option<PathBuf> {
        let parent = format!("{}.jsonl", file.as_str().split_once('/')?.0);
        let folders = fs::read_dir(self.projects()).ok()?.flatten().map(|entry| entry.path());
        folders.filter(|folder| folder.join(&parent).is_file()).min()
    }
}

impl Source for Claude {
    fn name(&self) -> Provider {
        provider("claude")
    }

    fn title(&self) -> &'static str {
        "Claude Code"
    }

    fn is_installed(&self) -> bool {
        self.projects().is_dir()
    }

    fn folders(&self) -> Vec<SessionFolder> {
        vec![nested(self.projects())]
    }

    fn format(&self) -> &dyn Format {
        &ClaudeFormat
    }

    fn layout(&self) -> &dyn Layout {
        self
    }

    fn resumer(&self) -> &dyn Resumer {
        self
    }

    fn connector(&self) -> Option<Connector> {
        let commands = Some(McpCommands {
            program: "claude",
            add: |launch| {
                launch.arguments(&["mcp", "add", "--scope", "user", SERVER_NAME], &["--"])
            },
            remove: Some(&["mcp", "remove", "--scope", "user", SERVER_NAME]),
        });
        // Early versions used this file, and Claude Code still prefers it.
        let old = Some(self.dir.join(".config.json")).filter(|file| file.is_file());
        let usual = McpSettings::usual(old.unwrap_or_else(|| self.state_file.clone()));
        Some(Connector::Mcp(McpSettings { entry: Launch::typed_entry, commands, ..usual }))
    }
}

struct ClaudeFormat;

impl Format for ClaudeFormat {
    fn recognise(&self, file: &mut dyn BufRead) -> io::Result<Recognition> {
        header::recognise(file)
    }

    fn reader(&self, state: Option<&str>) -> Box<dyn LineReader> {
        resume::<reader::Reader>(state)
    }

    fn spelling(&self) -> Option<Spelling> {
        Some(SPELLING)
    }

    fn moved_to(&self, line: &[u8]) -> Option<String> {
        // Such a line holds little but a path.
        let line = Some(line).filter(|line| line.len() < 10_000)?;
        memchr::memmem::find(line, b"relocatedCwd")?;
        header::relocation(&Object::parse(str::from_utf8(line).ok()?)?)
    }

    fn sidecars_in(&self, path: &Path, line: &[u8], number: u64) -> Vec<SidecarRef> {
        sidecars::named_in(path, line, number)
    }

    fn title_in(&self, name: &str, read: &dyn Fn() -> Option<String>) -> Option<String> {
        sidecars::description_in(name, read)
    }

    fn scan_version(&self) -> u32 {
        1
    }
}

impl Layout for Claude {
    fn file_name(&self, path: &Path) -> FileName {
        names::below_project_folder(path)
    }

    fn default_file_name(&self, header: &Header) -> FileName {
        FileName::from_parts([format!("{}.jsonl", id_in_name(&header.id)).as_str()])
    }

    fn project_folder(&self, cwd: Option<&str>) -> FileName {
        names::project_folder(cwd.unwrap_or("unknown"))
    }

    fn place_for(&self, cwd: Option<&str>, file: &FileName) -> PathBuf {
        let own = || self.projects().join(self.project_folder(cwd).as_str());
        self.folder_of_parent(file).unwrap_or_else(own).join(file.as_str())
    }

    fn may_be_session(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.ends_with(".jsonl") || name.contains(".jsonl.superseded-")
    }

    /// A resumed or copied session can begin with lines that have the old one's id.
    fn id_at(&self, path: &Path, header: &Header) -> String {
        names::id_in(path).unwrap_or(&header.id).to_owned()
    }

    fn header_from_path(&self, path: &Path) -> Option<Header> {
        Some(Header { id: names::id_in(path)?.into(), ..Header::default() })
    }

    fn would_find(&self, file: &FileName) -> bool {
        let id = names::id_in(Path::new(file.as_str()));
        id.is_some() && id == file.base_name().strip_suffix(".jsonl")
    }

    fn sidecars_beside(&self, path: &Path) -> Vec<SidecarRef> {
        sidecars::beside(path)
    }

    fn sidecar_place(&self, path: &Path, name: &FileName) -> Option<PathBuf> {
        sidecars::place(path, name)
    }

    fn is_sidecar(&self, path: &Path) -> bool {
        sidecars::is_sidecar(path)
    }
}

impl Resumer for Claude {
    fn resume_command(&self, id: &str, _file: &Path) -> Option<Vec<String>> {
        command(["claude", "--resume", id]).filter(|_| !names::is_subagent(id))
    }

    fn start_command(&self, prompt: &str) -> Option<Vec<String>> {
        command(["claude", prompt])
    }

    /// Claude Code deletes files not written for `cleanupPeriodDays`, which is 30 by default.
    fn habits(&self) -> Habits {
        Habits { deletes_old_files: true, moves_sessions: true, ..Habits::default() }
    }
}
