//! What checkpoints cost: many of one session, and small ones of a large session.

pub mod sample;

use std::{fs, path::Path, process::Command, time::Duration};

use sample::{Sample, append, entry};
use serde_json::{Value, json};

use crate::measure::{
    Report, Scratch,
    baselines::{Restic, gzip, sha256},
    bytes_in, cost, median, megabytes, millis, seconds,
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
    long_history(report);
    forks(&sample, report);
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

fn long_history(report: &mut Report) {
    report.heading("A session that is archived 3,000 times, with 4 KB more each time");
    let scratch = Scratch::new();
    let file = scratch.path(SESSION);
    append(&file, b"{\"type\":\"session\",\"version\":3,\"id\":\"long\",\"cwd\":\"/long\"}\n");
    let checkpoint = |number| {
        append(&file, &entry(number));
        scratch.hoarder(&["import"]).cpu
    };
    let times: Vec<_> = (0..3000).map(checkpoint).collect();
    // What hashing the file takes may grow.
    let [early, late] = [300, 3000].map(|end| {
        let cpu = median(times[end - RUNS..end].iter().copied());
        report.figure(&format!("CPU of checkpoint {end}"), &millis(cpu));
        cpu.saturating_sub(sha256(end as u64 * 4096))
    });
    let growth = late.div_duration_f64(early);
    report.target(
        "growth, apart from hashing",
        &format!("{growth:.1} times"),
        "at most 1.2",
        growth <= 1.2,
    );
    let catalog = || bytes_in(&scratch.path("agent/session-hoarder/catalog"));
    let before = catalog();
    checkpoint(3000);
    report.figure("what one more adds to the catalog", &format!("{} bytes", catalog() - before));
}

fn forks(sample: &Sample, report: &mut Report) {
    report.heading(&format!("{} and 30 forks of it", megabytes(bytes_in(&sample.path))));
    let scratch = Scratch::new();
    let index_after_import = || {
        scratch.hoarder(&["import"]);
        bytes_in(&scratch.path("agent/session-hoarder/index.db"))
    };
    append(&scratch.path(SESSION), &sample.lines.concat());
    let alone = index_after_import();
    let mut header: Value = serde_json::from_slice(&sample.lines[0]).unwrap();
    header["parentSession"] = json!(scratch.path(SESSION));
    for number in 0..30 {
        header["id"] = json!(format!("fork-{number}"));
        let file = scratch.path(SESSION).with_file_name(format!("fork-{number}.jsonl"));
        append(&file, &[format!("{header}\n").into_bytes(), sample.lines[1..].concat()].concat());
    }
    let growth = index_after_import() as f64 / alone as f64;
    report.figure("index of the session alone", &megabytes(alone));
    report.target("with the forks", &format!("{growth:.1} times"), "at most 3", growth <= 3.0);
}
