//! What the everyday commands take, and what the archive does, with very many small sessions.

use std::{fs, path::Path, process::Command, time::Duration};

use walkdir::WalkDir;

use crate::{
    archive::sample::Sample,
    measure::{
        Report, Scratch, baselines::Restic, bytes_in, cost, files_opened, median, megabytes,
        millis, seconds,
    },
};

const PROJECTS: usize = 50;
const SESSIONS_EACH: usize = 400;
const RUNS: usize = 11;

pub fn measure(file: &Path, report: &mut Report) {
    let (sample, scratch) =
        (Sample::read(file.into()).expect("the session can be read"), Scratch::new());
    let mut folders = Vec::new();
    for project in 0..PROJECTS {
        let cwd = scratch.path(&format!("projects/{project}"));
        let folder = scratch.path(&format!("agent/sessions/--{project}--"));
        // Each is a worktree of its own, or all would belong to the one around `target/`.
        cost(Command::new("git").args(["init", "--quiet"]).arg(&cwd));
        fs::create_dir(&folder).unwrap();
        for number in project * SESSIONS_EACH..(project + 1) * SESSIONS_EACH {
            sample.grow(&folder.join(format!("{number}.jsonl")), number, &cwd, 3000);
        }
        folders.push(folder);
    }
    let sessions = scratch.path("agent/sessions");
    report.heading(&format!("20,000 sessions in 50 projects, {}", megabytes(bytes_in(&sessions))));
    report.figure("the first import", &seconds(scratch.hoarder(&["import"]).wall));
    match files_opened(&folders, || _ = scratch.hoarder(&["import"])) {
        Some(count) => report.target(
            "session files that the second opens",
            &count.to_string(),
            "0",
            count == 0,
        ),
        None => report.figure("session files that the second opens", "not known"),
    }
    for (command, limit) in [
        ("import", 250),
        ("sessions", 250),
        ("sessions -n 20", 50),
        ("status", 250),
        ("stats", 250),
    ] {
        let args: Vec<_> = command.split(' ').collect();
        let costs: Vec<_> = (0..RUNS).map(|_| scratch.hoarder(&args)).collect();
        let cpu = median(costs.iter().map(|it| it.cpu));
        let met = cpu <= Duration::from_millis(limit);
        report.target(
            &format!("{command}: CPU"),
            &millis(cpu),
            &format!("at most {limit} ms"),
            met,
        );
        report.figure(&format!("{command}: time"), &millis(median(costs.iter().map(|it| it.wall))));
    }
    let restic = Restic::new(&scratch).map(|restic| {
        restic.backup(&sessions);
        millis(restic.backup(&sessions).wall)
    });
    report.baseline("restic, a second backup: time", restic);

    scratch.hoarder(&["memory", "learn", "--all"]);
    let archive = scratch.path("agent/session-hoarder");
    let lengths =
        WalkDir::new(&archive).into_iter().map(|entry| entry.unwrap().metadata().unwrap().len());
    let blocks: Vec<_> = lengths.map(|bytes| bytes.next_multiple_of(4096)).collect();
    report.figure("files and folders, with memories", &blocks.len().to_string());
    report.figure("their bytes", &megabytes(bytes_in(&archive)));
    report.figure("their blocks of 4 KiB", &megabytes(blocks.iter().sum()));
}
