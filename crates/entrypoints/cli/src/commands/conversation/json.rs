//! A conversation as JSON. What was not recorded is null, and never zero.

use serde_json::{Map, Value, json};
use session_hoarder::{Body, Conversation, Step};

pub fn conversation(all: &Conversation, steps: &[&Step]) -> Value {
    let (summary, opening) = (&all.summary, &all.opening);
    let usage: Map<_, _> =
        all.usage().into_iter().map(|(kind, usage)| (kind.name().into(), json!(usage))).collect();
    let problems = all.problems.iter().map(|it| json!({ "line": it.line, "message": it.text }));
    json!({
        "id": summary.session.id,
        "provider": summary.session.provider,
        "title": all.title(),
        "project": summary.project,
        "cwd": opening.cwd,
        "version": opening.version,
        "startedAt": opening.started_at,
        "parent": opening.parent,
        "leaf": all.leaf,
        "usage": usage,
        "costIsEstimate": true,
        "facts": all.facts(),
        "problems": problems.collect::<Value>(),
        "entries": steps.iter().map(|step| entry(all, step)).collect::<Value>(),
    })
}

fn entry(all: &Conversation, step: &Step) -> Value {
    let entry = &step.entry;
    let mut json = json!({
        "id": entry.id,
        "parentId": step.parent,
        "type": entry.kind,
        "role": entry.role(),
        "timestamp": entry.at,
        "line": step.line,
        "standing": step.standing,
        "usage": entry.usage,
        "body": entry.body,
    });
    match &entry.body {
        Body::Reply(reply) => {
            json["requestedModel"] = json!(reply.model);
            json["responseModel"] = json!(reply.response_model);
            json["selectedModel"] = json!(step.setting.model);
            json["effort"] = json!(step.effort());
        }
        Body::System { sections, .. } => {
            json["body"]["sections"] = sections.iter().cloned().collect();
        }
        Body::Compaction { first_kept: Some(kept), .. } => {
            if let Some(kept) = all.first_kept(kept) {
                json["body"]["firstKept"] = json!(kept.entry.id);
            }
        }
        _ => {}
    }
    if let Some(raw) = &step.raw {
        json["raw"] = self::raw(raw);
    }
    json
}

/// An entry's own JSON. What nests too deeply to parse stays a string.
pub fn raw(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}
