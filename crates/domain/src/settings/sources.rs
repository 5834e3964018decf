//! Which agents' sessions are collected.

use serde_json::Value;

use crate::archive::Provider;

/// The agents whose sessions are collected. What is already archived does not depend on it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sources {
    /// Every supported agent that is installed.
    Auto,
    /// These. A name that only a newer Hoarder knows is kept, and has no effect.
    Listed(Vec<Provider>),
}

impl Default for Sources {
    /// Only Pi, since what is collected may be uploaded.
    fn default() -> Self {
        Self::Listed(vec![Provider::pi()])
    }
}

impl Sources {
    pub(super) const RULE: &str = r#""auto" or a list of agents, such as ["pi", "claude"]"#;

    pub(super) fn read(value: Value) -> Option<Self> {
        match value.as_str() {
            Some("auto") => Some(Self::Auto),
            _ => serde_json::from_value(value).ok().map(Self::Listed),
        }
    }
}
