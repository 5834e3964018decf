use std::{
    fmt,
    str::FromStr,
    time::{Duration, SystemTime},
};

use jiff::{Timestamp, ToSpan, civil::Date};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An instant to the millisecond, written in UTC as `2026-01-02T03:04:05.678Z`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(try_from = "String", into = "String")]
pub struct Time(i64);

impl Time {
    /// The end of the year 8999, which keeps a file's absurd date within four digits.
    const LATEST: i64 = 221_845_391_999_999;

    /// The instant `millis` after the Unix epoch, clamped to the years 1970 to 8999.
    pub fn from_millis(millis: i64) -> Self {
        Self(millis.clamp(0, Self::LATEST))
    }

    /// Milliseconds since the Unix epoch.
    pub fn millis(self) -> i64 {
        self.0
    }
}

/// The date of the Monday that starts a date's week. Both are written as `2026-01-02`.
pub fn monday_of(date: &str) -> Option<String> {
    let date: Date = date.parse().ok()?;
    Some(date.saturating_sub(date.weekday().to_monday_zero_offset().days()).to_string())
}

impl From<SystemTime> for Time {
    fn from(time: SystemTime) -> Self {
        let since_epoch = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Self::from_millis(since_epoch.as_millis().try_into().unwrap_or(i64::MAX))
    }
}

impl From<Time> for SystemTime {
    fn from(time: Time) -> Self {
        Self::UNIX_EPOCH + Duration::from_millis(time.0.unsigned_abs())
    }
}

impl From<Time> for Timestamp {
    fn from(time: Time) -> Self {
        Self::from_millisecond(time.0).expect("a Time is clamped to Timestamp's range")
    }
}

impl FromStr for Time {
    type Err = jiff::Error;

    fn from_str(text: &str) -> Result<Self, jiff::Error> {
        Ok(Self::from_millis(text.parse::<Timestamp>()?.as_millisecond()))
    }
}

impl TryFrom<String> for Time {
    type Error = jiff::Error;

    fn try_from(text: String) -> Result<Self, jiff::Error> {
        text.parse()
    }
}

impl From<Time> for String {
    fn from(time: Time) -> Self {
        time.to_string()
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3}", Timestamp::from(*self))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_time_is_written_with_three_fraction_digits_and_reads_back() {
        assert_eq!(Time::from_millis(1000).to_string(), "1970-01-01T00:00:01.000Z");
        for millis in [i64::MIN, 1_798_750_249_280, i64::MAX] {
            let time = Time::from_millis(millis);
            assert_eq!(time.to_string().parse::<Time>().unwrap(), time);
        }
    }
}
