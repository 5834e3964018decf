//! Reads Qwen Code's lines. They are framed as Claude Code's are, and hold Gemini's parts.

use std::path::{Path, PathBuf};

use hoarder_application::sources::Header;
use hoarder_domain::conversation::{Block, Opening, UsageKind};
use serde::{Deserialize, Serialize};

use crate::sources::{
    claude::subagent,
    jsonl::{Object, Recent, folder},
    replay::{Dialect, Message, Out, genai, last_parts, model},
};

#[derive(Default, Serialize, Deserialize)]
pub struct Reader {
    opening: Option<Opening>,
    /// The last prompts, by the line before each, which is what a rewind names.
    prompts: Recent<String, 256>,
}

/// Whether a line is Qwen Code's, and not Claude Code's.
pub fn is_line(line: &Object<'_>) -> bool {
    line.has("uuid") && (line.has("systemPayload") || line.object("message").has("parts"))
}

impl Dialect for Reader {
    const SOURCE: &str = "qwen";
    const START: &str = r#"{"uuid":""#;
    const OUTPUT_MARK: Option<&str> = Some("saved to: ");
    const KEEPS_WORDS: bool = true;

    /// A subagent's lines have its parent's `sessionId`, and a name that other sessions may use too.
    fn header(line: &Object<'_>) -> Option<Header> {
        let session = line.name("sessionId").filter(|_| is_line(line))?;
        let id = subagent(line)
            .map_or(session.clone(), |name| format!("agent-{name:.500}-{session:.8}"));
        let (cwd, started_at) = (line.text("cwd").map(folder), line.time("timestamp"));
        Some(Header { id, cwd, started_at, forked: line.has("forkedFrom"), ..Header::default() })
    }

    fn line(&mut self, line: &Object<'_>, out: &mut Out<'_>) -> bool {
        let Some(id) = line.name("uuid") else { return false };
        if self.opening.is_none() {
            let Header { cwd, started_at, .. } = Self::header(line).unwrap_or_default();
            let parent = subagent(line)
                .and(line.name("sessionId"))
                .or(line.object("forkedFrom").name("sessionId"));
            let opening = Opening {
                cwd,
                started_at,
                parent,
                subagent: subagent(line).is_some(),
                branch: line.name("gitBranch"),
                ..Opening::default()
            };
            out.open(self.opening.insert(opening).clone());
        }
        let (content, payload) = (line.object("message"), line.object("systemPayload"));
        let (before, subtype) =
            (line.name("parentUuid").unwrap_or_default(), line.text("subtype").unwrap_or_default());
        let mut message = Message::new(&id, line.time("timestamp"));
        match (&*line.kind(), &*subtype) {
            ("user", "" | "mid_turn_user_message" | "realtime_message" | "agent_mention")
                if line.text("provenance").is_none_or(|from| from == "real_user") =>
            {
                self.prompts.put(before, id);
                message.prompt(genai::prompt(
                    genai::content(&content, "parts"),
                    payload.string("displayText"),
                ));
            }
            ("user", _) => {
                message.note("Qwen Code", Block::text_of(&genai::content(&content, "parts")));
            }
            ("assistant", _) => {
                message.model = model(None, line.name("model"));
                content.list("parts").iter().for_each(|part| genai::reply_part(part, &mut message));
                let counts = ["prompt", "cachedContent", "candidates", "thoughts", "total"];
                let usage = line.object("usageMetadata");
                message.usage(
                    UsageKind::Reply,
                    genai::usage(counts.map(|of| usage.count(&format!("{of}TokenCount")))),
                );
            }
            ("tool_result", _) => {
                let has_failed = line
                    .object("toolCallResult")
                    .text("status")
                    .is_some_and(|status| status != "success");
                for part in content.list("parts").iter().filter(|part| part.has("functionResponse"))
                {
                    let response = part.object("functionResponse");
                    genai::result(response.name("id"), &response, has_failed, &mut message);
                }
            }
            ("system", "custom_title") => {
                payload.string("customTitle").into_iter().for_each(|title| out.title(title));
            }
            ("system", "chat_compression") => {
                let summary = payload
                    .list("compressedHistory")
                    .first()
                    .map(|first| genai::content(first, "parts"));
                message.compaction(Block::text_of(&summary.unwrap_or_default()));
            }
            ("system", "rewind") => {
                self.prompts
                    .take(&before)
                    .into_iter()
                    .for_each(|prompt| out.rewind_before(&prompt));
            }
            ("system", _) => {}
            (kind, _) => message.unknown(kind),
        }
        out.add(message);
        true
    }

    /// `tmp/<project's hash>/<name>`, perhaps with `tool-results/` before the name.
    fn output_name(path: &str) -> Option<String> {
        let direct = last_parts(path)
            .filter(|[tmp, _, name]| *tmp == "tmp" && name.ends_with(".output"))
            .map(|parts| parts.join("/"));
        direct.or_else(|| {
            Some(
                last_parts(path)
                    .filter(|[tmp, _, results, _]| (*tmp, *results) == ("tmp", "tool-results"))?
                    .join("/"),
            )
        })
    }

    fn output_folder(session: &Path, _path: &str) -> Option<PathBuf> {
        Some(
            super::project_of(session)
                .and_then(|project| project.parent()?.parent())
                .or(session.parent())?
                .into(),
        )
    }
}
