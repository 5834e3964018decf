//! A session as its container has it now.

use std::{collections::HashMap, fmt::Display};

use hoarder_application::sources::Header;
use hoarder_domain::{Digest, Time, conversation::Opening};
use serde::{Deserialize, Serialize};

use super::{Result, one_line};
use crate::sources::jsonl::{MAX_ID_BYTES, folder};

/// A session in a container is held in memory, with its log.
pub const MAX_BYTES: usize = 1_000_000_000;

/// Refuses a session of this many bytes, if they are too many.
pub fn check_size(bytes: u64) -> Result<()> {
    match bytes > MAX_BYTES as u64 {
        true => Err("a session in it is larger than the limit of 1 GB".into()),
        false => Ok(()),
    }
}

/// What the first line of a log says.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Heading {
    pub source: String,
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started_at: Option<Time>,
    /// The session that it was forked from, or whose subagent it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub subagent: bool,
}

impl Heading {
    pub fn new(
        source: &str,
        id: impl Into<String>,
        cwd: Option<String>,
        started_at: Option<Time>,
    ) -> Self {
        Self {
            source: source.into(),
            id: id.into(),
            cwd: cwd.map(folder),
            started_at,
            ..Self::default()
        }
    }

    /// The same for a subagent of `parent`, if there is one.
    #[must_use]
    pub fn below(self, parent: Option<String>) -> Self {
        Self { subagent: parent.is_some(), parent, ..self }
    }

    pub fn header(self) -> Header {
        let Self { id, cwd, started_at, parent, subagent, .. } = self;
        let (cwd, forked) = (cwd.map(folder), parent.is_some() && !subagent);
        Header { id, cwd, started_at, forked, base: None, is_log: true }
    }

    pub fn opening(self) -> Opening {
        let Self { cwd, started_at, parent, subagent, .. } = self;
        Opening { cwd: cwd.map(folder), started_at, parent, subagent, ..Opening::default() }
    }
}

pub struct Snapshot {
    pub heading: Heading,
    /// When it last changed. A snapshot that is older than a log changes nothing that the log has.
    pub at: Time,
    /// The JSON of the session's own record.
    pub session: String,
    /// The id and the JSON of each message, in order.
    pub messages: Vec<(String, String)>,
    pub title: Option<String>,
    /// In a tree of messages, the one at which the conversation goes on.
    pub leaf: Option<String>,
    /// The message with this id and those after it were undone, though the agent still has them.
    pub undone_from: Option<String>,
    /// A message that it lacks was not deleted.
    pub is_partial: bool,
    /// How often each id has been used.
    ids: HashMap<String, usize>,
    bytes: usize,
}

impl Snapshot {
    pub fn new(heading: Heading, at: Option<Time>, session: impl Display) -> Self {
        let at = at.max(heading.started_at).unwrap_or(Time::from_millis(0));
        let (messages, title, leaf, ids) = Default::default();
        Self {
            heading,
            at,
            session: session.to_string(),
            messages,
            title,
            leaf,
            undone_from: None,
            is_partial: false,
            ids,
            bytes: 0,
        }
    }

    /// Adds a message that last changed `at`. An id that is used again gets a number. A `null` is
    /// left out, as a log cannot tell it from no message.
    pub fn push(&mut self, id: &str, at: Option<Time>, json: &str) -> Result<()> {
        self.bytes += json.len();
        check_size(self.bytes as u64)?;
        let mut id = if (1..=MAX_ID_BYTES / 2).contains(&id.len()) {
            id.into()
        } else {
            Digest::of(id).short()
        };
        while let uses @ 2.. =
            *self.ids.entry(id.clone()).and_modify(|uses| *uses += 1).or_insert(1)
        {
            id = format!("{id}-{uses}");
        }
        self.at = at.map_or(self.at, |at| at.max(self.at));
        self.messages.extend(Some((id, one_line(json))).filter(|(_, json)| json != "null"));
        Ok(())
    }
}
