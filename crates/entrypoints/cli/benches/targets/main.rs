//! The benchmarks that need only the `hoarder` binary. `scripts/bench` runs each on its input.
//!
//! `docs/benchmarks.md` has the method and the figures. The exit status is 1 if a target is missed.

mod archive;
mod blame;
mod compaction;
mod containers;
mod import;
mod mcp;
mod measure;
mod reading;
mod scale;
mod search;
mod watch;

use std::{env, path::Path, process::ExitCode};

use measure::Report;

const USAGE: &str = "usage: cargo bench --bench targets -- PART, with absolute paths
  archive SESSION_FILE
  scale SESSION_FILE
  containers SESSION_FILE
  import CORPUS LARGER_CORPUS
  reading CORPUS
  search CORPUS NEW_AGENT_DIR
  mcp AGENT_DIR
  blame AGENT_DIR
  semantic AGENT_DIR EMBEDDER_DIR RERANKER_DIR
  known SESSIONS
  known HOME QUERIES [EMBEDDER_DIR RERANKER_DIR]
  compaction SESSIONS
  watch";

fn main() -> ExitCode {
    let args: Vec<_> = env::args().skip(1).filter(|it| it != "--bench").collect();
    let paths: Vec<_> = args.iter().skip(1).map(Path::new).collect();
    let report = &mut Report::default();
    match (args.first().map(String::as_str), paths.as_slice()) {
        (Some("archive"), [file]) => archive::measure(file, report),
        (Some("scale"), [file]) => scale::measure(file, report),
        (Some("containers"), [file]) => containers::measure(file, report),
        (Some("import"), [corpus, larger]) => {
            import::measure(corpus, larger, report);
            reading::measure(corpus, report);
        }
        (Some("reading"), [corpus]) => reading::measure(corpus, report),
        (Some("search"), [corpus, agent]) => search::measure(corpus, agent, report),
        (Some("mcp"), [agent]) => mcp::measure(agent, report),
        (Some("blame"), [agent]) => blame::measure(agent, report),
        (Some("semantic"), [agent, embedder, reranker]) => {
            search::measure_semantic(agent, [embedder, reranker], report);
        }
        (Some("known"), [sessions]) => search::known::measure(sessions, report),
        (Some("known"), [home, queries, models @ ..]) => {
            search::known::measure_home(home, queries, models, report);
        }
        (Some("compaction"), [sessions]) => compaction::measure(sessions, report),
        (Some("watch"), []) => watch::measure(report),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    }
    report.exit_code()
}
