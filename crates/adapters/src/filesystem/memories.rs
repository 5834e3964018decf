use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use hoarder_application::{
    Result,
    memory::ports::{Learned, LearnedStore},
    notes::NoteStore,
};
use hoarder_domain::{Digest, archive::CatalogKey};

use super::Disk;

const RECORDS: &str = "memory/records";
const MARKS: &str = "memory/learned";
const SENT: &str = "memory/sent";
const LEARNED: &str = "cache/memories";

/// Notes and tombstones as `memory/records/<digest>.json`, the marks of learned sessions and sent
/// records as empty files under `memory/`, and learned memories as one file per session under
/// `cache/memories/`.
#[derive(Debug)]
pub struct FsMemories(pub Arc<Disk>);

impl FsMemories {
    fn record(&self, id: Digest) -> PathBuf {
        self.0.path(RECORDS).join(format!("{id}.json"))
    }

    fn cache(&self, session: &CatalogKey) -> PathBuf {
        self.0.path(LEARNED).join(format!("{session}.json"))
    }

    fn set_mark(&self, file: &Path, marked: bool) -> Result<()> {
        match marked {
            true if file.exists() => Ok(()),
            true => self.0.replace(file, b""),
            false => self.0.remove_durably(file),
        }
    }
}

impl LearnedStore for FsMemories {
    fn marked(&self) -> Result<Vec<CatalogKey>> {
        let (root, mut keys) = (self.0.path(MARKS), Vec::new());
        for repository in self.0.digests::<Vec<_>>(&root, "")? {
            let names = self.0.list(&root.join(repository.to_string()), "")?;
            keys.extend(names.iter().filter_map(|name| CatalogKey::found(repository, name).ok()));
        }
        Ok(keys)
    }

    fn set_marked(&self, session: &CatalogKey, marked: bool) -> Result<()> {
        self.set_mark(&self.0.path(MARKS).join(session.to_string()), marked)
    }

    fn learned(&self, session: &CatalogKey) -> Option<Learned> {
        serde_json::from_slice(&self.0.read(&self.cache(session)).ok()??).ok()
    }

    fn set_learned(&self, session: &CatalogKey, learned: Option<&Learned>) -> Result<()> {
        let Some(learned) = learned else { return self.0.remove_durably(&self.cache(session)) };
        let json = serde_json::to_vec(learned).map_err(std::io::Error::from)?;
        self.0.replace_unsynced(&self.cache(session), &json)
    }
}

impl NoteStore for FsMemories {
    fn records(&self) -> Result<Vec<(Digest, Vec<u8>)>> {
        let mut records = Vec::new();
        for id in self.0.digests::<Vec<_>>(&self.0.path(RECORDS), ".json")? {
            records.extend(self.0.read(&self.record(id))?.map(|json| (id, json)));
        }
        Ok(records)
    }

    fn add_record(&self, json: &[u8]) -> Result<()> {
        self.0.replace(&self.record(Digest::of(json)), json)
    }

    fn remove_record(&self, id: Digest) -> Result<()> {
        self.0.remove_durably(&self.record(id))
    }

    fn sent(&self, location: Digest) -> Result<HashSet<Digest>> {
        self.0.digests(&self.0.path(SENT).join(location.to_string()), "")
    }

    fn set_sent(&self, location: Digest, id: Digest, sent: bool) -> Result<()> {
        self.set_mark(&self.0.path(SENT).join(format!("{location}/{id}")), sent)
    }
}
