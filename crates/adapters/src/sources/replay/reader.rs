//! Reads the lines of a log, or of an agent's own file, through a dialect.

use std::collections::HashSet;

use hoarder_application::sources::Item;
use hoarder_domain::{
    Digest,
    conversation::{Block, Body, Entry, Link, Opening, PARENT_AGENT},
};
use serde::{Deserialize, Serialize};

use super::{
    Dialect, Message,
    branch::Branch,
    message::{Part, key_of},
};
use crate::sources::{
    containers::log::Line,
    jsonl::{EntryReader, Object, Recent},
};

#[derive(Default, Serialize, Deserialize)]
pub struct Reader<D> {
    dialect: D,
    shared: Shared,
}

/// What is remembered in any dialect.
#[derive(Default, Serialize, Deserialize)]
struct Shared {
    branch: Branch,
    opening: Opening,
    title: Option<String>,
    /// The tools whose results are due, by call.
    calls: Recent<String, 256>,
    /// The unknown types that have been reported.
    unknown: Recent<(), 16>,
    /// For each result on the last line that has a file of long output, its id and that file's path.
    #[serde(skip)]
    outputs: Vec<(String, String)>,
}

impl<D: Dialect> Reader<D> {
    pub fn starting_with(dialect: D) -> Self {
        Self { dialect, shared: Shared::default() }
    }

    /// The id and the file's path of each result on a line that has a file of long output.
    pub fn outputs_on(line: &str) -> Vec<(String, String)> {
        let mut reader = Self::default();
        reader.read(line, true, &mut |_| {});
        reader.shared.outputs
    }
}

impl<D: Dialect> EntryReader for Reader<D> {
    const START: &str = D::START;

    fn read(&mut self, raw: &str, is_first: bool, take: &mut dyn FnMut(Item<'_>)) -> bool {
        let Some(object) = Object::parse(raw) else { return false };
        self.shared.outputs.clear();
        let out = &mut Out { shared: &mut self.shared, raw, take, output_name: D::output_name };
        match Line::of(&object) {
            Some(Line::Heading(heading)) => out.open(heading.opening()),
            Some(Line::Session(record)) => {
                self.dialect.session(&Object::parse(record).unwrap_or_default());
            }
            Some(Line::Message(id, record)) => {
                let mut message = Message::new(&id, None);
                match Object::parse(record) {
                    Some(record) => self.dialect.message(&record, &mut message),
                    None => message.unknown("not a JSON object"),
                }
                out.add(message);
            }
            Some(Line::Deleted(ids)) => {
                let keys: HashSet<_> = ids.iter().map(|id| key_of(id)).collect();
                let went_back = out.shared.branch.go_back_over(|key| keys.contains(key));
                out.mark_end(went_back);
            }
            Some(Line::Leaf(id)) => {
                let key = key_of(&id);
                let went = out.shared.branch.knows(&key) && out.shared.branch.go_to(Some(&key));
                out.mark_end(went);
            }
            Some(Line::Title(title)) => out.title(title),
            Some(Line::Folder(cwd)) => out.move_to(cwd),
            None if self.dialect.line(&object, out) => {}
            None if is_first => out.unknown("a line", "none"),
            None => return false,
        }
        true
    }
}

/// Takes what a dialect finds on one line.
pub struct Out<'a> {
    shared: &'a mut Shared,
    raw: &'a str,
    take: &'a mut dyn FnMut(Item<'_>),
    output_name: fn(&str) -> Option<String>,
}

impl Out<'_> {
    pub fn open(&mut self, opening: Opening) {
        self.shared.opening = opening.clone();
        (self.take)(Item::Opening(opening));
    }

    pub fn move_to(&mut self, cwd: String) {
        self.open(Opening { cwd: Some(cwd), ..self.shared.opening.clone() });
    }

    pub fn has_message(&self, id: &str) -> bool {
        self.shared.branch.has_message(&key_of(id))
    }

    /// Gives the entries of a message that are new or have changed.
    pub fn add(&mut self, mut message: Message) {
        if let Some(parent) = message.parent.take().filter(|_| !self.has_message(&message.key)) {
            self.shared.branch.go_to(parent.as_deref().map(key_of).as_deref());
            if message.parts.is_empty() {
                self.shared.branch.add_empty(&message.key);
            }
        }
        message.unknown.iter().for_each(|kind| self.unknown("a message", kind));
        message.parts.into_iter().for_each(|part| self.give(part, &message.salt));
    }

    pub fn title(&mut self, title: String) {
        if self.shared.title.replace(title.clone()).as_ref() != Some(&title) {
            self.aside(Body::Name { name: Some(title) });
        }
    }

    /// Leaves the message `id` and those after it on a branch of their own.
    pub fn rewind_before(&mut self, id: &str) {
        let went_back = self.shared.branch.go_back_before(&key_of(id));
        self.mark_end(went_back);
    }

    /// A session resumes at its last entry, so a branch that has a new end needs an entry there.
    fn mark_end(&mut self, has_moved: bool) {
        if has_moved {
            self.aside(Body::Data { source: Some("a change of branch".into()) });
        }
    }

    fn aside(&mut self, body: Body) {
        let (id, billing) = (self.shared.branch.id_for_aside(), Default::default());
        self.give(Part { id, at: None, body, usage: None, billing, output: None }, "");
    }

    fn unknown(&mut self, what: &str, kind: &str) {
        let kind = format!("{kind:.60}");
        if self.shared.unknown.get(&kind).is_none() {
            let text = format!("{what} of an unknown type ({kind}) is archived, but not read");
            self.shared.unknown.put(kind, ());
            (self.take)(Item::Problem(text));
        }
    }

    fn give(&mut self, Part { id, at, body, usage, billing, output }: Part, salt: &str) {
        let kind =
            if matches!(body, Body::Name { .. }) { "session_info" } else { "message" }.into();
        let (id_is_made, origin, parent) = (false, None, Link::Root);
        let mut entry = Entry { id, id_is_made, origin, parent, kind, at, usage, billing, body };
        entry.origin = Some(origin_of(&entry, salt));
        let Some(parent) = self.shared.branch.add(&entry.id, entry.fingerprint()) else { return };
        entry.parent = parent;
        for (id, call) in entry.calls().filter_map(|call| Some((call.id.clone()?, call))) {
            self.shared.calls.put(id, call.name.clone());
        }
        match &mut entry.body {
            Body::ToolResult { call_id, tool, sidecar, .. } => {
                *tool = call_id.as_deref().and_then(|id| self.shared.calls.take(id));
                *sidecar = output.as_deref().and_then(self.output_name);
                let path = output.filter(|_| sidecar.is_some());
                self.shared.outputs.extend(path.map(|path| (entry.id.clone(), path)));
            }
            Body::Prompt { content } if self.shared.opening.subagent => {
                entry.body = Body::note(PARENT_AGENT, std::mem::take(content));
            }
            _ => {}
        }
        (self.take)(Item::Entry(entry, self.raw));
    }
}

/// A fork's copy has the entry's time and text, but often another id. An entry with no time has
/// only its id and the `salt` to tell it from the same words in another session.
fn origin_of(entry: &Entry, salt: &str) -> Digest {
    let thought = match entry.content() {
        [Block::Thinking { text }] => text,
        _ => "",
    };
    let id = if entry.at.is_none() { &entry.id } else { "" };
    Digest::of_pair(&format!("{} {id} {salt}", entry.fingerprint()), thought)
}
