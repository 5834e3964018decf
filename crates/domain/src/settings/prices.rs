//! The user's own prices for models.

use serde_json::Value;

use super::{Effect, keys::Keys};
use crate::prices::{OwnPrices, Prices, Rates};

const RATES: [&str; 5] = ["input", "output", "cacheRead", "cacheWrite", "cacheWrite1h"];
/// A dollar a token. It keeps every sum finite.
const MAX_RATE: f64 = 1e6;

/// Takes the key `prices`. A model with any fault is left out, so that it gets no wrong price.
pub(super) fn take(keys: &mut Keys<'_>) -> Prices {
    keys.effect = Effect::Ignored;
    let mut own = OwnPrices::default();
    for (model, value) in models(keys) {
        match rates(&model, &value) {
            Ok(rates) => own.insert(&model, rates),
            Err(fault) => keys.report(&format!("prices.{model}"), Effect::Ignored, &fault),
        }
    }
    Prices::new(own)
}

/// Takes the object under `prices`, as it was written.
pub(super) fn models(keys: &mut Keys<'_>) -> serde_json::Map<String, Value> {
    let rule = r#"an object such as {"my-model": {"input": 3, "output": 15}}"#;
    keys.take("prices", rule, |value| serde_json::from_value(value).ok()).unwrap_or_default()
}

fn rates(model: &str, value: &Value) -> Result<Rates, String> {
    if model.trim().is_empty() || model.ends_with('/') {
        return Err("must name a model".into());
    }
    let given = value
        .as_object()
        .ok_or(r#"must be dollars per million tokens, such as {"input": 3, "output": 15}"#)?;
    if let Some(unknown) = given.keys().find(|key| !RATES.contains(&key.as_str())) {
        return Err(format!("has an unknown key {unknown:?} (the keys are {})", RATES.join(", ")));
    }
    let [input, output, cache_read, cache_write, cache_write_1h] = RATES.map(|key| {
        let fault = || format!("must have a number from 0 to {MAX_RATE} as its {key:?}");
        given.get(key).map(|value| rate(value).ok_or_else(fault)).transpose()
    });
    Ok(Rates {
        input: input?.ok_or(r#"has no "input""#)?,
        output: output?.ok_or(r#"has no "output""#)?,
        cache_read: cache_read?,
        cache_write: cache_write?,
        cache_write_1h: cache_write_1h?,
    })
}

/// Rounded to nine decimals, since serde_json may read a longer number back differently.
fn rate(value: &Value) -> Option<f64> {
    let rate = value.as_f64().filter(|rate| (0.0..=MAX_RATE).contains(rate))?;
    Some((rate.abs() * 1e9).round() / 1e9)
}
