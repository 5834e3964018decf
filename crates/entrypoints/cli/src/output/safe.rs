//! Keeps a stream of text from acting on the terminal.

use std::io::{self, Write};

use session_hoarder::report::text::safe_text;

/// Passes a stream on to a terminal, a line at a time.
pub struct SafeWriter<W> {
    inner: W,
    line: Vec<u8>,
}

impl<W> SafeWriter<W> {
    pub fn new(inner: W) -> Self {
        Self { inner, line: Vec::new() }
    }
}

impl<W: Write> SafeWriter<W> {
    /// Ends the last line, if the stream left it open.
    pub fn finish_line(&mut self) -> io::Result<()> {
        if self.line.is_empty() { Ok(()) } else { self.write_all(b"\n") }
    }
}

impl<W: Write> Write for SafeWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let end = bytes.iter().rposition(|&byte| byte == b'\n').map(|end| end + 1);
        let taken = &bytes[..end.unwrap_or(bytes.len())];
        self.line.extend_from_slice(taken);
        if end.is_some() || self.line.len() > 1 << 20 {
            self.flush()?;
        }
        Ok(taken.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let text = safe_text(&String::from_utf8_lossy(&self.line));
        self.line.clear();
        self.inner.write_all(text.as_bytes())?;
        self.inner.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_are_spelled_out_even_when_split_between_writes() {
        let mut writer = SafeWriter::new(Vec::new());
        for byte in "é\u{1b}[2J\u{9b}\nend".bytes() {
            writer.write_all(&[byte]).unwrap();
        }
        writer.flush().unwrap();
        assert_eq!(String::from_utf8(writer.inner).unwrap(), "é\\u001b[2J\\u009b\nend");
    }
}
