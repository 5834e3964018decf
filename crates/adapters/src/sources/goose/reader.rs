//! Reads Goose's messages and its records of usage.

use std::path::{Path, PathBuf};

use hoarder_domain::conversation::{Block, Model, Usage, UsageKind};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::sources::{
    jsonl::{Object, tree},
    replay::{
        Dialect, Message, Totals, last_parts, model, path_after, text_blocks, without_cached,
    },
};

/// The folder, within a temp folder, of results that were too long. The shell tool has files of its
/// own, but uses them again for later commands, so they are not taken.
const OUTPUTS: &str = "goose_mcp_responses";
const AGENT: &str = "Goose";

#[derive(Default, Serialize, Deserialize)]
pub struct Reader {
    model: Option<Model>,
    totals: Totals,
    /// The last message was the one that follows a summary, so a copy of a prompt may be next.
    has_compacted: bool,
}

impl Dialect for Reader {
    const SOURCE: &str = "goose";
    const OUTPUT_MARK: Option<&str> = Some(OUTPUTS);

    fn session(&mut self, record: &Object<'_>) {
        self.model = model(record.name("provider_name"), record.name("model_name"));
    }

    fn message(&mut self, record: &Object<'_>, message: &mut Message) {
        message.model.clone_from(&self.model);
        if record.has("usage") || record.has("totals") {
            return self.usage(record, message);
        }
        message.at = record.any_time("created");
        let (metadata, blocks) = (record.object("metadata"), record.list("content"));
        let content = text_blocks(record, "content");
        let is_hidden = metadata.json("userVisible") == "false";
        let is_after_summary = std::mem::take(&mut self.has_compacted);
        match &*record.text("role").unwrap_or_default() {
            "user" if blocks.iter().any(|block| block.kind() == "toolResponse") => {
                blocks
                    .iter()
                    .filter(|block| block.kind() == "toolResponse")
                    .for_each(|block| result(block, message));
            }
            "user" if is_hidden && is_after_summary => {}
            "user" if is_hidden && is_summary(&metadata, &content) => {
                message.compaction(Block::text_of(&content));
            }
            "user" if is_hidden && metadata.flag("agentVisible") => {
                message.note(AGENT, Block::text_of(&content));
            }
            "user" => {
                message.prompt(content);
                let others = blocks.into_iter().filter(|block| block.kind() != "text");
                reply(&Vec::from_iter(others), message);
            }
            "assistant"
                if is_hidden && Block::text_of(&content).contains("The previous message") =>
            {
                self.has_compacted = true;
            }
            "assistant" => reply(&blocks, message),
            role => message.unknown(role),
        }
    }

    fn output_name(path: &str) -> Option<String> {
        let [folder, name] = last_parts(path)?;
        (folder == OUTPUTS && name.starts_with("mcp_response")).then(|| name.into())
    }

    fn output_folder(_session: &Path, path: &str) -> Option<PathBuf> {
        Some(Path::new(path).parent()?.into())
    }
}

impl Reader {
    /// A row of the ledger, or the totals of a session that has none. The ledger's first row carries
    /// those totals forward.
    fn usage(&mut self, record: &Object<'_>, message: &mut Message) {
        let (row, totals) = (record.object("usage"), record.object("totals"));
        if record.has("totals") {
            message.at = totals.any_time("updated_at");
            let total = match totals.has("accumulated_usage") {
                true => Usage {
                    cost: totals.cost("accumulated_cost"),
                    ..usage(&totals.object("accumulated_usage"), "")
                },
                false => usage(&totals, "accumulated_"),
            };
            message.rename(&format!("totals-{}", total.tokens().unwrap_or_default()));
            return message.usage_of_several(self.totals.raise_to(total));
        }
        message.at = row.any_time("created_timestamp");
        let provider = self.model.as_ref().and_then(|model| model.provider.clone());
        message.model = model(provider, row.name("model")).or(message.model.take());
        match row.text("cost_source").as_deref() {
            Some("carried_forward") => {
                message.usage_of_several(self.totals.raise_to(usage(&row, "")));
            }
            _ if row.count("is_compaction") == Some(1) => {
                message.usage(UsageKind::Summary, usage(&row, ""));
            }
            _ => message.usage(UsageKind::Reply, usage(&row, "")),
        }
    }
}

/// Nothing marks a summary but that it is long, and hidden from the user for no other reason.
fn is_summary(metadata: &Object<'_>, content: &[Block]) -> bool {
    let has_reason = metadata.flag("turnContext") || metadata.flag("systemUpdate");
    metadata.flag("agentVisible") && !has_reason && Block::text_of(content).lines().count() > 2
}

fn usage(row: &Object<'_>, prefix: &str) -> Usage {
    let count = |key| row.count(&format!("{prefix}{key}_tokens"));
    let (input, output, cost) =
        (count("input"), count("output"), row.cost(&format!("{prefix}cost")));
    without_cached(Usage {
        input,
        output,
        cache_read: count("cache_read"),
        cache_write: count("cache_write"),
        reasoning: None,
        cost,
    })
}

/// Text and reasoning may be stored as one block for each token.
fn reply(blocks: &[Object<'_>], message: &mut Message) {
    for alike in blocks.chunk_by(|a, b| a.kind() == b.kind()) {
        let joined = |key| Some(alike.iter().filter_map(|block| block.string(key)).collect());
        match &*alike[0].kind() {
            "text" => message.text(joined("text")),
            "thinking" => message.thinking(joined("thinking")),
            "reasoning" => message.thinking(joined("text")),
            "toolRequest" | "frontendToolRequest" => {
                for block in alike {
                    let call = block.object("toolCall").object("value");
                    message.call(block.name("id"), call.name("name"), tree(call.json("arguments")));
                }
            }
            "error" => message.error(joined("message")),
            "systemNotification" => message.note(AGENT, joined("msg").unwrap_or_default()),
            "redactedThinking"
            | "toolConfirmationRequest"
            | "actionRequired"
            | "conversationCompacted"
            | "image"
            | "document" => {}
            kind => message.unknown(kind),
        }
    }
}

/// Some tools give their output twice: for the model, and for the user.
fn result(block: &Object<'_>, message: &mut Message) {
    let (result, value) = (block.object("toolResult"), block.object("toolResult").object("value"));
    let items = if value.has("content") { value.list("content") } else { result.list("value") };
    let is_for_model = |item: &&Object<'_>| {
        item.object("annotations")
            .get::<Vec<String>>("audience")
            .is_none_or(|all| all.iter().any(|it| it == "assistant"))
    };
    let texts = items
        .iter()
        .filter(is_for_model)
        .filter_map(|item| item.string("text").or_else(|| item.object("resource").string("text")));
    let text = texts.chain(result.string("error")).join("\n");
    let is_error =
        result.text("status").is_some_and(|status| status == "error") || value.flag("isError");
    let saved = path_after(&text, "to examine or search in: ");
    message.result(block.name("id"), text, Some(is_error)).output = saved;
}
