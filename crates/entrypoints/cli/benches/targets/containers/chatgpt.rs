//! Writes an export of a ChatGPT account: a ZIP with one list of all conversations.

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::Path,
};

use serde_json::{Map, Value, json};
use zip::{ZipWriter, write::SimpleFileOptions};

use super::turns::{Turn, hash, json_of, time, uuid};

/// Writes at least `bytes` of JSON, and returns the number of conversations.
pub fn write(path: &Path, turns: &[Turn], bytes: usize) -> usize {
    let mut zip = ZipWriter::new(BufWriter::new(File::create(path).unwrap()));
    let options = SimpleFileOptions::default().compression_level(Some(1));
    zip.start_file("conversations.json", options).unwrap();
    let (mut written, mut count, mut used) = (0, 0, 0);
    while written < bytes {
        let length = if count % 100 == 99 { 1000 } else { 2 + hash(count) as usize % 40 };
        let own = turns.iter().cycle().skip(used % turns.len()).take(length);
        let json = json_of(&conversation(count, own, length), used / turns.len());
        write!(zip, "{}{json}", if count == 0 { '[' } else { ',' }).unwrap();
        (written, count, used) = (written + json.len(), count + 1, used + length);
    }
    zip.write_all(b"]").unwrap();
    zip.finish().unwrap().flush().unwrap();
    count
}

/// Prompts and replies take turns. A tool's output becomes part of the text, as if it were pasted.
fn conversation<'a>(number: usize, turns: impl Iterator<Item = &'a Turn>, length: usize) -> Value {
    let (id, seconds) = (|at| uuid((number, at)), |at| time(number, at) as f64 / 1e3);
    let node = |(at, turn): (usize, &Turn)| {
        let outputs = turn.calls.iter().map(|call| call.output.as_str());
        let text = [&*turn.thinking, &turn.text].into_iter().chain(outputs).collect::<Vec<_>>();
        let role = if at % 2 == 0 { "user" } else { "assistant" };
        let message = json!({
            "id": id(at), "author": { "role": role, "name": null, "metadata": {} },
            "create_time": seconds(at), "update_time": null,
            "content": { "content_type": "text", "parts": [text.join("\n").trim()] },
            "status": "finished_successfully", "end_turn": true, "weight": 1,
            "metadata": { "model_slug": "gpt-4o", "timestamp_": "absolute", "message_type": null },
            "recipient": "all",
        });
        let children = Vec::from_iter((at + 1 < length).then(|| id(at + 1)));
        let parent = at.checked_sub(1).map(id);
        (
            id(at),
            json!({ "id": id(at), "message": message, "parent": parent, "children": children }),
        )
    };
    json!({
        "title": format!("Conversation {number}"), "create_time": seconds(0),
        "update_time": seconds(length), "mapping": turns.enumerate().map(node).collect::<Map<_, _>>(),
        "current_node": id(length - 1), "conversation_id": id(length), "id": id(length),
    })
}
