use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

/// A SHA-256 digest, written as 64 lower-case hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Digest([u8; 32]);

impl Digest {
    /// The digest of `bytes`.
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// The digest of two texts joined by a NUL byte.
    pub fn of_pair(first: &str, second: &str) -> Self {
        Self::of(format!("{first}\0{second}"))
    }

    /// The first eight bytes, for tables that need a small key and can tolerate a collision.
    pub fn number(&self) -> i64 {
        i64::from_be_bytes(std::array::from_fn(|index| self.0[index]))
    }

    /// The first twelve hex digits, for people to read.
    pub fn short(&self) -> String {
        const_hex::encode(&self.0[..6])
    }
}

/// Text that is not a digest.
#[derive(Debug, thiserror::Error)]
#[error("a digest is 64 lower-case hex digits")]
pub struct InvalidDigest;

impl FromStr for Digest {
    type Err = InvalidDigest;

    fn from_str(text: &str) -> Result<Self, InvalidDigest> {
        let mut bytes = [0; 32];
        const_hex::decode_to_slice(text, &mut bytes).map_err(|_| InvalidDigest)?;
        let is_canonical = const_hex::Buffer::<32>::new().format(&bytes) == text;
        is_canonical.then_some(Self(bytes)).ok_or(InvalidDigest)
    }
}

impl TryFrom<String> for Digest {
    type Error = InvalidDigest;

    fn try_from(text: String) -> Result<Self, InvalidDigest> {
        text.parse()
    }
}

impl From<[u8; 32]> for Digest {
    fn from(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        const_hex::encode(digest.0)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(const_hex::Buffer::<32>::new().format(&self.0))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.short())
    }
}

/// Hashes a stream, and can return the digest so far at any point.
#[derive(Clone, Default)]
pub struct Hasher {
    state: Sha256,
    bytes: u64,
}

impl Hasher {
    /// Takes in the next bytes of the stream.
    pub fn update(&mut self, bytes: &[u8]) {
        self.state.update(bytes);
        self.bytes += bytes.len() as u64;
    }

    /// The digest of the stream so far.
    pub fn digest(&self) -> Digest {
        Digest(self.state.clone().finalize().into())
    }

    /// The length of the stream so far.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

    #[test]
    fn a_hasher_tells_the_digest_midway_and_goes_on() {
        let mut hasher = Hasher::default();
        hasher.update(b"ab");
        assert_eq!(hasher.digest(), Digest::of("ab"));
        hasher.update(b"c");
        assert_eq!((hasher.digest().to_string().as_str(), hasher.bytes()), (ABC, 3));
    }

    #[test]
    fn only_the_canonical_spelling_parses() {
        assert_eq!(ABC.parse::<Digest>().unwrap(), Digest::of("abc"));
        for text in [&ABC.to_uppercase(), &ABC[1..], "", "../x"] {
            assert!(text.parse::<Digest>().is_err(), "{text}");
        }
    }
}
