//! Reads the messages that Cline's model got, and those that a task showed.

use hoarder_domain::conversation::{Block, Model, Usage, UsageKind};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::tasks::TASK;
use crate::sources::{
    jsonl::{Object, tags, tree},
    replay::{Dialect, Message, model, text_blocks, without_cached},
};

/// The tags around the person's words.
const OWN_TAGS: [&str; 6] =
    ["user_input", "user_command", "task", "user_message", "feedback", "answer"];

/// How the text begins that Cline itself sends as the user.
const INJECTED: [&str; 3] = ["<mode_notice", "<file_content", "[SYSTEM]"];

#[derive(Default, Serialize, Deserialize)]
pub struct Reader {
    /// It is a task's log, in which the messages that the model got only repeat those shown.
    has_shown: bool,
    is_task: bool,
    model: Option<Model>,
    /// The id of a task's last command.
    command: Option<String>,
}

impl Dialect for Reader {
    const SOURCE: &str = "cline";

    fn session(&mut self, record: &Object<'_>) {
        (self.is_task, self.has_shown) = (record.has("hasShown"), record.flag("hasShown"));
        self.model = model(None, record.name("modelId"));
    }

    fn message(&mut self, record: &Object<'_>, message: &mut Message) {
        let info = record.object("modelInfo");
        message.at = record.any_time("ts");
        message.model = model(info.name("provider"), info.name("id").or(info.name("modelId")))
            .or(self.model.clone());
        match &*record.text("role").unwrap_or_default() {
            "" if record.has("system_prompt") => {
                message.system(record.string("system_prompt").unwrap_or_default());
            }
            "" if record.has("say") || record.has("ask") => self.shown(record, message),
            _ if self.has_shown => {}
            _ if record.flag("isSummary") => {
                message.compaction(Block::text_of(&text_blocks(record, "content")));
            }
            "user" => self.user(record, message),
            "assistant" => reply(record, message),
            role => message.unknown(role),
        }
    }
}

impl Reader {
    fn user(&self, record: &Object<'_>, message: &mut Message) {
        let blocks = record.list("content");
        blocks
            .iter()
            .filter(|block| block.kind() == "tool_result")
            .for_each(|block| results(block, message));
        let split = |block| match block {
            Block::Text { text } => match own_words(&text) {
                Some(own) => Block::Text { text: own.trim().into() },
                None if self.is_task || INJECTED.iter().any(|start| text.starts_with(start)) => {
                    Block::Injected { text }
                }
                None => Block::Text { text },
            },
            other => other,
        };
        let files = blocks
            .iter()
            .filter(|block| block.kind() == "file")
            .filter_map(|file| file.string("content"));
        message.prompt(
            text_blocks(record, "content")
                .into_iter()
                .map(split)
                .chain(files.map(|text| Block::Injected { text }))
                .collect(),
        );
    }

    /// A task shows what a tool is about to do, but not whether an edit succeeded.
    fn shown(&mut self, record: &Object<'_>, message: &mut Message) {
        let text = record.string("text").unwrap_or_default();
        let (details, id) =
            (Object::parse(&text).unwrap_or_default(), Some(message.key().to_owned()));
        match &*record.text("say").or(record.text("ask")).unwrap_or_default() {
            kind if kind == "user_feedback" || message.key() == TASK => {
                message.prompt(vec![Block::Text { text }]);
            }
            "text" | "completion_result" => message.text(Some(text)),
            "followup" | "plan_mode_respond" => message.text(
                details.string("question").or(details.string("response")).or(Some(text.clone())),
            ),
            "reasoning" => message.thinking(Some(text)),
            "command" => {
                self.command.clone_from(&id);
                message.call(
                    id,
                    Some("execute_command".into()),
                    json!({ "command": text.trim_end_matches("REQ_APP") }),
                );
            }
            "command_output" if !text.is_empty() => {
                _ = message.result(self.command.clone(), text, None);
            }
            "tool" if record.flag("partial") => {}
            "tool" => {
                let (name, mut arguments) = (details.name("tool").unwrap_or_default(), tree(&text));
                let is_edit = [
                    "editedExistingFile",
                    "newFileCreated",
                    "appliedDiff",
                    "insertContent",
                    "searchAndReplace",
                ]
                .contains(&&*name);
                let output = arguments
                    .as_object_mut()
                    .filter(|_| !is_edit)
                    .and_then(|all| all.shift_remove("content"));
                message.call(id.clone(), Some(name), arguments);
                message.result(
                    id,
                    output.and_then(|it| it.as_str().map(Into::into)).unwrap_or_default(),
                    None,
                );
            }
            "api_req_started" => {
                let [input, output, cache_read, cache_write] =
                    ["tokensIn", "tokensOut", "cacheReads", "cacheWrites"]
                        .map(|key| details.count(key));
                let usage = Usage {
                    input,
                    output,
                    cache_read,
                    cache_write,
                    reasoning: None,
                    cost: details.cost("cost"),
                };
                // Roo Code names the protocol, and counts cached tokens as input.
                message.usage(
                    UsageKind::Reply,
                    if details.has("apiProtocol") { without_cached(usage) } else { usage },
                );
            }
            "condense_context" => message
                .compaction(record.object("contextCondense").string("summary").unwrap_or_default()),
            "error" | "api_req_failed" => message.error(Some(text)),
            // The many others are about the screen.
            _ => {}
        }
    }
}

fn own_words(text: &str) -> Option<&str> {
    let tag = tags::opening(text).filter(|tag| OWN_TAGS.contains(tag));
    let opened =
        tag.and_then(|tag| Some(text.split_once('>')?.1.rsplit_once(&format!("</{tag}>"))?.0));
    opened.or_else(|| tags::inside(text, "feedback"))
}

/// A call that runs several commands, or reads several files, becomes one call for each.
fn reply(record: &Object<'_>, message: &mut Message) {
    message.text(record.string("content"));
    for block in record.list("content") {
        let (input, id) = (block.object("input"), block.name("id").unwrap_or_default());
        let commands = input
            .get::<Vec<String>>("commands")
            .into_iter()
            .flatten()
            .map(|command| json!({ "command": command }));
        let each = commands
            .chain(input.get::<Vec<serde_json::Value>>("files").into_iter().flatten())
            .collect_vec();
        if each.is_empty() && !message.block(&block) && !matches!(&*block.kind(), "image" | "file")
        {
            message.unknown(&block.kind());
        }
        for (number, arguments) in each.into_iter().enumerate() {
            message.call(Some(numbered(&id, number)), block.name("name"), arguments);
        }
    }
    let metrics = record.object("metrics");
    let [input, output, cache_read, cache_write] = ["input", "output", "cacheRead", "cacheWrite"]
        .map(|of| metrics.count(&format!("{of}Tokens")));
    message.usage(
        UsageKind::Reply,
        without_cached(Usage {
            input,
            output,
            cache_read,
            cache_write,
            reasoning: None,
            cost: metrics.cost("cost"),
        }),
    );
}

/// Cline's own tools give `{query, result, success}`, or a list of those, as JSON or as its text.
fn results(block: &Object<'_>, message: &mut Message) {
    let json = block.string("content").unwrap_or_else(|| block.json("content").into());
    let listed =
        format!(r#"{{"all":{}}}"#, if json.starts_with('[') { json } else { format!("[{json}]") });
    let mut all = Object::parse(&listed).unwrap_or_default().list("all");
    all.retain(|each| each.has("query") && each.has("success"));
    if all.is_empty() {
        message.block(block);
    }
    for (number, each) in all.iter().enumerate() {
        let text = each
            .string("result")
            .filter(|text| !text.is_empty())
            .or(each.string("error"))
            .unwrap_or_default();
        message.result(
            Some(numbered(&block.name("tool_use_id").unwrap_or_default(), number)),
            text,
            Some(!each.flag("success")),
        );
    }
}

fn numbered(id: &str, number: usize) -> String {
    if number == 0 { id.into() } else { format!("{id}-{number}") }
}
