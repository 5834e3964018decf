//! The [`Format`] that a dialect gives its source.

use std::{
    io::{self, BufRead},
    marker::PhantomData,
    path::Path,
};

use hoarder_application::sources::{Format, LineReader, Recognition, SidecarRef, Spelling};
use hoarder_domain::archive::{FileName, SidecarField};
use memchr::memmem;

use super::{Dialect, message::EXIT_CODE, reader::Reader};
use crate::sources::{
    containers::log::Line,
    jsonl::{Object, SPELLING, first_of, lossy, resume, start},
};

/// A line that only moves a session is shorter than this.
const MAX_MOVE_BYTES: usize = 10_000;

pub struct DialectFormat<D>(PhantomData<fn() -> D>);

impl<D: Dialect> DialectFormat<D> {
    pub const FORMAT: &'static dyn Format = &Self(PhantomData);
}

impl<D: Dialect> Format for DialectFormat<D> {
    fn recognise(&self, file: &mut dyn BufRead) -> io::Result<Recognition> {
        first_of(file, D::START, |json| {
            let line = Object::parse(json).unwrap_or_default();
            let header = match Line::of(&line) {
                Some(Line::Heading(heading)) => {
                    (heading.source == D::SOURCE).then(|| heading.header())
                }
                _ => D::header(&line),
            };
            Some(header.map_or(Recognition::Foreign(Recognition::UNKNOWN), Recognition::Session))
        })
    }

    fn reader(&self, state: Option<&str>) -> Box<dyn LineReader> {
        resume::<Reader<D>>(state)
    }

    fn spelling(&self) -> Option<Spelling> {
        D::KEEPS_WORDS.then_some(Spelling { added: EXIT_CODE, ..SPELLING })
    }

    fn first_reader(&self, file: &FileName) -> Box<dyn LineReader> {
        start(Reader::starting_with(D::of_file(file)))
    }

    fn moved_to(&self, line: &[u8]) -> Option<String> {
        memmem::find(Some(line).filter(|line| line.len() < MAX_MOVE_BYTES)?, b"\"movedTo\"")?;
        match Line::of(&Object::parse(&lossy(line))?)? {
            Line::Folder(cwd) => Some(cwd),
            _ => None,
        }
    }

    fn sidecars_in(&self, session: &Path, line: &[u8], number: u64) -> Vec<SidecarRef> {
        if D::OUTPUT_MARK.is_none_or(|mark| memmem::find(line, mark.as_bytes()).is_none()) {
            return Vec::new();
        }
        let reference = |(entry_id, path): (String, String)| {
            let (within, name) = (D::output_folder(session, &path), D::output_name(&path)?);
            let path = match &within {
                Some(folder) => folder.join(name).into_os_string().into_string().ok()?,
                None => path,
            };
            let field = SidecarField::TruncationNotice;
            Some(SidecarRef { path, within, entry_id: Some(entry_id), line: number, field })
        };
        let outputs = Reader::<D>::outputs_on(lossy(line).trim_start_matches('\u{feff}'));
        outputs.into_iter().filter_map(reference).collect()
    }

    fn title_in(&self, name: &str, read: &dyn Fn() -> Option<String>) -> Option<String> {
        D::title_in(name, read)
    }
}
