use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Condition;
use crate::{Digest, Time, language::one_line, search::fold};

/// A quote from a session, with who said it, where and when.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Memory {
    /// The kind of memory.
    pub kind: MemoryKind,
    /// The quote, with secrets masked.
    pub text: String,
    /// Who said it.
    pub speaker: Speaker,
    /// The id of the entry that the quote is from.
    pub entry: String,
    /// When that entry was written.
    pub at: Option<Time>,
    /// What it needs from other sessions.
    pub condition: Condition,
    /// Its hash in the tombstones of older releases, which worded it differently. They kept a chain
    /// of commands whole, and only the first line of an episode.
    pub former: Option<Digest>,
}

/// The kind of a memory.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "camelCase")]
pub enum MemoryKind {
    /// A choice that was stated or accepted.
    Decision,
    /// How the user wants things done.
    Preference,
    /// A statement about the project or its environment.
    Fact,
    /// A command that succeeded.
    Procedure,
    /// An error, its fix, and the successful run that followed.
    Episode,
}

/// Who said a quote. A tool's output never becomes a memory.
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

    /// Hashes a text, ignoring case, accents, spacing and final punctuation. Tombstones store this
    /// hash, so the algorithm must never change.
    pub fn hash_of(text: &str) -> Digest {
        let words = one_line(&fold(text));
        Digest::of(words.trim_end_matches(['.', '!', '。', '！', ' ']))
    }
}

impl MemoryKind {
    /// Every kind.
    pub const ALL: [Self; 5] =
        [Self::Decision, Self::Preference, Self::Fact, Self::Procedure, Self::Episode];

    /// The kind's name in commands, tools and JSON.
    pub fn name(self) -> &'static str {
        ["decision", "preference", "fact", "procedure", "episode"][self as usize]
    }

    /// The kind with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }
}

impl Speaker {
    /// The speaker's name in answers and JSON.
    pub fn name(self) -> &'static str {
        ["user", "assistant", "summary"][self as usize]
    }
}
