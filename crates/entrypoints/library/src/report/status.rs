//! The state of the archive, and of the session that Pi has open.

use super::*;
use crate::{GitCatalogs, Hoarder, Level, LiveState, Provider, SessionSummary, Time};

reports! {
    struct Status(hoarder: &Hoarder, status: &crate::Status) {
        archive: String = path_text(hoarder.root()),
        log: String = path_text(hoarder.log_file()),
        enabled: bool = hoarder.settings().enabled,
        sessions: usize = sessions(status).count(),
        revisions: usize = sessions(status).map(|session| session.revisions).sum(),
        sidecars: usize = sessions(status).map(|session| session.sidecars).sum(),
        bytes: u64 = sessions(status).map(|session| session.bytes).sum(),
        objects: usize = status.objects,
        stored_bytes: u64 = status.stored_bytes,
        remote_objects: usize = status.remote_objects,
        ok: bool = !status.needs_attention(),
        verified_at: Option<Time> = status.verified_at,
        damage: Vec<KnownDamage> = each(&status.damage, KnownDamage::of),
        sources: Vec<Provider> = status.sources.clone(),
        pending: Vec<String> = each(&status.pending, |(path, _)| path_text(path)),
        storage_target: &'static str = storage_target(hoarder.settings().s3_selected),
        s3: Option<Replica> = status.replica.as_ref().map(Replica::of),
        purged_elsewhere: Vec<PurgedElsewhere> = each(&status.purged_elsewhere, PurgedElsewhere::of),
        failures: Vec<Failure> = each(&status.failures, Failure::of),
        unreadable: Vec<Fault> = each(&status.listing.unreadable, Fault::of),
        settings_problems: Vec<String> = texts(&status.problems),
        opted_out: Vec<String> = each(&status.opt_outs, |opt_out| path_text(&opt_out.folder)),
        history: Vec<SessionNotices> =
            each(sessions(status).filter(|session| !session.notices.is_empty()), SessionNotices::of),
        old_archive: Option<String> = hoarder.archive_at_old_place().map(path_text),
        connections: Vec<Connection> = each(&status.connections, Connection::of),
    }

    struct SessionNotices(summary: &SessionSummary) {
        id: String = summary.session.id.clone(),
        notices: Vec<Notice> = each(&summary.notices, Notice::of),
    }

    /// Damage that has been found and not repaired.
    struct KnownDamage(damage: &crate::KnownDamage) {
        /// The session that it affects, if it affects one.
        id: Option<String> = damage.id.clone(),
        message: String = damage.message.clone(),
        hint: String = damage.hint.clone(),
        command: String = damage.command.clone(),
    }

    /// The state of a live session and its archive.
    struct LiveStatus(hoarder: &Hoarder, status: &crate::LiveStatus) {
        state: LiveState = status.state,
        /// Why the session's archiving is off or failing.
        reason: Option<String> = status.reason.clone(),
        file: Option<String> = status.file.as_ref().map(path_text),
        /// The session as archived, once it is.
        session: Option<Session> = status.session.as_ref().map(|summary| Session::of(summary, None)),
        stored_bytes: u64 = status.stored_bytes,
        uncaptured_sidecars: usize = status.uncaptured_sidecars,
        #[schemars(with = "String", extend("enum" = ["on", "off", "unconfirmed"]))]
        git_catalogs: GitCatalogs = status.git_catalogs.clone(),
        archive: String = path_text(hoarder.root()),
        log: String = path_text(hoarder.log_file()),
        /// Another archive, in the folder that pi-session-hoarder always used.
        old_archive: Option<String> = hoarder.archive_at_old_place().map(path_text),
        sessions: usize = status.sessions,
        /// The state of the bucket, if one is configured.
        replica: Option<Replica> = status.replica.as_ref().map(Replica::of),
        /// The session's latest revision that is in the bucket.
        uploaded_revision: Option<u32> = status.uploaded_revision,
        sweep: Sweep = match &status.sweep {
            crate::Sweep::Idle => Sweep::Idle,
            crate::Sweep::Elsewhere => Sweep::Elsewhere,
            crate::Sweep::Running(now) => Sweep::Running { done: now.done, total: now.total },
            crate::Sweep::Done => Sweep::Done,
            crate::Sweep::Failed(reason) => Sweep::Failed { reason: reason.clone() },
        },
        /// What is missing or known to be damaged in the whole archive.
        damage: Vec<KnownDamage> = each(&status.damage, KnownDamage::of),
        /// Every session that was here at this time has been verified since.
        verified_at: Option<Time> = status.verified_at,
        /// The files and folders that could not be archived, longest failing first.
        failures: Vec<Failure> = each(&status.failures, Failure::of),
        /// The latest failure, even if a checkpoint has since succeeded.
        last_failure: Option<Failure> = status.last_failure.as_ref().map(Failure::of),
        settings_problems: Vec<String> = texts(&status.problems),
    }
}

fn sessions(status: &crate::Status) -> impl Iterator<Item = &SessionSummary> {
    status.listing.sessions.iter()
}

/// How far the archiving of the other sessions has got.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Sweep {
    Idle,
    Elsewhere,
    Running { done: usize, total: usize },
    Done,
    Failed { reason: String },
}

/// Something to show: a new state, a few words on what is damaged, or a message that is sent once.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum LiveEvent {
    State { state: LiveState },
    Damage { text: Option<String> },
    Message { level: Level, text: String },
}

impl LiveEvent {
    pub fn of(event: crate::LiveEvent) -> Self {
        match event {
            crate::LiveEvent::State(state) => Self::State { state },
            crate::LiveEvent::Damage(text) => Self::Damage { text },
            crate::LiveEvent::Message(level, text) => Self::Message { level, text },
        }
    }
}
