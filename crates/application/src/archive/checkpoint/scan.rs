//! Counts a file's lines and collects the sidecars that they name.

use std::collections::HashSet;

use super::Warning;
use crate::{
    Result,
    archive::{
        input::Input,
        ports::{Agent, MAX_LINE_BYTES, Scan},
    },
    lines::Lines,
};

/// Carries `scan` on to the end of the file, holding at most one line in memory.
pub fn extend(
    agent: &dyn Agent,
    input: &mut Input<'_>,
    scan: &mut Scan,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    let Scan { offset, lines, sidecars } = scan;
    let mut seen: HashSet<_> = sidecars.iter().map(|reference| reference.path.clone()).collect();
    let mut look_into = |line: Option<&[u8]>, number| match line {
        Some(line) => {
            let named = agent.sidecars_in(line, number).into_iter();
            sidecars.extend(named.filter(|reference| seen.insert(reference.path.clone())));
        }
        None => warnings.push(Warning::LongLine(number)),
    };

    let mut cutter = Lines::up_to(MAX_LINE_BYTES);
    input.read(*offset..input.stamp.bytes, &mut |bytes| {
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
