//! Makes sessions of any size from the entries of a real one.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use serde_json::json;

pub struct Sample {
    pub path: PathBuf,
    /// With their line ends. The first is the header.
    pub lines: Vec<Vec<u8>>,
}

impl Sample {
    pub fn read(path: PathBuf) -> io::Result<Self> {
        let text = fs::read(&path)?;
        let lines: Vec<_> = text.split_inclusive(|&byte| byte == b'\n').map(Vec::from).collect();
        if lines.len() < 100 {
            return Err(io::Error::other("it has fewer than 100 lines"));
        }
        Ok(Self { path, lines })
    }

    /// Writes a session of at least `bytes`, going round the entries from one that `number` picks.
    pub fn grow(&self, to: &Path, number: usize, cwd: &Path, bytes: usize) {
        let id = format!("00000000-0000-4000-8000-{number:012}");
        let header = json!({ "type": "session", "version": 3, "id": id, "cwd": cwd });
        let mut file = BufWriter::new(File::create(to).unwrap());
        writeln!(file, "{header}").unwrap();
        let entries = self.lines[1..].iter().filter(|line| line.ends_with(b"\n"));
        let mut entries = entries.cycle().skip(number % self.lines.len());
        let mut written = 0;
        while written < bytes {
            let entry = entries.next().unwrap();
            file.write_all(entry).unwrap();
            written += entry.len();
        }
        file.into_inner().unwrap().sync_all().unwrap();
    }
}

/// An entry of 4,096 bytes that differs for each `number`.
pub fn entry(number: usize) -> Vec<u8> {
    let words: String = (0..1024).map(|word| format!("{:x} ", word * 7919 + number)).collect();
    let start = format!(r#"{{"type":"custom","id":"{number:08x}","data":"{words}"#);
    format!("{start:.4093}\"}}\n").into_bytes()
}

pub fn append(file: &Path, bytes: &[u8]) {
    File::options().create(true).append(true).open(file).unwrap().write_all(bytes).unwrap();
}
