//! Reads the messages of both generations.

use std::path::{Path, PathBuf};

use hoarder_domain::conversation::{Block, Body, Usage, UsageKind};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::sources::{
    jsonl::{Object, is_inline, tree},
    replay::{Dialect, Message, last_parts, model, path_after, result_text, with_exit_code},
};

const AGENT: &str = "OpenCode";

#[derive(Default, Serialize, Deserialize)]
pub struct Reader {}

impl Dialect for Reader {
    const SOURCE: &str = "opencode";
    const OUTPUT_MARK: Option<&str> = Some(" saved to");
    const KEEPS_WORDS: bool = true;

    fn message(&mut self, record: &Object<'_>, message: &mut Message) {
        match record.has("info") {
            true => first_generation(&record.object("info"), &record.list("parts"), message),
            false => second_generation(record, message),
        }
    }

    /// Version 2 keeps a command's output in `shell/<project>/`.
    fn output_name(path: &str) -> Option<String> {
        let of_command = last_parts(path).filter(|[folder, _, name]| {
            *folder == "shell" && name.starts_with("sh_") && name.ends_with(".out")
        });
        let of_tool = last_parts(path)
            .filter(|[folder, name]| *folder == "tool-output" && name.starts_with("tool_"));
        of_command.map(|parts| parts.join("/")).or(of_tool.map(|parts| parts.join("/")))
    }

    /// The data folder may have been copied, and a database may be outside it.
    fn output_folder(session: &Path, path: &str) -> Option<PathBuf> {
        let name = Self::output_name(path)?;
        let near = session.ancestors().take(6).find(|folder| folder.join(&name).exists());
        near.or_else(|| Path::new(path).ancestors().nth(name.split('/').count())).map(Into::into)
    }
}

fn first_generation(info: &Object<'_>, parts: &[Object<'_>], message: &mut Message) {
    message.at = info.object("time").any_time("created");
    message.model = model(info.name("providerID"), info.name("modelID"));
    match &*info.text("role").unwrap_or_default() {
        "user" => message.prompt(parts.iter().filter_map(prompt_block).collect()),
        "assistant" if info.flag("summary") => {
            let texts = parts
                .iter()
                .filter(|part| part.kind() == "text")
                .filter_map(|part| part.string("text"));
            message.compaction(texts.collect_vec().join("\n"));
            message.usage(UsageKind::Summary, usage(info));
        }
        "assistant" => reply(info, parts, message),
        role => message.unknown(role),
    }
}

fn second_generation(record: &Object<'_>, message: &mut Message) {
    message.at = record.object("time").any_time("created");
    message.model =
        model(record.object("model").name("providerID"), record.object("model").name("id"));
    let text = || record.string("text").unwrap_or_default();
    match &*record.kind() {
        "user" => {
            let files = record
                .list("files")
                .into_iter()
                .map(|file| Block::Other { kind: file.string("mime") });
            message.prompt([Block::Text { text: text() }].into_iter().chain(files).collect());
        }
        "assistant" => reply(record, &record.list("content"), message),
        "shell" => {
            let output =
                record.string("output").or_else(|| record.object("output").string("output"));
            message.add(Body::command(
                record.string("command").unwrap_or_default(),
                output.unwrap_or_default(),
                record.get("exit"),
            ));
        }
        "compaction" => {
            message.compaction(record.string("summary").unwrap_or_default());
            message.usage(UsageKind::Summary, usage(record));
        }
        "synthetic" | "skill" => message.note(AGENT, text()),
        "system" => message.system(text()),
        "idle" => {}
        kind if kind.ends_with("-switched") => {}
        kind => message.unknown(kind),
    }
}

fn prompt_block(part: &Object<'_>) -> Option<Block> {
    Some(match &*part.kind() {
        "text" if part.flag("synthetic") => Block::Injected { text: part.string("text")? },
        "text" => Block::Text { text: part.string("text")? },
        "subtask" => Block::Injected { text: part.string("prompt")? },
        "file" if is_inline(&part.text("url")?) => Block::Image { media_type: part.string("mime") },
        _ => return None,
    })
}

fn reply(info: &Object<'_>, parts: &[Object<'_>], message: &mut Message) {
    for part in parts {
        match &*part.kind() {
            "text" => message.text(part.string("text")),
            "reasoning" => message.thinking(part.string("text")),
            "tool" => tool(part, message),
            "step-start" | "step-finish" | "snapshot" | "patch" | "file" | "agent" | "retry" => {}
            kind => message.unknown(kind),
        }
    }
    let error = info.object("error");
    message.error(
        error
            .object("data")
            .string("message")
            .or_else(|| error.string("message"))
            .or_else(|| error.string("name")),
    );
    message.usage(UsageKind::Reply, usage(info));
}

/// A command that failed still has the status `completed`.
fn tool(part: &Object<'_>, message: &mut Message) {
    let (state, id) = (part.object("state"), part.name("callID").or_else(|| part.name("id")));
    let (status, metadata) = (state.text("status").unwrap_or_default(), state.object("metadata"));
    if matches!(&*status, "pending" | "streaming") {
        return;
    }
    message.call(
        id.clone(),
        part.name("tool").or_else(|| part.name("name")),
        tree(state.json("input")),
    );
    let text = match &*status {
        "completed" => state.string("output").unwrap_or_else(|| result_text(&state, "content")),
        "error" => state
            .string("error")
            .or_else(|| state.object("error").string("message"))
            .unwrap_or_default(),
        _ => return,
    };
    let (code, saved) =
        (metadata.get::<i64>("exit"), metadata.string("outputPath").or_else(|| saved_in(&text)));
    let is_error = status == "error" || code.is_some_and(|code| code != 0);
    message.result(id, with_exit_code(code, text), Some(is_error)).output = saved;
}

/// The file of long output that a result names. Version 2 has its notice in brackets.
fn saved_in(text: &str) -> Option<String> {
    path_after(text, "Full output saved to: ")
        .or_else(|| Some(path_after(text, "; full output saved to ")?.strip_suffix(']')?.into()))
}

/// Newer versions count reasoning apart from output, as `total` shows where there is one.
fn usage(info: &Object<'_>) -> Usage {
    let (tokens, cache) = (info.object("tokens"), info.object("tokens").object("cache"));
    let mut usage = Usage {
        input: tokens.count("input"),
        output: tokens.count("output"),
        cache_read: cache.count("read"),
        cache_write: cache.count("write"),
        reasoning: tokens.count("reasoning"),
        cost: info.cost("cost"),
    };
    let is_apart =
        tokens.count("total").map_or(info.has("type"), |total| Some(total) > usage.tokens());
    if is_apart {
        usage.output = usage.output.map(|output| output + usage.reasoning.unwrap_or_default());
    }
    usage
}
