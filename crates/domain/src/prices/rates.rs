//! The price of each kind of token.

use serde::{Deserialize, Serialize};

use super::Request;

/// Dollars per million tokens.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Rates {
    pub input: f64,
    pub output: f64,
    /// Defaults to the rate for input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cache_read: Option<f64>,
    /// Defaults to the rate for input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cache_write: Option<f64>,
    /// Defaults to the rate for other cache writes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cache_write_1h: Option<f64>,
}

/// Rates come from JSON, which has no NaN.
impl Eq for Rates {}

impl Rates {
    pub(super) fn cost(&self, request: &Request<'_>) -> f64 {
        let cache_write = self.cache_write.unwrap_or(self.input);
        let kept_an_hour = request.cache_write_1h.min(request.cache_write);
        let parts = [
            (request.input, self.input),
            (request.output, self.output),
            (request.cache_read, self.cache_read.unwrap_or(self.input)),
            (request.cache_write - kept_an_hour, cache_write),
            (kept_an_hour, self.cache_write_1h.unwrap_or(cache_write)),
        ];
        parts.into_iter().map(|(tokens, rate)| tokens as f64 * rate).sum::<f64>() / 1e6
    }
}
