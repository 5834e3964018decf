//! Finds the tools that Hoarder replaces among Pi's packages and extensions.

use std::{fs, path::Path};

use hoarder_application::predecessors::ReplacedTool;
use serde_json::Value;

use crate::sources::{pi::sources_in, places::read_settings};

const NAMES: [&str; 5] =
    ["pi-session-hoarder", "pi-archive", "hansard", "pi-session-search", "pi-goosedump"];

pub fn installed(agent_dir: &Path, project_dir: &Path) -> Vec<ReplacedTool> {
    let mut tools = Vec::new();
    for (folder, flag) in [(agent_dir, ""), (project_dir, " -l")] {
        let file = folder.join("settings.json");
        let settings = read_settings(&file).unwrap_or_default();
        let mut found = |source: &str, removal| {
            tools.extend(name_in(source).map(|name| ReplacedTool { name, removal }));
        };
        for source in sources(&settings["packages"]) {
            found(source, format!("run `pi remove{flag} {source}`"));
        }
        for source in sources(&settings["extensions"]) {
            found(source, format!("take it out of \"extensions\" in {}", file.display()));
        }
        for entry in fs::read_dir(folder.join("extensions")).into_iter().flatten().flatten() {
            let removal = format!("delete {}", entry.path().display());
            found(&entry.file_name().to_string_lossy(), removal);
        }
    }
    tools
}

/// Sources with shell characters are dropped, since a project could inject a command into the
/// removal advice.
fn sources(list: &Value) -> impl Iterator<Item = &str> {
    sources_in(list)
        .filter(|source| source.chars().all(|c| c.is_alphanumeric() || "@:/._-~^+".contains(c)))
}

/// The tool named by `npm:@scope/name@1.0`, `git:host/owner/name.git` or `/path/name/index.ts`.
fn name_in(source: &str) -> Option<&'static str> {
    NAMES.into_iter().find(|name| source.split([':', '/', '@', '.']).any(|part| part == *name))
}
