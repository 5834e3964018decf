//! A transcript has no header, so the same facts are taken from its first line of conversation.

use std::io::{self, BufRead};

use hoarder_application::sources::{Header, Recognition};
use hoarder_domain::conversation::Opening;

use crate::sources::{
    jsonl::{Object, first_of, folder},
    qwen,
};

/// How a line of conversation begins.
pub const START: &str = r#"{"parentUuid":"#;

pub fn recognise(file: &mut dyn BufRead) -> io::Result<Recognition> {
    let mut is_claudes = false;
    first_of(file, START, |object| {
        let line = Object::parse(object)?;
        if qwen::is_line(&line) {
            return Some(Recognition::Foreign("it is a Qwen Code session"));
        }
        if let Some(header) = header(&line) {
            return Some(Recognition::Session(header));
        }
        // Titles, snapshots and other bookkeeping may come first, and each release adds kinds.
        let keys = ["sessionId", "leafUuid", "messageId", "parentSessionId"];
        is_claudes |= line.raw("type").is_some() && keys.iter().any(|it| line.raw(it).is_some());
        (!is_claudes).then_some(Recognition::Foreign("it is not a Claude Code transcript"))
    })
}

fn header(line: &Object<'_>) -> Option<Header> {
    let Opening { cwd, started_at, .. } = opening(line)?;
    let id = subagent(line).map(|id| format!("agent-{id}")).or(line.name("sessionId"))?;
    Some(Header {
        id,
        cwd,
        started_at,
        forked: line.raw("forkedFrom").is_some(),
        ..Header::default()
    })
}

/// What a line of conversation says about its session.
pub fn opening(line: &Object<'_>) -> Option<Opening> {
    line.raw("uuid").and(line.raw("type"))?;
    let session = line.name("sessionId")?;
    Some(Opening {
        cwd: line.text("cwd").map(folder),
        started_at: line.time("timestamp"),
        parent: subagent(line).map(|_| session).or(line.object("forkedFrom").name("sessionId")),
        subagent: subagent(line).is_some(),
        branch: line.name("gitBranch"),
        last_branch: line.name("gitBranch"),
        ..Opening::default()
    })
}

/// The working folder to which a line moves its session.
pub fn relocation(line: &Object<'_>) -> Option<String> {
    line.text("relocatedCwd").filter(|_| line.kind() == "relocated").map(folder)
}

/// The subagent's own id, if the line is a subagent's. Its `sessionId` is the parent's.
pub fn subagent(line: &Object<'_>) -> Option<String> {
    line.name("agentId").filter(|_| line.flag("isSidechain"))
}
