//! Decompresses a session that its agent has compressed.

use std::{
    fs::File,
    io::{self, BufReader, Read, Seek, SeekFrom},
};

use hoarder_application::sources::{SourceFile, Stamp};
use zstd::Decoder;

use super::files::stamp;

const MAX_BYTES: u64 = 4_000_000_000;

/// A decompressing reader. Seeking backwards starts again, so no buffer or temp file is needed.
pub struct Unpacked {
    file: File,
    decoder: Decoder<'static, BufReader<File>>,
    position: u64,
}

impl Unpacked {
    pub fn new(mut file: File) -> io::Result<Self> {
        file.rewind()?;
        Ok(Self { decoder: Decoder::new(file.try_clone()?)?, file, position: 0 })
    }
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.decoder.read(buffer).map_err(|error| match error.raw_os_error() {
            Some(_) => error,
            None => io::Error::other(format!("it is not a complete Zstandard file ({error})")),
        })?;
        self.position += length as u64;
        Ok(length)
    }
}

impl Seek for Unpacked {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let SeekFrom::Start(offset) = to else { return Err(io::ErrorKind::Unsupported.into()) };
        if offset < self.position {
            *self = Self::new(self.file.try_clone()?)?;
        }
        let ahead = offset - self.position;
        io::copy(&mut self.by_ref().take(ahead), &mut io::sink())?;
        Ok(self.position)
    }
}

impl SourceFile for Unpacked {
    fn stamp(&self) -> io::Result<Stamp> {
        self.file.metadata().map(|metadata| stamp(&metadata))
    }

    fn length(&mut self, _: Stamp) -> io::Result<u64> {
        match self.seek(SeekFrom::Start(MAX_BYTES + 1))? {
            length @ ..=MAX_BYTES => Ok(length),
            _ => Err(io::Error::other("it unpacks to over 4 GB; unpack it with `zstd -d` first")),
        }
    }
}
