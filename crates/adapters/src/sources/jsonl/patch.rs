//! The patches of `apply_patch`, which OpenAI's models write in any agent.

use std::{borrow::Cow, ops::Range};

use hoarder_domain::conversation::{DiffPart, FileChange, ToolCall};

pub const BEGIN: &str = "*** Begin Patch";
pub const END: &str = "*** End Patch";

/// The files that a call's patch names, if its text starts with one.
pub fn paths(call: &ToolCall) -> Option<Vec<String>> {
    call.strings().map(str::trim_start).find(|text| !text.is_empty())?.strip_prefix(BEGIN)?;
    let files = call.strings().flat_map(str::lines).filter_map(file_heading);
    Some(files.map(|(_, path)| path.into()).collect())
}

/// The parts of a patch that stands alone or is the input of `apply_patch` in a shell. A command
/// that does more than that has none.
pub fn diff(text: &str) -> Vec<DiffPart> {
    let mut parts = Vec::new();
    let Some((before, patch)) = text.split_once(BEGIN) else { return parts };
    let (patch, after) = patch.rsplit_once(END).unwrap_or((patch, ""));
    let is_alone = before.trim().is_empty() || before.trim_start().starts_with("apply_patch");
    if !is_alone || before.trim().lines().count() > 1 || after.trim().lines().count() > 2 {
        return parts;
    }
    for line in patch.lines().skip(1).filter(|line| *line != "*** End of File") {
        if let Some((change, path)) = file_heading(line) {
            parts.push(DiffPart::File { change, path: path.into() });
            continue;
        }
        let starts_hunk = line.starts_with("@@");
        if starts_hunk || !matches!(parts.last(), Some(DiffPart::Replacement { .. })) {
            parts.push(DiffPart::Replacement { old: String::new(), new: String::new() });
        }
        if !starts_hunk && let Some(DiffPart::Replacement { old, new }) = parts.last_mut() {
            let text = line.strip_prefix(['+', '-', ' ']).unwrap_or(line);
            for (side, other_sign) in [(old, '+'), (new, '-')] {
                if !line.starts_with(other_sign) {
                    side.extend([text, "\n"]);
                }
            }
        }
    }
    parts
}

/// Where the patch in `text` is. One that was cut off runs to the end.
pub fn find(text: &str) -> Option<Range<usize>> {
    let start = text.find(BEGIN)?;
    Some(start..text[start..].rfind(END).map_or(text.len(), |end| start + end + END.len()))
}

/// What the author of a patch must have written: the names of its files, and its new lines.
pub fn written(patch: &str) -> impl Iterator<Item = &str> {
    patch.lines().filter_map(|line| match file_heading(line) {
        Some((_, path)) => path.rsplit(['/', '\\']).next(),
        None => line.strip_prefix('+'),
    })
}

/// A line of a patch that is applied in `folder`, with that folder before any path.
pub fn below<'a>(folder: &str, line: &'a str) -> Cow<'a, str> {
    match line.split_once(": ").zip(file_heading(line)) {
        Some(((heading, _), (_, path))) => format!("{heading}: {}", joined(folder, path)).into(),
        None => line.into(),
    }
}

/// Where `path` leads from `folder`, which is empty for the working folder.
pub fn joined(folder: &str, path: &str) -> String {
    let is_whole = matches!(folder, "" | ".") || path.starts_with('/');
    if is_whole { path.into() } else { format!("{folder}/{path}") }
}

fn file_heading(line: &str) -> Option<(FileChange, &str)> {
    let (heading, path) = line.strip_prefix("*** ")?.split_once(": ")?;
    let change = match heading {
        "Update File" => FileChange::Updated,
        "Add File" => FileChange::Added,
        "Delete File" => FileChange::Deleted,
        "Move to" => FileChange::MovedTo,
        _ => return None,
    };
    Some((change, path.trim()))
}
