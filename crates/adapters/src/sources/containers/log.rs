//! The log in which a container's session is archived. It only grows: an edit or a deletion is a
//! new line. `docs/storage.md` describes its lines.

use std::{
    collections::{HashMap, HashSet},
    io::Write,
};

use hoarder_domain::Time;
use serde_json::{Value, json};

use super::{Heading, Result, Snapshot, unknown_format};
use crate::sources::jsonl::{MAX_ID_BYTES, Object, folder};

/// How each line begins.
pub const START: &str = r#"{"at":"#;
const VERSION: u64 = 1;

/// What a line says.
pub enum Line<'a> {
    Heading(Heading),
    /// The session's own record, or a new version of it.
    Session(&'a str),
    /// The message with this id, or a new version of it.
    Message(String, &'a str),
    Deleted(Vec<String>),
    Title(String),
    Leaf(String),
    /// The session has moved to this working folder.
    Folder(String),
}

impl<'a> Line<'a> {
    pub fn of(line: &Object<'a>) -> Option<Self> {
        line.raw("at")?;
        if line.has("hoarderLog") {
            let heading: Heading =
                line.get("of").filter(|_| line.count("hoarderLog") == Some(VERSION))?;
            return (1..=MAX_ID_BYTES)
                .contains(&heading.id.len())
                .then_some(Self::Heading(heading));
        }
        let message = || Some(Self::Message(line.name("id")?, line.raw("message")?.get()));
        message()
            .or_else(|| Some(Self::Session(line.raw("session")?.get())))
            .or_else(|| line.get("deleted").map(Self::Deleted))
            .or_else(|| line.string("title").map(Self::Title))
            .or_else(|| line.name("leaf").map(Self::Leaf))
            .or_else(|| line.text("movedTo").map(folder).map(Self::Folder))
    }
}

/// The session as it stands at the end of a log.
pub struct Log<'a> {
    /// Its `cwd` is the latest.
    pub heading: Heading,
    pub at: Option<Time>,
    pub session: &'a str,
    /// Every message that it has had, in the order first seen. A deleted one has no JSON.
    messages: Vec<(String, Option<&'a str>)>,
    positions: HashMap<String, usize>,
    pub title: Option<String>,
    pub leaf: Option<String>,
}

impl<'a> Log<'a> {
    /// `None` if the bytes are not a log.
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let lines = bytes.split(|byte| *byte == b'\n').filter_map(|line| str::from_utf8(line).ok());
        let mut lines = lines.filter_map(|line| Object::parse(line.trim_start_matches('\u{feff}')));
        let first = lines.next()?;
        let Line::Heading(heading) = Line::of(&first)? else { return None };
        let mut log = Self { at: first.time("at"), ..Self::empty(heading) };
        for line in lines {
            log.at = log.at.max(line.time("at"));
            Line::of(&line).into_iter().for_each(|line| log.apply(line));
        }
        Some(log)
    }

    fn empty(heading: Heading) -> Self {
        let (messages, positions) = Default::default();
        Self { heading, at: None, session: "", messages, positions, title: None, leaf: None }
    }

    fn apply(&mut self, line: Line<'a>) {
        match line {
            Line::Heading(_) => {}
            Line::Session(json) => self.session = json,
            Line::Message(id, json) => match self.message(&id) {
                Some(Some(_)) => self.messages[self.positions[&id]].1 = Some(json),
                _ => {
                    self.positions.insert(id.clone(), self.messages.len());
                    self.messages.push((id, Some(json)));
                }
            },
            Line::Deleted(ids) => {
                for at in ids.iter().filter_map(|id| self.positions.get(id)) {
                    self.messages[*at].1 = None;
                }
            }
            Line::Title(title) => self.title = Some(title),
            Line::Leaf(id) => self.leaf = Some(id),
            Line::Folder(cwd) => self.heading.cwd = Some(cwd),
        }
    }

    /// The message with this id, if it has ever been there.
    pub fn message(&self, id: &str) -> Option<Option<&'a str>> {
        Some(self.messages[*self.positions.get(id)?].1)
    }

    /// The id and the JSON of each message that is not deleted.
    pub fn messages(&self) -> impl Iterator<Item = (&str, &'a str)> {
        self.messages.iter().filter_map(|(id, json)| Some((id.as_str(), (*json)?)))
    }
}

/// `archived`, and then a line for each change that `snapshot` shows. If `archived` is not a log, a
/// new one is begun.
pub fn update(archived: &[u8], snapshot: &Snapshot) -> Result<Vec<u8>> {
    let Snapshot { heading, at, session, messages, title, leaf, undone_from, is_partial, .. } =
        snapshot;
    let known = Log::parse(archived);
    if known.is_none() && archived.starts_with(START.as_bytes()) {
        return Err(unknown_format("a newer Hoarder has archived this session"));
    }
    if !(1..=MAX_ID_BYTES).contains(&heading.id.len()) {
        return Err("a session's id is missing or longer than 1,024 bytes".into());
    }
    let mut bytes =
        if known.is_some() { archived.to_vec() } else { Vec::with_capacity(room_for(snapshot)) };
    if bytes.last().is_some_and(|last| *last != b'\n') {
        bytes.push(b'\n');
    }
    let mut write =
        |fields: std::fmt::Arguments<'_>| writeln!(bytes, r#"{START}"{at}",{fields}}}"#);
    if known.is_none() {
        write(format_args!(r#""hoarderLog":{VERSION},"of":{}"#, json!(heading)))?;
    }
    let known = known.unwrap_or_else(|| Log::empty(heading.clone()));
    let is_current = Some(*at) >= known.at;
    let changed = |new: &Option<String>, old: &Option<String>| {
        new.clone().filter(|_| new != old && (is_current || old.is_none())).map(Value::from)
    };

    if is_current && !is_same(known.session, session) {
        write(format_args!(r#""session":{session}"#))?;
    }
    if let Some(cwd) = changed(&heading.cwd, &known.heading.cwd) {
        write(format_args!(r#""movedTo":{cwd}"#))?;
    }
    let undone = messages.iter().position(|(id, _)| Some(id) == undone_from.as_ref());
    let kept = &messages[..undone.unwrap_or(messages.len())];
    let present: HashSet<_> = kept.iter().map(|(id, _)| id.as_str()).collect();
    let deleted: Vec<_> =
        known.messages().map(|(id, _)| id).filter(|id| !present.contains(id)).collect();
    if is_current && !is_partial && !deleted.is_empty() {
        write(format_args!(r#""deleted":{}"#, json!(deleted)))?;
    }
    let (mut has_grown, mut gone) = (false, Vec::new());
    for (id, json) in messages {
        // What only an older copy has was deleted since. In a tree, the leaf already says so.
        let is_gone = !present.contains(&**id) || !(is_current || *is_partial || leaf.is_some());
        let is_new = match known.message(id) {
            None => true,
            Some(old) => is_current && !is_gone && !old.is_some_and(|old| is_same(old, json)),
        };
        if is_new {
            write(format_args!(r#""id":{},"message":{json}"#, json!(id)))?;
            gone.extend(is_gone.then_some(id));
        }
        has_grown |= is_new;
    }
    if !gone.is_empty() {
        write(format_args!(r#""deleted":{}"#, json!(gone)))?;
    }
    let leaf = if is_current { leaf } else { &known.leaf };
    if let Some(id) = leaf.as_ref().filter(|_| has_grown || *leaf != known.leaf) {
        write(format_args!(r#""leaf":{}"#, json!(id)))?;
    }
    if let Some(title) = changed(title, &known.title) {
        write(format_args!(r#""title":{title}"#))?;
    }
    Ok(bytes)
}

/// About the length of a new log. A buffer that doubled as it grew could take twice that.
fn room_for(snapshot: &Snapshot) -> usize {
    let lines = snapshot.messages.iter().map(|(id, json)| id.len() + json.len() + 64);
    lines.sum::<usize>() + snapshot.session.len() + 4096
}

/// An agent's database and its export spell the same record differently.
fn is_same(old: &str, new: &str) -> bool {
    let value = |json| serde_json::from_str::<Value>(json).ok();
    old == new || value(old).is_some_and(|old| Some(old) == value(new))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn null_messages_and_clashing_ids_are_not_logged_again() {
        let mut snapshot = Snapshot::new(Heading::new("cline", "s", None, None), None, "{}");
        for (id, json) in [("a", "1"), ("a", "2"), ("a-2", "3"), ("b", "null")] {
            snapshot.push(id, None, json).unwrap();
        }
        let log = update(&[], &snapshot).unwrap();
        assert_eq!(Log::parse(&log).unwrap().messages().count(), 3);
        assert_eq!(update(&log, &snapshot).unwrap(), log);
    }
}
