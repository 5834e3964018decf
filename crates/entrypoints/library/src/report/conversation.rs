//! What sessions say. What was not recorded is null, and never zero.

use super::*;
use crate::{
    Body, Catalog, Fact, LineProblem, Model, Origin, Outlined, Provider, Standing, Step, Time,
    Usage,
};

reports! {
    struct Conversation(all: &crate::Conversation<impl Outlined>, steps: &[&Step]) {
        id: String = all.summary.session.id.clone(),
        provider: Provider = all.summary.session.provider.clone(),
        title: Option<String> = all.title(),
        project: Option<String> = all.summary.project.clone(),
        cwd: Option<String> = all.opening.cwd.clone(),
        version: Option<u32> = all.opening.version,
        started_at: Option<Time> = all.opening.started_at,
        parent: Option<String> = all.opening.parent.clone(),
        leaf: Option<String> = all.leaf.clone(),
        usage: Map<String, Value> =
            all.usage().iter().map(|(kind, usage)| (kind.name().into(), json!(usage))).collect(),
        #[serde(flatten)]
        cost: Cost = Cost::of(&all.cost(None)),
        cost_is_estimate: bool = true,
        facts: Vec<Fact> = each(all.facts(), Fact::clone),
        problems: Vec<Problem> = each(&all.problems, Problem::of),
        entries: Vec<Entry> = each(steps, |step| Entry::of(all, step)),
    }

    /// A conversation, and how many entries at its start `--tail` left out.
    struct Show(conversation: Conversation, earlier: usize) {
        #[serde(flatten)]
        conversation: Conversation = conversation,
        earlier_entries: usize = earlier,
    }

    /// A conversation to share. The counts are null if it was not masked.
    struct Export(conversation: Conversation, masking: Option<&crate::Export>) {
        #[serde(flatten)]
        conversation: Conversation = conversation,
        masked_secrets: Option<usize> = masking.map(|export| export.masked),
        removed_entries: Option<usize> = masking.map(|export| export.removed),
    }

    struct Problem(problem: &LineProblem) {
        line: u64 = problem.line,
        message: String = problem.text.clone(),
    }

    struct Entry(all: &crate::Conversation<impl Outlined>, step: &Step) {
        id: String = step.entry.id.clone(),
        parent_id: Option<String> = step.parent.clone(),
        r#type: String = step.entry.kind.clone(),
        role: Option<String> = step.entry.role().map(Into::into),
        timestamp: Option<Time> = step.entry.at,
        line: u64 = step.line,
        standing: Standing = step.standing,
        usage: Option<Usage> = step.entry.usage,
        body: Value = body(all, &step.entry.body),
        #[serde(flatten)]
        reply: Option<Reply> = match &step.entry.body {
            Body::Reply(reply) => Some(Reply::of(step, reply)),
            _ => None,
        },
        #[serde(skip_serializing_if = "Option::is_none")]
        raw: Option<Value> = step.raw.as_deref().map(parsed),
    }

    /// The fields that only a model's reply has.
    struct Reply(step: &Step, reply: &crate::Reply) {
        requested_model: Option<Model> = reply.model.clone(),
        response_model: Option<String> = reply.response_model.clone(),
        selected_model: Option<Model> = step.setting.model.clone(),
        effort: Option<String> = step.effort().map(Into::into),
    }

    /// An entry as `hoarder get` prints it, less its sidecar, which is streamed.
    struct WholeEntry(catalog: &Catalog, whole: &crate::WholeEntry) {
        session_id: String = catalog.session().id.clone(),
        entry_id: String = whole.entry.id.clone(),
        parent_id: Option<String> = whole.parent.clone(),
        r#type: String = whole.entry.kind.clone(),
        role: Option<String> = whole.entry.role().map(Into::into),
        timestamp: Option<Time> = whole.entry.at,
        line: u64 = whole.line,
        standing: Standing = whole.standing,
        text: String = whole.entry.full_text(),
        raw: Value = parsed(&whole.raw),
    }

    /// The prompt and the answer around an entry.
    struct Round(round: &crate::Round) {
        prompt: Option<String> = round.prompt.clone(),
        answer: Option<String> = round.answer.clone(),
        /// The entry's own text.
        text: String = text_and_calls(&round.matched.entry),
        /// The round's last message. In an old linear file Pi gives it a new id, so find it by `lastAt`.
        last_id: String = round.last.entry.id.clone(),
        last_at: Option<Time> = round.last.entry.at,
        last_role: Option<String> = round.last.entry.role().map(Into::into),
    }

    struct GrepLine(line: &crate::GrepLine) {
        session_id: String = line.session.session.id.clone(),
        entry_id: Option<String> = Some(line.entry_id.clone()).filter(|id| !id.is_empty()),
        snippet: String = line.snippet.text.clone(),
        r#in: Origin = line.origin,
        line: u64 = line.line,
        revision: u32 = line.in_file.0,
        file_line: u64 = line.in_file.1,
        role: Option<String> = Some(line.role.clone()).filter(|role| !role.is_empty()),
        timestamp: Option<Time> = line.at,
        standing: Standing = line.standing,
        provider: Provider = line.session.session.provider.clone(),
        project: Option<String> = line.session.project.clone(),
    }

    struct Secret(secret: &crate::FoundSecret) {
        session_id: String = secret.session.session.id.clone(),
        entry_id: Option<String> = secret.entry_id.clone(),
        kind: &'static str = secret.kind,
        preview: String = secret.preview.clone(),
        number: usize = secret.number,
        r#in: Origin = secret.origin,
        revision: u32 = secret.in_file.0,
        file_line: u64 = secret.in_file.1,
        role: Option<String> = secret.role.clone(),
        timestamp: Option<Time> = secret.at,
        standing: Standing = secret.standing,
        provider: Provider = secret.session.session.provider.clone(),
        project: Option<String> = secret.session.project.clone(),
    }
}

/// A body with its sections as an object, and its first kept entry as an id.
fn body(all: &crate::Conversation<impl Outlined>, body: &Body) -> Value {
    let mut json = json!(body);
    match body {
        Body::System { sections, .. } => json["sections"] = sections.iter().cloned().collect(),
        Body::Compaction { first_kept: Some(kept), .. } => {
            if let Some(kept) = all.first_kept(kept) {
                json["firstKept"] = json!(kept.id());
            }
        }
        _ => {}
    }
    json
}

/// An entry's own JSON. It stays a string if it nests too deeply to parse.
fn parsed(raw: &str) -> Value {
    serde_json::from_str(raw).unwrap_or_else(|_| raw.into())
}

fn text_and_calls(entry: &crate::Entry) -> String {
    let calls = entry.calls().map(|call| format!("{}: {}", call.name, call.text()));
    [entry.full_text()].into_iter().chain(calls).collect::<Vec<_>>().join("\n")
}
