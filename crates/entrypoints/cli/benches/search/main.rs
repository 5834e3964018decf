//! What indexing and searching cost, and how well a known session is found, on the real binary:
//! `cargo bench --bench search -- CORPUS_FOLDER [QUERIES_FILE]`.
//!
//! `docs/benchmarks.md` has the method and the figures. The exit status is 1 if a target is missed.

mod known;
#[path = "../measure/mod.rs"]
#[allow(dead_code, unused_imports, reason = "each benchmark uses its own part")]
mod measure;

use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, ExitCode, Stdio},
    time::{Duration, Instant},
};

use measure::{Report, Scratch, bytes_in, cost, median, megabytes, millis};
use walkdir::WalkDir;

const MIX: [(&str, [&str; 8]); 3] = [
    (
        "rare words",
        [
            "deadlock",
            "ENOENT",
            "resolveApiKey",
            "tsconfig.json",
            "copyright",
            "backoff",
            "sigterm",
            "xylophone",
        ],
    ),
    (
        "common words",
        ["file", "error", "test", "function", "the", "session", "read file", "git commit"],
    ),
    (
        "questions",
        [
            "why does the build fail after the refactor?",
            "how do we handle rate limits?",
            "where did we change the theme colors?",
            "what did we decide about compaction?",
            "which tests were failing before the release?",
            "how is the session file written to disk?",
            "when did we update the readme and the changelog?",
            "what was the error about a missing module?",
        ],
    ),
];
/// How often each query is timed.
const RUNS: usize = 5;

fn main() -> ExitCode {
    // Cargo starts a benchmark in its package's folder. The shell's is still in PWD.
    let here = PathBuf::from(env::var_os("PWD").unwrap_or_default());
    let paths: Vec<_> =
        env::args_os().skip(1).filter(|it| it != "--bench").map(|it| here.join(it)).collect();
    let (scratch, mut report) = (Scratch::new(), Report::default());
    match paths.as_slice() {
        [corpus] if corpus.is_dir() => {
            import(&scratch, corpus, &mut report);
            search(&scratch, &mut report);
        }
        [corpus, queries] if corpus.is_dir() && queries.is_file() => {
            scratch.hoarder(&["import", &corpus.to_string_lossy()]);
            known::score(&scratch, queries, &report);
        }
        _ => {
            eprintln!("usage: cargo bench --bench search -- CORPUS_FOLDER [QUERIES_FILE]");
            return ExitCode::from(2);
        }
    }
    report.exit_code()
}

fn import(scratch: &Scratch, corpus: &Path, report: &mut Report) {
    let files = WalkDir::new(corpus).into_iter().map(|entry| entry.unwrap().into_path());
    let sessions = files.filter(|path| path.extension().is_some_and(|it| it == "jsonl"));
    let (count, raw) = sessions.fold((0, 0), |(count, raw), it| (count + 1, raw + bytes_in(&it)));
    report.heading(&format!("Import of {count} files, {}", megabytes(raw)));

    let through = |rest: &str| {
        let script = format!(r#"find "$1" -name '*.jsonl' -exec cat {{}} + {rest} > "$2""#);
        let mut shell = Command::new("sh");
        cost(shell.args(["-c", &script, "sh"]).arg(corpus).arg(scratch.path("baseline")))
    };
    // The first reading fills the page cache for both.
    through("| wc -c");
    let gzip = through("| gzip -6");
    let import = scratch.hoarder(&["import", &corpus.to_string_lossy()]);

    let ratio = import.wall.div_duration_f64(gzip.wall);
    report.figure("time", &millis(import.wall));
    report.figure("CPU", &millis(import.cpu));
    report.figure("time of cat | gzip -6", &millis(gzip.wall));
    report.target("ratio", &format!("{ratio:.2}"), "at most 1.2", ratio <= 1.2);
    let peak = import.peak_bytes;
    report.target("peak memory", &megabytes(peak), "at most 200 MB", peak <= 200_000_000);
    let parts =
        ["index.db", "index.db-wal"].map(|it| scratch.path("agent/session-hoarder").join(it));
    let index: u64 = parts.iter().filter(|it| it.exists()).map(|it| bytes_in(it)).sum();
    let share = 100.0 * index as f64 / raw as f64;
    report.figure("index", &megabytes(index));
    report.target("index against raw bytes", &format!("{share:.1}%"), "at most 40%", share <= 40.0);
}

fn search(scratch: &Scratch, report: &mut Report) {
    report.heading("A search, as a whole process");
    let time = |query: &str| {
        let mut command = scratch.command(&["search", "--", query]);
        let start = Instant::now();
        let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap();
        // 1 means that nothing matches.
        assert!(matches!(status.code(), Some(0 | 1)), "{command:?} ended with {status}");
        start.elapsed()
    };
    let mut all = Vec::new();
    for (kind, queries) in MIX {
        let times: Vec<_> = (0..RUNS).flat_map(|_| queries.map(time)).collect();
        report.figure(&format!("median of {kind}"), &millis(median(times.clone())));
        all.extend(times);
    }
    all.sort();
    let p95 = all[(all.len() * 95).div_ceil(100) - 1];
    for (name, time, limit) in [("median", median(all), 50), ("p95", p95, 150)] {
        let met = time <= Duration::from_millis(limit);
        report.target(name, &millis(time), &format!("at most {limit} ms"), met);
    }
}
