use session_hoarder::{
    Error, Failure, Hoarder, Incoming, PurgeNotice, ReplicaStatus, Result, Status, report,
};

use crate::{
    Exit,
    commands::{old_archive, setup, worst},
    output::{Output, count, size, when},
};

/// How many lines of one kind the text shows. The JSON has all.
const SHOWN: usize = 10;
const UNCONFIRMED: &str = "that Pi will not upload until you confirm with `hoarder storage s3`";
const WITHHELD: &str = "held back by project settings, or until `hoarder pull` finds the project";

pub async fn run(hoarder: &Hoarder, output: &Output) -> Result<Exit> {
    let status = hoarder.status().await?;
    let report = report::Status::of(hoarder, &status);
    output.report(|| &report, to_text(hoarder, &status, &report))?;
    let exit = if status.needs_attention() { Exit::Negative } else { Exit::Done };
    Ok(worst(&status.listing.unreadable).max(exit))
}

fn to_text(hoarder: &Hoarder, status: &Status, report: &report::Status) -> Vec<String> {
    let mut lines = Vec::new();
    let mut section = |label: &str, items: Vec<String>| {
        let more =
            (items.len() > SHOWN).then(|| format!("and {} more; see --json", items.len() - SHOWN));
        for (index, item) in items.into_iter().take(SHOWN).chain(more).enumerate() {
            lines.push(format!("{:<10} {item}", if index == 0 { label } else { "" }));
        }
    };

    section("Archive", vec![report.archive.clone()]);
    let report::Status { sessions, revisions, sidecars, .. } = *report;
    let held = [(sessions, "session"), (revisions, "revision"), (sidecars, "sidecar")];
    section("Holds", vec![held.map(|(number, noun)| count(number, noun)).join(", ")]);
    let (bytes, stored) = (size(report.bytes), size(status.stored_bytes));
    let mut sizes =
        format!("{bytes} of sessions; {stored} on disk in {}", count(status.objects, "object"));
    if status.remote_objects > 0 {
        sizes += &format!(", and {} only in S3", count(status.remote_objects, "object"));
    }
    section("Size", vec![sizes]);
    let verified = status.verified_at.map_or("never; run `hoarder verify`".into(), when);
    section("Verified", if sessions == 0 { Vec::new() } else { vec![verified] });
    section("Sources", vec![sources_line(hoarder, status)]);
    section("Waiting", vec![waiting_line(status)]);
    section("Agents", setup::agent_lines(&status.connections));
    section("Service", setup::service_line(&status.connections).into_iter().collect());
    if let Some(replica) = &status.replica {
        section("S3", replica_lines(replica, !status.damage.is_empty()));
    }

    section("Purged", report::each(&status.purged_elsewhere, PurgeNotice::explained));
    section("Damaged", status.damage.iter().map(ToString::to_string).collect());
    let mut hints: Vec<_> = status.damage.iter().map(|damage| damage.hint.clone()).collect();
    hints.sort();
    hints.dedup();
    section("To repair", hints);
    section("Failing", report::each(&status.failures, failure_line));
    section("Unreadable", report::each(&status.listing.unreadable, Error::explained));
    section("Settings", report.settings_problems.clone());
    section("Opted out", report.opted_out.clone());
    let notices = report.history.iter().flat_map(|session| {
        session.notices.iter().map(|notice| format!("{}: {}", session.id, notice.message))
    });
    section("History", notices.collect());
    section("Log", hoarder.log_file().exists().then(|| report.log.clone()).into_iter().collect());
    section("Note", old_archive(hoarder).into_iter().collect());
    lines
}

fn waiting_line(status: &Status) -> String {
    let files = count(status.pending.len(), "file");
    match status.pending.iter().map(|(_, written)| *written).min().map(when) {
        None if status.sources.is_empty() => "unknown, because no source is enabled".into(),
        None if status.failures.is_empty() => "nothing".into(),
        None => "only the files listed under Failing".into(),
        Some(time) => format!("{files}, the oldest last written {time}; run `hoarder import`"),
    }
}

fn sources_line(hoarder: &Hoarder, status: &Status) -> String {
    let names: Vec<_> = status.sources.iter().map(|source| source.as_str()).collect();
    let (enabled, file) = (hoarder.settings().enabled, hoarder.settings().file.display());
    match &names[..] {
        [] if !enabled => format!("none: archiving is off until {file} says \"enabled\": true"),
        [] => "none, so nothing is archived; run `hoarder config sources`".into(),
        names => names.join(", "),
    }
}

fn failure_line(failure: &Failure) -> String {
    format!("{} {}", failure.path.display(), failing_since(failure))
}

fn failing_since(failure: &Failure) -> String {
    let attempts = count(failure.attempts as usize, "attempt");
    format!("since {} ({attempts}): {}", when(failure.since), failure.message)
}

fn replica_lines(replica: &ReplicaStatus, is_damaged: bool) -> Vec<String> {
    let ReplicaStatus { target, waiting, unconfirmed, memory_records, withheld, .. } = replica;
    let state = match (replica.selected, waiting.sessions + unconfirmed.sessions + memory_records) {
        (false, _) => "is not selected",
        (true, 0) if is_damaged => "has nothing waiting",
        (true, 0) if !replica.local.is_empty() => "has everything that you allow to be uploaded",
        (true, 0) => "has all of this machine's sessions",
        (true, _) => "is behind; run `hoarder sync`",
    };
    let names: Vec<_> = replica.sources.iter().map(|source| source.as_str()).collect();
    let first = format!("{target} ({}) {state}", target.id);
    let first = [first].into_iter().chain(replica.local.iter().map(ToString::to_string));
    let lines = [
        (waiting.sessions > 0).then(|| format!("{waiting} waiting")),
        (unconfirmed.sessions > 0).then(|| format!("{unconfirmed} {UNCONFIRMED}")),
        (*memory_records > 0).then(|| count(*memory_records, "memory record") + " waiting"),
        (*withheld > 0).then(|| format!("{} {WITHHELD}", count(*withheld, "session"))),
        replica.failure.as_ref().map(|failure| format!("failing {}", failing_since(failure))),
        replica.selected.then(|| incoming_line(&replica.incoming)),
        replica.key.as_ref().map(|key| {
            key.advice().unwrap_or_else(|| format!("encrypted with {}", key.file.display()))
        }),
        replica.selected.then(|| match &names[..] {
            [] => "no source's sessions may be uploaded".into(),
            names => format!("the sessions of {} may be uploaded", names.join(", ")),
        }),
        replica.selected.then(|| match replica.checked_at {
            Some(checked) => format!("last checked {}", when(checked)),
            None => "never checked; run `hoarder verify --remote`".into(),
        }),
    ];
    first.chain(lines.into_iter().flatten()).collect()
}

fn incoming_line(incoming: &Incoming) -> String {
    let state = match (&incoming.failure, incoming.waiting_bytes, incoming.pulled_at) {
        (Some(failure), ..) => format!("failing {}", failing_since(failure)),
        (_, Some(bytes), _) => format!("{} waiting; run `hoarder pull`", size(bytes)),
        (.., Some(time)) => format!("last pulled {}", when(time)),
        _ if incoming.automatic => "never pulled; run `hoarder sync`".into(),
        _ => "never pulled; run `hoarder pull`".into(),
    };
    format!("other machines' sessions: {state}")
}
