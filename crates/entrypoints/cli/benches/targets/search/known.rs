//! How often a half-remembered session is found.

use std::{
    collections::BTreeMap,
    fs,
    path::Path,
    process::{Command, Stdio},
};

use serde_json::Value;

use crate::measure::{Report, Scratch, cost};

const QUERIES: &str = include_str!("known-sessions.tsv");
/// The kinds of query that quote tool output, and so are not half remembered.
const EXACT_KINDS: [&str; 4] = ["error", "path", "identifier", "output"];

/// Scores the built-in queries against a folder of sessions.
pub fn measure(sessions: &Path, report: &Report) {
    let scratch = Scratch::new();
    scratch.hoarder(&["import", &sessions.to_string_lossy()]);
    score(&|args| scratch.command(args), QUERIES, report);
}

/// Scores a file of queries against the sessions in a home folder, which is only read. With the
/// folders of the two `models`, semantic search is on.
pub fn measure_home(home: &Path, queries: &Path, models: &[&Path], report: &Report) {
    let queries = fs::read_to_string(queries).expect("the file of queries can be read");
    let scratch = Scratch::new();
    let hoarder = |args: &[&str]| {
        let mut command = scratch.command(args);
        command.env("HOME", home);
        command
    };
    cost(hoarder(&["import"]).stdout(Stdio::null()));
    let of_pi = home.join(".pi/agent/sessions");
    if of_pi.exists() {
        cost(hoarder(&["import"]).arg(of_pi).stdout(Stdio::null()));
    }
    if let [embedder, reranker] = models {
        super::enable_semantic(hoarder(&[]), [embedder, reranker]);
    }
    score(&hoarder, &queries, report);
}

fn score(hoarder: &dyn Fn(&[&str]) -> Command, queries: &str, report: &Report) {
    let mut ranks = BTreeMap::<_, Vec<_>>::new();
    report.heading("Not among the first five sessions");
    for line in queries.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (kind, id, query) = match line.split('\t').collect::<Vec<_>>()[..] {
            [id, query] => (None, id, query),
            [kind, id, query] => (Some(kind), id, query),
            _ => panic!("expected a kind, a session's id and a query, with tabs between: {line}"),
        };
        // A query whose session is not in the corpus is a mistake, and no miss.
        cost(hoarder(&["log", id]).stdout(Stdio::null()));
        let args = ["--json", "search", "--sessions", "--limit", "5", "--", query];
        let output = hoarder(&args).output().unwrap();
        let hits: Vec<Value> = serde_json::from_slice(&output.stdout).expect("search gives a list");
        let is_wanted = |hit: &Value| hit["sessionId"] == id || hit["under"]["sessionId"] == id;
        let rank = hits.iter().position(is_wanted);
        if rank.is_none() {
            println!("  {query}");
        }
        let is_exact = kind.is_some_and(|kind| EXACT_KINDS.contains(&kind));
        let group = if is_exact { "exact" } else { "half-remembered" };
        ranks.entry((group, None)).or_default().push(rank);
        if kind.is_some() {
            ranks.entry((group, kind)).or_default().push(rank);
        }
    }
    for ((group, kind), ranks) in ranks {
        let name = kind.unwrap_or(group);
        report.heading(&format!("Finding a known session, from {} {name} queries", ranks.len()));
        for first in [1, 5] {
            let hits = ranks.iter().flatten().filter(|rank| **rank < first).count();
            let share = 100.0 * hits as f64 / ranks.len() as f64;
            report.figure(&format!("hit@{first}"), &format!("{share:.1}%"));
        }
    }
}
