use std::ops::{Add, AddAssign};

use schemars::JsonSchema;
use serde::Serialize;

/// Tokens and cost. What an agent did not record is `None`, which is not the same as zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    /// Input tokens, not counting those read from a cache.
    pub input: Option<u64>,
    /// Output tokens, reasoning included.
    pub output: Option<u64>,
    /// Tokens read from a cache.
    pub cache_read: Option<u64>,
    /// Tokens written to a cache.
    pub cache_write: Option<u64>,
    /// The part of the output that was reasoning.
    pub reasoning: Option<u64>,
    /// The agent's estimate in dollars, from the rates that it was configured with.
    pub cost: Option<f64>,
}

impl Usage {
    /// All tokens, if any were recorded.
    pub fn tokens(&self) -> Option<u64> {
        let counts = [self.input, self.output, self.cache_read, self.cache_write];
        counts.into_iter().flatten().reduce(u64::saturating_add)
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        fn sum<T>(a: Option<T>, b: Option<T>, add: fn(T, T) -> T) -> Option<T> {
            a.into_iter().chain(b).reduce(add)
        }
        self.input = sum(self.input, other.input, u64::saturating_add);
        self.output = sum(self.output, other.output, u64::saturating_add);
        self.cache_read = sum(self.cache_read, other.cache_read, u64::saturating_add);
        self.cache_write = sum(self.cache_write, other.cache_write, u64::saturating_add);
        self.reasoning = sum(self.reasoning, other.reasoning, u64::saturating_add);
        self.cost = sum(self.cost, other.cost, f64::add);
    }
}

/// What a request's list price depends on, besides its model, its time and its [`Usage`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Billing {
    /// All input tokens of the request, if its usage is spread over several entries.
    pub context: Option<u64>,
    /// The part of the cache writes that is kept for an hour.
    pub cache_write_1h: u64,
    /// The request was served in a faster, more expensive tier.
    pub fast: bool,
    /// The usage repeats that of the subagent with this id, or of all the session's subagents if the
    /// id is empty. The repeat counts only until such a subagent is archived.
    pub repeats: Option<String>,
}

/// What tokens were spent on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum UsageKind {
    /// A model's reply.
    Reply,
    /// A summary of history, which names no model.
    Summary,
    /// A tool's or an extension's own call to a model.
    Other,
}

impl UsageKind {
    /// Its name in SQL and JSON.
    pub fn name(self) -> &'static str {
        ["reply", "summary", "other"][self as usize]
    }
}
