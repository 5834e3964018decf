//! Which repositories a folder has held, for a folder whose repositories have no remote.

use serde::{Deserialize, Serialize};

use crate::{Digest, Time};

/// The repositories that were seen in one folder, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct History(Vec<Seen>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Seen {
    first_commit: Digest,
    /// When the last session in this repository began.
    until: Option<Time>,
}

impl History {
    /// Notes that the folder now has this repository, and that its last session began `at` a time.
    pub fn see(&mut self, first_commit: Digest, at: Option<Time>) {
        match self.0.last_mut().filter(|last| last.first_commit == first_commit) {
            Some(last) => last.until = last.until.max(at),
            None => self.0.push(Seen { first_commit, until: at }),
        }
    }

    /// The repository in which a session began at this time.
    pub fn at(&self, time: Option<Time>) -> Option<Digest> {
        self.0
            .iter()
            .find(|seen| seen.until >= time)
            .or(self.0.last())
            .map(|seen| seen.first_commit)
    }

    /// The repository that the folder has held, if there was only one.
    pub fn only(&self) -> Option<Digest> {
        if let [seen] = self.0[..] { Some(seen.first_commit) } else { None }
    }
}
