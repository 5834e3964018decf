//! Reads the lines of a transcript.
//!
//! `parentUuid` is a poor guide: parallel calls and progress reports make side branches, a
//! compaction makes a new root, and a parent can be late or missing. So entries are chained in file
//! order, and a branch begins only after a rewind, when two turns have the same parent.

use hoarder_application::sources::Item;
use hoarder_domain::{
    Digest, Time,
    conversation::{Billing, Block, Body, Entry, Link, Opening, PARENT_AGENT, Usage},
};
use serde::{Deserialize, Serialize};

use super::{
    content::{blocks, blocks_of},
    feedback, header,
    queue::{Queue, Queued},
    reply, sidecars,
    titles::Titles,
    usage::{Between, Meter},
    user::{self, UserMessage},
};
use crate::sources::jsonl::{Chain, EntryReader, NO_TYPE, Object, Recent};

#[derive(Default, Serialize, Deserialize)]
pub struct Reader {
    /// Whether the file is a subagent's. `None` until its first line of conversation.
    of_subagent: Option<bool>,
    /// The session's header, updated when a line moves the session or says more about it.
    #[serde(default)]
    opening: Opening,
    chain: Chain,
    /// The last turns, by the parent that the file gives them.
    turns: Recent<Turn, 256>,
    /// The tools whose results are due, by call.
    calls: Recent<String, 256>,
    /// The user's command whose output is due.
    command: Option<String>,
    /// The size of the context that the next summary replaces.
    tokens_before: Option<u64>,
    meter: Meter,
    /// Counts the subagents' replies that progress lines repeat.
    #[serde(default)]
    subagent_meter: Meter,
    /// A forked subagent's file begins with the parent's reply that started it.
    #[serde(default)]
    is_replaying: bool,
    /// The `sessionId` of the last line of conversation.
    #[serde(default)]
    session: Option<String>,
    /// The time of the file's first line that has one. A fork's copied messages are older.
    #[serde(default)]
    first_time: Option<Time>,
    #[serde(default)]
    queue: Queue,
    titles: Titles,
}

#[derive(Serialize, Deserialize)]
struct Turn {
    id: String,
    follows: Option<String>,
}

/// One of the entries on a line.
pub struct Part {
    pub body: Body,
    pub origin: Digest,
    pub usage: Option<Usage>,
    pub billing: Billing,
}

impl Part {
    pub fn new(body: Body, origin: Digest) -> Self {
        Self { body, origin, usage: None, billing: Billing::default() }
    }

    /// A part whose copies are recognised by its line's id and its `content`.
    pub fn of(line: &Object<'_>, content: &str, body: Body) -> Self {
        let copied = line.object("forkedFrom").string("messageUuid");
        let id = copied.or_else(|| line.string("uuid")).unwrap_or_default();
        let origin = match &body {
            // The command is on an earlier line, and editing it must change the digest too.
            Body::Command { command, .. } => Digest::of_pair(&format!("{id} {command}"), content),
            _ => Digest::of_pair(&id, content),
        };
        Self::new(body, origin)
    }
}

impl Reader {
    fn object(&mut self, line: &Object<'_>, raw: &str, out: &mut dyn FnMut(Item<'_>)) {
        if line.kind().is_empty() {
            return out(Item::Problem(NO_TYPE.into()));
        }
        let is_sidechain = line.flag("isSidechain");
        let title = self.titles.after(line);
        self.first_time = self.first_time.or_else(|| line.time("timestamp"));
        self.is_replaying |= line.kind() == "fork-context-ref";
        if self.of_subagent.is_none()
            && let Some(opening) = header::opening(line)
        {
            self.of_subagent = Some(is_sidechain);
            let cwd = self.opening.cwd.take().or(opening.cwd.clone());
            self.opening =
                Opening { cwd, started_at: opening.started_at.max(self.first_time), ..opening };
            out(Item::Opening(self.opening.clone()));
        }
        if let Some(parent) =
            self.copied_from(line).filter(|id| self.opening.parent.as_ref() != Some(id))
        {
            self.opening.parent = Some(parent);
            out(Item::Opening(self.opening.clone()));
        }
        let Opening { last_branch, pull_request, .. } = &mut self.opening;
        let mut is_changed = false;
        for (field, key) in [(last_branch, "gitBranch"), (pull_request, "prUrl")] {
            if let Some(value) = line.name(key).filter(|value| field.as_ref() != Some(value)) {
                (*field, is_changed) = (Some(value), true);
            }
        }
        if is_changed && self.of_subagent.is_some() {
            out(Item::Opening(self.opening.clone()));
        }
        if let Some(folder) = header::relocation(line) {
            self.opening.cwd = Some(folder);
            out(Item::Opening(self.opening.clone()));
        }

        for Queued { text, at } in self.queue.follow(line) {
            let origin = Digest::of_pair(&format!("queued {:?}", at.map(Time::millis)), &text);
            let (id, kind) = (format!("{origin:.12}"), "queue-operation".into());
            let (parent, body) =
                (self.chain.add(&id), Body::Prompt { content: vec![Block::Text { text }] });
            let (origin, billing) = (Some(origin), Billing::default());
            out(Item::Entry(
                Entry {
                    id,
                    id_is_made: true,
                    origin,
                    parent,
                    kind,
                    at,
                    usage: None,
                    billing,
                    body,
                },
                raw,
            ));
        }
        let mut give = |id, id_is_made, parent, Part { body, origin, usage, billing }| {
            let (kind, at, origin) = (line.kind().into(), line.time("timestamp"), Some(origin));
            out(Item::Entry(
                Entry { id, id_is_made, origin, parent, kind, at, usage, billing, body },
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
            give(id, true, parent, Part::new(body, origin));
        }
    }

    /// The session that this one was forked from, if the line shows it. A copied reply names it in
    /// `requestSessionId`. Earlier versions left the original's `sessionId` on copied lines.
    fn copied_from(&mut self, line: &Object<'_>) -> Option<String> {
        let session =
            line.name("sessionId").filter(|_| line.has("uuid") && !self.opening.subagent)?;
        let earlier = self.session.replace(session.clone());
        line.name("requestSessionId").or(earlier).filter(|id| *id != session)
    }

    fn parts(&mut self, line: &Object<'_>, uuid: &str) -> Vec<Part> {
        let part = match &*line.kind() {
            "user" => return self.user(line, uuid),
            "assistant" => return self.reply(line),
            "attachment" => self.queued_prompt(line),
            "system" => self.system(line),
            "progress" => return reply::of_subagent(line, &mut self.subagent_meter),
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

    fn reply(&mut self, line: &Object<'_>) -> Vec<Part> {
        let mut parts = reply::parts(line, &mut self.meter);
        for part in &mut parts {
            part.usage.take_if(|_| self.is_replaying);
            let Body::Reply(reply) = &part.body else { continue };
            for block in &reply.content {
                if let Block::ToolCall(call) = block
                    && let Some(id) = &call.id
                {
                    self.calls.put(id.clone(), call.name.clone());
                }
            }
        }
        parts
    }

    fn user(&mut self, line: &Object<'_>, uuid: &str) -> Vec<Part> {
        let message = line.object("message");
        let (results, rest): (Vec<_>, Vec<_>) =
            message.list("content").into_iter().partition(|block| block.kind() == "tool_result");
        let mut parts: Vec<_> =
            results.iter().flat_map(|result| self.result(line, result)).collect();
        self.is_replaying = false;
        self.meter.pass(Between::ToolResult);
        let content = match message.string("content") {
            Some(text) => vec![Block::Text { text }],
            None if rest.is_empty() => return parts,
            None => blocks_of(&rest),
        };
        let mut feedback = None;
        let body = if line.flag("isCompactSummary") {
            let summary = user::summary(&Block::text_of(&content));
            let tokens_before = self.tokens_before.take();
            Some(Body::Compaction { summary, first_kept: None, tokens_before })
        } else {
            let user_message = UserMessage::of(content, is_injected(line));
            if user_message.begins_turn() && parts.is_empty() && !line.flag("isSidechain") {
                self.begin_turn(uuid, line.name("parentUuid").unwrap_or_default());
            }
            if user_message.begins_turn() && parts.is_empty() {
                self.meter.pass(Between::Prompt);
            }
            if let UserMessage::Plan(_, said) = &user_message {
                feedback.clone_from(said);
            }
            self.body(line, user_message)
        };
        parts.extend(body.map(|body| Part::of(line, &message.compact("content"), body)));
        parts.extend(feedback.map(|text| typed(line, text)));
        parts
    }

    /// A tool's result, and after it anything that the person typed in answer to the call.
    fn result(&mut self, line: &Object<'_>, result: &Object<'_>) -> Vec<Part> {
        let call_id = result.name("tool_use_id");
        let call = call_id.as_deref().unwrap_or_default();
        let (origin, tool) =
            (Digest::of_pair(call, &result.compact("content")), self.calls.take(call));
        let mut content = user::without_additions(blocks(result, "content"));
        let is_error = result.flag("is_error");
        let answer = match tool.as_deref() {
            _ if is_error => feedback::take_reason(&mut content),
            Some("AskUserQuestion") => feedback::typed_answers(line),
            _ => None,
        };
        let (is_error, sidecar) = (Some(is_error), sidecars::name_for(line, result));
        let body = Body::ToolResult { call_id, tool, content, is_error, sidecar };
        [Part::new(body, origin)].into_iter().chain(answer.map(|text| typed(line, text))).collect()
    }

    fn body(&mut self, line: &Object<'_>, user_message: UserMessage) -> Option<Body> {
        Some(match user_message {
            UserMessage::Prompt(content) if line.flag("isSidechain") => {
                Body::note(PARENT_AGENT, content)
            }
            UserMessage::Prompt(content) => Body::Prompt { content },
            UserMessage::Slash(body) | UserMessage::Injected(body) | UserMessage::Plan(body, _) => {
                body
            }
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

/// The person's words, on a line that is mainly something else.
fn typed(line: &Object<'_>, text: String) -> Part {
    Part::of(line, &text.clone(), Body::Prompt { content: vec![Block::Text { text }] })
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
