//! What archiving costs, measured on the real binary: `cargo bench --bench archive -- SESSION_FILE`.
//!
//! `docs/benchmarks.md` has the method and the figures. The exit status is 1 if a target is missed.

#[path = "../measure/mod.rs"]
mod measure;
mod sample;

use std::{
    env, fs,
    path::PathBuf,
    process::{Command, ExitCode},
    time::Duration,
};

use measure::{Report, Scratch, bytes_in, cost, files_opened, median, megabytes, millis};
use sample::{Sample, append, entry};

const SESSION: &str = "agent/sessions/--bench--/session.jsonl";
const MB: usize = 1_000_000;
/// How often a short measurement is repeated for its median.
const RUNS: usize = 9;

fn main() -> ExitCode {
    let Some(file) = env::args_os().skip(1).find(|argument| argument != "--bench") else {
        eprintln!("usage: cargo bench --bench archive -- SESSION_FILE");
        return ExitCode::from(2);
    };
    // Cargo starts a benchmark in its package's folder. The shell's is still in PWD.
    let path = PathBuf::from(env::var_os("PWD").unwrap_or_default()).join(file);
    let sample = match Sample::read(path.clone()) {
        Ok(sample) => sample,
        Err(error) => {
            eprintln!("cannot replay {}: {error}", path.display());
            return ExitCode::from(2);
        }
    };

    let mut report = Report::default();
    replay(&sample, &mut report);
    small_append(&sample, &mut report, 10, 25);
    small_append(&sample, &mut report, 100, 150);
    huge_session(&sample, &mut report);
    unchanged_sessions(&sample, &mut report);
    report.exit_code()
}

fn replay(sample: &Sample, report: &mut Report) {
    report.heading(&format!("{} as 100 checkpoints", megabytes(bytes_in(&sample.path))));
    let scratch = Scratch::new();
    let end = |step: usize| sample.lines.len() * step / 100;
    let checkpoint = |step| {
        append(&scratch.path(SESSION), &sample.lines[end(step)..end(step + 1)].concat());
        scratch.hoarder(&["import"]).cpu
    };
    let cpu = (0..100).map(checkpoint).sum();

    let part = |name| bytes_in(&scratch.path("agent/session-hoarder").join(name));
    let (stored, (_, packed)) = (part("objects") + part("catalog"), scratch.gzip(&sample.path));
    let ratio = stored as f64 / packed as f64;
    report.figure("objects and catalog", &megabytes(stored));
    report.figure("gzip -6 of the file", &megabytes(packed));
    report.target("ratio", &format!("{ratio:.2}"), "at most 1.5", ratio <= 1.5);
    report.figure("history log, beside those", &megabytes(part("history")));
    report.figure("CPU of all checkpoints", &millis(cpu));
}

fn small_append(sample: &Sample, report: &mut Report, size_mb: usize, limit_ms: u64) {
    report.heading(&format!("4 KB appended to a {size_mb} MB session"));
    let scratch = Scratch::new();
    let file = scratch.path(SESSION);
    sample.grow(&file, 0, &scratch.path("project"), size_mb * MB);
    scratch.hoarder(&["import"]);
    let cpu = median((0..RUNS).map(|run| {
        append(&file, &entry(run));
        scratch.hoarder(&["import"]).cpu
    }));
    let met = cpu <= Duration::from_millis(limit_ms);
    report.target("CPU", &millis(cpu), &format!("at most {limit_ms} ms"), met);
    report.figure("CPU of gzip -6 of the file", &millis(scratch.gzip(&file).0.cpu));
}

fn huge_session(sample: &Sample, report: &mut Report) {
    report.heading("A 700 MB session");
    let scratch = Scratch::new();
    let (file, original) = (scratch.path(SESSION), scratch.path("original.jsonl"));
    sample.grow(&file, 0, &scratch.path("project"), 700 * MB);
    let import = scratch.hoarder(&["import"]);
    fs::rename(&file, &original).unwrap();
    let restore = scratch.hoarder(&["restore", "--all"]);
    cost(Command::new("cmp").arg(&file).arg(&original));

    for (name, used) in [("import", import), ("restore", restore)] {
        let (peak, met) = (megabytes(used.peak_bytes), used.peak_bytes <= 64 * MB as u64);
        report.target(&format!("peak memory of {name}"), &peak, "at most 64 MB", met);
        report.figure(&format!("CPU of {name}"), &millis(used.cpu));
    }
    report.figure("CPU of gzip -6 of the file", &millis(scratch.gzip(&original).0.cpu));
}

fn unchanged_sessions(sample: &Sample, report: &mut Report) {
    report.heading("A second import of 6,000 unchanged sessions in 60 projects");
    let scratch = Scratch::new();
    let mut folders = Vec::new();
    for project in 0..60 {
        let cwd = scratch.path(&format!("projects/{project}"));
        let folder = scratch.path(&format!("agent/sessions/--{project}--"));
        // Each is a worktree of its own, or all would belong to the one around `target/`.
        cost(Command::new("git").args(["init", "--quiet"]).arg(&cwd));
        fs::create_dir(&folder).unwrap();
        for number in project * 100..(project + 1) * 100 {
            sample.grow(&folder.join(format!("{number}.jsonl")), number, &cwd, 8000);
        }
        folders.push(folder);
    }
    let first = scratch.hoarder(&["import"]);
    let opened = files_opened(&folders, || {
        scratch.hoarder(&["import"]);
    });
    let costs: Vec<_> = (0..RUNS).map(|_| scratch.hoarder(&["import"])).collect();

    let wall = median(costs.iter().map(|it| it.wall));
    report.target("time", &millis(wall), "under 500 ms", wall < Duration::from_millis(500));
    report.figure("CPU", &millis(median(costs.iter().map(|it| it.cpu))));
    match opened {
        Some(count) => report.target("session files opened", &count.to_string(), "0", count == 0),
        None => report.figure("session files opened", "not known"),
    }
    let size = megabytes(bytes_in(&scratch.path("agent/sessions")));
    report.figure(&format!("time of the first ({size})"), &millis(first.wall));
}
