//! Pi's entries as they stand in the file, and what each means.
//!
//! Every field is taken raw and parsed separately, so that a malformed field spoils no other.

use std::{borrow::Cow, collections::BTreeMap};

use hoarder_domain::{
    Digest,
    conversation::{Block, Body, Kept, Model, Opening, Reply, ToolDefinition, Usage},
};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, value::RawValue};

use super::sidecars;
use crate::sources::jsonl::{
    MAX_ID_BYTES, Text, cost, count, field, folder, list, text, tool_call, tree, tree_among,
};

type Raw<'a> = Option<&'a RawValue>;

/// A field for which `null` is not the same as being absent.
#[derive(Default)]
pub struct Present<'a>(pub Raw<'a>);

impl<'de: 'a, 'a> Deserialize<'de> for Present<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|raw| Self(Some(raw)))
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Wire<'a> {
    #[serde(borrow)]
    pub r#type: Raw<'a>,
    pub id: Raw<'a>,
    pub parent_id: Present<'a>,
    pub timestamp: Raw<'a>,
    message: Option<Message<'a>>,
    version: Raw<'a>,
    cwd: Raw<'a>,
    parent_session: Raw<'a>,
    branched_from: Raw<'a>,
    provider: Raw<'a>,
    model: Raw<'a>,
    model_id: Raw<'a>,
    thinking_level: Raw<'a>,
    summary: Raw<'a>,
    first_kept_entry_id: Raw<'a>,
    first_kept_entry_index: Raw<'a>,
    tokens_before: Raw<'a>,
    from_id: Raw<'a>,
    target_id: Raw<'a>,
    label: Raw<'a>,
    name: Raw<'a>,
    custom_type: Raw<'a>,
    content: Raw<'a>,
    display: Raw<'a>,
    kind: Raw<'a>,
    usage: Raw<'a>,
    replacement: Raw<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message<'a> {
    #[serde(borrow)]
    role: Raw<'a>,
    content: Raw<'a>,
    attachments: Raw<'a>,
    provider: Raw<'a>,
    model: Raw<'a>,
    response_model: Raw<'a>,
    thinking_level: Raw<'a>,
    stop_reason: Raw<'a>,
    error_message: Raw<'a>,
    usage: Raw<'a>,
    tool_call_id: Raw<'a>,
    tool_name: Raw<'a>,
    is_error: Raw<'a>,
    command: Raw<'a>,
    output: Raw<'a>,
    exit_code: Raw<'a>,
    cancelled: Raw<'a>,
    exclude_from_context: Raw<'a>,
    custom_type: Raw<'a>,
    display: Raw<'a>,
    sections: Raw<'a>,
    tools_added: Raw<'a>,
    tools_removed: Raw<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Part<'a> {
    #[serde(borrow)]
    r#type: Raw<'a>,
    /// Parsed at once, since these two are most of a session. A malformed one loses its block.
    text: Option<Text<'a>>,
    thinking: Option<Text<'a>>,
    id: Raw<'a>,
    name: Raw<'a>,
    arguments: Raw<'a>,
    mime_type: Raw<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Counts<'a> {
    #[serde(borrow)]
    input: Raw<'a>,
    output: Raw<'a>,
    cache_read: Raw<'a>,
    cache_write: Raw<'a>,
    reasoning: Raw<'a>,
    cost: Raw<'a>,
}

impl<'a> Wire<'a> {
    /// An entry whose message is no object, or that has a key twice, still has its place in the tree.
    pub fn lenient(object: &'a str) -> Option<Self> {
        serde_json::from_str(object).ok().or_else(|| {
            let fields: BTreeMap<String, &RawValue> = serde_json::from_str(object).ok()?;
            let get = |key: &str| fields.get(key).copied();
            let (r#type, id, timestamp) = (get("type"), get("id"), get("timestamp"));
            let parent_id = Present(get("parentId"));
            Some(Self { r#type, id, parent_id, timestamp, ..Self::default() })
        })
    }

    pub fn opening(&self) -> Opening {
        Opening {
            version: field(self.version),
            cwd: text(self.cwd).map(folder),
            started_at: text(self.timestamp).and_then(|time| time.parse().ok()),
            parent: string(self.parent_session).or_else(|| string(self.branched_from)),
            model: self.selected(),
            effort: name(self.thinking_level),
            ..Opening::default()
        }
    }

    pub fn body(&self, kind: &str, raw: &str) -> (Body, Option<Usage>) {
        let summary = || string(self.summary).unwrap_or_default();
        let given = |value| string(value).filter(|text| !text.trim().is_empty());
        let body = match (kind, &self.message) {
            ("message", Some(message)) => return (message.body(raw), usage(message.usage)),
            ("model_change", _) => Body::ModelChange { model: self.selected() },
            ("thinking_level_change", _) => {
                Body::EffortChange { effort: name(self.thinking_level) }
            }
            ("compaction", _) => Body::Compaction {
                summary: summary(),
                // Pi's entry index counts the header too.
                first_kept: entry_id(self.first_kept_entry_id).map(Kept::Id).or_else(|| {
                    field::<usize>(self.first_kept_entry_index)?.checked_sub(1).map(Kept::After)
                }),
                tokens_before: count(self.tokens_before),
            },
            ("branch_summary", _) => {
                Body::BranchSummary { summary: summary(), from: entry_id(self.from_id) }
            }
            ("label", _) => {
                Body::Label { target: entry_id(self.target_id), label: given(self.label) }
            }
            ("session_info", _) => Body::Name { name: given(self.name) },
            ("custom", _) => Body::Data { source: string(self.custom_type) },
            ("custom_message", _) => note(self.custom_type, self.content, self.display),
            ("usage", _) => Body::Spending {
                purpose: string(self.kind),
                model: model(self.provider, self.model),
            },
            ("context_edit", _) => Body::ContextEdit {
                target: entry_id(self.target_id),
                replacement: field::<Self>(self.replacement).map(|message| blocks(message.content)),
            },
            _ => return (Body::Unknown { role: None }, None),
        };
        (body, usage(self.usage))
    }

    /// The oldest format joins provider and model with a slash.
    fn selected(&self) -> Option<Model> {
        model(self.provider, self.model_id).or_else(|| {
            let joined = name(self.model)?;
            Some(match joined.split_once('/') {
                Some((provider, id)) => Model { provider: Some(provider.into()), id: id.into() },
                None => Model { provider: None, id: joined },
            })
        })
    }
}

impl Message<'_> {
    fn body(&self, raw: &str) -> Body {
        let sidecar = || Some(sidecars::named_in(raw.as_bytes(), 0).first()?.name().to_owned());
        let flag = |value| field(value) == Some(true);
        match text(self.role).as_deref() {
            Some("user") => {
                let image = |part: Part<'_>| Block::Image { media_type: string(part.mime_type) };
                let mut content = blocks(self.content);
                content.extend(list(self.attachments).into_iter().flatten().map(image));
                Body::Prompt { content }
            }
            Some("assistant") => Body::Reply(Reply {
                content: blocks(self.content),
                model: model(self.provider, self.model),
                response_model: string(self.response_model),
                effort: name(self.thinking_level),
                stop_reason: string(self.stop_reason),
                error: string(self.error_message),
                continues: false,
            }),
            Some("toolResult") => Body::ToolResult {
                call_id: string(self.tool_call_id),
                tool: string(self.tool_name),
                content: blocks(self.content.or(self.output)),
                is_error: field(self.is_error),
                sidecar: sidecar(),
            },
            Some("bashExecution") => Body::Command {
                command: string(self.command).unwrap_or_default(),
                output: string(self.output).unwrap_or_default(),
                exit_code: field(self.exit_code),
                cancelled: flag(self.cancelled),
                private: flag(self.exclude_from_context),
                sidecar: sidecar(),
            },
            Some("system") => self.system(),
            Some("custom" | "hookMessage") => note(self.custom_type, self.content, self.display),
            role => Body::Unknown { role: role.map(Into::into) },
        }
    }

    fn system(&self) -> Body {
        let sections = self.sections.map(|raw| tree(raw.get())).unwrap_or_default();
        let sections = sections.as_object().into_iter().flatten();
        let tools = |tools| {
            let tools = list::<&RawValue>(tools).unwrap_or_default();
            let count = tools.len();
            tools.into_iter().map(move |raw| tree_among(count, raw.get()))
        };
        let name =
            |tool: &Value| tool.as_str().or(tool["name"].as_str()).unwrap_or_default().to_owned();
        let section =
            |(name, text): (&String, &Value)| (name.clone(), text.as_str().map(Into::into));
        let definition = |tool| ToolDefinition { name: name(&tool), definition: tool };
        Body::System {
            content: blocks(self.content),
            sections: sections.map(section).collect(),
            tools_added: tools(self.tools_added).map(definition).collect(),
            tools_removed: tools(self.tools_removed).map(|tool| name(&tool)).collect(),
        }
    }
}

fn note(source: Raw<'_>, content: Raw<'_>, display: Raw<'_>) -> Body {
    let shown = field(display) == Some(true);
    Body::Note { source: string(source), content: blocks(content), shown }
}

/// Content is a string, a list of blocks, or null.
fn blocks(content: Raw<'_>) -> Vec<Block> {
    if content.is_some_and(|raw| raw.get().starts_with('"')) {
        let text = string(content).filter(|text| !text.is_empty());
        return Vec::from_iter(text.map(|text| Block::Text { text }));
    }
    let one_by_one =
        || Some(list(content)?.into_iter().filter_map(|raw| field(Some(raw))).collect());
    let parts = list::<Part<'_>>(content).or_else(one_by_one).unwrap_or_default();
    let count = parts.len();
    parts.into_iter().map(|part| block(part, count)).collect()
}

fn block(part: Part<'_>, block_count: usize) -> Block {
    let owned = |text: Option<Text<'_>>| text.map(|text| text.0.into_owned()).unwrap_or_default();
    match text(part.r#type).as_deref() {
        Some("text") => Block::Text { text: owned(part.text) },
        Some("thinking") => Block::Thinking { text: owned(part.thinking) },
        Some("image") => Block::Image { media_type: string(part.mime_type) },
        Some("toolCall") => Block::ToolCall(tool_call(
            string(part.id),
            string(part.name).unwrap_or_default(),
            part.arguments.map(|raw| tree_among(block_count, raw.get())).unwrap_or_default(),
        )),
        kind => Block::Other { kind: kind.map(Into::into) },
    }
}

pub fn usage(usage: Raw<'_>) -> Option<Usage> {
    #[derive(Deserialize)]
    struct Cost<'a> {
        #[serde(borrow)]
        total: Raw<'a>,
    }
    field::<Counts<'_>>(usage).map(|counts| Usage {
        input: count(counts.input),
        output: count(counts.output),
        cache_read: count(counts.cache_read),
        cache_write: count(counts.cache_write),
        reasoning: count(counts.reasoning),
        cost: field::<Cost<'_>>(counts.cost).and_then(|costs| cost(costs.total)),
    })
}

fn model(provider: Raw<'_>, id: Raw<'_>) -> Option<Model> {
    Some(Model { provider: name(provider), id: name(id)? })
}

/// An entry's id. An id that is too long to cite is replaced by its hash, wherever it appears.
pub fn entry_id(value: Raw<'_>) -> Option<String> {
    string(value).map(|id| if id.len() > MAX_ID_BYTES { Digest::of(id).short() } else { id })
}

/// A setting, unless it is too long to be copied to every entry that follows.
fn name(value: Raw<'_>) -> Option<String> {
    string(value).filter(|name| name.len() <= MAX_ID_BYTES)
}

fn string(value: Raw<'_>) -> Option<String> {
    text(value).map(Cow::into_owned)
}
