//! Reads with Pi's reader, and fills in the entries that only oh-my-pi has.

use hoarder_application::sources::Item;
use hoarder_domain::conversation::{Block, Body, Entry};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::sources::{
    jsonl::{EntryReader, Object},
    pi,
    replay::{model, text_blocks},
};

#[derive(Default, Serialize, Deserialize)]
pub struct Reader(pub pi::reader::Reader);

impl EntryReader for Reader {
    const START: &str = pi::reader::Reader::START;

    fn read(&mut self, raw: &str, is_first: bool, out: &mut dyn FnMut(Item<'_>)) -> bool {
        let Some(line) = Object::parse(raw) else { return self.0.read(raw, is_first, out) };
        // The title line repeats the last `title_change`.
        line.kind() == "title"
            || self.0.read(raw, is_first, &mut |mut item| {
                if let Item::Entry(entry, _) = &mut item {
                    complete(entry, &line);
                }
                out(item);
            })
    }
}

fn complete(entry: &mut Entry, line: &Object<'_>) {
    let message = line.object("message");
    let note =
        |source: &str, content| Body::Note { source: Some(source.into()), content, shown: false };
    let text = |key| message.string(key).unwrap_or_default();
    entry.body = match (&*entry.kind, &mut entry.body) {
        ("title_change", _) => Body::Name { name: line.name("title") },
        ("model_usage", _) => {
            entry.usage = pi::usage(line.raw("usage"));
            Body::Spending {
                purpose: line.name("purpose"),
                model: model(line.name("provider"), line.name("model")),
            }
        }
        ("session_init" | "mode_change" | "reset_boundary" | "credential_pin", _) => {
            Body::Data { source: Some(entry.kind.clone()) }
        }
        (_, Body::Unknown { role: Some(role) }) => match role.as_str() {
            "developer" => note("oh-my-pi", text_blocks(&message, "content")),
            "pythonExecution" => {
                Body::command(text("code"), text("output"), message.get("exitCode"))
            }
            "fileMention" => {
                let file = |file: &Object<'_>| Block::Text {
                    text: ["path", "content"].iter().filter_map(|key| file.string(key)).join("\n"),
                };
                note("a mentioned file", message.list("files").iter().map(file).collect())
            }
            _ => return,
        },
        (_, Body::ToolResult { tool: Some(tool), content, sidecar, .. }) => {
            let text = Block::text_of(content);
            let number = text
                .rsplit_once("artifact://")
                .map(|(_, rest)| rest.split(|c: char| !c.is_ascii_digit()).next());
            *sidecar = number
                .flatten()
                .filter(|number| !number.is_empty())
                .map(|number| format!("{number}.{tool}.log"));
            return;
        }
        _ => return,
    };
}
