//! What checkpoints cost: many of one session, small ones of a large session, and none of many.

mod sample;

use std::{fs, path::Path, process::Command, time::Duration};

use sample::{Sample, append, entry};

use crate::measure::{
    Report, Scratch,
    baselines::{Restic, gzip, sha256},
    bytes_in, cost, files_opened, median, megabytes, millis, seconds,
};

const SESSION: &str = "agent/sessions/--bench--/session.jsonl";
const MB: usize = 1_000_000;
/// How often a short measurement is repeated for its median.
const RUNS: usize = 21;

pub fn measure(file: &Path, report: &mut Report) {
    let sample = Sample::read(file.into()).expect("the session can be replayed");
    replay(&sample, report);
    small_append(&sample, report, 10, 25);
    small_append(&sample, report, 100, 150);
    huge_session(&sample, report);
    unchanged_sessions(&sample, report);
}

fn replay(sample: &Sample, report: &mut Report) {
    report.heading(&format!("{} as 100 checkpoints", megabytes(bytes_in(&sample.path))));
    let scratch = Scratch::new();
    let (end, restic) = (|step: usize| sample.lines.len() * step / 100, Restic::new(&scratch));
    let checkpoint = |step| {
        append(&scratch.path(SESSION), &sample.lines[end(step)..end(step + 1)].concat());
        if let Some(restic) = &restic {
            restic.backup(&scratch.path(SESSION));
        }
        scratch.hoarder(&["import"]).cpu
    };
    let cpu = (0..100).map(checkpoint).sum();

    let part = |name| bytes_in(&scratch.path("agent/session-hoarder").join(name));
    let (stored, (_, packed)) = (part("objects") + part("catalog"), gzip(&scratch, &sample.path));
    let ratio = stored as f64 / packed as f64;
    report.figure("objects and catalog", &megabytes(stored));
    report.figure("gzip -6: size", &megabytes(packed));
    report.baseline("restic: size", restic.map(|it| megabytes(it.bytes())));
    report.target("size against gzip", &format!("{ratio:.2}"), "at most 1.5", ratio <= 1.5);
    report.figure("history log, beside those", &megabytes(part("history")));
    report.figure("CPU of all checkpoints", &seconds(cpu));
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
    report.figure("SHA-256: CPU", &millis(sha256(bytes_in(&file))));
    report.figure("gzip -6: CPU", &millis(gzip(&scratch, &file).0.cpu));
    let restic = Restic::new(&scratch).map(|restic| {
        restic.backup(&file);
        append(&file, &entry(RUNS));
        millis(restic.backup(&file).cpu)
    });
    report.baseline("restic: CPU", restic);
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
        report.figure(&format!("CPU of {name}"), &seconds(used.cpu));
    }
    report.figure("gzip -6: CPU", &seconds(gzip(&scratch, &original).0.cpu));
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
    let sessions = scratch.path("agent/sessions");
    let restic = Restic::new(&scratch).map(|restic| {
        restic.backup(&sessions);
        millis(restic.backup(&sessions).wall)
    });
    report.baseline("restic: time", restic);
    let size = megabytes(bytes_in(&sessions));
    report.figure(&format!("time of the first ({size})"), &seconds(first.wall));
}
