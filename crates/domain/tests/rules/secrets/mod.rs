//! Fake secrets are put together at run time, so that no scanner takes them for real.

mod carriers;
mod harmless;
mod private_keys;
mod promises;
mod vendors;

use hoarder_domain::{
    compaction::{Branch, DEFAULT_BUDGET, summarise},
    conversation::{
        Action, Argument, Block, Body, CallFormat, DiffPart, Entry, Link, ModelView, ToolCall,
    },
    secrets,
};

fn filler(length: usize) -> String {
    "Q7ZX".chars().cycle().take(length).collect()
}

fn masked(text: &str) -> String {
    secrets::mask(text, &secrets::find(text))
}

fn kinds(text: &str) -> Vec<&'static str> {
    secrets::find(text).iter().map(|secret| secret.kind).collect()
}

/// `text` as it is, as tools print it, and as JSON holds it.
fn layouts(text: &str) -> [String; 6] {
    let with_margin = |margin| text.lines().map(|line| format!("{margin}{line}\n")).collect();
    let in_json = |text: &str| serde_json::json!({ "text": format!("Look:\n{text}") }).to_string();
    let (numbered, added) = (with_margin("    12\t"), with_margin("+"));
    [
        text.to_owned(),
        numbered,
        added,
        text.replace('\n', "\r\n"),
        in_json(text),
        in_json(&in_json(text)),
    ]
}

#[test]
fn a_terminal_code_does_not_split_a_secret() {
    let text = format!("\x1b[31mghp_\x1b[0m{}\r\n", filler(36));
    assert_eq!(ModelView::masked(&text), "[secret]\n");
}

#[derive(Debug)]
struct UnknownTool;

impl CallFormat for UnknownTool {
    fn action(&self, _: &ToolCall) -> Action {
        Action::Other
    }

    fn argument<'a>(&self, _: &'a ToolCall, _: Argument) -> Option<&'a str> {
        None
    }

    fn diff(&self, _: &ToolCall) -> Vec<DiffPart> {
        Vec::new()
    }
}

/// A model that garbles a call can put its arguments into the tool's name.
#[test]
fn a_summary_masks_a_tools_name() {
    let (id, name) = (Some("call".to_owned()), format!("deploy ghp_{}", filler(36)));
    let call = Block::ToolCall(ToolCall {
        id: id.clone(),
        name,
        arguments: "".into(),
        format: &UnknownTool,
    });
    let entry = |body| Entry {
        id: "e".into(),
        id_is_made: false,
        origin: None,
        parent: Link::Previous,
        kind: "message".into(),
        at: None,
        usage: None,
        billing: Default::default(),
        body,
    };
    let (content, is_error) = (Vec::new(), Some(true));
    let entries = [
        entry(Body::Note { source: None, content: vec![call], shown: true }),
        entry(Body::ToolResult { call_id: id, tool: None, content, is_error, sidecar: None }),
    ];
    let view = ModelView::default();
    let seen: Vec<_> = entries.iter().filter_map(|entry| view.see(entry, |_| None)).collect();
    let summary = summarise(Branch { entries: &seen, dropped: 2, cwd: None }, "", DEFAULT_BUDGET);
    assert!(summary.contains("`deploy [secret]` failed"), "{summary}");
}
