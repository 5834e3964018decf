//! A session file that one worker writes as an agent would, and all that it has ever held.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::Write,
    os::unix::fs::{FileExt, MetadataExt},
    path::PathBuf,
};

use fastrand::Rng;
use serde_json::{Value, json};
use session_hoarder::Digest;

use crate::machine::Machine;

pub const WORDS: [&str; 8] =
    ["otter", "badger", "heron", "marten", "plover", "newt", "vole", "src/lib.rs"];
const START: &str = "2026-03-01T10:00:00.000Z";
/// The first prompt has one letter after this, which is edited in place.
const DRAFT: &str = "draft ";

/// The digests of sidecars, by file name.
pub type Sidecars = BTreeMap<String, Digest>;

pub struct Session<'a> {
    pub machine: &'a Machine,
    pub id: String,
    pub path: PathBuf,
    pub text: String,
    pub sidecars: Sidecars,
    /// The id of the last whole entry, which is also a word of its text.
    pub leaf: String,
    /// What the file held before each change that was no append.
    earlier: Vec<String>,
    /// The id of a torn last entry, and the rest of its line.
    torn: Option<(String, String)>,
    stamp: [i64; 3],
}

impl<'a> Session<'a> {
    pub fn new(machine: &'a Machine, id: String, rng: &mut Rng) -> Self {
        let mut session = Self::unwritten(machine, id, None);
        session.start_over(rng);
        session
    }

    /// A new session that begins with this one's entries.
    pub fn fork(&self, id: String, rng: &mut Rng) -> Self {
        let mut fork = Self::unwritten(self.machine, id, Some(self));
        fork.sidecars.clone_from(&self.sidecars);
        fork.continuing(self, rng)
    }

    /// This session as it goes on in a copy on another machine, which lacks its temp files.
    pub fn carried_to(&self, machine: &'a Machine, rng: &mut Rng) -> Self {
        let header = self.header().to_owned();
        Self { text: header, ..Self::unwritten(machine, self.id.clone(), None) }
            .continuing(self, rng)
    }

    /// Changes the file in one of the ways that agents do.
    pub fn change(&mut self, rng: &mut Rng) {
        self.assert_untouched();
        match (self.torn.take(), rng.u8(..20)) {
            // The agent died in the middle of that line.
            (Some(_), 0..5) => self.append("\n"),
            (Some((id, rest)), _) => {
                self.leaf = id;
                self.append(&rest);
            }
            (None, 0..2) => self.start_over(rng),
            (None, 2) => self.edit_in_place(),
            (None, 3..6) => {
                let leaf = self.leaf.clone();
                let mut line = self.prompt("", rng);
                let rest = line.split_off(rng.usize(1..line.len() - 1));
                self.torn = Some((std::mem::replace(&mut self.leaf, leaf), rest));
                self.append(&line);
            }
            (None, 6..10) => {
                let line = self.command_with_sidecar(rng);
                self.append(&line);
            }
            (None, _) => {
                let lines = self.prompt("", rng) + &self.answer(rng);
                self.append(&lines);
            }
        }
    }

    /// Whether the file has ever begun with these bytes.
    pub fn has_held(&self, bytes: usize, digest: Digest) -> bool {
        let texts = self.earlier.iter().chain([&self.text]);
        texts.filter_map(|text| text.get(..bytes)).any(|start| Digest::of(start) == digest)
    }

    pub fn assert_untouched(&self) {
        let same = fs::read_to_string(&self.path).unwrap() == self.text;
        assert!(same && self.stamp == self.stat(), "{} was changed", self.path.display());
    }

    fn unwritten(machine: &'a Machine, id: String, parent: Option<&Self>) -> Self {
        let name = format!("agent/sessions/--gone-widget--/2026-03-01T10-00-00-000Z_{id}.jsonl");
        let mut header = json!({ "type": "session", "version": 3, "id": id, "timestamp": START, "cwd": "/gone/widget" });
        if let Some(parent) = parent {
            header["parentSession"] = json!(parent.path);
        }
        let (path, text) = (machine.world.path(name), format!("{header}\n"));
        let (sidecars, leaf, earlier, torn, stamp) = Default::default();
        Self { machine, id, path, text, sidecars, leaf, earlier, torn, stamp }
    }

    fn continuing(mut self, other: &Self, rng: &mut Rng) -> Self {
        self.leaf.clone_from(&other.leaf);
        self.text += &other.text[other.header().len()..=other.text.rfind('\n').unwrap()];
        let line = self.prompt("", rng);
        self.replace(self.text.clone() + &line);
        self
    }

    fn header(&self) -> &str {
        self.text.split_inclusive('\n').next().unwrap()
    }

    fn start_over(&mut self, rng: &mut Rng) {
        (self.leaf, self.sidecars) = Default::default();
        let entries = self.prompt(&format!("{DRAFT}a"), rng) + &self.answer(rng);
        self.replace(self.header().to_owned() + &entries);
    }

    fn replace(&mut self, text: String) {
        fs::create_dir_all(self.path.parent().unwrap()).unwrap();
        fs::rename(self.machine.world.write(format!("home/{}", self.id), &text), &self.path)
            .unwrap();
        self.earlier.push(std::mem::replace(&mut self.text, text));
        self.stamp = self.stat();
    }

    /// Keeps the size and the inode.
    fn edit_in_place(&mut self) {
        self.earlier.push(self.text.clone());
        let at = self.text.find(DRAFT).unwrap() + DRAFT.len();
        let letter = b'a' + (self.text.as_bytes()[at] - b'a' + 1) % 26;
        self.text.replace_range(at..=at, &char::from(letter).to_string());
        let file = File::options().write(true).open(&self.path).unwrap();
        file.write_all_at(&[letter], at as u64).unwrap();
        self.stamp = self.stat();
    }

    fn append(&mut self, text: &str) {
        let mut file = File::options().append(true).open(&self.path).unwrap();
        file.write_all(text.as_bytes()).unwrap();
        self.text += text;
        self.stamp = self.stat();
    }

    fn stat(&self) -> [i64; 3] {
        let metadata = self.path.metadata().unwrap();
        [metadata.ino().cast_signed(), metadata.ctime(), metadata.ctime_nsec()]
    }

    fn prompt(&mut self, start: &str, rng: &mut Rng) -> String {
        self.entry(json!({ "role": "user" }), &format!("{start} {}", words(rng, 30)), rng)
    }

    fn answer(&mut self, rng: &mut Rng) -> String {
        let usage =
            json!({ "input": rng.u16(..), "output": rng.u8(..), "cost": { "total": 0.25 } });
        let call = json!({ "type": "toolCall", "id": "c", "name": "read", "arguments": { "path": WORDS[7] } });
        let message = json!({ "role": "assistant", "provider": "p", "model": "m", "usage": usage, "content": [call] });
        self.entry(message, &words(rng, 200), rng)
    }

    fn command_with_sidecar(&mut self, rng: &mut Rng) -> String {
        let (name, output) = (format!("pi-bash-{:016x}.log", rng.u64(..)), words(rng, 3000));
        let details =
            json!({ "fullOutputPath": self.machine.world.write(format!("tmp/{name}"), &output) });
        self.sidecars.insert(name, Digest::of(output));
        let message = json!({ "role": "toolResult", "toolName": "bash", "details": details });
        self.entry(message, &words(rng, 50), rng)
    }

    /// The line of the entry that follows the leaf, and becomes it.
    fn entry(&mut self, mut message: Value, text: &str, rng: &mut Rng) -> String {
        let id = format!("e{:015}", rng.u64(..1 << 48));
        let parent =
            Some(std::mem::replace(&mut self.leaf, id.clone())).filter(|it| !it.is_empty());
        let mut content = vec![json!({ "type": "text", "text": format!("{text} {id}") })];
        content.extend(message["content"].as_array().into_iter().flatten().cloned());
        message["content"] = content.into();
        let entry = json!({ "type": "message", "id": id, "parentId": parent, "timestamp": START, "message": message });
        format!("{entry}\n")
    }
}

/// Numbers, and a few words to search for.
fn words(rng: &mut Rng, at_most: usize) -> String {
    let count = rng.usize(1..=at_most);
    let word =
        |_| WORDS.get(rng.usize(..64)).map_or_else(|| rng.u16(..).to_string(), |it| (*it).into());
    (0..count).map(word).collect::<Vec<_>>().join(" ")
}
