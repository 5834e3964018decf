//! A task's folder. `ui_messages.json` has what the user saw, with times and usage, and
//! `api_conversation_history.json` has what the model got. Both are archived, and the first is read.

use std::path::Path;

use hoarder_application::sources::Contents;
use hoarder_domain::Digest;
use serde_json::value::RawValue;

use super::reader::Reader;
use crate::sources::{
    containers::{Heading, OneSession, Record, Result, Snapshot, read_json, stamp_of},
    jsonl::{Object, time_of},
    places::base_name,
    replay::Dialect,
};

/// The start of a task's id in the archive.
pub const PREFIX: &str = "task-";
/// The id of the message that is the task itself.
pub const TASK: &str = "task";
const SHOWN: &str = "ui_messages.json";
const SENT: &str = "api_conversation_history.json";
/// Roo Code's record of the task. Cline has one file for all tasks.
const ITEM: &str = "history_item.json";
const ITEM_FIELDS: &str = "id ts task workspace cwdOnTaskInitialization parentTaskId modelId tokensIn tokensOut cacheReads cacheWrites totalCost";

/// Whether `path` is the one file of a task that stands for all of them.
pub fn is_main_file(path: &Path) -> bool {
    path.ends_with(SHOWN) || (path.ends_with(SENT) && !path.with_file_name(SHOWN).exists())
}

pub fn open(path: &Path) -> Box<dyn Contents> {
    OneSession::open(
        path,
        TASK,
        &[SHOWN, SENT, ITEM].map(|name| path.with_file_name(name)),
        snapshot,
    )
}

fn snapshot(path: &Path) -> Result<Snapshot> {
    let read = |name| {
        Some(path.with_file_name(name))
            .filter(|it| it.exists())
            .map_or(Ok("[]".into()), |it| read_json(&it))
    };
    let (shown, sent) = (read(SHOWN)?, read(SENT)?);
    let (shown, sent): (Vec<&RawValue>, Vec<&RawValue>) =
        (serde_json::from_str(&shown)?, serde_json::from_str(&sent)?);
    let own = path.parent().map(base_name).unwrap_or_default();
    let mut item = item(path, own).unwrap_or_default().only(ITEM_FIELDS);
    item.set("hasShown", (!shown.is_empty()).to_string());

    let cwd = item
        .text("workspace")
        .or(item.text("cwdOnTaskInitialization"))
        .or_else(|| folder_in(sent.first()?.get()));
    let started_at = shown
        .first()
        .and_then(|first| Object::parse(first.get())?.any_time("ts"))
        .or(own.parse().ok().map(time_of));
    let heading = Heading::new(
        Reader::SOURCE,
        format!("{PREFIX}{own}"),
        cwd,
        started_at.or(item.number("ts").map(time_of)),
    );
    let heading =
        heading.below(item.text("parentTaskId").map(|parent| format!("{PREFIX}{parent}")));
    // A copy's files are new, so their times count only if the task has none of its own.
    let last = shown.last().and_then(|last| Object::parse(last.get())?.any_time("ts"));
    let at = last.or_else(|| Some(stamp_of(&[path.into()])?.modified_at()));
    let mut snapshot = Snapshot::new(heading, at, &item);
    for (number, json) in shown.iter().enumerate() {
        let time = Object::parse(json.get()).unwrap_or_default().json("ts");
        snapshot.push(if number == 0 { TASK } else { time }, None, json.get())?;
    }
    for json in sent {
        let content = Object::parse(json.get()).unwrap_or_default().compact("content");
        snapshot.push(&Digest::of(&*content).short(), None, json.get())?;
    }
    Ok(snapshot)
}

fn item(path: &Path, id: &str) -> Option<Record> {
    if let Ok(json) = read_json(&path.with_file_name(ITEM)) {
        return Record::parse(&json).ok();
    }
    let all = read_json(&path.ancestors().nth(3)?.join("state/taskHistory.json")).ok()?;
    serde_json::from_str::<Vec<Record>>(&all)
        .ok()?
        .into_iter()
        .find(|item| item.text("id").as_deref() == Some(id))
}

/// The working folder that the first message tells the model.
fn folder_in(json: &str) -> Option<String> {
    let (_, rest) = json
        .split_once("# Current Working Directory (")
        .or_else(|| json.split_once("# Current Workspace Directory ("))?;
    serde_json::from_str(&format!("\"{}\"", rest.split_once(") Files")?.0)).ok()
}
