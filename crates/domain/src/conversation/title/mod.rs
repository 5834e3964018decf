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

/// What an entry means for its session's title.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// It gives the session a name, or removes that.
    Name,
    /// It is the model's reply.
    Reply,
    /// It asks for something.
    Request,
    /// It is an instruction from a parent agent.
    Task,
    /// It is a slash command.
    Command,
}

impl Cue {
    /// The cue of an entry, if it has one.
    pub fn of(entry: &Entry) -> Option<Self> {
        Some(match &entry.body {
            Body::Name { .. } => Self::Name,
            Body::Reply(_) => Self::Reply,
            Body::Prompt { .. } => Self::Request,
            Body::Note { source: Some(source), .. } => match source.as_str() {
                PLAN | SCHEDULE | HANDOFF => Self::Request,
                PARENT_AGENT => Self::Task,
                SLASH_COMMAND => Self::Command,
                _ => return None,
            },
            _ => return None,
        })
    }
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
        self.take(Cue::of(entry), |cue, title| title.words(cue, entry), facts);
    }

    /// The same for an entry of which only the cue and its [`words`](Self::words) are known. They
    /// are read only if the title may come from them.
    pub fn take(
        &mut self,
        cue: Option<Cue>,
        words: impl FnOnce(Cue, &Self) -> Option<String>,
        facts: &[Fact],
    ) {
        match cue {
            Some(Cue::Name) => self.name = words(Cue::Name, self),
            Some(Cue::Reply) => self.command.answered = self.command.title.is_some(),
            Some(Cue::Request) => self.offer_request(|title| words(Cue::Request, title)),
            Some(Cue::Task) if self.task.is_none() => self.task = words(Cue::Task, self),
            Some(Cue::Command) if !self.command.answered => {
                self.command.title = words(Cue::Command, self);
            }
            _ => {}
        }
        if let (None, [Fact::Commit { subject, .. }, ..]) = (&self.commit, facts) {
            self.commit = self.quote(subject);
        }
    }

    /// The part of an entry with this `cue` that may become the title.
    pub fn words(&self, cue: Cue, entry: &Entry) -> Option<String> {
        match (cue, &entry.body) {
            (_, Body::Name { name }) => name.as_deref().map(|name| self.shown(name)),
            (Cue::Request, _) => self.quote(&entry.text()),
            (Cue::Task | Cue::Command, _) => Self::default().quote(&entry.text()),
            (Cue::Name | Cue::Reply, _) => None,
        }
    }

    /// Takes a new name for the session, or the removal of its name.
    pub fn name(&mut self, name: Option<&str>) {
        self.name = name.map(|name| self.shown(name));
    }

    /// Takes the next request. Its `text` is read only if the title may come from it.
    pub fn request(&mut self, text: impl FnOnce() -> String) {
        self.offer_request(|title| title.quote(&text()));
    }

    fn offer_request(&mut self, words: impl FnOnce(&Self) -> Option<String>) {
        if !self.request.as_deref().is_some_and(says_something) {
            let new = words(self);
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
