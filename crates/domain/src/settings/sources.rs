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

    /// Reads what a person types: `auto`, names with commas between them, or a JSON list.
    pub fn parse(text: &str) -> Option<Self> {
        let words = || match text {
            "auto" => text.into(),
            _ => text.split(',').map(str::trim).collect(),
        };
        Self::read(serde_json::from_str(text).unwrap_or_else(|_| words()))
    }

    /// As in the settings file.
    pub fn json(&self) -> Value {
        match self {
            Self::Auto => "auto".into(),
            Self::Listed(names) => names.iter().map(Provider::as_str).collect(),
        }
    }

    /// With `names` switched on or off. `Auto` cannot leave one out, so for that it becomes a list
    /// of the `installed` agents.
    pub(super) fn switched(self, names: &[Provider], on: bool, installed: &[Provider]) -> Self {
        let mut listed = match self {
            Self::Auto if on => return Self::Auto,
            Self::Auto => installed.to_vec(),
            Self::Listed(listed) => listed,
        };
        for name in names {
            listed.retain(|other| other != name);
            listed.extend(on.then(|| name.clone()));
        }
        Self::Listed(listed)
    }
}
