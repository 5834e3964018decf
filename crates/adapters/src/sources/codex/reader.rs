//! Reads the lines of a rollout.
//!
//! The conversation is in the `response_item` lines. Of the events, which repeat it for the screen,
//! only usage, names and rollbacks are read.

use hoarder_application::sources::Item;
use hoarder_domain::{
    Digest, Time,
    conversation::{
        Billing, Block, Body, Entry, Model, PARENT_AGENT, Reply, ToolCall, Usage, UsageKind,
    },
};
use serde::{Deserialize, Serialize};

use super::{
    calls,
    header::{self, Meta},
    message::{self, blocks},
    output::Output,
    usage::Meter,
};
use crate::sources::jsonl::{Chain, EntryReader, Object, Recent};

/// How many prompts a rollback can undo.
const MAX_TURNS: usize = 256;
/// How much of a command is remembered. Each call that waits for it gets a copy.
const MAX_COMMAND_BYTES: usize = 4096;

#[derive(Default, Serialize, Deserialize)]
pub struct Reader {
    opened: bool,
    /// The time in the header that counts.
    #[serde(default)]
    started_at: Option<Time>,
    /// The session's id, if it is a subagent's.
    subagent: Option<String>,
    /// Whether the turn is older than the subagent, and so a copy of its parent's.
    #[serde(default)]
    inherited: bool,
    provider: Option<String>,
    model: Option<String>,
    effort: Option<String>,
    /// The id of the turn, or else of the last header. A fork copies both, but not the lines' times.
    scope: String,
    /// How many prompts have followed a reply in that scope.
    round: u64,
    /// Whether the model has spoken since the last prompt.
    replied: bool,
    /// Whether the last entry was the model's, so that its next item is of the same reply.
    #[serde(default)]
    in_reply: bool,
    chain: Chain,
    /// What each of the last prompts follows.
    turns: Vec<Option<String>>,
    /// The tools whose results are due, by call, each with its command.
    calls: Recent<(String, Option<String>), 64>,
    /// The commands that were left running, by their number.
    running: Recent<String, 64>,
    meter: Meter,
}

/// What a line says, and the digest by which its copies are recognised.
struct Part {
    body: Body,
    origin: Option<Digest>,
    usage: Option<Usage>,
}

impl Reader {
    fn object(&mut self, line: &Object<'_>, raw: &str, out: &mut dyn FnMut(Item<'_>)) {
        if let Some(Meta { id, opening, provider, is_subagent, base }) = Meta::of(line) {
            self.enter(Some(id.clone()));
            // A later header is a copy of a parent's, unless it begins a rollout that goes on from
            // the one that was just read.
            let takes_over = base.is_some() && opening.started_at >= self.started_at;
            if !std::mem::replace(&mut self.opened, true) || takes_over {
                self.started_at = opening.started_at;
                (self.provider, self.subagent) = (provider, is_subagent.then_some(id));
                out(Item::Opening(opening));
            }
            return;
        }
        let (kind, payload) = (line.kind(), line.object("payload"));
        let part = match &*kind {
            "response_item" => self.item(&payload),
            "event_msg" => self.event(&payload),
            "turn_context" => {
                self.enter_turn(payload.name("turn_id"));
                (self.model, self.effort) = (payload.name("model"), payload.name("effort"));
                None
            }
            "compacted" => {
                let summary = message::summary(&payload.text("message").unwrap_or_default());
                let body = Body::Compaction { summary, first_kept: None, tokens_before: None };
                Some(self.in_scope(&line.compact("payload"), body))
            }
            "" if !line.has("record_type") => {
                return out(Item::Problem("this entry has no type, and is skipped".into()));
            }
            // The first format has items with nothing around them.
            _ if !line.has("payload") => self.item(line),
            _ => None,
        };
        let Some(Part { body, origin, usage }) = part else { return };
        self.in_reply = matches!(body, Body::Reply(_));
        // In a fork's copy, two turns with the same words can have the same time too.
        let id = Digest::of_pair(raw, &origin.map(|origin| origin.to_string()).unwrap_or_default());
        let (id, at) = (format!("{id:.12}"), line.time("timestamp"));
        let (parent, kind) = (self.chain.add(&id), payload.name("type").unwrap_or(kind.into()));
        let billing = Billing::default();
        let entry = Entry { id, id_is_made: true, origin, parent, kind, at, usage, billing, body };
        out(Item::Entry(entry, raw));
    }

    fn enter(&mut self, scope: Option<String>) {
        if let Some(scope) = scope.filter(|scope| *scope != self.scope) {
            (self.scope, self.round, self.replied) = (scope, 0, false);
        }
    }

    fn enter_turn(&mut self, id: Option<String>) {
        // UUIDs of version 7 sort by time.
        let is_timed = |id: &&String| id.len() == 36 && id.as_bytes()[14] == b'7';
        let ids = id.as_ref().filter(is_timed).zip(self.subagent.as_ref().filter(is_timed));
        self.inherited = ids.is_some_and(|(turn, session)| turn < session);
        self.enter(id);
    }

    /// Whether what looks like a prompt is a parent's instruction. Search reads a note again from
    /// its line alone, and never a prompt.
    fn is_instructed(&self) -> bool {
        let is_alone = self.scope.is_empty() && self.chain.end().is_none();
        is_alone || (self.subagent.is_some() && !self.inherited)
    }

    /// A part with no id of its own. Search cannot read it again from its line alone, so it must have
    /// no text that counts as output. Its id is made without its time, which Codex changes in a fork.
    fn in_scope(&self, content: &str, body: Body) -> Part {
        let origin = Digest::of_pair(&format!("{} {}", self.scope, self.round), content);
        Part { body, origin: Some(origin), usage: None }
    }

    fn event(&mut self, event: &Object<'_>) -> Option<Part> {
        match &*event.kind() {
            "task_started" | "turn_started" => {
                self.enter_turn(event.name("turn_id"));
                None
            }
            "token_count" => {
                let info = event.object("info");
                let usage = Some(self.meter.added_by(&info, self.replied)?);
                let purpose = Some(UsageKind::Reply.name().into());
                // A later version may spell its copy with more fields.
                let total = info.object("total_token_usage");
                let total = [total.json("input_tokens"), total.json("output_tokens")].join(" ");
                let body = Body::Spending { purpose, model: self.model() };
                Some(Part { usage, ..self.in_scope(&total, body) })
            }
            "thread_name_updated" => {
                let body = Body::Name { name: event.name("thread_name") };
                Some(Part { body, origin: None, usage: None })
            }
            "thread_rolled_back" => {
                let kept = self.turns.len().saturating_sub(event.get("num_turns")?);
                let end = self.turns.drain(kept..).next()?;
                let body = Body::Data { source: Some("a rollback".into()) };
                let part = self.in_scope(&self.chain.end().unwrap_or_default(), body);
                self.chain.go_back_to(end);
                Some(part)
            }
            _ => None,
        }
    }

    fn item(&mut self, item: &Object<'_>) -> Option<Part> {
        match &*item.kind() {
            "message" => Some(self.message(item)),
            "reasoning" => {
                let text =
                    Block::text_of(&[blocks(item, "summary"), blocks(item, "content")].concat());
                let body = self.reply(vec![Block::Thinking { text: text.clone() }]);
                (!text.is_empty()).then(|| self.in_scope(&text, body))
            }
            "" | "ghost_snapshot" | "compaction" => None,
            kind if kind.ends_with("_call") => Some(self.call(item)),
            kind if kind.ends_with("_output") => Some(self.result(item)),
            _ => Some(Part { body: Body::Unknown { role: None }, origin: None, usage: None }),
        }
    }

    fn message(&mut self, item: &Object<'_>) -> Part {
        let content = blocks(item, "content");
        let body = match item.text("role").as_deref() {
            Some("user") => message::of_user(content),
            Some("assistant") => self.reply(content),
            _ => message::system(content),
        };
        if let Body::Prompt { .. } = body {
            self.round += u64::from(std::mem::take(&mut self.replied));
            self.turns.drain(..self.turns.len().saturating_sub(MAX_TURNS - 1));
            self.turns.push(self.chain.end());
        }
        match body {
            Body::Note { .. } | Body::Command { .. } => Part { body, origin: None, usage: None },
            Body::Prompt { content } if self.is_instructed() => {
                let body = Body::Note { source: Some(PARENT_AGENT.into()), content, shown: true };
                Part { body, origin: None, usage: None }
            }
            body => self.in_scope(&item.compact("content"), body),
        }
    }

    fn call(&mut self, item: &Object<'_>) -> Part {
        let mut call = calls::call(item);
        let origin = call.id.as_ref().map(|id| Digest::of_pair(id, &call.text()));
        // A command's status may come only when the model asks again, so that counts as running it.
        if call.name == "write_stdin"
            && let Some(arguments) = call.arguments.as_object_mut()
            && let Some(number) = arguments.get("session_id")
            && let Some(command) = self.running.get(&number.to_string())
        {
            arguments.insert(ToolCall::AWAITED.into(), command.as_str().into());
        }
        if let Some(id) = &call.id {
            self.calls.put(id.clone(), (call.name.clone(), call.command().map(start_of)));
        }
        Part { body: self.reply(vec![Block::ToolCall(call)]), origin, usage: None }
    }

    fn result(&mut self, item: &Object<'_>) -> Part {
        let call_id = item.name("call_id");
        let call = call_id.as_deref().unwrap_or_default();
        let origin = Some(Digest::of_pair(call, &item.compact("output")));
        let (tool, command) = self.calls.take(call).unzip();
        // Some early versions wrote the output as an object with a flag.
        let flagged = item.object("output");
        let mut is_error = flagged.get::<bool>("success").map(|success| !success);
        let mut content = [blocks(item, "output"), blocks(&flagged, "content")].concat();
        if let Some(Block::Text { text }) = content.first_mut() {
            let output = Output::of(text);
            (*text, is_error) = (output.text, output.failed.or(is_error));
            if let Some((number, command)) = output.running.zip(command.flatten()) {
                self.running.take(&number);
                self.running.put(number, command);
            }
        }
        let body = Body::ToolResult { call_id, tool, content, is_error, sidecar: None };
        Part { body, origin, usage: None }
    }

    /// Consecutive items of the model count as one message.
    fn reply(&mut self, content: Vec<Block>) -> Body {
        self.replied = true;
        let (model, effort) = (self.model(), self.effort.clone());
        Body::Reply(Reply { content, model, effort, continues: self.in_reply, ..Reply::default() })
    }

    fn model(&self) -> Option<Model> {
        Some(Model { provider: self.provider.clone(), id: self.model.clone()? })
    }
}

/// It is cut between words, since half a secret is not recognisable.
fn start_of(command: &str) -> String {
    if command.len() <= MAX_COMMAND_BYTES {
        return command.into();
    }
    let start = &command[..command.floor_char_boundary(MAX_COMMAND_BYTES)];
    start.trim_end_matches(|c: char| !c.is_whitespace()).into()
}

impl EntryReader for Reader {
    const START: &str = header::START;

    fn read(&mut self, raw: &str, is_first: bool, out: &mut dyn FnMut(Item<'_>)) -> bool {
        let line = Object::parse(raw).filter(|line| is_first || line.has("payload"));
        line.map(|line| self.object(&line, raw, out)).is_some()
    }
}
