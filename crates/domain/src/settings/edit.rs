//! Changes to a settings file, which keep its other keys and their order.

use std::path::Path;

use serde_json::Value;

use super::{Assignment, Problem, Sources, TargetDraft, keys::Keys, prices};
use crate::{archive::Provider, replica::Target};

/// A change that a command makes to a settings file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    /// Sets a project's `gitCatalogEnabled`.
    GitCatalog(bool),
    /// Selects local storage, and keeps the bucket's settings for later.
    SelectLocal,
    /// Selects this bucket.
    SelectS3(Target),
    /// Replaces the choice of sources.
    Sources(Sources),
    /// Turns the sources in `names` on or off. `installed` lists the sources that are installed.
    #[allow(missing_docs, reason = "the variant's text covers its fields")]
    SwitchSources { names: Vec<Provider>, on: bool, installed: Vec<Provider> },
    /// Sets one key.
    Set(Assignment),
}

impl Edit {
    /// The new text of `file`. Text that is not a JSON object is refused, and so not lost.
    pub fn apply(&self, file: &Path, text: Option<&[u8]>) -> Result<Vec<u8>, Problem> {
        let mut keys = Keys::parse(file, text)?;
        let mut values = keys.values.clone();
        let mut set = |key: &str, value: Value| drop(values.insert(key.into(), value));
        match self {
            Self::GitCatalog(enabled) => set("gitCatalogEnabled", (*enabled).into()),
            Self::Sources(Sources::Unset) => drop(values.shift_remove("sources")),
            Self::Sources(sources) => set("sources", sources.json()),
            Self::SwitchSources { names, on, installed } => {
                // Refuse an invalid list: the default could enable a source that it left out.
                let sources = Sources::take(&mut keys);
                keys.problems.pop().map_or(Ok(()), Err)?;
                set("sources", sources.switched(names, *on, installed).json());
            }
            Self::Set(Assignment { key, value }) => match key.strip_prefix("prices.") {
                Some(model) => {
                    let mut models = prices::models(&mut keys);
                    keys.problems.pop().map_or(Ok(()), Err)?;
                    // Of two spellings of one name, the later one counts.
                    models.shift_remove(model);
                    models.insert(model.into(), value.clone());
                    set("prices", models.into());
                }
                None => set(key, value.clone()),
            },
            Self::SelectLocal => set("storageTarget", "local".into()),
            Self::SelectS3(target) => {
                set("storageTarget", "s3".into());
                set("s3", TargetDraft::from(target).json());
            }
        }
        Ok(format!("{:#}\n", Value::Object(values)).into_bytes())
    }
}
