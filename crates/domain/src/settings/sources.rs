//! Which sources are enabled.

use serde_json::Value;

use super::keys::Keys;
use crate::archive::Provider;

/// The sources whose sessions are archived. It does not affect what is already in the archive.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Sources {
    /// The user has not chosen: Pi and every installed source, but inside Pi only Pi.
    #[default]
    Unset,
    /// Every installed source.
    Auto,
    /// These. A name that only a newer Hoarder knows is kept, and has no effect.
    Listed(Vec<Provider>),
}

impl Sources {
    /// Takes the key `sources`. An invalid value may have been meant to leave sources out, so it is
    /// a problem and never falls back to the default.
    pub(super) fn take(keys: &mut Keys<'_>) -> Self {
        if !keys.take_misspelled("sources") && !keys.values.contains_key("sources") {
            return Self::Unset;
        }
        let rule = r#""auto" or a list of agents, such as ["pi", "claude"]"#;
        keys.take("sources", rule, Self::read).unwrap_or_else(|| Self::Listed(vec![Provider::pi()]))
    }

    /// Whether a source is enabled as soon as it is installed.
    pub fn is_automatic(&self) -> bool {
        !matches!(self, Self::Listed(_))
    }

    fn read(value: Value) -> Option<Self> {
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
            Self::Unset | Self::Auto => "auto".into(),
            Self::Listed(names) => names.iter().map(Provider::as_str).collect(),
        }
    }

    /// With `names` switched on or off. If that needs an explicit list, the list starts from the
    /// sources that are on now, given the `installed` ones.
    pub(super) fn switched(self, names: &[Provider], on: bool, installed: &[Provider]) -> Self {
        let mut listed = match self {
            Self::Auto if on => return Self::Auto,
            Self::Auto => installed.to_vec(),
            Self::Unset => {
                let others = installed.iter().filter(|it| **it != Provider::pi()).cloned();
                [Provider::pi()].into_iter().chain(others).collect()
            }
            Self::Listed(listed) => listed,
        };
        for name in names {
            listed.retain(|other| other != name);
            listed.extend(on.then(|| name.clone()));
        }
        Self::Listed(listed)
    }
}
