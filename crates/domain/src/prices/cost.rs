//! What entries cost: as their agent recorded it, or else at list price.

use std::ops::AddAssign;

use super::{Prices, Request, Speed};
use crate::{
    Time,
    conversation::{Billing, Entry, Model, Usage},
};

/// What some tokens cost, in dollars. Each token is in exactly one of the three parts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    /// The cost that agents recorded.
    pub recorded: Option<f64>,
    /// The list price of the tokens that have no recorded cost.
    pub list: Option<f64>,
    /// The tokens that have neither.
    pub unpriced_tokens: u64,
}

impl Cost {
    /// The recorded cost and the list price together, if there is either.
    pub fn total(&self) -> Option<f64> {
        sum(self.recorded, self.list)
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        (self.recorded, self.list) =
            (sum(self.recorded, other.recorded), sum(self.list, other.list));
        self.unpriced_tokens = self.unpriced_tokens.saturating_add(other.unpriced_tokens);
    }
}

fn sum(a: Option<f64>, b: Option<f64>) -> Option<f64> {
    a.into_iter().chain(b).reduce(|a, b| a + b)
}

impl Prices {
    /// What an entry cost.
    pub fn of_entry(&self, entry: &Entry) -> Cost {
        let cost = |usage| self.of_usage(entry.model(), entry.at, &usage, &entry.billing);
        entry.usage.map(cost).unwrap_or_default()
    }

    /// What one entry's usage cost. Pi records a cost of zero for a model whose rates it lacks, so
    /// zero counts as not recorded.
    pub fn of_usage(
        &self,
        model: Option<&Model>,
        at: Option<Time>,
        usage: &Usage,
        billing: &Billing,
    ) -> Cost {
        let (recorded, tokens) = (usage.cost, usage.tokens().unwrap_or(0));
        if tokens == 0 || recorded.is_some_and(|cost| cost != 0.0) {
            return Cost { recorded, ..Cost::default() };
        }
        let [input, output, cache_read, cache_write] =
            [usage.input, usage.output, usage.cache_read, usage.cache_write]
                .map(Option::unwrap_or_default);
        let list = model.and_then(|model| {
            self.cost(&Request {
                provider: model.provider.as_deref(),
                model: &model.id,
                at,
                input,
                output,
                cache_read,
                cache_write,
                cache_write_1h: billing.cache_write_1h.min(cache_write),
                context: billing.context.unwrap_or(tokens - output),
                speed: if billing.fast { Speed::Fast } else { Speed::Standard },
            })
        });
        Cost { recorded, list, unpriced_tokens: if list.is_some() { 0 } else { tokens } }
    }
}
