//! The values that reports of every subject hold, in JavaScript's terms. Times are ISO 8601 text.

use std::path::Path;

use napi_derive::napi;
use session_hoarder as core;

pub fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

pub fn texts(items: &[impl ToString]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}

/// Exact up to 9 petabytes.
pub fn number(count: impl TryInto<u64>) -> f64 {
    count.try_into().unwrap_or(u64::MAX) as f64
}

pub fn session_failure((key, error): &(core::CatalogKey, core::Error)) -> String {
    format!("{}: {}", key.label(), error.explained())
}

/// An unbroken run of failed attempts.
#[napi(object)]
pub struct Failure {
    pub path: String,
    pub message: String,
    pub since: String,
    pub last_at: String,
    pub attempts: u32,
}

impl From<core::Failure> for Failure {
    fn from(failure: core::Failure) -> Self {
        Self {
            path: text(&failure.path),
            message: failure.message,
            since: failure.since.into(),
            last_at: failure.last_at.into(),
            attempts: failure.attempts,
        }
    }
}
