//! oh-my-pi: Pi's format with a line for the title before the header, and a few more kinds of entry.

mod reader;

use std::{
    io::{self, BufRead},
    path::{Path, PathBuf},
};

use hoarder_application::sources::{
    Connector, Format, Header, Layout, LineReader, McpSettings, Recognition, Resumer,
    SessionFolder, SidecarRef, Source, Spelling,
};
use hoarder_domain::archive::{FileName, Provider, SidecarField};
use memchr::memmem;
use reader::Reader;

use super::{
    Places,
    jsonl::{Object, SPELLING, first_of, resume, start},
    pi::{self, names},
    places::{any_exists, base_name, children, command, nested, provider},
};

/// How an image that is in `blobs/` is referred to.
const BLOB: &str = "\"blob:sha256:";
const HASH_BYTES: usize = 64;

pub struct OhMyPi {
    /// The folders that have `sessions/` and `blobs/`. The one in use is first.
    dirs: Vec<PathBuf>,
    /// The folder that has the other profiles.
    profiles: PathBuf,
    /// The list of MCP servers of the profile in use.
    servers: PathBuf,
    home: PathBuf,
    temp_dir: PathBuf,
}

impl OhMyPi {
    pub fn new(places: &Places<'_>) -> Self {
        let profiles = places.home.join(".omp/profiles");
        let profile =
            (places.variable)("OMP_PROFILE").map(|name| profiles.join(name).join("agent"));
        let shared =
            places.folder("XDG_DATA_HOME").map(|data| data.join("omp")).filter(|dir| dir.is_dir());
        let usual = places.home.join(".omp/agent");
        let servers = profile.as_ref().unwrap_or(&usual).join("mcp.json");
        let dirs = profile.into_iter().chain(shared).chain([usual]).collect();
        Self { dirs, profiles, servers, home: places.home.into(), temp_dir: places.temp_dir.into() }
    }
}

impl Source for OhMyPi {
    fn name(&self) -> Provider {
        provider("omp")
    }

    fn title(&self) -> &'static str {
        "oh-my-pi"
    }

    fn is_installed(&self) -> bool {
        any_exists(&self.folders())
    }

    fn folders(&self) -> Vec<SessionFolder> {
        let others = children(&self.profiles)
            .into_iter()
            .map(|profile| profile.join("agent"))
            .filter(|dir| !self.dirs.contains(dir));
        self.dirs.iter().cloned().chain(others).map(|dir| nested(dir.join("sessions"))).collect()
    }

    fn format(&self) -> &dyn Format {
        self
    }

    fn layout(&self) -> &dyn Layout {
        self
    }

    fn resumer(&self) -> &dyn Resumer {
        self
    }

    fn connector(&self) -> Option<Connector> {
        Some(Connector::Mcp(McpSettings::usual(self.servers.clone())))
    }
}

impl Format for OhMyPi {
    /// An older file has no title line, and is told from Pi's only by its folder.
    fn recognise(&self, file: &mut dyn BufRead) -> io::Result<Recognition> {
        first_of(file, r#"{"type":"session""#, |json| {
            pi::header::classify(json)
                .filter(|_| Object::parse(json).is_none_or(|line| line.kind() != "title"))
        })
    }

    fn reader(&self, state: Option<&str>) -> Box<dyn LineReader> {
        resume::<Reader>(state)
    }

    fn spelling(&self) -> Option<Spelling> {
        Some(SPELLING)
    }

    fn first_reader(&self, file: &FileName) -> Box<dyn LineReader> {
        start(Reader(pi::reader::Reader::of_file(file)))
    }

    fn parent_id(&self, parent: &str) -> Option<String> {
        let name = parent.rsplit(['/', '\\']).next()?;
        Some(names::id_in(Path::new(name)).map_or(name, |(id, _)| id).into())
    }

    fn sidecars_in(&self, path: &Path, line: &[u8], number: u64) -> Vec<SidecarRef> {
        let blob = |at| {
            let hash = str::from_utf8(line.get(at + BLOB.len()..)?.get(..HASH_BYTES)?)
                .ok()
                .filter(|it| is_hash(it))?;
            reference(&blobs_of(path)?.join(hash), number)
        };
        memmem::find_iter(line, BLOB).filter_map(blob).collect()
    }
}

impl Layout for OhMyPi {
    /// A subagent's file is in a folder that is named after its parent's file.
    fn file_name(&self, path: &Path) -> FileName {
        let is_parents =
            |folder: &&Path| names::id_in(&folder.with_added_extension("jsonl")).is_some();
        let project = path.ancestors().skip(1).take(3).find(is_parents).unwrap_or(path).parent();
        let below = project.and_then(|project| path.strip_prefix(project).ok()).unwrap_or(path);
        FileName::from_parts(below.iter().filter_map(|part| part.to_str()))
    }

    fn default_file_name(&self, header: &Header) -> FileName {
        names::default_file_name(header)
    }

    fn project_folder(&self, cwd: Option<&str>) -> FileName {
        let cwd = cwd.unwrap_or("unknown");
        let below = |root| {
            Some(Path::new(cwd).strip_prefix(root).ok()?.to_str()?.replace(['/', '\\', ':'], "-"))
        };
        let in_temp = || {
            below(&self.temp_dir)
                .map(|rest| if rest.is_empty() { "-tmp".into() } else { format!("-tmp-{rest}") })
        };
        let name = below(&self.home)
            .map(|rest| format!("-{rest}"))
            .or_else(in_temp)
            .filter(|name| name.len() <= 255);
        name.map_or_else(
            || names::project_folder(cwd),
            |name| FileName::from_parts([name.as_str()]),
        )
    }

    fn place_for(&self, cwd: Option<&str>, file: &FileName) -> PathBuf {
        self.dirs[0].join("sessions").join(self.project_folder(cwd).as_str()).join(file.as_str())
    }

    fn shares_folders(&self) -> bool {
        true
    }

    fn header_from_path(&self, path: &Path) -> Option<Header> {
        names::header_from_path(path)
    }

    /// Long output is in the folder that is named after the session's file.
    fn sidecars_beside(&self, path: &Path) -> Vec<SidecarRef> {
        let logs = children(&path.with_extension(""))
            .into_iter()
            .filter(|file| base_name(file).ends_with(".log"));
        logs.filter_map(|file| reference(&file, 0)).collect()
    }

    fn sidecar_place(&self, path: &Path, name: &FileName) -> Option<PathBuf> {
        let folder = if is_hash(name.as_str()) { blobs_of(path)? } else { path.with_extension("") };
        Some(folder.join(name.base_name()))
    }
}

impl Resumer for OhMyPi {
    fn resume_command(&self, id: &str, _file: &Path) -> Option<Vec<String>> {
        command(["omp", "--resume", id])
    }

    fn start_command(&self, prompt: &str) -> Option<Vec<String>> {
        command(["omp", prompt])
    }
}

fn blobs_of(session: &Path) -> Option<PathBuf> {
    Some(session.ancestors().find(|folder| folder.ends_with("sessions"))?.with_file_name("blobs"))
}

fn is_hash(name: &str) -> bool {
    name.len() == HASH_BYTES && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn reference(file: &Path, line: u64) -> Option<SidecarRef> {
    let (path, within) = (file.to_str()?.into(), Some(file.parent()?.into()));
    Some(SidecarRef { path, within, entry_id: None, line, field: SidecarField::TruncationNotice })
}
