//! One of an agent's messages, as the parts that become entries.

use hoarder_domain::{
    Time,
    conversation::{Billing, Block, Body, Model, Reply, ToolCall, Usage, UsageKind},
};
use serde_json::Value;

use crate::sources::jsonl::tool_call;

pub const EXIT_CODE: &str = "Exit code";

pub struct Message {
    /// Its id, which has no dot. Its first entry has this id, and the others add a dot and a suffix.
    pub(super) key: String,
    /// The time of the parts that are added next.
    pub at: Option<Time>,
    /// The model that wrote the parts that are added next.
    pub model: Option<Model>,
    /// In a tree of messages, its parent or none. Otherwise it follows the last message.
    pub parent: Option<Option<String>>,
    /// For a message with no time, what tells it from one with the same id and text in another session.
    pub salt: String,
    pub(super) parts: Vec<Part>,
    /// The types in it that are not known.
    pub(super) unknown: Vec<String>,
    /// How many parts have a number as their suffix.
    numbered: usize,
    has_reply: bool,
}

pub struct Part {
    pub(super) id: String,
    pub(super) at: Option<Time>,
    pub(super) body: Body,
    pub(super) usage: Option<Usage>,
    pub(super) billing: Billing,
    /// For a result, the path of the file with its full output, as the agent wrote it.
    pub output: Option<String>,
}

impl Message {
    pub fn new(id: &str, at: Option<Time>) -> Self {
        let (salt, parts, unknown) = Default::default();
        Self {
            key: key_of(id),
            at,
            model: None,
            parent: None,
            salt,
            parts,
            unknown,
            numbered: 0,
            has_reply: false,
        }
    }

    pub fn key(&self) -> &str {
        &self.key
    }

    pub fn rename(&mut self, id: &str) {
        self.key = key_of(id);
    }

    pub fn add(&mut self, body: Body) -> &mut Part {
        let suffix = (self.numbered > 0).then(|| self.numbered.to_string());
        self.numbered += 1;
        self.push(suffix, body)
    }

    fn push(&mut self, suffix: Option<String>, body: Body) -> &mut Part {
        let id = suffix.map_or_else(|| self.key.clone(), |suffix| format!("{}.{suffix}", self.key));
        let billing = Billing::default();
        self.parts.push_mut(Part { id, at: self.at, body, usage: None, billing, output: None })
    }

    /// The person's message. One that has only injected text is the agent's.
    pub fn prompt(&mut self, mut content: Vec<Block>) {
        content.retain(|block| !is_blank(block));
        if content.iter().any(|block| !matches!(block, Block::Injected { .. })) {
            self.add(Body::Prompt { content });
        } else if !content.is_empty() {
            self.add(Body::Note { source: None, content, shown: false });
        }
    }

    /// Text that software or another agent sent to the model.
    pub fn note(&mut self, source: &str, text: String) {
        if !text.trim().is_empty() {
            self.add(Body::note(source, vec![Block::Text { text }]));
        }
    }

    pub fn system(&mut self, text: String) {
        if !text.trim().is_empty() {
            self.add(Body::system(vec![Block::Text { text }]));
        }
    }

    pub fn compaction(&mut self, summary: String) {
        if !summary.trim().is_empty() {
            self.add(Body::Compaction { summary, first_kept: None, tokens_before: None });
        }
    }

    /// A block of the model's reply.
    pub fn reply(&mut self, block: Block) {
        if !is_blank(&block) {
            self.add_reply(vec![block], None);
        }
    }

    pub fn text(&mut self, text: Option<String>) {
        self.reply(Block::Text { text: text.unwrap_or_default() });
    }

    pub fn thinking(&mut self, text: Option<String>) {
        self.reply(Block::Thinking { text: text.unwrap_or_default() });
    }

    pub fn call(&mut self, id: Option<String>, name: Option<String>, arguments: Value) {
        self.reply(Block::ToolCall(tool_call(id, name.unwrap_or_default(), arguments)));
    }

    /// Why the model's reply failed.
    pub fn error(&mut self, error: Option<String>) {
        if error.is_some() {
            self.add_reply(Vec::new(), error);
        }
    }

    fn add_reply(&mut self, content: Vec<Block>, error: Option<String>) {
        let (model, continues) = (self.model.clone(), std::mem::replace(&mut self.has_reply, true));
        self.add(Body::Reply(Reply { content, model, error, continues, ..Reply::default() }));
    }

    /// A tool's result. Straight after its call it takes no number, so that the later parts keep
    /// their ids whether or not it has arrived.
    pub fn result(
        &mut self,
        call_id: Option<String>,
        text: String,
        is_error: Option<bool>,
    ) -> &mut Part {
        let content = vec![Block::Text { text }];
        let body = Body::ToolResult { call_id, tool: None, content, is_error, sidecar: None };
        match self.last_call() {
            Some(_) => self.push(Some(format!("{}r", self.numbered - 1)), body),
            None => self.add(body),
        }
    }

    /// The last part, if it is a call.
    pub fn last_call(&self) -> Option<&ToolCall> {
        let Body::Reply(reply) = &self.parts.last()?.body else { return None };
        if let [Block::ToolCall(call)] = &reply.content[..] { Some(call) } else { None }
    }

    /// What one request cost. Call this once at most.
    pub fn usage(&mut self, kind: UsageKind, usage: Usage) {
        self.spend(kind, usage, Billing::default());
    }

    /// What several requests cost. No one of them is known to have had a long context.
    pub fn usage_of_several(&mut self, usage: Usage) {
        self.spend(UsageKind::Reply, usage, Billing { context: Some(0), ..Billing::default() });
    }

    fn spend(&mut self, kind: UsageKind, usage: Usage, billing: Billing) {
        if usage.tokens().is_some_and(|tokens| tokens > 0)
            || usage.cost.is_some_and(|cost| cost > 0.0)
        {
            let body =
                Body::Spending { purpose: Some(kind.name().into()), model: self.model.clone() };
            let part = self.push(Some("u".into()), body);
            (part.usage, part.billing) = (Some(usage), billing);
        }
    }

    /// A message, or a part of one, whose type is not known. It is reported as unread.
    pub fn unknown(&mut self, kind: &str) {
        self.add(Body::Unknown { role: None });
        self.unknown.push(kind.into());
    }
}

pub(super) fn key_of(id: &str) -> String {
    id.replace('.', "_")
}

fn is_blank(block: &Block) -> bool {
    matches!(block, Block::Text { text } | Block::Thinking { text } | Block::Injected { text } if text.trim().is_empty())
}

pub fn model(provider: Option<String>, id: Option<String>) -> Option<Model> {
    Some(Model { provider, id: id? })
}

/// A command's output, after its exit status if that is a failure.
pub fn with_exit_code(code: Option<i64>, output: String) -> String {
    match code {
        None | Some(0) => output,
        Some(code) => format!("{EXIT_CODE} {code}\n{output}"),
    }
}
