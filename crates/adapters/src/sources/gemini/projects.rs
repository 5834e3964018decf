//! Which folder in `tmp/` belongs to which working folder. A chat itself has only a hash of that.

use std::path::{Path, PathBuf};

use hoarder_domain::Digest;

use crate::{
    filesystem::read_small,
    sources::{
        jsonl::{absolute_paths, folder, lossy},
        places::{base_name, read_settings},
    },
};

/// The file that names the working folder.
pub const MARKER: &str = ".project_root";
const MAX_PATHS: usize = 200;

/// The working folder of the chats in `project`. An older version named `project` by its hash.
pub fn working_folder(project: &Path) -> Option<String> {
    marked(project).or_else(|| {
        let name = base_name(project);
        let mut all = registered(project.parent()?.parent()?).into_iter();
        Some(all.find(|(cwd, slug)| slug == name || Digest::of(cwd).to_string() == name)?.0)
    })
}

/// The folder with this `hash`, if it is above one of the first paths in a chat's JSON.
pub fn folder_by_hash(hash: &str, json: &str) -> Option<String> {
    let paths = absolute_paths(json).take(MAX_PATHS);
    paths
        .flat_map(|path| {
            Path::new(&path)
                .ancestors()
                .filter_map(Path::to_str)
                .map(String::from)
                .collect::<Vec<_>>()
        })
        .find(|folder| Digest::of(folder).to_string() == hash)
}

/// The folder that Gemini CLI in `dir` has given `cwd`, or else the one that it would give it.
pub fn folder_for(dir: &Path, cwd: Option<&str>) -> PathBuf {
    let (all, base) = (registered(dir), slug(cwd.unwrap_or("unknown")));
    let own = all.iter().find(|(folder, name)| Some(&**folder) == cwd && *name == slug(name));
    let numbered =
        (0..).map(|number| if number == 0 { base.clone() } else { format!("{base}-{number}") });
    let is_free = |name: &String| match marked(&dir.join("tmp").join(name)) {
        Some(owner) => Some(&*owner) == cwd,
        None => all.iter().all(|(folder, taken)| taken != name || Some(&**folder) == cwd),
    };
    let name = own.map(|(_, name)| name.clone()).into_iter().chain(numbered).find(is_free);
    dir.join("tmp").join(name.unwrap_or(base))
}

/// The folder's own name, in lower case and with dashes for all else.
pub fn slug(cwd: &str) -> String {
    let name =
        cwd.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or_default().to_lowercase();
    let words: Vec<_> =
        name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "project".into() } else { format!("{:.240}", words.join("-")) }
}

fn marked(project: &Path) -> Option<String> {
    let bytes = read_small(&project.join(MARKER)).ok()??;
    Some(folder(lossy(&bytes).trim_start_matches('\u{feff}').trim())).filter(|cwd| !cwd.is_empty())
}

/// Each working folder in `projects.json`, with the name that it has there.
fn registered(dir: &Path) -> Vec<(String, String)> {
    let file = read_settings(&dir.join("projects.json")).unwrap_or_default();
    let all = file["projects"].as_object().into_iter().flatten();
    all.filter_map(|(cwd, name)| Some((folder(cwd), name.as_str()?.to_owned()))).collect()
}
