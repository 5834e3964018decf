//! A Git repository with a clock, in which people and agents work.

use std::{cell::Cell, path::PathBuf};

use jiff::Timestamp;
use serde_json::Value;

use crate::world::{HOARDER, Ran, World};

/// The repository's first checkout.
pub const MAIN: &str = "widget";

pub struct Repository {
    pub world: World,
    seconds: Cell<i64>,
}

impl Repository {
    pub fn new() -> Self {
        let repository = Self { world: World::new(), seconds: Cell::new(1_772_355_600) };
        repository.world.write("widget/README.md", "# Widget\n");
        repository.git("init -b main");
        repository.git("remote add origin https://example.com/acme/widget.git");
        repository.commit("Start");
        repository.world.hoarder(&["config", "sources", "enable", "claude", "codex"]).exits(0);
        repository
    }

    /// A minute later than the last time.
    pub fn now(&self) -> Timestamp {
        self.seconds.set(self.seconds.get() + 60);
        Timestamp::from_second(self.seconds.get()).unwrap()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.world.path(MAIN).join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        self.world.write(self.path(name), text);
    }

    #[track_caller]
    pub fn git(&self, words: &str) -> String {
        self.git_in(MAIN, &Vec::from_iter(words.split(' ')))
    }

    #[track_caller]
    pub fn git_in(&self, folder: &str, args: &[&str]) -> String {
        let (mut command, now) = (self.world.command("git", args), self.now().to_string());
        for who in ["AUTHOR", "COMMITTER"] {
            let values = [("NAME", "Test"), ("EMAIL", "test@example.com"), ("DATE", &now)];
            command.envs(values.map(|(name, value)| (format!("GIT_{who}_{name}"), value)));
        }
        let ran = self.world.run(command.current_dir(self.world.path(folder))).exits(0);
        String::from_utf8(ran.output.stdout).unwrap().trim().into()
    }

    /// Commits everything, and gives the hash.
    pub fn commit(&self, subject: &str) -> String {
        self.git("add -A");
        self.git_in(MAIN, &["commit", "-m", subject]);
        self.git("rev-parse HEAD")
    }

    pub fn blame(&self, args: &[&str]) -> Ran {
        let mut command = self.world.command(HOARDER, &[&["blame"], args].concat());
        self.world.run(command.current_dir(self.world.path(MAIN)))
    }

    #[track_caller]
    pub fn report(&self, target: &str) -> Vec<Value> {
        serde_json::from_value(self.blame(&[target, "--json"]).json()).unwrap()
    }

    /// Such as `2 wrote high, 1 read high`, with each session's number.
    #[track_caller]
    pub fn verdicts(&self, target: &str) -> String {
        let verdict = |row: &Value| {
            let text = |key: &str| row[key].as_str().unwrap().to_owned();
            format!("{} {} {}", number(row), text("kind"), text("confidence"))
        };
        Vec::from_iter(self.report(target).iter().map(verdict)).join(", ")
    }
}

pub fn number(row: &Value) -> usize {
    row["sessionId"].as_str().unwrap()[..8].parse().unwrap()
}
