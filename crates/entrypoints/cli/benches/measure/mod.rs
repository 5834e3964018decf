//! What every benchmark needs: the real binary in a scratch folder, what it costs, and a report.

mod opens;

use std::{
    env,
    fs::{self, File},
    io,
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
    let start = Instant::now();
    let mut child = command.stderr(Stdio::piped()).spawn().expect("the command starts");
    let stderr = io::read_to_string(child.stderr.take().unwrap()).unwrap_or_default();
    let used = child.wait4().unwrap();
    let wall = start.elapsed();
    assert!(used.status.success(), "{command:?} ended with {}:\n{stderr}", used.status);
    Cost { wall, cpu: used.rusage.utime + used.rusage.stime, peak_bytes: used.rusage.maxrss }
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

    /// The binary, with this folder as its home.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hoarder"));
        command.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("HOME", self.0.path()).env("PI_CODING_AGENT_DIR", self.path("agent"));
        command.current_dir(self.0.path()).args(args);
        command
    }

    /// The baseline: what `gzip -6` of a file costs, and how many bytes it gives.
    pub fn gzip(&self, file: &Path) -> (Cost, u64) {
        let packed = self.path("baseline.gz");
        let (from, to) = (File::open(file).unwrap(), File::create(&packed).unwrap());
        (cost(Command::new("gzip").arg("-6").stdin(from).stdout(to)), bytes_in(&packed))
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
        println!("  {label:<34}{value:>12}");
    }

    pub fn target(&mut self, label: &str, value: &str, target: &str, met: bool) {
        self.missed |= !met;
        let verdict = if met { "met" } else { "MISSED" };
        println!("  {label:<34}{value:>12}   target: {target}, {verdict}");
    }

    pub fn exit_code(&self) -> ExitCode {
        if self.missed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }
}
