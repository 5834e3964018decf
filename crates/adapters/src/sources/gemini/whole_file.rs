//! The `.json` chats of older versions. Resuming one writes a `.jsonl` beside it, which takes over.

use std::{collections::BTreeMap, io, path::Path};

use hoarder_application::sources::{Contents, Stamp};
use memchr::memmem;
use serde_json::value::RawValue;

use super::{project_of, projects, reader::Reader};
use crate::sources::{
    containers::{
        Heading, OneSession, Record, Result, Snapshot,
        log::{self, Log},
        read_json, unknown_format,
    },
    jsonl::Object,
    places::base_name,
    replay::Dialect,
};

/// The session has the name of the `.jsonl`, which therefore counts as the same file, rewritten.
pub fn open(path: &Path) -> Box<dyn Contents> {
    let successor = path.with_extension("jsonl");
    let files = Vec::from_iter((!successor.exists()).then(|| path.to_owned()));
    Box::new(WholeFile(OneSession::open(path, base_name(&successor), &files, snapshot)))
}

struct WholeFile(Box<dyn Contents>);

impl Contents for WholeFile {
    fn list(&self) -> io::Result<BTreeMap<String, Stamp>> {
        self.0.list()
    }

    /// A copy of a chat that was resumed elsewhere adds nothing to the `.jsonl` in the archive.
    fn read(&self, name: &str, archived: &[u8]) -> io::Result<Vec<u8>> {
        let bytes = self.0.read(name, archived)?;
        let is_copy = || {
            let last = Log::parse(&bytes)?.messages().last()?.0.to_owned();
            memmem::find(archived, last.as_bytes())
        };
        let is_outdated = !archived.starts_with(log::START.as_bytes()) && is_copy().is_some();
        Ok(if is_outdated { archived.to_vec() } else { bytes })
    }
}

fn snapshot(path: &Path) -> Result<Snapshot> {
    let mut chat = Record::parse(&read_json(path)?)?;
    let messages =
        chat.set("messages", "[]").ok_or_else(|| unknown_format("it has no messages"))?;
    let time = |key| chat.text(key)?.parse().ok();
    let (id, cwd) = (
        chat.text("sessionId").unwrap_or_default(),
        project_of(path).and_then(projects::working_folder),
    );
    let cwd = cwd.or_else(|| projects::folder_by_hash(&chat.text("projectHash")?, &messages));
    let subagent = chat.text("kind").is_some_and(|kind| kind == "subagent");
    let heading = Heading { subagent, ..Heading::new(Reader::SOURCE, id, cwd, time("startTime")) };
    let mut snapshot = Snapshot::new(heading, time("lastUpdated"), &chat);
    snapshot.title = chat.text("summary");
    for json in serde_json::from_str::<Vec<&RawValue>>(&messages)? {
        let message = Object::parse(json.get()).unwrap_or_default();
        snapshot.push(
            &message.name("id").unwrap_or_default(),
            message.time("timestamp"),
            json.get(),
        )?;
    }
    Ok(snapshot)
}

pub fn export(log: &[u8]) -> Option<String> {
    let log = Log::parse(log)?;
    let chat = Record::parse(log.session).ok()?;
    Some(chat.json_with_list("messages", log.messages().map(|(_, json)| json)))
}
