//! A call to a tool, together with its result.

use maud::{Markup, html};
use serde_json::Value;
use session_hoarder::{Action, Argument, Block, Body, Entry, ToolCall, words::size};

use super::{
    folds::{self, Fold},
    text::{Diff, Highlighter, one_line},
    view::{Part, View},
};

const MAX_ARGUMENTS: usize = 30;
/// A larger full output is only linked to.
pub const MAX_OUTPUT_BYTES: u64 = 2_000_000;

pub fn fold(view: &View, part: Part, call: &ToolCall) -> Fold {
    let diff = Diff::of(call);
    let files: Vec<_> = diff.iter().flat_map(Diff::files).map(|path| view.relative(path)).collect();
    let command = call.command().map(|command| without_cd(view, command));
    let topic = command.or_else(|| call.argument(Argument::Topic));
    let about = match topic.or(call.path().map(|path| view.relative(path))) {
        _ if !files.is_empty() => files.join(", "),
        Some(about) => about.into(),
        None => call.text(),
    };
    let marks = html! {
        @if let Some((added, removed)) = diff.as_ref().and_then(|diff| diff.counts(&view.diff_budget)) {
            span.counts { span.added { "+" (added) } " " span.removed { "−" (removed) } }
        }
        @if let Some(result) = part.result { (outcome(&view.step(result).entry)) }
    };
    Fold { class: "tool", marks, ..Fold::new(part, &call.name, &about) }
}

/// Models often begin each command by going to the folder that they are in.
fn without_cd<'a>(view: &View, command: &'a str) -> &'a str {
    let cwd = view.conversation().opening.cwd.as_deref();
    cwd.and_then(|cwd| command.strip_prefix("cd ")?.strip_prefix(cwd)?.strip_prefix(" && "))
        .unwrap_or(command)
}

pub fn outcome(result: &Entry) -> Markup {
    html! {
        @if result.content().iter().any(|block| matches!(block, Block::Image { .. })) { span.badge { "image" } }
        @if matches!(result.body, Body::ToolResult { is_error: Some(true), .. }) { span.badge.bad { "failed" } }
    }
}

pub fn inside(view: &View, part: Part, call: &ToolCall, highlighter: &Highlighter) -> Markup {
    let failed =
        |at| matches!(view.step(at).entry.body, Body::ToolResult { is_error: Some(true), .. });
    // The path tells in which language to highlight the file.
    let language = match call.action() {
        Action::Read { path } if !part.result.is_some_and(failed) => path,
        _ => String::new(),
    };
    html! {
        @match Diff::of(call).map(|diff| diff.show(&view.diff_budget)) {
            Some((diff, is_whole)) => { (diff) @if !is_whole { (folds::link_to_rest(view, part)) } },
            None => (arguments(view, part, call, highlighter)),
        }
        @match part.result {
            Some(at) => (output(view, at, &language, highlighter)),
            None => p.cut { "This call has no result on this branch." },
        }
    }
}

/// Shows a command or a file's new content as code, and the other arguments as a list.
fn arguments(view: &View, part: Part, call: &ToolCall, highlighter: &Highlighter) -> Markup {
    let code = |text: &str, language| folds::code(view, part, text, language, highlighter);
    let Value::Object(fields) = &call.arguments else {
        return code(&value_text(&call.arguments), "");
    };
    let written = call.argument(Argument::Content).zip(call.path());
    let main = call.command().map(|command| (command, "sh")).or(written);
    let others: Vec<_> =
        fields.iter().filter(|(_, value)| main.is_none_or(|(text, _)| *value != text)).collect();
    html! {
        @if let Some((text, language)) = main { (code(text, language)) }
        @if !others.is_empty() {
            dl.arguments {
                @for (name, value) in others.iter().take(MAX_ARGUMENTS) {
                    dt { (one_line(name)) }
                    dd { (code(&value_text(value), if value.is_string() { "" } else { "json" })) }
                }
            }
        }
        @if others.len() > MAX_ARGUMENTS { (folds::link_to_rest(view, part)) }
    }
}

pub fn value_text(value: &Value) -> String {
    value.as_str().map_or_else(|| format!("{value:#}"), Into::into)
}

/// A tool's or a command's output. The script replaces it with the sidecar, if there is one.
pub fn output(view: &View, at: usize, language: &str, highlighter: &Highlighter) -> Markup {
    let (entry, part) = (&view.step(at).entry, Part::whole(at));
    let text = match &entry.body {
        Body::Command { output, .. } => output.clone(),
        _ => entry.text(),
    };
    let bytes = view.conversation().sidecar(entry).map(|sidecar| sidecar.content.bytes());
    let fits = bytes.is_some_and(|bytes| bytes <= MAX_OUTPUT_BYTES);
    html! {
        div.output data-load=[fits.then(|| view.link_for("/session/full", part))] {
            (folds::code(view, part, &text, language, highlighter))
            @if text.trim().is_empty() && entry.content().iter().all(|block| matches!(block, Block::Text { .. })) {
                p.cut { "No output" }
            }
        }
        (folds::attachments(view, at))
        @match bytes {
            Some(bytes) => p.cut {
                "The agent saw only part of this output. "
                a href=(view.link_for("/session/output", part)) { "Open all " (size(bytes)) " as plain text" }
            },
            None if entry.sidecar().is_some() => p.cut { "The full output was gone before it could be archived." },
            None => {},
        }
    }
}
