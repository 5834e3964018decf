//! Reads the times that `--since` and `--until` take. One without an offset is local.

use jiff::{
    Span, Timestamp, ToSpan, ZonedDateTime,
    civil::{Date, DateTime},
    tz::TimeZone,
};
use session_hoarder::{Error, Period, Result, Time};

const EXPECTED: &str = "expected a date such as 2026-03-01 or 2026-03, an age such as 30d or 12h, \
    today, yesterday, this or last week, month or year, or all";

/// One end of a stretch of time, or none for all time.
#[derive(Clone, Copy)]
pub struct Bound(pub Option<Time>);

/// The start of the day, week, month or year that `text` names, or the instant that it does.
pub fn parse_since(text: &str) -> Result<Bound, &'static str> {
    parse(text, &ZonedDateTime::now()).map(|period| Bound(period.since))
}

/// The end of what `text` names, so that all of it is included.
pub fn parse_until(text: &str) -> Result<Bound, &'static str> {
    parse(text, &ZonedDateTime::now()).map(|period| Bound(period.until))
}

/// The time between two bounds. Fails if there is none.
pub fn period(since: Bound, until: Option<Bound>) -> Result<Period> {
    match (since.0, until.and_then(|until| until.0)) {
        (Some(since), Some(until)) if since >= until => Err(Error::Refused(
            "the range is empty, as --since is not before --until; swap them".into(),
        )),
        (since, until) => Ok(Period { since, until }),
    }
}

fn parse(text: &str, now: &ZonedDateTime) -> Result<Period, &'static str> {
    let words = text.trim().to_lowercase();
    if words == "all" {
        return Ok(Period::default());
    }
    let zone: &TimeZone = now.time_zone();
    let local = |time: DateTime| Some(time.to_zoned_datetime(zone.clone()).ok()?.timestamp());
    let ago = || Some(now.checked_sub(text.parse::<Span>().ok()?.abs()).ok()?.timestamp());
    let (start, end) = match days(&words, now.date()) {
        Some((first, length)) => {
            (local(first.into()), first.checked_add(length).ok().and_then(|end| local(end.into())))
        }
        None => {
            let instant = text.parse().ok().or_else(ago).or_else(|| local(text.parse().ok()?));
            (instant, instant)
        }
    };
    let time = |time: Timestamp| Some(Time::from_millis(time.as_millisecond()));
    start
        .zip(end)
        .map(|(start, end)| Period { since: time(start), until: time(end) })
        .ok_or(EXPECTED)
}

/// The first day and the length of a day, a week, a month or a year. A week starts on Monday.
fn days(words: &str, today: Date) -> Option<(Date, Span)> {
    let (which, unit) = match words {
        "today" => ("this", "day"),
        "yesterday" => ("last", "day"),
        _ if words.len() == 7 && words.starts_with(|c: char| c.is_ascii_digit()) => {
            return Some((format!("{words}-01").parse().ok()?, 1.month()));
        }
        _ if words.len() <= 10
            && !words.contains('t')
            && let Ok(date) = words.parse() =>
        {
            return Some((date, 1.day()));
        }
        _ => words.split_once([' ', '-', '_'])?,
    };
    let (first, length) = match unit {
        "day" => (today, 1.day()),
        "week" => (today.saturating_sub(today.weekday().to_monday_zero_offset().days()), 1.week()),
        "month" => (today.first_of_month(), 1.month()),
        "year" => (today.first_of_year(), 1.year()),
        _ => return None,
    };
    match which {
        "this" => Some((first, length)),
        "last" => Some((first.saturating_sub(length), length)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stands_for_all_of_its_days_in_the_local_zone() {
        // A Thursday, two hours ahead of UTC.
        let now = "2026-03-12T01:00+02:00[+02:00]".parse().unwrap();
        for (text, since, until) in [
            ("today", "2026-03-11T22", "2026-03-12T22"),
            ("Yesterday", "2026-03-10T22", "2026-03-11T22"),
            ("this week", "2026-03-08T22", "2026-03-15T22"),
            ("last week", "2026-03-01T22", "2026-03-08T22"),
            ("last-month", "2026-01-31T22", "2026-02-28T22"),
            ("last year", "2024-12-31T22", "2025-12-31T22"),
            ("2026-01-05", "2026-01-04T22", "2026-01-05T22"),
            ("2026-01", "2025-12-31T22", "2026-01-31T22"),
            ("2026-01-05 10:00", "2026-01-05T08", "2026-01-05T08"),
            ("2026-01-05T10:00Z", "2026-01-05T10", "2026-01-05T10"),
            ("2d", "2026-03-09T23", "2026-03-09T23"),
            ("3 days ago", "2026-03-08T23", "2026-03-08T23"),
        ] {
            let hour = |time: &str| format!("{time}:00Z").parse().ok();
            assert_eq!(
                parse(text, &now),
                Ok(Period { since: hour(since), until: hour(until) }),
                "{text}"
            );
        }
        for text in ["next week", "2026-13", "2026-02-30", "soon", ""] {
            assert_eq!(parse(text, &now), Err(EXPECTED), "{text}");
        }
    }
}
