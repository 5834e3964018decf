//! How often a half-remembered session is found.

use std::path::Path;

use serde_json::Value;

use crate::measure::{Report, Scratch};

const QUERIES: &str = include_str!("known-sessions.tsv");

pub fn measure(sessions: &Path, report: &Report) {
    let scratch = Scratch::new();
    scratch.hoarder(&["import", &sessions.to_string_lossy()]);
    let lines = QUERIES.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let mut ranks = Vec::new();
    report.heading("Not among the first five sessions");
    for line in lines {
        let (id, query) = line.split_once('\t').expect("a line is an id, a tab and a query");
        // A query whose session is not in the corpus is a mistake, and no miss.
        scratch.hoarder(&["log", id]);
        let args = ["--json", "search", "--sessions", "--limit", "5", "--", query];
        let output = scratch.command(&args).output().unwrap();
        let hits: Vec<Value> = serde_json::from_slice(&output.stdout).expect("search gives a list");
        let rank = hits.iter().position(|hit| hit["sessionId"] == id);
        if rank.is_none() {
            println!("  {query}");
        }
        ranks.push(rank);
    }
    report.heading(&format!("Finding a known session, from {} queries", ranks.len()));
    for first in [1, 5] {
        let hits = ranks.iter().flatten().filter(|rank| **rank < first).count();
        let share = 100.0 * hits as f64 / ranks.len() as f64;
        report.figure(&format!("hit@{first}"), &format!("{share:.1}%"));
    }
}
