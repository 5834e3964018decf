//! Reads a line of the model's reply, with its usage.

use hoarder_domain::{
    Digest,
    conversation::{Billing, Block, Body, Model, Reply, UsageKind},
};

use super::{
    content::blocks,
    reader::Part,
    usage::{self, Added, Meter},
    user,
};
use crate::sources::jsonl::Object;

/// A shorter message id is not random, and may be a constant that a relay gives every reply.
const MIN_UNIQUE_ID_BYTES: usize = 20;

/// The line's part of a reply, and then each other request that was made for the reply.
pub fn parts(line: &Object<'_>, meter: &mut Meter) -> Vec<Part> {
    let message = line.object("message");
    let (mut content, mut error) = (blocks(&message, "content"), None);
    let (mut model, json) = (model_of(&message), &*message.compact("content"));
    let is_synthetic = model.take_if(|model| model.id == "<synthetic>").is_some();
    if line.flag("isApiErrorMessage") {
        error = Some(Block::text_of(&std::mem::take(&mut content)));
    } else if is_synthetic {
        return vec![Part::of(line, json, user::own_note(content))];
    }
    let Added { continues, usage, billing, iterations } = meter.added_by(line, &message);
    // Where an id may be a relay's constant, the counts or the line's own id tell replies apart.
    let id = message.name("id").and_then(|id| {
        match (line.has("requestId"), id.len() >= MIN_UNIQUE_ID_BYTES) {
            (true, true) => Some(id),
            (false, false) => None,
            _ => {
                let usage = message.object("usage");
                Some(format!("{id} {} {}", usage::input_of(&usage), usage.json("output_tokens")))
            }
        }
    });
    let part = |content: &str, body| match &id {
        Some(id) => Part::new(body, Digest::of_pair(id, content)),
        None => Part::of(line, content, body),
    };
    let others = iterations.into_iter().map(|(number, iteration)| {
        let (usage, billing) = usage::of_iteration(&iteration);
        let is_summary = iteration.kind() == "compaction";
        let purpose = Some(if is_summary { UsageKind::Summary.name() } else { "advisor" }.into());
        let body = Body::Spending { purpose, model: model_of(&iteration).or(model.clone()) };
        Part { usage: Some(usage), billing, ..part(&format!("iteration {number}"), body) }
    });
    let reply = Body::Reply(Reply {
        content,
        model: model.clone(),
        response_model: None,
        effort: line.name("effort"),
        stop_reason: message.name("stop_reason"),
        error,
        continues,
    });
    [Part { usage, billing, ..part(json, reply) }].into_iter().chain(others).collect()
}

/// What a subagent's reply cost, if this line of progress repeats one.
pub fn of_subagent(line: &Object<'_>, meter: &mut Meter) -> Vec<Part> {
    let is_agents = line.json("data").contains(r#""agent_progress""#);
    let repeated =
        if is_agents { line.object("data").object("message") } else { Object::default() };
    let parts = if repeated.kind() == "assistant" { parts(&repeated, meter) } else { Vec::new() };
    let agent = || line.object("data").name("agentId").map(|id| format!("agent-{id}"));
    let spending = |part: Part| {
        let (purpose, model) = match part.body {
            Body::Reply(reply) => (Some(UsageKind::Reply.name().into()), reply.model),
            Body::Spending { purpose, model } => (purpose, model),
            _ => return None,
        };
        Some(Part {
            body: Body::Spending { purpose, model },
            // The repeat needs its own digest, as the reply itself is in the subagent's file.
            origin: Digest::of_pair("progress", &part.origin.to_string()),
            usage: Some(part.usage?),
            billing: Billing { repeats: Some(agent().unwrap_or_default()), ..part.billing },
        })
    };
    parts.into_iter().filter_map(spending).collect()
}

fn model_of(holder: &Object<'_>) -> Option<Model> {
    Some(Model { provider: None, id: holder.name("model")? })
}
