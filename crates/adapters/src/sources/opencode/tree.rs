//! The `storage/` folder of older versions, with one JSON file for each record.

use std::path::{Path, PathBuf};

use super::export;
use crate::sources::{
    containers::{Record, Result, Snapshot, check_size, json_list, one_line, read_json},
    jsonl::Object,
    places::{base_name, children, stem},
};

/// The folder of the tree, if `path` is like `storage/session/<project>/ses_<id>.json`.
pub fn storage_of(path: &Path) -> Option<&Path> {
    let sessions = path.parent()?.parent().filter(|folder| folder.ends_with("session"))?;
    sessions
        .parent()
        .filter(|_| base_name(path).starts_with("ses") && base_name(path).ends_with(".json"))
}

/// The files that show a change to a session. Only its last messages are still being written.
pub fn changing_files(session: &Path) -> Vec<PathBuf> {
    let (folder, messages) = messages_of(session);
    if messages.is_empty() {
        return Vec::new();
    }
    let last = messages
        .iter()
        .rev()
        .take(2)
        .flat_map(|message| parts_of(session, message).into_iter().chain([message.clone()]));
    last.chain([session.into(), folder]).collect()
}

pub fn snapshot(session: &Path) -> Result<Snapshot> {
    let mut snapshot = export::begin(Record::parse(&read_json(session)?)?);
    let files: Vec<_> =
        messages_of(session).1.into_iter().map(|path| (parts_of(session, &path), path)).collect();
    let all = files.iter().flat_map(|(parts, path)| parts.iter().chain([path]));
    check_size(all.filter_map(|path| Some(path.metadata().ok()?.len())).sum())?;
    let mut messages = Vec::new();
    for (parts, path) in files {
        let parts = parts.iter().map(|part| record(part)).collect::<Result<Vec<_>>>()?;
        let info = record(&path)?;
        let created = Object::parse(&info).and_then(|info| info.object("time").any_time("created"));
        messages.push((created, format!(r#"{{"info":{info},"parts":{}}}"#, json_list(parts))));
    }
    messages.sort_by_key(|(created, _)| *created);
    messages.into_iter().try_for_each(|(_, json)| export::add(&mut snapshot, &json, None))?;
    Ok(snapshot)
}

/// A file's JSON or, if a crash has cut it off, its text.
fn record(path: &Path) -> Result<String> {
    let text = read_json(path)?;
    Ok(match Record::parse(&text) {
        Ok(_) => one_line(&text),
        Err(_) => serde_json::json!({ "id": stem(path), "data": text }).to_string(),
    })
}

fn messages_of(session: &Path) -> (PathBuf, Vec<PathBuf>) {
    let folder = storage_of(session).unwrap_or(session).join("message").join(stem(session));
    let files = json_files(&folder);
    (folder, files)
}

fn parts_of(session: &Path, message: &Path) -> Vec<PathBuf> {
    json_files(&storage_of(session).unwrap_or(session).join("part").join(stem(message)))
}

fn json_files(folder: &Path) -> Vec<PathBuf> {
    children(folder).into_iter().filter(|path| base_name(path).ends_with(".json")).collect()
}
