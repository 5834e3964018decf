//! The files beside a transcript: long output in `<id>/tool-results/`, and a subagent's `.meta.json`.
//!
//! Each is named by its path below the project's folder. Only that part of a path in a session's
//! text is used, so the text cannot point elsewhere, and the name still works on another machine.

use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
};

use hoarder_application::sources::SidecarRef;
use hoarder_domain::archive::{FileName, SidecarField};
use memchr::memmem::Finder;
use walkdir::WalkDir;

use super::names;
use crate::sources::{jsonl::Object, replay::last_parts};

const RESULTS: &str = "tool-results";
const META: &str = ".meta.json";
/// The pages of a PDF have a folder of their own.
const MAX_DEPTH: usize = 3;
/// How much of a result is looked at for the notice that it starts with.
const NOTICE_BYTES: usize = 2000;

/// The sidecars that the results on a line name.
pub fn named_in(session: &Path, line: &[u8], number: u64) -> Vec<SidecarRef> {
    static MARK: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(RESULTS));
    let text = MARK.find(line).map(|_| String::from_utf8_lossy(line)).unwrap_or_default();
    let Some(line) = Object::parse(text.trim_start_matches('\u{feff}')) else { return Vec::new() };
    let results = line.object("message").list("content");
    let names = results.iter().filter_map(|result| name_for(&line, result));
    names.filter_map(|name| reference(session, &name, line.name("uuid"), number)).collect()
}

/// The name of the file that holds the whole of a tool's result.
pub fn name_for(line: &Object<'_>, result: &Object<'_>) -> Option<String> {
    if result.kind() != "tool_result" || !result.json("content").contains(RESULTS) {
        return None;
    }
    let text =
        result.string("content").or_else(|| result.list("content").first()?.string("text"))?;
    let start = &text[..text.floor_char_boundary(NOTICE_BYTES)];
    let is_notice = start.starts_with("<persisted-output>")
        || start.starts_with("Error: result (")
        || line.object("toolUseResult").has("persistedOutputPath");
    let (_, path) = start.split_once(" saved to").filter(|_| is_notice)?;
    let path = path.lines().next()?.trim_end().trim_end_matches('.');
    Some(last_parts::<3>(path)?.join("/")).filter(|name| is_result(name))
}

/// The few words in which the parent described a subagent's task, if `name` is a `.meta.json`.
pub fn description_in(name: &str, read: &dyn Fn() -> Option<String>) -> Option<String> {
    let text = name.ends_with(META).then(read)??;
    Object::parse(text.trim_start_matches('\u{feff}'))?.name("description")
}

/// Every file in the session's own `tool-results/`, or a subagent's `.meta.json`.
pub fn beside(session: &Path) -> Vec<SidecarRef> {
    let (own, folder) = (names::below_project_folder(session), project_folder(session));
    let Some((stem, folder)) = own.as_str().strip_suffix(".jsonl").zip(folder) else {
        return Vec::new();
    };
    let files = match names::is_subagent(own.base_name()) {
        true => WalkDir::new(folder.join(format!("{stem}{META}"))),
        false => WalkDir::new(folder.join(stem).join(RESULTS)),
    };
    let files = files.max_depth(MAX_DEPTH).sort_by_file_name().into_iter().flatten();
    let name = |path: &Path| Some(path.strip_prefix(folder).ok()?.to_str()?.replace('\\', "/"));
    let names =
        files.filter(|file| !file.file_type().is_dir()).filter_map(|file| name(file.path()));
    names.filter_map(|name| reference(session, &name, None, 0)).collect()
}

/// Where the sidecar `name` of a session goes, if Claude Code gives such names.
pub fn place(session: &Path, name: &FileName) -> Option<PathBuf> {
    let known = is_result(name.as_str()) || is_meta(name.base_name());
    Some(project_folder(session).filter(|_| known)?.join(name.as_str()))
}

pub fn is_sidecar(path: &Path) -> bool {
    let name = |path: &Path| path.file_name().and_then(|name| name.to_str()).map(str::to_owned);
    let is_results = |folder: &Path| {
        folder.ends_with(RESULTS)
            && folder.parent().and_then(name).is_some_and(|id| names::is_uuid(&id))
    };
    path.ancestors().skip(1).take(MAX_DEPTH).any(is_results)
        || name(path).is_some_and(|it| is_meta(&it))
}

fn reference(
    session: &Path,
    name: &str,
    entry_id: Option<String>,
    line: u64,
) -> Option<SidecarRef> {
    let path = place(session, &FileName::try_from(name.to_owned()).ok()?)?;
    Some(SidecarRef {
        path: path.into_os_string().into_string().ok()?,
        within: project_folder(session).map(Path::to_owned),
        entry_id,
        line,
        field: SidecarField::TruncationNotice,
    })
}

fn project_folder(session: &Path) -> Option<&Path> {
    session.ancestors().nth(names::below_project_folder(session).as_str().split('/').count())
}

fn is_result(name: &str) -> bool {
    let parts: Vec<_> = name.split('/').collect();
    matches!(parts[..], [id, RESULTS, _, ..] if names::is_uuid(id))
        && FileName::try_from(name.to_owned()).is_ok()
}

fn is_meta(name: &str) -> bool {
    names::is_subagent(name) && name.ends_with(META)
}
