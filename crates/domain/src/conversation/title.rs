//! What a session is called.

use serde::{Deserialize, Serialize};

use super::{Body, Entry, ModelView, PARENT_AGENT};

/// The source of a note that is a slash command.
pub const SLASH_COMMAND: &str = "a slash command";

/// The first line of a prompt, cut to the length of a title.
pub fn title_from(prompt: &str) -> Option<String> {
    let line = prompt.lines().map(str::trim).find(|line| !line.is_empty())?;
    Some(match line.char_indices().nth(100) {
        Some((end, _)) => format!("{}…", line[..end].trim_end()),
        None => line.to_owned(),
    })
}

/// The title that one file gives its session: the last name, or else the start of the first prompt,
/// or else that of a slash command or a parent agent's instruction.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Title {
    name: Option<String>,
    first_prompt: Option<String>,
    #[serde(rename = "stand_in")]
    fallback: Fallback,
}

/// The first slash command or instruction that the model answered, or else the last one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Fallback {
    title: Option<String>,
    answered: bool,
}

impl Title {
    /// Takes the file's next entry.
    pub fn follow(&mut self, entry: &Entry) {
        let fallback = &mut self.fallback;
        let instructs = |source: &str| matches!(source, SLASH_COMMAND | PARENT_AGENT);
        match &entry.body {
            Body::Name { name } => self.name.clone_from(name),
            Body::Prompt { .. } if self.first_prompt.is_none() => {
                self.first_prompt = title_from(&entry.text());
            }
            Body::Reply(_) => fallback.answered = fallback.title.is_some(),
            Body::Note { source: Some(source), .. } if !fallback.answered && instructs(source) => {
                // Once it is cut, a secret can no longer be recognised.
                fallback.title = title_from(&ModelView::masked(&entry.text()));
            }
            _ => {}
        }
    }

    /// Takes over all but the name from a title that has followed the same entries.
    pub fn continue_from(&mut self, other: &Self) {
        (self.first_prompt, self.fallback) = (other.first_prompt.clone(), other.fallback.clone());
    }

    /// The title so far.
    pub fn text(&self) -> Option<String> {
        self.name.as_ref().or(self.first_prompt.as_ref()).or(self.fallback.title.as_ref()).cloned()
    }
}
