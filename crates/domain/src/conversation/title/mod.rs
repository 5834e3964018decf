//! What a session is called.

mod wording;

use serde::{Deserialize, Serialize};
use wording::Clarity;

use super::{Body, Entry, Fact, ModelView, Opening, PARENT_AGENT};

/// The source of a note that is a slash command.
pub const SLASH_COMMAND: &str = "a slash command";
/// The source of a note that asks the model to carry out a plan which the person approved.
pub const PLAN: &str = "an approved plan";
/// The source of a note that starts a recurring task.
pub const SCHEDULE: &str = "a schedule";
/// The source of a note that hands over the work of another session.
pub const HANDOFF: &str = "a handoff";

/// Branches whose names say nothing about the work on them.
const TRUNKS: [&str; 6] = ["main", "master", "trunk", "develop", "dev", "HEAD"];

/// What one file offers as its session's title. By default, secrets in it are masked.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Title {
    /// The last name that the person or the agent gave the session.
    name: Option<String>,
    /// The first request that says something, or else the very first.
    #[serde(rename = "first_prompt")]
    request: Option<String>,
    /// The first instruction from a parent agent.
    task: Option<String>,
    #[serde(rename = "stand_in")]
    command: Command,
    /// The subject of the first commit.
    commit: Option<String>,
    #[serde(skip)]
    unmasked: bool,
}

/// The first slash command that the model answered, or else the last one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Command {
    title: Option<String>,
    answered: bool,
}

impl Title {
    /// A title that leaves secrets unmasked in the person's prompts and the session's name.
    pub fn unmasked() -> Self {
        Self { unmasked: true, ..Self::default() }
    }

    /// The start of a text, as a title. It is masked first, as half a secret is not recognisable.
    pub fn quote(&self, text: &str) -> Option<String> {
        wording::title_from(&self.shown(text))
    }

    fn shown(&self, text: &str) -> String {
        if self.unmasked { text.into() } else { ModelView::masked(text) }
    }

    /// Takes the file's next entry, with what that entry did.
    pub fn follow(&mut self, entry: &Entry, facts: &[Fact]) {
        match &entry.body {
            Body::Name { name } => self.name(name.as_deref()),
            Body::Reply(_) => self.command.answered = self.command.title.is_some(),
            Body::Prompt { .. } => self.request(|| entry.text()),
            Body::Note { source: Some(source), .. } => match source.as_str() {
                PLAN | SCHEDULE | HANDOFF => self.request(|| entry.text()),
                PARENT_AGENT if self.task.is_none() => {
                    self.task = Self::default().quote(&entry.text());
                }
                SLASH_COMMAND if !self.command.answered => {
                    self.command.title = Self::default().quote(&entry.text());
                }
                _ => {}
            },
            _ => {}
        }
        if let (None, [Fact::Commit { subject, .. }, ..]) = (&self.commit, facts) {
            self.commit = self.quote(subject);
        }
    }

    /// Takes a new name for the session, or the removal of its name.
    pub fn name(&mut self, name: Option<&str>) {
        self.name = name.map(|name| self.shown(name));
    }

    /// Takes the next request. Its `text` is read only if the title may come from it.
    pub fn request(&mut self, text: impl FnOnce() -> String) {
        if !self.request.as_deref().is_some_and(says_something) {
            let new = self.quote(&text());
            if self.request.is_none() || new.as_deref().is_some_and(says_something) {
                self.request = new;
            }
        }
    }

    /// Takes over all but the name from a title that has followed the same entries.
    pub fn continue_from(&mut self, other: &Self) {
        *self = Self { name: self.name.take(), ..other.clone() };
    }

    /// The title so far, for a session with this header.
    pub fn text(&self, opening: &Opening) -> Option<String> {
        let Self { name, request, task, command, commit, .. } = self;
        if let Some(name) = name.as_ref().filter(|name| !wording::is_identifier(name)) {
            return Some(name.clone());
        }
        // A subagent's prompts are copies of its parent's.
        let asked = (task.as_ref().filter(|_| opening.subagent))
            .or(request.as_ref().filter(|request| says_something(request)))
            .or(task.as_ref());
        let Some(asked) = asked else {
            let answered = command.title.as_ref().filter(|_| command.answered);
            let rest = [request, &command.title, name].into_iter().flatten();
            return commit.iter().chain(answered).chain(rest).next().cloned();
        };
        let branch = opening.branch.as_deref().filter(|branch| !TRUNKS.contains(branch));
        Some(match branch.and_then(|branch| self.quote(branch)).or(commit.clone()) {
            Some(detail) if Clarity::of(asked) < Clarity::Specific => {
                wording::with_detail(asked, &detail)
            }
            _ => asked.clone(),
        })
    }
}

fn says_something(title: &str) -> bool {
    Clarity::of(title) > Clarity::Empty
}
