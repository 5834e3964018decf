//! Claude.ai's `conversations.json`. Newer exports name each message's parent, and so have branches.

use std::collections::HashMap;

use hoarder_domain::conversation::Block;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{json, value::RawValue};

use super::tree::parents_first;
use crate::sources::{
    containers::{Heading, Record, Result, Snapshot, log::Log, unknown_format},
    jsonl::Object,
    replay::{Dialect, Message, model, text_blocks},
};

const MESSAGES: &str = "chat_messages";

/// The session's record has the messages' ids in their place, since an export may not list them by time.
pub fn snapshot(mut conversation: Record) -> Result<Option<Snapshot>> {
    let (id, all) = conversation
        .text("uuid")
        .zip(conversation.set(MESSAGES, "[]"))
        .ok_or_else(|| unknown_format("a conversation has no id or no messages"))?;
    let all: Vec<&RawValue> = serde_json::from_str(&all)?;
    let mut all = all
        .into_iter()
        .map(|json| (Object::parse(json.get()).unwrap_or_default(), json.get()))
        .collect_vec();
    conversation.set(
        MESSAGES,
        json!(all.iter().map(|(message, _)| message.string("uuid")).collect_vec()).to_string(),
    );
    if let Some(account) = conversation.get("account").and_then(|json| Record::parse(json).ok()) {
        conversation.set("account", account.only("uuid").to_string());
    }
    let time = |key| conversation.text(key)?.parse().ok();
    let mut snapshot = Snapshot::new(
        Heading::new(Reader::SOURCE, id, None, time("created_at")),
        time("updated_at"),
        &conversation,
    );
    // A reply can have the same time as its prompt.
    all.sort_by_cached_key(|(message, _)| {
        (message.time("created_at"), message.text("sender").as_deref() != Some("human"))
    });
    let links = all
        .iter()
        .map(|(message, _)| {
            (message.string("uuid").unwrap_or_default(), message.string("parent_message_uuid"))
        })
        .collect_vec();
    let latest = links.last().filter(|(_, parent)| parent.is_some()).map(|(id, _)| id.clone());
    (snapshot.title, snapshot.leaf) =
        (conversation.text("name"), conversation.text("current_leaf_message_uuid").or(latest));
    let is_tree = links.iter().any(|(_, parent)| parent.is_some());
    for at in parents_first(&links, snapshot.leaf.as_deref().filter(|_| is_tree)) {
        snapshot.push(&links[at].0, all[at].0.time("updated_at"), all[at].1)?;
    }
    Ok(Some(snapshot))
}

pub fn write(log: &Log<'_>) -> Option<String> {
    let conversation = Record::parse(log.session).ok()?;
    let ids: Vec<Option<String>> = serde_json::from_str(conversation.get(MESSAGES)?).ok()?;
    let places: HashMap<_, _> = ids.iter().flatten().map(String::as_str).zip(0..).collect();
    let messages =
        log.messages().sorted_by_key(|(id, _)| places.get(id).copied().unwrap_or(usize::MAX));
    Some(conversation.json_with_list(MESSAGES, messages.map(|(_, json)| json)) + "\n")
}

#[derive(Default, Serialize, Deserialize)]
pub struct Reader {
    model: Option<String>,
}

impl Dialect for Reader {
    const SOURCE: &str = "claude-ai";

    fn session(&mut self, record: &Object<'_>) {
        self.model = record.name("model");
    }

    /// `text` repeats `content`, where there is that.
    fn message(&mut self, record: &Object<'_>, message: &mut Message) {
        (message.at, message.model) = (record.time("created_at"), model(None, self.model.clone()));
        message.parent = record.name("parent_message_uuid").map(Some);
        let blocks = record.list("content");
        match &*record.text("sender").unwrap_or_default() {
            "human" => {
                let files = record
                    .list("attachments")
                    .into_iter()
                    .filter_map(|file| file.string("extracted_content"));
                let own = text_blocks(record, if blocks.is_empty() { "text" } else { "content" });
                message.prompt(
                    own.into_iter().chain(files.map(|text| Block::Injected { text })).collect(),
                );
            }
            "assistant" if blocks.is_empty() => message.text(record.string("text")),
            "assistant" => {
                for block in blocks
                    .iter()
                    .filter(|block| !matches!(&*block.kind(), "token_budget" | "flag" | "image"))
                {
                    if !message.block(block) {
                        message.unknown(&block.kind());
                    }
                }
            }
            sender => message.unknown(sender),
        }
    }
}
