use session_hoarder::{Affected, BucketAudit, Damage, Hoarder, Result, Verification, report};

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
    let json = report::Verification::of(&report, args.repair);
    output.report(|| &json, to_text(&report, &json.verdict))?;
    Ok(match &report {
        report if !report.unchecked.is_empty() => Exit::Failed,
        report if !report.damage.is_empty() => Exit::Negative,
        _ => Exit::Done,
    })
}

fn to_text(report: &Verification, verdict: &str) -> Vec<String> {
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
        let (objects, records) = (count(objects, "object"), count(records, "record"));
        lines.push(format!("In the bucket, {objects} and {records} are intact"));
        if waiting > 0 {
            let advice = "run `hoarder sync`, which also lists any that must stay local";
            lines.push(format!("{} not uploaded yet; {advice}", count(waiting, "revision")));
        }
        if foreign > 0 {
            let revisions = count(foreign, "revision");
            lines.push(revisions + " only in the bucket, and not checked; run `hoarder pull`");
        }
    } else if report.remote_objects > 0 {
        let objects = count(report.remote_objects, "object");
        lines.push(format!("{objects} only in S3, and not checked"));
    }
    lines.push(verdict.into());
    lines
}

fn affected(affected: &Affected) -> String {
    let text = (!affected.revisions.is_empty()).then(|| revisions(&affected.revisions));
    let parts: Vec<_> =
        text.into_iter().chain(affected.sidecar.then(|| "a sidecar".into())).collect();
    let colon = if parts.is_empty() { "" } else { ": " };
    format!("  affects {}{colon}{}", affected.session.id, parts.join(" and "))
}
