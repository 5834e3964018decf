//! Where transcripts are: `projects/<slug>/agent-transcripts/<id>/<id>.jsonl`, and `subagents/` there.

use std::path::Path;

use itertools::Itertools;

use crate::sources::{
    jsonl::folder,
    places::{base_name, existing_folder, parent_of_folder, read_settings},
};

pub const TRANSCRIPTS: &str = "agent-transcripts";

pub fn project_of(transcript: &Path) -> Option<&Path> {
    parent_of_folder(transcript, 3, &[TRANSCRIPTS])
}

/// The working folder, if Cursor has noted it or it is still there.
pub fn working_folder(project: &Path) -> Option<String> {
    let noted = read_settings(&project.join(".workspace-trusted"))
        .and_then(|file| file["workspacePath"].as_str().map(folder));
    noted.or_else(|| existing_folder(base_name(project), slug)?.into_os_string().into_string().ok())
}

pub fn slug(path: &str) -> String {
    path.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).join("-")
}
