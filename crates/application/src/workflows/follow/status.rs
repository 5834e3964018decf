//! The data for `/hoarder status`. Gathering it does not contact the bucket.

use std::path::PathBuf;

use hoarder_domain::{Time, replica::Record, settings::Problem};

use super::{LiveContext, LiveState, Sweep};
use crate::{
    OrLog, Result,
    archive::{KnownDamage, SessionSummary, ports::Failure},
    git_catalog::GitCatalogs,
    replica::ReplicaStatus,
    workflows::{App, health},
};

/// The state of a live session and its archive.
#[derive(Clone, Debug)]
pub struct LiveStatus {
    /// What the footer shows.
    pub state: LiveState,
    /// Why the session's archiving is off or failing.
    pub reason: Option<String>,
    /// The session's file.
    pub file: Option<PathBuf>,
    /// The archived session, once it has been archived.
    pub session: Option<SessionSummary>,
    /// The local space that the session's objects take, over all revisions.
    pub stored_bytes: u64,
    /// How many of the session's sidecars could not be archived.
    pub uncaptured_sidecars: usize,
    /// Whether the session's project gets Git catalogs.
    pub git_catalogs: GitCatalogs,
    /// How many sessions the archive holds.
    pub sessions: usize,
    /// The state of the bucket, if one is configured.
    pub replica: Option<ReplicaStatus>,
    /// The session's latest revision that is in the bucket.
    pub uploaded_revision: Option<u32>,
    /// The state of the archiving of the other sessions.
    pub sweep: Sweep,
    /// All known damage in the archive, as in [`Status::damage`](crate::workflows::Status::damage).
    pub damage: Vec<KnownDamage>,
    /// When the last full verification began. It covered every session archived before then.
    pub verified_at: Option<Time>,
    /// The files and folders that could not be archived, longest failing first.
    pub failures: Vec<Failure>,
    /// The latest failure, even if a checkpoint has since succeeded.
    pub last_failure: Option<Failure>,
    /// What is wrong in the user's and this project's settings.
    pub problems: Vec<Problem>,
}

impl LiveStatus {
    pub(super) fn of(app: &App, cx: &LiveContext) -> Result<Self> {
        if let Some(damage) = health::known_damage(app).or_log("look for damage") {
            cx.tracker.update(|states| states.damage = damage);
        }
        let (states, following) = (cx.tracker.read(), &cx.following);
        let cwd = following.cwd.to_string_lossy();
        let mut status = Self {
            state: states.state().unwrap_or(LiveState::Running),
            reason: states.reason.clone().or(states.upload_failure().cloned()),
            replica: ReplicaStatus::of(&app.replica).or_log("read the upload backlog").flatten(),
            uploaded_revision: None,
            file: following.file.clone(),
            session: None,
            stored_bytes: 0,
            uncaptured_sidecars: 0,
            git_catalogs: GitCatalogs::Off,
            // Do not fail if the archive is unreadable: that is when `reason` matters most.
            sessions: app.archive.keys().map_or(0, |keys| keys.len()),
            sweep: states.sweep,
            damage: states.damage,
            verified_at: app.archive.objects.verified_at(),
            failures: app.archive.failures(),
            last_failure: app.archive.cache.last_failure(),
            problems: app.task.settings.problems.clone(),
        };
        if let Ok(policy) = app.archive.projects.policy(Some(&cwd)) {
            status.problems.extend(policy.problems.iter().cloned());
        }
        if following.trusted {
            status.git_catalogs = GitCatalogs::of(&app.git, &cwd).unwrap_or(GitCatalogs::Off);
        }

        let cached = following.file.as_ref().and_then(|file| app.archive.cache.file(file));
        let Some(archived) = cached.and_then(|cached| cached.archived) else { return Ok(status) };
        let Ok(catalog) = app.archive.catalog(&archived.key) else { return Ok(status) };
        for segment in catalog.objects() {
            status.stored_bytes +=
                app.archive.objects.store.stored_bytes(segment.digest)?.unwrap_or(0);
        }
        if let Some(target) = &app.task.settings.target {
            let ledger = app.archive.objects.ledger(target, catalog.key())?;
            let uploaded =
                catalog.revisions().iter().rfind(|it| ledger.has(&Record::of(&catalog, it), it));
            status.uploaded_revision = uploaded.map(|revision| revision.number);
        }
        let uncaptured =
            archived.scan.sidecars.iter().filter(|it| it.best_of(catalog.captures()).is_none());
        status.uncaptured_sidecars = uncaptured.count();
        status.session = Some(SessionSummary::of(&app.archive, &catalog));
        Ok(status)
    }
}
