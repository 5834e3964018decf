//! Reads Copilot's events. A subagent's are among them, marked by `agentId`.

use hoarder_application::sources::Header;
use hoarder_domain::conversation::{Block, Body, OTHER_AGENT, Opening, PARENT_AGENT};
use serde::{Deserialize, Serialize};

use super::usage::Meter;
use crate::sources::{
    jsonl::{Object, Recent, folder, tree},
    replay::{Dialect, Message, Out, last_parts, model, path_after, with_exit_code},
};

/// The file that has a session's name.
pub const WORKSPACE: &str = "workspace.yaml";
const OUTPUT_NAME: &str = "-copilot-tool-output-";
const AGENT: &str = "Copilot CLI";

#[derive(Default, Serialize, Deserialize)]
pub struct Reader {
    meter: Meter,
    /// The user's own commands whose output is due, by call.
    commands: Recent<String, 16>,
}

impl Dialect for Reader {
    const SOURCE: &str = "copilot";
    const START: &str = r#"{"type":""#;
    const OUTPUT_MARK: Option<&str> = Some(OUTPUT_NAME);
    const KEEPS_WORDS: bool = true;

    fn header(line: &Object<'_>) -> Option<Header> {
        let data = Some(line.object("data")).filter(|_| line.kind() == "session.start")?;
        let cwd = data.object("context").text("cwd").map(folder);
        Some(Header {
            id: data.name("sessionId")?,
            cwd,
            started_at: data.time("startTime"),
            ..Header::default()
        })
    }

    fn line(&mut self, line: &Object<'_>, out: &mut Out<'_>) -> bool {
        let Some(id) =
            line.name("id").filter(|_| line.kind().contains('.') || line.kind() == "abort")
        else {
            return false;
        };
        let (data, mut message) = (line.object("data"), Message::new(&id, line.time("timestamp")));
        let is_subagent = line.raw("agentId").or(data.raw("parentToolCallId")).is_some();
        let text = |key| data.string(key).unwrap_or_default();
        message.model = model(None, data.name("model"));
        match &*line.kind() {
            "session.start" => {
                let (Header { cwd, started_at, .. }, context) =
                    (Self::header(line).unwrap_or_default(), data.object("context"));
                let (branch, commit) = (context.name("branch"), context.name("headCommit"));
                out.open(Opening { cwd, started_at, branch, commit, ..Opening::default() });
            }
            "user.message" if is_subagent => message.note(PARENT_AGENT, text("content")),
            "user.message"
                if data.text("source").is_some_and(|it| it != "user")
                    || data.flag("isAutopilotContinuation") =>
            {
                message.note(AGENT, text("content"));
            }
            "user.message" => message.prompt(vec![Block::Text { text: text("content") }]),
            "assistant.message" => {
                message.thinking(data.string("reasoningText"));
                if is_subagent {
                    message.note(OTHER_AGENT, text("content"));
                } else {
                    message.text(data.string("content"));
                }
                for call in data.list("toolRequests") {
                    message.call(
                        call.name("toolCallId"),
                        call.name("name"),
                        tree(call.json("arguments")),
                    );
                }
                self.meter.reply(&data, &mut message);
            }
            "tool.user_requested" => self.commands.put(
                text("toolCallId"),
                data.object("arguments").string("command").unwrap_or_default(),
            ),
            "tool.execution_complete" => self.result(&data, &mut message),
            "session.compaction_complete" if !is_subagent => {
                message.compaction(text("summaryContent"));
            }
            "session.error" => message.error(data.string("message")),
            "system.notification" | "skill.invoked" => message.note(AGENT, text("content")),
            "system.message" => message.system(text("content")),
            "session.usage_record" => self.meter.request(&data.object("usage"), &mut message),
            "session.shutdown" => {
                self.meter.shutdown(&data, &message).into_iter().for_each(|each| out.add(each));
            }
            // There are dozens of other events, which repeat these or are about the screen.
            _ => {}
        }
        out.add(message);
        true
    }

    fn output_name(path: &str) -> Option<String> {
        let [name] = last_parts(path)?;
        (name.contains(OUTPUT_NAME) && name.ends_with(".txt")).then(|| name.into())
    }

    fn title_in(name: &str, read: &dyn Fn() -> Option<String>) -> Option<String> {
        let yaml = (name == WORKSPACE).then(read)??;
        ["name:", "summary:"].into_iter().find_map(|key| {
            let mut lines = yaml
                .trim_start_matches('\u{feff}')
                .lines()
                .skip_while(|line| !line.starts_with(key));
            let value = lines.next()?[key.len()..].trim();
            let value = if value.starts_with(['|', '>']) { lines.next()?.trim() } else { value };
            let quoted = || Some(value.strip_prefix('\'')?.strip_suffix('\'')?.replace("''", "'"));
            Some(serde_json::from_str(value).ok().or_else(quoted).unwrap_or(value.into()))
                .filter(|title: &String| !title.is_empty())
        })
    }
}

impl Reader {
    /// A command that failed still counts as a success.
    fn result(&mut self, data: &Object<'_>, message: &mut Message) {
        let text = data
            .object("result")
            .string("content")
            .or_else(|| data.object("error").string("message"))
            .unwrap_or_default();
        let last = text.trim_end().lines().next_back().unwrap_or_default();
        let stated = last.strip_prefix('<').and_then(|last| {
            last.strip_suffix('>')?.rsplit_once(" with exit code ")?.1.parse().ok()
        });
        let code = data.object("shellExecution").get::<i64>("exitCode").or(stated);
        let output = if stated.is_some() {
            text.trim_end().trim_end_matches(last).trim_end()
        } else {
            &text
        }
        .to_owned();
        let id = data.name("toolCallId");
        if let Some(command) = id.as_ref().and_then(|id| self.commands.take(id)) {
            message.add(Body::command(command, output, code));
            return;
        }
        let is_error = !data.flag("success") || code.is_some_and(|code| code != 0);
        message.result(id, with_exit_code(code, output), Some(is_error)).output =
            path_after(&text, "). Saved to: ");
    }
}
