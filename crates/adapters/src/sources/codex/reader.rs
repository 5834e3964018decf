//! Reads the lines of a rollout.
//!
//! The conversation is in the `response_item` lines. Most events repeat it for the screen, so only
//! those about tools, usage, settings, names and rollbacks are read.

use hoarder_application::sources::Item;
use hoarder_domain::{
    Digest, Time,
    conversation::{
        Billing, Block, Body, Entry, Model, OTHER_AGENT, PARENT_AGENT, Reply, UsageKind,
    },
};
use serde::{Deserialize, Serialize};

use super::{
    agents,
    events::Finished,
    header::{self, Meta},
    lineage::{Lineage, Turn},
    message::{self, blocks},
    part::Part,
    tools::Tools,
    usage::{Meter, Request},
};
use crate::sources::jsonl::{Chain, EntryReader, NO_TYPE, Object};

/// How many prompts a rollback can undo.
const MAX_TURNS: usize = 256;
/// The service tiers that cost more than the standard one.
const FAST_TIERS: [&str; 3] = ["priority", "fast", "ultrafast"];

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reader {
    opened: bool,
    /// The time and the folder in the thread's own header, not in a copied one.
    started_at: Option<Time>,
    cwd: Option<String>,
    provider: Option<String>,
    model: Option<String>,
    effort: Option<String>,
    fast: bool,
    /// The id of the turn, or else of the last header. A fork copies both, but not the lines' times.
    scope: String,
    /// How many prompts have followed a reply in that scope.
    round: u64,
    /// Whether the model has spoken since the last prompt.
    replied: bool,
    /// Whether the last entry was the model's, so that its next item is of the same reply.
    in_reply: bool,
    /// Whether the model's last item was the summary for a compaction.
    summarised: bool,
    /// Whether a review is running. Its events repeat those in the reviewer's own rollout.
    reviewing: bool,
    chain: Chain,
    /// The entry before each of the last prompts, to which a rollback returns.
    turns: Vec<Option<String>>,
    #[serde(flatten)]
    lineage: Lineage,
    #[serde(flatten)]
    tools: Tools,
    #[serde(flatten)]
    meter: Meter,
}

impl Reader {
    fn object(&mut self, line: &Object<'_>, raw: &str, out: &mut dyn FnMut(Item<'_>)) {
        let (kind, payload) = (line.kind(), line.object("payload"));
        if let Some(meta) = Meta::of(line) {
            return self.header(meta, out);
        }
        let parts = match &*kind {
            "response_item" => self.item(&payload, line),
            "event_msg" => match Finished::of(&payload, self.cwd.as_deref()) {
                Some(finished) => {
                    let is_own = !self.reviewing && !self.lineage.is_inherited();
                    // A command can end in the middle of a reply, which stays one message.
                    for part in self.tools.event(finished, is_own) {
                        out(Item::Entry(self.entry(part, line, &payload, raw), raw));
                    }
                    return;
                }
                None => Vec::from_iter(self.event(&payload)),
            },
            "turn_context" => {
                self.enter_turn(payload.name("turn_id"));
                (self.model, self.effort) = (payload.name("model"), payload.name("effort"));
                self.reviewing = false;
                if payload.has("service_tier") {
                    self.set_tier(&payload);
                }
                Vec::new()
            }
            "token_usage_record" => {
                let earlier = self.meter.record(&payload, line.time("timestamp"));
                Vec::from_iter(earlier.map(|request| self.recorded(request, UsageKind::Reply)))
            }
            "compacted" => self.compaction(&payload, line),
            "" if !line.has("record_type") => {
                return out(Item::Problem(NO_TYPE.into()));
            }
            // The first format has items with nothing around them.
            _ if !line.has("payload") => self.item(line, line),
            _ => Vec::new(),
        };
        for part in parts {
            let entry = self.entry(part, line, &payload, raw);
            self.in_reply = matches!(entry.body, Body::Reply(_));
            out(Item::Entry(entry, raw));
        }
    }

    fn header(&mut self, meta: Meta, out: &mut dyn FnMut(Item<'_>)) {
        let Meta { id, opening, provider, base, copies } = meta;
        self.enter(Some(id.clone()));
        // A later header is a copy of a parent's, unless it begins a rollout that continues the
        // rollout just read.
        let takes_over = base.is_some() && opening.started_at >= self.started_at;
        if !std::mem::replace(&mut self.opened, true) || takes_over {
            (self.started_at, self.cwd) = (opening.started_at, opening.cwd.clone());
            self.provider = provider;
            self.lineage = Lineage::new(opening.subagent.then_some(id), copies);
            out(Item::Opening(opening));
        } else if opening.subagent {
            self.lineage.add_ancestor(id);
        }
    }

    fn entry(&mut self, part: Part, line: &Object<'_>, payload: &Object<'_>, raw: &str) -> Entry {
        let Part { mut body, origin, request } = part;
        if let Body::Reply(reply) = &mut body {
            (reply.model, reply.effort) = (self.model(None), self.effort.clone());
            // Consecutive items of the model count as one message.
            reply.continues |= self.in_reply;
        }
        // In a fork's copy, two turns with the same words can have the same time too.
        let id = Digest::of_pair(raw, &origin.map(|origin| origin.to_string()).unwrap_or_default());
        let id = format!("{id:.12}");
        let recorded_at = request.as_ref().and_then(|request| request.at);
        let kind = match recorded_at {
            Some(_) => "token_usage_record".into(),
            None => payload.name("type").unwrap_or_else(|| line.kind().into()),
        };
        Entry {
            parent: self.chain.add(&id),
            id,
            id_is_made: true,
            origin,
            kind,
            at: recorded_at.or_else(|| line.time("timestamp")),
            usage: request.as_ref().map(Request::usage),
            billing: Billing { fast: self.fast && request.is_some(), ..Billing::default() },
            body,
        }
    }

    fn enter(&mut self, scope: Option<String>) {
        if let Some(scope) = scope.filter(|scope| *scope != self.scope) {
            (self.scope, self.round, self.replied, self.summarised) = (scope, 0, false, false);
        }
    }

    fn enter_turn(&mut self, id: Option<String>) {
        self.lineage.enter_turn(id.as_deref());
        self.enter(id);
    }

    /// A part with no id of its own. Its digest leaves out the time, which Codex changes in a fork.
    fn in_scope(&self, content: &str, body: Body) -> Part {
        Part::new(body, Some(Digest::of_pair(&format!("{} {}", self.scope, self.round), content)))
    }

    fn event(&mut self, event: &Object<'_>) -> Option<Part> {
        let kind = match event.kind() {
            kind if kind == "item_completed" => event.object("item").kind(),
            kind => kind,
        };
        match &*kind {
            "task_started" | "turn_started" => {
                self.enter_turn(event.name("turn_id"));
                return self.uncounted(UsageKind::Reply);
            }
            "task_complete" | "turn_complete" | "turn_aborted" => {
                self.tools.end_turn();
                return self.uncounted(UsageKind::Reply);
            }
            "token_count" => return self.counted(&event.object("info")),
            "thread_name_updated" => {
                return Some(Part::new(Body::Name { name: event.name("thread_name") }, None));
            }
            "thread_rolled_back" => return self.roll_back(event.get("num_turns")?),
            "thread_settings_applied" => {
                let settings = event.object("thread_settings");
                self.set_tier(&settings);
                self.model = self.model.take().or_else(|| settings.name("model"));
            }
            "EnteredReviewMode" | "entered_review_mode" => self.reviewing = true,
            "ExitedReviewMode" | "exited_review_mode" => self.reviewing = false,
            _ => {}
        }
        None
    }

    fn set_tier(&mut self, settings: &Object<'_>) {
        self.fast = settings.text("service_tier").is_some_and(|tier| FAST_TIERS.contains(&&*tier));
    }

    fn roll_back(&mut self, turns: usize) -> Option<Part> {
        let kept = self.turns.len().saturating_sub(turns);
        let end = self.turns.drain(kept..).next()?;
        let body = Body::Data { source: Some("a rollback".into()) };
        let part = self.in_scope(&self.chain.end().unwrap_or_default(), body);
        self.chain.go_back_to(end);
        Some(part)
    }

    /// The usage that a `token_count` event adds.
    fn counted(&mut self, info: &Object<'_>) -> Option<Part> {
        let request = self.meter.added_by(info, self.replied);
        let request = request.filter(|_| !self.lineage.lacks_turn(self.replied))?;
        // A copied turn can lack the reply, but its rounds must be numbered as in the original.
        self.replied |= self.lineage.is_inherited();
        let kind = if self.summarised { UsageKind::Summary } else { UsageKind::Reply };
        // Only these two fields are hashed, as a later Codex may add fields to its copy.
        let total = info.object("total_token_usage");
        let total = [total.json("input_tokens"), total.json("output_tokens")].join(" ");
        let part = self.in_scope(&total, self.spending(&request, kind));
        Some(Part { request: Some(request), ..part })
    }

    /// The usage in the last `token_usage_record`, if no event has repeated it.
    fn uncounted(&mut self, kind: UsageKind) -> Option<Part> {
        self.meter.take_uncounted().map(|request| self.recorded(request, kind))
    }

    fn recorded(&self, request: Request, kind: UsageKind) -> Part {
        let origin = Digest::of_pair("usage", &request.identity());
        Part { body: self.spending(&request, kind), origin: Some(origin), request: Some(request) }
    }

    fn spending(&self, request: &Request, kind: UsageKind) -> Body {
        Body::Spending {
            purpose: Some(kind.name().into()),
            model: self.model(request.model.clone()),
        }
    }

    fn compaction(&mut self, payload: &Object<'_>, line: &Object<'_>) -> Vec<Part> {
        let summary = message::summary(&payload.text("message").unwrap_or_default());
        let body = Body::Compaction { summary, first_kept: None, tokens_before: None };
        let compaction = self.in_scope(&line.compact("payload"), body);
        self.summarised = false;
        self.uncounted(UsageKind::Summary).into_iter().chain([compaction]).collect()
    }

    fn item(&mut self, item: &Object<'_>, line: &Object<'_>) -> Vec<Part> {
        let part = match &*item.kind() {
            "message" => self.message(item),
            "agent_message" => agents::note(item, self.lineage.turn() == Turn::Subagent),
            "reasoning" => {
                let text =
                    Block::text_of(&[blocks(item, "summary"), blocks(item, "content")].concat());
                self.in_scope(&text, reply(vec![Block::Thinking { text: text.clone() }]))
            }
            "" | "ghost_snapshot" | "compaction" | "context_compaction" => return Vec::new(),
            kind if kind.ends_with("_call") => self.tools.call(item),
            kind if kind.ends_with("_output") => {
                return self.tools.result(item, self.cwd.as_deref());
            }
            _ => Part::new(Body::Unknown { role: None }, None),
        };
        if let Body::Reply(Reply { content, .. }) = &part.body {
            self.replied = true;
            // The `compacted` line repeats the summary.
            self.summarised = line.object("metadata").flag("compaction_output");
            let is_hidden = matches!(&content[..], [Block::Thinking { text }] if text.is_empty());
            if self.summarised || is_hidden {
                return Vec::new();
            }
        }
        vec![part]
    }

    fn message(&mut self, item: &Object<'_>) -> Part {
        let content = blocks(item, "content");
        let body = match item.text("role").as_deref() {
            Some("user") => {
                if message::starts_round(&content) {
                    self.round += u64::from(std::mem::take(&mut self.replied));
                    self.turns.drain(..self.turns.len().saturating_sub(MAX_TURNS - 1));
                    self.turns.push(self.chain.end());
                }
                message::of_user(content, item)
            }
            Some("assistant") => reply(content),
            _ => Body::system(content),
        };
        let note = |source: &str, content| Part::new(Body::note(source, content), None);
        match (body, self.lineage.turn()) {
            (body @ (Body::Note { .. } | Body::Command { .. }), _) => Part::new(body, None),
            (Body::Prompt { content }, Turn::Subagent) => note(PARENT_AGENT, content),
            (Body::Prompt { content }, Turn::Ancestor) => note(OTHER_AGENT, content),
            (body, _) => self.in_scope(&item.compact("content"), body),
        }
    }

    /// The model that a request `recorded`, or else the turn's model.
    fn model(&self, recorded: Option<String>) -> Option<Model> {
        Some(Model {
            provider: self.provider.clone(),
            id: recorded.or_else(|| self.model.clone())?,
        })
    }
}

fn reply(content: Vec<Block>) -> Body {
    Body::Reply(Reply { content, ..Reply::default() })
}

impl EntryReader for Reader {
    const START: &str = header::START;

    fn read(&mut self, raw: &str, is_first: bool, out: &mut dyn FnMut(Item<'_>)) -> bool {
        let line = Object::parse(raw).filter(|line| is_first || line.has("payload"));
        line.map(|line| self.object(&line, raw, out)).is_some()
    }
}

#[cfg(test)]
mod tests {
    use hoarder_domain::Repository;
    use serde_json::{Value, json};

    use super::*;

    fn read(lines: &[(&str, Value)], mut take: impl FnMut(Item<'_>)) {
        let mut reader = Reader::default();
        for (kind, payload) in lines {
            reader.read(&json!({ "type": kind, "payload": payload }).to_string(), true, &mut take);
        }
    }

    #[test]
    fn a_review_is_a_subagent_even_without_a_parent() {
        let url = "git@example.com:o/r.git";
        let git = json!({ "repository_url": url, "branch": "trunk", "commit_hash": "1a2b" });
        let meta = json!({ "id": "a", "source": { "subagent": "review" }, "git": git });
        let mut openings = Vec::new();
        read(&[("session_meta", meta)], |item| {
            let Item::Opening(it) = item else { return };
            openings.push((it.subagent, it.parent, it.remote, it.branch.zip(it.commit)));
        });
        let (remote, head) = (Repository::with_origin(url, ""), ("trunk".into(), "1a2b".into()));
        assert_eq!(openings, [(true, None, Some(remote), Some(head))]);
    }

    #[test]
    fn a_request_is_billed_in_the_tier_that_was_last_set() {
        let request = |(tier, total)| {
            let settings = json!({ "service_tier": tier });
            let info = json!({ "total_token_usage": { "input_tokens": total } });
            [
                (
                    "event_msg",
                    json!({ "type": "thread_settings_applied", "thread_settings": settings }),
                ),
                ("event_msg", json!({ "type": "token_count", "info": info })),
            ]
        };
        let mut fast = Vec::new();
        read(&[("priority", 1), ("default", 2)].map(request).concat(), |item| {
            let Item::Entry(entry, _) = item else { return };
            fast.push(entry.billing.fast);
        });
        assert_eq!(fast, [true, false]);
    }
}
