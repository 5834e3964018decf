//! What a session did: the files that it read and changed, its commits and its pull requests.
//!
//! A read or an edit counts once its result is not an error.

use std::collections::{HashSet, VecDeque};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Action, Argument, Body, Entry, ToolCall, echo,
    git::{self, Attempt, Commits},
};
use crate::tool_runs::only_looks;

/// How many calls may wait for their results. Those of an aborted reply never get one.
const MAX_WAITING: usize = 256;
/// How many results may wait for their calls.
const MAX_EARLY: usize = 16;

/// Something that a session did.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum Fact {
    /// It read a file.
    Read { path: String },
    /// It changed a file.
    Changed { path: String },
    /// It made a commit. The hash is empty if Git had not printed it by then.
    Commit { hash: String, subject: String },
    /// It opened a pull request. The title is empty if the call gave none.
    PullRequest { url: String, title: String },
}

impl Fact {
    /// The position of each fact's first occurrence, in order. A commit without a hash is left out
    /// if the same commit also appears with its hash.
    pub fn distinct<'a>(facts: &[&'a Self]) -> Vec<usize> {
        let subject = |fact: &'a Self, hashed: bool| match fact {
            Self::Commit { hash, subject } if hash.is_empty() != hashed => Some(subject),
            _ => None,
        };
        let hashed: HashSet<_> = facts.iter().filter_map(|fact| subject(fact, true)).collect();
        let mut seen = HashSet::new();
        let is_kept = |at: &usize| {
            subject(facts[*at], false).is_none_or(|subject| !hashed.contains(subject))
                && seen.insert(facts[*at])
        };
        (0..facts.len()).filter(is_kept).collect()
    }
}

/// What follows from one entry.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Effect {
    /// What was done.
    pub facts: Vec<Fact>,
    /// The entry's output only repeats this archive, so a search must not find it as new text.
    pub is_echo: bool,
}

/// Ties results to their calls.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tracker {
    waiting: VecDeque<(String, Purpose)>,
    /// Claude Code may write the result of a quick call first. Each is here with whether it failed.
    #[serde(default, skip_serializing_if = "VecDeque::is_empty")]
    early: VecDeque<(String, Option<bool>)>,
    commits: Commits,
}

/// What the result of a call will mean. The index stores this, so the names must stay.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Purpose {
    Read(String),
    Change(Vec<String>),
    Commit(Vec<Attempt>),
    /// The result may list commits that were made earlier.
    Git,
    /// The result may report a commit, as a script's output can.
    Run,
    PullRequest(String),
    Echo,
}

impl Tracker {
    /// Takes in a file's next entry.
    pub fn follow(&mut self, entry: &Entry) -> Effect {
        let mut answered = Vec::new();
        for (id, call) in entry.calls().filter_map(|call| Some((call.id.as_ref()?, call))) {
            let (purposes, early) = (call_purposes(call).into_iter(), &mut self.early);
            match early.iter().position(|(its, _)| its == id).and_then(|at| early.remove(at)) {
                Some((_, failed)) => answered.extend(purposes.flat_map(|it| it.files(failed))),
                None => self.waiting.extend(purposes.map(|each| (id.clone(), each))),
            }
        }
        self.waiting.drain(..self.waiting.len().saturating_sub(MAX_WAITING));

        let (purposes, failed) = match &entry.body {
            Body::Command { command, exit_code, .. } => {
                (purposes(Action::of_command(command)), exit_code.map(|code| code != 0))
            }
            Body::ToolResult { tool, content, call_id, .. }
                if tool.as_deref().is_some_and(echo::is_hoarder_tool)
                    || echo::is_answer(content) =>
            {
                self.take(call_id.as_ref(), None);
                (vec![Purpose::Echo], None)
            }
            Body::ToolResult { call_id, is_error, .. } => {
                (self.take(call_id.as_ref(), *is_error), *is_error)
            }
            _ => return Effect { facts: answered, is_echo: false },
        };
        let is_echo = purposes.contains(&Purpose::Echo);
        let facts = purposes.into_iter().flat_map(|purpose| self.facts(purpose, entry, failed));
        Effect { facts: facts.collect(), is_echo }
    }

    /// The purposes of every call with this id. An unknown call may have run anything.
    fn take(&mut self, call_id: Option<&String>, failed: Option<bool>) -> Vec<Purpose> {
        let is_its = |(id, _): &(String, Purpose)| Some(id) == call_id;
        let taken: Vec<_> = self.waiting.iter().filter(|call| is_its(call)).cloned().collect();
        self.waiting.retain(|call| !is_its(call));
        if !taken.is_empty() {
            return taken.into_iter().map(|(_, purpose)| purpose).collect();
        }
        self.early.extend(call_id.map(|id| (id.clone(), failed)));
        self.early.drain(..self.early.len().saturating_sub(MAX_EARLY));
        vec![Purpose::Run]
    }

    fn facts(&mut self, purpose: Purpose, result: &Entry, failed: Option<bool>) -> Vec<Fact> {
        match purpose {
            Purpose::Commit(attempts) => self.commits.made_by(attempts, &result.text(), failed),
            Purpose::Git if self.commits.lacks_a_hash() => self.commits.listed_in(&result.text()),
            Purpose::Run => self.commits.reported_in(&result.text()),
            Purpose::PullRequest(title) => Vec::from_iter(git::pull_request(title, &result.text())),
            other => other.files(failed),
        }
    }
}

impl Purpose {
    /// The facts that do not depend on the result's text.
    fn files(self, failed: Option<bool>) -> Vec<Fact> {
        match self {
            Self::Read(path) if failed != Some(true) => vec![Fact::Read { path }],
            Self::Change(paths) if failed != Some(true) => {
                paths.into_iter().map(|path| Fact::Changed { path }).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Action {
    /// What a shell command does.
    pub fn of_command(command: &str) -> Self {
        if echo::runs_hoarder(command) {
            return Self::AskHoarder;
        }
        let only_looks = only_looks(command);
        if !only_looks && command.contains("git") && command.contains("commit") {
            return Self::Commit { command: command.into() };
        }
        Self::Run { command: command.into(), only_looks }
    }
}

fn call_purposes(call: &ToolCall) -> Vec<Purpose> {
    let name = call.name.to_lowercase().replace(['_', '-'], "");
    if name.ends_with("createpullrequest") || name.ends_with("createmergerequest") {
        let title = call.argument(Argument::Topic).unwrap_or_default();
        return vec![Purpose::PullRequest(title.into())];
    }
    purposes(call.action())
}

fn purposes(action: Action) -> Vec<Purpose> {
    let (mut purposes, command) = match action {
        Action::Read { path } => return vec![Purpose::Read(path)],
        Action::Edit { paths } => return vec![Purpose::Change(paths)],
        Action::AskHoarder => return vec![Purpose::Echo],
        Action::Other => return vec![Purpose::Run],
        Action::Commit { command } => (vec![Purpose::Commit(git::attempts(&command))], command),
        Action::Run { command, only_looks } => {
            // A command that only looks did not make any commit that its output shows.
            let own = if only_looks { Purpose::Change(Vec::new()) } else { Purpose::Run };
            let git = command.contains("git ").then_some(Purpose::Git);
            ([own].into_iter().chain(git).collect(), command)
        }
    };
    purposes.extend(git::requested_title(&command).map(Purpose::PullRequest));
    purposes
}
