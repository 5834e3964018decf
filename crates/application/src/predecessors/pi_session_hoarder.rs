//! Recovers sessions from a bucket that pi-session-hoarder wrote, which has objects and no records.
//!
//! Each of its session objects is a whole file, so the header identifies the session. Its sidecars
//! cannot be matched to their entries, so they stay in the bucket.

use std::{
    collections::{BTreeMap, HashSet},
    io::BufReader,
};

use flate2::read::MultiGzDecoder;
use hoarder_domain::{
    Digest,
    archive::{CatalogKey, Change, Content, Revision, SessionId},
};

use crate::{
    Error, Result,
    archive::ports::Beginning,
    replica::{Listed, Pull, Remote, commit},
    sources::Recognition,
};

/// Enough compressed bytes to include any header.
const START_BYTES: u64 = 64_000;

pub async fn import_bucket(remote: &Remote) -> Result<Pull> {
    if remote.target.key_file.is_some() {
        return Ok(Pull::default());
    }
    let known = remote.job.run(|replica| {
        let catalogs = replica.archive.readable_catalogs()?;
        let named = catalogs.flat_map(|catalog| catalog.objects()).map(|segment| segment.digest);
        let receipts = replica.receipts().all()?.into_iter();
        let receipted = receipts.flat_map(|receipt| receipt.objects).map(|object| object.digest);
        let purged = replica.archive.purges.objects()?;
        Ok(named.chain(receipted).chain(purged).collect::<HashSet<_>>())
    });
    let known = known.await?;
    let listed = remote.list(&remote.layout().objects_prefix()).await?.into_iter();
    let objects =
        listed.filter_map(|listed| Some((remote.layout().object_at(&listed.key)?, listed)));
    let unnamed: Vec<_> = objects.filter(|(digest, _)| !known.contains(digest)).collect();

    let start = |(digest, listed)| header(remote, digest, listed);
    let (starts, unreadable) = remote.each_past_damage(unnamed, start).await?;
    let mut all = Pull { unreadable, ..Pull::default() };
    let _no_purge = remote.job.run(|replica| replica.archive.purges.lock_shared()).await?;
    let sessions = remote.job.run(|replica| {
        let mut sessions = BTreeMap::<_, Vec<_>>::new();
        for Orphan { session, cwd, began, digest, listed } in starts.into_iter().flatten() {
            if replica.archive.keys_of(&session)?.is_empty() {
                let key = CatalogKey::new(replica.archive.projects.repository(&cwd)?.id, &session);
                let notice = replica.archive.purges.notice_about(&key, Some(began))?;
                if notice.is_none_or(|it| it.unblocked_here)
                    && !replica.archive.stays_out(&key, Some(began))?
                {
                    sessions.entry((key, session)).or_default().push((digest, listed));
                }
            }
        }
        Ok(sessions.into_iter().collect::<Vec<_>>())
    });
    let work = |((key, session), objects)| import_session(remote, key, session, objects);
    for one in remote.each(sessions.await?, work).await? {
        all.add(one);
    }
    Ok(all)
}

struct Orphan {
    session: SessionId,
    cwd: String,
    began: Beginning,
    digest: Digest,
    listed: Listed,
}

async fn header(remote: &Remote, digest: Digest, listed: Listed) -> Result<Option<Orphan>> {
    let Some(start) = remote.get(&listed.key, START_BYTES).await? else { return Ok(None) };
    let read = remote.job.run(move |replica| {
        let mut start = BufReader::new(MultiGzDecoder::new(&*start.bytes));
        let recognition = replica.archive.sources.pi().format().recognise(&mut start);
        let Ok(Recognition::Session(header)) = recognition else { return Ok(None) };
        let began = Beginning::of_header(&header);
        let session = SessionId::pi(header.id);
        Ok(Some(Orphan { session, cwd: header.cwd.unwrap_or_default(), began, digest, listed }))
    });
    read.await
}

/// Imports the latest copy of a session. If an older copy is larger, it is imported first.
async fn import_session(
    remote: &Remote,
    key: CatalogKey,
    session: SessionId,
    objects: Vec<(Digest, Listed)>,
) -> Result<Pull> {
    let largest = objects.iter().max_by_key(|(_, listed)| (listed.bytes, listed.modified_at));
    let latest = objects.iter().max_by_key(|(_, listed)| (listed.modified_at, listed.bytes));
    let mut chosen: Vec<_> = largest.into_iter().chain(latest).collect();
    chosen.dedup();

    let mut report = Pull { found: 1, ..Pull::default() };
    let mut revisions: Vec<(SessionId, Revision)> = Vec::new();
    for (digest, listed) in chosen {
        let Some(fetched) = remote.get(&listed.key, listed.bytes).await? else { continue };
        let (gzip, digest) = (fetched.bytes, *digest);
        let stored = remote.job.run(move |it| it.archive.objects.store_gzip(&gzip, digest, None));
        let segment = match stored.await {
            Err(Error::ObjectCorrupt { reason, .. }) => {
                let error = Error::RemoteCorrupt { key: listed.key.clone(), reason };
                report.failures.push((key.clone(), error));
                continue;
            }
            segment => segment?,
        };
        report.objects += 1;
        report.bytes += listed.bytes;
        let content = Content { digest, segments: vec![segment] };
        let change =
            revisions.last().map_or(Change::Created, |(_, it)| Change::Rewritten(it.digest));
        let number = revisions.len() as u32 + 1;
        let revision =
            Revision { change, ..Revision::adopted(number, content, vec![], listed.modified_at) };
        revisions.push((session.clone(), revision));
    }
    let added =
        remote.job.run(move |replica| commit(replica, &key, &revisions, &mut Vec::new())).await?.1;
    Ok(Pull { sessions: usize::from(added > 0), revisions: added, ..report })
}
