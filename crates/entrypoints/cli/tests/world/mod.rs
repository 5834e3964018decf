//! A sealed world for the real binary: a scratch home, and only the variables that programs need to start.

use std::{
    env,
    ffi::OsStr,
    fmt, fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use serde_json::Value;
use tempfile::TempDir;

pub const HOARDER: &str = env!("CARGO_BIN_EXE_hoarder");

/// Holds `home/`, `agent/` and `tmp/`. Commands start in it, and take paths relative to it.
pub struct World {
    root: PathBuf,
    _folder: TempDir,
}

impl World {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let real = folder.path().canonicalize().unwrap();
        // Hoarder leaves out the prefix that a real path has on Windows.
        let root = PathBuf::from(real.to_str().unwrap().trim_start_matches(r"\\?\"));
        for name in ["home", "agent", "tmp"] {
            fs::create_dir(root.join(name)).unwrap();
        }
        Self { root, _folder: folder }
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        let path = self.root.join(name);
        if cfg!(windows) { path.components().collect() } else { path }
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    pub fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, program: impl AsRef<OsStr>, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).current_dir(&self.root).env_clear();
        let inherited = ["PATH", "PATHEXT", "SystemRoot"].into_iter();
        command.envs(inherited.filter_map(|name| Some((name, env::var_os(name)?))));
        if cfg!(windows) {
            command.env("USERPROFILE", self.path("home"));
            command.env("TEMP", self.path("tmp")).env("TMP", self.path("tmp"));
        }
        command.env("HOME", self.path("home")).env("PI_CODING_AGENT_DIR", self.path("agent"));
        command.env("TMPDIR", self.path("tmp")).env("TZ", "UTC").env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    pub fn run(&self, command: &mut Command) -> Ran {
        Ran { output: command.output().unwrap(), root: self.root.clone() }
    }

    pub fn hoarder(&self, args: &[&str]) -> Ran {
        self.run(&mut self.command(HOARDER, args))
    }

    /// The JSON report of a command that must succeed.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        self.hoarder(&[args, &["--json"]].concat()).exits(0).json()
    }
}

/// A finished command. As text it is stdout, stderr and exit status, with the world as `$WORLD`.
pub struct Ran {
    pub output: Output,
    root: PathBuf,
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.output.status.code(), Some(code), "{self}");
        self
    }

    /// Stdout, which must be exactly one JSON document.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.output.stdout).unwrap_or_else(|it| panic!("{it}:\n{self}"))
    }
}

impl fmt::Display for Ran {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let root = self.root.to_str().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).replace(root, "$WORLD");
        f.write_str(&text(&self.output.stdout))?;
        if !self.output.stderr.is_empty() {
            write!(f, "[stderr]\n{}", text(&self.output.stderr))?;
        }
        write!(f, "[{}]", self.output.status.to_string().replace("exit code", "exit status"))
    }
}
