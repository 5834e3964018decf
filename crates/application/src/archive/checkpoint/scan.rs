//! Counts a file's lines and collects the sidecars that they name.

use std::collections::HashSet;

use super::Warning;
use crate::{
    Result,
    archive::{
        Run,
        input::Input,
        ports::{MAX_LINE_BYTES, Scan},
    },
};

/// Carries `scan` on to the end of the file, holding at most one line in memory.
pub fn extend(
    run: &Run,
    input: &mut Input<'_>,
    scan: &mut Scan,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    let Scan { offset, lines, sidecars } = scan;
    let mut seen: HashSet<_> = sidecars.iter().map(|reference| reference.path.clone()).collect();
    let mut look_into = |line: &Line, number| {
        if line.length > MAX_LINE_BYTES {
            return warnings.push(Warning::LongLine(number));
        }
        let named = run.agent.sidecars_in(&line.bytes, number).into_iter();
        sidecars.extend(named.filter(|reference| seen.insert(reference.path.clone())));
    };

    let mut line = Line::default();
    input.read(*offset..input.stamp.bytes, &mut |mut bytes| {
        while let Some(end) = memchr::memchr(b'\n', bytes) {
            line.push(&bytes[..end]);
            *lines += 1;
            *offset += line.length + 1;
            look_into(&line, *lines);
            line.clear();
            bytes = &bytes[end + 1..];
        }
        line.push(bytes);
        Ok(())
    })?;
    look_into(&line, *lines + 1);
    Ok(())
}

/// A line's bytes, of which none are kept once it passes the limit.
#[derive(Default)]
struct Line {
    bytes: Vec<u8>,
    length: u64,
}

impl Line {
    fn push(&mut self, bytes: &[u8]) {
        self.length += bytes.len() as u64;
        if self.length > MAX_LINE_BYTES {
            self.bytes = Vec::new();
        } else {
            self.bytes.extend_from_slice(bytes);
        }
    }

    fn clear(&mut self) {
        self.bytes.clear();
        self.length = 0;
    }
}
