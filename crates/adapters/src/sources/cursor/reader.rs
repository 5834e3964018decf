//! Reads a chat from any of Cursor's three stores.

use hoarder_application::sources::Header;
use hoarder_domain::{
    Digest,
    archive::FileName,
    conversation::{Action, Block, Model, Opening},
};
use serde::{Deserialize, Serialize};

use super::bubbles;
use crate::sources::{
    jsonl::{Object, tags, tree},
    replay::{Dialect, Message, Out, model, text_blocks},
};

#[derive(Default, Serialize, Deserialize)]
pub struct Reader {
    /// The model that was last named. `default` stands for any.
    model: Option<Model>,
    /// A transcript's name, which tells its entries from the same words in another.
    file: String,
    is_open: bool,
}

impl Dialect for Reader {
    const SOURCE: &str = "cursor";
    const START: &str = r#"{"role":""#;

    fn session(&mut self, record: &Object<'_>) {
        self.name_model(
            record.object("modelConfig").name("modelName").or(record.name("lastUsedModel")),
        );
    }

    fn message(&mut self, record: &Object<'_>, message: &mut Message) {
        let options = record.object("providerOptions").object("cursor");
        self.name_model(record.object("modelInfo").name("modelName").or(options.name("modelName")));
        message.model.clone_from(&self.model);
        match record.text("role") {
            Some(role) => read(&role, record, false, message),
            None => bubbles::read(record, message),
        }
    }

    fn header(line: &Object<'_>) -> Option<Header> {
        let is_transcript =
            line.has("role") && line.object("message").has("content") && !line.has("type");
        is_transcript.then(|| Header {
            id: Digest::of(&*line.compact("message")).short(),
            ..Header::default()
        })
    }

    fn of_file(file: &FileName) -> Self {
        Self { file: file.as_str().into(), ..Self::default() }
    }

    fn line(&mut self, line: &Object<'_>, out: &mut Out<'_>) -> bool {
        let (Some(Header { id, .. }), Some(role)) = (Self::header(line), line.text("role")) else {
            return line.kind().starts_with("turn_");
        };
        if !std::mem::replace(&mut self.is_open, true) {
            let parent = self
                .file
                .split_once("/subagents/")
                .and_then(|(above, _)| above.rsplit('/').next())
                .map(str::to_owned);
            out.open(Opening { subagent: parent.is_some(), parent, ..Opening::default() });
        }
        let mut numbered = (2..).map(|number| format!("{id}-{number}"));
        let id = if out.has_message(&id) {
            numbered.find(|id| !out.has_message(id)).unwrap_or_default()
        } else {
            id.clone()
        };
        let mut message = Message::new(&id, None);
        message.salt.clone_from(&self.file);
        read(&role, &line.object("message"), true, &mut message);
        out.add(message);
        true
    }
}

impl Reader {
    fn name_model(&mut self, name: Option<String>) {
        self.model = model(None, name.filter(|name| name != "default")).or(self.model.take());
    }
}

/// A message of the command line's, or of a transcript's.
fn read(role: &str, record: &Object<'_>, is_transcript: bool, message: &mut Message) {
    match role {
        "system" => message.system(Block::text_of(&text_blocks(record, "content"))),
        "user" => {
            message
                .prompt(text_blocks(record, "content").into_iter().flat_map(own_words).collect());
        }
        "assistant" | "tool" => {
            message.text(record.string("content"));
            for (number, block) in record.list("content").iter().enumerate() {
                match &*block.kind() {
                    "text" => message.text(block.text("text").map(|text| {
                        text.trim_end().trim_end_matches("[REDACTED]").trim_end().into()
                    })),
                    "tool_use" if is_transcript => unanswered_call(block, number, message),
                    kind if !message.block(block) => message.unknown(kind),
                    _ => {}
                }
            }
        }
        role => message.unknown(role),
    }
}

/// A transcript has no results. A read or an edit is taken as done, since only then does it count.
fn unanswered_call(block: &Object<'_>, number: usize, message: &mut Message) {
    let id = Some(format!("{}-{number}", message.key()));
    message.call(id.clone(), block.name("name"), tree(block.json("input")));
    if message
        .last_call()
        .is_some_and(|call| matches!(call.action(), Action::Read { .. } | Action::Edit { .. }))
    {
        message.result(id, String::new(), None);
    }
}

/// The prompt is within `<user_query>`, among what Cursor adds.
fn own_words(block: Block) -> Vec<Block> {
    let Block::Text { text } = block else { return vec![block] };
    match tags::inside(&text, "user_query") {
        Some(own) => {
            let added = text.replacen(&format!("<user_query>{own}</user_query>"), "", 1);
            vec![
                Block::Text { text: own.trim().into() },
                Block::Injected { text: added.trim().into() },
            ]
        }
        None if tags::opening(&text).is_some() => vec![Block::Injected { text }],
        None => vec![Block::Text { text }],
    }
}
