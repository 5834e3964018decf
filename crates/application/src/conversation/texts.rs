//! Goes through all the text that the archive holds of a session: every line of every revision,
//! and every capture of a sidecar. It needs no index and downloads nothing.

use std::{collections::HashMap, mem};

use hoarder_domain::{
    Time,
    archive::{Catalog, Sidecar},
    conversation::{Block, Entry, EntrySpeaker, Standing, Tree, Walk},
    search::Searchable,
};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    Listener, MAX_ENTRY_BYTES, Place,
    bytes::read_range,
    files::{files, read_file, tree_of},
    sidecars::Sidecars,
};
use crate::{
    Error, Result,
    archive::Archive,
    lines::Lines,
    sources::{Item, LineReader, LineString},
};

/// About how much of a sidecar is given at a time. A private key takes many lines.
const CHUNK_BYTES: usize = 1_000_000;

/// A piece of a session's text. It is visited once for each revision that has it, and an entry's
/// text is visited again as [`Origin::Other`], among the strings of its line.
pub struct Text<'a> {
    /// Its `field` is set only for [`Origin::Other`].
    pub string: LineString<'a>,
    pub origin: Origin,
    /// The number of its first line within the entry's text or the sidecar.
    pub first_line: u64,
    pub source: &'a TextPlace,
}

/// Which text of an entry matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Origin {
    /// What was said.
    Conversation,
    /// A tool's arguments or result, or a command's output.
    Output,
    /// The full output in its sidecar.
    Sidecar,
    /// A model's reasoning, which a search leaves out.
    Reasoning,
    /// Any other text in the session's file, which a search leaves out too: system prompts, the
    /// details of a result, extensions' data, and lines that are no entry.
    Other,
}

/// The line of the session's file that a text is on, or that names its sidecar.
#[derive(Clone, Debug, Default)]
pub struct TextPlace {
    /// The entry on that line, if it has one.
    pub entry: Option<TextEntry>,
    /// When the line was written, or else when the entry before it was.
    pub at: Option<Time>,
    /// A revision that has the line, and the line's number there.
    pub revision: u32,
    pub line: u64,
    /// The place of that revision among the session's [`files`].
    pub file: u32,
}

#[derive(Clone, Debug)]
pub struct TextEntry {
    pub id: String,
    /// Who speaks in it, or else its type.
    pub role: String,
    pub speaker: Option<EntrySpeaker>,
    pub position: usize,
    pub fingerprint: i64,
}

/// What is known once all of a session has been read.
pub struct Read {
    /// Why part of the session could not be read.
    pub unread: Option<Error>,
    tree: Tree,
    /// For each file, whether no rewrite has replaced it.
    living: Vec<bool>,
}

impl Read {
    /// The standing of a text that was last seen at `source`.
    pub fn standing(&self, source: &TextPlace) -> Standing {
        let file = source.file as usize;
        let node = source.entry.as_ref().map(|entry| self.tree.nodes()[entry.position]);
        match (node, self.living[file]) {
            (Some(node), true) => node.standing,
            (Some(node), false) if node.standing.is_removed() => node.standing,
            // The entry is still there, without this text.
            (Some(_), false) => Standing::Replaced,
            (None, true) if file + 1 == self.living.len() => Standing::Active,
            (None, true) => Standing::Abandoned,
            (None, false) => Standing::Lost,
        }
    }
}

/// Calls `take` with every text. What cannot be read does not stop the rest.
pub fn each_text(
    archive: &Archive,
    catalog: &Catalog,
    take: &mut dyn FnMut(&Text<'_>),
) -> Result<Read> {
    let (mut unread, mut by_label) = (None, HashMap::new());
    let (tree, _) = tree_of(catalog, |end, tree, walk| {
        let source = TextPlace { revision: end.number, file: walk.file, ..TextPlace::default() };
        let mut reader =
            FileReader { take, tree, walk, source, by_label: &mut by_label, too_long: None };
        let read = read_file(archive, catalog, end, &mut reader);
        let too_long = reader
            .too_long
            .map(|line| too_long(catalog, &format!("line {line} of revision {}", end.number)));
        unread = unread.take().or(read.err()).or(too_long);
        Ok(())
    })?;
    let living: Vec<_> = files(catalog).into_iter().map(|(_, lives)| lives).collect();
    for sidecar in Sidecars::of(catalog).distinct() {
        let unnamed = TextPlace::default();
        let source = by_label.get(sidecar.label()).unwrap_or(&unnamed);
        unread = unread.or(read_sidecar(archive, catalog, sidecar, source, take).err());
    }
    Ok(Read { unread, tree, living })
}

fn too_long(catalog: &Catalog, what: &str) -> Error {
    let session = &catalog.session().id;
    Error::Refused(format!(
        "{what} of session {session} is over 64 MB, and was not read; `hoarder restore --to` writes it out"
    ))
}

struct FileReader<'a> {
    take: &'a mut dyn FnMut(&Text<'_>),
    tree: &'a mut Tree,
    walk: &'a mut Walk,
    source: TextPlace,
    /// The lines that name a sidecar, by each label that it can have.
    by_label: &'a mut HashMap<String, TextPlace>,
    /// The first line that could not be read.
    too_long: Option<u64>,
}

impl Listener for FileReader<'_> {
    fn item(&mut self, item: Item<'_>, place: Place) {
        let Item::Entry(entry, _) = item else { return };
        let Some(placed) = self.tree.add(self.walk, &entry) else { return };
        let source = &mut self.source;
        (source.at, source.line) = (entry.at.or(source.at), place.line);
        source.entry = Some(TextEntry {
            id: entry.id.clone(),
            role: entry.role().unwrap_or(&entry.kind).into(),
            speaker: entry.speaker(),
            position: placed.position,
            fingerprint: self.tree.nodes()[placed.position].fingerprint,
        });
        for label in entry.sidecar().into_iter().flat_map(|name| [name, &entry.id]) {
            self.by_label.insert(label.into(), source.clone());
        }
        let Searchable { conversation, output } = Searchable::with_echoes(&entry);
        for (origin, text) in [
            (Origin::Reasoning, reasoning(&entry)),
            (Origin::Conversation, conversation),
            (Origin::Output, output),
        ] {
            (self.take)(&Text { string: LineString::bare(&text), origin, first_line: 1, source });
        }
    }

    fn line(&mut self, reader: &dyn LineReader, bytes: Option<&[u8]>, place: Place) {
        self.source.line = place.line;
        let (take, source) = (&mut self.take, &self.source);
        match bytes {
            Some(bytes) => reader.strings(bytes, &mut |string| {
                take(&Text { string, origin: Origin::Other, first_line: 1, source });
            }),
            None => self.too_long = self.too_long.or(Some(place.line)),
        }
        self.source.entry = None;
    }
}

fn reasoning(entry: &Entry) -> String {
    let mut thoughts = entry.content().iter().filter_map(|block| match block {
        Block::Thinking { text } => Some(text.as_str()),
        _ => None,
    });
    thoughts.join("\n")
}

fn read_sidecar(
    archive: &Archive,
    catalog: &Catalog,
    sidecar: &Sidecar,
    source: &TextPlace,
    take: &mut dyn FnMut(&Text<'_>),
) -> Result<()> {
    let (mut chunk, mut first_line, mut count, mut is_whole) = (Vec::new(), 1, 0, true);
    let mut add = |line: Option<&[u8]>, is_last: bool| {
        (count, is_whole) = (count + 1, is_whole && line.is_some());
        chunk.extend_from_slice(line.unwrap_or_default());
        chunk.push(b'\n');
        if is_last || chunk.len() >= CHUNK_BYTES {
            let (text, first_line) =
                (String::from_utf8_lossy(&chunk), mem::replace(&mut first_line, count + 1));
            let string = LineString::bare(&text);
            take(&Text { string, origin: Origin::Sidecar, first_line, source });
            chunk.clear();
        }
        Ok(())
    };
    let (mut lines, content) = (Lines::up_to(MAX_ENTRY_BYTES), &sidecar.content);
    let read = read_range(archive, content, 0..content.bytes(), &mut |piece| {
        lines.feed(piece, |line, _| add(line, false))
    });
    add(lines.rest().0, true).and(read)?;
    is_whole
        .then_some(())
        .ok_or_else(|| too_long(catalog, &format!("a line in {}", sidecar.label())))
}
