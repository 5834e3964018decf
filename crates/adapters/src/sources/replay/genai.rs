//! The parts of Google's Gemini API, which Gemini CLI and Qwen Code store.

use hoarder_domain::conversation::{Block, Usage};

use super::{Message, path_after, strings_in, with_exit_code};
use crate::sources::jsonl::{Object, tree};

/// How the two agents introduce the path of a file of long output.
const NOTICES: [&str; 3] =
    ["For full output see: ", "full output has been saved to: ", "Full output saved to: "];
/// The lines about a command that come after its output.
const TRAILERS: [&str; 5] =
    ["Exit Code: ", "Process Group PGID: ", "Signal: ", "Background PIDs: ", "Execution Error: "];

/// The text and the images in the field `key`, which is a string or a list of parts.
pub fn content(holder: &Object<'_>, key: &str) -> Vec<Block> {
    let block = |part: &Object<'_>| match part.string("text") {
        Some(text) => Some(Block::Text { text }),
        None => part
            .has("inlineData")
            .then(|| Block::Image { media_type: part.object("inlineData").string("mimeType") }),
    };
    holder.blocks(key, block)
}

/// A prompt, from what was `sent` to the model and what the person `typed`, if that differs.
pub fn prompt(sent: Vec<Block>, typed: Option<String>) -> Vec<Block> {
    let Some(typed) = typed.filter(|typed| !typed.trim().is_empty()) else { return sent };
    let added = sent.into_iter().filter_map(|block| match block {
        Block::Text { text } => (text.trim() != typed.trim()).then_some(Block::Injected { text }),
        other => Some(other),
    });
    [Block::Text { text: typed.clone() }].into_iter().chain(added).collect()
}

/// Adds a part of a reply.
pub fn reply_part(part: &Object<'_>, message: &mut Message) {
    let call = part.object("functionCall");
    if part.has("functionCall") {
        message.call(call.name("id"), call.name("name"), tree(call.json("args")));
    } else if part.flag("thought") {
        message.thinking(part.string("text"));
    } else {
        message.text(part.string("text"));
    }
}

/// Adds the result in a `functionResponse`. A command that failed may have the status of a success.
pub fn result(
    call_id: Option<String>,
    response: &Object<'_>,
    has_failed: bool,
    message: &mut Message,
) {
    let (json, response) = (response.json("response"), response.object("response"));
    let text = response.string("output").or_else(|| response.string("error"));
    let text = text.unwrap_or_else(|| strings_in(json));
    let text = text
        .strip_prefix("<untrusted_context>\n")
        .map_or(&*text, |rest| rest.trim_end().trim_end_matches("</untrusted_context>"));
    let (output, code) = without_trailers(text);
    let is_error = has_failed || response.has("error") || code.is_some_and(|code| code != 0);
    let part = message.result(call_id, with_exit_code(code, output.into()), Some(is_error));
    part.output = NOTICES.iter().find_map(|notice| path_after(text, notice));
}

/// A command's own output, and its exit status.
fn without_trailers(text: &str) -> (&str, Option<i64>) {
    let (mut output, mut code) = (text.trim_end(), None);
    while let Some((rest, line)) = output.rsplit_once('\n')
        && TRAILERS.iter().any(|start| line.starts_with(start))
        && (!line.starts_with(TRAILERS[4]) || line.ends_with("(none)"))
    {
        code = code.or_else(|| line.strip_prefix(TRAILERS[0])?.parse().ok());
        output = rest;
    }
    let is_command = output.len() < text.trim_end().len();
    (if is_command { output.strip_prefix("Output: ").unwrap_or(output) } else { text }, code)
}

/// Usage from the counts of input, cached input, output and thoughts, and their total. Gemini counts
/// thoughts apart from output, but an OpenAI endpoint does not.
pub fn usage([input, cached, output, thoughts, total]: [Option<u64>; 5]) -> Usage {
    let are_included = total == Some(input.unwrap_or_default() + output.unwrap_or_default());
    let apart = thoughts.filter(|_| !are_included).unwrap_or_default();
    let output = output.map(|output| output + apart);
    super::without_cached(Usage {
        input,
        output,
        cache_read: cached,
        reasoning: thoughts,
        ..Usage::default()
    })
}
