//! Writes the tombstones that keep a memory, or all of a session's, from coming back.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fmt,
    path::Path,
    time::SystemTime,
};

use hoarder_domain::{
    Digest, Time,
    archive::{Catalog, SessionId},
    memory::{Held, MemoryRecord, Recaller, Speaker, Tombstone},
};

use super::{Memories, MemoryError, Recall, fallback, learn, recall::gather};
use crate::{
    Error, OrLog, Result, archive,
    notes::Records,
    search,
    words::{memories, number},
};

/// A shorter hash prefix is too likely to be a typo.
const MIN_HASH_DIGITS: usize = 4;
/// The same for a fallback sentence, of which there are far more.
const MIN_SENTENCE_HASH_DIGITS: usize = 8;

/// What was forgotten.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Forgetting {
    /// The hashes that got a tombstone. There are none if all had one already.
    pub hashes: Vec<Digest>,
    /// The session, if one was named.
    pub session: Option<SessionId>,
    /// How many of its memories stay, as another session or a note says the same.
    pub kept: usize,
}

impl fmt::Display for Forgetting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.session, self.hashes.len()) {
            (None, 0) => f.write_str("That memory was already forgotten"),
            (None, 1) => f.write_str("Forgot 1 memory"),
            (None, wordings) => write!(f, "Forgot 1 memory, which was worded in {wordings} ways"),
            (Some(_), 0) if self.kept == 0 => {
                f.write_str("That session has no memories, and recall will no longer quote it")
            }
            (Some(_), count) if self.kept == 0 => {
                write!(f, "Forgot {} from that session", memories(count))
            }
            (Some(_), count) => {
                let (forgot, kept) = (memories(count), number(self.kept));
                write!(
                    f,
                    "Forgot {forgot} from that session. Kept {kept} that another session or \
                     a note also has"
                )
            }
        }
    }
}

/// Forgets the memory with this hash or unique hash prefix, in all of its wordings, or everything
/// that the session `SOURCE:ID` holds so far.
pub fn forget(cx: &Memories, target: &str) -> Result<Forgetting> {
    let (target, records) = (target.trim(), Records::read(&*cx.notes)?);
    let is_hash = target.bytes().all(|digit| digit.is_ascii_hexdigit());
    let named = |it: &Catalog| target.contains(':') || it.session().id == target;
    let by_hash = || by_hash(cx, &records, &target.to_ascii_lowercase());
    let forgetting = match archive::find(&cx.archive, target, Path::new("")) {
        Ok(catalog) if named(&catalog) => by_session(cx, &records, &catalog),
        Err(error) if target.contains(':') => Err(error),
        _ if is_hash && target.len() >= MIN_HASH_DIGITS => by_hash(),
        _ => Err(Error::Refused(format!(
            "cannot forget {target:?}; give a memory's hash (at least {MIN_HASH_DIGITS} hex \
             digits) or a session as SOURCE:ID"
        ))),
    }?;
    Records::erase_forgotten(&*cx.notes).map(|()| forgetting)
}

fn by_hash(cx: &Memories, records: &Records, start: &str) -> Result<Forgetting> {
    let overview = search::overview(&cx.indexer, None)?;
    let mut held = gather(cx, records, &overview, |_| true)?;
    let fits = |hash: &Digest| hash.to_string().starts_with(start);
    let fitting = held.iter().map(|it| &it.said).filter(|said| fits(&said.hash));
    let mut fitting: BTreeMap<_, _> = fitting.map(|said| (said.hash, said.text.clone())).collect();
    if fitting.is_empty() && records.forgotten.hashes().any(|hash| fits(&hash)) {
        return Ok(Forgetting::default());
    }
    if fitting.is_empty() && start.len() >= MIN_SENTENCE_HASH_DIGITS {
        fitting = fallback::by_hash(cx, fits)?;
    }
    match Vec::from_iter(fitting).as_slice() {
        [] => Err(MemoryError::UnknownMemory(start.into()).into()),
        [(hash, text)] => {
            // Recall would otherwise quote a repeat that was never learned.
            held.extend(fallback::sentences(
                cx,
                &Recall::of(text),
                records,
                &overview,
                false,
                &mut None,
            )?);
            let occurrences = Recaller::new(&held, false).occurrences(*hash);
            let hashes: BTreeSet<_> =
                occurrences.iter().map(|it| it.said.hash).chain([*hash]).collect();
            let at = after(occurrences.iter().map(|it| it.said.at));
            let tombstone = Tombstone { hashes: hashes.clone(), session: None, at };
            Records::add(&*cx.notes, &MemoryRecord::Tombstone(tombstone))?;
            Ok(Forgetting { hashes: hashes.into_iter().collect(), ..Forgetting::default() })
        }
        several => {
            let hashes = several.iter().take(5).map(|(hash, _)| hash.short()).collect();
            Err(MemoryError::AmbiguousMemory { start: start.into(), hashes }.into())
        }
    }
}

fn by_session(cx: &Memories, records: &Records, catalog: &Catalog) -> Result<Forgetting> {
    let (key, overview) = (catalog.key(), search::overview(&cx.indexer, None)?);
    let held = gather(cx, records, &overview, |_| true)?;
    let (own, others): (Vec<_>, Vec<_>) = held.iter().partition(|it| it.key() == Some(key));

    // What it has said since it was last learned must not come back through a fork either.
    let viewed = search::view(&cx.indexer, catalog).or_log("read the session to forget");
    cx.task.cancel.check()?;
    let unlearned = viewed.as_ref().map(learn::said_in).unwrap_or_default();
    let unlearned = unlearned
        .iter()
        .filter(|said| !said.needs_repeat() && !records.forgotten.covers(said, key));
    let said: Vec<_> = own.iter().map(|it| &it.said).chain(unlearned).collect();

    let quoted = said.iter().map(|it| (it.entry.as_deref(), it.at));
    let steps = viewed.iter().flat_map(|it| &it.conversation.steps);
    let entries: HashSet<_> =
        steps.map(|it| (Some(it.entry.id.as_str()), it.entry.at)).chain(quoted).collect();
    let is_copy = |it: &Held| entries.contains(&(it.said.entry.as_deref(), it.said.at));
    let independent = others
        .iter()
        .filter(|it| it.is_note() || !(is_copy(it) || it.said.speaker == Speaker::Summary));
    let elsewhere: HashSet<_> = independent.map(|it| it.said.hash).collect();
    let (kept, hashes): (BTreeSet<_>, BTreeSet<_>) =
        said.iter().map(|it| it.hash).partition(|hash| elsewhere.contains(hash));

    let at = after(entries.iter().map(|(_, at)| *at));
    let tombstone = Tombstone { hashes: hashes.clone(), session: Some(key.clone()), at };
    Records::add(&*cx.notes, &MemoryRecord::Tombstone(tombstone))?;
    let (hashes, session) = (hashes.into_iter().collect(), Some(catalog.session().clone()));
    Ok(Forgetting { hashes, session, kept: kept.len() })
}

/// Now, or the latest of `times` if another clock is ahead.
pub(super) fn after(times: impl Iterator<Item = Option<Time>>) -> Time {
    times.flatten().fold(SystemTime::now().into(), Time::max)
}
