//! Turns an agent's messages into entries, for agents that write a message again when it changes,
//! delete messages, or keep a call and its result in one message.
//!
//! Each part of a message is an entry of its own, so a message that has only grown adds entries and
//! changes none.

mod blocks;
mod branch;
mod format;
pub mod genai;
mod message;
mod reader;
mod totals;

use std::path::{Path, PathBuf};

pub use blocks::{result_text, strings_in, text_blocks};
pub use format::DialectFormat;
use hoarder_application::sources::Header;
use hoarder_domain::archive::FileName;
pub use message::{Message, model, with_exit_code};
pub use reader::Out;
use serde::{Serialize, de::DeserializeOwned};
pub use totals::{Totals, without_cached};

use super::{containers::log, jsonl::Object};

/// What one source's records mean. Its serialised form is part of the reader's state.
///
/// A source with a container implements `message`, and one with files of its own `header` and `line`.
pub trait Dialect: Default + Serialize + DeserializeOwned + 'static {
    /// The source's name.
    const SOURCE: &str;
    /// How its lines begin.
    const START: &str = log::START;
    /// Text that is on every line that names a file of long output.
    const OUTPUT_MARK: Option<&str> = None;
    /// Whether it only takes parts of strings, and joins none of them into one word.
    const KEEPS_WORDS: bool = false;

    /// Takes a log's record of the session itself.
    fn session(&mut self, _record: &Object<'_>) {}

    /// Fills `message` from its record in a log.
    fn message(&mut self, _record: &Object<'_>, _message: &mut Message) {}

    /// The header of a file of the agent's own, if this is the first line of one.
    fn header(_line: &Object<'_>) -> Option<Header> {
        None
    }

    /// The state for the start of the file with this name.
    fn of_file(_file: &FileName) -> Self {
        Self::default()
    }

    /// Reads a line of the agent's own file, and says whether it is one.
    fn line(&mut self, _line: &Object<'_>, _out: &mut Out<'_>) -> bool {
        false
    }

    /// The sidecar's name for long output at the untrusted `path`, if the agent gives such paths.
    fn output_name(_path: &str) -> Option<String> {
        None
    }

    /// The folder below which that name is, for the session at `session`. `None` means a temp folder.
    fn output_folder(_session: &Path, _path: &str) -> Option<PathBuf> {
        None
    }

    /// See [`Format::title_in`](hoarder_application::sources::Format::title_in).
    fn title_in(_name: &str, _read: &dyn Fn() -> Option<String>) -> Option<String> {
        None
    }
}

/// The last `N` parts of a path from any system, if each is a valid name.
pub fn last_parts<const N: usize>(path: &str) -> Option<[&str; N]> {
    let mut parts: [&str; N] =
        path.rsplit(['/', '\\']).take(N).collect::<Vec<_>>().try_into().ok()?;
    parts.reverse();
    FileName::try_from(parts.join("/")).is_ok().then_some(parts)
}

/// The rest of the line after `notice`, which is how agents name a file of long output.
pub fn path_after(text: &str, notice: &str) -> Option<String> {
    let path = text.split_once(notice)?.1.lines().next()?.trim();
    (path.len() <= 4096).then(|| path.into())
}
