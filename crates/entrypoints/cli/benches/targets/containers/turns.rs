//! The prompts and replies of a real Pi session, to be written again in other programs' formats.

use std::{
    fs,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    path::Path,
};

use serde_json::Value;

/// Marks where the copies of a text differ.
const MARK: char = '\u{e000}';
/// When the first turn of every session is written, in milliseconds since the Unix epoch.
const START: i64 = 1_780_000_000_000;

/// A prompt, or a reply with its tool calls.
#[derive(Default)]
pub struct Turn {
    pub is_prompt: bool,
    pub thinking: String,
    pub text: String,
    pub calls: Vec<Call>,
}

pub struct Call {
    pub id: String,
    pub tool: String,
    pub input: Value,
    pub output: String,
}

pub fn read(file: &Path) -> Vec<Turn> {
    let mut turns = Vec::<Turn>::new();
    for line in fs::read_to_string(file).unwrap().lines() {
        let entry: Value = serde_json::from_str(line).unwrap_or_default();
        let message = &entry["message"];
        let blocks = || message["content"].as_array().into_iter().flatten();
        let text = |key| marked(&blocks().filter_map(|it| it[key].as_str()).collect::<String>());
        let call = |block: &Value| {
            let (id, tool) = (block["id"].as_str()?.into(), block["name"].as_str()?.into());
            Some(Call { id, tool, input: block["arguments"].clone(), output: String::new() })
        };
        match message["role"].as_str() {
            Some("user") => {
                turns.push(Turn { is_prompt: true, text: text("text"), ..Turn::default() });
            }
            Some("assistant") => turns.push(Turn {
                is_prompt: false,
                thinking: text("thinking"),
                text: text("text"),
                calls: blocks().filter_map(call).collect(),
            }),
            Some("toolResult") => {
                let mut calls = turns.iter_mut().rev().flat_map(|turn| &mut turn.calls);
                if let Some(call) = calls.find(|call| message["toolCallId"] == call.id) {
                    call.output = text("text");
                }
            }
            _ => {}
        }
    }
    assert!(turns.len() >= 100, "the session has fewer than 100 prompts and replies");
    turns
}

/// Marks the end of a text, and one long word in sixteen, as `scripts/make-corpus` does.
fn marked(text: &str) -> String {
    let mut marked = String::new();
    for word in text.split_inclusive(|it: char| !it.is_ascii_alphabetic()) {
        let (letters, rest) =
            word.split_at(word.bytes().take_while(u8::is_ascii_alphabetic).count());
        marked.push_str(letters);
        if letters.len() >= 6 && hash(letters).is_multiple_of(16) {
            marked.push(MARK);
        }
        marked.push_str(rest);
    }
    if text.is_empty() { marked } else { format!("{marked} {MARK}") }
}

/// The JSON of `value`, with texts that only this `copy` has. Copy 0 has the sample's own words.
pub fn json_of(value: &Value, copy: usize) -> String {
    let suffix = if copy == 0 { String::new() } else { format!("{copy:02x}") };
    value.to_string().replace(MARK, &suffix)
}

/// When a session's turn is written, in milliseconds since the Unix epoch.
pub fn time(session: usize, turn: usize) -> i64 {
    START + session as i64 * 600_000 + turn as i64 * 9_000 + (hash((session, turn)) % 4_000) as i64
}

/// An id that always has the same random digits for the same `seed`.
pub fn uuid(seed: (usize, usize)) -> String {
    let hex = format!("{:016x}{:016x}", hash((seed, 0)), hash((seed, 1)));
    [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
}

pub fn hash(value: impl std::hash::Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}
