use session_hoarder::{Effect, Error, Hoarder, ImportOptions, Pull, Result, Upload, report};

use crate::{
    Exit,
    args::Download,
    commands::{
        archive::{import, purge},
        downloading, print_failures,
        search::semantic,
        worst,
    },
    output::{Output, count, size, with_progress},
};

pub async fn run(hoarder: &Hoarder, download: Download, output: &Output) -> Result<Exit> {
    let import::Imported { import, mut lines, exit } =
        import::import(hoarder, None, ImportOptions::default(), false, output).await?;
    // Finding no session file does not fail a sync, as the archive may still have data to upload.
    let mut exit = if exit == Exit::Failed { exit } else { Exit::Done };

    let (upload, mut error) = match with_progress(hoarder, "Uploading").upload().await {
        Ok(upload) => (Some(upload), None),
        Err(Error::NotSelected) if uploads_are_stopped(hoarder) => {
            lines.push("Nothing was uploaded, because the S3 settings are invalid".into());
            exit = Exit::Failed;
            (None, None)
        }
        Err(Error::NotSelected) => {
            let why = "storage is local; `hoarder storage s3` selects a bucket";
            lines.push(format!("Nothing was uploaded, because {why}"));
            (None, None)
        }
        Err(error) => (None, Some(error)),
    };
    let (mut pull, mut waiting_bytes) = (None, None);
    if let Some(upload) = &upload {
        for error in &upload.warnings {
            output.warn(format_args!("a Git catalog was not written: {error}"));
        }
        print_failures(&upload.failures, output);
        output.errors(&upload.memory.failures);
        exit = if upload.failure().is_none() { exit } else { Exit::Failed };

        let pull_new = async |it: Hoarder| with_progress(&it, "Pulling").pull_new().await;
        let mut pulled = Vec::new();
        match downloading(hoarder, download, pull_new).await {
            Ok(new) => pull = new,
            Err(Error::LargeDownload { .. } | Error::DownloadDeclined) => {
                waiting_bytes =
                    hoarder.status().await?.replica.and_then(|it| it.incoming.waiting_bytes);
                let amount = size(waiting_bytes.unwrap_or(0));
                pulled.push(format!(
                    "{amount} from other machines is waiting; `hoarder sync --yes` downloads it"
                ));
            }
            Err(failure) => error = Some(failure),
        }
        if let Some(pull) = &pull {
            semantic::keep_up_or_warn(hoarder, output).await;
            let others = || pull.memory.failures.iter().chain(&pull.unreadable);
            output.errors(others());
            exit = exit.max(print_failures(&pull.failures, output)).max(worst(others()));
            pulled.extend(describe_pull(pull));
        }
        let is_whole = exit == Exit::Done && pull.is_some();
        lines.extend(describe(hoarder, upload, pulled, is_whole));
    }
    output.errors(&error);
    let purged = purge::offer_purged_elsewhere(hoarder, output).await?;
    lines.extend(purged.iter().map(|notice| format!("Note: {}", notice.explained())));
    let import = report::Import::of(hoarder, &import);
    let mut json = report::Synced::of(import, upload.as_ref(), error.as_ref());
    (json.pull, json.waiting_bytes) = (pull.as_ref().map(report::Pull::of), waiting_bytes);
    json.purged_elsewhere = report::each(&purged, report::PurgedElsewhere::of);
    output.report(|| json, lines)?;
    Ok(if error.is_some() { Exit::Failed } else { exit })
}

fn uploads_are_stopped(hoarder: &Hoarder) -> bool {
    hoarder.settings().problems.iter().any(|problem| problem.effect == Effect::StopsUploads)
}

fn describe_pull(pull: &Pull) -> Vec<String> {
    let (revisions, sessions) =
        (count(pull.revisions, "revision"), count(pull.sessions, "session"));
    let lines = [
        (pull.revisions > 0)
            .then(|| format!("Pulled {revisions} of {sessions} ({})", size(pull.bytes))),
        (pull.memory.records > 0)
            .then(|| format!("Pulled {}", count(pull.memory.records, "memory record"))),
    ];
    lines.into_iter().flatten().collect()
}

/// `is_whole` says that nothing failed, and that the bucket was asked what is new.
fn describe(
    hoarder: &Hoarder,
    upload: &Upload,
    pulled: Vec<String>,
    is_whole: bool,
) -> Vec<String> {
    let target = hoarder.settings().target.as_ref().map(ToString::to_string).unwrap_or_default();
    let mut lines = Vec::new();
    if upload.revisions > 0 {
        let (revisions, bytes) = (count(upload.revisions, "revision"), size(upload.bytes));
        let sessions = count(upload.sessions, "session");
        lines.push(format!("Uploaded {revisions} of {sessions} ({bytes}) to {target}"));
    }
    if upload.memory.records > 0 {
        let records = count(upload.memory.records, "memory record");
        lines.push(format!("Uploaded {records} to {target}"));
    }
    lines.extend(pulled);
    if lines.is_empty() && upload.failure().is_none() {
        lines.push(match upload.local.is_empty() {
            true if is_whole => format!("{target} is up to date"),
            true => format!("{target} has all of this machine's sessions"),
            false => format!("{target} has everything that you allow to be uploaded"),
        });
    }
    lines.extend(upload.local.iter().map(ToString::to_string));
    if upload.withheld > 0 {
        let sessions = count(upload.withheld, "session");
        lines.push(sessions + " not uploaded, because the project's settings do not allow it");
    }
    lines
}
