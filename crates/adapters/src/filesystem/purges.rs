use std::{io, path::PathBuf, sync::Arc};

use hoarder_application::{
    Error, Result,
    archive::ports::{PurgeRecord, PurgeRecords},
};

use super::Disk;

const FOLDER: &str = "decisions/purged";

/// Records of purges as `decisions/purged/<name>.json`.
#[derive(Debug)]
pub struct FsPurges(pub Arc<Disk>);

impl FsPurges {
    fn path(&self, name: &str) -> PathBuf {
        self.0.path(FOLDER).join(format!("{name}.json"))
    }
}

impl PurgeRecords for FsPurges {
    fn names(&self) -> Result<Vec<String>> {
        self.0.list(&self.0.path(FOLDER), ".json")
    }

    fn read(&self, name: &str) -> Result<Option<PurgeRecord>> {
        let path = self.path(name);
        let record = self.0.read(&path)?.map(|json| serde_json::from_slice(&json)).transpose();
        record.map_err(io::Error::from).map_err(Error::io("read", &path))
    }

    fn write(&self, record: &PurgeRecord) -> Result<()> {
        let json = serde_json::to_string(record).map_err(io::Error::from)? + "\n";
        self.0.replace(&self.path(&record.session().safe_name()), json.as_bytes())
    }

    fn remove(&self, name: &str) -> Result<()> {
        self.0.remove_durably(&self.path(name))
    }
}
