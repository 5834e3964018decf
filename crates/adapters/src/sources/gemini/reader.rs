//! Reads a chat. A message is written again, under its id, whenever it gains a call or its usage.

use std::path::{Path, PathBuf};

use hoarder_application::sources::Header;
use hoarder_domain::{
    Digest, Time,
    archive::FileName,
    conversation::{Block, Opening, UsageKind},
};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::sources::{
    jsonl::{Object, Recent, tags, tree},
    replay::{Dialect, Message, Out, genai, last_parts, model},
};

const OUTPUTS: &str = "tool-outputs";
/// The copies that a compaction makes are written within this time of its summary.
const COPYING_MILLIS: u64 = 1000;

#[derive(Default, Serialize, Deserialize)]
pub struct Reader {
    /// The session that a subagent's file is filed under.
    parent: Option<String>,
    compacted_at: Option<Time>,
    /// The digests of the last prompts.
    prompts: Recent<(), 256>,
}

impl Dialect for Reader {
    const SOURCE: &str = "gemini";
    const START: &str = r#"{"id":""#;
    const OUTPUT_MARK: Option<&str> = Some(OUTPUTS);
    const KEEPS_WORDS: bool = true;

    fn header(line: &Object<'_>) -> Option<Header> {
        line.raw("projectHash").filter(|_| !line.has("messages"))?;
        Some(Header {
            id: line.name("sessionId")?,
            started_at: line.time("startTime"),
            ..Header::default()
        })
    }

    fn of_file(file: &FileName) -> Self {
        Self {
            parent: file.as_str().split_once('/').map(|(parent, _)| parent.into()),
            ..Self::default()
        }
    }

    fn line(&mut self, line: &Object<'_>, out: &mut Out<'_>) -> bool {
        if let Some(Header { started_at, .. }) = Self::header(line) {
            let subagent = line.text("kind").is_some_and(|kind| kind == "subagent");
            let parent = self.parent.clone().filter(|_| subagent);
            out.open(Opening { started_at, subagent, parent, ..Opening::default() });
        } else if let Some(id) = line.name("$rewindTo") {
            out.rewind_before(&id);
        } else if line.has("$set") {
            let set = line.object("$set");
            // The history is written again as the model gets it, which lacks much. Only what is new counts.
            for record in set.list("messages") {
                if record.name("id").is_some_and(|id| !out.has_message(&id)) {
                    self.add(&record, out);
                }
            }
            set.string("summary").into_iter().for_each(|title| out.title(title));
        } else if line.has("id") && line.has("timestamp") {
            self.add(line, out);
        } else {
            return line.has("$patch");
        }
        true
    }

    fn message(&mut self, record: &Object<'_>, message: &mut Message) {
        message.at = record.time("timestamp");
        let content = genai::content(record, "content");
        let text = Block::text_of(&content);
        let apart =
            message.at.zip(self.compacted_at).map(|(at, then)| at.millis().abs_diff(then.millis()));
        let may_be_copy = apart.is_some_and(|millis| millis <= COPYING_MILLIS);
        match &*record.kind() {
            "user" if matches!(tags::opening(&text), Some("state_snapshot" | "scratchpad")) => {
                self.compacted_at = message.at;
                message.compaction(
                    tags::inside(&text, "state_snapshot").unwrap_or(&text).trim().into(),
                );
            }
            "user" if tags::opening(&text) == Some("session_context") => message.system(text),
            "user" if tags::opening(&text) == Some("hook_context") => message.note("a hook", text),
            "user" => {
                let digest = Digest::of(&text).short();
                if !may_be_copy || self.prompts.get(&digest).is_none() {
                    self.prompts.put(digest, ());
                    let typed = Block::text_of(&genai::content(record, "displayContent"));
                    message.prompt(genai::prompt(content, Some(typed)));
                }
            }
            "gemini" if may_be_copy && record.raw("tokens").is_none() && !record.has("model") => {}
            "gemini" => reply(record, message),
            "info" | "warning" | "error" => message.note("Gemini CLI", text),
            kind => message.unknown(kind),
        }
    }

    fn output_name(path: &str) -> Option<String> {
        let in_session = last_parts(path)
            .filter(|[folder, own, _]| *folder == OUTPUTS && own.starts_with("session-"))
            .map(|parts| parts.join("/"));
        in_session
            .or_else(|| Some(last_parts(path).filter(|[folder, _]| *folder == OUTPUTS)?.join("/")))
    }

    fn output_folder(session: &Path, _path: &str) -> Option<PathBuf> {
        Some(super::project_of(session).or(session.parent())?.into())
    }
}

impl Reader {
    fn add(&mut self, record: &Object<'_>, out: &mut Out<'_>) {
        let made = || Digest::of_pair(record.json("timestamp"), record.json("content")).short();
        let mut message = Message::new(&record.name("id").unwrap_or_else(made), None);
        self.message(record, &mut message);
        out.add(message);
    }
}

/// The results are taken from here, and not from the `user` message that repeats them.
fn reply(record: &Object<'_>, message: &mut Message) {
    message.model = model(None, record.name("model"));
    let thought = |thought: &Object<'_>| {
        ["subject", "description"].iter().filter_map(|key| thought.string(key)).join("\n")
    };
    message.thinking(Some(record.list("thoughts").iter().map(thought).join("\n\n")));
    message.text(record.string("content"));
    let calls = record.list("toolCalls");
    for part in
        record.list("content").iter().filter(|part| calls.is_empty() || !part.has("functionCall"))
    {
        genai::reply_part(part, message);
    }
    let tokens = record.object("tokens");
    message.usage(
        UsageKind::Reply,
        genai::usage(
            ["input", "cached", "output", "thoughts", "total"].map(|key| tokens.count(key)),
        ),
    );
    for call in calls {
        message.call(call.name("id"), call.name("name"), tree(call.json("args")));
        let has_failed = call.text("status").is_some_and(|status| status != "success");
        if let Some(result) = call.list("result").first() {
            genai::result(call.name("id"), &result.object("functionResponse"), has_failed, message);
        }
    }
}

#[cfg(test)]
mod tests {
    use hoarder_application::sources::Item;

    use super::*;
    use crate::sources::replay::DialectFormat;

    #[test]
    fn messages_without_ids_get_ids_of_their_own() {
        let (mut reader, mut ids) = (DialectFormat::<Reader>::FORMAT.reader(None), Vec::new());
        for text in ["one", "two"] {
            let line = format!(r#"{{"id":null,"timestamp":"","type":"user","content":"{text}"}}"#);
            reader.line(line.as_bytes(), &mut |item| {
                if let Item::Entry(entry, _) = item {
                    ids.push(entry.id);
                }
            });
        }
        assert!(matches!(&ids[..], [one, two] if !one.is_empty() && one != two), "{ids:?}");
    }
}
