//! Cuts a stream into lines, holding at most one in memory.

use crate::Result;

pub struct Lines {
    limit: u64,
    /// The current line so far. It is emptied once the line exceeds the limit.
    begun: Vec<u8>,
    length: u64,
}

impl Lines {
    pub fn up_to(limit: u64) -> Self {
        Self { limit, begun: Vec::new(), length: 0 }
    }

    /// Calls `each` with every completed line (`None` if it is too long) and its length.
    pub fn feed(
        &mut self,
        mut bytes: &[u8],
        mut each: impl FnMut(Option<&[u8]>, u64) -> Result<()>,
    ) -> Result<()> {
        while let Some(end) = memchr::memchr(b'\n', bytes) {
            if self.length == 0 {
                each(Some(&bytes[..end]), end as u64)?;
            } else {
                self.push(&bytes[..end]);
                let (line, length) = self.rest();
                each(line, length)?;
                self.begun.clear();
                self.length = 0;
            }
            bytes = &bytes[end + 1..];
        }
        self.push(bytes);
        Ok(())
    }

    /// The bytes after the last line feed (`None` if they are too long), and their length.
    pub fn rest(&self) -> (Option<&[u8]>, u64) {
        ((self.length <= self.limit).then_some(&self.begun), self.length)
    }

    fn push(&mut self, bytes: &[u8]) {
        self.length += bytes.len() as u64;
        if self.length > self.limit {
            self.begun = Vec::new();
        } else {
            self.begun.extend_from_slice(bytes);
        }
    }
}
