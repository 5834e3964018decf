//! Counts each reply once, although every one of its lines has its usage so far.

use hoarder_domain::conversation::Usage;
use serde::{Deserialize, Serialize};

use crate::sources::jsonl::{Object, Recent, cost};

const COUNTS: [&str; 4] =
    ["input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];

/// What has been counted for the last replies, whose lines may be interleaved.
#[derive(Default, Serialize, Deserialize)]
pub struct Meter(Recent<Counted, 64>);

#[derive(Default, Serialize, Deserialize)]
struct Counted {
    tokens: [u64; 4],
    has_cost: bool,
}

impl Meter {
    /// Whether an earlier line was of the same reply.
    pub fn has_seen(&self, message: &Object<'_>) -> bool {
        message.name("id").is_some_and(|id| self.0.get(&id).is_some())
    }

    /// What a line adds to the earlier lines of its reply.
    pub fn added_by(&mut self, line: &Object<'_>, message: &Object<'_>) -> Option<Usage> {
        let (id, usage) = (message.name("id"), message.object("usage"));
        let mut counted = id.as_ref().and_then(|id| self.0.take(id)).unwrap_or_default();
        let [input, output, cache_read, cache_write] = std::array::from_fn(|at| {
            let added = usage.count(COUNTS[at])?.saturating_sub(counted.tokens[at]);
            counted.tokens[at] += added;
            Some(added)
        });
        // Only early versions recorded a cost.
        let cost = cost(line.raw("costUSD")).filter(|_| !counted.has_cost);
        counted.has_cost |= cost.is_some();
        if let Some(id) = id {
            self.0.put(id, counted);
        }
        let added = Usage { input, output, cache_read, cache_write, reasoning: None, cost };
        (added.tokens() > Some(0) || cost.is_some()).then_some(added)
    }
}
