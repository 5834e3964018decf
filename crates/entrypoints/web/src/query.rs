//! Reads query parameters alike for every page.

use std::collections::BTreeMap;

use axum::extract::Request;
use url::form_urlencoded::{Serializer, parse};

/// Keeps the last value of each, so that a parameter added to an address takes effect.
pub async fn last_values(mut request: Request) -> Request {
    let uri = request.uri();
    let values: BTreeMap<_, _> = parse(uri.query().unwrap_or_default().as_bytes()).collect();
    let query = Serializer::new(String::new()).extend_pairs(values).finish();
    // Escaping can make it longer than an address may be.
    if let Ok(uri) = format!("{}?{query}", uri.path()).parse() {
        *request.uri_mut() = uri;
    }
    request
}

/// The page that a parameter names, counted from 1.
pub fn page_number(text: &str) -> usize {
    text.parse::<u16>().map_or(1, usize::from).max(1)
}
