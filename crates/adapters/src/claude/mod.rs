//! Claude Code: its folders and its transcripts.

mod content;
mod header;
mod names;
mod reader;
mod titles;
mod usage;
mod user;

use std::{
    fs,
    io::{self, BufRead},
    path::{Path, PathBuf},
};

use hoarder_application::{
    archive::ports::{Agent, Header, Recognition, SessionFolder},
    conversation::LineReader,
};
use hoarder_domain::archive::{FileName, Provider};

use crate::jsonl::{id_in_name, resume};

/// One installation of Claude Code.
#[derive(Clone, Debug)]
pub struct Claude {
    /// Its folder, which is usually `~/.claude`.
    pub dir: PathBuf,
}

impl Claude {
    fn projects(&self) -> PathBuf {
        self.dir.join("projects")
    }

    /// The folder in which a subagent's parent is. The two need not have worked in the same place.
    fn folder_of_parent(&self, file: &FileName) -> Option<PathBuf> {
        let parent = format!("{}.jsonl", file.as_str().split_once('/')?.0);
        let folders = fs::read_dir(self.projects()).ok()?.flatten().map(|entry| entry.path());
        folders.filter(|folder| folder.join(&parent).is_file()).min()
    }
}

impl Agent for Claude {
    fn provider(&self) -> Provider {
        "claude".to_owned().try_into().expect("the name is plain")
    }

    fn title(&self) -> &'static str {
        "Claude Code"
    }

    fn is_installed(&self) -> bool {
        self.projects().is_dir()
    }

    fn folders(&self) -> Vec<SessionFolder> {
        vec![SessionFolder { path: self.projects(), nested: true, live: true }]
    }

    fn recognise(&self, file: &mut dyn BufRead) -> io::Result<Recognition> {
        header::recognise(file)
    }

    /// A resumed or copied session can begin with lines that have the old one's id.
    fn id_at(&self, path: &Path, header: &Header) -> String {
        names::id_in(path).unwrap_or(&header.id).to_owned()
    }

    fn header_from_path(&self, path: &Path) -> Option<Header> {
        Some(Header { id: names::id_in(path)?.into(), cwd: None, started_at: None, forked: false })
    }

    fn file_name(&self, path: &Path) -> FileName {
        names::below_project_folder(path)
    }

    fn default_file_name(&self, header: &Header) -> FileName {
        FileName::from_parts([format!("{}.jsonl", id_in_name(&header.id)).as_str()])
    }

    fn would_find(&self, file: &FileName) -> bool {
        let file = Path::new(file.as_str());
        names::id_in(file).is_some() && self.may_be_session(file)
    }

    fn project_folder(&self, cwd: Option<&str>) -> FileName {
        names::project_folder(cwd.unwrap_or("unknown"))
    }

    fn place_for(&self, cwd: Option<&str>, file: &FileName) -> PathBuf {
        let own = || self.projects().join(self.project_folder(cwd).as_str());
        self.folder_of_parent(file).unwrap_or_else(own).join(file.as_str())
    }

    fn resume_command(&self, id: &str, _file: &Path) -> Option<Vec<String>> {
        (!names::is_subagent(id)).then(|| ["claude", "--resume", id].map(Into::into).into())
    }

    fn reader(&self, state: Option<&str>) -> Box<dyn LineReader> {
        resume::<reader::Reader>(state)
    }
}
