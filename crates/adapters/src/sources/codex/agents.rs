//! The `agent_message` items, in which agents write to each other.

use hoarder_domain::{
    Digest,
    conversation::{Block, Body, OTHER_AGENT, PARENT_AGENT},
};

use super::{message::block, part::Part};
use crate::sources::jsonl::Object;

const ENVELOPE_START: &str = "Message Type: ";
const ENVELOPE_END: &str = "\nPayload:";

/// `is_subagents_turn` says that the item is in a subagent's own turn, and not in a copied one.
pub fn note(item: &Object<'_>, is_subagents_turn: bool) -> Part {
    let name = |key| item.name(key).unwrap_or_default();
    let (author, recipient) = (name("author"), name("recipient"));
    let mut content = item.blocks("content", |part| Some(readable(part)));
    let envelope = take_envelope(&mut content);
    let is_task = envelope.as_ref().is_some_and(|envelope| envelope.contains("NEW_TASK"));
    // If the task is encrypted, only the name that the parent gave it can be read.
    if is_task && Block::text_of(&content).trim().is_empty() {
        let text = recipient.rsplit('/').next().unwrap_or_default().replace('_', " ");
        content.insert(0, Block::Text { text });
    }
    content.extend(envelope.map(|text| Block::Injected { text }));

    let is_from_above = recipient.strip_prefix(&author).is_some_and(|rest| rest.starts_with('/'));
    let instructs = is_subagents_turn && (is_task || is_from_above);
    let source = if instructs { PARENT_AGENT } else { OTHER_AGENT };
    let sender = format!("{} {author} {recipient}", name("id"));
    let origin = Digest::of_pair(&sender, &item.compact("content"));
    Part::new(Body::note(source, content), Some(origin))
}

/// Only OpenAI's servers encrypt a message. With other providers the same field has plain words.
fn readable(part: &Object<'_>) -> Block {
    let words = part.string("encrypted_content").filter(|text| text.trim().contains(' '));
    words.map_or_else(|| block(part), |text| Block::Text { text })
}

/// Takes out the lines that say who writes to whom.
fn take_envelope(content: &mut Vec<Block>) -> Option<String> {
    let Some(Block::Text { text }) = content.first_mut() else { return None };
    let (envelope, payload) = text.strip_prefix(ENVELOPE_START)?.split_once(ENVELOPE_END)?;
    let envelope = format!("{ENVELOPE_START}{envelope}");
    *text = payload.trim_start().into();
    if text.is_empty() {
        content.remove(0);
    }
    Some(envelope)
}
