//! A scratch home with Pi's folders, and made-up sessions to put in it.
#![allow(dead_code, reason = "each test binary uses its own part")]

use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};
use session_hoarder::{Builder, Environment, Hoarder, Import, ImportOptions};
use tempfile::TempDir;

pub const START: &str = "2026-03-01T10:00:00.000Z";

pub struct World {
    _scratch: TempDir,
    /// The real path of the scratch folder.
    pub home: PathBuf,
}

impl World {
    pub fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let world = Self { home: scratch.path().canonicalize().unwrap(), _scratch: scratch };
        for folder in [world.agent(), world.temp(), world.project()] {
            fs::create_dir_all(folder).unwrap();
        }
        world
    }

    pub fn agent(&self) -> PathBuf {
        self.home.join(".pi/agent")
    }

    pub fn archive(&self) -> PathBuf {
        self.agent().join("session-hoarder")
    }

    /// Where this world's Pi puts its spill files.
    pub fn temp(&self) -> PathBuf {
        self.home.join("temp")
    }

    /// The working folder of the sessions that [`World::session`] makes.
    pub fn project(&self) -> PathBuf {
        self.home.join("widget")
    }

    pub fn environment(&self) -> Environment {
        let (home, temp_dir) = (Some(self.home.clone()), self.temp());
        Environment { home, temp_dir, ..Environment::at(self.agent()) }
    }

    pub fn builder(&self) -> Builder {
        Hoarder::builder(self.environment())
    }

    /// A new handle, as after a restart.
    pub fn hoarder(&self) -> Hoarder {
        self.builder().open().unwrap()
    }

    /// The path that Pi gives a session begun in `cwd`.
    pub fn path_in(&self, cwd: &Path, id: &str) -> PathBuf {
        let folder = format!("-{}--", cwd.to_str().unwrap().replace('/', "-"));
        let name = format!("{}_{id}.jsonl", START.replace([':', '.'], "-"));
        self.agent().join("sessions").join(folder).join(name)
    }

    /// Writes a session with a header and one prompt, in [`World::project`].
    pub fn session(&self, id: &str) -> PathBuf {
        self.session_in(&self.project(), id)
    }

    pub fn session_in(&self, cwd: &Path, id: &str) -> PathBuf {
        let path = self.path_in(cwd, id);
        write(&path, header(id, cwd) + &prompt("first"));
        path
    }

    /// Writes a spill file, named by `number`.
    pub fn spill(&self, number: u64, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.temp().join(format!("pi-bash-{number:016x}.log"));
        write(&path, bytes);
        path
    }

    /// Imports Pi's folders, and expects no failure.
    pub async fn import(&self) -> Import {
        let import = self.hoarder().import(ImportOptions::default()).await.unwrap();
        assert!(import.failures.is_empty(), "{:?}", import.failures);
        import
    }

    pub async fn cat(&self, session: &str, revision: Option<u32>) -> Vec<u8> {
        self.hoarder().cat(session, revision, Vec::new()).await.unwrap().0
    }

    pub async fn assert_sound(&self) {
        let verification = self.hoarder().verify().await.unwrap();
        assert!(verification.is_sound(), "{verification:?}");
    }
}

pub fn write(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

pub fn append(path: &Path, bytes: impl AsRef<[u8]>) {
    File::options()
        .append(true)
        .create(true)
        .open(path)
        .unwrap()
        .write_all(bytes.as_ref())
        .unwrap();
}

pub fn read(path: &Path) -> Vec<u8> {
    fs::read(path).unwrap()
}

pub fn header(id: &str, cwd: &Path) -> String {
    format!(
        "{}\n",
        json!({ "type": "session", "version": 3, "id": id, "timestamp": START, "cwd": cwd })
    )
}

pub fn entry(id: &str, message: &Value) -> String {
    let entry = json!({ "type": "message", "id": id, "parentId": null, "timestamp": START, "message": message });
    format!("{entry}\n")
}

/// A line with a user's message, whose entry id follows from its text.
pub fn prompt(text: &str) -> String {
    let id = format!("{:.8}", session_hoarder::Digest::of(text));
    entry(&id, &json!({ "role": "user", "content": text }))
}

/// A line with the result of a bash call whose full output is at `spill`.
pub fn bash_result(id: &str, spill: &Path) -> String {
    let details = json!({ "fullOutputPath": spill });
    entry(
        id,
        &json!({ "role": "toolResult", "toolName": "bash", "content": [], "details": details }),
    )
}
