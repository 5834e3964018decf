//! Finds the entries on a line, whatever a crash or an editor has done to it.

use std::io::{self, BufRead, Read};

use hoarder_application::{
    conversation::MAX_ENTRY_BYTES,
    sources::{Item, Recognition},
};

use super::{
    EntryReader,
    json::{lossy, mend_surrogates, objects_in},
};

/// Offers `reader` each object on a line, and reports what is wrong with the line.
pub fn read_line<R: EntryReader>(reader: &mut R, line: &[u8], out: &mut dyn FnMut(Item<'_>)) {
    let line = lossy(line);
    let line = mend_surrogates(line.trim_matches(['\u{feff}', '\0', ' ', '\t', '\r']));
    if line.is_empty() || (line.starts_with('{') && reader.read(&line, true, out)) {
        return;
    }
    let (mut whole, mut covered) = (0, 0);
    for object in objects_in(&line, R::START).map(|object| object.get()) {
        if reader.read(object, object.as_ptr() == line.as_ptr(), out) {
            whole += 1;
            covered += object.len();
        }
    }
    let torn = covered < line.len() - line.matches(['\0', '\r']).count();
    let problem = match (whole, torn) {
        (0, _) => "skipped, because it is cut off or is not a JSON object",
        (_, true) => "a cut-off entry was skipped, and the rest of the line was read",
        (1, false) => return,
        (_, false) => "it has several entries, and all were read",
    };
    out(Item::Problem(problem.into()));
}

/// The first answer that `classify` gives for an object in the file, skipping lines that do not
/// parse. It reads up to 64 MB, as Claude Code's first entry can be a prompt with images.
pub fn first_of(
    file: &mut dyn BufRead,
    start: &str,
    mut classify: impl FnMut(&str) -> Option<Recognition>,
) -> io::Result<Recognition> {
    let (mut head, mut line, mut has_objects) = (file.take(MAX_ENTRY_BYTES), Vec::new(), false);
    while head.read_until(b'\n', &mut line)? > 0 {
        for object in objects_in(&String::from_utf8_lossy(&line), start) {
            has_objects = true;
            if let Some(recognition) = classify(object.get()) {
                return Ok(recognition);
            }
        }
        line.clear();
    }
    Ok(Recognition::Foreign(match head.limit() {
        MAX_ENTRY_BYTES => "it is empty",
        0 => "it has no entry in its first 64 MB",
        _ if has_objects => "it has no message yet",
        _ => "it has no line that is a JSON object",
    }))
}
