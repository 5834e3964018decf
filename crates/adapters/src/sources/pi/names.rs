//! Pi's paths: `sessions/--<cwd>--/<start>_<id>.jsonl`.

use std::path::Path;

use hoarder_application::sources::Header;
use hoarder_domain::{
    Digest, Time,
    archive::{FileName, SessionId},
};

use crate::sources::places::existing_folder;

/// The longest name that common file systems take.
const MAX_NAME_BYTES: usize = 255;

pub fn project_folder(cwd: &str) -> FileName {
    let encoded = encode_cwd(cwd);
    let name = match encoded.len() + 4 {
        ..=MAX_NAME_BYTES => format!("--{encoded}--"),
        _ => format!("--{}--", Digest::of(cwd)),
    };
    FileName::from_parts([name.as_str()])
}

pub fn default_file_name(header: &Header) -> FileName {
    let start = header.started_at.map(|time| time.to_string().replace([':', '.'], "-") + "_");
    let id = SessionId::pi(&header.id).safe_name();
    FileName::from_parts([format!("{}{id}.jsonl", start.unwrap_or_default()).as_str()])
}

/// The part of `path` after its project folder, or just the file's name if it is in none.
pub fn below_project_folder(path: &Path) -> FileName {
    let mut parts = Vec::new();
    for part in path {
        if part == ".." { drop(parts.pop()) } else { parts.push(part.to_string_lossy()) }
    }
    let last = parts.len().saturating_sub(1);
    let start = parts[..last].iter().rposition(|part| encoded_cwd(part).is_some());
    FileName::from_parts(parts[start.map_or(last, |index| index + 1)..].iter().map(AsRef::as_ref))
}

/// The id and the start time in the name that Pi gave a file.
pub fn id_in(path: &Path) -> Option<(&str, Time)> {
    let (start, id) = path.file_stem()?.to_str()?.split_once('_')?;
    // A restore may have marked the name, as in `<id>.partial.revision-3.jsonl`.
    let id = id.split(".revision-").next()?.trim_end_matches(".partial");
    let (day, time) = start.split_once('T')?;
    let started_at =
        format!("{day}T{}", time.replacen('-', ":", 2).replace('-', ".")).parse().ok()?;
    Some((id, started_at))
}

pub fn header_from_path(path: &Path) -> Option<Header> {
    let (id, started_at) = id_in(path)?;
    let cwd = encoded_cwd_of(path).and_then(|encoded| existing_folder(encoded, encode));
    let cwd = cwd.and_then(|cwd| cwd.into_os_string().into_string().ok());
    Some(Header { id: id.into(), cwd, started_at: Some(started_at), ..Header::default() })
}

/// `a/b` and `a-b` have the same encoding, so both count as being under `a`.
pub fn may_fall_under(path: &Path, folder: &Path) -> bool {
    let folder = encode_cwd(&folder.to_string_lossy());
    let rest = encoded_cwd_of(path).and_then(|own| own.strip_prefix(&folder));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
}

fn encode_cwd(cwd: &str) -> String {
    encode(cwd.strip_prefix(['/', '\\']).unwrap_or(cwd))
}

fn encode(path: &str) -> String {
    path.replace(['/', '\\', ':'], "-")
}

fn encoded_cwd_of(path: &Path) -> Option<&str> {
    encoded_cwd(path.parent()?.file_name()?.to_str()?)
}

fn encoded_cwd(name: &str) -> Option<&str> {
    name.strip_prefix("--")?.strip_suffix("--")
}
