use session_hoarder::{
    Affected, BucketAudit, Damage, Error, Hoarder, Result, Verification, report,
};

use crate::{
    Exit,
    args::Download,
    commands::downloading,
    output::{Output, count, revisions, size, with_progress},
};

#[derive(clap::Args)]
pub struct Args {
    /// Repair damage, using the history logs, the agents' files and S3
    #[arg(long)]
    repair: bool,
    /// Also download and check what was uploaded to S3
    #[arg(long)]
    remote: bool,
    #[command(flatten)]
    download: Download,
}

pub async fn run(hoarder: &Hoarder, args: Args, output: &Output) -> Result<Exit> {
    let job = async |hoarder| {
        let hoarder = with_progress(&hoarder, "Verifying");
        match (args.repair, args.remote) {
            (false, false) => hoarder.verify().await,
            (false, true) => hoarder.verify_remote().await,
            (true, false) => hoarder.repair().await,
            (true, true) => hoarder.repair_remote().await,
        }
    };
    let report = downloading(hoarder, args.download, job).await?;
    output.errors(&report.unchecked);
    output.report(|| report::Verification::of(&report), || to_text(&report, args.repair))?;
    Ok(match &report {
        report if !report.unchecked.is_empty() => Exit::Failed,
        report if !report.damage.is_empty() => Exit::Negative,
        _ => Exit::Done,
    })
}

fn to_text(report: &Verification, repaired: bool) -> Vec<String> {
    let mut lines: Vec<_> =
        report.repaired.iter().map(|damage| format!("Repaired: {}", damage.error)).collect();
    for damage in &report.damage {
        lines.push(format!("Damaged: {}", damage.error));
        lines.extend(damage.affects.iter().map(affected));
        match (damage.affects.is_empty(), damage.object()) {
            (true, Some(_)) => lines.push("  no session needs it, so you can delete it".into()),
            (true, None) => lines.extend(damage.error.hint().map(|hint| format!("  {hint}"))),
            (false, _) => {}
        }
    }
    lines.push(format!(
        "Checked {}, {} and {} ({})",
        count(report.sessions, "session"),
        count(report.revisions, "revision"),
        count(report.objects + report.damage.iter().filter_map(Damage::object).count(), "object"),
        size(report.bytes),
    ));
    if let Some(BucketAudit { objects, records, waiting, foreign }) = report.bucket {
        lines.push(format!(
            "In the bucket, {} and {} are intact",
            count(objects, "object"),
            count(records, "record")
        ));
        lines.extend((waiting > 0).then(|| {
            format!(
                "{} not uploaded yet; run `hoarder sync`, which also lists any that must stay local",
                count(waiting, "revision")
            )
        }));
        lines.extend((foreign > 0).then(|| {
            format!(
                "{} only in the bucket, and not checked; run `hoarder pull`",
                count(foreign, "revision")
            )
        }));
    } else if report.remote_objects > 0 {
        lines.push(format!(
            "{} only in S3, and not checked",
            count(report.remote_objects, "object")
        ));
    }
    let remote = if report.bucket.is_some() { " --remote" } else { "" };
    // No repair can read what the bucket will not give back.
    let is_withheld = |error: &&Error| {
        matches!(
            error,
            Error::RemoteCold { .. } | Error::RemoteExpires { .. } | Error::RemoteRefused { .. }
        )
    };
    let withheld: Vec<_> =
        report.damage.iter().map(|damage| &damage.error).filter(is_withheld).collect();
    let faults = count(report.damage.len(), "fault");
    lines.push(match report.damage.len() {
        1.. if withheld.len() == report.damage.len() => {
            format!("{faults} found. {}", withheld[0].hint().unwrap_or_default())
        }
        0 if report.unchecked.is_empty()
            && report.bucket.is_none()
            && report.remote_objects > 0 =>
        {
            "Everything on this machine is intact".into()
        }
        0 if report.unchecked.is_empty() => "Everything is intact".into(),
        0 => "No damage found, but not everything could be checked".into(),
        _ if repaired => format!(
            "{faults} could not be repaired; `hoarder restore --partial` saves the intact parts"
        ),
        _ => format!("{faults} found; `hoarder verify{remote} --repair` repairs what it can"),
    });
    lines
}

fn affected(affected: &Affected) -> String {
    let text = (!affected.revisions.is_empty()).then(|| revisions(&affected.revisions));
    let parts: Vec<_> =
        text.into_iter().chain(affected.sidecar.then(|| "a sidecar".into())).collect();
    let colon = if parts.is_empty() { "" } else { ": " };
    format!("  affects {}{colon}{}", affected.session.id, parts.join(" and "))
}
