//! OpenAI's Codex: its folders, and its session files, which it calls rollouts.

mod calls;
mod header;
mod message;
mod names;
mod output;
mod reader;
mod usage;

use std::{
    io::{self, BufRead},
    path::{Path, PathBuf},
};

use hoarder_application::{
    archive::ports::{Agent, Header, Recognition, SessionFolder},
    conversation::LineReader,
};
use hoarder_domain::archive::{FileName, Provider};

use crate::jsonl::resume;

/// One installation of Codex.
#[derive(Clone, Debug)]
pub struct Codex {
    /// Its folder, which is usually `~/.codex`.
    pub dir: PathBuf,
}

impl Agent for Codex {
    fn provider(&self) -> Provider {
        "codex".to_owned().try_into().expect("the name is plain")
    }

    fn title(&self) -> &'static str {
        "Codex"
    }

    fn is_installed(&self) -> bool {
        self.folders().iter().any(|folder| folder.path.is_dir())
    }

    fn folders(&self) -> Vec<SessionFolder> {
        let folder = |name, live| SessionFolder { path: self.dir.join(name), nested: true, live };
        vec![folder("sessions", true), folder("archived_sessions", false)]
    }

    /// A compressed rollout is looked at, so that it is skipped with a reason.
    fn may_be_session(&self, path: &Path) -> bool {
        let name = path.to_string_lossy();
        name.ends_with(".jsonl") || name.ends_with(".jsonl.zst")
    }

    fn recognise(&self, file: &mut dyn BufRead) -> io::Result<Recognition> {
        header::recognise(file)
    }

    fn header_from_path(&self, path: &Path) -> Option<Header> {
        let id = names::id_in(path.file_name()?.to_str()?)?.into();
        Some(Header { id, cwd: None, started_at: None, forked: false })
    }

    fn file_name(&self, path: &Path) -> FileName {
        FileName::from_parts([&*path.file_name().unwrap_or_default().to_string_lossy()])
    }

    fn default_file_name(&self, header: &Header) -> FileName {
        names::default_file_name(header)
    }

    fn would_find(&self, file: &FileName) -> bool {
        names::id_in(file.as_str()).is_some() && file.as_str().ends_with(".jsonl")
    }

    /// Codex has one folder for all projects.
    fn project_folder(&self, _cwd: Option<&str>) -> FileName {
        FileName::from_parts(["codex"])
    }

    fn place_for(&self, _cwd: Option<&str>, file: &FileName) -> PathBuf {
        let day = names::day_folder(file.as_str()).unwrap_or_default();
        self.dir.join("sessions").join(day).join(file.as_str())
    }

    fn resume_command(&self, id: &str, _file: &Path) -> Option<Vec<String>> {
        Some(["codex", "resume", id].map(Into::into).into())
    }

    fn reader(&self, state: Option<&str>) -> Box<dyn LineReader> {
        resume::<reader::Reader>(state)
    }
}
