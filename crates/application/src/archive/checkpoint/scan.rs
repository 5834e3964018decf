//! Counts a file's lines, and collects the sidecars and working folder that the lines refer to.

use std::{collections::HashSet, path::Path};

use super::Warning;
use crate::{
    Result,
    archive::{input::Input, ports::Scan},
    lines::Lines,
    sources::{MAX_LINE_BYTES, SidecarRef, Source},
};

/// Continues `scan` to the end of the file, holding at most one line in memory.
pub fn extend(
    source: &dyn Source,
    input: &mut Input<'_>,
    scan: &mut Scan,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    let (Scan { offset, lines, sidecars, moved_to, version }, path) = (scan, input.path);
    *version = source.format().scan_version();
    let mut seen: HashSet<_> = sidecars.iter().map(|reference| reference.path.clone()).collect();
    let mut look_into = |line: Option<&[u8]>, number| match line {
        Some(line) => {
            *moved_to = source.format().moved_to(line).or(moved_to.take());
            let named = source.format().sidecars_in(path, line, number).into_iter();
            sidecars.extend(named.filter(|reference| seen.insert(reference.path.clone())));
        }
        None => warnings.push(Warning::LongLine(number)),
    };

    let mut cutter = Lines::up_to(MAX_LINE_BYTES);
    input.read(*offset..input.length, &mut |bytes| {
        cutter.feed(bytes, |line, length| {
            *lines += 1;
            *offset += length + 1;
            look_into(line, *lines);
            Ok(())
        })
    })?;
    look_into(cutter.rest().0, *lines + 1);
    Ok(())
}

/// The sidecars that the file at `path` refers to, followed by any others found next to it.
pub fn all_sidecars(source: &dyn Source, path: &Path, scan: &Scan) -> Vec<SidecarRef> {
    let named: HashSet<_> = scan.sidecars.iter().map(|reference| &reference.path).collect();
    let others =
        source.layout().sidecars_beside(path).into_iter().filter(|it| !named.contains(&it.path));
    scan.sidecars.iter().cloned().chain(others).collect()
}
