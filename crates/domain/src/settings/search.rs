//! `extensions/session-search.json`, the settings that users of pi-session-search already have.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Effect, Problem, keys::Keys};

/// What is searched.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SearchSettings {
    /// More folders of sessions.
    pub extra_roots: Vec<ExtraRoot>,
    /// Why the extra roots could not be read, if so.
    pub unknown_roots: Option<Problem>,
    /// Whether what a model says between its tool calls is searched.
    pub index_intermediate: bool,
}

/// A folder of sessions that are searched with the user's own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExtraRoot {
    /// Its absolute path.
    pub path: PathBuf,
    /// What it is called in results. By default the folder's name.
    pub label: String,
    /// Whether its sessions may be uploaded.
    pub upload: bool,
}

impl Default for SearchSettings {
    fn default() -> Self {
        Self { extra_roots: Vec::new(), unknown_roots: None, index_intermediate: true }
    }
}

impl SearchSettings {
    /// Reads the text of `file`. No fault in it stops the archiving of the sources' own folders.
    pub fn parse(file: &Path, text: Option<&[u8]>) -> (Self, Vec<Problem>) {
        let mut keys = match Keys::parse(file, text) {
            Ok(keys) => keys,
            Err(problem) => return Self::unreadable(problem),
        };
        keys.effect = Effect::Ignored;
        let rule = r#"a list of absolute paths, or of objects with "path", "label" and "upload""#;
        let extra_roots =
            keys.take("extraRoots", rule, |list| list.as_array()?.iter().map(root).collect());
        let unknown_roots = keys.problems.last().cloned();
        let index_intermediate = keys.flag("indexIntermediate").unwrap_or(true);
        let extra_roots = extra_roots.unwrap_or_default();
        (Self { extra_roots, unknown_roots, index_intermediate }, keys.finish())
    }

    /// The settings for a file that cannot be used because of `problem`.
    pub fn unreadable(problem: Problem) -> (Self, Vec<Problem>) {
        let problem = Problem { effect: Effect::Ignored, ..problem };
        (Self { unknown_roots: Some(problem.clone()), ..Self::default() }, vec![problem])
    }

    /// The innermost extra root that `path` is in.
    pub fn root_of(&self, path: &Path) -> Option<&ExtraRoot> {
        let around = self.extra_roots.iter().filter(|root| path.starts_with(&root.path));
        around.max_by_key(|root| root.path.components().count())
    }

    /// Whether there is a root with this label, and every such root allows uploads.
    pub fn uploads(&self, label: &str) -> bool {
        let mut labelled = self.extra_roots.iter().filter(|root| root.label == label).peekable();
        labelled.peek().is_some() && labelled.all(|root| root.upload)
    }
}

fn root(value: &Value) -> Option<ExtraRoot> {
    let path = Path::new(value.as_str().or_else(|| value.get("path")?.as_str())?);
    let name = path.file_name().and_then(|name| name.to_str());
    let given = |key| value.get(key).filter(|it| !it.is_null());
    let label = given("label").map_or(name.or(Some("root")), Value::as_str)?.to_owned();
    let upload = given("upload").map_or(Some(false), Value::as_bool)?;
    path.is_absolute().then(|| ExtraRoot { path: path.components().collect(), label, upload })
}
