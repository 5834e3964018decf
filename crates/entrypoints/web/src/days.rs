//! The time filter that the list and the charts share, so that their figures agree.

use jiff::{ToSpan, ZonedDateTime, civil::Date, tz::TimeZone};
use session_hoarder::Time;

/// A number of whole local days, of which today is the last.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Days(pub u16);

impl Days {
    /// `None` stands for all time.
    pub fn parse(text: &str) -> Option<Self> {
        text.parse().ok().filter(|days| *days > 0).map(Self)
    }

    pub fn first(self) -> Date {
        ZonedDateTime::now().date().saturating_sub((i32::from(self.0) - 1).days())
    }

    /// The start of the first.
    pub fn start(self) -> Time {
        let start = self.first().to_zoned_datetime(TimeZone::system());
        Time::from_millis(start.map_or(0, |start| start.timestamp().as_millisecond()))
    }
}
