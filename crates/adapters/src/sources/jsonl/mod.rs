//! What the agents' formats have in common: one JSON object to a line, and tags within text.

mod bounded;
mod calls;
mod chain;
mod images;
mod json;
mod line;
mod object;
pub mod patch;
mod planning;
mod recent;
mod records;
mod spelling;
mod strings;
pub mod tags;

use std::sync::LazyLock;

pub use bounded::{list, tree, tree_among};
pub use calls::{leave_to_script, tool_call};
pub use chain::Chain;
use hoarder_application::sources::{Item, LineReader, LineString};
use hoarder_domain::{Digest, conversation::CallRecord};
pub use images::is_inline;
pub use json::{Text, cost, count, field, lossy, mend_surrogates, objects_in, text};
pub use line::first_of;
pub use object::{Object, time_of};
pub use recent::Recent;
use regex::Regex;
use serde::{Serialize, de::DeserializeOwned};
pub use spelling::{SPELLING, has_escaped_word};

use super::injected;

/// Longer ids are no agent's, and would be copied into every record.
pub const MAX_ID_BYTES: usize = 1024;
/// Why a file with a header is not a session.
pub const NO_ID: &str = "the id in its header is missing or longer than 1,024 bytes";
/// Why an object on a line is not an entry.
pub const NO_TYPE: &str = "this entry has no type, and is skipped";

/// No system takes a longer path, and every folder in one is looked into for settings.
const MAX_FOLDER_BYTES: usize = 32_768;

/// One agent's part of a [`LineReader`]. Its serialised form is the reader's state.
pub trait EntryReader: Default + Serialize + DeserializeOwned + 'static {
    /// How its entries begin.
    const START: &str;

    /// Reads one object of a line, and says whether it is an entry. One that is not the line's
    /// first may be a part of a torn entry.
    fn read(&mut self, raw: &str, is_first: bool, out: &mut dyn FnMut(Item<'_>)) -> bool;
}

/// A reader that goes on from its saved `state`. It starts afresh if that is missing or unreadable.
pub fn resume<R: EntryReader>(state: Option<&str>) -> Box<dyn LineReader> {
    let saved = state.and_then(|state| serde_json::from_str::<R>(state).ok());
    start(saved.unwrap_or_default())
}

/// A reader that begins as `reader` is.
pub fn start<R: EntryReader>(reader: R) -> Box<dyn LineReader> {
    Box::new(JsonLines(reader))
}

struct JsonLines<R>(R);

impl<R: EntryReader> LineReader for JsonLines<R> {
    fn line(&mut self, line: &[u8], out: &mut dyn FnMut(Item<'_>)) {
        line::read_line(&mut self.0, line, &mut |mut item| {
            if let Item::Entry(entry, _) = &mut item {
                injected::set_apart(entry);
            }
            out(item);
        });
    }

    fn state(&self) -> String {
        serde_json::json!(self.0).to_string()
    }

    fn strings(&self, line: &[u8], take: &mut dyn FnMut(LineString<'_>)) {
        strings::each_string(line, take);
    }

    fn image(&self, line: &[u8], index: usize) -> Option<Vec<u8>> {
        images::image(line, index)
    }

    fn call_record(&self, line: &[u8], id: &str) -> Option<CallRecord> {
        records::of_call(line, id)
    }
}

/// As much of a working folder as can be real.
pub fn folder(cwd: impl AsRef<str>) -> String {
    let cwd = cwd.as_ref();
    cwd[..cwd.floor_char_boundary(MAX_FOLDER_BYTES)].into()
}

/// The strings in some JSON that are absolute paths, on this system or another.
pub fn absolute_paths(json: &str) -> impl Iterator<Item = String> {
    static PATH: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#":\s*("(?:/|[A-Za-z]:\\\\)(?:[^"\\]|\\\\)+")"#).expect("it is valid")
    });
    let found = PATH.captures_iter(json).filter(|found| found[1].len() <= 4096);
    found.filter_map(|found| serde_json::from_str(&found[1]).ok())
}

/// A session's id as a part of a file's name. One that no agent would give becomes its hash.
pub fn id_in_name(id: &str) -> String {
    let is_plain = id.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
    if is_plain && (1..=100).contains(&id.len()) { id.into() } else { Digest::of(id).to_string() }
}
