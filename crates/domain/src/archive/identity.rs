//! Session ids and other untrusted names, and how they are made safe to use in a path.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Digest;

/// A name that could escape its folder, or is otherwise malformed.
#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a valid name")]
pub struct InvalidName(String);

/// The name of a source, such as `pi`.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(try_from = "String")]
pub struct Provider(String);

impl Provider {
    /// The Pi coding agent.
    pub fn pi() -> Self {
        Self("pi".into())
    }

    /// The name as people type it.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Provider {
    type Error = InvalidName;

    fn try_from(name: String) -> Result<Self, InvalidName> {
        let valid = name.len() <= 32 && is_plain(&name);
        if valid { Ok(Self(name)) } else { Err(InvalidName(name)) }
    }
}

/// The id that an agent gave a session. It can be any text, so it is never used as a path.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SessionId {
    /// The session's source.
    pub provider: Provider,
    /// The id as the agent wrote it.
    pub id: String,
}

impl SessionId {
    /// A Pi session's id.
    pub fn pi(id: impl Into<String>) -> Self {
        Self { provider: Provider::pi(), id: id.into() }
    }

    /// A file name that no other session has, even on a case-insensitive file system.
    ///
    /// An ordinary Pi id is used as it is. Any other id becomes a readable prefix, `~` and a hash.
    pub fn safe_name(&self) -> String {
        if self.provider == Provider::pi() && self.id.len() <= 100 && is_plain(&self.id) {
            return self.id.clone();
        }
        let readable = readable(&self.id);
        let hash = Digest::of_pair(self.provider.as_str(), &self.id);
        format!("{}-{readable}~{hash:.32}", self.provider.as_str())
    }
}

impl fmt::Display for SessionId {
    /// As `SOURCE:ID`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.provider.as_str(), self.id)
    }
}

/// How many characters of the id a hashed name includes.
const READABLE: usize = 40;

/// The readable part of the hashed name for `id`.
fn readable(id: &str) -> String {
    let shown = id.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '-').take(READABLE);
    shown.map(|c| c.to_ascii_lowercase()).collect()
}

/// Whether `name` has only lower-case letters, digits and `._-`, starts with a letter or digit, and
/// is not a Windows device name.
fn is_plain(name: &str) -> bool {
    let alphanumeric = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let stem = name.split('.').next().unwrap_or_default();
    let device = matches!(stem, "con" | "prn" | "aux" | "nul")
        || (stem.len() == 4 && (stem.starts_with("com") || stem.starts_with("lpt")));
    name.starts_with(alphanumeric)
        && name.chars().all(|c| alphanumeric(c) || matches!(c, '.' | '_' | '-'))
        && !device
}

/// Where one session's catalog is stored. The key never changes, even if the project's id does.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CatalogKey {
    repository: Digest,
    name: FileName,
}

impl CatalogKey {
    /// The key of a session first seen in `repository`.
    pub fn new(repository: Digest, session: &SessionId) -> Self {
        Self { repository, name: FileName(session.safe_name()) }
    }

    /// The key of a catalog that a store holds under `name`.
    pub fn found(repository: Digest, name: &str) -> Result<Self, InvalidName> {
        if name.contains('/') {
            return Err(InvalidName(name.into()));
        }
        Ok(Self { repository, name: name.to_owned().try_into()? })
    }

    /// Parses the form that `Display` writes.
    pub fn parse(text: &str) -> Option<Self> {
        let (repository, name) = text.split_once('/')?;
        Self::found(repository.parse().ok()?, name).ok()
    }

    /// The id of the project in which the session was first seen.
    pub fn repository(&self) -> Digest {
        self.repository
    }

    /// The catalog's name within its repository, safe as a file name.
    pub fn name(&self) -> &str {
        self.name.as_str()
    }

    /// The session's id, recovered from a hashed name. `None` unless the name has the whole id.
    pub fn hashed_session(&self) -> Option<SessionId> {
        let (start, _) = self.name().split_once('~')?;
        start.match_indices('-').find_map(|(at, _)| {
            let provider = start[..at].to_owned().try_into().ok()?;
            let session = SessionId { provider, id: start[at + 1..].into() };
            (session.safe_name() == self.name()).then_some(session)
        })
    }

    /// The session's id if the key includes all of it, or else the catalog's name.
    pub fn id(&self) -> String {
        self.hashed_session().map_or_else(|| self.name().into(), |session| session.id)
    }

    /// Like [`Self::id`], but with the source in front unless that is Pi. For messages.
    pub fn label(&self) -> String {
        self.hashed_session().map_or_else(|| self.name().into(), |session| session.to_string())
    }

    /// A name that matches only this catalog of `session`, even if another project has the same id.
    pub fn handle(&self, session: &SessionId) -> String {
        format!("{session}@{}", self.repository.short())
    }

    /// Whether this is a valid key for `session`. pi-session-hoarder used the raw id as the name.
    pub fn fits(&self, session: &SessionId) -> bool {
        (session.provider == Provider::pi() && self.name() == session.id)
            || self.name() == session.safe_name()
    }

    /// A filter that accepts every key whose session id contains `text`, with few false positives.
    pub fn may_contain(text: &str) -> impl Fn(&Self) -> bool {
        let shown = readable(text);
        move |key| {
            let hashed = key.name().split_once('~').and_then(|(start, _)| start.split_once('-'));
            key.name().contains(text)
                || hashed.is_some_and(|(_, id)| id.len() >= READABLE || id.contains(&shown))
        }
    }
}

impl fmt::Display for CatalogKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.repository, self.name())
    }
}

/// A relative name, with `/` between its parts, that stays inside any folder it is joined to.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(try_from = "String")]
pub struct FileName(String);

impl FileName {
    /// Joins `parts` into a valid name, replacing anything that is not allowed with `_`.
    pub fn from_parts<'a>(parts: impl IntoIterator<Item = &'a str>) -> Self {
        let safe = |part: &str| match part {
            "" | "." | ".." => "_".to_owned(),
            _ => part.replace(Self::forbids, "_"),
        };
        let name = parts.into_iter().map(safe).collect::<Vec<_>>().join("/");
        Self(if name.is_empty() { "_".into() } else { name })
    }

    fn forbids(c: char) -> bool {
        matches!(c, '/' | '\\' | ':' | '\0'..='\x1f' | '\x7f'..='\u{9f}')
    }

    /// The whole name.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for FileName {
    type Error = InvalidName;

    fn try_from(name: String) -> Result<Self, InvalidName> {
        // Without a branch for each byte, this takes many at once. Most names need no other test.
        let is_plain = |byte: u8| (b' '..=b'~').contains(&byte) & (byte != b'\\') & (byte != b':');
        let is_plain = name.bytes().fold(true, |all, byte| all & is_plain(byte));
        let safe = |part: &str| {
            !matches!(part, "" | "." | "..") && (is_plain || !part.contains(Self::forbids))
        };
        if name.split('/').all(safe) { Ok(Self(name)) } else { Err(InvalidName(name)) }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_id_gets_a_safe_name_of_its_own() {
        let long = "x".repeat(5000);
        let ids = ["abc", "ABC", "Abc", "../x", "x", "..", "", "a/b", "a\\b", "nul", "é", &long];
        let names: HashSet<_> = ids.iter().map(|id| SessionId::pi(*id).safe_name()).collect();
        assert_eq!(names.len(), ids.len());
        for name in names {
            assert!(name.len() <= 100 && name == name.to_lowercase(), "{name}");
            assert!(CatalogKey::found(Digest::of(""), &name).is_ok(), "{name}");
        }
    }

    #[test]
    fn a_key_tells_which_texts_its_id_cannot_contain() {
        let key = |id: &str| {
            let provider = Provider("claude".into());
            CatalogKey::new(Digest::of(""), &SessionId { provider, id: id.into() })
        };
        for id in ["0199-aaaa", "A_b:c@d~é", &format!("{}end", "x".repeat(50))] {
            for (start, end) in id.char_indices().map(|(at, _)| id.split_at(at)) {
                assert!([start, end].iter().all(|it| CatalogKey::may_contain(it)(&key(id))));
            }
        }
        assert!(!CatalogKey::may_contain("0199-b")(&key("0199-aaaa")));
    }

    #[test]
    fn a_key_is_labelled_with_no_id_but_its_own() {
        let key = |provider: &str, id: &str| {
            let provider = Provider(provider.into());
            CatalogKey::new(Digest::of(""), &SessionId { provider, id: id.into() })
        };
        assert_eq!(key("pi", "0199-aaaa").label(), "0199-aaaa");
        assert_eq!(key("claude", "agent-a1").label(), "claude:agent-a1");
        assert_eq!(key("my-agent", "a-b").id(), "a-b");
        for unreadable in [key("claude", "A_b"), key("codex", &"x".repeat(41))] {
            assert_eq!(unreadable.label(), unreadable.name());
        }
    }

    #[test]
    fn a_displayed_key_parses_back() {
        let key = CatalogKey::new(Digest::of(""), &SessionId::pi("a/b"));
        assert_eq!(CatalogKey::parse(&key.to_string()), Some(key.clone()));
        for text in [format!("{key}/more"), key.name().into(), "no-digest/name".into()] {
            assert_eq!(CatalogKey::parse(&text), None, "{text}");
        }
    }

    #[test]
    fn a_file_name_cannot_leave_its_folder() {
        for name in ["", "/etc/x", "../x", "a/../x", "a//b", r"..\x", "C:x", "a\0b", "a/"] {
            assert!(FileName::try_from(name.to_owned()).is_err(), "{name}");
            let safe = FileName::from_parts(name.split('/'));
            assert!(FileName::try_from(safe.0).is_ok(), "{name}");
        }
        assert!(FileName::try_from("s/run-0/session.jsonl".to_owned()).is_ok());
    }
}
