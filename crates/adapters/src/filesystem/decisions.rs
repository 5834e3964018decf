use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use hoarder_application::{
    Result,
    archive::ports::{Decision, Decisions},
};
use hoarder_domain::archive::CatalogKey;
use serde_json::json;

use super::{Disk, notes::file_about};

/// Decisions as one durable file each under `decisions/`. Its existence is the decision, and its
/// text says what it is about.
#[derive(Debug)]
pub struct FsDecisions(pub Arc<Disk>);

impl FsDecisions {
    fn file_and_subject(&self, decision: &Decision) -> (PathBuf, String) {
        let (kind, subject) = match decision {
            Decision::GitCatalog(folder) => ("git-catalog", folder.to_string_lossy().into_owned()),
            Decision::UploadAll(location) => ("upload", location.to_string()),
            Decision::Upload(location, key) => ("upload", format!("{location}/{key}")),
            Decision::Deleted(key) => ("deleted", key.to_string()),
            Decision::Told(what) => ("told", what.clone()),
        };
        (file_about(&self.0, &format!("decisions/{kind}"), Path::new(&subject)), subject)
    }
}

impl Decisions for FsDecisions {
    fn holds(&self, decision: &Decision) -> Result<bool> {
        Ok(self.0.read(&self.file_and_subject(decision).0)?.is_some())
    }

    fn deleted(&self) -> Result<Vec<CatalogKey>> {
        let (folder, mut keys) = (self.0.path("decisions/deleted"), Vec::new());
        for name in self.0.list(&folder, ".json")? {
            let key = |json: Vec<u8>| {
                let record: serde_json::Value = serde_json::from_slice(&json).ok()?;
                let (repository, name) = record["about"].as_str()?.split_once('/')?;
                CatalogKey::found(repository.parse().ok()?, name).ok()
            };
            keys.extend(self.0.read(&folder.join(format!("{name}.json")))?.and_then(key));
        }
        Ok(keys)
    }

    fn set(&self, decision: &Decision, holds: bool) -> Result<()> {
        let (file, subject) = self.file_and_subject(decision);
        if holds {
            self.0.replace(&file, format!("{}\n", json!({ "about": subject })).as_bytes())
        } else {
            self.0.remove_durably(&file)
        }
    }
}
