use serde_json::json;
use session_hoarder::{Hoarder, Result, WatchEvent};

use crate::{
    Exit,
    output::{Output, count, log, size},
    signals,
};

pub async fn run(hoarder: &Hoarder, output: &Output) -> Result<Exit> {
    let tell = |event| match event {
        WatchEvent::Watching(folders) if folders.is_empty() => {
            log("Waiting for an agent's first session");
        }
        WatchEvent::Watching(folders) => {
            folders.iter().for_each(|folder| log(format_args!("Watching {}", folder.display())));
        }
        WatchEvent::Archived(saved) => {
            let added = size(saved.iter().map(|saved| saved.added_bytes).sum());
            let what = match &saved[..] {
                [one] => format!("revision {} of {}", one.revision, one.session.id),
                all => count(all.len(), "session"),
            };
            log(format_args!("Archived {what} ({added} new)"));
        }
        WatchEvent::Uploaded(revisions) => {
            log(format_args!("Uploaded {}", count(revisions, "revision")));
        }
        WatchEvent::Pulled(revisions) => {
            log(format_args!("Pulled {} from other machines", count(revisions, "revision")));
        }
        WatchEvent::Trouble(reason) => log(format_args!("warning: {reason}")),
        _ => {}
    };
    hoarder.log_to_file();
    hoarder.watch(signals::stop()?, tell).await?;
    output.report(|| json!({ "stopped": true }), vec!["Stopped".into()])?;
    Ok(Exit::Done)
}
