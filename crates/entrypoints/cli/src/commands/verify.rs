use serde_json::{Value, json};
use session_hoarder::{Affected, Damage, Hoarder, Result, Verification};

use crate::{
    Exit, args,
    output::{
        Output, error_json,
        words::{count, revisions, size},
    },
};

pub async fn run(hoarder: &Hoarder, args: args::Verify, output: &Output) -> Result<Exit> {
    let job = async |it: Hoarder| if args.repair { it.repair().await } else { it.verify().await };
    let report = output.with_progress(hoarder, "Verifying", job).await?;
    output.errors(report.unchecked.iter().map(|error| (error.to_string(), error)));
    output.report(|| to_json(&report), || to_text(&report, args.repair))?;
    Ok(match &report {
        report if !report.unchecked.is_empty() => Exit::Failed,
        report if !report.damage.is_empty() => Exit::Negative,
        _ => Exit::Done,
    })
}

fn to_text(report: &Verification, repaired: bool) -> Vec<String> {
    let mut lines: Vec<_> =
        report.repaired.iter().map(|it| format!("Repaired: {}", it.error)).collect();
    for damage in &report.damage {
        lines.push(format!("Damaged: {}", damage.error));
        lines.extend(damage.affects.iter().map(affected));
        if damage.affects.is_empty() {
            lines.push("  no session needs it, so you can delete it".into());
        }
    }
    lines.push(format!(
        "Checked {}, {} and {} ({})",
        count(report.sessions, "session"),
        count(report.revisions, "revision"),
        count(report.objects + report.damage.iter().filter_map(Damage::object).count(), "object"),
        size(report.bytes),
    ));
    if report.remote_objects > 0 {
        lines.push(format!(
            "{} only in S3, and not checked",
            count(report.remote_objects, "object")
        ));
    }
    let faults = count(report.damage.len(), "fault");
    lines.push(match report.damage.len() {
        0 if report.unchecked.is_empty() => "Everything is intact".into(),
        0 => "No damage found, but not everything could be checked".into(),
        _ if repaired => format!(
            "{faults} with no source left; `hoarder restore --partial` saves what is intact"
        ),
        _ => format!("{faults} found; `hoarder verify --repair` heals what still has a source"),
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

fn to_json(report: &Verification) -> Value {
    let damage = |damage: &Damage| {
        let affects = damage.affects.iter().map(|it| {
            json!({
                "id": it.session.id,
                "provider": it.session.provider,
                "revisions": it.revisions,
                "sidecar": it.sidecar,
            })
        });
        let affects: Value = affects.collect();
        json!({ "object": damage.object(), "message": damage.error.to_string(), "affects": affects })
    };
    json!({
        "ok": report.is_sound(),
        "sessions": report.sessions,
        "revisions": report.revisions,
        "objects": report.objects,
        "bytes": report.bytes,
        "remoteObjects": report.remote_objects,
        "unnamedObjects": report.unnamed_objects,
        "damage": report.damage.iter().map(damage).collect::<Value>(),
        "repaired": report.repaired.iter().map(damage).collect::<Value>(),
        "unchecked": report.unchecked.iter().map(error_json).collect::<Value>(),
    })
}
