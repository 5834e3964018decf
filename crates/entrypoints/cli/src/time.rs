//! The values of `--since` and `--until`.

use session_hoarder::{Error, Period, Result, Time};

/// One end of a stretch of time, or none for all time.
#[derive(Clone, Copy)]
pub struct Bound(pub Option<Time>);

/// The start of the day, week, month or year that `text` names, or the instant that it does.
pub fn parse_since(text: &str) -> Result<Bound, &'static str> {
    Period::named(text).map(|period| Bound(period.since))
}

/// The end of what `text` names, so that all of it is included.
pub fn parse_until(text: &str) -> Result<Bound, &'static str> {
    Period::named(text).map(|period| Bound(period.until))
}

/// The time between two bounds. Fails if there is none.
pub fn period(since: Bound, until: Option<Bound>) -> Result<Period> {
    Period::between(since.0, until.and_then(|until| until.0)).ok_or_else(|| {
        Error::Refused("the range is empty, as --since is not before --until; swap them".into())
    })
}
