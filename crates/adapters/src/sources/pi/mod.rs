//! The Pi coding agent: its folders, its settings, and its session files.

mod extension;
pub(super) mod header;
pub(super) mod names;
pub(super) mod reader;
mod sidecars;
mod subagents;
mod wire;

use std::{
    fs,
    io::{self, BufRead},
    path::{Path, PathBuf},
};

pub(crate) use extension::sources_in;
use hoarder_application::{
    projects::ports::Host,
    sources::{
        Connector, Format, Habits, Header, Layout, LineReader, Recognition, Resumer, SessionFolder,
        SidecarRef, Source, Spelling, WorksIn,
    },
};
use hoarder_domain::archive::{FileName, Provider};
pub(super) use wire::usage;

use crate::{
    filesystem::expand_home,
    sources::{
        jsonl::{SPELLING, resume, start},
        places::{command, read_settings},
    },
};

/// One installation of Pi.
#[derive(Clone, Debug)]
pub struct Pi {
    /// Pi's agent folder.
    pub agent_dir: PathBuf,
    /// The user's home folder, for `~` in Pi's settings.
    pub home: Option<PathBuf>,
    /// The session folder that overrides Pi's settings, as `PI_CODING_AGENT_SESSION_DIR` does.
    pub session_dir: Option<PathBuf>,
    /// The folder that Pi would be started in.
    pub current_dir: PathBuf,
}

impl Pi {
    /// The `sessionDir` in one of Pi's settings files.
    fn session_dir_in(&self, settings: &Path) -> Option<PathBuf> {
        let settings = read_settings(settings)?;
        let folder = settings.get("sessionDir")?.as_str().filter(|folder| !folder.is_empty())?;
        expand_home(folder, self.home.as_deref())
    }

    /// The folders that the user, and not a project, has put in place of `sessions/`.
    fn own_session_dirs(&self) -> impl Iterator<Item = PathBuf> {
        let configured = self.session_dir_in(&self.agent_dir.join("settings.json"));
        self.session_dir.clone().into_iter().chain(configured)
    }
}

impl Source for Pi {
    fn name(&self) -> Provider {
        Provider::pi()
    }

    fn title(&self) -> &'static str {
        "Pi"
    }

    /// Ignores Hoarder's own settings and archive, which are in Pi's folder even without Pi.
    fn is_installed(&self) -> bool {
        let is_pis = |entry: io::Result<fs::DirEntry>| {
            entry.is_ok_and(|it| !it.file_name().to_string_lossy().starts_with("session-hoarder"))
        };
        fs::read_dir(&self.agent_dir).is_ok_and(|mut entries| entries.any(is_pis))
            || self.folders().iter().any(|folder| folder.path.is_dir())
    }

    fn folders(&self) -> Vec<SessionFolder> {
        let folder = |path: PathBuf, nested, live| SessionFolder {
            path: self.current_dir.join(path).components().collect(),
            nested,
            live,
        };
        let mut folders = vec![
            folder(self.agent_dir.join("sessions"), true, true),
            folder(self.agent_dir.join("sessions-archive"), true, false),
        ];
        folders.extend(self.own_session_dirs().map(|path| folder(path, true, true)));
        // A project could name the whole disk, so its folder is not searched in depth.
        let of_project = self.session_dir_in(&self.current_dir.join(".pi/settings.json"));
        folders.extend(of_project.map(|path| folder(path, false, true)));
        folders
    }

    fn format(&self) -> &dyn Format {
        &PiFormat
    }

    fn layout(&self) -> &dyn Layout {
        self
    }

    fn resumer(&self) -> &dyn Resumer {
        self
    }

    fn connector(&self) -> Option<Connector> {
        Some(extension::connector(self))
    }
}

struct PiFormat;

impl Format for PiFormat {
    fn recognise(&self, file: &mut dyn BufRead) -> io::Result<Recognition> {
        header::recognise(file)
    }

    fn reader(&self, state: Option<&str>) -> Box<dyn LineReader> {
        resume::<reader::Reader>(state)
    }

    fn spelling(&self) -> Option<Spelling> {
        Some(SPELLING)
    }

    fn first_reader(&self, file: &FileName) -> Box<dyn LineReader> {
        start(reader::Reader::of_file(file))
    }

    fn parent_id(&self, parent: &str) -> Option<String> {
        let name = parent.rsplit(['/', '\\']).next()?;
        names::id_in(Path::new(name)).map(|(id, _)| id.into())
    }

    fn sidecars_in(&self, _path: &Path, line: &[u8], number: u64) -> Vec<SidecarRef> {
        sidecars::named_in(line, number)
    }
}

impl Layout for Pi {
    fn file_name(&self, path: &Path) -> FileName {
        names::below_project_folder(path)
    }

    fn default_file_name(&self, header: &Header) -> FileName {
        names::default_file_name(header)
    }

    fn project_folder(&self, cwd: Option<&str>) -> FileName {
        names::project_folder(cwd.unwrap_or("unknown"))
    }

    fn place_for(&self, cwd: Option<&str>, file: &FileName) -> PathBuf {
        // A relative folder is inside each project, whose path only the session's text would give.
        let custom = self.own_session_dirs().next().filter(|folder| folder.is_absolute());
        let default = || self.agent_dir.join("sessions").join(self.project_folder(cwd).as_str());
        let path = custom.unwrap_or_else(default).join(file.as_str());
        match path.extension() {
            Some(extension) if extension == "jsonl" => path,
            Some(extension) if extension == "json" => path.with_extension("jsonl"),
            _ => path.with_added_extension("jsonl"),
        }
    }

    fn may_be_session(&self, path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension == "jsonl" || extension == "json")
    }

    fn header_from_path(&self, path: &Path) -> Option<Header> {
        names::header_from_path(path)
    }

    fn may_fall_under(&self, path: &Path, folder: &Path) -> bool {
        names::may_fall_under(path, folder)
    }

    fn is_spill_name(&self, name: &str) -> bool {
        sidecars::is_spill_name(name)
    }

    fn needs_remembering(&self, path: &Path) -> bool {
        let elsewhere =
            Self { session_dir: None, current_dir: self.agent_dir.clone(), ..self.clone() };
        !elsewhere.folders().iter().any(|folder| folder.holds(path))
    }
}

impl Resumer for Pi {
    fn resume_command(&self, _id: &str, file: &Path) -> Option<Vec<String>> {
        command(["pi", "--session", file.to_str()?])
    }

    fn start_command(&self, prompt: &str) -> Option<Vec<String>> {
        command(["pi", prompt])
    }

    fn habits(&self) -> Habits {
        Habits { opens_any_file: true, works_in: WorksIn::HeaderFolder, ..Habits::default() }
    }
}

impl Host for Pi {
    /// As in Pi, the nearest folder with a decision in `trust.json` counts.
    fn trusts(&self, folder: &Path) -> Option<bool> {
        let decisions = read_settings(&self.agent_dir.join("trust.json"))?;
        folder.ancestors().find_map(|above| decisions.get(above.to_str()?)?.as_bool())
    }

    fn current_dir(&self) -> &Path {
        &self.current_dir
    }

    fn home(&self) -> Option<&Path> {
        self.home.as_deref()
    }
}
