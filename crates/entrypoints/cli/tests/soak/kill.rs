//! Runs a process to its end or kills it, and sees what it was doing then.

use std::{
    fs,
    io::Read,
    os::unix::process::ExitStatusExt,
    path::Path,
    process::{Child, Command, Output, Stdio},
    thread,
    time::{Duration, Instant},
};

const SIGKILL: i32 = 9;

/// How far into its work a process is, by the files that it has open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// None of the archive: it starts, ends, or waits for the bucket.
    Outside,
    /// A lock, the index, or something that it reads.
    Inside,
    /// A work file, which is about to become an object, a catalog, a receipt or a note.
    Writing,
}

/// A kill comes between two times, as soon as the process is at least at `depth`. It waits beyond
/// the latest only for a process that it wants inside the archive and that has not got there.
#[derive(Clone, Copy)]
pub struct Aim {
    pub earliest: Duration,
    pub latest: Duration,
    pub depth: Depth,
}

pub enum End {
    Killed(Depth),
    Finished(Output, Duration),
}

pub fn run(mut command: Command, archive: &Path, aim: Option<Aim>) -> End {
    let start = Instant::now();
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (stdout, stderr) = (child.stdout.take().unwrap(), child.stderr.take().unwrap());
    thread::scope(|scope| {
        let (stdout, stderr) = (scope.spawn(|| drain(stdout)), scope.spawn(|| drain(stderr)));
        let depth = aim.and_then(|aim| kill(&mut child, archive, aim));
        let status = child.wait().unwrap();
        let (stdout, stderr) = (stdout.join().unwrap(), stderr.join().unwrap());
        match depth.filter(|_| status.signal() == Some(SIGKILL)) {
            Some(depth) => End::Killed(depth),
            None => End::Finished(Output { status, stdout, stderr }, start.elapsed()),
        }
    })
}

fn kill(child: &mut Child, archive: &Path, aim: Aim) -> Option<Depth> {
    let start = Instant::now();
    while child.try_wait().unwrap().is_none() {
        let left = aim.earliest.saturating_sub(start.elapsed());
        let depth = left.is_zero().then(|| depth(child, archive));
        let is_late = start.elapsed() > aim.latest;
        if depth >= Some(if is_late { aim.depth.min(Depth::Inside) } else { aim.depth }) {
            child.kill().unwrap();
            return depth;
        }
        thread::sleep(left.clamp(Duration::from_millis(2), Duration::from_millis(10)));
    }
    None
}

fn depth(child: &Child, archive: &Path) -> Depth {
    let open = fs::read_dir(format!("/proc/{}/fd", child.id())).into_iter().flatten().flatten();
    let depths = open.filter_map(|it| fs::read_link(it.path()).ok()).map(|file| match file {
        file if file.parent() == Some(&archive.join("tmp")) => Depth::Writing,
        file if file.starts_with(archive) => Depth::Inside,
        _ => Depth::Outside,
    });
    depths.max().unwrap_or(Depth::Outside)
}

fn drain(mut pipe: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    pipe.read_to_end(&mut bytes).unwrap();
    bytes
}
