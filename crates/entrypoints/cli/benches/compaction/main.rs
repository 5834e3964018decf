//! What a summary costs and keeps, on real sessions: `cargo bench --bench compaction -- FOLDER`.
//!
//! `docs/benchmarks.md` has the method and the figures. The exit status is 1 if a target is missed.

#[path = "../measure/mod.rs"]
#[allow(dead_code, unused_imports, reason = "each benchmark uses its own part")]
mod measure;
mod names;
mod planted;
mod whole;

use std::{env, path::PathBuf, process::ExitCode};

use measure::{Report, Scratch, bytes_in, median, megabytes, millis};
use session_hoarder::{Environment, Hoarder, SessionFilter};
use walkdir::WalkDir;

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let Some(folder) = env::args().skip(1).find(|it| it != "--bench").map(PathBuf::from) else {
        eprintln!("usage: cargo bench --bench compaction -- FOLDER_OF_PI_SESSIONS");
        return ExitCode::from(2);
    };
    let (scratch, mut report) = (Scratch::new(), Report::default());
    scratch.hoarder(&["import", folder.to_str().unwrap()]);
    let hoarder = Hoarder::builder(Environment::at(scratch.path("agent"))).open().unwrap();
    let mut sessions = Vec::new();
    for session in hoarder.sessions(SessionFilter::default()).await.unwrap().sessions {
        sessions.push(hoarder.conversation(&session.session.id).await.unwrap());
    }

    let files = WalkDir::new(&folder).into_iter().map(|entry| entry.unwrap().into_path());
    let large: Vec<_> = files.filter(|it| it.is_file() && bytes_in(it) > 2_000_000).collect();
    report.heading("`hoarder compact`, start to exit, median of 15");
    for file in &large {
        let time =
            median((0..15).map(|_| scratch.hoarder(&["compact", file.to_str().unwrap()]).wall));
        report.target(
            &megabytes(bytes_in(file)),
            &millis(time),
            "50 ms",
            time.as_secs_f64() <= 0.05,
        );
    }
    whole::measure(&hoarder, &sessions, &mut report).await;
    names::measure(&hoarder, &sessions, &mut report).await;
    for file in &large {
        planted::measure(file, &mut report).await;
    }
    report.exit_code()
}
