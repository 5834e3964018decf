//! The file of `opencode export`: `{info, messages}`. In version 1 a message is `{info, parts}`, and
//! in version 2 it has a `type` and its own content.

use std::path::Path;

use hoarder_domain::Time;
use memchr::memmem;
use serde_json::value::RawValue;

use super::reader::Reader;
use crate::sources::{
    containers::{
        Heading, Record, Result, Snapshot, first_keys, log::Log, read_json, unknown_format,
    },
    jsonl::Object,
    replay::Dialect,
};

/// The fields of a session that are archived. `share` has a secret, and `metadata` can have anything.
const SESSION_FIELDS: &str = "id slug projectID workspaceID directory location path subpath parentID title version \
    summary cost tokens agent model permission revert outcome time";

pub fn recognises(start: &[u8]) -> bool {
    first_keys(start).has("info") && memmem::find(start, b"\"ses_").is_some()
}

pub fn snapshot(path: &Path) -> Result<Snapshot> {
    let file = Record::parse(&read_json(path)?)?;
    let (info, messages) = file
        .get("info")
        .zip(file.get("messages"))
        .ok_or_else(|| unknown_format("it has no messages"))?;
    let mut snapshot = begin(Record::parse(info)?);
    for json in serde_json::from_str::<Vec<&RawValue>>(messages)? {
        add(&mut snapshot, json.get(), None)?;
    }
    Ok(snapshot)
}

/// A snapshot with no messages yet.
pub fn begin(info: Record) -> Snapshot {
    let json = info.only(SESSION_FIELDS).to_string();
    let info = Object::parse(&json).unwrap_or_default();
    let (time, cwd) = (
        info.object("time"),
        info.string("directory").or_else(|| info.object("location").string("directory")),
    );
    let heading = Heading::new(
        Reader::SOURCE,
        info.string("id").unwrap_or_default(),
        cwd,
        time.any_time("created"),
    );
    let mut snapshot =
        Snapshot::new(heading.below(info.name("parentID")), time.any_time("updated"), &json);
    let is_placeholder = |title: &String| {
        title.starts_with("New session - ") || title.starts_with("Child session - ")
    };
    snapshot.title =
        info.string("title").filter(|title| !title.is_empty() && !is_placeholder(title));
    // An undo of only some parts of a message counts when OpenCode removes them.
    let revert = info.object("revert");
    snapshot.undone_from = revert.name("messageID").filter(|_| !revert.has("partID"));
    snapshot
}

/// Adds a message, whose rows were last written `at`.
pub fn add(snapshot: &mut Snapshot, json: &str, at: Option<Time>) -> Result<()> {
    let message = Object::parse(json).unwrap_or_default();
    let info = if message.has("info") { message.object("info") } else { message };
    let own = ["created", "completed"].map(|key| info.object("time").any_time(key));
    snapshot.push(&info.name("id").unwrap_or_default(), at.max(own[0]).max(own[1]), json)
}

/// It leaves out what was undone.
pub fn write(log: &Log<'_>) -> String {
    let info = Record::parse(log.session).unwrap_or_default().without("revert");
    let file = Record(vec![("info".into(), info.to_string())]);
    file.json_with_list("messages", log.messages().map(|(_, json)| json)) + "\n"
}

pub fn is_second_generation(file: &Path) -> bool {
    let json = read_json(file).unwrap_or_default();
    Object::parse(&json).is_some_and(|file| file.object("info").has("location"))
}
