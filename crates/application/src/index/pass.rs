//! Brings one session, or all of them, up to date in the index.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use hoarder_domain::{
    Digest, Time,
    archive::{Catalog, CatalogKey, Change, Provider},
};
use itertools::{Either, Itertools};

use super::{
    Indexer, PARSER, links,
    ports::{IndexReader, IndexWriter, Watermark},
    progress,
    queue::{Next, Queue},
    session::{self, Indexed, Mode},
};
use crate::{
    Error, Lock, Result,
    archive::{Archive, Checkpoint, Warning},
    locked,
    sources::LineProblem,
};

/// How long an idle reader waits before it commits, which lets other processes write.
const IDLE: Duration = Duration::from_millis(50);

/// SQLite has one writer, and this many readers keep it busy. Storing sessions comes first, so until
/// that is done only a machine with cores to spare has readers.
const READERS: usize = 3;

/// What indexing did.
#[derive(Debug, Default)]
pub struct IndexReport {
    /// How many sessions had something added.
    pub sessions: usize,
    /// How many kept their rows in a rebuild, as they cannot be read without a download.
    pub kept: usize,
    /// What is wrong in the lines that were read.
    pub problems: Vec<(CatalogKey, LineProblem)>,
    /// The sessions that could not be wholly read, and why. They keep any rows that they had.
    pub unread: Vec<(CatalogKey, Error)>,
}

/// Which sessions to read again. The default is all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rebuild {
    /// Only this source's.
    pub provider: Option<Provider>,
    /// Only those last written at or after this time.
    pub since: Option<Time>,
}

/// The one writer of a pass, which its reader threads share.
pub struct SharedWriter(Mutex<Box<dyn IndexWriter>>);

impl SharedWriter {
    fn open(indexer: &Indexer) -> Result<Self> {
        Ok(Self(Mutex::new(indexer.store.writer(&indexer.task.cancel)?)))
    }

    pub fn with<T>(&self, work: impl FnOnce(&mut dyn IndexWriter) -> T) -> T {
        work(&mut **locked(&self.0))
    }
}

/// Indexes what a checkpoint of the file at `path` has added.
pub fn update(indexer: &Indexer, key: &CatalogKey, path: &Path) -> Result<IndexReport> {
    let _span = tracing::debug_span!("index").entered();
    let result = SharedWriter::open(indexer).and_then(|shared| {
        let mut report = IndexReport::default();
        let catalog = indexer.archive.catalog(key)?;
        let indexed = index_unless_purged(indexer, &shared, &catalog, Some(path), Mode::Update);
        report.add(indexer, key, indexed)?;
        settle(indexer, &shared)?;
        shared.with(|writer| writer.commit())?;
        let read =
            |(own, number): &(CatalogKey, u32)| own == key && *number <= catalog.head().number;
        mark_indexed(indexer, indexer.archive.new_revisions.all().into_iter().filter(read));
        Ok(report)
    });
    if let Err(error) = &result {
        error.log("index a checkpoint");
        indexer.store.set_behind(true);
    }
    result
}

/// Whether the index has its links, and the list prices with this stamp.
pub fn is_settled(index: &dyn IndexReader, prices: i64) -> Result<bool> {
    Ok(index.prices()? == Some(prices) && index.is_linked()?)
}

/// Updates the links and the list prices without reading any session.
pub fn settle_alone(indexer: &Indexer) -> Result<()> {
    let shared = SharedWriter::open(indexer)?;
    settle(indexer, &shared)?;
    shared.with(|writer| writer.commit())
}

/// Updates what depends on other sessions, or on the settings.
fn settle(indexer: &Indexer, shared: &SharedWriter) -> Result<()> {
    shared.with(|writer| writer.reprice(&indexer.task.settings.prices))?;
    links::update(&indexer.archive, shared)
}

fn index_unless_purged(
    indexer: &Indexer,
    shared: &SharedWriter,
    catalog: &Catalog,
    path: Option<&Path>,
    mode: Mode,
) -> Result<Indexed> {
    let (purges, key) = (&indexer.archive.purges, catalog.key());
    // The fallback stores nothing that a purge must erase, and its disk cannot take a lock file.
    let lock = match Arc::ptr_eq(&indexer.store, &indexer.fallback) {
        true => (!purges.is_purged(key)?).then(|| Box::new(()) as Lock),
        false => purges.unless_purged(key)?,
    };
    let Some(_lock) = lock else { return Ok(Indexed::default()) };
    session::index(&indexer.archive, shared, catalog, path, mode)
}

/// Whether the archive may have something that the index lacks.
pub fn is_behind(indexer: &Indexer) -> bool {
    indexer.store.is_behind() || pending(indexer).next().is_some()
}

/// The sessions whose files were rewritten after they were indexed, so that their rows may have
/// text that has been removed.
pub fn rewritten_since(archive: &Archive) -> impl Iterator<Item = CatalogKey> {
    let is_rewritten = |(key, number): &(CatalogKey, u32)| {
        archive.catalog(key).is_ok_and(|catalog| {
            let mut later = catalog.revisions().iter().filter(|it| it.number >= *number);
            later.any(|revision| matches!(revision.change, Change::Rewritten(_)))
        })
    };
    archive.new_revisions.all().into_iter().filter(is_rewritten).map(|(key, _)| key)
}

/// Revisions waiting to be indexed. Each is recorded before its commit, which may never happen.
fn pending(indexer: &Indexer) -> impl Iterator<Item = (CatalogKey, u32)> {
    let committed = |(key, number): &(_, u32)| {
        indexer.archive.catalog(key).is_ok_and(|catalog| catalog.head().number >= *number)
    };
    indexer.archive.new_revisions.all().into_iter().filter(committed)
}

fn mark_indexed(indexer: &Indexer, revisions: impl IntoIterator<Item = (CatalogKey, u32)>) {
    for (key, number) in revisions {
        indexer.archive.new_revisions.set(&key, number, false);
    }
}

/// Indexes a finished checkpoint, and adds to its warnings what was wrong.
pub fn record(indexer: &Indexer, checkpoint: &mut Checkpoint) {
    let Some(saved) = checkpoint.saved() else { return };
    match update(indexer, &saved.key, &checkpoint.path) {
        Ok(report) => {
            let problems = report.problems.into_iter();
            checkpoint.warnings.extend(problems.map(|(_, problem)| Warning::Line(problem)));
        }
        Err(error) => checkpoint.warnings.push(Warning::Index(error.to_string())),
    }
}

/// Indexes whatever the archive has and the index lacks.
pub fn catch_up(indexer: &Indexer) -> Result<IndexReport> {
    index_during(indexer, |_| ()).1
}

/// Indexes the whole archive in memory. What the real index lacks stays pending.
pub fn build_fallback(indexer: &Indexer) -> Result<IndexReport> {
    let in_memory = Indexer { store: indexer.fallback.clone(), ..indexer.clone() };
    Pass::new(&in_memory, &HashSet::new()).finish(&[])
}

/// Rebuilds sessions' rows from the archive alone. Searches can run meanwhile.
pub fn rebuild(indexer: &Indexer, which: &Rebuild) -> Result<IndexReport> {
    let _lock = indexer.locks.try_lock("index")?;
    let check = |key: &CatalogKey| {
        let catalog = indexer.archive.catalog(key).ok()?;
        let wanted = which.provider.as_ref().is_none_or(|it| *it == catalog.session().provider)
            && which.since.is_none_or(|since| catalog.current().modified_at >= since);
        wanted.then(|| match progress::check_readable(&indexer.archive, &catalog) {
            Ok(()) => Either::Left(key.clone()),
            Err(error) => Either::Right((key.clone(), error)),
        })
    };
    let checked = indexer.task.each_on_two_threads(&indexer.archive.keys()?, check)?;
    let (chosen, mut kept): (HashSet<_>, BTreeMap<_, _>) =
        checked.into_iter().flatten().partition_map(|either| either);
    indexer.store.set_behind(true);
    if *which == Rebuild::default() && kept.is_empty() {
        indexer.store.reset()?;
    }
    let mut report = reset_if_corrupt(indexer, &chosen, pass(indexer, &chosen, |_| ()).1)?;
    for (key, _) in &report.unread {
        kept.remove(key);
    }
    for (key, error) in kept {
        match error {
            Error::ObjectRemote { .. } => report.kept += 1,
            error => report.unread.push((key, error)),
        }
    }
    Ok(report)
}

/// Runs `work` while indexing each session that it announces, and then indexes all the others.
/// `work` never waits for the index.
pub fn index_during<T>(
    indexer: &Indexer,
    work: impl FnOnce(Announce<'_>) -> T,
) -> (T, Result<IndexReport>) {
    let _lock = indexer.locks.try_lock("index");
    let (result, indexed) = pass(indexer, &HashSet::new(), work);
    (result, reset_if_corrupt(indexer, &HashSet::new(), indexed))
}

/// Reports a session that has a new revision, and its file.
pub type Announce<'a> = &'a (dyn Fn(CatalogKey, PathBuf) + Sync);

/// If a pass found the index corrupt, empties it and makes another. Records whether it is behind.
fn reset_if_corrupt(
    indexer: &Indexer,
    from_scratch: &HashSet<CatalogKey>,
    mut result: Result<IndexReport>,
) -> Result<IndexReport> {
    if matches!(result, Err(Error::IndexCorrupt(_))) {
        tracing::warn!("the index is corrupt, and is being rebuilt");
        result = indexer.store.reset().and_then(|()| pass(indexer, from_scratch, |_| ()).1);
    }
    indexer.store.set_behind(result.is_err());
    result.inspect_err(|error| error.log("update the index"))
}

fn pass<T>(
    indexer: &Indexer,
    from_scratch: &HashSet<CatalogKey>,
    work: impl FnOnce(Announce<'_>) -> T,
) -> (T, Result<IndexReport>) {
    let _span = tracing::debug_span!("index_all").entered();
    let pass = Pass::new(indexer, from_scratch);
    let queue = Queue::default();
    let flagged = AtomicBool::new(false);
    let result = thread::scope(|scope| {
        let _open = queue.open();
        let readers = READERS.min(indexer.task.workers);
        let early = match indexer.task.workers {
            // In the background, a search is to find sessions as they are stored.
            1 => 1,
            workers => (workers / 5).min(readers),
        };
        let start = |count| (0..count).for_each(|_| drop(scope.spawn(|| pass.serve(&queue))));
        start(early);
        let result = work(&|key, path| {
            // If this process dies, the next search must know to catch up.
            if !flagged.swap(true, Ordering::Relaxed) {
                indexer.store.set_behind(true);
            }
            queue.push(key, path);
        });
        start(readers - early);
        result
    });
    // Revisions committed after this point may be missed by this pass, so they stay pending.
    let pending: Vec<_> = pending(indexer).collect();
    (result, pass.finish(&pending).inspect(|_| mark_indexed(indexer, pending)))
}

struct Pass<'a> {
    indexer: &'a Indexer,
    from_scratch: &'a HashSet<CatalogKey>,
    /// Opened on first use, so that an empty archive gets no index.
    shared: Mutex<Option<Arc<SharedWriter>>>,
    report: Mutex<IndexReport>,
    /// What ended the pass.
    failure: Mutex<Option<Error>>,
}

impl<'a> Pass<'a> {
    fn new(indexer: &'a Indexer, from_scratch: &'a HashSet<CatalogKey>) -> Self {
        let (shared, report, failure) = Default::default();
        Self { indexer, from_scratch, shared, report, failure }
    }

    fn shared(&self) -> Result<Arc<SharedWriter>> {
        let mut shared = locked(&self.shared);
        if let Some(open) = &*shared {
            return Ok(Arc::clone(open));
        }
        let open = Arc::new(SharedWriter::open(self.indexer)?);
        *shared = Some(Arc::clone(&open));
        Ok(open)
    }

    fn serve(&self, queue: &Queue) {
        loop {
            match queue.next(IDLE) {
                Next::Session(key, path) => self.attempt(|| self.session(&key, Some(&path), None)),
                Next::Idle => {
                    let shared = locked(&self.shared).clone();
                    self.attempt(|| shared.map_or(Ok(()), |it| it.with(|writer| writer.commit())));
                }
                Next::Closed => return,
            }
        }
    }

    /// After one failure of the index, nothing more is tried.
    fn attempt(&self, step: impl FnOnce() -> Result<()>) {
        let failed = locked(&self.failure).is_some();
        if !failed && let Err(error) = self.indexer.task.cancel.check().and_then(|()| step()) {
            locked(&self.failure).get_or_insert(error);
        }
    }

    /// Whether a session's rows can stay, given its newest revision.
    fn is_current(
        &self,
        key: &CatalogKey,
        mark: Option<&Watermark>,
        head: Option<(u32, Digest)>,
    ) -> bool {
        mark.is_some_and(|mark| mark.head == head && mark.parser >= PARSER)
            && !self.from_scratch.contains(key)
    }

    fn session(
        &self,
        key: &CatalogKey,
        path: Option<&Path>,
        mark: Option<&Watermark>,
    ) -> Result<()> {
        let from_scratch = self.from_scratch.contains(key);
        let indexed = self.indexer.archive.catalog(key).and_then(|catalog| {
            let is_current = self.is_current(key, mark, progress::mark(&catalog).head);
            // A session with several files is read once, in `finish`, when all have arrived.
            if is_current || (path.is_some() && catalog.ends().len() > 1) {
                return Ok(Indexed::default());
            }
            let mode = match (from_scratch, path, catalog.revisions()) {
                (true, ..) => Mode::FromScratch,
                (_, Some(_), [_]) => Mode::First,
                _ => Mode::Update,
            };
            index_unless_purged(self.indexer, &*self.shared()?, &catalog, path, mode)
        });
        let mut report = locked(&self.report);
        // Drop the problems of a fork that was first read before its ancestor arrived.
        if mark.is_some_and(|mark| mark.parser == 0)
            && indexed.as_ref().is_ok_and(|done| done.changed)
        {
            report.problems.retain(|(own, _)| own != key);
        }
        report.add(self.indexer, key, indexed)
    }

    /// Those of `keys` whose catalogs have to be read, each with its mark. It takes the marks of all
    /// `keys` out of `marks`.
    ///
    /// An import has seen the catalogs of the unchanged files, and noted their heads. Such a head
    /// shows that the rows are current, unless a `pending` revision may have come after it.
    fn due(
        &self,
        keys: Vec<CatalogKey>,
        marks: &mut HashMap<CatalogKey, Watermark>,
        pending: &[(CatalogKey, u32)],
    ) -> Vec<(CatalogKey, Option<Watermark>)> {
        let mut heads = self.indexer.archive.take_heads();
        for (key, _) in pending {
            heads.remove(key);
        }
        let mut due = Vec::new();
        for key in keys {
            let (mark, head) = (marks.remove(&key), heads.get(&key).copied());
            if head.is_none() || !self.is_current(&key, mark.as_ref(), head) {
                due.push((key, mark));
            }
        }
        due
    }

    /// Indexes the sessions that were not announced. `pending` are the revisions known to be new.
    fn finish(self, pending: &[(CatalogKey, u32)]) -> Result<IndexReport> {
        self.attempt(|| {
            let keys = self.indexer.archive.keys()?;
            if keys.is_empty() && self.indexer.store.bytes() == 0 {
                return Ok(());
            }
            let shared = self.shared()?;
            let mut marks: HashMap<_, _> = shared.with(|writer| writer.marks())?;
            locked(&self.report).unread.clear();
            let due = self.due(keys, &mut marks, pending);
            let one = |(key, mark): &(CatalogKey, Option<Watermark>)| {
                self.attempt(|| self.session(key, None, mark.as_ref()));
            };
            self.indexer.task.each_on_two_threads(&due, one)?;

            // The marks that are left have no catalog, unless another process has just added it.
            if !marks.is_empty() {
                self.indexer.archive.keys()?.iter().for_each(|key| _ = marks.remove(key));
            }
            shared.with(|writer| marks.keys().try_for_each(|key| writer.remove(key)))?;
            settle(self.indexer, &shared)?;
            shared.with(|writer| {
                if locked(&self.failure).is_none() {
                    writer.finish_pass(PARSER)?;
                }
                writer.commit()
            })
        });
        locked(&self.failure).take().map_or(Ok(()), Err)?;
        Ok(std::mem::take(&mut *locked(&self.report)))
    }
}

impl IndexReport {
    /// Records a session's result. An error of the index itself is returned.
    fn add(&mut self, indexer: &Indexer, key: &CatalogKey, indexed: Result<Indexed>) -> Result<()> {
        match indexed {
            Ok(Indexed { changed, problems, lacks_ancestor, unread }) => {
                if lacks_ancestor {
                    indexer.store.set_behind(true);
                }
                self.sessions += usize::from(changed);
                self.problems.extend(problems.into_iter().map(|problem| (key.clone(), problem)));
                self.unread.extend(unread.map(|error| (key.clone(), error)));
            }
            Err(error) if error.is_of_index() || matches!(error, Error::Cancelled) => {
                return Err(error);
            }
            Err(error) => self.unread.push((key.clone(), error)),
        }
        Ok(())
    }
}
