//! Reads the times that people and agents give as `since` and `until`. One without an offset is local.

use hoarder_domain::Time;
use jiff::{
    Span, Timestamp, ToSpan, ZonedDateTime,
    civil::{Date, DateTime},
    tz::TimeZone,
};

use crate::index::ports::Period;

const EXPECTED: &str = "expected a date such as 2026-03-01 or 2026-03, an age such as 30d or 12h, \
    today, yesterday, this or last week, month or year, or all";

impl Period {
    /// The day, week, month or year that `text` names, or the instant that it does as both ends.
    /// Fails with what was expected.
    pub fn named(text: &str) -> Result<Self, &'static str> {
        // Finding the time zone takes a millisecond, and `all` is every command's default.
        match text.trim().eq_ignore_ascii_case("all") {
            true => Ok(Self::default()),
            false => parse(text, &ZonedDateTime::now()),
        }
    }

    /// The time between two instants, if there is any.
    pub fn between(since: Option<Time>, until: Option<Time>) -> Option<Self> {
        since.zip(until).is_none_or(|(since, until)| since < until).then_some(Self { since, until })
    }
}

fn parse(text: &str, now: &ZonedDateTime) -> Result<Period, &'static str> {
    let words = text.trim().to_lowercase();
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
