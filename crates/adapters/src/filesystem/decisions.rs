use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use hoarder_application::{
    Result,
    decisions::{Decision, Decisions},
    replica::{Consent, Consents},
};
use hoarder_domain::{
    Digest,
    archive::{CatalogKey, Provider},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Disk, cache::record_path};

/// Decisions as one durable file each under `decisions/`. A decision holds while its file exists.
/// The file says only what the decision is about, except that a consent also lists sources.
#[derive(Debug)]
pub struct FsDecisions(pub Arc<Disk>);

#[derive(Serialize, Deserialize)]
struct ConsentJson {
    about: Digest,
    confirmed: bool,
    allowed: BTreeSet<Provider>,
    denied: BTreeSet<Provider>,
}

impl FsDecisions {
    fn file(&self, kind: &str, subject: &str) -> PathBuf {
        record_path(&self.0, &format!("decisions/{kind}"), Path::new(subject))
    }

    /// The subject of each readable decision of one kind.
    fn subjects(&self, kind: &str) -> Result<Vec<String>> {
        let (folder, mut subjects) = (self.0.path("decisions").join(kind), Vec::new());
        for name in self.0.list(&folder, ".json")? {
            let json = self.0.read(&folder.join(format!("{name}.json")))?.unwrap_or_default();
            let record: Value = serde_json::from_slice(&json).unwrap_or_default();
            subjects.extend(record["about"].as_str().map(str::to_owned));
        }
        Ok(subjects)
    }

    fn file_and_subject(&self, decision: &Decision) -> (PathBuf, String) {
        let (kind, subject) = match decision {
            Decision::GitCatalog(folder) => ("git-catalog", folder.to_string_lossy().into_owned()),
            Decision::Upload(location, key) => ("upload", format!("{location}/{key}")),
            Decision::Deleted(key) => ("deleted", key.to_string()),
            Decision::KeySaved(id) => ("key-saved", id.to_string()),
            Decision::Told(what) => ("told", what.clone()),
        };
        (self.file(kind, &subject), subject)
    }
}

impl Decisions for FsDecisions {
    fn holds(&self, decision: &Decision) -> Result<bool> {
        Ok(self.0.read(&self.file_and_subject(decision).0)?.is_some())
    }

    fn deleted(&self) -> Result<Vec<CatalogKey>> {
        Ok(self.subjects("deleted")?.iter().filter_map(|key| CatalogKey::parse(key)).collect())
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

impl Consents for FsDecisions {
    fn consent(&self, location: Digest) -> Result<Option<Consent>> {
        let file = self.file("consent", &location.to_string());
        let Some(json) = self.0.read(&file)? else { return Ok(None) };
        let Ok(ConsentJson { confirmed, allowed, denied, .. }) = serde_json::from_slice(&json)
        else {
            tracing::warn!("a saved consent is not valid, so it allows no uploads");
            return Ok(Some(Consent { confirmed: true, ..Consent::default() }));
        };
        Ok(Some(Consent { confirmed, allowed, denied }))
    }

    fn set_consent(&self, location: Digest, consent: &Consent) -> Result<()> {
        let (Consent { confirmed, allowed, denied }, name) =
            (consent.clone(), location.to_string());
        let json = json!(ConsentJson { about: location, confirmed, allowed, denied });
        self.0.replace(&self.file("consent", &name), format!("{json}\n").as_bytes())?;
        // Remove any blanket consent, which an older Hoarder would apply to every source.
        if self.has_blanket_consent(location)? {
            self.0.remove_durably(&self.file("upload", &name))?;
        }
        Ok(())
    }

    fn has_blanket_consent(&self, location: Digest) -> Result<bool> {
        Ok(self.0.read(&self.file("upload", &location.to_string()))?.is_some())
    }

    fn blanket_consents(&self) -> Result<Vec<Digest>> {
        // This runs whenever a handle opens, and few archives have the folder.
        if !self.0.path("decisions/upload").exists() {
            return Ok(Vec::new());
        }
        Ok(self.subjects("upload")?.iter().filter_map(|subject| subject.parse().ok()).collect())
    }
}
