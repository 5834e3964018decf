use session_hoarder::{Effect, Error, Hoarder, ImportOptions, Result, Upload, report};

use crate::{
    Exit,
    commands::{archive::import, print_failures},
    output::{Output, count, size, with_progress},
};

pub async fn run(hoarder: &Hoarder, output: &Output) -> Result<Exit> {
    let import::Imported { import, mut lines, exit } =
        import::import(hoarder, None, ImportOptions::default(), false, output).await?;
    // Finding no session file does not fail a sync, as the archive may still have data to upload.
    let mut exit = if exit == Exit::Failed { exit } else { Exit::Done };

    let upload = with_progress(hoarder, "Uploading").upload().await;
    match &upload {
        Ok(upload) => {
            for error in &upload.warnings {
                output.warn(format_args!("a Git catalog was not written: {error}"));
            }
            print_failures(&upload.failures, output);
            output.errors(&upload.memory.failures);
            lines.extend(describe(hoarder, upload));
            exit = if upload.failure().is_none() { exit } else { Exit::Failed };
        }
        Err(Error::NotSelected) if uploads_are_stopped(hoarder) => {
            lines.push("Nothing was uploaded, because the S3 settings are invalid".into());
            exit = Exit::Failed;
        }
        Err(Error::NotSelected) => lines.push(
            "Nothing was uploaded, because storage is local; `hoarder storage s3` selects a bucket"
                .into(),
        ),
        Err(error) => {
            output.errors([error]);
            exit = Exit::Failed;
        }
    }
    let error = upload.as_ref().err().filter(|error| !matches!(error, Error::NotSelected));
    let json =
        || report::Synced::of(report::Import::of(hoarder, &import), upload.as_ref().ok(), error);
    output.report(json, lines)?;
    Ok(exit)
}

fn uploads_are_stopped(hoarder: &Hoarder) -> bool {
    hoarder.settings().problems.iter().any(|problem| problem.effect == Effect::StopsUploads)
}

fn describe(hoarder: &Hoarder, upload: &Upload) -> Vec<String> {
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
    if lines.is_empty() && upload.failure().is_none() {
        lines.push(match upload.local.is_empty() {
            true => format!("{target} is up to date"),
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
