//! What there is to say about a session and its entries, however it is then laid out.

use std::collections::HashMap;

use crate::{
    Block, Body, Conversation, Cost, Entry, EntrySpeaker, Fact, Model, Origin, Outlined, Reply,
    Standing, ToolCall, Usage, UsageKind,
    words::{self, dollars, when},
};

/// A piece of an entry.
pub enum Part<'a> {
    /// What someone said.
    Speech(String),
    /// Bulk that can be shortened, and what it is unless that is obvious.
    Bulk(Option<String>, String),
    /// A call to a tool.
    Call(&'a ToolCall),
    /// A few words about the entry.
    Remark(String),
}

/// Labelled facts about a session. A label is repeated for each of its values.
pub fn overview(all: &Conversation<impl Outlined>) -> Vec<(&'static str, String)> {
    let mut rows = vec![("Session", all.summary.session.id.clone())];
    rows.extend(all.summary.project.clone().map(|project| ("Project", project)));
    rows.extend(all.opening.cwd.clone().map(|cwd| ("Folder", cwd)));
    rows.extend(all.opening.started_at.map(|time| ("Started", when(time))));
    rows.extend(all.opening.parent.clone().map(|parent| ("Parent", parent)));
    for name in all.steps.iter().filter_map(Outlined::model).map(Model::full_name) {
        let row = ("Models", name);
        if !rows.contains(&row) {
            rows.push(row);
        }
    }
    for (kind, total) in all.usage() {
        let label = match kind {
            UsageKind::Reply => "Replies",
            UsageKind::Summary => "Summaries",
            UsageKind::Other => "Other use",
        };
        rows.push((label, usage(&total, &all.cost(Some(kind)))));
    }
    let inside = all.opening.cwd.as_ref().map(|cwd| format!("{cwd}/")).unwrap_or_default();
    let short = |path: &str| path.strip_prefix(&inside).unwrap_or(path).to_owned();
    let facts = all.facts().into_iter().map(|fact| match fact {
        Fact::Read { path } => (0, "Read", short(path)),
        Fact::Changed { path } => (1, "Changed", short(path)),
        Fact::Commit { hash, subject } => (2, "Commits", format!("{hash} {subject}").trim().into()),
        Fact::PullRequest { url, title } => (3, "PRs", format!("{url} {title}").trim().into()),
    });
    let mut facts: Vec<_> = facts.collect();
    facts.sort_by_key(|fact| fact.0);
    rows.extend(facts.into_iter().map(|(_, label, value)| (label, value)));
    rows.extend(all.problems.iter().map(|problem| ("Problems", problem.to_string())));
    rows
}

fn usage(usage: &Usage, cost: &Cost) -> String {
    let counts = [
        (usage.input, "in"),
        (usage.output, "out"),
        (usage.cache_read, "cache read"),
        (usage.cache_write, "cache write"),
    ];
    let tokens = |(number, name): (Option<u64>, &str)| {
        Some(format!("{} {name}", words::number(number? as usize)))
    };
    let tokens = counts.into_iter().filter_map(tokens).collect::<Vec<_>>().join(", ");
    let cost = match (cost.total(), cost.list, cost.unpriced_tokens) {
        (None, _, 0) => "no cost recorded".into(),
        (None, ..) => "no price".into(),
        (Some(total), None, 0) => dollars(total) + " (estimate)",
        (Some(total), ..) => format!("{} ({})", dollars(total), words::cost_basis(cost)),
    };
    if tokens.is_empty() { cost } else { format!("{cost}; tokens: {tokens}") }
}

/// Who speaks, or what happened.
pub fn speaker(entry: &Entry) -> String {
    let or = |text: &Option<String>, absent: &str| text.clone().unwrap_or_else(|| absent.into());
    match &entry.body {
        Body::Prompt { .. } | Body::Reply(_) | Body::System { .. } => {
            entry.role().unwrap_or_default().into()
        }
        Body::ToolResult { tool, is_error: Some(true), .. } => {
            format!("{} failed", or(tool, "tool"))
        }
        Body::ToolResult { tool, .. } => format!("{} result", or(tool, "tool")),
        Body::Command { private: true, .. } => "command, hidden from the model".into(),
        Body::Command { .. } => "command".into(),
        Body::Note { source, .. } => format!("message from {}", or(source, "an extension")),
        Body::Compaction { .. } => "compaction".into(),
        Body::BranchSummary { .. } => "branch summary".into(),
        Body::ModelChange { model } => {
            format!("model: {}", or(&model.as_ref().map(Model::full_name), "none"))
        }
        Body::EffortChange { effort } => format!("effort: {}", or(effort, "none")),
        Body::Label { target, label } => {
            format!("label on {}: {}", or(target, "?"), or(label, "removed"))
        }
        Body::Name { name } => format!("name: {}", or(name, "removed")),
        Body::ContextEdit { target, .. } => format!("context edit of {}", or(target, "?")),
        Body::Spending { purpose, .. } => format!("usage: {}", or(purpose, "other")),
        Body::Data { source } => format!("data of {}", or(source, "an extension")),
        Body::Unknown { role } => format!("unknown: {}", or(role, &entry.kind)),
    }
}

/// An entry's id and time, and its standing unless that is the usual one.
pub fn labels(entry: &Entry, standing: Standing) -> String {
    let mark = (standing != Standing::Active).then(|| format!("({})", standing.name()));
    let labels = [mark, Some(entry.id.clone()), entry.at.map(when)];
    labels.into_iter().flatten().collect::<Vec<_>>().join("  ")
}

/// An entry's id and which of its texts matched. For text that `get` does not print, the file's line.
pub fn place(
    (entry_id, speaker, role): (&str, Option<EntrySpeaker>, &str),
    origin: Origin,
    (revision, line): (u32, u64),
    standing: Standing,
) -> String {
    let in_file = format!("revision {revision}, line {line}");
    let text = match (origin, speaker) {
        (Origin::Sidecar, _) => "full output",
        (Origin::Reasoning, _) => "reasoning",
        (Origin::Other, _) => &in_file,
        (Origin::Output, Some(EntrySpeaker::Model)) => "tool call",
        (_, Some(EntrySpeaker::Tool)) => "tool result",
        (_, Some(EntrySpeaker::Command)) => "command",
        _ => role,
    };
    let mark = if standing == Standing::Active { "" } else { &format!("({})", standing.name()) };
    let parts = [entry_id, text, mark].into_iter().filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join("  ")
}

/// What an entry says, in order and without what is blank.
pub fn parts(entry: &Entry) -> Vec<Part<'_>> {
    let spoken = matches!(entry.body, Body::Prompt { .. } | Body::Reply(_));
    let mut parts: Vec<_> = entry.content().iter().map(|content| block(content, spoken)).collect();
    match &entry.body {
        Body::Reply(Reply { error: Some(error), .. }) => {
            parts.push(Part::Bulk(Some("error".into()), error.clone()));
        }
        Body::Command { command, output, exit_code, cancelled, .. } => {
            parts.extend([Part::Speech(format!("$ {command}")), Part::Bulk(None, output.clone())]);
            let failed =
                exit_code.filter(|code| *code != 0).map(|code| format!("exit status {code}"));
            parts.extend(cancelled.then(|| "cancelled".into()).or(failed).map(Part::Remark));
        }
        Body::System { sections, tools_added, tools_removed, .. } => {
            parts.extend(sections.iter().map(|(name, text)| match text {
                Some(text) => Part::Bulk(Some(format!("section {name}")), text.clone()),
                None => Part::Remark(format!("section {name} cleared")),
            }));
            let added: Vec<_> = tools_added.iter().map(|tool| tool.name.clone()).collect();
            for (what, tools) in [("added", &added), ("removed", tools_removed)] {
                if !tools.is_empty() {
                    parts.push(Part::Remark(format!("tools {what}: {}", tools.join(", "))));
                }
            }
        }
        Body::Compaction { summary, .. } | Body::BranchSummary { summary, .. } => {
            parts.push(Part::Speech(summary.clone()));
        }
        Body::ContextEdit { replacement, .. } => parts.push(edit(replacement.as_deref())),
        _ => {}
    }
    parts.retain(
        |part| !matches!(part, Part::Speech(text) | Part::Bulk(_, text) if text.trim().is_empty()),
    );
    parts
}

fn block(block: &Block, spoken: bool) -> Part<'_> {
    match block {
        Block::Text { text } if spoken => Part::Speech(text.clone()),
        Block::Text { text } => Part::Bulk(None, text.clone()),
        Block::Injected { text } => Part::Bulk(Some("added by software".into()), text.clone()),
        Block::Thinking { text } => Part::Bulk(Some("thinking".into()), text.clone()),
        Block::ToolCall(call) => Part::Call(call),
        Block::Image { media_type } => {
            Part::Remark(media_type.as_deref().unwrap_or("image").into())
        }
        Block::Other { kind } => Part::Remark(kind.as_deref().unwrap_or("unknown block").into()),
    }
}

fn edit(replacement: Option<&[Block]>) -> Part<'static> {
    match replacement {
        Some(blocks) => Part::Bulk(Some("the model now sees".into()), Block::text_of(blocks)),
        None => Part::Remark("now hidden from the model".into()),
    }
}

/// What the resumed branch's last context edit made of each entry, by its id.
pub struct Edits<'a>(HashMap<&'a str, Option<&'a [Block]>>);

impl<'a> Edits<'a> {
    /// The edits among `steps`.
    pub fn among<S: Outlined>(steps: &[&'a S]) -> Self {
        let active = steps.iter().filter(|step| step.standing() == Standing::Active);
        Self(active.filter_map(|step| step.edit()).collect())
    }

    /// An entry's [`parts`], and after them what an edit made of it.
    pub fn parts<'e>(&self, entry: &'e Entry) -> Vec<Part<'e>> {
        let mut parts = parts(entry);
        parts.extend(self.0.get(&*entry.id).map(|replacement| edit(*replacement)));
        parts
    }
}
