//! Reads Crush's messages. It records a session's cost, but not the tokens of its requests.

use std::path::{Path, PathBuf};

use hoarder_domain::conversation::{Block, Body, Model, Usage};
use serde::{Deserialize, Serialize};

use crate::sources::{
    jsonl::{Object, tags, tree},
    replay::{Dialect, Message, Totals, last_parts, model, path_after, with_exit_code},
};

const NOTICE: &str = "lines truncated, full output: ";

#[derive(Default, Serialize, Deserialize)]
pub struct Reader {
    /// The id of the summary, in a database that does not mark the message itself.
    summary: Option<String>,
    /// The model of the last reply.
    model: Option<Model>,
    totals: Totals,
}

impl Dialect for Reader {
    const SOURCE: &str = "crush";
    const OUTPUT_MARK: Option<&str> = Some(NOTICE);
    const KEEPS_WORDS: bool = true;

    fn session(&mut self, record: &Object<'_>) {
        self.summary = record.name("summary_message_id");
    }

    fn message(&mut self, record: &Object<'_>, message: &mut Message) {
        if record.has("totals") {
            let totals = record.object("totals");
            (message.at, message.model) = (totals.any_time("updated_at"), self.model.clone());
            message.rename(&format!("totals-{:.30}", totals.json("cost")));
            return message.usage_of_several(
                self.totals.raise_to(Usage { cost: totals.cost("cost"), ..Usage::default() }),
            );
        }
        message.at = record.any_time("created_at");
        let parts = record.list("parts");
        let content = || parts.iter().filter_map(prompt_block).collect::<Vec<_>>();
        let is_summary = record.count("is_summary_message") == Some(1)
            || self.summary.as_deref() == Some(message.key());
        match &*record.text("role").unwrap_or_default() {
            _ if is_summary => message.compaction(Block::text_of(&content())),
            "user" => {
                message.prompt(content());
                parts
                    .iter()
                    .filter(|part| part.kind() != "text")
                    .for_each(|part| add(part, message));
            }
            "system" => message.system(Block::text_of(&content())),
            "assistant" | "tool" => {
                message.model = model(record.name("provider"), record.name("model"));
                self.model = message.model.clone().or(self.model.take());
                parts.iter().for_each(|part| add(part, message));
            }
            role => message.unknown(role),
        }
    }

    fn output_name(path: &str) -> Option<String> {
        Some(last_parts(path).filter(|[folder, _]| *folder == "shell-output")?.join("/"))
    }

    /// The folder of the database.
    fn output_folder(session: &Path, _path: &str) -> Option<PathBuf> {
        Some(session.parent()?.parent()?.into())
    }
}

fn prompt_block(part: &Object<'_>) -> Option<Block> {
    let data = part.object("data");
    Some(match &*part.kind() {
        "text" if data.flag("hidden") => Block::Injected { text: data.string("text")? },
        "text" => Block::Text { text: data.string("text")? },
        "binary" => Block::Image { media_type: data.string("MIMEType") },
        _ => return None,
    })
}

fn add(part: &Object<'_>, message: &mut Message) {
    let data = part.object("data");
    let text = |key| data.string(key).unwrap_or_default();
    match &*part.kind() {
        "text" => message.text(data.string("text")),
        "reasoning" => message.thinking(data.string("thinking")),
        "tool_call" if data.json("finished") == "false" => {}
        "tool_call" => message.call(data.name("id"), data.name("name"), tree(&text("input"))),
        "tool_result" => {
            let content = text("content");
            let (output, code) = command_output(&content);
            let is_error = data.flag("is_error") || code.is_some();
            let saved = path_after(output, NOTICE)
                .and_then(|rest| Some(rest.split_once("] ...")?.0.into()));
            message
                .result(
                    data.name("tool_call_id"),
                    with_exit_code(code, output.into()),
                    Some(is_error),
                )
                .output = saved;
        }
        "shell_command" => {
            _ = message.add(Body::command(text("command"), text("output"), data.get("exit_code")));
        }
        "finish" if text("reason") == "error" => {
            message.error(Some(format!("{}: {}", text("message"), text("details"))));
        }
        "finish" | "binary" | "image_url" => {}
        kind => message.unknown(kind),
    }
}

/// A command that failed is not marked as an error, and only says so at the end of its text.
fn command_output(text: &str) -> (&str, Option<i64>) {
    let output = tags::without(text, &["cwd"]);
    let last = output.lines().next_back().filter(|_| output.len() < text.len()).unwrap_or_default();
    match last.strip_prefix("Exit code ").and_then(|code| code.parse().ok()) {
        Some(code) => (output[..output.len() - last.len()].trim_end(), Some(code)),
        None => (output, None),
    }
}
