//! Listing, restoring and verifying.

use super::*;
use crate::{
    BucketAudit, Catalog, Change, Digest, Error, FileName, Glance, Placement, Provider,
    SessionSummary, Time, words::count,
};

reports! {
    /// One session, at the revision that a plain restore gives.
    struct Session(summary: &SessionSummary, glance: Option<&Glance>) {
        id: String = summary.session.id.clone(),
        provider: Provider = summary.session.provider.clone(),
        project: Option<String> = summary.project.clone(),
        /// The machine that it came from, if not this one.
        machine: Option<String> = summary.machine.clone(),
        /// Missing if the session has no title, or is not indexed yet.
        title: Option<String> = glance.and_then(|glance| glance.title.clone()),
        messages: Option<u64> = glance.map(|glance| glance.messages),
        estimated_cost: Option<f64> = glance.and_then(|glance| glance.usage.cost),
        #[serde(flatten)]
        cost: Cost = Cost::of(&glance.map(|glance| glance.cost).unwrap_or_default()),
        /// `totalCost` together with that of its subagents.
        cost_with_subagents: Option<f64> = glance.and_then(|glance| glance.cost_with_subagents.total()),
        /// The id of the session that it was forked from, or whose subagent it is.
        parent_id: Option<String> = glance.and_then(|glance| glance.parent_id.clone()),
        /// Another agent started it.
        subagent: bool = glance.is_some_and(|glance| glance.subagent),
        repository_id: Digest = summary.key.repository(),
        file: Option<FileName> = summary.file.clone(),
        started_at: Option<Time> = summary.started_at,
        modified_at: Time = summary.modified_at,
        last_entry_at: Option<Time> = summary.last_entry_at,
        revision: u32 = summary.revision,
        revisions: usize = summary.revisions,
        bytes: u64 = summary.bytes,
        sidecars: usize = summary.sidecars,
        /// Other revisions that hold something this one lacks.
        notices: Worded<Notice> = worded(&summary.notices, Notice::of),
    } node {
        /// A name that matches only this session, even if another project has the same id.
        handle: String = summary.key.handle(&summary.session),
    }

    struct Notice(notice: &crate::Notice) {
        kind: &'static str = match notice {
            crate::Notice::Fuller(_) => "fuller",
            crate::Notice::Headerless(_) => "headerless",
            crate::Notice::OtherLine(_) => "otherLine",
        },
        revision: u32 = notice.revision(),
        message: String = notice.to_string(),
    }

    struct Revision(catalog: &Catalog, revision: &crate::Revision) {
        revision: u32 = revision.number,
        digest: Digest = revision.digest,
        bytes: u64 = revision.bytes,
        change: &'static str = match revision.change {
            Change::Created => "created",
            Change::Appended(_) => "appended",
            Change::Rewritten(_) => "rewritten",
        },
        parent: Option<u32> = catalog.parent(revision).map(|parent| parent.number),
        /// Its agent cannot open it.
        headerless: bool = revision.headerless,
        modified_at: Time = revision.modified_at,
        captured_at: Time = revision.captured_at,
        added_sidecars: Vec<Sidecar> = each(&revision.sidecars, Sidecar::of),
    }

    struct Sidecar(sidecar: &crate::Sidecar) {
        name: Option<FileName> = sidecar.name.clone(),
        entry_id: Option<String> = sidecar.entry_id.clone(),
        line: Option<u64> = sidecar.line,
        digest: Digest = sidecar.content.digest,
        bytes: u64 = sidecar.content.bytes(),
    }

    struct Restored(restored: &crate::Restored) {
        id: String = restored.session.id.clone(),
        provider: Provider = restored.session.provider.clone(),
        revision: u32 = restored.revision,
        path: String = path_text(&restored.path),
        #[schemars(with = "String", extend("enum" = ["written", "beside", "appended", "present"]))]
        placement: Dual<Placement, Placement> = Dual {
            json: restored.placement.clone(),
            node: match &restored.placement {
                Placement::Ahead => Placement::Present,
                other => other.clone(),
            },
        },
        sidecars: Vec<String> = each(&restored.sidecars, path_text),
        ancestors: Vec<String> = each(&restored.ancestors, path_text),
        folder: Option<String> = restored.folder.as_ref().map(path_text),
        /// What to know or do before resuming it.
        advice: Vec<String> = texts(&restored.advice),
        /// What could not be restored.
        gaps: Worded<Gap> = worded(&restored.gaps, Gap::of),
        /// Other revisions that hold something this one lacks.
        notices: Worded<Notice> = worded(&restored.notices, Notice::of),
    } node {
        /// Whether its agent can open the file.
        openable: bool = restored.openable,
        /// What was done, in one sentence.
        summary: String = summary(restored),
    }

    struct Gap(gap: &crate::Gap) {
        sidecar: Option<String> = gap.sidecar.clone(),
        start: u64 = gap.bytes.start,
        end: u64 = gap.bytes.end,
        message: String = gap.error.to_string(),
    }

    struct Restoration(all: &crate::Restoration) {
        /// One file for each session, or one for each version of a session that diverged.
        restored: Vec<Restored> = each(&all.restored, Restored::of),
        /// The sessions that could not be restored, and why.
        failures: Worded<SessionMessage> = Dual {
            json: session_failures(&all.failures),
            node: [explained(all.unfetched.as_slice()), labelled(&all.failures)].concat(),
        },
    }

    struct Resume(resume: &crate::Resume, command: String) {
        command: String = command,
        folder: Option<String> = resume.folder.as_ref().map(path_text),
        path: String = path_text(&resume.path),
        advice: Vec<String> = texts(&resume.advice),
    }

    struct Verification(report: &crate::Verification, repaired: bool) {
        /// Whether everything was checked and found intact.
        ok: bool = report.is_sound(),
        sessions: usize = report.sessions,
        revisions: usize = report.revisions,
        objects: usize = report.objects,
        bytes: u64 = report.bytes,
        /// Objects that are only in S3, and so were not checked.
        remote_objects: usize = report.remote_objects,
        unnamed_objects: usize = report.unnamed_objects,
        bucket: Option<BucketAudit> = report.bucket,
        damage: Vec<Damage> = each(&report.damage, Damage::of),
        repaired: Vec<Damage> = each(&report.repaired, Damage::of),
        /// What could not be checked.
        unchecked: Worded<Fault> =
            Dual { json: each(&report.unchecked, Fault::of), node: explained(&report.unchecked) },
    } node {
        /// The result in one sentence, with what to do next.
        verdict: String = verdict(report, repaired),
    }

    struct Damage(damage: &crate::Damage) {
        object: Option<Digest> = damage.object(),
        message: String = damage.error.to_string(),
        affects: Vec<Affected> = each(&damage.affects, Affected::of),
    } node {
        /// The ids of the sessions that it affects.
        sessions: Vec<String> = each(&damage.affects, |affected| affected.session.id.clone()),
    }

    struct Affected(affected: &crate::Affected) {
        id: String = affected.session.id.clone(),
        provider: Provider = affected.session.provider.clone(),
        revisions: Vec<u32> = affected.revisions.clone(),
        sidecar: bool = affected.sidecar,
    }
}

fn summary(restored: &crate::Restored) -> String {
    let (revision, path) = (restored.revision, restored.path.display());
    let is_partial = restored.gaps.iter().any(|gap| gap.sidecar.is_none());
    match restored.placement {
        _ if is_partial => format!("Saved the intact parts of revision {revision} to {path}"),
        Placement::Appended => format!("Brought {path} up to revision {revision}"),
        Placement::Present | Placement::Ahead => match container_of(&restored.path) {
            Some(file) => format!("The session is still in {}", file.display()),
            None => format!("Revision {revision} is already at {path}"),
        },
        _ => format!("Restored revision {revision} to {path}"),
    }
}

fn verdict(report: &crate::Verification, repaired: bool) -> String {
    use Error::{RemoteCold, RemoteExpires, RemoteRefused};
    // No repair can read what the bucket will not give back.
    let is_withheld = |damage: &crate::Damage| {
        matches!(damage.error, RemoteCold { .. } | RemoteExpires { .. } | RemoteRefused { .. })
    };
    let faults = count(report.damage.len() as u64, "fault");
    let remote = if report.bucket.is_some() { " --remote" } else { "" };
    let is_only_local = report.bucket.is_none() && report.remote_objects > 0;
    match &report.damage[..] {
        [] if !report.is_sound() => "No damage found, but not everything could be checked".into(),
        [] if is_only_local => "Everything on this machine is intact".into(),
        [] => "Everything is intact".into(),
        all if all.iter().all(is_withheld) => {
            format!("{faults} found. {}", all[0].error.hint().unwrap_or_default())
        }
        _ if repaired => format!(
            "{faults} could not be repaired; `hoarder restore --partial` saves the intact parts"
        ),
        _ => format!("{faults} found; `hoarder verify{remote} --repair` repairs what it can"),
    }
}
