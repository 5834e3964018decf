//! What a summary costs and keeps, on real sessions.

mod names;
mod planted;
mod whole;

use std::path::Path;

use session_hoarder::{Environment, Hoarder, SessionFilter};
use walkdir::WalkDir;

use crate::measure::{Report, Scratch, bytes_in, median, megabytes, millis};

#[tokio::main(flavor = "current_thread")]
pub async fn measure(folder: &Path, report: &mut Report) {
    let scratch = Scratch::new();
    scratch.hoarder(&["import", folder.to_str().unwrap()]);
    let hoarder = Hoarder::builder(Environment::at(scratch.path("agent"))).open().unwrap();
    let mut sessions = Vec::new();
    for session in hoarder.sessions(SessionFilter::default()).await.unwrap().sessions {
        sessions.push(hoarder.conversation(&session.session.id).await.unwrap());
    }

    let files = WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    let large: Vec<_> = files.filter(|it| it.is_file() && bytes_in(it) > 2_000_000).collect();
    report.heading("`hoarder compact`, start to exit, median of 15");
    for file in &large {
        let time =
            median((0..15).map(|_| scratch.hoarder(&["compact", file.to_str().unwrap()]).wall));
        report.target(
            &megabytes(bytes_in(file)),
            &millis(time),
            "at most 50 ms",
            time.as_secs_f64() <= 0.05,
        );
    }
    whole::measure(&hoarder, &sessions, report).await;
    names::measure(&hoarder, &sessions, report).await;
    for file in &large {
        planted::measure(file, report).await;
    }
}
