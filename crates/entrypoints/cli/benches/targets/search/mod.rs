//! What a search costs as a whole process, against ripgrep over the session files.

pub mod known;

use std::{
    path::Path,
    process::{Command, Stdio},
    time::Duration,
};

use crate::measure::{
    Report, Scratch, baselines, bytes_in, cost, median, megabytes, millis, seconds, time_search,
};

pub const MIX: [(&str, [&str; 8]); 3] = [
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

/// Leaves `corpus` imported in `agent`, for the benchmarks of the picker and the viewer.
pub fn measure(corpus: &Path, agent: &Path, report: &mut Report) {
    let scratch = Scratch::new();
    let hoarder = |args: &[&str]| command_in(agent, &scratch, args);
    cost(hoarder(&["import"]).arg(corpus).stdout(Stdio::null()));

    report.heading(&format!("A search of {}", megabytes(bytes_in(corpus))));
    let mut all = Vec::new();
    for (kind, queries) in MIX {
        let time = |query| time_search(&mut hoarder(&["search", "--", query]));
        let times: Vec<_> = (0..RUNS).flat_map(|_| queries.map(time)).collect();
        report.figure(&format!("median of {kind}"), &millis(median(times.clone())));
        all.extend(times);
    }
    all.sort();
    let p95 = all[(all.len() * 95).div_ceil(100) - 1];
    for (name, time, limit) in [("median", median(all), 15), ("p95", p95, 150)] {
        let met = time <= Duration::from_millis(limit);
        report.target(name, &millis(time), &format!("at most {limit} ms"), met);
    }
    // It cannot answer a question.
    for (kind, queries) in &MIX[..2] {
        let times = queries.iter().map(|query| baselines::ripgrep(&scratch, query, corpus));
        let times: Option<Vec<_>> = times.collect();
        report.baseline(&format!("ripgrep: median of {kind}"), times.map(|it| millis(median(it))));
    }
}

/// Embeds what [`measure`] left in `agent`, times its searches, and turns semantic search off again.
pub fn measure_semantic(agent: &Path, models: [&Path; 2], report: &mut Report) {
    let scratch = Scratch::new();
    let hoarder = |args: &[&str]| command_in(agent, &scratch, args);
    report.heading("Semantic search");
    report.figure("embedding", &seconds(enable_semantic(hoarder(&[]), models)));
    let questions = MIX[2].1;
    for (name, option, limit) in
        [("by meaning", "--no-rerank", 250), ("re-ranked", "--limit=20", 1000)]
    {
        let time = |query| time_search(&mut hoarder(&["search", option, "--", query]));
        let time = median((0..RUNS).flat_map(|_| questions.map(time)));
        let met = time <= Duration::from_millis(limit);
        report.target(
            &format!("median of questions, {name}"),
            &millis(time),
            &format!("at most {limit} ms"),
            met,
        );
    }
    cost(hoarder(&["index", "semantic", "disable"]).stdout(Stdio::null()));
}

pub fn command_in(agent: &Path, scratch: &Scratch, args: &[&str]) -> Command {
    let mut command = scratch.command(args);
    command.env("PI_CODING_AGENT_DIR", agent);
    command
}

/// Returns how long it took to embed everything.
fn enable_semantic(mut hoarder: Command, [embedder, reranker]: [&Path; 2]) -> Duration {
    hoarder.args(["index", "semantic", "enable", "--wait"]).arg(embedder);
    cost(hoarder.arg("--reranker").arg(reranker).stdout(Stdio::null())).wall
}
