//! What the same work costs without Hoarder. A peer that is not installed gives `None`.

use std::{
    fs::File,
    hint::black_box,
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use sha2::{Digest, Sha256};

use super::{Cost, Scratch, bytes_in, cost};

/// What `gzip -6` of a file costs, and how many bytes it gives.
pub fn gzip(scratch: &Scratch, file: &Path) -> (Cost, u64) {
    let packed = scratch.path("baseline.gz");
    let (from, to) = (File::open(file).unwrap(), File::create(&packed).unwrap());
    (cost(Command::new("gzip").arg("-6").stdin(from).stdout(to)), bytes_in(&packed))
}

/// How long it takes to hash so many bytes from memory, which no checkpoint of them can beat.
pub fn sha256(bytes: u64) -> Duration {
    let (block, mut hasher, start) = ([0; 1 << 16], Sha256::new(), Instant::now());
    for _ in 0..bytes.div_ceil(block.len() as u64) {
        hasher.update(black_box(&block));
    }
    black_box(hasher.finalize());
    start.elapsed()
}

/// How long ripgrep takes to list the files that have `text`, in any case.
pub fn ripgrep(scratch: &Scratch, text: &str, folder: &Path) -> Option<Duration> {
    let mut command = installed(scratch, "rg", "--version")?;
    command.args(["--files-with-matches", "--ignore-case", "--fixed-strings", "--no-ignore", "--"]);
    Some(super::time_search(command.arg(text).arg(folder)))
}

/// A restic repository in the scratch folder, with restic's defaults.
pub struct Restic<'a>(&'a Scratch);

impl<'a> Restic<'a> {
    pub fn new(scratch: &'a Scratch) -> Option<Self> {
        installed(scratch, "restic", "version")?;
        let restic = Self(scratch);
        cost(restic.command().arg("init"));
        Some(restic)
    }

    pub fn backup(&self, path: &Path) -> Cost {
        cost(self.command().arg("backup").arg(path))
    }

    pub fn bytes(&self) -> u64 {
        bytes_in(&self.0.path("restic"))
    }

    fn command(&self) -> Command {
        let mut command = self.0.program("restic");
        command.env("RESTIC_REPOSITORY", self.0.path("restic")).env("RESTIC_PASSWORD", "bench");
        command.stdout(Stdio::null());
        command
    }
}

/// What agentsview takes to index a folder of Pi sessions, and the size of its data.
pub fn agentsview(scratch: &Scratch, sessions: &Path) -> Option<(Cost, u64)> {
    let mut command = installed(scratch, "agentsview", "--help")?;
    let data = scratch.path("agentsview");
    command.env("PI_DIR", sessions).env("AGENTSVIEW_DATA_DIR", &data);
    command.env_remove("PI_CODING_AGENT_DIR").envs([
        ("AGENTSVIEW_NO_DAEMON", "1"),
        ("AGENTSVIEW_TELEMETRY_ENABLED", "0"),
        ("AGENTSVIEW_DISABLE_UPDATE_CHECK", "1"),
    ]);
    Some((cost(command.arg("sync").stdout(Stdio::null())), bytes_in(&data)))
}

fn installed(scratch: &Scratch, program: &str, probe: &str) -> Option<Command> {
    scratch.program(program).arg(probe).output().ok().map(|_| scratch.program(program))
}
