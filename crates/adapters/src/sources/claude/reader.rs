//! Reads the lines of a transcript.
//!
//! By their `parentUuid`, parallel calls and progress reports make side branches, a compaction makes
//! a new root, and a parent can be late or missing. So entries follow one another as in the file,
//! and a branch begins only where two turns have the same parent, which is what a rewind leaves.

use hoarder_application::sources::Item;
use hoarder_domain::{
    Digest,
    conversation::{
        Billing, Block, Body, Entry, Link, Model, ModelView, Opening, PARENT_AGENT, Reply, Usage,
        title_from,
    },
};
use serde::{Deserialize, Serialize};

use super::{
    content::{blocks, blocks_of},
    header, sidecars,
    titles::Titles,
    usage::Meter,
    user::{self, UserMessage},
};
use crate::sources::jsonl::{Chain, EntryReader, Object, Recent};

#[derive(Default, Serialize, Deserialize)]
pub struct Reader {
    /// Whether the file is a subagent's, once it has opened.
    of_subagent: Option<bool>,
    /// What it opened with, which a move to another folder changes.
    #[serde(default)]
    opening: Opening,
    chain: Chain,
    /// The last turns, by the parent that the file gives them.
    turns: Recent<Turn, 256>,
    /// The tools whose results are due, by call.
    calls: Recent<String, 256>,
    /// The user's command whose output is due.
    command: Option<String>,
    /// The size of the context that the next summary stands for.
    tokens_before: Option<u64>,
    meter: Meter,
    titles: Titles,
}

#[derive(Serialize, Deserialize)]
struct Turn {
    id: String,
    follows: Option<String>,
}

/// One of the entries on a line.
struct Part {
    body: Body,
    origin: Digest,
    usage: Option<Usage>,
}

impl Part {
    /// A part whose copies are recognised by its line's id and its `content`.
    fn of(line: &Object<'_>, content: &str, body: Body) -> Self {
        let copied = line.object("forkedFrom").string("messageUuid");
        let id = copied.or_else(|| line.string("uuid")).unwrap_or_default();
        let origin = match &body {
            // The command is on an earlier line, and an edit to it makes this another entry too.
            Body::Command { command, .. } => Digest::of_pair(&format!("{id} {command}"), content),
            _ => Digest::of_pair(&id, content),
        };
        Self { body, origin, usage: None }
    }
}

impl Reader {
    fn object(&mut self, line: &Object<'_>, raw: &str, out: &mut dyn FnMut(Item<'_>)) {
        if line.kind().is_empty() {
            return out(Item::Problem("this entry has no type, and is skipped".into()));
        }
        let is_sidechain = line.flag("isSidechain");
        let mut title = self.titles.after(line);
        if self.of_subagent.is_none()
            && let Some(opening) = header::opening(line)
        {
            self.of_subagent = Some(is_sidechain);
            if is_sidechain {
                // Once it is cut, a secret can no longer be recognised.
                let text = Block::text_of(&blocks(&line.object("message"), "content"));
                title = title_from(&ModelView::masked(&text));
            }
            self.opening =
                Opening { cwd: self.opening.cwd.take().or(opening.cwd.clone()), ..opening };
            out(Item::Opening(self.opening.clone()));
        }
        if let Some(folder) = header::relocation(line) {
            self.opening.cwd = Some(folder);
            out(Item::Opening(self.opening.clone()));
        }

        let mut give = |id, id_is_made, parent, Part { body, origin, usage }| {
            let (kind, at, origin) = (line.kind().into(), line.time("timestamp"), Some(origin));
            out(Item::Entry(
                Entry {
                    id,
                    id_is_made,
                    origin,
                    parent,
                    kind,
                    at,
                    usage,
                    billing: Billing::default(),
                    body,
                },
                raw,
            ));
        };
        if let Some(uuid) = line.name("uuid") {
            // Early versions wrote their subagents' lines among the session's own.
            let is_inline_subagent = is_sidechain && self.of_subagent == Some(false);
            for (index, part) in self.parts(line, &uuid).into_iter().enumerate() {
                let id = if index == 0 { uuid.clone() } else { format!("{uuid}.{index}") };
                let parent = match (is_inline_subagent, index) {
                    (false, _) => self.chain.add(&id),
                    (true, 0) => {
                        self.chain.go_back_to(self.chain.end());
                        line.name("parentUuid").map_or(Link::Root, Link::Id)
                    }
                    (true, _) => Link::Previous,
                };
                give(id, false, parent, part);
            }
        }
        if let Some(name) = title {
            let origin = Digest::of_pair(&self.chain.end().unwrap_or_else(|| raw.into()), &name);
            let (id, body) = (format!("{origin:.12}"), Body::Name { name: Some(name) });
            let parent = self.chain.add(&id);
            give(id, true, parent, Part { body, origin, usage: None });
        }
    }

    fn parts(&mut self, line: &Object<'_>, uuid: &str) -> Vec<Part> {
        let part = match &*line.kind() {
            "user" => return self.user(line, uuid),
            "assistant" => Some(self.reply(line)),
            "attachment" => self.queued_prompt(line),
            "system" => self.system(line),
            "progress" => None,
            kind => Some(Part::of(line, kind, Body::Unknown { role: None })),
        };
        part.into_iter().collect()
    }

    /// What the user typed while the model was at work.
    fn queued_prompt(&mut self, line: &Object<'_>) -> Option<Part> {
        let queued = Some(line.object("attachment")).filter(|it| it.kind() == "queued_command")?;
        let is_other = queued.text("commandMode").is_some_and(|mode| mode != "prompt");
        let message = UserMessage::of(blocks(&queued, "prompt"), is_other || is_injected(&queued));
        Some(Part::of(line, &queued.compact("prompt"), self.body(line, message)?))
    }

    fn system(&mut self, line: &Object<'_>) -> Option<Part> {
        if line.text("subtype").is_some_and(|subtype| subtype == "compact_boundary") {
            self.tokens_before = line.object("compactMetadata").count("preTokens");
            return None;
        }
        let content = vec![Block::Text { text: line.string("content")? }];
        let body = match UserMessage::of(content.clone(), false) {
            UserMessage::Slash(body) => body,
            _ => user::own_note(content),
        };
        Some(Part::of(line, &line.compact("content"), body))
    }

    fn reply(&mut self, line: &Object<'_>) -> Part {
        let message = line.object("message");
        let (mut content, mut error) = (blocks(&message, "content"), None);
        let (mut model, json) = (message.name("model"), &*message.compact("content"));
        let is_synthetic = model.take_if(|model| model == "<synthetic>").is_some();
        if line.flag("isApiErrorMessage") {
            error = Some(Block::text_of(&std::mem::take(&mut content)));
        } else if is_synthetic {
            return Part::of(line, json, user::own_note(content));
        }
        for block in &content {
            if let Block::ToolCall(call) = block
                && let Some(id) = &call.id
            {
                self.calls.put(id.clone(), call.name.clone());
            }
        }
        let body = Body::Reply(Reply {
            content,
            model: model.map(|id| Model { provider: None, id }),
            response_model: None,
            effort: line.name("effort"),
            stop_reason: message.name("stop_reason"),
            error,
            continues: self.meter.has_seen(&message),
        });
        let usage = self.meter.added_by(line, &message);
        match message.name("id") {
            Some(id) => Part { body, origin: Digest::of_pair(&id, json), usage },
            None => Part { usage, ..Part::of(line, json, body) },
        }
    }

    fn user(&mut self, line: &Object<'_>, uuid: &str) -> Vec<Part> {
        let message = line.object("message");
        let (results, rest): (Vec<_>, Vec<_>) =
            message.list("content").into_iter().partition(|block| block.kind() == "tool_result");
        let mut parts: Vec<_> = results.iter().map(|result| self.result(line, result)).collect();
        let content = match message.string("content") {
            Some(text) => vec![Block::Text { text }],
            None if rest.is_empty() => return parts,
            None => blocks_of(&rest),
        };
        let body = if line.flag("isCompactSummary") {
            let summary = user::summary(&Block::text_of(&content));
            let tokens_before = self.tokens_before.take();
            Some(Body::Compaction { summary, first_kept: None, tokens_before })
        } else {
            let user_message = UserMessage::of(content, is_injected(line));
            if user_message.begins_turn() && parts.is_empty() && !line.flag("isSidechain") {
                self.begin_turn(uuid, line.name("parentUuid").unwrap_or_default());
            }
            self.body(line, user_message)
        };
        parts.extend(body.map(|body| Part::of(line, &message.compact("content"), body)));
        parts
    }

    fn result(&mut self, line: &Object<'_>, result: &Object<'_>) -> Part {
        let call_id = result.name("tool_use_id");
        let call = call_id.as_deref().unwrap_or_default();
        let (origin, tool) =
            (Digest::of_pair(call, &result.compact("content")), self.calls.take(call));
        let content = user::without_additions(blocks(result, "content"));
        let is_error = Some(result.flag("is_error"));
        let sidecar = sidecars::name_for(line, result);
        let body = Body::ToolResult { call_id, tool, content, is_error, sidecar };
        Part { body, origin, usage: None }
    }

    fn body(&mut self, line: &Object<'_>, user_message: UserMessage) -> Option<Body> {
        Some(match user_message {
            UserMessage::Prompt(content) if line.flag("isSidechain") => {
                user::note(PARENT_AGENT, content, true)
            }
            UserMessage::Prompt(content) => Body::Prompt { content },
            UserMessage::Slash(body) | UserMessage::Injected(body) => body,
            UserMessage::Command(command) => {
                self.command = Some(command);
                return None;
            }
            UserMessage::Output(output) => {
                Body::command(self.command.take().unwrap_or_default(), output, None)
            }
        })
    }

    /// A rewind is noticed only within the last 256 turns. Two processes that write to one session are
    /// read as one branch.
    fn begin_turn(&mut self, id: &str, parent: String) {
        // A line that is written again is no rewind.
        if self.turns.values().any(|turn| turn.id == id) {
            return;
        }
        if let Some(sibling) = self.turns.get(&parent) {
            self.chain.go_back_to(sibling.follows.clone());
        }
        self.turns.put(parent, Turn { id: id.into(), follows: self.chain.end() });
    }
}

/// Whether Claude Code has marked a message as not being the user's.
fn is_injected(line: &Object<'_>) -> bool {
    line.flag("isMeta") || line.object("origin").text("kind").is_some_and(|kind| kind != "human")
}

impl EntryReader for Reader {
    const START: &str = header::START;

    fn read(&mut self, raw: &str, is_first: bool, out: &mut dyn FnMut(Item<'_>)) -> bool {
        let line = Object::parse(raw).filter(|line| is_first || line.raw("type").is_some());
        line.map(|line| self.object(&line, raw, out)).is_some()
    }
}
