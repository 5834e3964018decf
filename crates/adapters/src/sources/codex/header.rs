//! Tells a rollout from other files by its first line.

use std::io::{self, BufRead};

use hoarder_application::sources::{Base, Header, Recognition};
use hoarder_domain::{Repository, conversation::Opening};

use crate::sources::jsonl::{NO_ID, Object, first_of, folder};

/// How a line begins.
pub const START: &str = r#"{"timestamp":"#;

pub fn recognise(file: &mut dyn BufRead) -> io::Result<Recognition> {
    first_of(file, START, |object| {
        let line = Object::parse(object)?;
        Some(match (Meta::of(&line), &*line.kind()) {
            (Some(Meta { id, opening: Opening { cwd, started_at, parent, .. }, base, .. }), _) => {
                Recognition::Session(Header {
                    id,
                    cwd,
                    started_at,
                    forked: parent.is_some(),
                    base,
                    is_log: false,
                })
            }
            (None, "session_meta") => Recognition::Foreign(NO_ID),
            // The rollout's working folder is unknown, and its project may have opted out.
            (None, "response_item" | "event_msg" | "turn_context" | "compacted") => {
                Recognition::Foreign("it is a Codex rollout that has lost its header")
            }
            _ => Recognition::Foreign("its first entry is not the header of a Codex rollout"),
        })
    })
}

/// A rollout's header.
pub struct Meta {
    pub id: String,
    pub opening: Opening,
    /// Who serves its models.
    pub provider: Option<String>,
    /// It starts with a copy of its parent's lines.
    pub copies: bool,
    /// The rollout that holds its earlier turns.
    pub base: Option<Base>,
}

impl Meta {
    pub fn of(line: &Object<'_>) -> Option<Self> {
        match &*line.kind() {
            "session_meta" => Self::from_fields(&line.object("payload")),
            // The first format has the same fields with nothing around them.
            "" if line.has("instructions") && line.has("timestamp") => Self::from_fields(line),
            _ => None,
        }
    }

    fn from_fields(meta: &Object<'_>) -> Option<Self> {
        let (source, git) = (meta.object("source"), meta.object("git"));
        let spawn = source.object("subagent").object("thread_spawn");
        let parent = meta.name("parent_thread_id").or(spawn.name("parent_thread_id"));
        let (forked_from, cwd) = (meta.name("forked_from_id"), meta.text("cwd").map(folder));
        let remote =
            |url: String| Repository::with_origin(&url, cwd.as_deref().unwrap_or_default());
        let is_hash = |hash: &String| hash.bytes().all(|byte| byte.is_ascii_hexdigit());
        let opening = Opening {
            started_at: meta.time("timestamp"),
            parent: parent.or(forked_from.clone()),
            // Codex also starts threads for its own work, such as merging memories.
            subagent: source.has("subagent") || source.has("internal"),
            remote: git.name("repository_url").map(remote),
            branch: git.name("branch"),
            commit: git.name("commit_hash").filter(is_hash),
            cwd,
            ..Opening::default()
        };
        // Despite its name, `thread_id` is the id of a rollout.
        let base = meta.object("history_base");
        let base = base.name("thread_id").zip(base.count("end_byte_offset"));
        Some(Self {
            copies: forked_from.is_some() && base.is_none(),
            base: base.map(|(file_id, bytes)| Base { file_id, bytes }),
            id: meta.name("id")?,
            opening,
            provider: meta.name("model_provider"),
        })
    }
}
