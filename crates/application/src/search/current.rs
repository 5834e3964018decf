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
    let attempt = |if_current: bool| {
        let Some(index) = run.index.reader()? else { return Ok(None) };
        let current =
            index.parser()?.is_some_and(|parser| parser >= PARSER) && !index::is_behind(run);
        if if_current && !current { Ok(None) } else { Ok(Some((read(&*index)?, !current))) }
    };
    match attempt(!impatient) {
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
    let answer = match attempt(false) {
        // Catching up need not have touched the part that is corrupt.
        Err(Error::IndexCorrupt(_)) => {
            run.index.reset().and_then(|()| index::catch_up(run)).and_then(|_| attempt(false))
        }
        answer => answer,
    };
    match answer? {
        Some(answer) => Ok(answer),
        None => built.map(|()| (T::default(), true)),
    }
}
