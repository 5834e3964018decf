//! NotebookLM in Google Takeout: each notebook's chats and notes. Its sources are not taken.

use hoarder_domain::{Digest, Time, conversation::Block, format::without_bom};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::text_of_html;
use crate::sources::{
    containers::{Heading, Result, Snapshot},
    jsonl::Object,
    replay::{Dialect, Message},
};

const SPEAKERS: [&str; 2] = ["USER: ", "MODEL: "];

pub fn recognises(path: &str, start: &[u8]) -> bool {
    let is_chat = SPEAKERS
        .iter()
        .any(|speaker| without_bom(start).trim_ascii_start().starts_with(speaker.as_bytes()));
    let [_, folder, _, product] = last_parts(path);
    path.ends_with(".html")
        && (is_chat || (product == "NotebookLM" && matches!(folder, "Notes" | "Chat History")))
}

/// A file has no times, so the session has only that of the export. A chat has its newest turn first.
pub fn snapshot(path: &str, html: &str, written: Option<Time>) -> Result<Snapshot> {
    let [name, folder, notebook, _] = last_parts(path);
    let id = format!("{:.16}", Digest::of_pair(notebook, name));
    let mut snapshot = Snapshot::new(
        Heading::new(Reader::SOURCE, &id, None, written),
        written,
        json!({ "notebook": notebook, "file": name }),
    );
    let mut turns = Vec::<String>::new();
    for line in html.lines() {
        match turns.last_mut() {
            Some(turn)
                if folder == "Notes"
                    || !SPEAKERS.iter().any(|speaker| line.starts_with(speaker)) =>
            {
                turn.extend(["\n", line]);
            }
            _ => turns.push(line.into()),
        }
    }
    let note = name.strip_suffix(".html").filter(|_| folder == "Notes");
    snapshot.title = Some(note.map_or(notebook.into(), |note| format!("{notebook}: {note}")))
        .filter(|title| !title.is_empty());
    for (number, turn) in
        turns.iter().map(|turn| turn.trim()).filter(|turn| !turn.is_empty()).rev().enumerate()
    {
        snapshot.push(&format!("{id:.8}-{number}"), None, &json!({ "html": turn }).to_string())?;
    }
    Ok(snapshot)
}

/// The file's name, and then the names of the folders above it.
fn last_parts(path: &str) -> [&str; 4] {
    let mut parts = path.rsplit(['/', '\\']);
    [(); 4].map(|()| parts.next().unwrap_or_default())
}

#[derive(Default, Serialize, Deserialize)]
pub struct Reader {}

impl Dialect for Reader {
    const SOURCE: &str = "notebooklm";

    fn message(&mut self, record: &Object<'_>, message: &mut Message) {
        let html = record.string("html").unwrap_or_default();
        match html.strip_prefix(SPEAKERS[0]) {
            Some(prompt) => message.prompt(vec![Block::Text { text: text_of_html(prompt) }]),
            None => {
                message.text(Some(text_of_html(html.strip_prefix(SPEAKERS[1]).unwrap_or(&html))));
            }
        }
    }
}
