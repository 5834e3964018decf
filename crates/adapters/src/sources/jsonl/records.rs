//! What agents record about a call beside its result: where an edit landed, and who was started.

use std::collections::BTreeMap;

use hoarder_domain::conversation::{CallRecord, Hunk};
use serde_json::value::RawValue;

use super::Object;

/// The record of the call `id`, if the line has it.
pub fn of_call(line: &[u8], id: &str) -> Option<CallRecord> {
    let text = String::from_utf8_lossy(line);
    let line = Object::parse(&text)?;
    let record = of_claude(&line, id).or_else(|| of_pi(&line, id)).or_else(|| of_codex(&line, id));
    record.filter(|record| *record != CallRecord::default())
}

fn of_claude(line: &Object<'_>, id: &str) -> Option<CallRecord> {
    let blocks = line.object("message").list("content");
    let answered: Vec<_> = blocks.iter().filter_map(|block| block.name("tool_use_id")).collect();
    // A line has one record, however many results it has.
    let record = (answered == [id]).then(|| line.object("toolUseResult"))?;
    let hunk = |patch: &Object<'_>| {
        let mut hunk = starting_at(patch.count("oldStart")?, patch.count("newStart")?);
        patch.get::<Vec<String>>("lines")?.iter().for_each(|line| add(&mut hunk, line));
        Some(hunk)
    };
    let hunks: Option<_> = record.list("structuredPatch").iter().map(hunk).collect();
    let subagent = record.name("agentId").map(|id| format!("agent-{id}"));
    Some(CallRecord { hunks: hunks.unwrap_or_default(), subagent })
}

fn of_pi(line: &Object<'_>, id: &str) -> Option<CallRecord> {
    let message =
        Some(line.object("message")).filter(|it| it.name("toolCallId").as_deref() == Some(id))?;
    Some(CallRecord { hunks: numbered(&message.object("details").text("diff")?)?, subagent: None })
}

fn of_codex(line: &Object<'_>, id: &str) -> Option<CallRecord> {
    let payload = line.object("payload");
    let item = if payload.has("item") { payload.object("item") } else { payload };
    // A patch that was part of a command has the command's id, and a suffix.
    let own = item.name("call_id").or_else(|| item.name("id"))?;
    id.strip_prefix(&own).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
    let mut hunks = Vec::new();
    for (path, change) in item.get::<BTreeMap<String, &RawValue>>("changes").unwrap_or_default() {
        let diff = Object::parse(change.get())?.string("unified_diff").unwrap_or_default();
        hunks.extend(unified(&diff)?.into_iter().map(|it| Hunk { path: Some(path.clone()), ..it }));
    }
    let subagent = item.text("output").and_then(|output| Object::parse(&output)?.name("agent_id"));
    Some(CallRecord { hunks, subagent })
}

fn unified(diff: &str) -> Option<Vec<Hunk>> {
    let mut hunks = Vec::new();
    for line in diff.lines() {
        if let Some(ranges) = line.strip_prefix("@@ -") {
            let (old, new) = ranges.split_once(" +")?;
            let start = |range: &str| range.split([',', ' ']).next()?.parse().ok();
            hunks.push(starting_at(start(old)?, start(new)?));
        } else if let Some(hunk) = hunks.last_mut() {
            add(hunk, line);
        }
    }
    Some(hunks)
}

/// Pi's diff, whose lines are a sign, a number and the text. Only an added line has its new number.
fn numbered(diff: &str) -> Option<Vec<Hunk>> {
    let mut hunks = Vec::new();
    let (mut old, mut new) = (1_u64, 1_u64);
    for line in diff.lines().filter(|line| line.trim() != "...") {
        let (sign, rest) = line.split_at_checked(1)?;
        let rest = rest.trim_start();
        let (number, text) = rest.split_once(' ').unwrap_or((rest, ""));
        let number = u64::from(number.parse::<u32>().ok()?);
        let skipped = number.checked_sub(if sign == "+" { new } else { old })?;
        (old, new) = (old + skipped, new + skipped);
        if skipped > 0 || hunks.is_empty() {
            hunks.push(starting_at(old, new));
        }
        add(hunks.last_mut()?, &format!("{sign}{text}"));
        (old, new) = (old + u64::from(sign != "+"), new + u64::from(sign != "-"));
    }
    Some(hunks)
}

fn starting_at(old_start: u64, new_start: u64) -> Hunk {
    Hunk { old_start, new_start, ..Hunk::default() }
}

/// Adds a line that begins with its sign. A backslash begins a remark, which is not in the file.
fn add(hunk: &mut Hunk, line: &str) {
    let text = line.strip_prefix(['+', '-', ' ']).unwrap_or(line);
    for (side, other_sign) in [(&mut hunk.old, '+'), (&mut hunk.new, '-')] {
        if !line.starts_with([other_sign, '\\']) {
            side.extend([text, "\n"]);
        }
    }
}
