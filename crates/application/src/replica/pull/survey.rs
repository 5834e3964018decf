//! Finds the revisions that the bucket has and the archive lacks. It downloads only their records.

use std::collections::{BTreeMap, HashMap, HashSet};

use hoarder_domain::{
    Time,
    archive::{CatalogKey, Revision, Segment, SessionId},
    format::FormatError,
    replica::Record,
};
use itertools::Itertools;

use crate::{
    Error, Result,
    archive::{Archive, ports::Beginning},
    replica::{Remote, changes::Wanted, remote::all},
};

/// One session in the bucket.
pub struct Found {
    pub key: CatalogKey,
    /// The keys of all its records there.
    pub records: HashSet<String>,
    /// The revisions that are not here, parents first.
    pub incoming: Vec<Lacking>,
    /// Why some records could not be read.
    pub failures: Vec<Error>,
}

/// A revision that is only in the bucket.
pub struct Lacking {
    /// The key of its record.
    pub key: String,
    pub session: SessionId,
    pub revision: Revision,
}

impl Found {
    /// The objects of the incoming revisions.
    pub fn objects(&self) -> impl Iterator<Item = &Segment> {
        self.incoming.iter().flat_map(|it| it.revision.objects())
    }

    /// Where and when the session began, if an incoming revision tells.
    pub fn began(&self) -> Option<Beginning> {
        let headed = self.incoming.iter().map(|it| &it.revision).filter(|it| !it.headerless);
        headed.filter_map(|it| it.source.as_ref()).map(Beginning::of_file_info).next()
    }

    /// Takes out the revisions from before a purge at that time, and all that build on them. What
    /// stays was archived after the session was unblocked.
    pub fn take_purged(&mut self, purged_at: Time) -> Vec<Lacking> {
        let mut old = HashSet::new();
        let is_old = |Lacking { revision, .. }: &mut Lacking| {
            let is_old = revision.captured_at < purged_at
                || revision.change.parent().is_some_and(|parent| old.contains(&parent));
            match is_old {
                true => old.insert(revision.digest),
                false => old.remove(&revision.digest),
            };
            is_old
        };
        self.incoming.extract_if(.., is_old).collect()
    }

    /// Whether the session was purged, here or elsewhere.
    pub fn stays_out(&self, archive: &Archive) -> Result<bool> {
        archive.stays_out(&self.key, self.began())
    }
}

/// The `wanted` sessions, and the errors of any whose records do not even tell which it is.
pub async fn survey(remote: &Remote, wanted: &Wanted) -> Result<(Vec<Found>, Vec<Error>)> {
    let layout = remote.layout();
    let (known, prefixes) = match wanted.all {
        true => (remote.job.run(|it| it.archive.keys()).await?, vec![layout.records_prefix()]),
        false => wanted.sessions.iter().map(|key| (key.clone(), layout.folder(key))).unzip(),
    };
    let known: HashMap<_, _> = known.into_iter().map(|key| (layout.folder(&key), key)).collect();
    let mut folders = BTreeMap::<String, HashSet<_>>::new();
    let list = |prefix: String| async move { remote.list(&prefix).await };
    for listed in all(prefixes, list).await?.into_iter().flatten() {
        if let Some(folder) = layout.folder_at(&listed.key) {
            folders.entry(folder.into()).or_default().insert(listed.key);
        }
    }
    let read = |(folder, records): (String, _)| {
        let session = known.get(&folder).cloned().or_else(|| layout.session_in(&folder));
        read_folder(remote, session, records)
    };
    let folders = remote.each(folders.into_iter().collect(), read).await?;
    let (found, unreadable): (_, Vec<_>) = folders.into_iter().partition_result();
    Ok((found, unreadable.into_iter().flatten().collect()))
}

async fn read_folder(
    remote: &Remote,
    mut session: Option<CatalogKey>,
    records: HashSet<String>,
) -> Result<Result<Found, Vec<Error>>> {
    let held = match &session {
        Some(key) => held_keys(remote, key.clone()).await?,
        None => HashSet::new(),
    };
    let known = session.as_ref();
    let fetch = |key: String| async move {
        match remote.fetch_record(&key, known).await {
            Err(error) if !error.is_damage() => Err(error),
            fetched => Ok((key, fetched)),
        }
    };
    let fetched = all(records.difference(&held).cloned().sorted().collect(), fetch).await?;
    let (mut incoming, mut failures) = (Vec::new(), Vec::new());
    for (key, fetched) in fetched {
        let read = fetched.and_then(|(own, record)| {
            let key = key.clone();
            record.read(session.insert(own)).map_err(|error| match error {
                FormatError::Newer(version) => Error::NewerFormat { what: key, version },
                FormatError::Invalid(reason) => Error::RemoteCorrupt { key, reason },
            })
        });
        match read {
            Ok((session, revision)) => incoming.push(Lacking { key, session, revision }),
            // It was deleted since the listing.
            Err(Error::RemoteMissing { .. }) => {}
            Err(error) => failures.push(error),
        }
    }
    // This puts parents first, since a parent's number is below its child's on every machine.
    incoming.sort_by_key(|Lacking { revision, .. }| (revision.number, revision.captured_at));
    Ok(match session {
        Some(key) => Ok(Found { key, records, incoming, failures }),
        None => Err(failures),
    })
}

/// The keys that the records of a session's local revisions have.
async fn held_keys(remote: &Remote, key: CatalogKey) -> Result<HashSet<String>> {
    let layout = remote.layout().clone();
    let held = remote.job.run(move |replica| {
        let catalog = match replica.archive.catalogs.inspect(&key) {
            Err(Error::NewerFormat { .. }) => None,
            inspection => inspection?.catalog,
        };
        let records =
            catalog.iter().flat_map(|it| it.revisions().iter().map(|own| Record::of(it, own)));
        Ok(records.map(|record| layout.record_key(&key, record.id)).collect())
    });
    held.await
}
