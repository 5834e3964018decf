//! The editor's database. Its `ItemTable` holds login tokens, and is not read.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    sync::{Mutex, OnceLock},
};

use hoarder_application::sources::Stamp;
use rusqlite::{Connection, OptionalExtension};
use serde_json::{Value, json};
use url::Url;

use super::{EDITOR_DATABASE, reader::Reader, secrets::without_secrets};
use crate::{
    locked,
    sources::{
        containers::{
            Heading, Record, Result, Snapshot,
            database::{self, Rows, Tables, Versions, gone},
            stamp_of,
        },
        jsonl::{Object, absolute_paths, lossy},
        places::{children, read_settings},
        replay::Dialect,
    },
};

pub const TABLE: &str = "cursorDiskKV";
const CHAT_FIELDS: &str =
    "composerId name createdAt lastUpdatedAt modelConfig subagentInfo unifiedMode";
/// The chats that have a message. Their rows are replaced, and so get a new `rowid`, at each write.
const CHATS: &str =
    "FROM (SELECT rowid, substr(key, 14) AS id, CAST(value AS TEXT) AS json FROM cursorDiskKV
    WHERE key > 'composerData:' AND key < 'composerData;') WHERE instr(json, '\"bubbleId\"')";

pub struct Chats {
    /// The folder of the databases that the editor keeps for each workspace.
    workspaces: Option<PathBuf>,
    /// The working folder of each chat that one of those lists.
    folders: OnceLock<HashMap<String, String>>,
}

impl Chats {
    pub fn at(database: &Path) -> Self {
        Self {
            workspaces: database.parent().map(|global| global.with_file_name("workspaceStorage")),
            folders: OnceLock::new(),
        }
    }

    fn folder_of(&self, database: &Connection, id: &str, chat: &Object<'_>) -> Option<String> {
        let named = |record: &Object<'_>| {
            record.object("workspaceIdentifier").object("uri").string("fsPath")
        };
        let in_header = || {
            let header = database::row(
                database,
                "SELECT value FROM composerHeaders WHERE composerId = ?",
                id,
                "value",
            )
            .ok()??;
            named(&Object::parse(header.get("value")?)?)
        };
        let listed = || {
            self.folders.get_or_init(|| {
                self.workspaces
                    .iter()
                    .flat_map(|all| children(all))
                    .filter_map(|it| chats_of(&it))
                    .flatten()
                    .collect()
            })
        };
        named(chat).or_else(in_header).or_else(|| listed().get(id).cloned())
    }
}

impl Tables for Chats {
    fn versions(&self, database: &Connection, versions: &mut Versions) -> Result<()> {
        let time = "CASE WHEN json_valid(json) THEN coalesce(json ->> 'lastUpdatedAt', json ->> 'createdAt') END";
        versions.add(
            database,
            Rows::Whole,
            &format!("SELECT id, {time}, rowid, length(json) {CHATS}"),
        )?;
        let bubbles = "SELECT substr(key, 10, instr(substr(key, 10), ':') - 1), 0, rowid, octet_length(value) FROM cursorDiskKV
            WHERE key > 'bubbleId:' AND key < 'bubbleId;'";
        versions.add(database, Rows::Other, bubbles)
    }

    fn bytes(&self, database: &Connection, id: &str) -> Result<u64> {
        let rows = "cursorDiskKV WHERE key = 'composerData:' || ?1
            OR (key > 'bubbleId:' || ?1 || ':' AND key < 'bubbleId:' || ?1 || ';')";
        database::bytes_in(database, "value", rows, [id])
    }

    fn snapshot(&self, database: &Connection, id: &str) -> Result<Snapshot> {
        let json =
            without_secrets(&value(database, &format!("composerData:{id}"))?.ok_or_else(gone)?)?
                .to_string();
        let chat = Object::parse(&json).unwrap_or_default();
        let heading = Heading::new(
            Reader::SOURCE,
            id,
            self.folder_of(database, id, &chat),
            chat.any_time("createdAt"),
        );
        let heading = heading.below(chat.object("subagentInfo").name("parentComposerId"));
        let mut snapshot = Snapshot::new(
            heading,
            chat.any_time("lastUpdatedAt"),
            Record::parse(&json)?.only(CHAT_FIELDS),
        );
        snapshot.title = chat.name("name");
        let mut add = |bubble: Value| {
            snapshot.heading.cwd = snapshot
                .heading
                .cwd
                .take()
                .or(bubble["workspaceProjectDir"].as_str().map(Into::into));
            let at = bubble["createdAt"].as_str().and_then(|time| time.parse().ok());
            snapshot.push(bubble["bubbleId"].as_str().unwrap_or_default(), at, &bubble.to_string())
        };
        // An older chat holds its messages itself.
        chat.get::<Vec<Value>>("conversation").into_iter().flatten().try_for_each(&mut add)?;
        for bubble in chat
            .list("fullConversationHeadersOnly")
            .iter()
            .filter_map(|header| header.string("bubbleId"))
        {
            if let Some(json) = value(database, &format!("bubbleId:{id}:{bubble}"))? {
                // A record that cannot be searched for keys is not archived, and is reported as unread.
                add(without_secrets(&json).unwrap_or_else(|_| json!({ "bubbleId": bubble })))?;
            }
        }
        snapshot.heading.cwd =
            snapshot.heading.cwd.take().or_else(|| folder_of_files(&snapshot.messages));
        Ok(snapshot)
    }
}

/// For a chat that names no folder, the repository of the first file that it names, or that file's
/// own folder. An opt-out has to cover such a chat too.
fn folder_of_files(messages: &[(String, String)]) -> Option<String> {
    let first = messages.iter().find_map(|(_, json)| {
        let arguments =
            Object::parse(json)?.object("toolFormerData").string("rawArgs").unwrap_or_default();
        absolute_paths(&arguments).chain(absolute_paths(json)).next()
    })?;
    let first = Path::new(&first);
    let root = first.ancestors().find(|folder| folder.join(".git").exists());
    let own =
        || if first.is_dir() || first.extension().is_none() { Some(first) } else { first.parent() };
    root.or_else(own)?.to_str().map(Into::into)
}

fn value(database: &Connection, key: &str) -> Result<Option<String>> {
    let mut query =
        database.prepare_cached("SELECT CAST(value AS BLOB) FROM cursorDiskKV WHERE key = ?")?;
    let bytes: Option<Vec<u8>> = query.query_row([key], |row| row.get(0)).optional()?.flatten();
    Ok(bytes.map(|bytes| lossy(&bytes).into_owned()))
}

/// The ids of a workspace's chats, each with the workspace's folder.
fn chats_of(workspace: &Path) -> Option<Vec<(String, String)>> {
    let url =
        Url::parse(read_settings(&workspace.join("workspace.json"))?["folder"].as_str()?).ok()?;
    let folder = url.to_file_path().ok()?.into_os_string().into_string().ok()?;
    let query = |database: &Connection| {
        database::row(
            database,
            "SELECT value FROM ItemTable WHERE key = ?",
            "composer.composerData",
            "value",
        )
    };
    let row = database::read(&workspace.join(EDITOR_DATABASE), query).ok()??;
    let all = Object::parse(row.get("value")?)?.list("allComposers");
    Some(all.iter().filter_map(|chat| Some((chat.string("composerId")?, folder.clone()))).collect())
}

/// The ids of the chats in a database, which are read again when it changes.
#[derive(Default)]
pub struct Ids(Mutex<(Option<Stamp>, HashSet<String>)>);

impl Ids {
    pub fn contains(&self, path: &Path, id: &str) -> bool {
        let (stamp, mut known) = (stamp_of(&database::files(path)), locked(&self.0));
        if stamp != known.0 {
            let query = |database: &Connection| {
                Ok(database
                    .prepare(&format!("SELECT id {CHATS}"))?
                    .query_map([], |row| row.get(0))?
                    .collect::<rusqlite::Result<_>>()?)
            };
            *known = (stamp, database::read(path, query).unwrap_or_default());
        }
        known.1.contains(id)
    }
}
