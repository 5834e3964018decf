use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use hoarder_application::{
    Result,
    memory::ports::{Learned, Memories},
};
use hoarder_domain::{Digest, archive::CatalogKey};

use super::{Disk, disk::parent};

const RECORDS: &str = "memory/records";
const MARKS: &str = "memory/learned";
const SENT: &str = "memory/sent";
const LEARNED: &str = "cache/memories";

/// Notes and tombstones as `memory/records/<digest>.json`, marks as empty files beside them, and
/// what was learned as one file for each session under `cache/memories/`.
#[derive(Debug)]
pub struct FsMemories(pub Arc<Disk>);

impl FsMemories {
    fn record(&self, id: Digest) -> PathBuf {
        self.0.path(RECORDS).join(format!("{id}.json"))
    }

    fn cache(&self, session: &CatalogKey) -> PathBuf {
        self.0.path(LEARNED).join(format!("{session}.json"))
    }

    fn digests(&self, folder: &Path, suffix: &str) -> Result<Vec<Digest>> {
        Ok(self.0.list(folder, suffix)?.iter().filter_map(|name| name.parse().ok()).collect())
    }

    fn set_mark(&self, file: &Path, marked: bool) -> Result<()> {
        match marked {
            true if file.exists() => Ok(()),
            true => self.0.replace(file, b""),
            false => self.remove(file),
        }
    }

    fn remove(&self, file: &Path) -> Result<()> {
        if self.0.remove(file)? { self.0.sync_folder(parent(file)) } else { Ok(()) }
    }
}

impl Memories for FsMemories {
    fn marked(&self) -> Result<Vec<CatalogKey>> {
        let (root, mut keys) = (self.0.path(MARKS), Vec::new());
        for repository in self.digests(&root, "")? {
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
        let Some(learned) = learned else { return self.remove(&self.cache(session)) };
        let json = serde_json::to_vec(learned).map_err(std::io::Error::from)?;
        self.0.replace_lazily(&self.cache(session), &json)
    }

    fn records(&self) -> Result<Vec<(Digest, Vec<u8>)>> {
        let mut records = Vec::new();
        for id in self.digests(&self.0.path(RECORDS), ".json")? {
            records.extend(self.0.read(&self.record(id))?.map(|json| (id, json)));
        }
        Ok(records)
    }

    fn add_record(&self, json: &[u8]) -> Result<()> {
        self.0.replace(&self.record(Digest::of(json)), json)
    }

    fn remove_record(&self, id: Digest) -> Result<()> {
        self.remove(&self.record(id))
    }

    fn sent(&self, location: Digest) -> Result<HashSet<Digest>> {
        Ok(self.digests(&self.0.path(SENT).join(location.to_string()), "")?.into_iter().collect())
    }

    fn set_sent(&self, location: Digest, id: Digest, sent: bool) -> Result<()> {
        self.set_mark(&self.0.path(SENT).join(format!("{location}/{id}")), sent)
    }
}
