//! Holds an export's conversations in a temp file, as a ZIP can be read only from its start.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    ops::Range,
    path::Path,
    sync::{Mutex, PoisonError},
};

use hoarder_application::sources::{Contents, Stamp};
use hoarder_domain::{Digest, Time};

use crate::{
    locked,
    sources::containers::{
        Result, Snapshot, io_error,
        log::{self, Log},
        name_of,
    },
};

pub struct Spool {
    /// It has no name, so it is gone when the process ends.
    file: Mutex<File>,
    /// Each conversation's pieces. Most have one, but Takeout has one for each exchange.
    pieces: BTreeMap<String, Vec<Piece>>,
}

struct Piece {
    at: Time,
    version: u64,
    /// Where its compressed log is in the file.
    bytes: Range<u64>,
}

impl Spool {
    pub fn new(temp_dir: &Path) -> io::Result<Self> {
        Ok(Self { file: tempfile::tempfile_in(temp_dir)?.into(), pieces: BTreeMap::new() })
    }

    pub fn add(&mut self, snapshot: Snapshot) -> Result<()> {
        if snapshot.messages.is_empty() {
            return Ok(());
        }
        let (name, at, log) =
            (name_of(&snapshot.heading.id), snapshot.at, log::update(&[], &snapshot)?);
        drop(snapshot);
        let packed = zstd::bulk::compress(&log, 1)?;
        let file = self.file.get_mut().unwrap_or_else(PoisonError::into_inner);
        let start = file.stream_position()?;
        file.write_all(&packed)?;
        let piece = Piece {
            at,
            version: Digest::of(&packed).number().cast_unsigned(),
            bytes: start..start + packed.len() as u64,
        };
        let pieces = self.pieces.entry(name).or_default();
        pieces.insert(pieces.partition_point(|other| other.at <= piece.at), piece);
        Ok(())
    }

    fn append_log(&self, piece: &Piece, log: &mut Vec<u8>) -> io::Result<()> {
        let (mut file, mut packed) = (locked(&self.file), Vec::new());
        file.seek(SeekFrom::Start(piece.bytes.start))?;
        (&*file).take(piece.bytes.end - piece.bytes.start).read_to_end(&mut packed)?;
        drop(file);
        zstd::stream::copy_decode(&*packed, log)
    }
}

impl Contents for Spool {
    fn list(&self) -> io::Result<BTreeMap<String, Stamp>> {
        let stamp = |pieces: &[Piece]| {
            Some(Stamp::of_version(
                pieces.last()?.at,
                pieces.iter().fold(0, |sum, it| sum ^ it.version),
            ))
        };
        Ok(self
            .pieces
            .iter()
            .filter_map(|(name, pieces)| Some((name.clone(), stamp(pieces)?)))
            .collect())
    }

    fn read(&self, name: &str, archived: &[u8]) -> io::Result<Vec<u8>> {
        let pieces = self.pieces.get(name).ok_or(io::ErrorKind::NotFound)?;
        // Logs of one session can be joined: the first heading counts, and the last of all else.
        let mut joined = Vec::new();
        pieces.iter().try_for_each(|piece| self.append_log(piece, &mut joined))?;
        joined.shrink_to_fit();
        if archived.is_empty() && pieces.len() == 1 {
            return Ok(joined);
        }
        let snapshot = || -> Result<_> {
            let log = Log::parse(&joined).ok_or("its temp file is damaged")?;
            let mut snapshot = Snapshot::new(log.heading.clone(), log.at, log.session);
            log.messages().try_for_each(|(id, json)| snapshot.push(id, None, json))?;
            // An account deletes old activity by itself, and no export shows a rewind by leaving something out.
            (snapshot.title, snapshot.leaf, snapshot.is_partial) = (log.title, log.leaf, true);
            log::update(archived, &snapshot)
        };
        snapshot().map_err(io_error)
    }
}
