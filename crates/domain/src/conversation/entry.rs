use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Billing, ToolCall, Usage, UsageKind};
use crate::{Digest, Hasher, Repository, Time};

/// A session's header.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opening {
    /// The version of its format, if it gives one.
    pub version: Option<u32>,
    /// The working folder.
    pub cwd: Option<String>,
    /// When it began.
    pub started_at: Option<Time>,
    /// The session that it was forked from, or whose subagent it is. This is a path or an id,
    /// whichever the file gives.
    pub parent: Option<String>,
    /// Another agent started it, and not a person.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub subagent: bool,
    /// The repository that it worked in, if it records a remote.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remote: Option<Repository>,
    /// The Git branch that it began on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// The Git branch that its agent recorded last, if it records one with every entry.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_branch: Option<String>,
    /// The URL of the pull request that its agent last linked it to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pull_request: Option<String>,
    /// The commit that was checked out when it began.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// The model that was selected at the start.
    pub model: Option<Model>,
    /// The reasoning effort that was selected at the start.
    pub effort: Option<String>,
}

/// One step of a session.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// Its id within the session.
    pub id: String,
    /// The file gave the entry no id, so `id` was made from its bytes.
    pub id_is_made: bool,
    /// A digest that only the entry and its copies share. A reader sets this if the agent gives
    /// copies new times, or if a line cannot be read in full without the lines before it.
    pub origin: Option<Digest>,
    /// What it follows.
    pub parent: Link,
    /// The agent's own name for its type.
    pub kind: String,
    /// When it was written.
    pub at: Option<Time>,
    /// What it cost.
    pub usage: Option<Usage>,
    /// What else the list price of that usage depends on.
    pub billing: Billing,
    /// What it says.
    pub body: Body,
}

/// What an entry follows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Link {
    /// Nothing.
    Root,
    /// The entry with this id.
    Id(String),
    /// The entry before it in the file.
    Previous,
    /// The entry is a new version of an earlier one with its id, which followed this one.
    InPlaceOf(Option<String>),
}

impl Link {
    /// The parent's id, given that of the `previous` entry in the file.
    pub fn parent<'a>(&'a self, previous: Option<&'a str>) -> Option<&'a str> {
        match self {
            Self::Root => None,
            Self::Id(id) => Some(id),
            Self::Previous => previous,
            Self::InPlaceOf(parent) => parent.as_deref(),
        }
    }
}

/// What an entry says.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "is", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum Body {
    /// The user's message.
    Prompt { content: Vec<Block> },
    /// A model's reply.
    Reply(Reply),
    /// A tool's result. `sidecar` is the name of the file with its full output.
    ToolResult {
        call_id: Option<String>,
        tool: Option<String>,
        content: Vec<Block>,
        is_error: Option<bool>,
        sidecar: Option<String>,
    },
    /// A shell command that the user ran. A `private` one is kept from the model.
    Command {
        command: String,
        output: String,
        exit_code: Option<i64>,
        cancelled: bool,
        private: bool,
        sidecar: Option<String>,
    },
    /// The system prompt, or a patch to it. A section without text is cleared.
    System {
        content: Vec<Block>,
        sections: Vec<(String, Option<String>)>,
        tools_added: Vec<ToolDefinition>,
        tools_removed: Vec<String>,
    },
    /// A message to the model from software or another agent. The user sees it if it is `shown`.
    Note { source: Option<String>, content: Vec<Block>, shown: bool },
    /// A summary that replaces everything before the first entry that it keeps.
    Compaction { summary: String, first_kept: Option<Kept>, tokens_before: Option<u64> },
    /// A summary of a branch that was left.
    BranchSummary { summary: String, from: Option<String> },
    /// The user selected a model.
    ModelChange { model: Option<Model> },
    /// The user selected a reasoning effort.
    EffortChange { effort: Option<String> },
    /// A label on another entry, or its removal.
    Label { target: Option<String>, label: Option<String> },
    /// A name for the session, or its removal.
    Name { name: Option<String> },
    /// Replaces or hides another entry in what the model sees. The original stays in the file.
    ContextEdit { target: Option<String>, replacement: Option<Vec<Block>> },
    /// A call to a model that made no reply in the session.
    Spending { purpose: Option<String>, model: Option<Model> },
    /// An extension's own state, which neither the model nor a search sees.
    Data { source: Option<String> },
    /// A type or role that is not known.
    Unknown { role: Option<String> },
}

/// A model's reply.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    /// What it says and does.
    pub content: Vec<Block>,
    /// The model that was asked.
    pub model: Option<Model>,
    /// The model that says it answered.
    pub response_model: Option<String>,
    /// The reasoning effort, if the reply itself records it.
    pub effort: Option<String>,
    /// Why it ended.
    pub stop_reason: Option<String>,
    /// What went wrong.
    pub error: Option<String>,
    /// It continues a reply that began in an earlier entry, so it does not count as a message.
    #[serde(skip)]
    pub continues: bool,
}

/// A model, as its provider names it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Model {
    /// Who serves it.
    pub provider: Option<String>,
    /// Its id.
    pub id: String,
}

impl Model {
    /// `provider/id`, or only the id if the provider is unknown.
    pub fn full_name(&self) -> String {
        self.provider.as_ref().map_or(self.id.clone(), |provider| format!("{provider}/{}", self.id))
    }
}

/// The first entry that a compaction keeps.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Kept {
    /// By its id.
    Id(String),
    /// By how many entries come before it in the file.
    After(usize),
}

/// One part of a message.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum Block {
    /// Text.
    Text { text: String },
    /// Text that software put into the person's message, such as a skill or an editor's open files.
    Injected { text: String },
    /// A model's reasoning.
    Thinking { text: String },
    /// A call to a tool.
    ToolCall(ToolCall),
    /// An image or another attachment, whose bytes stay in the archive.
    Image { media_type: Option<String> },
    /// A block of a type that is not known.
    Other { kind: Option<String> },
}

/// A tool as the model was told of it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ToolDefinition {
    /// Its name.
    pub name: String,
    /// Its description and parameters.
    pub definition: Value,
}

impl Entry {
    /// The parts of its message, if it is one.
    pub fn content(&self) -> &[Block] {
        match &self.body {
            Body::Prompt { content }
            | Body::Reply(Reply { content, .. })
            | Body::ToolResult { content, .. }
            | Body::System { content, .. }
            | Body::Note { content, .. } => content,
            _ => &[],
        }
    }

    /// Its calls to tools.
    pub fn calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.content().iter().filter_map(|block| match block {
            Block::ToolCall(call) => Some(call),
            _ => None,
        })
    }

    /// What its speaker says, without injected text, reasoning, tool arguments or images.
    pub fn text(&self) -> String {
        match &self.body {
            Body::Command { command, output, .. } => format!("{command}\n{output}"),
            Body::Compaction { summary, .. } | Body::BranchSummary { summary, .. } => {
                summary.clone()
            }
            _ => Block::text_of(self.content()),
        }
    }

    /// The text that software put into it.
    pub fn injected_text(&self) -> String {
        let texts = self.content().iter().filter_map(|block| match block {
            Block::Injected { text } => Some(text.as_str()),
            _ => None,
        });
        texts.collect::<Vec<_>>().join("\n")
    }

    /// Its [`text`](Self::text) with the injected text in its place, as the model was given it.
    pub fn full_text(&self) -> String {
        let (Body::Prompt { content } | Body::Note { content, .. }) = &self.body else {
            return self.text();
        };
        let texts = content.iter().filter_map(|block| match block {
            Block::Text { text } | Block::Injected { text } => Some(text.as_str()),
            _ => None,
        });
        texts.collect::<Vec<_>>().join("\n")
    }

    /// Replaces the entry's body, as when injected text is marked, and keeps its fingerprint.
    pub fn reinterpret(&mut self, body: Body) {
        self.origin = Some(self.digest());
        self.body = body;
    }

    /// The entry without its messages, output and arguments, which are nearly all of its size.
    pub fn without_content(mut self) -> Self {
        match &mut self.body {
            Body::Reply(reply) => reply.content.retain_mut(|block| match block {
                Block::ToolCall(call) => {
                    call.arguments = Value::Null;
                    true
                }
                _ => false,
            }),
            Body::Prompt { content }
            | Body::ToolResult { content, .. }
            | Body::Note { content, .. } => *content = Vec::new(),
            Body::System { content, sections, tools_added, .. } => {
                (*content, *sections, *tools_added) = Default::default();
            }
            Body::Command { output, .. } => *output = String::new(),
            _ => {}
        }
        self
    }

    /// The name of the file that holds its full output.
    pub fn sidecar(&self) -> Option<&str> {
        match &self.body {
            Body::ToolResult { sidecar, .. } | Body::Command { sidecar, .. } => sidecar.as_deref(),
            _ => None,
        }
    }

    /// The model that was asked.
    pub fn model(&self) -> Option<&Model> {
        match &self.body {
            Body::Reply(Reply { model, .. }) | Body::Spending { model, .. } => model.as_ref(),
            _ => None,
        }
    }

    /// What its usage was for.
    pub fn usage_kind(&self) -> UsageKind {
        match &self.body {
            Body::Spending { purpose: Some(name), .. } if name == UsageKind::Summary.name() => {
                UsageKind::Summary
            }
            Body::Reply(_) => UsageKind::Reply,
            _ if self.is_usage_of_reply() => UsageKind::Reply,
            Body::Compaction { .. } | Body::BranchSummary { .. } => UsageKind::Summary,
            _ => UsageKind::Other,
        }
    }

    /// Whether it only holds what a reply cost, which some agents record on a line of its own.
    pub fn is_usage_of_reply(&self) -> bool {
        matches!(&self.body, Body::Spending { purpose: Some(name), .. } if name == UsageKind::Reply.name())
    }

    /// A number that an entry shares with its copy in a fork or a migrated file, even if the copy
    /// has another id and parent, or is spelled differently.
    pub fn fingerprint(&self) -> i64 {
        self.digest().number()
    }

    fn digest(&self) -> Digest {
        if let Some(origin) = self.origin {
            return origin;
        }
        let mut hasher = Hasher::default();
        let mut add = |text: &str| {
            hasher.update(text.as_bytes());
            hasher.update(&[0]);
        };
        add(&self.kind);
        add(&format!("{:?} {:?} {:?}", self.at.map(Time::millis), self.role(), self.usage));
        add(&self.text());
        for call in self.calls() {
            add(call.id.as_deref().unwrap_or_default());
            add(&call.text());
        }
        match &self.body {
            Body::ToolResult { call_id: detail, .. }
            | Body::EffortChange { effort: detail }
            | Body::Label { label: detail, .. }
            | Body::Name { name: detail }
            | Body::Data { source: detail } => add(detail.as_deref().unwrap_or_default()),
            Body::ContextEdit { target, replacement } => {
                add(&format!("{target:?} {:?}", replacement.as_deref().map(Block::text_of)));
            }
            Body::ModelChange { model: Some(model) } => add(&model.id),
            Body::Reply(Reply { error: Some(error), .. }) => add(error),
            _ => {}
        }
        hasher.digest()
    }
}

impl Body {
    /// A note from `source` that the person is shown.
    pub fn note(source: &str, content: Vec<Block>) -> Self {
        Self::Note { source: Some(source.into()), content, shown: true }
    }

    /// A system prompt that has no sections, and changes no tools.
    pub fn system(content: Vec<Block>) -> Self {
        Self::System { content, sections: vec![], tools_added: vec![], tools_removed: vec![] }
    }

    /// A command of the user's that ran to its end, and whose whole output the model sees.
    pub fn command(command: String, output: String, exit_code: Option<i64>) -> Self {
        Self::Command {
            command,
            output,
            exit_code,
            cancelled: false,
            private: false,
            sidecar: None,
        }
    }
}

impl Block {
    /// The text blocks among `blocks`, one after another on lines of their own.
    pub fn text_of(blocks: &[Self]) -> String {
        let texts = blocks.iter().filter_map(|block| match block {
            Self::Text { text } => Some(text.as_str()),
            _ => None,
        });
        texts.collect::<Vec<_>>().join("\n")
    }
}
