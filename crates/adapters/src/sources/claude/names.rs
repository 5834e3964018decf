//! Claude Code's paths: `projects/<cwd>/<id>.jsonl`, and `<id>/subagents/agent-<id>.jsonl` beside it.

use std::path::Path;

use hoarder_domain::archive::FileName;

/// A longer folder name is cut, and gets a hash of the whole path.
const MAX_FOLDER_BYTES: usize = 200;

/// `cwd` with a dash for all but ASCII letters and digits. It counts UTF-16 units, as JavaScript does.
pub fn dashed(cwd: &str) -> String {
    let plain = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).unwrap_or(b'-');
    cwd.encode_utf16().map(|unit| char::from(plain(unit))).collect()
}

pub fn project_folder(cwd: &str) -> FileName {
    let mut name = dashed(cwd);
    if name.len() > MAX_FOLDER_BYTES {
        let step = |hash: i32, unit| hash.wrapping_mul(31).wrapping_add(i32::from(unit));
        let hash = cwd.encode_utf16().fold(0, step).unsigned_abs();
        let places = (0..=hash.checked_ilog(36).unwrap_or(0)).rev();
        name.replace_range(MAX_FOLDER_BYTES.., "-");
        name.extend(places.filter_map(|place| char::from_digit(hash / 36u32.pow(place) % 36, 36)));
    }
    FileName::from_parts([name.as_str()])
}

/// The file's name. For a subagent, the path from `<parent id>/subagents/` down.
pub fn below_project_folder(path: &Path) -> FileName {
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    let parent = parts.windows(2).rposition(|it| is_uuid(&it[0]) && it[1] == "subagents");
    let start = parent.unwrap_or(parts.len().saturating_sub(1));
    FileName::from_parts(parts[start..].iter().map(AsRef::as_ref))
}

/// The id in a file name that Claude Code gave. A restore may have added a suffix after a dot.
pub fn id_in(path: &Path) -> Option<&str> {
    let id = path.file_name()?.to_str()?.split('.').next()?;
    (is_uuid(id) || is_subagent(id)).then_some(id)
}

pub fn is_subagent(id: &str) -> bool {
    id.starts_with("agent-")
}

pub fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.chars().all(|c| c == '-' || c.is_ascii_hexdigit())
}
