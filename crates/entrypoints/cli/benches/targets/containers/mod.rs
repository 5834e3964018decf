//! What sessions cost that are in a database, in a file that is rewritten, or in an export.

mod chatgpt;
mod gemini;
mod opencode;
mod turns;

use std::{fs, ops::Range, path::Path, process::Command, time::Duration};

use opencode::Database;
use serde_json::Value;
use turns::{Turn, hash};

use crate::measure::{
    Cost, Report, Scratch, baselines::gzip, bytes_in, cost, median, megabytes, millis, seconds,
};

const GB: u64 = 1_000_000_000;
/// How often a short measurement is repeated for its median.
const RUNS: usize = 11;

pub fn measure(file: &Path, report: &mut Report) {
    let turns = turns::read(file);
    // Kept to the end, as ext4 is slow to make files for a while after many were deleted.
    let scratches: [_; 4] = std::array::from_fn(|_| Scratch::new());
    growing_rows(&turns, &scratches[0], report);
    rewritten_file(&turns, &scratches[1], report);
    large_database(&turns, &scratches[2], report);
    large_export(&turns, &scratches[3], report);
}

fn growing_rows(turns: &[Turn], scratch: &Scratch, report: &mut Report) {
    let database = Database::create(&scratch.path(opencode::FILE));
    let cpu = checkpoints(turns, scratch, |new, is_finished| {
        database.write(0, new.clone().zip(&turns[new]), is_finished);
    });
    let whole = scratch.path("whole.json");
    fs::write(&whole, database.export()).unwrap();
    compare_with_gzip("an OpenCode database", &whole, cpu, scratch, report);
}

fn rewritten_file(turns: &[Turn], scratch: &Scratch, report: &mut Report) {
    let file = scratch.path(gemini::FILE);
    let cpu = checkpoints(turns, scratch, |new, is_finished| {
        gemini::write(&file, &turns[..new.end], is_finished);
    });
    compare_with_gzip("a rewritten Gemini file", &file, cpu, scratch, report);
}

/// Imports 100 times, each after `write` has had the turns that are new or changed, and returns the
/// CPU time. Every third import finds the last turn unfinished.
fn checkpoints(turns: &[Turn], scratch: &Scratch, write: impl Fn(Range<usize>, bool)) -> Duration {
    let mut finished = 0;
    let checkpoint = |step: usize| {
        let (end, is_finished) = (turns.len() * step / 100, !step.is_multiple_of(3));
        write(finished..end, is_finished);
        finished = end - usize::from(!is_finished);
        scratch.hoarder(&["import"]).cpu
    };
    let cpu = (1..=100).map(checkpoint).sum();
    assert_eq!(stored_revisions(scratch), 100);
    cpu
}

fn compare_with_gzip(
    place: &str,
    whole: &Path,
    cpu: Duration,
    scratch: &Scratch,
    report: &mut Report,
) {
    report.heading(&format!("{} as 100 checkpoints in {place}", megabytes(bytes_in(whole))));
    let part = |name| bytes_in(&scratch.path("agent/session-hoarder").join(name));
    let (stored, (_, packed)) = (part("objects") + part("catalog"), gzip(scratch, whole));
    let ratio = stored as f64 / packed as f64;
    report.figure("objects and catalog", &megabytes(stored));
    report.figure("gzip -6: size", &megabytes(packed));
    report.target("size against gzip", &format!("{ratio:.2}"), "at most 2", ratio <= 2.0);
    report.figure("CPU of all checkpoints", &seconds(cpu));
}

fn large_database(turns: &[Turn], scratch: &Scratch, report: &mut Report) {
    let (path, mut sessions) = (scratch.path(opencode::FILE), 0);
    let database = Database::create(&path);
    let length = |session: usize| 20 + hash(session) as usize % 345;
    while bytes_in(&path) < GB {
        let own = turns.iter().cycle().skip(sessions * 97 % turns.len());
        database.write(sessions, own.take(length(sessions)).enumerate(), true);
        sessions += 1;
    }
    report.heading(&format!("An OpenCode database of {}", megabytes(bytes_in(&path))));
    for (name, rows) in [
        ("sessions", "session"),
        ("messages", "message"),
        ("parts", "part"),
        ("parts of over 5 kB", "part WHERE octet_length(data) > 5000"),
    ] {
        report.figure(name, &database.number(&format!("SELECT count(*) FROM {rows}")).to_string());
    }
    drop(database);
    cost(&mut Command::new("sync"));
    print_cost("the first import", scratch.hoarder(&["import"]), report);
    assert_eq!(stored_revisions(scratch), sessions as u64);

    // While OpenCode runs, its latest rows are in a `-wal` file. When it ends, that file is removed.
    let mut changed = 0..;
    for (state, stays_open) in [("closed", false), ("open", true)] {
        let _running = stays_open.then(|| Database::open(&path));
        let change = |session| {
            let new = (length(session)..).zip(&turns[..2]);
            Database::open(&path).write(session, new, true);
            scratch.hoarder(&["import"])
        };
        let costs: Vec<_> = changed.by_ref().take(RUNS).map(change).collect();
        time_target(&format!("{state}, one session changed"), &costs, 500, report);
        let costs: Vec<_> = (0..RUNS).map(|_| scratch.hoarder(&["import"])).collect();
        time_target(&format!("{state}, nothing changed"), &costs, 50, report);
    }
    assert_eq!(stored_revisions(scratch), (sessions + changed.start) as u64);
}

fn large_export(turns: &[Turn], scratch: &Scratch, report: &mut Report) {
    let path = scratch.path("export.zip");
    let conversations = chatgpt::write(&path, turns, GB as usize);
    report.heading(&format!("A ChatGPT export of {}", megabytes(GB)));
    report.figure("conversations", &conversations.to_string());
    report.figure("size of the ZIP", &megabytes(bytes_in(&path)));
    cost(&mut Command::new("sync"));
    let import = || scratch.hoarder(&["import", &path.to_string_lossy()]);
    let (first, again) = (import(), import());
    // A later export is another file, so all of it is read to find what has changed.
    let copy = scratch.path("later.zip");
    fs::copy(&path, &copy).unwrap();
    let later = scratch.hoarder(&["import", &copy.to_string_lossy()]);
    assert_eq!(stored_revisions(scratch), conversations as u64);

    let imports = [("the first import", first), ("the same file again", again), ("a copy", later)];
    for (name, used) in imports {
        print_cost(name, used, report);
    }
    let peak = imports.iter().map(|(_, used)| used.peak_bytes).max().unwrap();
    report.target("peak memory", &megabytes(peak), "under 200 MB", peak < 200_000_000);
}

fn print_cost(name: &str, used: Cost, report: &Report) {
    report.figure(&format!("{name}: time"), &seconds(used.wall));
    report.figure(&format!("{name}: CPU"), &seconds(used.cpu));
    report.figure(&format!("{name}: peak memory"), &megabytes(used.peak_bytes));
}

fn time_target(name: &str, costs: &[Cost], limit_ms: u64, report: &mut Report) {
    let wall = median(costs.iter().map(|it| it.wall));
    let (limit, met) = (format!("under {limit_ms} ms"), wall < Duration::from_millis(limit_ms));
    report.target(&format!("{name}: time"), &millis(wall), &limit, met);
    report.figure(&format!("{name}: CPU"), &millis(median(costs.iter().map(|it| it.cpu))));
}

/// An import that overlooked a session or a change would be fast and small, so each is counted.
fn stored_revisions(scratch: &Scratch) -> u64 {
    let output = scratch.command(&["sessions", "--json"]).output().unwrap();
    let sessions: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    sessions.iter().map(|session| session["revisions"].as_u64().unwrap()).sum()
}
