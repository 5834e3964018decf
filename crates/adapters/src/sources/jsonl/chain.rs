//! Links entries in the order of their file, except where the user went back.

use hoarder_domain::conversation::Link;
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub struct Chain {
    /// The entry that the next one follows.
    end: Option<String>,
    /// That is not the file's last entry.
    moved: bool,
}

impl Chain {
    pub fn end(&self) -> Option<String> {
        self.end.clone()
    }

    /// Makes the next entry follow `end`, or nothing.
    pub fn go_back_to(&mut self, end: Option<String>) {
        *self = Self { end, moved: true };
    }

    /// Adds an entry, and gives what it follows.
    pub fn add(&mut self, id: &str) -> Link {
        let before = std::mem::replace(self, Self { end: Some(id.to_owned()), moved: false });
        if before.moved { before.end.map_or(Link::Root, Link::Id) } else { Link::Previous }
    }
}
