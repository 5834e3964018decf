//! Changes to a settings file, which keep its other keys and their order.

use std::path::Path;

use super::{Problem, keys::Keys};

/// A change that a command makes to a settings file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    /// Sets a project's `gitCatalogEnabled`.
    GitCatalog(bool),
}

impl Edit {
    /// The new text of `file`. Text that is not a JSON object is refused, and so not lost.
    pub fn apply(&self, file: &Path, text: Option<&[u8]>) -> Result<Vec<u8>, Problem> {
        let mut values = Keys::parse(file, text)?.values;
        match self {
            Self::GitCatalog(enabled) => {
                values.insert("gitCatalogEnabled".into(), (*enabled).into())
            }
        };
        Ok(format!("{:#}\n", serde_json::Value::Object(values)).into_bytes())
    }
}
