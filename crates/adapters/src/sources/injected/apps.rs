//! The markers that agents, editors and apps are known to put around a request.
//!
//! Every function here returns slices of the text that it is given.

use hoarder_domain::conversation::{Block, Body, PARENT_AGENT, SCHEDULE};

use super::{APP, before, note};
use crate::sources::jsonl::tags;

/// How the elements before or after a request open. A person may write a bare `<file>` or `<context>`.
const ELEMENTS: [&str; 16] = [
    // Pi
    "<skill name=\"",
    "<file name=\"",
    // Conductor, Cowork and Zed
    "<system_instruction>",
    "<system-instruction>",
    "<uploaded_files>",
    "<context ref=\"",
    // The Codex app
    "<in-app-browser-context",
    "<heartbeat>",
    "<codex_delegation>",
    "<create-pr-command>",
    // T3 Code
    "<t3_context",
    "<terminal_context>",
    "<element_context>",
    // Bots, and editors that are derived from Cline
    "<slack_attachments>",
    "<environment_details>",
    "<system-reminder>",
];

/// How a preamble can begin, and the marker after which the request follows.
const PREAMBLES: [(&str, &str); 9] = [
    ("", "\n## My request for Codex:"),
    ("## My request for Codex:", "## My request for Codex:"),
    ("#", "\n## My request:"),
    ("<", "\n## My request:"),
    ("Project structure", "The user has no code selected."),
    ("Project structure", "The user has no file currently open."),
    ("", "\n[Current message - respond to this]"),
    ("You are Claude, an AI assistant designed to help with GitHub", "<trigger_comment>\n"),
    ("The user sent a new message while you were working:", "were working:\n"),
];

/// Where an app's text after a request begins.
const TRAILERS: [&str; 5] = [
    "\n\nBased on this message, call functions.happy__change_title",
    "\nContext: ⟦openclaw:ctx⟧",
    "\n</trigger_comment>",
    "\n\nIMPORTANT: After completing your current task",
    "\n\nThis is how Claude Code surfaces",
];

/// How the messages that no person wrote begin, with their sources.
const AUTOMATIC: [(&str, &str); 8] = [
    ("[cron:", SCHEDULE),
    ("[SCHEDULED TASK", SCHEDULE),
    ("[Subagent Context]", PARENT_AGENT),
    ("[Subagent Task]", PARENT_AGENT),
    ("[OpenClaw heartbeat poll]", APP),
    ("[Inter-session message]", APP),
    ("<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>", APP),
    ("Another Claude session sent a message", APP),
];

/// How many elements or headers are taken from each end of one text.
const MAX_WRAPPERS: usize = 256;

/// The message as a note, if software sent it without the person.
pub fn automatic(text: &str) -> Option<Body> {
    if let Some(name) = tags::attribute(text, "scheduled-task", "name") {
        let content =
            vec![Block::Text { text: name.into() }, Block::Injected { text: text.into() }];
        return Some(Body::note(SCHEDULE, content));
    }
    let own = without_chat_header(text).unwrap_or(text);
    let is_automation = own.starts_with("Automation: ") && own.contains("\nAutomation ID: ");
    let known = AUTOMATIC.iter().find(|(opening, _)| own.starts_with(opening));
    Some(note(is_automation.then_some(SCHEDULE).or(known.map(|(_, source)| *source))?, text, own))
}

/// What is left of a message without the known text before and after its request.
pub fn request_in(text: &str) -> &str {
    let request = |&(opening, marker): &(&str, &str)| {
        Some(text.trim_start().strip_prefix(opening).and(text.rsplit_once(marker))?.1)
    };
    let mut text = PREAMBLES.iter().find_map(request).unwrap_or(text).trim();
    text = TRAILERS.into_iter().fold(text, before);
    let id = text.rsplit_once("\n[message_id: ").filter(|(_, id)| !id.contains(['\n', ' ']));
    text = id.map_or(text, |(request, _)| request);
    for _ in 0..MAX_WRAPPERS {
        let shorter = after_element(text).or_else(|| before_element(text));
        let Some(shorter) = shorter.or_else(|| without_chat_header(text)) else { break };
        text = shorter.trim();
    }
    text
}

/// The comments that the person made on a diff or a page, in the Codex app's preamble.
pub fn comments_in(preamble: &str) -> Vec<&str> {
    let comments = preamble.split("\nComment:\n").skip(1);
    let has_any =
        ["# Diff comments:", "# Browser comments:"].iter().any(|it| preamble.contains(it));
    comments.take_while(|_| has_any).map(|rest| before(before(rest, "\n## "), "\n# ")).collect()
}

fn tag_of(opening: &str) -> &str {
    before(opening.trim_matches(['<', '>']), " ")
}

fn after_element(text: &str) -> Option<&str> {
    let tag = tag_of(ELEMENTS.iter().find(|opening| text.starts_with(**opening))?);
    // An attached file can mention the closing tag, but hardly at the start of a line.
    let (opening_line, close) = (before(text, "\n"), format!("</{tag}>"));
    let on_own_line = text.split_once(&format!("\n{close}"));
    let end = on_own_line.filter(|_| !opening_line.contains(&close));
    Some(end.or_else(|| text.split_once(&close))?.1)
}

fn before_element(text: &str) -> Option<&str> {
    let (rest, tag) = text.strip_suffix('>')?.rsplit_once("</")?;
    let opening = ELEMENTS.iter().find(|opening| tag_of(opening) == tag)?;
    Some(rest.rsplit_once(&format!("\n{opening}"))?.0)
}

/// `text` without the time, the sender or the metadata with which a chat bot begins a message.
fn without_chat_header(text: &str) -> Option<&str> {
    let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
    if line.ends_with("(untrusted metadata):") || line.ends_with("⟦openclaw:ctx⟧") {
        let end = if rest.starts_with("```") { "\n```" } else { "\n\n" };
        return Some(rest.split_once(end)?.1);
    }
    let (stamp, rest) = text.strip_prefix('[')?.split_once("] ")?;
    let fits = |pattern: &str| {
        let same = |(c, wanted): (u8, u8)| match wanted {
            b'9' => c.is_ascii_digit(),
            b'a' => c.is_ascii_alphabetic(),
            _ => c == wanted,
        };
        (pattern.len()..40).contains(&stamp.len()) && stamp.bytes().zip(pattern.bytes()).all(same)
    };
    // A pasted log can begin with a time too, but has no weekday before it or sender after it.
    let after_sender = || Some(before(rest, "\n").strip_prefix('[')?.find("]: ")? + 4);
    match fits("aaa 9999-99-99 99:99") {
        true => Some(rest),
        false => after_sender().filter(|_| fits("9999-99-99 99:99:99")).map(|end| &rest[end..]),
    }
}
