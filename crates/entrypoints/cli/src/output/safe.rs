//! Keeps text from sessions, paths and settings from acting on the terminal.

use std::io::{self, Write};

use serde::Serialize;

/// Control codes, and the marks that reorder the text around them.
fn affects_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escaping(text: &str, keep: impl Fn(char) -> bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if affects_terminal(c) && !keep(c) {
            escaped.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// One line of text, with control codes escaped.
pub fn safe(text: &str) -> String {
    escaping(text, |_| false)
}

/// The same document to a JSON parser, as the escapes are JSON's own.
pub fn json(document: &impl Serialize) -> serde_json::Result<String> {
    Ok(escaping(&serde_json::to_string_pretty(document)?, |c| c == '\n'))
}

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
        let text = escaping(&String::from_utf8_lossy(&self.line), |c| matches!(c, '\n' | '\t'));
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

    #[test]
    fn escaped_json_parses_to_the_same_document() {
        let document = serde_json::json!({ "id": "a\u{9b}\u{202e}\n\u{7f}" });
        let text = json(&document).unwrap();
        assert!(text.chars().all(|c| c == '\n' || !affects_terminal(c)));
        assert_eq!(serde_json::from_str::<serde_json::Value>(&text).unwrap(), document);
    }
}
