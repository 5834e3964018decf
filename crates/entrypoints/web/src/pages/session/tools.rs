//! A call to a tool, together with its result.

use std::collections::HashSet;

use maud::{Markup, html};
use serde_json::Value;
use session_hoarder::{Action, Argument, Block, Body, Entry, ToolCall};

use super::{
    folds::{self, Fold},
    output::output,
    record::Record,
    text::{Diff, Highlighter, clip, one_line},
    view::{Part, View},
};

const MAX_ARGUMENTS: usize = 30;
/// How many of an edit's options that are turned on are named on its line.
const MAX_FLAGS: usize = 1;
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
    let options = diff.iter().flat_map(|diff| options(call, diff));
    let flags = options.filter(|(_, value)| **value == true).take(MAX_FLAGS);
    let marks = html! {
        @for (name, _) in flags { bdi.badge { (clip(&one_line(&name), 24)) } }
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
        @if has_failed(result) { span.badge.bad { "failed" } }
    }
}

fn has_failed(result: &Entry) -> bool {
    matches!(result.body, Body::ToolResult { is_error: Some(true), .. })
}

pub fn inside(
    view: &View,
    part: Part,
    call: &ToolCall,
    record: &Record,
    highlighter: &Highlighter,
) -> Markup {
    let failed = part.result.is_some_and(|at| has_failed(&view.step(at).entry));
    // The path tells in which language to highlight the file.
    let language = match call.action() {
        Action::Read { path } if !failed => path,
        _ => String::new(),
    };
    html! {
        @if let Some(link) = &record.subagent { p.cut { a href=(link) { "Open the subagent's session" } } }
        @match Diff::of(call) {
            Some(diff) => {
                @let (rows, is_whole) = diff.show(&record.hunks, &view.diff_budget);
                // Even a whole diff leaves out the lines that are far from a change.
                div.diff data-whole=(view.link_for("/session/text", part)) { (rows) }
                @if !is_whole { (folds::link_to_rest(view, part)) }
                (list(view, part, &options(call, &diff), highlighter))
            },
            None => (arguments(view, part, call, highlighter)),
        }
        @match part.result {
            Some(at) => (output(view, at, &language, highlighter)),
            None => p.cut { "This call has no result on this branch." },
        }
    }
}

/// The arguments of an edit that its diff does not show, including those of each edit in a list.
fn options<'a>(call: &'a ToolCall, diff: &Diff) -> Vec<(String, &'a Value)> {
    let shown: HashSet<_> = diff.changes().flat_map(<[&str; 2]>::from).chain(call.path()).collect();
    // A patch is one text, and some models send a list of edits as one too.
    let is_shown = |text: &str| {
        shown.contains(text)
            || (text.contains('\n') && diff.files().any(|path| text.contains(path)))
            || serde_json::from_str::<Vec<Value>>(text).is_ok()
    };
    let fields = |value: &'a Value| value.as_object().into_iter().flatten();
    let (lists, own): (Vec<_>, Vec<_>) =
        fields(&call.arguments).partition(|(_, value)| value[0].is_object());
    let edits = lists.into_iter().filter_map(|(_, list)| list.as_array()).flatten().zip(1..);
    let of_edits = edits.flat_map(|(edit, number)| {
        fields(edit).map(move |(name, value)| (format!("{name} (edit {number})"), value))
    });
    let all = own.into_iter().map(|(name, value)| (name.clone(), value)).chain(of_edits);
    all.filter(|(_, value)| !value.as_str().is_some_and(is_shown)).collect()
}

/// Shows a command or a file's new content as code, and the other arguments as a list.
fn arguments(view: &View, part: Part, call: &ToolCall, highlighter: &Highlighter) -> Markup {
    let code = |text: &str, language| folds::code(view, part, text, language, highlighter);
    let Value::Object(fields) = &call.arguments else {
        return code(&value_text(&call.arguments), "");
    };
    let written = call.argument(Argument::Content).zip(call.path());
    let main = call.command().map(|command| (command, "sh")).or(written);
    let others = fields.iter().filter(|(_, value)| main.is_none_or(|(text, _)| *value != text));
    let others: Vec<_> = others.map(|(name, value)| (name.clone(), value)).collect();
    html! {
        @if let Some((text, language)) = main { (code(text, language)) }
        (list(view, part, &others, highlighter))
    }
}

fn list(
    view: &View,
    part: Part,
    arguments: &[(String, &Value)],
    highlighter: &Highlighter,
) -> Markup {
    html! {
        @if !arguments.is_empty() {
            dl.arguments {
                @for (name, value) in arguments.iter().take(MAX_ARGUMENTS) {
                    @let language = if value.is_string() { "" } else { "json" };
                    dt { (one_line(name)) }
                    dd { (folds::code(view, part, &value_text(value), language, highlighter)) }
                }
            }
        }
        @if arguments.len() > MAX_ARGUMENTS { (folds::link_to_rest(view, part)) }
    }
}

pub fn value_text(value: &Value) -> String {
    value.as_str().map_or_else(|| format!("{value:#}"), Into::into)
}
