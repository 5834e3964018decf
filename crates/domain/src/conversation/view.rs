//! A model's view of a session. Tools, re-ranking, compaction and memory read nothing else, and the
//! archive stays exact.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{
    Block, Body, Entry, HANDOFF, Inspected, Masker, PARENT_AGENT, PLAN, Reply, SCHEDULE, ToolCall,
};

/// How an entry keeps something from a model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Exclusion {
    /// It is a command that the user ran with `!!`.
    Private,
    /// It hides the entry with this id, or replaces that entry's text with its own.
    Edit(String),
}

impl Exclusion {
    /// What `entry` keeps from a model, if anything.
    pub fn of(entry: &Entry) -> Option<Self> {
        match &entry.body {
            Body::Command { private: true, .. } => Some(Self::Private),
            Body::ContextEdit { target, .. } => {
                Some(Self::Edit(target.clone().unwrap_or_default()))
            }
            _ => None,
        }
    }
}

/// What a model may see of one session. An edit counts on every branch, and the last one wins.
#[derive(Clone, Debug, Default)]
pub struct ModelView {
    /// Private commands, and edits that a later one has overruled.
    hidden: HashSet<String>,
    /// For each edited entry, its last edit.
    edits: HashMap<String, String>,
}

impl ModelView {
    /// The view that a session's exclusions make, given in order with their entries' ids.
    pub fn new<'a>(exclusions: impl IntoIterator<Item = (&'a str, Exclusion)>) -> Self {
        let mut view = Self::default();
        for (id, exclusion) in exclusions {
            view.hidden.extend(match exclusion {
                Exclusion::Private => Some(id.to_owned()),
                Exclusion::Edit(target) => {
                    view.edits.insert(target, id.to_owned()).filter(|earlier| earlier != id)
                }
            });
        }
        view
    }

    /// Also hides the entries that another session with copies of them has excluded. If this
    /// session has edited such an entry, the replacement is still shown.
    pub fn hiding(mut self, ids: impl IntoIterator<Item = String>) -> Self {
        self.hidden.extend(ids.into_iter().filter(|id| !self.edits.contains_key(id)));
        self
    }

    /// The ids of the entries whose own text, and sidecar, a model may not see.
    pub fn excluded(&self) -> impl Iterator<Item = &str> {
        self.hidden.iter().chain(self.edits.keys()).map(String::as_str)
    }

    /// All that a model may see of an entry, or `None` if it may see nothing. `find` gives an entry
    /// by its id.
    pub fn see<'a>(
        &self,
        entry: &'a Entry,
        find: impl Fn(&str) -> Option<&'a Entry>,
    ) -> Option<Seen<'a>> {
        if self.hidden.contains(&entry.id) {
            return None;
        }
        let Some(edit) = self.edits.get(&entry.id) else { return Some(Seen(Cow::Borrowed(entry))) };
        let content = vec![Block::Text { text: replacement(find(edit)?)? }];
        let body = match entry.body.clone() {
            Body::Prompt { .. } => Body::Prompt { content },
            Body::Reply(reply) => Body::Reply(Reply { content, error: None, ..reply }),
            Body::ToolResult { call_id, tool, is_error, .. } => {
                Body::ToolResult { call_id, tool, content, is_error, sidecar: None }
            }
            _ => Body::Note { source: None, content, shown: true },
        };
        Some(Seen(Cow::Owned(Entry { body, ..entry.clone() })))
    }

    /// Masks the secrets in a text that a model may see, and removes terminal codes. Truncate the
    /// text only afterwards: half a secret is not recognisable.
    pub fn masked(text: &str) -> String {
        Inspected::of(text).masked()
    }

    /// A call with its secrets masked, including those that only an argument's name reveals.
    pub(crate) fn masked_call(call: &ToolCall) -> ToolCall {
        let mut call = call.clone();
        Masker::default().call(&mut call);
        call
    }
}

/// An entry as a model may see it. Its text is masked as it is taken out.
#[derive(Clone, Debug)]
pub struct Seen<'a>(Cow<'a, Entry>);

impl Seen<'_> {
    /// Its id.
    pub fn id(&self) -> &str {
        &self.0.id
    }

    /// The entry's whole text, tool calls included. `sidecar` gives the full output in place of the
    /// entry's own, and is not called for an entry that was edited.
    pub fn text(&self, sidecar: impl FnOnce() -> Option<String>) -> Option<String> {
        let entry = self.entry();
        let sidecar = || matches!(self.0, Cow::Borrowed(_)).then(sidecar).flatten();
        let text = match &entry.body {
            Body::ContextEdit { .. } => replacement(entry)?,
            Body::Reply(reply) => {
                let calls = entry
                    .calls()
                    .map(ModelView::masked_call)
                    .map(|call| format!("[calls {}]\n{}", call.name, call.text()));
                let parts = [entry.text()].into_iter().chain(calls).chain(reply.error.clone());
                parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
            }
            Body::Command { command, output, .. } => {
                format!("$ {command}\n{}", sidecar().as_ref().unwrap_or(output))
            }
            Body::ToolResult { .. } => sidecar().unwrap_or_else(|| entry.text()),
            Body::Name { name: text } | Body::Label { label: text, .. } => text.clone()?,
            Body::Prompt { .. } | Body::Note { .. } => match entry.injected_text().as_str() {
                "" => entry.text(),
                injected => {
                    format!("{}\n[added by software]\n{injected}", entry.text()).trim_start().into()
                }
            },
            Body::Compaction { .. } | Body::BranchSummary { .. } => entry.text(),
            _ => return None,
        };
        Some(ModelView::masked(&text))
    }

    /// What the entry says, with at most `call_chars` of each call or command and no output. It is
    /// `None` for an entry that is not a part of the conversation.
    pub fn outline(&self, call_chars: usize) -> Option<String> {
        let line = |text: &str| {
            let text = ModelView::masked(text).replace('\n', " ");
            format!(
                "{text:.call_chars$}{}",
                if text.chars().count() > call_chars { "…" } else { "" }
            )
        };
        let parts = match &self.0.body {
            Body::ToolResult { .. } => return Some(String::new()),
            Body::Command { command, .. } => vec![format!("$ {}", line(command))],
            Body::Reply(reply) => {
                let calls = self.0.calls().map(ModelView::masked_call);
                let calls =
                    calls.map(|call| line(&format!("[calls {}] {}", call.name, call.text())));
                let error = reply.error.as_deref().map(line);
                [self.words()].into_iter().chain(calls).chain(error).collect()
            }
            Body::Compaction { .. } | Body::BranchSummary { .. } => vec![line(&self.0.text())],
            _ if self.is_request() => vec![self.words()],
            _ => Vec::new(),
        };
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.trim().is_empty()).collect();
        (!parts.is_empty()).then(|| parts.join("\n"))
    }

    /// Whether a reply ends here without calling a tool. Some agents split a reply into several
    /// entries, so the answer also depends on the `next` entry.
    pub(crate) fn is_report(&self, next: Option<&Self>) -> bool {
        let calls = |seen: &Self| seen.0.calls().next().is_some();
        !calls(self) && !next.is_some_and(calls)
    }

    pub(crate) fn is_prompt(&self) -> bool {
        matches!(self.0.body, Body::Prompt { .. })
    }

    /// Whether it sets the model a task: a prompt, a plan, a schedule, a handoff or a parent's order.
    pub fn is_request(&self) -> bool {
        let Body::Note { source: Some(source), .. } = &self.0.body else { return self.is_prompt() };
        matches!(source.as_str(), PLAN | SCHEDULE | HANDOFF | PARENT_AGENT)
    }

    /// Whether the model wrote it.
    pub fn is_reply(&self) -> bool {
        matches!(self.0.body, Body::Reply(_))
    }

    /// What it says, without tool calls.
    pub(crate) fn words(&self) -> String {
        ModelView::masked(&self.0.text())
    }

    /// Its structure. Any text that is taken from here has yet to be masked.
    pub(crate) fn entry(&self) -> &Entry {
        &self.0
    }
}

fn replacement(edit: &Entry) -> Option<String> {
    let Body::ContextEdit { replacement, .. } = &edit.body else { return None };
    replacement.as_deref().map(Block::text_of)
}
