//! ChatGPT's `conversations.json`, in which a conversation is a tree of nodes.

use std::sync::LazyLock;

use hoarder_domain::conversation::Block;
use itertools::Itertools;
use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};
use serde_json::{json, value::RawValue};

use super::tree::parents_first;
use crate::sources::{
    containers::{Heading, Record, Result, Snapshot, log::Log, unknown_format},
    jsonl::{Object, list, text, time_of},
    replay::{Dialect, Message, model, strings_in},
};

/// A citation or a widget, which the page draws in place of these characters.
static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("\u{e200}[^\u{e201}]*\u{e201}|[\u{e203}-\u{e206}]").expect("it is valid")
});

pub fn snapshot(mut conversation: Record) -> Result<Option<Snapshot>> {
    let id = conversation.text("conversation_id").or(conversation.text("id"));
    let (id, mapping) = id
        .zip(conversation.set("mapping", "{}"))
        .ok_or_else(|| unknown_format("a conversation has no id or no mapping"))?;
    let time = |key| conversation.number(key).map(time_of);
    let heading = Heading::new(Reader::SOURCE, id, None, time("create_time"));
    let mut snapshot =
        Snapshot::new(heading, time("update_time"), conversation.clone().without("owner"));
    (snapshot.title, snapshot.leaf) = (
        conversation.text("title").filter(|title| title != "New chat"),
        conversation.text("current_node"),
    );
    let mut nodes = Record::parse(&mapping)?.0;
    drop(mapping);
    let links = nodes
        .iter()
        .map(|(id, json)| (id.clone(), Object::parse(json).and_then(|node| node.string("parent"))))
        .collect_vec();
    for at in parents_first(&links, snapshot.leaf.as_deref()) {
        let (id, json) = std::mem::take(&mut nodes[at]);
        snapshot.push(&id, None, &json)?;
    }
    Ok(Some(snapshot))
}

pub fn write(log: &Log<'_>) -> Option<String> {
    Some(Record::parse(log.session).ok()?.json_with_object("mapping", log.messages()) + "\n")
}

#[derive(Default, Serialize, Deserialize)]
pub struct Reader {}

impl Dialect for Reader {
    const SOURCE: &str = "chatgpt";

    fn message(&mut self, node: &Object<'_>, message: &mut Message) {
        message.parent = Some(node.name("parent"));
        let record = node.object("message");
        let (author, metadata, content) =
            (record.object("author"), record.object("metadata"), record.object("content"));
        (message.at, message.model) =
            (record.any_time("create_time"), model(None, metadata.name("model_slug")));
        let (kind, recipient) = (
            content.text("content_type").unwrap_or_default(),
            record.name("recipient").filter(|to| to != "all"),
        );
        let text = text_of(&content);
        match (&*author.text("role").unwrap_or_default(), &*kind) {
            ("", "") if node.raw("parent").is_some() && !node.has("message") => {
                message.unknown("a node without a message");
            }
            ("", "") | (_, "reasoning_recap") => {}
            ("system", _) | (_, "user_editable_context" | "model_editable_context") => {
                message.system(text);
            }
            ("tool", _) if text.trim().is_empty() => {}
            ("tool", _) => {
                _ = message.result(node.name("parent"), text, Some(kind == "system_error"));
            }
            ("user" | "assistant", _) if metadata.flag("is_visually_hidden_from_conversation") => {
                message.note("ChatGPT", text);
            }
            ("user", _) => {
                let images =
                    content.list("parts").into_iter().filter(|part| part.has("asset_pointer"));
                let images = images.map(|part| Block::Other { kind: part.string("content_type") });
                message.prompt([Block::Text { text }].into_iter().chain(images).collect());
            }
            ("assistant", "thoughts") => message.thinking(Some(text)),
            ("assistant", _) if recipient.is_some() => {
                message.call(node.name("id"), recipient, json!({ "input": text }));
            }
            ("assistant", _) => message.text(Some(without_markers(&text, &metadata))),
            (role, _) => message.unknown(role),
        }
    }
}

/// There are many types of content, and one that is not known gives all its strings.
fn text_of(content: &Object<'_>) -> String {
    let part = |part: &RawValue| match part.get().starts_with('"') {
        true => text(Some(part)).map(String::from),
        false => Object::parse(part.get())?.string("text"),
    };
    if let Some(parts) = list::<&RawValue>(content.raw("parts")) {
        return parts.into_iter().filter_map(part).join("\n");
    }
    let keys = [
        "title",
        "url",
        "text",
        "result",
        "user_profile",
        "user_instructions",
        "model_set_context",
    ];
    match keys.iter().any(|key| content.has(key)) {
        true => keys.iter().filter_map(|key| content.string(key)).join("\n"),
        false if content.has("thoughts") => content
            .list("thoughts")
            .iter()
            .flat_map(|thought| [thought.string("summary"), thought.string("content")])
            .flatten()
            .join("\n"),
        false => content
            .fields()
            .filter(|(key, _)| *key != "content_type")
            .map(|(_, json)| strings_in(json))
            .join("\n"),
    }
}

fn without_markers(text: &str, metadata: &Object<'_>) -> String {
    let references = metadata.list("content_references");
    let shown = |found: &Captures<'_>| {
        let own =
            references.iter().find(|it| it.text("matched_text").as_deref() == Some(&found[0]));
        own.and_then(|it| it.string("alt")).unwrap_or_default()
    };
    MARKER.replace_all(text, shown).into_owned()
}
