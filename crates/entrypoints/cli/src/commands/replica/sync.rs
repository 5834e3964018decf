use serde_json::{Value, json};
use session_hoarder::{Effect, Error, Hoarder, ImportOptions, Result, Upload};

use crate::{
    Exit,
    commands::{
        archive::{import, status::local_json},
        session_failures,
    },
    output::{
        Output,
        words::{count, size},
    },
};

pub async fn run(hoarder: &Hoarder, output: &Output) -> Result<Exit> {
    let import::Report { mut json, mut lines, exit, .. } =
        import::import(hoarder, None, ImportOptions::default(), false, output).await?;
    // Having no session file is no failure of a sync: the archive may still have work for it.
    let mut exit = if exit == Exit::Failed { exit } else { Exit::Done };
    (json["upload"], json["local"]) = (Value::Null, Value::Null);

    match output.with_progress(hoarder, "Uploading", async |it| it.upload().await).await {
        Ok(upload) => {
            upload
                .warnings
                .iter()
                .for_each(|it| output.warn(format_args!("a Git catalog was not written: {it}")));
            let failures = session_failures(&upload.failures, output);
            output.errors(&upload.memory.failures);
            let Upload { sessions, revisions, bytes, withheld, .. } = upload;
            json["upload"] = json!({ "sessions": sessions, "revisions": revisions, "bytes": bytes, "withheld": withheld, "memoryRecords": upload.memory.records, "failures": failures });
            json["local"] = local_json(&upload.local);
            lines.extend(describe(hoarder, &upload));
            exit = if upload.failure().is_none() { exit } else { Exit::Failed };
        }
        Err(Error::NotSelected) if uploads_are_stopped(hoarder) => {
            lines.push("Nothing was uploaded, as the S3 settings have a fault".into());
            exit = Exit::Failed;
        }
        Err(Error::NotSelected) => lines.push(
            "Nothing was uploaded, as storage is local; `hoarder storage s3` selects a bucket"
                .into(),
        ),
        Err(error) => {
            output.errors([&error]);
            json["error"] = crate::output::error_json(&error);
            exit = Exit::Failed;
        }
    }
    output.report(|| json, || lines)?;
    Ok(exit)
}

fn uploads_are_stopped(hoarder: &Hoarder) -> bool {
    hoarder.settings().problems.iter().any(|problem| problem.effect == Effect::StopsUploads)
}

fn describe(hoarder: &Hoarder, upload: &Upload) -> Vec<String> {
    let target = hoarder.settings().target.as_ref().map(ToString::to_string).unwrap_or_default();
    let mut lines = Vec::new();
    if upload.revisions > 0 {
        let (revisions, sessions) =
            (count(upload.revisions, "revision"), count(upload.sessions, "session"));
        lines.push(format!(
            "Uploaded {revisions} of {sessions} ({}) to {target}",
            size(upload.bytes)
        ));
    }
    if upload.memory.records > 0 {
        let records = count(upload.memory.records, "memory record");
        lines.push(format!("Uploaded {records} to {target}"));
    }
    if lines.is_empty() && upload.failure().is_none() {
        let state =
            if upload.local.is_empty() { "is up to date" } else { "has all that may be uploaded" };
        lines.push(format!("{target} {state}"));
    }
    lines.extend(upload.local.iter().map(ToString::to_string));
    if upload.withheld > 0 {
        lines.push(format!(
            "{} not uploaded, as the project's settings stop it",
            count(upload.withheld, "session")
        ));
    }
    lines
}
