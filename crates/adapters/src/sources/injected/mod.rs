//! Tells a person's words from what skills, templates, editors and apps put around them.
//!
//! The same app can drive several agents, so this is applied to the prompts of every source.

mod apps;
mod templates;

use hoarder_domain::{
    compaction::BRIEF_TITLE,
    conversation::{Block, Body, Entry, HANDOFF, PLAN, SLASH_COMMAND},
};

use super::jsonl::tags;

/// The source of a note that an app sent with no words of the person's.
const APP: &str = "an app";

/// Marks the injected parts of a prompt. A prompt that is all injected becomes a note.
pub fn set_apart(entry: &mut Entry) {
    let Body::Prompt { content } = &entry.body else { return };
    let first = content.iter().find_map(text_of).unwrap_or_default();
    if let Some(note) = plan(first).or_else(|| handoff(first)).or_else(|| apps::automatic(first)) {
        return entry.reinterpret(note);
    }
    let is_all_own = |text: &str| own_parts(text).iter().any(|own| own.trim() == text.trim());
    if content.iter().filter_map(text_of).all(is_all_own) {
        return;
    }
    let split = |block: &Block| match text_of(block) {
        Some(text) => around(text, &own_parts(text)),
        None => vec![block.clone()],
    };
    let mut content: Vec<_> = content.iter().flat_map(split).collect();
    if !content.iter().all(|block| matches!(block, Block::Injected { .. })) {
        return entry.reinterpret(Body::Prompt { content });
    }
    let skill = tags::attribute(first, "skill", "name").map(|name| format!("/skill:{name}"));
    let command = skill.or_else(|| templates::heading(first).map(Into::into));
    let source = if command.is_some() { SLASH_COMMAND } else { APP };
    content.splice(..0, command.map(|text| Block::Text { text }));
    entry.reinterpret(Body::note(source, content));
}

/// A model's plan, which the agent sends as a prompt once the person has approved it.
pub fn plan(text: &str) -> Option<Body> {
    let openings = ["Implement the following plan:", "PLEASE IMPLEMENT THIS PLAN:"];
    let plan = openings.iter().find_map(|opening| text.strip_prefix(opening));
    let plan = plan.filter(|plan| plan.starts_with(['\r', '\n']))?;
    let plan = before(plan, "\nIf you need specific details from before exiting plan mode");
    Some(note(PLAN, text, plan))
}

/// A brief from `hoarder handoff`. Its second line is the request, and the rest quotes another session.
fn handoff(text: &str) -> Option<Body> {
    let request = text.strip_prefix(BRIEF_TITLE)?.trim_start().lines().next()?;
    Some(note(HANDOFF, text, request))
}

/// A note whose speaker said `own`, which is a part of `text`.
pub fn note(source: &str, text: &str, own: &str) -> Body {
    Body::note(source, around(text, &[own]))
}

/// `text` up to `marker`, or all of it.
pub fn before<'a>(text: &'a str, marker: &str) -> &'a str {
    text.split_once(marker).map_or(text, |(before, _)| before)
}

fn text_of(block: &Block) -> Option<&str> {
    if let Block::Text { text } = block { Some(text) } else { None }
}

/// The parts of a text that the person wrote, in order.
fn own_parts(text: &str) -> Vec<&str> {
    let request = apps::request_in(text);
    let mut parts = apps::comments_in(&text[..offset(text, request)]);
    parts.push(templates::request_in(request));
    parts
}

/// `text` as blocks, of which all but its `own` parts are injected.
fn around(text: &str, own: &[&str]) -> Vec<Block> {
    let given = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
    let (mut blocks, mut end) = (Vec::new(), 0);
    for part in own.iter().filter(|part| !part.trim().is_empty()) {
        let start = offset(text, part);
        blocks.extend(given(&text[end..start]).map(|text| Block::Injected { text }));
        blocks.extend(given(part).map(|text| Block::Text { text }));
        end = start + part.len();
    }
    blocks.extend(given(&text[end..]).map(|text| Block::Injected { text }));
    blocks
}

/// Where `part`, which is a slice of `text`, begins.
fn offset(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}
