//! A made-up conversation, which each form writes in its own way.

use std::path::PathBuf;

use serde_json::Value;
use session_hoarder::Time;

use crate::support::World;

/// The login token or key that the forms plant wherever their agents keep one.
pub const SECRET: &str = "planted7qzxwvkjq";
pub const ID: &str = "0a1b2c3d-1111-4222-8333-444455556666";
pub const CHILD: &str = "9f8e7d6c-1111-4222-8333-444455556666";
/// The start of every chat, in seconds.
pub const BEGUN: i64 = 1_772_359_200;

#[derive(Clone)]
pub struct Chat {
    pub cwd: PathBuf,
    pub turns: Vec<Turn>,
    /// Records in the agent's own format, which follow the turns.
    pub more: Vec<Value>,
    /// It is a subagent of the usual chat.
    pub is_child: bool,
    pub begun: i64,
    pub updated: i64,
}

/// A prompt, and a reply that runs a failing command and edits a file. It takes 100 tokens of fresh
/// input and 40 of cached input, gives 10, and costs $0.25.
#[derive(Clone)]
pub struct Turn {
    pub n: i64,
    pub at: i64,
    pub prompt: String,
    pub reply: String,
    pub output: String,
    pub file: String,
}

impl World {
    /// A chat with the turns of these numbers.
    pub fn chat(&self, numbers: &[i64]) -> Chat {
        let turn = |&n: &i64| Turn {
            n,
            at: BEGUN + 60 * n,
            prompt: format!("Please repair the quokka{n} parser"),
            reply: format!("The cause is walrus{n}"),
            output: format!("error: lemur{n} is missing"),
            file: format!("part{n}.rs"),
        };
        let turns: Vec<_> = numbers.iter().map(turn).collect();
        let updated = turns.last().map_or(BEGUN, |turn| turn.at) + 30;
        Chat { cwd: self.project(), turns, more: vec![], is_child: false, begun: BEGUN, updated }
    }
}

impl Chat {
    pub fn id(&self) -> &'static str {
        if self.is_child { CHILD } else { ID }
    }

    pub fn with(self, more: impl IntoIterator<Item = Value>) -> Self {
        Self { more: more.into_iter().collect(), ..self }
    }

    /// The records of each turn, and then the further ones.
    pub fn records<const N: usize>(&self, of: impl Fn(&Turn) -> [Value; N]) -> Vec<Value> {
        self.turns.iter().flat_map(of).chain(self.more.clone()).collect()
    }
}

impl Turn {
    pub fn id(&self, letter: &str) -> String {
        format!("{}{letter}", self.n)
    }

    pub fn iso(&self, later: i64) -> String {
        iso(self.at + later)
    }

    pub fn millis(&self, later: i64) -> i64 {
        (self.at + later) * 1000
    }
}

pub fn iso(seconds: i64) -> String {
    Time::from_millis(seconds * 1000).to_string()
}
