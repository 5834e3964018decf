//! Whether Pi loads Hoarder's extension in all projects.

use std::path::Path;

use hoarder_application::sources::Connector;
use serde_json::Value;

use super::Pi;
use crate::{
    filesystem::expand_home,
    sources::places::{children, read_settings},
};

const PACKAGE: &str = "pi-hoarder";

pub fn connector(pi: &Pi) -> Connector {
    let settings = read_settings(&pi.agent_dir.join("settings.json")).unwrap_or_default();
    let mut sources =
        ["packages", "extensions"].into_iter().flat_map(|key| sources_in(&settings[key]));
    let is_connected = sources.any(|source| is_ours(pi, source))
        || children(&pi.agent_dir.join("extensions")).iter().any(|path| is_in_package(path));
    Connector::Manual {
        is_connected,
        instructions: |_| {
            "install the extension with `npm run prepare && pi install .` in Hoarder's checkout"
                .into()
        },
    }
}

/// The sources in a list of Pi's settings, each a string or an object with a `source`.
pub fn sources_in(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array()
        .into_iter()
        .flatten()
        .filter_map(|entry| entry.as_str().or(entry["source"].as_str()))
}

/// Pi has a package as `npm:NAME@VERSION`, as a path, or as a repository that it clones below `git/`.
fn is_ours(pi: &Pi, source: &str) -> bool {
    if let Some(name) = source.strip_prefix("npm:") {
        return name.split('@').next() == Some(PACKAGE);
    }
    let path = expand_home(source, pi.home.as_deref());
    if path.is_some_and(|path| is_in_package(&pi.agent_dir.join(path))) {
        return true;
    }
    let clones = children(&pi.agent_dir.join("git")).into_iter().flat_map(|host| children(&host));
    clones.flat_map(|owner| children(&owner)).any(|clone| {
        let name = clone.iter().rev().take(2).filter_map(|part| part.to_str());
        name.into_iter().all(|part| source.contains(part)) && is_in_package(&clone)
    })
}

/// Whether the nearest `package.json` at or above `path` is the extension's.
fn is_in_package(path: &Path) -> bool {
    let Ok(path) = dunce::canonicalize(path) else { return false };
    let manifest = path.ancestors().find_map(|folder| read_settings(&folder.join("package.json")));
    manifest.is_some_and(|manifest| manifest["name"] == PACKAGE)
}
