use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Digest, Time, search::fold};

/// A quote from a session, with who said it, where and when.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Memory {
    /// What sort of thing it says.
    pub kind: MemoryKind,
    /// The quote, with secrets masked.
    pub text: String,
    /// Whose words they are.
    pub speaker: Speaker,
    /// The id of the entry that holds them.
    pub entry: String,
    /// When that entry was written.
    pub at: Option<Time>,
}

/// What sort of thing a memory says.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "camelCase")]
pub enum MemoryKind {
    /// A choice that was stated or accepted.
    Decision,
    /// How the user wants things done.
    Preference,
    /// How something is.
    Fact,
    /// A command that succeeded.
    Procedure,
    /// An error, its fix, and the pass that followed.
    Episode,
}

/// Whose words a quote is. It is never a tool's.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "camelCase")]
pub enum Speaker {
    /// The person.
    User,
    /// The agent.
    Assistant,
    /// A model that summarised the session.
    Summary,
}

impl Memory {
    /// See [`Memory::hash_of`].
    pub fn hash(&self) -> Digest {
        Self::hash_of(&self.text)
    }

    /// Names a text whatever its case, accents, spacing and last punctuation mark. Tombstones store
    /// it, so it must never change.
    pub fn hash_of(text: &str) -> Digest {
        let words = fold(text).split_whitespace().collect::<Vec<_>>().join(" ");
        Digest::of(words.trim_end_matches(['.', '!', '。', '！', ' ']))
    }
}

impl MemoryKind {
    /// All of them.
    pub const ALL: [Self; 5] =
        [Self::Decision, Self::Preference, Self::Fact, Self::Procedure, Self::Episode];

    /// Its name in commands, tools and JSON.
    pub fn name(self) -> &'static str {
        ["decision", "preference", "fact", "procedure", "episode"][self as usize]
    }

    /// The one with that name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }
}

impl Speaker {
    /// Its name in answers and JSON.
    pub fn name(self) -> &'static str {
        ["user", "assistant", "summary"][self as usize]
    }
}
