//! Turns Codex's running totals, which it repeats, into what each request added.

use hoarder_domain::conversation::Usage;
use serde::{Deserialize, Serialize};

use crate::sources::jsonl::Object;

type Counts = [Option<u64>; 5];

const COUNTS: [&str; 5] = [
    "input_tokens",
    "cached_input_tokens",
    "cache_write_input_tokens",
    "output_tokens",
    "reasoning_output_tokens",
];

/// The last totals.
#[derive(Default, Serialize, Deserialize)]
pub struct Meter(Option<Counts>);

impl Meter {
    /// What a `token_count` event adds. Totals that come before the model has `replied` in this file,
    /// and are more than one request's, were taken over from another.
    pub fn added_by(&mut self, info: &Object<'_>, replied: bool) -> Option<Usage> {
        let (total, last) = (counts(info, "total_token_usage")?, counts(info, "last_token_usage"));
        let before = self.0.replace(total);
        let inherited = before.is_none() && !replied && last.is_some_and(|last| last != total);
        if before == Some(total) || inherited {
            return None;
        }
        // Totals can start again from nothing or from a parent's, so their growth is second best.
        let [input, cache_read, cache_write, output, reasoning] = last.unwrap_or_else(|| {
            let before = before.filter(|before| before[0] <= total[0]).unwrap_or_default();
            std::array::from_fn(|at| Some(total[at]?.saturating_sub(before[at].unwrap_or(0))))
        });
        let cached = cache_read.unwrap_or(0) + cache_write.unwrap_or(0);
        let input = input.map(|all| all.saturating_sub(cached));
        let added = Usage { input, output, cache_read, cache_write, reasoning, cost: None };
        (added.tokens() > Some(0)).then_some(added)
    }
}

fn counts(info: &Object<'_>, key: &str) -> Option<Counts> {
    let usage = info.object(key);
    Some(COUNTS.map(|key| usage.count(key))).filter(|counts| counts.iter().any(Option::is_some))
}
