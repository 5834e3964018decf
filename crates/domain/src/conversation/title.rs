//! What a session is called while it has no name.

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

/// The title of a session without prompts: the first slash command or instruction that the model
/// answered, or else the last one.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct StandIn {
    title: Option<String>,
    answered: bool,
}

impl StandIn {
    /// Takes the session's next entry.
    pub fn follow(&mut self, entry: &Entry) {
        match &entry.body {
            Body::Reply(_) => self.answered = self.title.is_some(),
            Body::Note { source: Some(source), .. }
                if !self.answered && [SLASH_COMMAND, PARENT_AGENT].contains(&source.as_str()) =>
            {
                // Once it is cut, a secret can no longer be recognised.
                self.title = title_from(&ModelView::masked(&entry.text()));
            }
            _ => {}
        }
    }

    /// The title so far.
    pub fn title(&self) -> Option<String> {
        self.title.clone()
    }
}
