use std::{collections::HashSet, path::PathBuf, sync::Arc};

use hoarder_application::{
    Result,
    memory::ports::{Learned, LearnedStore},
    notes::NoteStore,
};
use hoarder_domain::{Digest, archive::CatalogKey};

use super::{Disk, keyed_lines::KeyedLines, records::Records};

const RECORDS: &str = "memory/records";
const MARKS: &str = "memory/learned";
const MARK: &[u8] = b"learned";
const SENT: &str = "memory/sent";
const LEARNED: &str = "cache/memories";

/// Notes and tombstones as `memory/records/<digest>.json`, the marks of sent records as empty files,
/// and a line for each learned session in `memory/learned/`, with its memories in `cache/memories/`.
#[derive(Debug)]
pub struct FsMemories {
    disk: Arc<Disk>,
    marks: KeyedLines,
    learned: Records,
}

impl FsMemories {
    /// The memories of the archive on `disk`.
    pub fn new(disk: Arc<Disk>) -> Self {
        Self { marks: KeyedLines::new(&disk, MARKS), learned: Records::new(&disk, LEARNED), disk }
    }

    fn record(&self, id: Digest) -> PathBuf {
        self.disk.path(RECORDS).join(format!("{id}.json"))
    }
}

impl LearnedStore for FsMemories {
    fn marked(&self) -> Result<Vec<CatalogKey>> {
        let mut keys = HashSet::new();
        for contents in self.marks.each_file()? {
            let contents = contents?;
            let whole = contents.latest_first().filter(|(_, text)| *text == MARK);
            keys.extend(whole.filter_map(|(key, _)| CatalogKey::parse(str::from_utf8(key).ok()?)));
        }
        // Version 0.1.0 made an empty file, `<repo-id>/<name>`, for each mark.
        for repository in self.disk.digests::<Vec<_>>(&self.marks.folder, "")? {
            let names = self.disk.list(&self.marks.folder.join(repository.to_string()), "")?;
            keys.extend(names.iter().filter_map(|name| CatalogKey::found(repository, name).ok()));
        }
        Ok(keys.into_iter().collect())
    }

    fn set_marked(&self, session: &CatalogKey, marked: bool) -> Result<()> {
        let key = session.to_string();
        if !marked {
            self.disk.remove_durably(&self.marks.folder.join(&key))?;
            return self.marks.erase(&key, None);
        }
        let is_marked =
            self.marks.read(&self.marks.file_of(&key))?.of(&key).any(|text| text == MARK);
        if is_marked { Ok(()) } else { self.marks.append(&key, MARK) }
    }

    fn learned_from(&self, sessions: &[CatalogKey]) -> Vec<Option<Learned>> {
        let keys: Vec<_> = sessions.iter().map(ToString::to_string).collect();
        self.learned.get_each(&keys).unwrap_or_else(|_| vec![None; keys.len()])
    }

    fn set_learned(&self, session: &CatalogKey, learned: Option<&Learned>) -> Result<()> {
        match learned {
            // The earlier memories may quote text that has since been removed.
            Some(learned) => self.learned.replace(&session.to_string(), learned),
            None => self.learned.remove(&session.to_string()),
        }
    }
}

impl NoteStore for FsMemories {
    fn records(&self) -> Result<Vec<(Digest, Vec<u8>)>> {
        let mut records = Vec::new();
        for id in self.disk.digests::<Vec<_>>(&self.disk.path(RECORDS), ".json")? {
            records.extend(self.disk.read(&self.record(id))?.map(|json| (id, json)));
        }
        Ok(records)
    }

    fn add_record(&self, json: &[u8]) -> Result<()> {
        self.disk.replace(&self.record(Digest::of(json)), json)
    }

    fn remove_record(&self, id: Digest) -> Result<()> {
        self.disk.remove_durably(&self.record(id))
    }

    fn sent(&self, location: Digest) -> Result<HashSet<Digest>> {
        self.disk.digests(&self.disk.path(SENT).join(location.to_string()), "")
    }

    fn set_sent(&self, location: Digest, id: Digest, sent: bool) -> Result<()> {
        let file = self.disk.path(SENT).join(format!("{location}/{id}"));
        match sent {
            true if file.exists() => Ok(()),
            true => self.disk.replace(&file, b""),
            false => self.disk.remove_durably(&file),
        }
    }
}
