//! Who speaks in an entry, and the role strings that stand for them in JSON, SQL and filters.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Body, Entry};

/// The source of a note in which one agent instructs another.
pub const PARENT_AGENT: &str = "the parent agent";
/// The source of any other note from an agent, such as a subagent's answer.
pub const OTHER_AGENT: &str = "another agent";

/// Who speaks in an entry. A reader decides it by the [`Body`] that it gives the entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum EntrySpeaker {
    /// The person, in their own words.
    Person,
    /// A shell command that the person ran, with its output.
    Command,
    /// The model.
    Model,
    /// A tool that the model called.
    Tool,
    /// Another agent, such as the parent of a subagent.
    Agent,
    /// Text that the agent's program or an extension injected.
    Software,
    /// The system prompt.
    System,
}

impl EntrySpeaker {
    /// The roles by which a filter selects summaries, which have no speaker.
    pub const SUMMARY_ROLES: [&str; 2] = ["compaction", "branch_summary"];

    /// Its `role` in JSON, SQL and filters. These are the names that Pi and pi-archive use.
    pub const fn role(self) -> &'static str {
        match self {
            Self::Person => "user",
            Self::Command => "bashExecution",
            Self::Model => "assistant",
            Self::Tool => "toolResult",
            Self::Agent | Self::Software => "custom",
            Self::System => "system",
        }
    }

    /// The speaker with this [`role`](Self::role). Only a note's source tells an agent from software.
    pub fn from_role(role: &str, note_source: Option<&str>) -> Option<Self> {
        let note = Self::of_note(note_source);
        let speakers = [Self::Person, Self::Command, Self::Model, Self::Tool, note, Self::System];
        speakers.into_iter().find(|speaker| speaker.role() == role)
    }

    fn of_note(source: Option<&str>) -> Self {
        if matches!(source, Some(PARENT_AGENT | OTHER_AGENT)) {
            Self::Agent
        } else {
            Self::Software
        }
    }
}

impl Entry {
    /// Who speaks in it. Nobody does in a summary, a change of settings or an unknown entry.
    pub fn speaker(&self) -> Option<EntrySpeaker> {
        Some(match &self.body {
            Body::Prompt { .. } => EntrySpeaker::Person,
            Body::Command { .. } => EntrySpeaker::Command,
            Body::Reply(_) => EntrySpeaker::Model,
            Body::ToolResult { .. } => EntrySpeaker::Tool,
            Body::Note { source, .. } => EntrySpeaker::of_note(source.as_deref()),
            Body::System { .. } => EntrySpeaker::System,
            _ => return None,
        })
    }

    /// Its speaker's [`role`](EntrySpeaker::role), or the file's own word for an unknown one.
    pub fn role(&self) -> Option<&str> {
        match &self.body {
            Body::Unknown { role } => role.as_deref(),
            _ => self.speaker().map(EntrySpeaker::role),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{EntrySpeaker::*, *};

    #[test]
    fn a_stored_role_gives_back_its_speaker() {
        for speaker in [Person, Command, Model, Tool, Agent, Software, System] {
            let source = if speaker == Agent { PARENT_AGENT } else { "an extension" };
            assert_eq!(EntrySpeaker::from_role(speaker.role(), Some(source)), Some(speaker));
        }
        assert_eq!(EntrySpeaker::from_role("narrator", None), None);
    }
}
