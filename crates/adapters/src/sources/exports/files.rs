//! Tells which files of an export have conversations, and reads them without holding any whole.
//! No other file is read, so those about the account never reach the archive.

use std::{
    cell::Cell,
    error::Error,
    fmt,
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek},
    path::Path,
};

use hoarder_domain::{Time, format::without_bom};
use memchr::memmem;
use serde::de::{self, Deserializer, SeqAccess, Visitor};
use zip::{ZipArchive, result::ZipError};

use super::{activity, chatgpt, claude, notebooks};
use crate::{
    filesystem::open_regular,
    sources::{
        containers::{Record, Result, Snapshot, first_keys, unknown_format},
        places::base_name,
    },
};

const MAX_UNPACKED_BYTES: u64 = 10_000_000_000;
const MAX_CONVERSATION_BYTES: u64 = 200_000_000;
const TOO_LARGE: &str =
    "it unpacks to more than the limit of 10 GB; unpack it, and import its files one at a time";
/// How many ZIPs may be inside one another. A ZIP can be made to hold itself.
const MAX_ZIP_DEPTH: usize = 4;
const TOO_DEEP: &str =
    "its ZIPs are nested deeper than the limit of 4; unpack it, and import the ZIPs in it";
const START_BYTES: u64 = 65_536;

pub type Take<'a> = &'a mut dyn FnMut(Snapshot) -> Result<()>;

#[derive(Clone, Copy)]
pub enum Kind {
    Zip,
    /// One JSON object or a list of them, each of which may give a conversation or a piece of one.
    Json(fn(Record) -> Result<Option<Snapshot>>),
    ActivityPage,
    Notebook,
}

impl Kind {
    pub fn of(path: &str, start: &[u8]) -> Option<Self> {
        let (keys, has) =
            (first_keys(start), |text: &str| memmem::find(start, text.as_bytes()).is_some());
        let is_page = || without_bom(start).trim_ascii_start().starts_with(b"<") && has("mdl-");
        Some(match () {
            () if start.starts_with(b"PK\x03\x04") => Self::Zip,
            () if keys.has("mapping create_time") => Self::Json(chatgpt::snapshot),
            () if keys.has("chat_messages") => Self::Json(claude::snapshot),
            () if keys.has("conversation_turns") => Self::Json(activity::of_workspace),
            () if keys.has("header title time") && activity::names_gemini(start) => {
                Self::Json(activity::of_item)
            }
            () if is_page() && (activity::names_gemini(path.as_bytes()) || has("outer-cell")) => {
                Self::ActivityPage
            }
            () if notebooks::recognises(path, start) => Self::Notebook,
            () => return None,
        })
    }
}

/// Whether a file is named like a list of conversations, and is not empty.
pub fn should_have_conversations(path: &str, start: &[u8]) -> bool {
    let name = base_name(Path::new(path)).strip_prefix("conversations");
    let number = name.and_then(|name| name.strip_suffix(".json"));
    number.is_some_and(|number| number.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit()))
        && without_bom(start).trim_ascii() != b"[]"
}

/// Gives `take` every conversation in the file at `path`.
pub fn read(path: &Path, temp_dir: &Path, take: Take<'_>) -> Result<()> {
    let mut file = open_regular(path)?;
    let (written, mut start) = (file.metadata()?.modified()?.into(), [0; 2]);
    let is_zip = file.read_exact(&mut start).is_ok() && start == *b"PK";
    file.rewind()?;
    let mut reading = Reading { temp_dir, take, left: MAX_UNPACKED_BYTES, depth: 0 };
    let read = if is_zip {
        reading.zip(file)
    } else {
        reading.file(&path.to_string_lossy(), &mut file, Some(written))
    };
    read.map_err(|error| match is_damage(&*error) {
        true => format!("it is damaged or incomplete ({error}); download the export again").into(),
        false => error,
    })
}

/// Whether an error is in the bytes, and not the disk's or a refusal of Hoarder's.
fn is_damage(error: &(dyn Error + 'static)) -> bool {
    use io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
    let kind = match error.downcast_ref::<serde_json::Error>() {
        Some(json) => json.io_error_kind().or(Some(InvalidData)),
        None => error.downcast_ref::<io::Error>().map(io::Error::kind),
    };
    error.is::<ZipError>() || matches!(kind, Some(InvalidData | InvalidInput | UnexpectedEof))
}

struct Reading<'a> {
    temp_dir: &'a Path,
    take: Take<'a>,
    /// How many more bytes may be unpacked.
    left: u64,
    /// How many ZIPs are open.
    depth: usize,
}

impl Reading<'_> {
    fn zip(&mut self, file: File) -> Result<()> {
        if self.depth == MAX_ZIP_DEPTH {
            return Err(TOO_DEEP.into());
        }
        self.depth += 1;
        let mut zip = ZipArchive::new(BufReader::new(file))?;
        let mut wanted = Vec::new();
        for index in 0..zip.len() {
            let member = zip.by_index_raw(index)?;
            let name = String::from_utf8_lossy(member.name_raw()).into_owned();
            // OpenAI's privacy portal and Claude.ai put a ZIP of conversations inside the ZIP.
            let is_inner = name.ends_with(".zip") && name.to_lowercase().contains("conversations");
            if is_inner || [".json", ".html", ".txt"].iter().any(|end| name.ends_with(end)) {
                self.left = self.left.checked_sub(member.size()).ok_or(TOO_LARGE)?;
                wanted.push((index, name));
            }
        }
        for (index, name) in wanted {
            let mut member = zip.by_index(index)?;
            let (size, written) = (member.size(), member.last_modified().and_then(time_of));
            // One more byte than it claims, so that its checksum is checked and a false size is found.
            let mut member = member.by_ref().take(size + 1);
            self.file(&name, &mut member, written)?;
            if member.limit() == 0 {
                return Err(
                    ZipError::InvalidArchive("a file in it is longer than it says".into()).into()
                );
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn file(&mut self, path: &str, file: &mut dyn Read, written: Option<Time>) -> Result<()> {
        let mut start = Vec::new();
        file.take(START_BYTES).read_to_end(&mut start)?;
        let Some(kind) = Kind::of(path, &start) else {
            return match should_have_conversations(path, &start) {
                true => Err(unknown_format(format_args!("in {:.200}", base_name(Path::new(path))))),
                false => Ok(()),
            };
        };
        let left = Cell::new(MAX_CONVERSATION_BYTES);
        let whole = without_bom(&start).chain(file);
        if let Kind::Zip = kind {
            let mut inner = tempfile::tempfile_in(self.temp_dir)?;
            io::copy(&mut { whole }, &mut inner)?;
            return if path.ends_with(".zip") { self.zip(inner) } else { Ok(()) };
        }
        let mut text = BufReader::with_capacity(START_BYTES as usize, Limited(whole, &left));
        let mut take = |snapshot: Option<Snapshot>| {
            left.set(MAX_CONVERSATION_BYTES);
            snapshot.map_or(Ok(()), &mut *self.take)
        };
        match kind {
            Kind::Json(snapshot) if without_bom(&start).trim_ascii_start().starts_with(b"[") => {
                let (mut json, mut failure) = (serde_json::Deserializer::from_reader(text), None);
                let read = json.deserialize_seq(Each(|item: String| {
                    failure = into_record(item).and_then(snapshot).and_then(&mut take).err();
                    failure.is_none()
                }));
                failure.map_or_else(|| Ok(read.and_then(|()| json.end())?), Err)
            }
            Kind::Json(snapshot) => take(snapshot(into_record(io::read_to_string(text)?)?)?),
            Kind::ActivityPage => each_cell(&mut text, |cell| take(activity::of_cell(cell)?)),
            _ => take(Some(notebooks::snapshot(path, &io::read_to_string(text)?, written)?)),
        }
    }
}

/// Frees the JSON, so that it is not held while more copies of the conversation are made.
fn into_record(json: String) -> Result<Record> {
    Ok(Record::parse(&json.into_boxed_str())?)
}

/// Fails once it has given as many bytes as are left for the conversation being read.
struct Limited<'a, R>(R, &'a Cell<u64>);

impl<R: Read> Read for Limited<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        let too_large =
            || io::Error::other("a conversation in it is larger than the limit of 200 MB");
        self.1.set(self.1.get().checked_sub(count as u64).ok_or_else(too_large)?);
        Ok(count)
    }
}

/// Calls a function with the JSON of each item of a list, for as long as it returns true.
struct Each<F>(F);

impl<'de, F: FnMut(String) -> bool> Visitor<'de> for Each<F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> std::result::Result<(), A::Error> {
        while let Some(item) = items.next_element::<Box<serde_json::value::RawValue>>()? {
            if !self.0(Box::<str>::from(item).into()) {
                return Err(de::Error::custom("stopped"));
            }
        }
        Ok(())
    }
}

/// Calls `take` with the HTML of each item on a page of activity.
fn each_cell(page: &mut dyn BufRead, mut take: impl FnMut(&str) -> Result<()>) -> Result<()> {
    let (mut cell, mut tag) = (Vec::new(), Vec::new());
    loop {
        let is_end = page.read_until(b'>', &mut tag)? == 0;
        if is_end && memmem::find(&cell, b"</html>").is_none() {
            return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "the page has no end").into());
        }
        if is_end || memmem::find(&tag, b"<div class=\"outer-cell").is_some() {
            take(&String::from_utf8_lossy(&std::mem::take(&mut cell)))?;
        }
        if is_end {
            return Ok(());
        }
        cell.append(&mut tag);
    }
}

/// A ZIP's times have no zone, and are taken as UTC.
fn time_of(time: zip::DateTime) -> Option<Time> {
    let (day, hour) =
        ((time.year(), time.month(), time.day()), (time.hour(), time.minute(), time.second()));
    format!("{}-{:02}-{:02}T{:02}:{:02}:{:02}Z", day.0, day.1, day.2, hour.0, hour.1, hour.2)
        .parse()
        .ok()
}
