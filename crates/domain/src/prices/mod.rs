//! What tokens cost at list price, by the shipped table and the user's own prices.

mod cost;
mod name;
mod own;
mod rates;
mod table;

use std::sync::Arc;

pub use cost::Cost;
use name::Name;
pub use name::{model_key, without_date};
pub(crate) use own::OwnPrices;
pub(crate) use rates::Rates;

use crate::{Digest, Time};

/// Increase this when a change to this module changes the cost of any request.
const RULE: u32 = 1;

/// One request to a model, or a part of one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    /// Who served it, as the agent recorded that.
    pub provider: Option<&'a str>,
    /// The model, as the agent recorded it.
    pub model: &'a str,
    /// When it was made. If unknown, the price on the table's date applies.
    pub at: Option<Time>,
    /// Input tokens that were neither read from a cache nor written to one.
    pub input: u64,
    /// Output tokens, reasoning included.
    pub output: u64,
    /// Tokens read from a cache.
    pub cache_read: u64,
    /// Tokens written to a cache, however long they are kept.
    pub cache_write: u64,
    /// The part of `cache_write` that is kept for an hour.
    pub cache_write_1h: u64,
    /// All input tokens of the whole request, which picks the long-context tier.
    pub context: u64,
    /// How fast it was served.
    pub speed: Speed,
}

/// How fast a request was served.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Speed {
    /// At the usual price.
    #[default]
    Standard,
    /// In Anthropic's fast mode or OpenAI's priority tier. A model that has no fast price costs the
    /// same as usual.
    Fast,
}

/// The shipped table of list prices, and the user's own prices, which win over it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Prices {
    own: Arc<OwnPrices>,
}

impl Prices {
    pub(crate) fn new(own: OwnPrices) -> Self {
        Self { own: Arc::new(own) }
    }

    pub(crate) fn own(&self) -> &OwnPrices {
        &self.own
    }

    /// What `request` costs in dollars, or `None` if its model is unknown or was run locally.
    pub fn cost(&self, request: &Request<'_>) -> Option<f64> {
        let name = Name::new(request.provider, request.model);
        match self.own.find(&name) {
            Some(rates) => Some(rates.cost(request)),
            None if name.is_local() => None,
            None => table::find(&name)?.cost(request),
        }
    }

    /// A number that changes whenever the cost of a request could change.
    pub fn stamp(&self) -> i64 {
        Digest::of(format!("{RULE} {} {}", table::digest(), self.own.json())).number()
    }

    /// The day on which the table's price list was fetched, as `2026-01-02`.
    pub fn date() -> &'static str {
        table::date()
    }
}
