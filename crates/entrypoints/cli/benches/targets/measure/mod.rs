//! What every benchmark needs: the real binary in a scratch folder, what it costs, and a report.

pub mod baselines;
mod opens;

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::{Command, ExitCode, Stdio},
    time::{Duration, Instant},
};

pub use opens::files_opened;
use tempfile::TempDir;
use wait4::Wait4;
use walkdir::WalkDir;

/// What one process used, with the processes that it waited for.
#[derive(Clone, Copy)]
pub struct Cost {
    pub wall: Duration,
    /// User and system time together.
    pub cpu: Duration,
    /// Linux counts this process's own peak as the child's floor, so a benchmark must stay small.
    pub peak_bytes: u64,
}

/// Runs a command, which must succeed. Its warnings are shown only if it does not.
pub fn cost(command: &mut Command) -> Cost {
    cost_of_status(command, 0)
}

/// The same for a command that must end with `status`.
pub fn cost_of_status(command: &mut Command, status: i32) -> Cost {
    let start = Instant::now();
    let mut child = command.stderr(Stdio::piped()).spawn().expect("the command starts");
    let stderr = io::read_to_string(child.stderr.take().unwrap()).unwrap_or_default();
    let used = child.wait4().unwrap();
    let wall = start.elapsed();
    assert!(
        used.status.code() == Some(status),
        "{command:?} ended with {}:\n{stderr}",
        used.status
    );
    Cost { wall, cpu: used.rusage.utime + used.rusage.stime, peak_bytes: used.rusage.maxrss }
}

/// The wall time of a search, whose status 1 means that nothing matches.
pub fn time_search(command: &mut Command) -> Duration {
    let start = Instant::now();
    let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap();
    assert!(matches!(status.code(), Some(0 | 1)), "{command:?} ended with {status}");
    start.elapsed()
}

pub fn median(times: impl IntoIterator<Item = Duration>) -> Duration {
    let mut times: Vec<_> = times.into_iter().collect();
    times.sort();
    times[times.len() / 2]
}

/// The length of a file, or of all files below a folder.
pub fn bytes_in(path: &Path) -> u64 {
    let all = WalkDir::new(path).into_iter().map(|entry| entry.unwrap().metadata().unwrap());
    all.filter(|it| it.is_file()).map(|it| it.len()).sum()
}

pub fn millis(time: Duration) -> String {
    format!("{:.1} ms", time.as_secs_f64() * 1e3)
}

pub fn seconds(time: Duration) -> String {
    format!("{:.2} s", time.as_secs_f64())
}

pub fn megabytes(bytes: u64) -> String {
    format!("{:.2} MB", bytes as f64 / 1e6)
}

/// A home folder with Pi's folders in it. It is under `target/`, as `/tmp` may be in memory.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    /// A path in the scratch folder, whose parent exists.
    pub fn path(&self, name: &str) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn hoarder(&self, args: &[&str]) -> Cost {
        cost(self.command(args).stdout(Stdio::null()))
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_hoarder"));
        command.args(args);
        command
    }

    /// A program with this folder as its home.
    pub fn program(&self, name: &str) -> Command {
        let mut command = Command::new(name);
        command.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("HOME", self.0.path()).env("PI_CODING_AGENT_DIR", self.path("agent"));
        command.current_dir(self.0.path());
        command
    }
}

/// Prints each figure beside its target, and remembers a miss.
#[derive(Default)]
pub struct Report {
    missed: bool,
}

impl Report {
    pub fn heading(&self, text: &str) {
        println!("\n{text}");
    }

    pub fn figure(&self, label: &str, value: &str) {
        println!("  {label:<44}{value:>14}");
    }

    /// The figure of a peer, which may not be installed.
    pub fn baseline(&self, label: &str, value: Option<String>) {
        self.figure(label, &value.unwrap_or_else(|| "not installed".into()));
    }

    pub fn target(&mut self, label: &str, value: &str, target: &str, met: bool) {
        self.missed |= !met;
        let verdict = if met { "met" } else { "MISSED" };
        println!("  {label:<44}{value:>14}   target: {target}, {verdict}");
    }

    pub fn exit_code(&self) -> ExitCode {
        if self.missed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }
}
