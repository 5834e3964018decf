//! Short ways to fill memory and to ask it.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use session_hoarder::{Held, Learning, MemoryKind, Recall, Recalled, Remember};

use crate::{
    script::{time, tree, user, with},
    support::{World, header, write},
};

pub const PNPM: &str = "Always use pnpm for installing packages.";
pub const NO_PNPM: &str = "Never use pnpm for installing packages.";
pub const LOCKFILE: &str = "Never edit the generated lockfile by hand.";

/// A prompt that was written so many seconds after the start.
pub fn said_at(seconds: usize, text: &str) -> Value {
    with(user(text), json!({ "timestamp": time(seconds) }))
}

pub fn hiding(entry: &str) -> Value {
    json!({ "type": "context_edit", "targetId": entry, "replacement": null })
}

pub fn texts(found: &[Recalled]) -> Vec<&str> {
    found.iter().map(|it| it.memory.said.text.as_str()).collect()
}

impl World {
    pub fn script_in(&self, cwd: &Path, id: &str, entries: &[Value]) -> PathBuf {
        let path = self.path_in(cwd, id);
        write(&path, header(id, cwd) + &tree(entries).concat());
        path
    }

    /// Writes a fork of the session in `parent`, with these entries.
    pub fn fork(&self, parent: &Path, id: &str, entries: &[Value]) -> PathBuf {
        let fields = json!({ "version": 3, "parentSession": parent, "timestamp": time(500) });
        self.headed(id, fields, &tree(entries))
    }

    /// Imports, and learns from every session.
    pub async fn learn(&self) -> Learning {
        self.import().await;
        let learning = self.hoarder().learn_all().await.unwrap();
        assert!(learning.failures.is_empty(), "{learning:?}");
        learning
    }

    pub async fn note(&self, text: &str) -> Held {
        self.note_in(&self.project(), MemoryKind::Fact, text).await
    }

    pub async fn note_in(&self, project: &Path, kind: MemoryKind, text: &str) -> Held {
        let note = Remember { text: text.into(), kind, project: project.into() };
        self.hoarder().remember(note).await.unwrap()
    }

    pub async fn recall_in(&self, project: &Path, query: &str) -> Vec<Recalled> {
        let recall = Recall { project: Some(project.into()), ..Recall::of(query) };
        self.hoarder().recall(recall).await.unwrap().memories
    }

    pub async fn recall(&self, query: &str) -> Vec<Recalled> {
        self.recall_in(&self.project(), query).await
    }

    pub async fn recalled(&self, query: &str) -> Vec<String> {
        texts(&self.recall(query).await).into_iter().map(Into::into).collect()
    }

    pub async fn hash(&self, query: &str) -> String {
        self.recall(query).await[0].memory.said.hash.to_string()
    }
}
