//! Qwen Code: `projects/<cwd>/chats/<id>.jsonl`, and `subagents/<id>/agent-<name>.jsonl` beside that.

mod reader;

use std::path::{Path, PathBuf};

use hoarder_application::sources::{
    Connector, Format, Header, Layout, McpSettings, Resumer, SessionFolder, Source,
};
use hoarder_domain::{
    Digest,
    archive::{FileName, Provider},
};
use reader::Reader;
pub use reader::is_line;

use super::{
    Places,
    claude::dashed,
    jsonl::id_in_name,
    places::{any_exists, base_name, command, nested, parent_of_folder, provider},
    replay::{Dialect, DialectFormat},
};

pub struct Qwen {
    /// Its folder, which is usually `~/.qwen`.
    dir: PathBuf,
    settings: PathBuf,
}

impl Qwen {
    pub fn new(places: &Places<'_>) -> Self {
        let home = places.folder_or("QWEN_HOME", ".qwen");
        Self {
            settings: home.join("settings.json"),
            dir: places.folder("QWEN_RUNTIME_DIR").unwrap_or(home),
        }
    }
}

impl Source for Qwen {
    fn name(&self) -> Provider {
        provider(Reader::SOURCE)
    }

    fn title(&self) -> &'static str {
        "Qwen Code"
    }

    fn is_installed(&self) -> bool {
        any_exists(&self.folders())
    }

    fn folders(&self) -> Vec<SessionFolder> {
        vec![nested(self.dir.join("projects"))]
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
        Some(Connector::Mcp(McpSettings::usual(self.settings.clone())))
    }
}

impl Layout for Qwen {
    fn file_name(&self, path: &Path) -> FileName {
        let below = project_of(path).and_then(|project| path.strip_prefix(project).ok());
        FileName::from_parts(below.map_or(vec![base_name(path)], |below| {
            below.iter().filter_map(|part| part.to_str()).collect()
        }))
    }

    fn default_file_name(&self, header: &Header) -> FileName {
        FileName::from_parts(["chats", &format!("{}.jsonl", id_in_name(&header.id))])
    }

    fn project_folder(&self, cwd: Option<&str>) -> FileName {
        let cwd = cwd.unwrap_or("unknown");
        let cwd = if cfg!(windows) { cwd.to_lowercase() } else { cwd.into() };
        let name = dashed(&cwd);
        FileName::from_parts([
            if name.len() <= 255 { name } else { Digest::of(cwd).to_string() }.as_str()
        ])
    }

    fn place_for(&self, cwd: Option<&str>, file: &FileName) -> PathBuf {
        self.dir.join("projects").join(self.project_folder(cwd).as_str()).join(file.as_str())
    }

    /// Other logs of a session have a second extension before `.jsonl`.
    fn may_be_session(&self, path: &Path) -> bool {
        let name = self.file_name(path).unmarked();
        project_of(path).is_some()
            && name.base_name().split_once('.').is_some_and(|(_, extension)| extension == "jsonl")
    }

    fn shares_folders(&self) -> bool {
        true
    }

    fn would_find(&self, file: &FileName) -> bool {
        file.as_str().contains('/')
    }

    fn sidecar_place(&self, path: &Path, name: &FileName) -> Option<PathBuf> {
        let name = Reader::output_name(name.as_str()).filter(|_| path.starts_with(&self.dir))?;
        Some(self.dir.join(name))
    }
}

impl Resumer for Qwen {
    fn resume_command(&self, id: &str, _file: &Path) -> Option<Vec<String>> {
        command(["qwen", "--resume", id]).filter(|_| !id.starts_with("agent-"))
    }

    fn start_command(&self, prompt: &str) -> Option<Vec<String>> {
        command(["qwen", "--prompt-interactive", prompt])
    }
}

/// The folder that has the `chats` or `subagents` folder in which `path` is.
fn project_of(path: &Path) -> Option<&Path> {
    parent_of_folder(path, 2, &["chats", "subagents"])
}
