//! Reads the editor's messages, which it calls bubbles.

use hoarder_domain::conversation::{Block, Usage, UsageKind};

use crate::sources::{
    jsonl::{Object, tree},
    replay::{Message, strings_in, with_exit_code},
};

pub fn read(bubble: &Object<'_>, message: &mut Message) {
    message.at = bubble
        .any_time("createdAt")
        .or_else(|| bubble.object("timingInfo").any_time("clientRpcSendTime"));
    let text = bubble.string("text").unwrap_or_default();
    match bubble.json("type") {
        "1" if bubble.flag("isSimulatedMsg") => message.note("Cursor", text),
        "1" => message.prompt(vec![Block::Text { text }]),
        "2" => {
            message.thinking(bubble.object("thinking").string("text"));
            message.text(Some(text));
            tool(&bubble.object("toolFormerData"), message);
            let tokens = bubble.object("tokenCount");
            message.usage(
                UsageKind::Reply,
                Usage {
                    input: tokens.count("inputTokens"),
                    output: tokens.count("outputTokens"),
                    ..Usage::default()
                },
            );
        }
        kind => message.unknown(kind),
    }
}

fn tool(tool: &Object<'_>, message: &mut Message) {
    let Some(name) = tool.name("name") else { return };
    let json = |key| tool.string(key).filter(|json| json.len() > 2);
    let mut arguments = tree(&json("rawArgs").or_else(|| json("params")).unwrap_or_default());
    // The newer tools give only the file's name, and keep its text elsewhere.
    if let Some(fields) = arguments.as_object_mut().filter(|_| name.starts_with("edit_file")) {
        fields.entry("edits").or_insert(Vec::<()>::new().into());
    }
    message.call(tool.name("toolCallId"), Some(name), arguments);
    let status = tool.text("status").unwrap_or_default();
    if status == "loading" {
        return;
    }
    let text = json("result").or_else(|| json("error")).unwrap_or_default();
    let result = Object::parse(&text).unwrap_or_default();
    let code = result.get::<i64>("exitCodeV2").or_else(|| result.get("exitCode"));
    let is_error = matches!(&*status, "error" | "cancelled")
        || result.flag("rejected")
        || code.is_some_and(|code| code != 0);
    let output = result.string("output").unwrap_or_else(|| strings_in(&text));
    message.result(tool.name("toolCallId"), with_exit_code(code, output), Some(is_error));
}
