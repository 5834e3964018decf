//! A session's two files, both of which are rewritten whole: `<id>.json` and `<id>.messages.json`.
//! A subagent has only the second, in its parent's folder.

use std::path::{Path, PathBuf};

use hoarder_application::sources::Contents;
use hoarder_domain::{Digest, archive::FileName};
use serde_json::value::RawValue;

use super::reader::Reader;
use crate::sources::{
    containers::{
        Heading, LogLayout, OneSession, Record, Result, Snapshot, log::Log, read_json,
        unknown_format,
    },
    jsonl::Object,
    places::{base_name, stem},
    replay::Dialect,
};

pub const MESSAGES: &str = ".messages.json";
const MANIFEST_FIELDS: &str = "version session_id source pid started_at ended_at exit_code status interactive provider model cwd \
    workspace_root team_name enable_tools enable_spawn enable_teams prompt metadata messages_path";
/// Any part of Cline can add to `metadata`.
const METADATA_FIELDS: &str = "title fork source provider model mode interactive";

pub fn open(path: &Path) -> Box<dyn Contents> {
    OneSession::open(path, stem(path), &[path.into(), manifest_of(path)], snapshot)
}

fn manifest_of(messages: &Path) -> PathBuf {
    let own = messages.with_file_name(format!("{}.json", stem(messages)));
    let parents = || {
        messages.with_file_name(format!(
            "{}.json",
            messages.parent().map(base_name).unwrap_or_default()
        ))
    };
    if own != messages && own.exists() { own } else { parents() }
}

fn snapshot(path: &Path) -> Result<Snapshot> {
    let mut file = Record::parse(&read_json(path)?)?;
    let messages =
        file.set("messages", "[]").ok_or_else(|| unknown_format("it has no messages"))?;
    let messages: Vec<&RawValue> = serde_json::from_str(&messages)?;
    let manifest = manifest_of(path);
    let manifest =
        if manifest.exists() { Record::parse(&read_json(&manifest)?)? } else { Record::default() };
    let metadata = manifest
        .get("metadata")
        .and_then(|json| Record::parse(json).ok())
        .map(|it| it.only(METADATA_FIELDS));
    let mut manifest = manifest.only(MANIFEST_FIELDS);
    metadata.iter().for_each(|metadata| drop(manifest.set("metadata", metadata.to_string())));

    let id = file.text("sessionId").unwrap_or_else(|| stem(path).into());
    let parent = id.split_once("__").map(|(parent, _)| parent.to_owned());
    let first = || Object::parse(messages.first()?.get())?.any_time("ts");
    let started_at = manifest
        .text("started_at")
        .and_then(|time| time.parse().ok())
        .filter(|_| parent.is_none())
        .or_else(first);
    let mut heading =
        Heading::new(Reader::SOURCE, id, manifest.text("cwd"), started_at).below(parent);
    let metadata = metadata.filter(|_| !heading.subagent).unwrap_or_default();
    heading.parent = heading
        .parent
        .or_else(|| Object::parse(metadata.get("fork")?)?.name("forkedFromSessionId"));

    // The system prompt is long and never changes, so it is logged once, as a message.
    let system = file.get("system_prompt").map(|prompt| format!(r#"{{"system_prompt":{prompt}}}"#));
    let manifest = if heading.subagent { "null".into() } else { manifest.to_string() };
    let at = file.text("updated_at").and_then(|time| time.parse().ok());
    let session = format!(r#"{{"manifest":{manifest},"file":{}}}"#, file.without("system_prompt"));
    let mut snapshot = Snapshot::new(heading, at, session);
    snapshot.title = metadata.text("title");
    system.iter().try_for_each(|json| snapshot.push("system", None, json))?;
    for json in messages {
        let message = Object::parse(json.get()).unwrap_or_default();
        // The id of a result grows each time that the session is resumed.
        let id = message.name("id").filter(|id| !id.contains("_tool_"));
        let id = id.unwrap_or_else(|| Digest::of(&*message.compact("content")).short());
        snapshot.push(&id, message.any_time("ts"), json.get())?;
    }
    Ok(snapshot)
}

/// `None` for a task. The manifest names the other file by its whole path.
pub fn export(place: &Path, log: &[u8]) -> Option<Vec<(FileName, Vec<u8>)>> {
    let log = Log::parse(log)?;
    let (session, id) = (Record::parse(log.session).ok()?, &log.heading.id);
    let mut file = Record::parse(session.get("file")?).ok()?;
    file.set("messages", "[]");
    let system = log
        .message("system")
        .flatten()
        .and_then(|json| Record::parse(json).ok())
        .unwrap_or_default();
    let messages = log.messages().filter(|(id, _)| *id != "system").map(|(_, json)| json);
    let file = file
        .with(&system, &[("system_prompt", "system_prompt")])
        .json_with_list("messages", messages);

    let own = id.split_once("__").map_or(&**id, |(_, own)| own.trim_start_matches("teamtask__"));
    let name = LogLayout::name(own, &MESSAGES[1..]);
    let manifest = session
        .get("manifest")
        .and_then(|json| Record::parse(json).ok())
        .filter(|it| !it.0.is_empty())
        .map(|mut manifest| {
            manifest
                .set_text("messages_path", &place.with_file_name(name.as_str()).to_string_lossy());
            (LogLayout::name(own, "json"), manifest.to_string().into_bytes())
        });
    Some(manifest.into_iter().chain([(name, file.into_bytes())]).collect())
}
