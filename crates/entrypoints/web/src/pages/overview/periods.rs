//! Cuts a stretch of time into as many columns as a chart can show.

use jiff::{ToSpan, civil::Date};
use session_hoarder::{Activity, Totals};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Period {
    Day,
    Week,
    Month,
    Year,
}

pub struct Timeline {
    pub period: Period,
    /// Each period, even an empty one, by its first day within the range.
    pub columns: Vec<(Date, Totals)>,
    /// What has no date, or one after today.
    pub outside: Option<Totals>,
}

impl Timeline {
    pub fn of(activity: &Activity, first: Date, today: Date) -> Self {
        let period = match (today - first).get_days() {
            ..120 => Period::Day,
            120..730 => Period::Week,
            730..3650 => Period::Month,
            _ => Period::Year,
        };
        let start = |day| period.start(day).max(first);
        let mut totals =
            activity.by_period(|day| day.parse().ok().filter(|day| *day <= today).map(start));
        let days = first.series(1.day()).take_while(|day| *day <= today);
        let starts = days.filter(|day| start(*day) == *day);
        let columns =
            starts.map(|day| (day, totals.remove(&Some(day)).unwrap_or_default())).collect();
        Self { period, columns, outside: totals.remove(&None) }
    }
}

impl Period {
    fn start(self, day: Date) -> Date {
        match self {
            Self::Day => day,
            Self::Week => day.saturating_sub(day.weekday().to_monday_zero_offset().days()),
            Self::Month => day.first_of_month(),
            Self::Year => day.first_of_year(),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Day => "day",
            Self::Week => "week",
            Self::Month => "month",
            Self::Year => "year",
        }
    }

    /// The period that begins on `day`, in full.
    pub fn label(self, day: Date) -> String {
        let format = match self {
            Self::Day => "%a, %b %-d, %Y",
            Self::Week => "Week of %b %-d, %Y",
            Self::Month => "%B %Y",
            Self::Year => "%Y",
        };
        day.strftime(format).to_string()
    }

    /// The same on an axis.
    pub fn tick(self, day: Date) -> String {
        let format = match self {
            Self::Day => "%b %-d",
            Self::Week => "%b %-d, ’%y",
            Self::Month => "%b %Y",
            Self::Year => "%Y",
        };
        day.strftime(format).to_string()
    }
}
