//! Numbers and times as people read them.

use hoarder_domain::{Time, prices::Cost};
use jiff::{Timestamp, tz::TimeZone};

/// `1 session`, `1,200 sessions`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

fn grouped(number: u64) -> String {
    let digits = number.to_string().into_bytes();
    digits.rchunks(3).rev().map(String::from_utf8_lossy).collect::<Vec<_>>().join(",")
}

/// `2.4 MB`.
pub fn size(bytes: u64) -> String {
    bytesize::ByteSize(bytes).display().si().to_string()
}

/// `1,200`.
pub fn number(number: usize) -> String {
    grouped(number as u64)
}

/// To the minute, in the local time zone.
pub fn when(time: Time) -> String {
    let local = Timestamp::from(time).to_zoned_datetime(TimeZone::system());
    local.strftime("%Y-%m-%d %H:%M").to_string()
}

/// `1 memory`, `1,200 memories`.
pub fn memories(count: usize) -> String {
    format!("{} {}", number(count), if count == 1 { "memory" } else { "memories" })
}

/// A cost to the cent, or to four decimals if it is below $0.10.
pub fn dollars(cost: f64) -> String {
    if cost > 0.0 && cost < 0.1 { format!("${cost:.4}") } else { format!("${cost:.2}") }
}

/// A cost, marked if it lacks tokens that have no price. `None` if nothing is known.
pub fn cost(cost: &Cost) -> Option<String> {
    match (cost.total(), cost.unpriced_tokens) {
        (total, 0) => total.map(dollars),
        (Some(total), _) if total > 0.0 => Some(dollars(total) + "+"),
        _ => Some("no price".into()),
    }
}

/// Where a cost comes from, and what it lacks.
pub fn cost_basis(cost: &Cost) -> String {
    let priced = match (cost.recorded.filter(|it| *it != 0.0), cost.list) {
        (Some(recorded), Some(list)) => Some(format!(
            "{} as the agents estimated it, and {} at list price",
            dollars(recorded),
            dollars(list)
        )),
        (Some(_), None) => Some("the agent's own estimate".into()),
        (None, Some(_)) => Some("at list price".into()),
        (None, None) => None,
    };
    let unpriced = Some(cost.unpriced_tokens).filter(|tokens| *tokens > 0);
    let unpriced = unpriced.map(|tokens| format!("no price for {}", count(tokens, "token")));
    priced.into_iter().chain(unpriced).collect::<Vec<_>>().join("; ")
}
