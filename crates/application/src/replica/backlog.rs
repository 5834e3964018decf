//! What has yet to be uploaded, worked out offline from catalogs and receipts.

use std::collections::{BTreeMap, HashSet};

use hoarder_domain::{
    Time,
    archive::{Catalog, CatalogKey, Provider, Revision},
    replica::{Ledger, Record, Target},
};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Consent, Incoming, KeyStatus, LocalSource, Replica, notes};
use crate::{
    Error, Lock, Result,
    archive::ports::Failure,
    decisions::Decision,
    words::{count, size},
};

/// Which sessions to upload, among the sources that have consent.
#[derive(Clone, Debug)]
pub enum Scope {
    All,
    /// One session, whose working folder is known.
    One(CatalogKey, Option<String>),
    /// The sessions that the user has agreed to upload, except this one, which is open in Pi.
    Agreed(Option<CatalogKey>),
}

/// One session's revisions that the bucket lacks.
pub struct Waiting {
    pub catalog: Catalog,
    pub cwd: Option<String>,
    pub ledger: Ledger,
    pub revisions: Vec<(Revision, Record)>,
}

impl Waiting {
    pub fn source(&self) -> &Provider {
        &self.catalog.session().provider
    }
}

#[derive(Default)]
pub struct Plan {
    /// Last written first.
    pub waiting: Vec<Waiting>,
    /// Pi sessions that wait for the user to confirm the bucket.
    pub unconfirmed: Vec<Waiting>,
    /// Sources that lack consent, and so stay local in any scope.
    pub local: Vec<LocalSource>,
    /// How many sessions stay local because their project has, or may have, opted out since they
    /// were archived.
    pub withheld: usize,
    pub unreadable: Vec<(CatalogKey, Error)>,
    /// The notes and tombstones, which are uploaded after the sessions.
    pub memory: Vec<notes::Stored>,
}

impl Plan {
    /// Adds the notes and tombstones that may be uploaded. `asked` means that the user ran a sync.
    pub fn with_memory(mut self, replica: &Replica, target: &Target, asked: bool) -> Result<Self> {
        let consent = Consent::of(replica, target)?;
        for record in notes::waiting(replica, target, &consent, asked)? {
            match notes::blocking_source(replica, target, &consent, &record)? {
                Some(source) => self.local_source(replica, &consent, &source).memory_records += 1,
                None => self.memory.push(record),
            }
        }
        Ok(self)
    }

    /// The entry of `local` for `source`, which is added if it is missing.
    fn local_source(
        &mut self,
        replica: &Replica,
        consent: &Consent,
        source: &Provider,
    ) -> &mut LocalSource {
        let place = self.local.iter().position(|local| local.provider == *source);
        let place = place.unwrap_or(self.local.len());
        if place == self.local.len() {
            self.local.push(LocalSource {
                provider: source.clone(),
                title: replica.archive.sources.title_of(source),
                denied: consent.denied.contains(source),
                backlog: Backlog::default(),
                memory_records: 0,
            });
        }
        &mut self.local[place]
    }
}

/// An amount to upload.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Backlog {
    /// How many sessions.
    pub sessions: usize,
    /// How many revisions.
    pub revisions: usize,
    /// The stored size of their objects and records, in bytes.
    pub bytes: u64,
}

/// `3 revisions of 2 sessions (2.4 MB)`.
impl std::fmt::Display for Backlog {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let revisions = count(self.revisions as u64, "revision");
        let sessions = count(self.sessions as u64, "session");
        write!(f, "{revisions} of {sessions} ({})", size(self.bytes))
    }
}

impl Backlog {
    /// Such as `2 sessions (3.1 kB)`, if `noun` is `session`.
    pub(crate) fn amount(&self, noun: &str) -> String {
        format!("{} ({})", count(self.sessions as u64, noun), size(self.bytes))
    }

    pub(crate) fn of<'a>(
        replica: &Replica,
        waiting: impl IntoIterator<Item = &'a Waiting>,
    ) -> Result<Self> {
        let (mut backlog, mut counted) = (Self::default(), HashSet::new());
        for Waiting { ledger, revisions, .. } in waiting {
            backlog.sessions += 1;
            backlog.revisions += revisions.len();
            for (revision, record) in revisions {
                backlog.bytes +=
                    if ledger.has_record(record.id) { 0 } else { record.json.len() as u64 };
                for digest in revision.objects().map(|segment| segment.digest) {
                    if ledger.claimed(digest).is_none() && counted.insert(digest) {
                        backlog.bytes +=
                            replica.archive.objects.store.stored_bytes(digest)?.unwrap_or(0);
                    }
                }
            }
        }
        Ok(backlog)
    }
}

/// The state of the configured bucket.
#[derive(Clone, Debug)]
pub struct ReplicaStatus {
    /// The bucket.
    pub target: Target,
    /// Whether uploads to the bucket are on.
    pub selected: bool,
    /// The sources whose sessions may be uploaded.
    pub sources: Vec<Provider>,
    /// What has not been uploaded from the other sources. Even a sync does not upload it.
    pub local: Vec<LocalSource>,
    /// What is waiting to be uploaded in the background.
    pub waiting: Backlog,
    /// What is uploaded only when the user confirms the bucket or runs a sync.
    pub unconfirmed: Backlog,
    /// How many notes and tombstones a sync would upload.
    pub memory_records: usize,
    /// How many sessions stay here because their project has opted out.
    pub withheld: usize,
    /// Why the last upload failed, if it did.
    pub failure: Option<Failure>,
    /// When the bucket was last compared with the receipts. The other fields rely on receipts.
    pub checked_at: Option<Time>,
    /// The recovery key, if the bucket is encrypted.
    pub key: Option<KeyStatus>,
    /// What is known about other machines' uploads.
    pub incoming: Incoming,
}

impl ReplicaStatus {
    /// Whether the bucket is selected and cannot be used.
    pub fn is_failing(&self) -> bool {
        let lacks_key = self.key.as_ref().is_some_and(|key| key.problem.is_some());
        self.selected && (lacks_key || self.failure.is_some() || self.incoming.failure.is_some())
    }

    pub(crate) fn of(replica: &Replica) -> Result<Option<Self>> {
        let Some(target) = replica.task.settings.target.clone() else { return Ok(None) };
        let selected = replica.task.settings.s3_selected;
        let plan = match selected {
            true => {
                plan(replica, &target, &Scope::Agreed(None))?.with_memory(replica, &target, true)?
            }
            false => Plan::default(),
        };
        Ok(Some(Self {
            checked_at: replica.findings.bucket(target.location().id()).checked_at,
            key: KeyStatus::of(replica, &target)?,
            incoming: Incoming::of(replica, &target),
            sources: Consent::of(replica, &target)?.sources(replica),
            target,
            memory_records: plan.memory.len(),
            selected,
            waiting: Backlog::of(replica, &plan.waiting)?,
            unconfirmed: Backlog::of(replica, &plan.unconfirmed)?,
            local: plan.local,
            withheld: plan.withheld,
            failure: replica.findings.upload_failure().filter(|_| selected),
        }))
    }
}

/// Plans a background upload of every agreed session except the `live` one. Also returns the upload
/// lock, or fails with `Busy` if another process holds it.
pub fn plan_agreed(
    replica: &Replica,
    target: &Target,
    live: Option<CatalogKey>,
) -> Result<(Lock, Plan)> {
    replica.archive.projects.check_enabled()?;
    let lock = replica.locks.try_lock("upload")?.ok_or(Error::Busy("the upload lock".into()))?;
    Ok((lock, plan(replica, target, &Scope::Agreed(live))?.with_memory(replica, target, false)?))
}

pub fn plan(replica: &Replica, target: &Target, scope: &Scope) -> Result<Plan> {
    plan_under(replica, target, scope, &Consent::of(replica, target)?)
}

/// Plans the upload of all that may be uploaded, with the notes and tombstones.
pub fn plan_all(replica: &Replica, target: &Target) -> Result<Plan> {
    plan(replica, target, &Scope::All)?.with_memory(replica, target, true)
}

/// Like [`plan`], but uses `consent` instead of the stored consent.
pub fn plan_under(
    replica: &Replica,
    target: &Target,
    scope: &Scope,
    consent: &Consent,
) -> Result<Plan> {
    let mut keys = match scope {
        Scope::One(key, _) => vec![key.clone()],
        Scope::All | Scope::Agreed(_) => replica.archive.keys()?,
    };
    keys.retain(|key| !matches!(scope, Scope::Agreed(Some(live)) if live == key));
    let (mut plan, mut local) = (Plan::default(), BTreeMap::<_, Vec<_>>::new());
    for key in keys {
        replica.task.cancel.check()?;
        let waiting = match waiting(replica, target, &key, scope) {
            Ok(None) => continue,
            _ if replica.archive.purges.is_purged(&key).unwrap_or(false) => continue,
            _ if replica.archive.purges.is_announced(&key)? => continue,
            Ok(Some(waiting)) => waiting,
            Err(error) => {
                plan.unreadable.push((key, error));
                continue;
            }
        };
        let policy = replica.archive.projects.policy(waiting.cwd.as_deref())?;
        let root = waiting.catalog.extra_root();
        let from_unshared_root =
            root.is_some_and(|root| !replica.task.settings.search.uploads(root));
        // Without the folder we cannot rule out an opt-out. Wait until a pull restores the header.
        let may_be_opted_out = (waiting.cwd.is_none()
            && replica.archive.may_have_opted_out(&waiting.catalog)?)
            || replica.archive.is_opted_out_elsewhere(&key)?;
        if from_unshared_root || may_be_opted_out || !policy.collects() {
            plan.withheld += 1;
        } else if !consent.permits(waiting.source()) {
            local.entry(waiting.source().clone()).or_default().push(waiting);
        } else if !matches!(scope, Scope::Agreed(_))
            || consent.allowed.contains(waiting.source())
            || waiting.ledger.has_receipts()
            || replica.archive.decisions.holds(&Decision::Upload(target.location().id(), key))?
        {
            plan.waiting.push(waiting);
        } else {
            plan.unconfirmed.push(waiting);
        }
    }
    for (source, waiting) in &local {
        plan.local_source(replica, consent, source).backlog = Backlog::of(replica, waiting)?;
    }
    plan.waiting.sort_by_key(|waiting| std::cmp::Reverse(waiting.catalog.head().modified_at));
    Ok(plan)
}

fn waiting(
    replica: &Replica,
    target: &Target,
    key: &CatalogKey,
    scope: &Scope,
) -> Result<Option<Waiting>> {
    let (catalog, ledger) =
        (replica.archive.catalog(key)?, replica.archive.objects.ledger(target, key)?);
    let records = catalog.revisions().iter().map(|it| (it, Record::of(&catalog, it)));
    let lacking = records.filter(|(revision, record)| !ledger.has(record, revision));
    let revisions: Vec<_> = lacking.map(|(revision, record)| (revision.clone(), record)).collect();
    if revisions.is_empty() {
        return Ok(None);
    }
    let cwd = match scope {
        Scope::One(_, Some(cwd)) => Some(cwd.clone()),
        _ => replica.archive.cwd_of(&catalog)?.or_else(|| (replica.recall_cwd)(key)),
    };
    Ok(Some(Waiting { catalog, cwd, ledger, revisions }))
}
