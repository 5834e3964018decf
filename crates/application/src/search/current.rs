//! Brings the index up to date, or builds it again, before it is read.

use crate::{
    Error, Result,
    archive::Run,
    index::{self, PARSER, ports::IndexReader},
};

/// What `read` makes of an index that is as current as it can be made, and whether that is incomplete.
pub fn with_index<T: Default>(
    run: &Run,
    read: impl Fn(&dyn IndexReader) -> Result<T>,
) -> Result<(T, bool)> {
    read_index(run, false, read)
}

/// The same, but an `impatient` reader takes the index as it is, if there is one.
pub fn read_index<T: Default>(
    run: &Run,
    impatient: bool,
    read: impl Fn(&dyn IndexReader) -> Result<T>,
) -> Result<(T, bool)> {
    match read_own(run, impatient, &read) {
        Err(Error::IndexUnwritable(_)) => read_spare(run, &read),
        answer => answer,
    }
}

fn read_own<T: Default>(
    run: &Run,
    impatient: bool,
    read: impl Fn(&dyn IndexReader) -> Result<T>,
) -> Result<(T, bool)> {
    let attempt = |wanted: Wanted| {
        let Some(index) = run.index.reader()? else { return Ok(None) };
        let built = index.parser()?.is_some_and(|parser| parser >= PARSER);
        let current = built && !index::is_behind(run);
        let will_do = match wanted {
            Wanted::Current => current,
            Wanted::Built => built,
            Wanted::Any => true,
        };
        if will_do { Ok(Some((read(&*index)?, !current))) } else { Ok(None) }
    };
    match attempt(if impatient { Wanted::Any } else { Wanted::Current }) {
        Ok(Some(answer)) => return Ok(answer),
        Ok(None) if run.catalogs.keys()?.is_empty() => return Ok((T::default(), false)),
        Ok(None) => {}
        Err(Error::IndexCorrupt(_)) => run.index.reset()?,
        Err(error) => return Err(error),
    }
    // What is there can still be searched if the index is locked or the disk is full.
    let built = if run.turns.try_take("index").is_ok_and(|turn| turn.is_none()) {
        Ok(())
    } else {
        index::catch_up(run).map(drop)
    };
    let is_stuck = matches!(built, Err(Error::IndexUnwritable(_)));
    let wanted = if is_stuck { Wanted::Built } else { Wanted::Any };
    let answer = match attempt(wanted) {
        // Catching up need not have touched the part that is corrupt.
        Err(Error::IndexCorrupt(_)) => {
            run.index.reset().and_then(|()| index::catch_up(run)).and_then(|_| attempt(wanted))
        }
        answer => answer,
    };
    match answer? {
        Some(answer) => Ok(answer),
        None => built.map(|()| (T::default(), true)),
    }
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
fn read_spare<T: Default>(
    run: &Run,
    read: impl Fn(&dyn IndexReader) -> Result<T>,
) -> Result<(T, bool)> {
    let run = run.on_spare_index()?;
    let incomplete = !index::catch_up(&run)?.unread.is_empty();
    let answer = run.index.reader()?.map(|index| read(&*index)).transpose()?;
    Ok((answer.unwrap_or_default(), incomplete))
}
