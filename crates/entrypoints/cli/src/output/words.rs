//! Numbers and times as people read them.

use session_hoarder::words;
pub use session_hoarder::words::{size, when};

/// `1 session`, `1,200 sessions`.
pub fn count(number: usize, noun: &str) -> String {
    words::count(number as u64, noun)
}

/// `revision 2`, `revisions 1-4, 7`.
pub fn revisions(numbers: &[u32]) -> String {
    let runs = numbers.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    let plural = if numbers.len() == 1 { "" } else { "s" };
    format!("revision{plural} {}", runs.collect::<Vec<_>>().join(", "))
}
