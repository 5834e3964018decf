//! Small sessions with fixed bytes and times, so that snapshots can show their digests.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    time::{Duration, UNIX_EPOCH},
};

use jiff::Timestamp;
use serde_json::json;

use crate::world::World;

pub const ARCHIVE: &str = "agent/session-hoarder";
pub const SETTINGS: &str = "agent/session-hoarder.json";
pub const SIDECAR: &str = "pi-bash-0123456789abcdef.log";

/// Where Pi keeps the session with this id.
pub fn file(id: &str) -> String {
    format!("agent/sessions/--projects-widget--/{id}.jsonl")
}

/// A session of the project `/projects/widget`, with a message for each text.
pub fn session(id: &str, texts: &[&str]) -> String {
    session_in(Path::new("/projects/widget"), id, texts)
}

pub fn session_in(cwd: &Path, id: &str, texts: &[&str]) -> String {
    let timestamp = "2026-03-01T09:00:00.000Z";
    let header =
        json!({ "type": "session", "version": 3, "id": id, "timestamp": timestamp, "cwd": cwd });
    let message =
        |text| json!({ "type": "message", "message": { "role": "user", "content": text } });
    [header].into_iter().chain(texts.iter().map(message)).map(|it| format!("{it}\n")).collect()
}

impl World {
    /// Writes a file that was last written at noon on `day`.
    pub fn write_on(&self, day: &str, name: &str, text: &str) {
        let noon: Timestamp = format!("{day}T12:00:00Z").parse().unwrap();
        let file = File::options().write(true).open(self.write(name, text)).unwrap();
        file.set_modified(UNIX_EPOCH + Duration::from_secs(noon.as_second().cast_unsigned()))
            .unwrap();
    }

    /// Writes a session where Pi keeps it, and gives its text.
    pub fn add(&self, id: &str, texts: &[&str]) -> String {
        let text = session(id, texts);
        self.write_on("2026-03-01", &file(id), &text);
        text
    }

    /// Writes a session and imports it, and gives its text.
    pub fn archive(&self, id: &str, texts: &[&str]) -> String {
        let text = self.add(id, texts);
        self.json(&["import"]);
        text
    }

    /// Writes a session whose `!` command left its full output in `tmp/`.
    pub fn add_with_sidecar(&self, id: &str, output: &str) {
        let path = self.write(format!("tmp/{SIDECAR}"), output);
        let message = json!({ "role": "bashExecution", "fullOutputPath": path });
        let entry = json!({ "type": "message", "id": "e1", "message": message });
        self.write(file(id), format!("{}{entry}\n", session(id, &[])));
    }

    pub fn remove(&self, name: impl AsRef<Path>) {
        fs::remove_file(self.path(name)).unwrap();
    }

    /// The catalog of a session, from the archive's folder.
    pub fn catalog(&self, id: &str) -> String {
        let sessions = self.hoarder(&["sessions", "--json"]).json();
        let session = sessions.as_array().unwrap().iter().find(|it| it["id"] == id).unwrap();
        format!("catalog/{}/{id}.json", session["repositoryId"].as_str().unwrap())
    }

    /// The object that holds one segment of a session's last revision.
    pub fn object(&self, id: &str, segment: usize) -> PathBuf {
        let catalog = self.read(format!("{ARCHIVE}/{}", self.catalog(id)));
        let catalog: serde_json::Value = serde_json::from_str(&catalog).unwrap();
        let digest = catalog["sessionObject"]["segments"][segment]["digest"].as_str().unwrap();
        self.path(format!("{ARCHIVE}/objects/sha256/{digest}.gz"))
    }
}

/// One field of each object in a list.
pub fn column(list: &serde_json::Value, key: &str) -> serde_json::Value {
    list.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}
