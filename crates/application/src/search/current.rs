//! Brings the index up to date, or builds it again, before it is read.

use crate::{
    Error, Result,
    index::{self, Indexer, PARSER, ports::IndexReader},
};

/// Updates the index if possible, and runs `read` on it. Also returns whether it is incomplete.
pub fn with_index<T: Default>(
    indexer: &Indexer,
    read: impl Fn(&dyn IndexReader) -> Result<T>,
) -> Result<(T, bool)> {
    read_index(indexer, false, read)
}

/// Like `with_index`, but `impatient` skips the update if an index exists.
pub fn read_index<T: Default>(
    indexer: &Indexer,
    impatient: bool,
    read: impl Fn(&dyn IndexReader) -> Result<T>,
) -> Result<(T, bool)> {
    match read_on_disk(indexer, impatient, &read) {
        Err(Error::IndexUnwritable(_)) => read_fallback(indexer, &read),
        answer => answer,
    }
}

fn read_on_disk<T: Default>(
    indexer: &Indexer,
    impatient: bool,
    read: impl Fn(&dyn IndexReader) -> Result<T>,
) -> Result<(T, bool)> {
    let attempt = |wanted: Wanted| {
        let Some(index) = indexer.store.reader()? else { return Ok(None) };
        let built = index.parser()?.is_some_and(|parser| parser >= PARSER);
        let is_settled = index::is_settled(&*index, indexer.task.settings.prices.stamp())?;
        let current = built && is_settled && !index::is_behind(indexer);
        let is_enough = match wanted {
            Wanted::Current => current,
            Wanted::Built => built,
            Wanted::Any => true,
        };
        if is_enough { Ok(Some((read(&*index)?, !current))) } else { Ok(None) }
    };
    match attempt(if impatient { Wanted::Any } else { Wanted::Current }) {
        Ok(Some(answer)) => return Ok(answer),
        Ok(None) if indexer.archive.catalogs.keys()?.is_empty() => {
            return Ok((T::default(), false));
        }
        Ok(None) => {}
        Err(Error::IndexCorrupt(_)) => indexer.store.reset()?,
        Err(error) => return Err(error),
    }
    // What is there can still be searched if the index is locked or the disk is full.
    let is_being_built = indexer.locks.try_lock("index").is_ok_and(|lock| lock.is_none());
    let built = if is_being_built { Ok(()) } else { index::catch_up(indexer).map(drop) };
    let is_stuck = matches!(built, Err(Error::IndexUnwritable(_)));
    let wanted = if is_stuck { Wanted::Built } else { Wanted::Any };
    let answer = match attempt(wanted) {
        // Catching up need not have touched the part that is corrupt.
        Err(Error::IndexCorrupt(_)) => {
            indexer.store.reset()?;
            index::catch_up(indexer)?;
            attempt(wanted)?
        }
        answer => answer?,
    };
    answer.map_or_else(|| built.map(|()| (T::default(), true)), Ok)
}

/// How good an index has to be.
#[derive(Clone, Copy)]
enum Wanted {
    Current,
    /// This version has once indexed everything, though revisions may have come since.
    Built,
    Any,
}

/// Indexes the whole archive in memory. A pruned session without a file cannot be read for that.
fn read_fallback<T: Default>(
    indexer: &Indexer,
    read: impl Fn(&dyn IndexReader) -> Result<T>,
) -> Result<(T, bool)> {
    tracing::warn!("the index cannot be written, so one is built in memory");
    let incomplete = !index::build_fallback(indexer)?.unread.is_empty();
    let answer = indexer.fallback.reader()?.map(|index| read(&*index)).transpose()?;
    Ok((answer.unwrap_or_default(), incomplete))
}
