//! Memories and summaries.

use super::*;
use crate::{Digest, Held, MemoryKind, Provider, Speaker, Time};

reports! {
    struct Learning(learning: &crate::Learning) {
        sessions: usize = learning.sessions,
        memories: usize = learning.memories,
        /// How many of the memories had not been learned before.
        new: usize = learning.new,
        skipped: usize = learning.skipped,
        failures: Vec<SessionMessage> = session_failures(&learning.failures),
    } node {
        /// The same as `new`.
        added: usize = learning.new,
    }

    struct Memory(memory: &Held) {
        hash: Digest = memory.said.hash,
        r#type: MemoryKind = memory.said.kind,
        text: String = memory.said.text.clone(),
        speaker: Speaker = memory.said.speaker,
        note: bool = memory.is_note(),
        /// It is no memory, but a sentence of the user's that recall gives when no memory fits.
        fallback: bool = memory.is_fallback(),
        provider: Option<Provider> = memory.session().map(|session| session.provider.clone()),
        session_id: Option<String> = memory.session().map(|session| session.id.clone()),
        entry_id: Option<String> = memory.said.entry.clone(),
        timestamp: Option<Time> = memory.said.at,
        project: Option<String> = memory.source.project.clone(),
    } node {
        /// The same as `type`.
        kind: &'static str = memory.said.kind.name(),
    }

    struct Recalled(recalled: &crate::Recalled) {
        #[serde(flatten)]
        memory: Memory = Memory::of(&recalled.memory),
        current: bool = recalled.reversed_by.is_none(),
        reversed_by: Option<Digest> = recalled.reversed_by.as_ref().map(|later| later.said.hash),
        repeats: Vec<Repeat> = each(&recalled.repeats, Repeat::of),
    }

    struct Repeat(memory: &Held) {
        hash: Digest = memory.said.hash,
        session_id: Option<String> = memory.session().map(|session| session.id.clone()),
        entry_id: Option<String> = memory.said.entry.clone(),
        timestamp: Option<Time> = memory.said.at,
    }

    struct Forgetting(forgetting: &crate::Forgetting) {
        /// The memories that got a tombstone.
        hashes: Vec<Digest> = forgetting.hashes.clone(),
        session_id: Option<String> = forgetting.session.as_ref().map(|session| session.id.clone()),
        kept: usize = forgetting.kept,
    } node {
        /// What happened, in words.
        text: String = forgetting.to_string(),
    }

    struct MemoryStatus(status: &crate::MemoryStatus) {
        memories: usize = status.memories,
        #[schemars(with = "std::collections::BTreeMap<String, usize>")]
        by_type: Map<String, Value> =
            status.by_kind.iter().map(|&(kind, count)| (kind.name().into(), count.into())).collect(),
        in_project: Option<usize> = status.in_project,
        notes: usize = status.notes,
        forgotten: usize = status.forgotten,
        sessions: usize = status.sessions,
        learned: usize = status.learned,
        behind: usize = status.behind,
        indexing: bool = status.indexing,
        unread: Vec<SessionMessage> =
            each(&status.unread, |(key, why)| SessionMessage::of(key, why.clone())),
        damaged: Vec<String> = texts(&status.damaged),
    } node {
        /// The status in words. Each line is a label and its text.
        lines: Vec<Vec<String>> = each(status.lines(), |(label, text)| vec![label.into(), text]),
        /// What cannot be read.
        faults: Vec<String> =
            [each(&status.unread, |(_, why)| why.clone()), explained(&status.damaged)].concat(),
    }

    struct Compaction(done: &crate::Compaction) {
        summary: String = done.summary.clone(),
        /// Missing if nothing is kept.
        first_kept_entry_id: Option<String> = done.first_kept.clone(),
        entries: usize = done.entries,
        /// The summary's estimated size.
        tokens: usize = done.tokens,
        tokens_before: usize = done.tokens_before,
    } node {
        /// The same as `firstKeptEntryId`.
        first_kept: Option<String> = done.first_kept.clone(),
    }

    struct Handoff(handoff: &crate::Handoff) {
        /// The brief, in Markdown.
        text: String = handoff.text.clone(),
        /// The folder on this machine in which to go on.
        folder: Option<String> = handoff.folder.as_ref().map(path_text),
        /// The program and arguments that start the chosen agent on the brief.
        command: Option<Vec<String>> = handoff.command.clone(),
    }
}
