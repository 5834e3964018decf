//! Usage that an agent records only as a running total.

use hoarder_domain::conversation::Usage;
use serde::{Deserialize, Serialize};

/// What has been counted so far.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Totals {
    /// Input, output, cache reads, cache writes and reasoning.
    tokens: [u64; 5],
    cost: f64,
}

impl Totals {
    /// Takes a new total, and gives what it adds.
    pub fn raise_to(&mut self, total: Usage) -> Usage {
        let mut added = total;
        let Usage { input, output, cache_read, cache_write, reasoning, cost } = &mut added;
        let counts = [input, output, cache_read, cache_write, reasoning];
        for (count, counted) in counts.into_iter().zip(&mut self.tokens) {
            *count = count.map(|total| total.saturating_sub(*counted));
            *counted += count.unwrap_or_default();
        }
        *cost = cost.map(|total| (total - self.cost).max(0.0));
        self.cost += cost.unwrap_or_default();
        added
    }

    /// Counts output that was recorded with its reply.
    pub fn add_output(&mut self, tokens: u64) {
        self.tokens[1] += tokens;
    }

    pub fn output(&self) -> u64 {
        self.tokens[1]
    }
}

/// Usage in which `input` includes what was read from or written to a cache.
pub fn without_cached(usage: Usage) -> Usage {
    let cached = usage.cache_read.unwrap_or_default() + usage.cache_write.unwrap_or_default();
    // A provider that counts them apart can report more cached tokens than input.
    Usage { input: usage.input.map(|input| input.checked_sub(cached).unwrap_or(input)), ..usage }
}
