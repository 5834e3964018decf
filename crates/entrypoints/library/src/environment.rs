use std::{
    cell::RefCell,
    collections::BTreeMap,
    env,
    ffi::OsString,
    path::{self, Path, PathBuf},
    sync::Arc,
};

use hoarder_adapters::{
    filesystem::expand_home,
    setup::LocalMachine,
    sources::{self, Places},
};
use hoarder_application::{Error, Result, sources::Source};

/// The variables that have a field of their own in an [`Environment`].
const OWN_VARIABLES: [&str; 4] =
    ["PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR", "CLAUDE_CONFIG_DIR", "CODEX_HOME"];
/// How the names of the variables that hold a path end. The others hold a name, such as a profile's.
const PATH_SUFFIXES: [&str; 6] = ["DIR", "HOME", "ROOT", "DATA", "CONFIG", "PATH"];
/// Where Pi, through Node, looks for the temp folder. Rust reads fewer, and in another order.
const TEMP_VARIABLES: &[&str] =
    if cfg!(windows) { &["TEMP", "TMP"] } else { &["TMPDIR", "TMP", "TEMP"] };

/// The folders that Hoarder would otherwise learn from the process that it runs in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Environment {
    /// Pi's agent folder, which holds the settings, the sessions and by default the archive.
    pub agent_dir: PathBuf,
    /// Claude Code's folder, which is usually `~/.claude`.
    pub claude_dir: PathBuf,
    /// Codex's folder, which is usually `~/.codex`.
    pub codex_dir: PathBuf,
    /// The user's home folder, which `~` stands for.
    pub home: Option<PathBuf>,
    /// A session folder that overrides Pi's settings.
    pub session_dir: Option<PathBuf>,
    /// The folder in which Pi puts its spill files, if that is not one of the platform's usual ones.
    pub temp_dir: PathBuf,
    /// The folder at which relative paths start.
    pub current_dir: PathBuf,
    /// The environment variables that move the agents' folders, such as `XDG_DATA_HOME`.
    pub variables: BTreeMap<String, OsString>,
}

impl Environment {
    /// The folders that the agents would use, by the home folder, `TMPDIR`, and each agent's own
    /// variables, such as `PI_CODING_AGENT_DIR`.
    pub fn from_process() -> Result<Self> {
        Self::from_variables(|name| env::var_os(name))
    }

    /// Like `from_process`, for a host that keeps its own environment variables.
    pub fn from_variables(lookup: impl Fn(&str) -> Option<OsString>) -> Result<Self> {
        let variable = |name: &str| lookup(name).filter(|value| !value.is_empty());
        let home = variable(if cfg!(windows) { "USERPROFILE" } else { "HOME" });
        let home = home.map(PathBuf::from).or_else(env::home_dir);
        let expand = |path| expand_home(path, home.as_deref());
        let agent_dir = variable("PI_CODING_AGENT_DIR").unwrap_or_else(|| "~/.pi/agent".into());
        let mut environment = Self::at(expand(agent_dir).ok_or(Error::NoHome)?);
        environment.session_dir = variable("PI_CODING_AGENT_SESSION_DIR").and_then(expand);
        let temp_dir = TEMP_VARIABLES.iter().copied().find_map(variable);
        environment.temp_dir = temp_dir.map_or(environment.temp_dir, Into::into);
        environment.current_dir = env::current_dir().unwrap_or(environment.current_dir);
        let folder = |name, usual: &str| {
            expand(variable(name).unwrap_or_else(|| usual.into()))
                .map(|path| environment.absolute(path))
        };
        let (claude_dir, codex_dir) =
            (folder("CLAUDE_CONFIG_DIR", "~/.claude"), folder("CODEX_HOME", "~/.codex"));
        environment.claude_dir = claude_dir.unwrap_or(environment.claude_dir);
        environment.codex_dir = codex_dir.unwrap_or(environment.codex_dir);
        let set = OWN_VARIABLES.into_iter().filter_map(|name| Some((name.into(), variable(name)?)));
        let read = RefCell::new(BTreeMap::from_iter(set));
        // Only the other sources know which variables they read.
        environment.sources_by(&|name| {
            read.borrow_mut().extend(variable(name).map(|value| (name.to_owned(), value)));
            None
        });
        Ok(Self { home, variables: read.into_inner(), ..environment })
    }

    /// Only this agent folder: no home folder, and relative paths start at it. The other agents'
    /// folders are inside it, as `.claude` and `.codex` are.
    pub fn at(agent_dir: impl AsRef<Path>) -> Self {
        let agent_dir = agent_dir.as_ref();
        let agent_dir = path::absolute(agent_dir).unwrap_or_else(|_| agent_dir.to_owned());
        Self {
            claude_dir: agent_dir.join(".claude"),
            codex_dir: agent_dir.join(".codex"),
            home: None,
            variables: BTreeMap::new(),
            session_dir: None,
            temp_dir: env::temp_dir(),
            current_dir: agent_dir.clone(),
            agent_dir,
        }
    }

    /// The machine for `setup`, with variables that mean the same in any working folder.
    pub(crate) fn machine(&self) -> LocalMachine {
        let portable = |(name, value): (&String, &OsString)| {
            let is_path = PATH_SUFFIXES.iter().any(|suffix| name.ends_with(suffix));
            let path = expand_home(value, self.home.as_deref()).filter(|_| is_path);
            (name.clone(), path.map_or_else(|| value.clone(), |path| self.absolute(path).into()))
        };
        LocalMachine {
            home: self.home.clone().unwrap_or_else(|| self.agent_dir.clone()),
            variables: self.variables.iter().map(portable).collect(),
        }
    }

    /// The sources that find their own folders.
    pub(crate) fn sources(&self) -> Vec<Arc<dyn Source>> {
        self.sources_by(&|name| self.variables.get(name).cloned())
    }

    fn sources_by(&self, variable: &dyn Fn(&str) -> Option<OsString>) -> Vec<Arc<dyn Source>> {
        sources::located(&Places {
            home: self.home.as_deref().unwrap_or(&self.agent_dir),
            current_dir: &self.current_dir,
            temp_dir: &self.temp_dir,
            restored: &self.agent_dir.join("session-hoarder-restored"),
            variable,
        })
    }

    /// Makes `path` absolute, normalised to match the paths that a folder scan returns.
    pub(crate) fn absolute(&self, path: impl AsRef<Path>) -> PathBuf {
        self.current_dir.join(path).components().collect()
    }
}
