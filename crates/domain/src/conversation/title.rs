//! What a session is called.

use serde::{Deserialize, Serialize};

use super::{Body, Entry, ModelView};

/// The source of a note that is a slash command.
pub const SLASH_COMMAND: &str = "a slash command";
/// The source of a note that instructs a subagent.
pub const PARENT_AGENT: &str = "the parent agent";

/// The first line of a prompt, cut to the length of a title.
pub fn title_from(prompt: &str) -> Option<String> {
    let line = prompt.lines().map(str::trim).find(|line| !line.is_empty())?;
    Some(match line.char_indices().nth(100) {
        Some((end, _)) => format!("{}…", line[..end].trim_end()),
        None => line.to_owned(),
    })
}

/// The title that one of a session's files gives it: its last name, or else the start of its first
/// prompt, or of what stands in for one.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Title {
    name: Option<String>,
    first_prompt: Option<String>,
    stand_in: StandIn,
}

/// The first slash command or instruction that the model answered, or else the last one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct StandIn {
    title: Option<String>,
    answered: bool,
}

impl Title {
    /// Takes the file's next entry.
    pub fn follow(&mut self, entry: &Entry) {
        let stand_in = &mut self.stand_in;
        match &entry.body {
            Body::Name { name } => self.name.clone_from(name),
            Body::Prompt { .. } if self.first_prompt.is_none() => {
                self.first_prompt = title_from(&entry.text());
            }
            Body::Reply(_) => stand_in.answered = stand_in.title.is_some(),
            Body::Note { source: Some(source), .. }
                if !stand_in.answered
                    && [SLASH_COMMAND, PARENT_AGENT].contains(&source.as_str()) =>
            {
                // Once it is cut, a secret can no longer be recognised.
                stand_in.title = title_from(&ModelView::masked(&entry.text()));
            }
            _ => {}
        }
    }

    /// Takes over all but the name from a title that has followed the same entries.
    pub fn continue_from(&mut self, other: &Self) {
        (self.first_prompt, self.stand_in) = (other.first_prompt.clone(), other.stand_in.clone());
    }

    /// The title so far.
    pub fn text(&self) -> Option<String> {
        self.name.as_ref().or(self.first_prompt.as_ref()).or(self.stand_in.title.as_ref()).cloned()
    }
}
